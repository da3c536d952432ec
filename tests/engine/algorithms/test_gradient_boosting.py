import threading

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.metrics import log_loss

import engine
import engine.core.work
from engine.algorithms.boosting import booster, gradient, layout
from engine.algorithms.boosting.linear_start import LinearStart
from engine.explain.inspection.importance import impurity_importance
from tests.invented import labels, matrix_table, numbers, table_of

PLAIN = {"early_stopping": False, "row_share": 1, "column_share": 1, "trees": 12, "leaves": 6, "min_leaf": 15}
STUMP = PLAIN | {"trees": 1, "leaves": 2, "min_leaf": 1, "learning_rate": 1, "penalty": 0}


def boost(table, settings=None, **options):
    return engine.train(table, "y", "gradient_boosting", settings, table.names[:-1], validation=None, **options)


@pytest.mark.parametrize(("classes", "weights"), [(0, None), (2, None), (2, "balanced"), (4, None)])
def test_it_matches_scikit_learn_with_gaps(classes, weights):
    matrix, signal = numbers(rows=500)
    matrix = matrix.round()
    matrix[np.random.default_rng(0).random(matrix.shape) < 0.1] = np.nan
    answers = labels(signal, classes) if classes else signal
    table, same = matrix_table(matrix, answers), {"max_iter": 12, "max_leaf_nodes": 6, "min_samples_leaf": 15}
    result = boost(table, PLAIN | {"penalty": 2} | ({"class_weights": weights} if weights else {})).model.predict(table)
    if classes:
        peer = HistGradientBoostingClassifier(l2_regularization=2, **same).fit(matrix, answers)
        assert result.probabilities == pytest.approx(peer.predict_proba(matrix), abs=1e-5)
    else:
        peer = HistGradientBoostingRegressor(l2_regularization=2, **same).fit(matrix, answers)
        assert result.values == pytest.approx(peer.predict(matrix), abs=1e-5)


def test_absolute_loss_gives_medians_whatever_the_outliers():
    table = table_of(x=[0.5] * 5 + [1.5] * 5, y=[1, 2, 3, 4, -1e6, 11, 12, 13.5, 14, 1e6])
    values = boost(table, STUMP | {"loss": "absolute"}, task="regression").model.predict(table).values
    assert values == pytest.approx([2] * 5 + [13.5] * 5)


def test_one_question_parts_any_set_of_labels_and_the_gaps():
    ward = np.tile(np.array([*"abcdefg", None], object), 20)
    high = np.isin(ward, ["a", "d", "f", None])
    table = table_of(ward=ward, y=high * 2.5)
    model = boost(table, STUMP, task="regression").model
    assert model.predict(table).values == pytest.approx(high * 2.5, abs=1e-9)


def test_the_recorded_loss_is_that_of_the_finished_model_when_rows_are_sampled():
    matrix, signal = numbers(rows=900)
    matrix[::7, 0] = np.nan
    ward = labels(matrix[:, 1], 8)
    table = table_of(a=matrix[:, 0], b=matrix[:, 2], ward=ward, y=labels(signal, 3))
    model = boost(table, {"early_stopping": False, "trees": 30, "row_share": 0.5}).model
    expected = log_loss(labels(signal, 3), model.predict(table).probabilities)
    assert model.details["losses"][-1] == pytest.approx([30, expected])


def test_it_stops_early_on_noise_and_offers_more_trees_at_its_limit():
    matrix, signal = numbers(rows=400)
    noise = boost(matrix_table(matrix, np.random.default_rng(1).normal(size=400)))
    tried, _, set_aside = noise.model.details["losses"].T
    kept = noise.model.details["chosen"][0]
    assert set_aside[tried == kept] == pytest.approx(set_aside[1:].min(), rel=1e-3)
    assert tried[-1] == kept + 30 < 100 and noise.notes[-1].code == "boosting_stopped_early"
    limited = boost(matrix_table(matrix, signal), {"trees": 10, "averaging": False})
    assert limited.model.predictor.rounds == 10
    assert limited.notes[-1].fixes[0].changes == {"settings": {"trees": 40}}


def test_leaves_too_large_for_the_table_are_a_warning():
    note = boost(matrix_table(*numbers(rows=50)), {"min_leaf": 40}).notes[-1]
    assert note.warning and note.code == "boosting_found_no_split"


@pytest.mark.parametrize("rows_in_shard", [1, 10**6], ids=["sharing rows", "sharing columns"])
@pytest.mark.parametrize(("classes", "settings"), [(0, {}), (0, {"loss": "absolute"}), (3, {"early_stopping": False})])
def test_threads_that_share_one_tree_change_nothing(monkeypatch, rows_in_shard, classes, settings):
    monkeypatch.setattr(layout, "FEWEST_CELLS_IN_PIECE", 1)
    monkeypatch.setattr(layout, "FEWEST_ROWS_IN_SHARD", rows_in_shard)
    monkeypatch.setattr(layout, "ROWS_IN_SHARD_PER_COLUMN", 1)
    matrix, signal = numbers(rows=5_000, width=29)
    table, predictors = matrix_table(matrix, labels(signal, classes) if classes else signal), []
    for threads in (1, 3, 7):
        monkeypatch.setattr(engine.core.work, "THREADS", threads)
        predictors.append(boost(table, {"trees": 4, "row_share": 0.8} | settings).model.predictor)
    for other in predictors[1:]:
        assert np.array_equal(predictors[0].values, other.values)
        assert np.array_equal(predictors[0].thresholds, other.thresholds)


