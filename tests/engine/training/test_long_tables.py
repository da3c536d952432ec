"""What changes for a table of millions of rows, tried on short ones by lowering the limits."""

import tracemalloc

import numpy as np
import pytest

import engine
from engine.algorithms.boosting import gradient
from engine.edits.history import replay
from engine.edits.recoding import FillGaps
from engine.training import cost_estimate
from engine.training.train import run_training
from engine.validation import class_balance, cross_validation, dataset
from tests.invented import INPUTS, labels, matrix_table, mixed_frame, numbers, train_mixed


def without_raw_matrices(monkeypatch):
    for module in (dataset, cross_validation, cost_estimate):
        monkeypatch.setattr(module, "MOST_CELLS", 0)


@pytest.mark.parametrize("key", ["gradient_boosting", "logistic"])
def test_reading_column_by_column_changes_no_result(monkeypatch, key):
    usual = train_mixed(key, "classification")
    without_raw_matrices(monkeypatch)
    lean = train_mixed(key, "classification")
    assert np.array_equal(lean.held_out.outputs, usual.held_out.outputs)
    assert list(map(str, lean.notes)) == list(map(str, usual.notes))


def test_filled_gaps_are_still_learned_again_in_each_fold(monkeypatch):
    table = replay([FillGaps("weight", "mean")], engine.Table.from_frame(mixed_frame()), engine.Work())
    usual = engine.train(table, "amount", "ridge", inputs=INPUTS)
    without_raw_matrices(monkeypatch)
    assert np.array_equal(
        engine.train(table, "amount", "ridge", inputs=INPUTS).held_out.outputs, usual.held_out.outputs
    )


def test_the_automatic_test_is_one_fold_unless_a_class_or_the_sample_is_small(monkeypatch):
    monkeypatch.setattr(class_balance, "ROWS_FOR_ONE_TEST", 1_000)
    monkeypatch.setattr(class_balance, "MEMBERS_FOR_ONE_TEST", 50)
    matrix, signal = numbers(1_000)
    even, rare = (matrix_table(matrix, signal > np.quantile(signal, share)) for share in (0.5, 0.97))
    run = engine.train(even, "y", "lda")
    assert len(run.held_out) == 200 and run_training(run.request).scores == run.scores
    assert len(engine.train(rare, "y", "lda").held_out) == 1_000
    assert len(engine.train(even, "y", "lda", sample=900).held_out) == 900
    assert len(engine.train(even, "y", "lda", validation=engine.KFold()).held_out) == 1_000


@pytest.mark.parametrize("classes", [0, 2, 8])
def test_the_memory_that_boosting_is_said_to_need_is_what_it_takes(monkeypatch, classes):
    without_raw_matrices(monkeypatch)
    monkeypatch.setattr(gradient, "MOST_ROWS_FOR_TWO_STYLES", 0)
    matrix, signal = numbers(100_000, 20)
    table = matrix_table(matrix, labels(signal, classes) if classes else signal)
    asked = table, "y", "gradient_boosting", {"trees": 1, "leaves": 2}
    engine.train(*asked, sample=100)  # to load the kernels
    tracemalloc.start()
    try:
        run = engine.train(*asked, validation=engine.HoldOut())
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert cost_estimate.estimate_cost(run.pipeline, run.validation).memory == pytest.approx(peak, rel=0.15)
