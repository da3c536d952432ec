"""The longest that the window stands still during reading, training, searching, explaining and saving.

    python -m tests.benchmarks.stalls [--first-run] [--rows 10000] [--long-rows 1000000]

The window starts as the program does, with the engine not yet loaded. `--first-run` gives it no compiled kernels
either. `own` is the pause less what other programs added to it. The exit status is 1 if a pause is over 0.1 s.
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
WIDE_COLUMNS, FEW_ROWS = 200, 2_000


def write_tables(folder, rows, long_rows):
    import numpy as np
    import pandas as pd
    import pyarrow as pa
    from pyarrow import csv

    from tests.benchmarks.generated import generated

    random = np.random.default_rng(0)
    wide = pd.DataFrame(random.normal(size=(FEW_ROWS, WIDE_COLUMNS))).add_prefix("x")
    words = random.choice([f"{a}{b}{c}" for a in "bdfglmnprst" for b in "aeiou" for c in "dlnrt"], (FEW_ROWS, 12))
    wide["comment"] = list(map(" ".join, words))
    wide["y"] = np.where(wide["x0"] > 0, "yes", "no")
    frames = {"short": generated("classification", rows), "long": generated("classification", long_rows), "wide": wide}
    for name, frame in frames.items():
        csv.write_csv(pa.Table.from_pandas(frame.round(4)), folder / f"{name}.csv")


def actions(window, folder):
    context, document = window.context, window.context.document
    yield "read the first table", partial(operations.open_file, context, folder / "short.csv")
    yield from modelling(window, folder)
    yield "go to Data", partial(window.navigator.show_page, "Data")
    yield from on_the_wide_table(window, folder)
    yield "read the long table", partial(operations.open_file, context, folder / "long.csv")
    yield "scatter the long table", partial(show_chart, window, *document.table.names[:2], "y")
    yield "go to its Data", partial(window.navigator.show_page, "Data")
    yield "save the long table", saving(context, folder / "saved.csv", engine.save_table, document.table)


def saving(context, path, write, subject):
    return partial(operations.save, context, path, lambda work: write(subject, path, work=work))


def show_chart(window, *columns, view=""):
    from engine.api.pictures import ChartSpec

    window.navigator.show_page("Explore").explore.overview.chart_asked.emit(ChartSpec(*columns, view=view))


def on_the_wide_table(window, folder):
    from engine.api.documents import Question

    document = window.context.document
    yield "read the wide table", partial(operations.open_file, window.context, folder / "wide.csv")
    for view, columns in (("tsne", ()), ("words", ("comment",))):
        yield f"draw: {view}", partial(show_chart, window, *columns, view=view)
        assert (builder := window.workspace.explore.builder).picture is not None, builder.message.text()
    yield "go to Analyse", partial(window.navigator.show_page, "Analyse")
    document.set_questions((Question("table_one", {"columns": document.table.names[:WIDE_COLUMNS], "group": "y"}),))
    yield f"Table 1 of {WIDE_COLUMNS} columns", partial(document.choose_question, 0)
    assert (answer := window.workspace.analyse.desk.answer).result is not None, answer.message.text()


def modelling(window, folder):
    context, document = window.context, window.context.document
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
    yield "save the forest", saving(context, folder / "forest.fsmodel", engine.save_model, forest.model)
    yield "save the project", saving(context, folder / "all.fsproject", engine.save_project, window.project._project())
    yield "export the forest as ONNX", saving(context, folder / "forest.onnx", engine.export_onnx, forest.model)
    yield "go to Predict", partial(window.navigator.show_page, "Predict")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--first-run", action="store_true")
    parser.add_argument("--rows", type=int, default=10_000)
    parser.add_argument("--long-rows", type=int, default=1_000_000)
    options, worst = parser.parse_args(), 0.0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with ProcessPoolExecutor(1, get_context("spawn")) as other:  # so that this process has not loaded pandas
            other.submit(write_tables, folder, options.rows, options.long_rows).result()
        with real_window() as window:
            if options.first_run:
                os.environ["NUMBA_CACHE_DIR"] = str(folder / "kernels")
                window.context.compiler.start()
            window.navigator.preload()
            print(f"{'':26}  pause    own  in all (seconds)")
            for label, action in actions(window, folder):
                pause, own, total = measure(window, action, until=lambda: window.navigator.loaded)
                print(
                    f"{label:26} {pause:6.3f} {own:6.3f} {total:7.1f}{'  LONG' * int(pause > LONGEST_PAUSE)}",
                    flush=True,
                )
                worst = max(worst, pause)
    return int(worst > LONGEST_PAUSE)


if __name__ == "__main__":
    sys.exit(main())