def test_the_live_picture_grows_into_the_kept_one():
    sketches = []
    run = boost(matrix_table(*numbers()), work=engine.Work(on_sketch=sketches.append))
    kept = engine.run_views(run)["boosting_loss"].draw(run)
    assert [len(draw().layers[1].x) for draw in sketches] == list(range(1, len(sketches) + 1))
    assert np.array_equal(sketches[-1]().layers[1].y, kept.layers[1].y)
    assert kept.layers[2].x[0] == run.model.details["chosen"][0]


def test_impurity_importance_is_each_inputs_share_of_the_variance_explained():
    ward, dose = np.repeat(["a", "b"], 40), np.tile([0.5, 1.5], 40)
    table = table_of(ward=ward, dose=dose, y=3 * (ward == "a") + dose)
    assert impurity_importance(boost(table, STUMP | {"leaves": 4}, task="regression")) == pytest.approx([0.9, 0.1])


def test_a_plain_slope_is_followed_by_the_linear_start_and_does_not_run_away():
    matrix = np.random.default_rng(0).normal(size=(1_300, 4))
    answers = matrix @ [3, -2, 1, 0] + np.random.default_rng(1).normal(size=1_300) / 10
    model, later = boost(matrix_table(matrix[:300], answers[:300])).model, matrix[300:].clip(-2, 2)
    assert np.std(model.predict(matrix_table(later, answers[300:])).values - later @ [3, -2, 1, 0]) < 0.05
    assert np.abs(model.predict(matrix_table(later * 1e9, answers[300:])).values).max() < 30


def test_averaged_boosters_give_the_weighted_mean_of_their_scores():
    matrix, signal = numbers(rows=300)
    matrix[::9, 1] = np.nan
    table = table_of(a=matrix[:, 0], b=matrix[:, 1], ward=labels(matrix[:, 2], 5), y=labels(signal, 3))
    run, work = boost(table, {"trees": 5}), engine.Work()
    data, settings = run.pipeline.training_problem(work), gradient.settled(run.pipeline.settings, 300)
    ground, starts = booster.Ground(data, settings, work), (None, LinearStart(data, 0))
    pair = [booster.Booster(ground, gradient.ALL_ROWS, settings, 0, start, work) for start in starts]
    for each, rounds in zip(pair, (7, 12), strict=True):
        each.advance(rounds, work)
    expected = softmax(0.3 * np.log(pair[0].outputs.T) + 0.7 * np.log(pair[1].outputs.T), axis=1)
    assert booster.averaged(pair, np.array([0.3, 0.7])).predict(data.matrix, work) == pytest.approx(expected)


def test_a_category_of_very_many_labels_counts_by_its_usual_answer():
    random = np.random.default_rng(0)
    codes, effects = random.integers(600, size=6_000), random.normal(size=600)
    table = table_of(shop=np.char.add("s", codes.astype(str)), y=effects[codes] + random.normal(size=6_000))
    r2 = [
        engine.train(table, "y", "gradient_boosting", {"target_statistics": on}, ["shop"], validation=engine.HoldOut())
        for on in (True, False)
    ]
    assert r2[0].scores["r2"] > 0.4 > 0.3 > r2[1].scores["r2"]


def test_no_training_row_sees_its_own_answer_in_a_target_statistic():
    random = np.random.default_rng(0)
    table = table_of(shop=np.char.add("s", random.integers(300, size=900).astype(str)), y=random.normal(size=900))
    run = boost(table, {"trees": 1})
    data, applied = (
        run.pipeline.training_problem(engine.Work()),
        run.model.preprocessor.apply(run.dataset.examples().raw),
    )
    own, unseen = (np.corrcoef(each[:, -1], data.answers)[0, 1] for each in (applied, data.matrix))
    assert abs(unseen) < 0.1 and own > 0.4


def test_a_rare_class_among_millions_of_rows_keeps_its_curvature():
    rows = np.arange(2**21)
    table = table_of(x=(rows % 2) + 0.5, y=(rows < 4) & (rows != 0))
    step = boost(table, STUMP, task="classification").model.predictor.values.ravel()
    # Of 1.5 expected on each side, one has 1 and the other 2.
    assert step == pytest.approx([-1 / 3, 1 / 3], rel=0.01)


def test_progress_is_told_within_a_few_rounds_and_stop_frees_every_thread(monkeypatch):
    monkeypatch.setattr(layout, "FEWEST_CELLS_IN_PIECE", 1)
    monkeypatch.setattr(engine.core.work, "THREADS", 3)
    monkeypatch.setattr(booster, "CELLS_IN_COURSE", 1)
    run, told = boost(matrix_table(*numbers(rows=9_000)), STUMP), []
    work = engine.Work(lambda share, _: told.append(share))
    data, settings = run.pipeline.training_problem(work), gradient.settled(run.pipeline.settings, 9_000)
    growing = booster.Booster(booster.Ground(data, settings, work), gradient.ALL_ROWS, settings, 0, None, work)
    growing.advance(4, work)
    assert told == [0.25, 0.5, 0.75, 1]
    monkeypatch.setattr(booster, "CELLS_IN_COURSE", 10**12)
    threading.Timer(0.01, work.stop).start()
    with pytest.raises(engine.Stopped):
        growing.advance(100_000, work)
    assert growing.rounds == 4
