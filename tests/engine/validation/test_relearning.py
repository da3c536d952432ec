"""Edits that learn from the table learn nothing from a fold's test rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline

import engine
from engine.algorithms.trees.fill_gaps import GuessGaps
from engine.edits.columns import RemoveColumns, RenameColumn
from engine.edits.combining import AppendTable
from engine.edits.conditions import Condition
from engine.edits.formulas.formula import AddFormula
from engine.edits.history import replay
from engine.edits.picked import EditCell
from engine.edits.recoding import BinNumbers, FillGaps
from engine.edits.rows import FilterRows
from engine.predictors.prediction_step import AddPredictions
from tests.projects import project_with, reopened


def gappy(rows=200, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {"a": random.lognormal(size=rows), "b": random.normal(size=rows), "c": random.normal(size=rows)}
    )
    frame["y"] = frame.a + frame.b + random.normal(0, 0.5, rows)
    return frame.assign(a=frame.a.where(random.random(rows) < 0.6))


def edited(frame, *steps):
    return replay(steps, engine.Table.from_frame(frame), engine.Work())


def test_a_filled_column_is_tested_as_in_a_scikit_learn_pipeline(tmp_path):
    frame = gappy()
    steps = FillGaps("a", "mean"), RenameColumn("a", "dose"), FilterRows((Condition("b", "over", "-1"),))
    table, frame = reopened(project_with(edited(frame, *steps)), tmp_path).tables[0], frame[frame.b > -1]
    run = engine.train(table, "y", "least_squares")
    peer, folds = make_pipeline(SimpleImputer(), LinearRegression()), PredefinedSplit(run.held_out.folds)
    assert run.held_out.predicted == pytest.approx(cross_val_predict(peer, frame[list("abc")], frame.y, cv=folds))


def clusters(frame):
    table = engine.Table.from_frame(frame)
    model = engine.train(table, None, "kmeans", {"clusters": 4}, ["a", "b"]).model
    return AddPredictions(model, "cluster"), RemoveColumns(("a",))


LEARNED = {
    "median": lambda _: [FillGaps("a", "median")],
    "a formula of it": lambda _: [FillGaps("a", "mean"), AddFormula("d", "a * c"), RemoveColumns(("a",))],
    "bins": lambda _: [BinNumbers("a", "band", "count", 5), RemoveColumns(("a",))],
    "forests": lambda _: [GuessGaps(("a",))],
    "clusters": clusters,
}


@pytest.mark.parametrize("kind", LEARNED)
def test_what_is_predicted_for_a_row_does_not_depend_on_the_others_of_its_fold(kind):
    def held_out(frame):
        return engine.train(edited(frame, *LEARNED[kind](frame)), "y", "ridge", validation=engine.KFold(2)).held_out

    frame = gappy()
    before = held_out(frame)
    watched, others = np.array_split(np.flatnonzero(before.folds == 0), 2)
    frame.loc[others, ["a", "y"]] = frame.loc[others, ["a", "y"]] * 3 + 1
    assert held_out(frame).predicted[watched] == pytest.approx(before.predicted[watched])


def test_gaps_that_forests_guessed_from_the_answer_flatter_nothing():
    frame, new = gappy(500), gappy(4_000, 1)
    run = engine.train(engine.fill_gaps(engine.Table.from_frame(frame)), "y", "least_squares")
    real = np.abs(run.model.predict(engine.Table.from_frame(new)).values - new.y).mean()
    assert run.scores["mae"] == pytest.approx(real, rel=0.1)


def test_later_edits_and_added_rows_are_kept():
    frame, more = gappy(), gappy(50, 1).dropna()
    steps = FillGaps("a", "mean"), EditCell("a", 3, "2.5"), AppendTable("more", engine.Table.from_frame(more).columns)
    dataset = engine.train(edited(frame, *steps), "y", "ridge").dataset
    (values,) = dataset.relearned(np.arange(100), engine.Work()).values()
    expected = frame.a.fillna(frame.a[:100].mean()).mask(frame.index == 3, 2.5)
    assert values == pytest.approx([*expected, *more.a])


@pytest.mark.parametrize("step", [FillGaps("a", "median"), GuessGaps(("a",))], ids=repr)
def test_an_answer_that_was_filled_in_is_neither_learned_nor_tested(step):
    frame = gappy()
    assert engine.train(edited(frame, step), "a", "ridge").held_out.rows.tolist() == frame.a.dropna().index.tolist()


def test_clusters_that_were_found_with_the_target_are_left_out():
    frame = gappy()
    model = engine.train(engine.Table.from_frame(frame), None, "kmeans").model
    run = engine.train(edited(frame, AddPredictions(model, "cluster")), "y", "ridge")
    assert [each.name for each in run.model.inputs] == list("abc")
