"""Works out the published figures again, and writes the manual's page on them.

    python -m tests.published [NAME]...

With names, it prints only the figures whose names contain one, and leaves the page alone.
The exit status is 1 if a figure is outside its tolerance.
"""

import argparse
import sys

from tests.published.figures import DATA, agrees, pipelines, published
from tests.published.page import PAGE, page, shown


def main():
    parser = argparse.ArgumentParser("python -m tests.published", description="Reproduces published figures.")
    parser.add_argument("names", nargs="*", metavar="NAME", help="part of a figure's name, such as prostate")
    parts = parser.parse_args().names
    if not DATA.is_dir():
        parser.error("the reference data in ../shared is absent")
    names = [name for name in published() if not parts or any(part in name for part in parts)]
    if not names:
        parser.error(f"no figure is so named; there are {', '.join(published())}")

    functions, ours = pipelines()[0], {}
    for name in names:
        ours[name] = functions[name]()
        verdict = "agrees" if agrees(name, ours[name]) else "MISSES"
        print(f"{verdict} {name}: {shown(name, ours[name])}; published {published()[name]['published']}", flush=True)
    if not parts:
        PAGE.write_text(page(ours), encoding="utf-8", newline="\n")
    return int(not all(agrees(*each) for each in ours.items()))


if __name__ == "__main__":
    sys.exit(main())
