import numpy as np
import pytest
from sklearn import metrics

import engine
from engine.evaluate.thresholds import with_threshold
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
    assert engine.train(**moved.arguments).scores == moved.scores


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
    kept = chart.offers[0].derive(run)
    assert kept.model.threshold == 0.3 and "picked on the tested rows" in kept.notes[0].text


def test_a_threshold_needs_two_classes():
    with pytest.raises(engine.InputError, match="two classes"):
        engine.train(matrix_table(MATRIX, SIGNAL), "y", "ridge", threshold=0.3)


def test_the_worst_rows_are_those_with_the_largest_errors():
    slipped = SIGNAL.copy()
    slipped[[0, 17, 40]] += [np.nan, 30, -50]
    run = engine.train(matrix_table(MATRIX, slipped), "y", "ridge")
    sheet = engine.run_views(run)["worst"].draw(run, {"rows": 2})
    assert [line[:2] for line in sheet.rows] == [(41, slipped[40]), (18, slipped[17])]
    assert list(sheet.offers[0].select[1]) == [40, 17]
