from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import BaggingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor

import engine
from engine.algorithms.bagging import copy_bag
from engine.core.integrity import IntegrityError
from engine.predictors.ensembles import WeightedMean
from engine.predictors.linear import Constant
from tests.invented import labels, matrix_table, mixed_frame, numbers, train_mixed

BASES = [
    (key, *setting.tasks)
    for setting in engine.ALGORITHMS["bagging"].settings
    if setting.name == "base"
    for key, _ in setting.choices
]


@pytest.mark.parametrize("base", ["least_squares", "knn"])
def test_it_is_the_mean_of_scikit_learns_fits_to_the_same_bags(base):
    matrix, signal = numbers(80)
    settings = {"base": base, "copies": 12, "normalise": False}
    run = engine.train(matrix_table(matrix, signal), "y", "bagging", settings, validation=None)
    data = run.pipeline.prepare(run.dataset.examples(), engine.Work())[1]
    bags = np.array([copy_bag(data, index) for index in range(12)]).astype(int)
    assert (bags.sum(axis=1) == 80).all() and (bags == 0).mean() == pytest.approx(1 / np.e, abs=0.04)
    if base == "knn":
        alone = engine.train(run.dataset.table, "y", "knn", {"normalise": False}, validation=None).model.predictor
        assert alone.count > 1
        reference = KNeighborsRegressor(alone.count, weights="distance" if alone.by_distance else "uniform")
    else:
        reference = LinearRegression()
    said = np.array([reference.fit(matrix.repeat(bag, 0), signal.repeat(bag)).predict(matrix) for bag in bags])
    assert run.model.predict(run.dataset.table).values == pytest.approx(said.mean(axis=0))
    expected = np.ma.masked_array(said, bags > 0).mean(axis=0).compressed()
    assert engine.out_of_bag(run).held_out.predicted == pytest.approx(expected)


def test_bagged_trees_match_scikit_learns_and_beat_one_tree():
    matrix, signal = numbers(900)
    train, test = matrix_table(matrix[:400], signal[:400]), engine.TestTable(matrix_table(matrix[400:], signal[400:]))
    bagged, single = (engine.train(train, "y", key, validation=test).scores["r2"] for key in ("bagging", "cart"))
    peer = BaggingRegressor(n_estimators=50, random_state=0).fit(matrix[:400], signal[:400])
    assert bagged == pytest.approx(peer.score(matrix[400:], signal[400:]), abs=0.02)
    assert bagged > single + 0.05


@pytest.mark.parametrize(("base", "task"), BASES)
def test_every_base_learns_beside_a_class_of_one_row_and_survives_saving(base, task, tmp_path):
    frame = mixed_frame(120)
    frame.loc[0, "outcome"] = "lone"
    run = train_mixed("bagging", task, frame, settings={"base": base, "copies": 8}, validation=None)
    assert engine.out_of_bag(run).scores["accuracy" if run.model.classes else "r2"] > 0.7
    engine.save_model(run.model, tmp_path / "bagged.fsmodel")
    loaded = engine.load_model(tmp_path / "bagged.fsmodel")
    assert np.array_equal(*(model.predict(run.dataset.table).values for model in (loaded, run.model)))
    assert loaded.predictor.holds_training_rows or base != "knn"


def test_every_single_method_can_be_copied():
    families = {"Ensembles", "Baseline", "Time to an event", "Clustering"}
    single = {key for key, entry in engine.ALGORITHMS.items() if entry.family not in families}
    assert {key for key, _ in BASES} == single - {"hard_svm", "cnn"}


@pytest.mark.parametrize("base", ["knn", "kernel_ridge"])
def test_repeated_rows_do_not_talk_a_copy_into_memorising(base):
    matrix, signal = numbers(500)
    signal = signal + 2 * signal.std() * np.random.default_rng(1).normal(size=500)
    train, test = matrix_table(matrix[:200], signal[:200]), engine.TestTable(matrix_table(matrix[200:], signal[200:]))
    bagged = engine.train(train, "y", "bagging", {"base": base, "copies": 20}, validation=test)
    assert bagged.scores["r2"] > engine.train(train, "y", base, validation=test).scores["r2"] - 0.04


@pytest.mark.parametrize("settings", [{"max_depth": 2}, {"base": "logistic"}, {"base": "knn"}])
def test_balanced_weights_reach_the_copies(settings):
    matrix, signal = numbers(300, 2)
    table = matrix_table(matrix, np.where(signal > np.quantile(signal, 0.9), "rare", "common"))
    runs = (
        engine.train(table, "y", "bagging", settings | {"copies": 10, "class_weights": weights}, validation=None)
        for weights in ("none", "balanced")
    )
    plain, balanced = (engine.out_of_bag(run).scores["recall"] for run in runs)
    assert balanced > plain + 0.1


def test_pictures_of_trees_offer_a_forest_in_place_of_another_base():
    matrix, signal = numbers(60)
    run = engine.train(matrix_table(matrix, labels(signal, 2)), "y", "bagging", {"base": "lda"}, validation=None)
    for key in ("forest_importance", "fewer_inputs", "row_map"):
        with pytest.raises(engine.InputError, match="made of trees") as refusal:
            engine.run_views(run)[key].draw(run)
        assert refusal.value.fixes[0].changes == {"algorithm": "random_forest"}


def test_a_weighted_mean_weighs_its_members_and_checks_them():
    mean = WeightedMean((Constant(np.array([1.0])), Constant(np.array([5.0]))), np.array([0.75, 0.25]))
    mean.verify(3, 1)
    assert mean.predict(np.zeros((2, 3)), engine.Work()).tolist() == [[2], [2]]
    for damaged in (
        WeightedMean((), np.zeros(0)),
        replace(mean, weights=np.ones(1)),
        replace(mean, weights=np.ones(2)),
        replace(mean, weights=np.array([1.5, -0.5])),
        replace(mean, members=(mean.members[0], Constant(np.zeros(2)))),
        replace(mean, members=(mean, mean)),
    ):
        with pytest.raises(IntegrityError):
            damaged.verify(3, 1)
