"""Adds the example of the present project format here: python -m tests.engine.storage.stored.store_project

It has every kind of step, test, and layer of a picture. One that has been released is never rewritten.
"""

import json
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np

import engine
from engine.algorithms.trees.fill_gaps import GuessGaps
from engine.core.charts import (
    Axis,
    Bars,
    Boxes,
    Branches,
    Cells,
    Chart,
    Gallery,
    Labels,
    Line,
    Members,
    Panel,
    Points,
    Scale,
    Sheet,
    Surface,
)
from engine.edits.columns import ChangeKind, RemoveColumns, RenameColumn
from engine.edits.combining import AppendTable, JoinTable
from engine.edits.conditions import Condition
from engine.edits.formulas.formula import AddFormula
from engine.edits.grouping import Summarise
from engine.edits.history import History
from engine.edits.ordering import OrderLabels
from engine.edits.picked import EditCell, KeepSelection, LabelSelection
from engine.edits.recoding import BinNumbers, FillGaps, MergeCategories
from engine.edits.repeating import repeat_steps
from engine.edits.rows import DropGaps, FilterRows, RemoveDuplicates, SampleRows
from engine.explore.builder.board import Board
from engine.explore.builder.spec import ChartSpec
from engine.predictors.prediction_step import AddPredictions
from engine.storage.project import Pages, PictureChoices, Pin, PredictChoices, Project, Question
from engine.storage.project_file import PROJECT_FORMAT
from engine.training.thresholds import adopt_threshold
from tests.invented import INPUTS, mixed_frame, table_of
from tests.projects import digest_of

ROWS = 40


