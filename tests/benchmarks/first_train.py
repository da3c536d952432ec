"""The first Train after installing, beside later ones: in the real window, with its pictures, and as a command.

    python -m tests.benchmarks.first_train [--program FITSCOPE | --installed | --pip] [FILE TARGET]

Installing is `fitscope --compile-kernels` into an empty folder, as the launcher does it. The command can instead be
another copy's, such as the bundle's. But for `--pip`, the exit status is 1 if a first Train takes over twice as long
as a later one.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from desktop.cli.parsers import COMPILE_FLAG
from desktop.platform.locations import SAMPLES
from desktop.services import operations
from tests.benchmarks.pauses import measure, real_window

MOST_RATIO = 2
TRAININGS = 4
# The least that a person takes to find the Train button.
SECONDS_TO_CLICK = 1.5


def in_the_window(file, target):
    from PySide6.QtTest import QTest

    with real_window() as window:
        window.context.compiler.start()
        window.navigator.preload()
        measure(window, partial(operations.open_file, window.context, file))
        measure(window, partial(window.navigator.show_page, "Model"))
        clicked = time.monotonic() + SECONDS_TO_CLICK
        while time.monotonic() < clicked:
            QTest.qWait(1)
            time.sleep(0.005)  # as `qWait` keeps the interpreter lock
        from engine.api.training import TrainingJob, TrainRequest

        start, table = window.workspace.model._trainer.start, window.context.document.table
        jobs = [TrainingJob("train", TrainRequest(table, target, seed=seed)) for seed in range(TRAININGS)]
        return [measure(window, partial(start, job))[2] for job in jobs]


def seconds_for(command):
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


def ratio_of(label, seconds):
    first, later = seconds[0], statistics.median(seconds[1:])
    print(f"{label:10} first {first:.2f} s, later {later:.2f} s: {first / later:.2f} times", flush=True)
    return first / later


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", nargs="?", type=Path, default=SAMPLES / "penguins.csv")
    parser.add_argument("target", nargs="?", default="species")
    parser.add_argument("--program", help="time only this program's command")
    parser.add_argument("--installed", action="store_true", help="use the kernels that are compiled already")
    parser.add_argument("--pip", action="store_true", help="time only the window, with nothing compiled beforehand")
    options, ratios = parser.parse_args(), []
    program = [options.program] if options.program else [sys.executable, "-m", "desktop"]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        if not options.installed:
            os.environ["NUMBA_CACHE_DIR"] = folder
        if not (options.installed or options.program or options.pip):
            print(f"Compiling while installing took {seconds_for([*program, COMPILE_FLAG]):.0f} s", flush=True)
        if not options.pip:
            training = [*program, "train", options.file, "--target", options.target]
            ratios.append(ratio_of("command", [seconds_for(training) for _ in range(TRAININGS)]))
        if not options.program:
            with ProcessPoolExecutor(1, get_context("spawn")) as other:
                ratios.append(ratio_of("window", other.submit(in_the_window, options.file, options.target).result()))
    return int(max(ratios) > MOST_RATIO and not options.pip)


if __name__ == "__main__":
    sys.exit(main())
