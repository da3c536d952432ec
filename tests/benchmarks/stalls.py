"""The longest that the window stands still during reading, training, searching, explaining and saving.

    python -m tests.benchmarks.stalls [--first-run] [--rows 10000] [--long-rows 1000000]

The window starts as the program does, with the engine not yet loaded. `--first-run` gives it no compiled kernels
either. `own` is the pause in the window thread's processor time, which other programs do not inflate. The exit status
is 1 if a pause is over 0.1 s.
"""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import engine
from desktop.services import operations
from tests.benchmarks.pauses import measure, real_window

LONGEST_PAUSE = 0.1
SEARCH_SECONDS = 8
EXPLANATIONS = ("regions", "importance", "dependence", "reasons")


def write_table(path, rows):
    import pyarrow as pa
    from pyarrow import csv

    from tests.benchmarks.generated import generated

    csv.write_csv(pa.Table.from_pandas(generated("classification", rows).round(4)), path)


def actions(window, folder):
    context, document = window.context, window.context.document
    yield "read the first table", partial(operations.open_file, context, folder / "short.csv")
    yield "go to Model", partial(window.navigator.show_page, "Model")
    from engine.api.training import TrainingJob, TrainRequest

    page, request = window.workspace.model, TrainRequest(document.table, "y")
    trainer = page._trainer
    yield "train a forest", partial(trainer.start, TrainingJob("train", request))
    forest = document.run
    for key in EXPLANATIONS:
        yield f"explain: {key}", partial(page.pictures.show_view, key)
        assert page.pictures.picture is not None, page.pictures.message.text()
    yield "Compare all", partial(trainer.start, TrainingJob("compare", request))
    yield "Find best", partial(trainer.start, TrainingJob("find_best", request, {"seconds": SEARCH_SECONDS}))
    assert document.run.search is not None

    def saving(name, write, subject):
        return partial(operations.save, context, folder / name, lambda work: write(subject, folder / name, work=work))

    yield "save the forest", saving("forest.fsmodel", engine.save_model, forest.model)
    yield "save the project", saving("all.fsproject", engine.save_project, window.project._project())
    yield "export the forest as ONNX", saving("forest.onnx", engine.export_onnx, forest.model)
    yield "go to Data", partial(window.navigator.show_page, "Data")
    yield "read the long table", partial(operations.open_file, context, folder / "long.csv")
    yield "save the long table", saving("saved.csv", engine.save_table, document.table)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--first-run", action="store_true")
    parser.add_argument("--rows", type=int, default=10_000)
    parser.add_argument("--long-rows", type=int, default=1_000_000)
    options, worst = parser.parse_args(), 0.0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with ProcessPoolExecutor(1, get_context("spawn")) as other:  # so that this process has not loaded pandas
            paths = folder / "short.csv", folder / "long.csv"
            list(other.map(write_table, paths, (options.rows, options.long_rows)))
        with real_window() as window:
            if options.first_run:
                os.environ["NUMBA_CACHE_DIR"] = str(folder / "kernels")
                window.context.compiler.start()
            window.navigator.preload()
            print(f"{'':26}  pause    own  in all (seconds)")
            for label, action in actions(window, folder):
                pause, own, total = measure(window, action)
                print(
                    f"{label:26} {pause:6.3f} {own:6.3f} {total:7.1f}{'  LONG' * int(pause > LONGEST_PAUSE)}",
                    flush=True,
                )
                worst = max(worst, pause)
    return int(worst > LONGEST_PAUSE)


if __name__ == "__main__":
    sys.exit(main())
