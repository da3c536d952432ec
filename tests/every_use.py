"""After the warm-up, uses the engine as people do, and prints each kernel or specialisation that it had missed.

It needs a process of its own, in which no test has called a kernel yet.
"""

import gc
import importlib
import pkgutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from types import FunctionType

import numpy as np
from numba.core.dispatcher import Dispatcher

import engine
from desktop.plots.export import ExportChoice, render_chart
from desktop.self_test.questions import answers
from desktop.self_test.tour import other_choices
from engine.api.predicting import COVERAGE, case_views, judge_case, typical_values
from engine.core.charts import Axis, Chart, Points
from engine.core.compiled import KernelDispatcher
from engine.warm_up import warm_up
from tests.invented import INPUTS, QUESTIONS, mixed_frame

# Past the sizes at which trees cut at quantiles, and other methods turn to samples or blocks.
LONG_ROWS = 12_000
# Past the sizes at which reading, drawing and growing trees take other routes.
LARGE_BYTES = 20_000_000
FOR_LARGE_FILES = ("random_forest", "gradient_boosting")
QUICK = {"trees": 4, "copies": 2, "epochs": 1}
FOR_LONG_TABLES = ("random_forest", "gradient_boosting", "cart", "logistic", "lasso", "kmeans")


def awkward_table(folder, rows):
    """From a file, with gaps, dates, free text, two classes and three, and more labels than a byte can number."""
    frame, random = mixed_frame(rows), np.random.default_rng(1)
    words = np.array(["the food", "the room", "was cold", "was good", "very kind", "too slow", "at night"])
    frame["remark"] = [" ".join(each) for each in random.choice(words, (rows, 4))]
    frame["town"] = [f"town {each}" for each in random.integers(rows // 20, size=rows)]
    frame["high"] = np.where(frame["outcome"] == "=high", "yes", "no")
    frame.to_csv(folder / "table.csv", index=False)
    return engine.read_table(folder / "table.csv")


def draw(views, subject, drawn, kind):
    for view in views.values():
        if (view.key, kind) not in drawn and not isinstance(view.attempt(subject, {}, engine.Work()).picture, str):
            drawn.add((view.key, kind))


def train(table, algorithm, task, settings=None, **options):
    quick = {each.name: QUICK[each.name] for each in algorithm.settings_for(task) if each.name in QUICK}
    options = {"inputs": INPUTS, "validation": None} | QUESTIONS[task] | options
    if algorithm.reads_images:
        options["inputs"] = ["dose", "level", "weight", "seen"]
    with suppress(engine.InputError):  # not everything suits every method
        return engine.train(table, algorithm=algorithm.key, task=task, settings=quick | (settings or {}), **options)


def use_method(table, algorithm, task, folder, drawn):
    run = train(table, algorithm, task, validation=engine.HoldOut())
    assert run is not None or algorithm.reads_images, algorithm.key
    train(table, algorithm, task, inputs=["dose"])  # a single column is laid out in both orders at once
    train(table, algorithm, task, inputs=["ward", "town", "remark"])
    if task == "classification":
        train(table, algorithm, task, target="high")
    for settings in other_choices(each for each in algorithm.settings_for(task) if each in algorithm.own_settings):
        train(table, algorithm, task, settings)
    if run is not None:
        kind = type(run.model.predictor), task
        draw(engine.run_views(run), run, drawn, kind)
        engine.save_model(run.model, folder / "model.fsmodel")
        model = engine.load_model(folder / "model.fsmodel")
        engine.predict_table(model, table)
        draw(case_views(model), judge_case(model, typical_values(model), COVERAGE.default, engine.Work()), drawn, kind)


def use_everything(folder):
    short, long, drawn = awkward_table(folder, 120), awkward_table(folder, LONG_ROWS), set()
    draw(engine.TABLE_VIEWS, short, drawn, "table")
    engine.findings(long)
    engine.fill_gaps(short)
    answers()
    for algorithm in engine.ALGORITHMS.values():
        for task in algorithm.tasks:
            use_method(short, algorithm, task, folder, drawn)
            if algorithm.key in FOR_LONG_TABLES:
                assert train(long, algorithm, task, inputs=[*INPUTS, "town"])
    use_a_large_file(folder)


def use_a_large_file(folder):
    """The long table's rows, many times over."""
    header, rows = (folder / "table.csv").read_bytes().split(b"\n", 1)
    (folder / "large.csv").write_bytes(header + b"\n" + rows * (LARGE_BYTES // len(rows)))
    table = engine.read_table(folder / "large.csv")
    for key in FOR_LARGE_FILES:
        for task in ("classification", "regression"):
            assert train(table, engine.ALGORITHMS[key], task)
    x, y = table["dose"].data, table["weight"].data
    for colouring in ({}, {"groups": (x > 5).astype(int)}, {"shades": x}):
        chart = Chart("", Axis("x"), Axis("y"), (Points(x, y, **colouring),), "")
        render_chart(chart, ExportChoice("png"))


def specialisations(kernels):
    return {f"{each.__module__}.{each.__name__}{signature}" for each in kernels for signature in each.signatures}


def reached_from(functions):
    """With all that they call. A stored kernel holds its callees, which are then never loaded themselves."""
    reached, waiting = set(), list(functions)
    while waiting:
        if (function := waiting.pop()) not in reached:
            reached.add(function)
            code = getattr(function, "py_func", function)
            named = map(code.__globals__.get, code.__code__.co_names)
            waiting += [each for each in named if isinstance(each, Dispatcher | FunctionType)]
    return reached


def main():
    from PySide6.QtWidgets import QApplication  # after `desktop`, which sets Qt up

    _application = QApplication(["fitscope", "-platform", "offscreen"])
    for module in pkgutil.walk_packages(engine.__path__, "engine."):
        importlib.import_module(module.name)
    kernels = [each for each in gc.get_objects() if type(each) is KernelDispatcher]
    list(warm_up())
    reached = reached_from(each for each in kernels if each.signatures)
    missed = [f"{each.__module__}.{each.__name__}" for each in kernels if each not in reached]
    ready = specialisations(kernels)
    with tempfile.TemporaryDirectory() as folder:
        use_everything(Path(folder))
    missed += sorted(specialisations(kernels) - ready)
    print(*missed, sep="\n")
    return int(bool(missed) or not ready)


if __name__ == "__main__":
    sys.exit(main())
