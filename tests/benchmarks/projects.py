"""Saving, copying for recovery and opening a large project, and how long each keeps the window waiting."""

import argparse
import sys
import tempfile
from pathlib import Path

import engine
from desktop.services import operations
from tests.benchmarks.generated import generated_table
from tests.benchmarks.pauses import measure, real_window
from tests.benchmarks.table import LONGEST_PAUSE


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--columns", type=int, default=20)
    options, worst = parser.parse_args(), 0.0
    with tempfile.TemporaryDirectory() as name, real_window() as window:
        folder, project, document = Path(name), window.project, window.context.document
        path = project.path = folder / "large.fsproject"
        engine.save_table(generated_table("classification", options.rows, options.columns), folder / "large.csv")
        measure(window, lambda: operations.open_file(window.context, folder / "large.csv"))
        for method in ("baseline", "naive_bayes", "cart"):
            document.add_run(engine.train(document.table, "y", method, validation=engine.HoldOut()))
        measure(window, lambda: None)

        def keep_copy():
            project.start(folder / "recovery")
            project.keep_copy()

        print(f"{f'{options.rows:,} x {options.columns:,}, 3 runs':28}  pause    own  in all (seconds)")
        for label, action in {
            "recovery copy": keep_copy,
            "save": project.save,
            "open": lambda: project.open(path),
        }.items():
            pause, own, total = measure(window, action)
            print(f"{label:28} {pause:6.2f} {own:6.2f} {total:7.2f}", flush=True)
            worst = max(worst, pause)
        sizes = [each.stat().st_size / 1e6 for each in (path, folder / "large.csv")]
        print(f"The project has {sizes[0]:,.0f} MB, and the CSV file {sizes[1]:,.0f} MB.")
    return int(worst > LONGEST_PAUSE)


if __name__ == "__main__":
    sys.exit(main())