def read(name, frame):
    """By a path that is on no computer, so that the example proves that none is needed."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        rows = np.arange(len(frame))
        remarks = np.where(frame["dose"] > 5, "slept badly and asked for water", "was calm and ate all of lunch")
        bays, times = [f"bay {chr(97 + row % 12)}" for row in rows], [f" at {row}" for row in rows]
        frame = frame.assign(bay=bays, remark=remarks + times)
        frame.to_csv(name, index=False, float_format="%.1f")
        return engine.read_source(engine.Source(name))


def runs_on(table, other):
    def train(method, target="outcome", **more):
        return engine.train(table, target, method, **{"inputs": INPUTS} | more)

    return [
        train(
            "random_forest",
            settings={"trees": 3, "class_weights": "balanced"},
            validation=engine.KFold(2, group="ward"),
        ),
        adopt_threshold(0.4, train("cart", "ended", validation=engine.HoldOut(0.3)), miss=2),
        train("ridge", "amount", validation=engine.TestTable(other)),
        train("lda", validation=engine.TrainValidateTest(0.2, 0.2), sample=30),
        train("baseline", "amount", validation=engine.LeaveOneOut()),
        train(
            "survival_forest", "days", event="ended", settings={"trees": 2}, validation=engine.TimeOrdered("seen", 2)
        ),
        train("kmeans", None, settings={"clusters": 2}),
        engine.tune(table, "amount", "knn", inputs=["dose"], vary={"neighbours": [1, 3]}, validation=engine.KFold(2)),
        train("gradient_boosting", "amount", settings={"trees": 3}, inputs=["dose", "bay", "remark"]),
    ]


def steps_on(table, clusters):
    some, wards = np.arange(len(table)) % 7 == 0, table_of(ward=["north", "south"], beds=[10, 20])
    return [
        EditCell("dose", 3, "9"),
        LabelSelection(some, "group", "a", "b"),
        KeepSelection(some, False),
        AddPredictions(clusters, "cluster"),
        AppendTable("more", table.take(np.arange(3)).columns),
        FillGaps("weight", "median"),
        AddFormula("per kilo", "dose / weight"),
        MergeCategories("outcome", ("mid",), ("=high",)),
        BinNumbers("level", "band", "count"),
        RenameColumn("dose", "mg"),
        RemoveColumns(("level",)),
        JoinTable("wards", wards.columns, "ward", "ward"),
        FilterRows((Condition("mg", "over", "0"),)),
        DropGaps(("ward",)),
        RemoveDuplicates(("mg",)),
        SampleRows(20, 3),
        ChangeKind("beds", "category"),
        OrderLabels("group", ("b", "a")),
        GuessGaps(("beds",)),
        Summarise(("beds",), ("per kilo",), ("mean", "std")),
    ]


def pins():
    """The least picture of each kind of layer."""
    two, square, first = np.array([1.0, 2.0]), np.array([[1.0, 2.0], [3.0, np.nan]]), np.array([0, 1])
    names, plain, hidden = Axis("Ward", "category", ("a", "b")), Axis("Dose", span=(0, 3)), Axis(kind="hidden")
    words, members = ("a", "b"), Members(first, first)
    layers = [
        (plain, plain, Surface(square, (0, 3), (0, 3), "Chance"), Points(two, two, groups=first, rows=first)),
        (plain, plain, Line(two, two, "Fit", 1, low=two - 1, high=two + 1), Labels(two, two, words)),
        (names, plain, Bars(two - 1, two, members=members), Boxes(two - 1, np.arange(10.0).reshape(2, 5), members)),
        (names, names, Cells(square, "Rows", "{:.1f}")),
        (names, names, Panel(0, 1, plain, plain, Points(two, two))),
        (hidden, hidden, Gallery(np.ones((1, 2, 2, 1)), "Weight", (0, 1), ("Filter",), (("1",),), ("filter {}",))),
        (hidden, hidden, Branches(first - 1, *[words] * 5, two, first + 1, np.eye(2), frozenset([0]))),
    ]
    charts = [Chart("A chart", x, y, tuple(drawn), groups=words, scale=Scale("Level", 0, 4)) for x, y, *drawn in layers]
    pictures = [*charts, Sheet("A sheet", ("Score", "Value"), (("<R²>", 0.5), ("Rows", 40), ("None", np.nan)))]
    return tuple(Pin(picture, f"Caption {place}", "clinic.csv") for place, picture in enumerate(pictures, 1))


def example():
    table, other = read("clinic.csv", mixed_frame(ROWS)), read("later.csv", mixed_frame(12, seed=1))
    runs = runs_on(table, other)
    history, _ = repeat_steps(steps_on(table, runs[6].model), table)
    history.move_to(len(history.steps) - 2, history.version(len(history.steps) - 2))
    pictures = {"Explore": PictureChoices("scatter", {"": {"colour": "outcome"}}, (("label", "mg", "Dose in mg"),))}
    chart = ChartSpec("ward", "mg", "outcome", view="means", options={"errors": "error"})
    board = Board((chart, ChartSpec("mg", more=("weight",))), (Condition("mg", "over", "1"),), ((1.0,), (0.3, 0.7)))
    asked = ((Question("compare_groups", {"outcome": "mg", "group": "ward"}, ("outcome", "group")),), ())
    predict = PredictChoices(2, 95, {}, True, {"dose": "4"})
    return Project(
        (history.track(), History(other).track()),
        dict(enumerate(runs, 2)),
        {"saved.fsmodel": runs[1].model},
        pins(),
        other,
        {"target": "outcome", "task": "classification", "algorithm": "cart", "validation": engine.Automatic()},
        Pages(
            "Model",
            0,
            ("mg",),
            np.arange(len(history.table)) < 3,
            1,
            pictures,
            predict,
            (board, Board()),
            questions=asked,
        ),
    )


if __name__ == "__main__":
    path = Path(__file__).with_name(f"format-{PROJECT_FORMAT.version}.fsproject")
    if path.exists():
        sys.exit(f"{path.name} is already stored.")
    project = example()
    engine.save_project(project, path)
    path.with_suffix(".json").write_text(json.dumps(digest_of(project)) + "\n")
