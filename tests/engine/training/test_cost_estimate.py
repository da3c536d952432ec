from types import SimpleNamespace

import numpy as np
import psutil
import pytest

import engine
from engine.training import cost_estimate
from engine.training.planning import plan
from engine.training.request import TrainRequest
from engine.training.train import run_training
from engine.validation import cross_validation
from tests.invented import labels, matrix_table, numbers


def asked():
    matrix, signal = numbers(20_000)
    return {"table": matrix_table(matrix, labels(signal, 3)), "target": "y", "algorithm": "lda"}


def test_long_work_is_announced_with_quicker_ways():
    arguments = asked() | {"validation": engine.LeaveOneOut(), "patience": 60}
    with pytest.raises(engine.InputError, match=r"may take about \d+ min") as refusal:
        engine.train(**arguments)
    fixes = {fix.label.split(" of ")[0]: fix for fix in refusal.value.fixes}
    assert {"Use a sample", "Test by hold-out", "Train anyway"} <= set(fixes)
    assert run_training(TrainRequest(**arguments).changed(fixes["Test by hold-out"].changes)).scores


@pytest.mark.parametrize("key", ["cart", "c45", "id3"])
def test_a_tree_for_each_of_thousands_of_rows_is_announced(key, monkeypatch):
    monkeypatch.setattr(cross_validation, "THREADS", 2)
    matrix, signal = numbers(5_000, 10)
    table = matrix_table(matrix, labels(signal, 3))
    with pytest.raises(engine.InputError, match="may take about"):
        engine.train(table, "y", key, validation=engine.LeaveOneOut(), patience=30)


def test_folds_side_by_side_need_more_memory_and_shorten_a_networks_wait(monkeypatch):
    table = matrix_table(*numbers(100))
    network, forest = (engine.train(table, "y", key, validation=None).pipeline for key in ("mlp", "random_forest"))

    def ratios(pipeline, rows):
        costs = []
        for threads in (1, 4):
            monkeypatch.setattr(cross_validation, "THREADS", threads)
            costs.append(cost_estimate.estimate_cost(pipeline, engine.KFold(5), rows))
        return costs[1].seconds / costs[0].seconds, costs[1].memory / costs[0].memory

    assert ratios(network, 100_000) == pytest.approx((0.25, 4), rel=0.01)
    assert ratios(forest, 100_000) == pytest.approx((1, 4))
    assert ratios(network, cross_validation.MOST_CELLS) == (1, 1)


def test_work_that_memory_cannot_hold_is_refused_and_its_sample_is_not(monkeypatch):
    monkeypatch.setattr(cross_validation, "THREADS", 2)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=2e6))
    with pytest.raises(engine.InputError, match="GB of memory") as refusal:
        engine.train(**asked())
    assert run_training(TrainRequest(**asked()).changed(refusal.value.fixes[0].changes)).model.training_rows < 20_000


def test_a_sample_keeps_every_class():
    matrix, signal = numbers(2_000)
    answers = np.where(np.arange(2_000) == 7, "z", labels(signal, 2))
    run = engine.train(matrix_table(matrix, answers), "y", "cart", sample=50)
    assert (run.model.training_rows, run.model.classes) == (50, ("a", "b", "z"))
    assert run_training(run.request).scores == run.scores


@pytest.mark.parametrize(
    ("validation", "offered"),
    [(engine.KFold(20), True), (engine.KFold(20, "x0"), False), (engine.TimeOrdered("x0", 40), False)],
)
def test_a_hold_out_is_not_offered_for_a_test_that_keeps_groups_or_times_apart(validation, offered):
    arguments = asked()
    patience = cost_estimate.estimate_cost(plan(TrainRequest(**arguments))[0], engine.HoldOut()).seconds
    with pytest.raises(engine.InputError) as refusal:
        engine.train(**arguments, validation=validation, patience=patience)
    assert ("Test by hold-out" in [fix.label for fix in refusal.value.fixes]) == offered
