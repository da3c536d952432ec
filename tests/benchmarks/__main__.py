"""Every measure of speed and memory, each part in a process of its own.

    python -m tests.benchmarks [PART]...

Run it on an idle machine. A part's own options are listed by `python -m tests.benchmarks.MODULE --help`. The exit
status is 1 if any part misses its target.
"""

import argparse
import platform
import subprocess
import sys
import time

import psutil

from engine.core.work import THREADS

# The module, and its arguments.
PARTS = {
    "methods": ("methods",),
    "reading": ("reading", "numbers"),
    "panning": ("exploring", "--panning"),
    "stalls": ("stalls",),
    "board": ("board",),
    "findings": ("findings",),
    "stopping": ("stopping",),
    "starting": ("starting",),
    "sliders": ("sliders",),
    "growth": ("growth",),
    "projects": ("projects",),
    "first-run": ("stalls", "--first-run"),
    "first-train": ("first_train",),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"by default all of {', '.join(PARTS)}")
    parts, missed = parser.parse_args().parts or PARTS, []
    if unknown := [part for part in parts if part not in PARTS]:
        parser.error(f"there is no part {', '.join(unknown)}; choose from {', '.join(PARTS)}")
    print(
        f"{platform.platform()}, Python {platform.python_version()}, {THREADS} cores "
        f"({psutil.cpu_percent(0.5):.0f}% busy), {psutil.virtual_memory().total / 2**30:.0f} GB"
    )
    for part in parts:
        (module, *arguments), started = PARTS[part], time.monotonic()
        print(f"\n== {part}", flush=True)
        if subprocess.run([sys.executable, "-m", f"tests.benchmarks.{module}", *arguments]).returncode:
            missed.append(part)
        print(f"({time.monotonic() - started:.0f} s)", flush=True)
    print(f"\nShort of a target: {', '.join(missed)}" if missed else "\nEvery target is met.")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
