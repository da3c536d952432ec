import numpy as np
import pytest
from sklearn import metrics

import engine
from engine.training.thresholds import with_threshold
from engine.training.train import run_training
from tests.engine.explain.drawing import draw
from tests.exported import assert_onnx_agrees
from tests.invented import labels, matrix_table, numbers

MATRIX, SIGNAL = numbers(300)
TABLE = matrix_table(MATRIX, labels(SIGNAL + np.random.default_rng(5).normal(size=300), 2))


@pytest.fixture(scope="module", params=["a", "b"])
def run(request):
    return engine.train(TABLE, "y", "logistic", positive=request.param)


def truth_and_chances(run):
    positive = run.model.classes.index(run.model.positive)
    return run.held_out.actual == positive, run.held_out.outputs[:, positive]


def test_scores_follow_the_threshold(run):
    truth, chances = truth_and_chances(run)
    moved = with_threshold(run, 0.2)
    assert moved.scores["recall"] == pytest.approx(metrics.recall_score(truth, chances >= 0.2))
    assert moved.scores["accuracy"] == pytest.approx(metrics.accuracy_score(truth, chances >= 0.2))
    assert moved.scores["recall"] > run.scores["recall"] and moved.scores["roc_auc"] == run.scores["roc_auc"]
    assert run_training(moved.request).scores == moved.scores


def test_the_threshold_is_saved_and_exported(run, tmp_path):
    engine.save_model(with_threshold(run, 0.2).model, tmp_path / "m.fsmodel")
    model = engine.load_model(tmp_path / "m.fsmodel")
    result = model.predict(TABLE)
    said = np.asarray(result.values) == model.positive
    assert list(said) == list(np.asarray(result.probabilities)[:, model.classes.index(model.positive)] >= 0.2)
    assert list(result.values) != list(run.model.predict(TABLE).values)
    assert_onnx_agrees(model, TABLE, tmp_path)


@pytest.mark.parametrize(("miss", "false_alarm"), [(1, 1), (10, 1), (1, 7), (0, 1), (1, 0)])
def test_the_cheapest_threshold_is_that_of_a_full_search(run, miss, false_alarm):
    truth, chances = truth_and_chances(run)

    def cost(threshold):
        return miss * np.sum(truth & (chances < threshold)) + false_alarm * np.sum(~truth & (chances >= threshold))

    chart = engine.run_views(run)["threshold"].draw(run, {"threshold": None, "miss": miss, "false_alarm": false_alarm})
    assert cost(dict(chart.automatic)["threshold"]) == min(map(cost, [*chances, 1]))


def test_the_slider_gives_the_confusion_matrix_and_an_offer_to_keep_it(run):
    truth, chances = truth_and_chances(run)
    chart = engine.run_views(run)["threshold"].draw(run, {"threshold": 0.3})
    order = [label == run.model.positive for label in run.model.classes]
    assert (chart.layers[0].values == metrics.confusion_matrix(truth, chances >= 0.3, labels=order)).all()
    kept = chart.fixes[0].derive(run)
    assert kept.model.threshold == 0.3 and kept.costs is None


def test_a_threshold_needs_two_classes():
    with pytest.raises(engine.InputError, match="two classes"):
        engine.train(matrix_table(MATRIX, SIGNAL), "y", "ridge", threshold=0.3)


def test_the_worst_rows_are_those_with_the_largest_errors():
    slipped = SIGNAL.copy()
    slipped[[0, 17, 40]] += [np.nan, 30, -50]
    run = engine.train(matrix_table(MATRIX, slipped), "y", "ridge")
    sheet = engine.run_views(run)["worst"].draw(run, {"rows": 2})
    assert [line[:2] for line in sheet.rows] == [(41, slipped[40]), (18, slipped[17])]
    assert list(sheet.fixes[0].rows) == [40, 17]


@pytest.fixture(scope="module")
def lenient_forest():
    return engine.train(TABLE, "y", settings={"trees": 30}, validation=engine.KFold(3), positive="b", threshold=0.1)


def test_a_forests_own_figures_follow_its_threshold(lenient_forest):
    run, accuracy = lenient_forest, lenient_forest.scores["accuracy"]
    assert draw(run, "error_by_trees").layers[1].y[-1] == pytest.approx(100 - 100 * accuracy)
    assert engine.select_inputs(run).scores[0] == pytest.approx(accuracy)
    found = engine.out_of_bag(run)
    wrong = np.mean((found.held_out.outputs[:, 1] >= 0.1) != found.held_out.actual)
    assert (found.scores["misclassification_rate"], found.errors[-1]) == pytest.approx((wrong, wrong))


@pytest.mark.parametrize("positive", ["a", "b"])
def test_the_discriminants_boundary_follows_the_threshold(positive):
    run = engine.train(TABLE, "y", "lda", inputs=["x0", "x1", "x2"], validation=None, positive=positive, threshold=0.2)
    *classes, boundary = draw(run, "discriminants").layers
    rows = sum(bars.lengths * np.sum(TABLE.frame.y == bars.name) / 100 for bars in classes)
    left, right = classes[0].sides
    said = np.sum(run.model.predict(TABLE).values == "b")
    assert rows[left > boundary.x[0]].sum() <= said <= rows[right > boundary.x[0]].sum()
