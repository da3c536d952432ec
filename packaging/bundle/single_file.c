/* The start of the single file for Linux; the bundle's archive follows it. A file manager runs a program on a double
   click, but would open a script in an editor. The first run unpacks the archive, and later ones start at once. */

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Each running copy holds a shared lock, so another build is cleared away only when it is not in use. */
static const char SCRIPT[] =
    "set -e\n"
    "all=${XDG_CACHE_HOME:-$HOME/.cache}/Fitscope/programs\n"
    "own=$all/" BUILD "\n"
    "tell() { echo \"$1\" >&2; notify-send Fitscope \"$1\" 2>/dev/null || true; }\n"
    "mkdir -p \"$own\"\n"
    "exec 9<\"$own\"\n"
    "flock -s 9\n"
    "if [ ! -x \"$own/fitscope/fitscope\" ]; then\n"
    "  tell 'Unpacking, which takes a moment and happens only once.'\n"
    "  for other in \"$all\"/*; do flock -n \"$other\" rm -rf \"$other\" || true; done\n"
    "  draft=$(mktemp -d -p \"$own\")\n"
    "  if ! tail -c " ARCHIVE_BYTES " \"$0\" | tar -xz -C \"$draft\" --no-same-owner; then\n"
    "    rm -rf \"$draft\"\n"
    "    tell 'Fitscope could not be unpacked. Check that the disk has room, or download it again.'\n"
    "    exit 1\n"
    "  fi\n"
    "  mv -T \"$draft/fitscope\" \"$own/fitscope\" 2>/dev/null || true\n" /* a second click may have got there first */
    "  rm -rf \"$draft\"\n"
    "fi\n"
    "FITSCOPE_SINGLE_FILE=$0 exec \"$own/fitscope/fitscope\" \"$@\"\n";

int main(int count, char **given) {
    char self[PATH_MAX];
    const char **arguments = calloc(count + 4, sizeof *arguments);
    if (arguments && realpath("/proc/self/exe", self)) {
        memcpy(arguments, (const char *[]){"sh", "-c", SCRIPT, self}, 4 * sizeof *arguments);
        memcpy(arguments + 4, given + 1, (count - 1) * sizeof *arguments);
        execv("/bin/sh", (char *const *)arguments);
    }
    perror("fitscope");
    return 1;
}
