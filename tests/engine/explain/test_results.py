import numpy as np
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.metrics import precision_score

import engine
from engine.core.tasks import Task
from tests.engine.explain.drawing import draw
from tests.invented import labels, matrix_table, numbers


@pytest.fixture(scope="module")
def binary():
    matrix, signal = numbers()
    return engine.train(matrix_table(matrix, labels(signal, 2)), "y", "logistic", positive="b")


def test_confusion_and_curves_match_scikit_learn(binary):
    actual, said, chances = binary.held_out.actual, binary.held_out.predicted, binary.held_out.outputs[:, 1]
    for show, normalise in (("counts", None), ("actual", "true"), ("predicted", "pred")):
        expected = metrics.confusion_matrix(actual, said, normalize=normalise)
        assert draw(binary, "confusion", show=show).layers[0].values == pytest.approx(expected)
    roc, expected = draw(binary, "roc").layers[0], metrics.roc_curve(actual, chances, drop_intermediate=False)
    assert np.array([roc.x, roc.y]) == pytest.approx(np.array(expected[:2]))
    assert f"{metrics.average_precision_score(actual, chances):.3f}" in draw(binary, "precision_recall").layers[0].name
    line = draw(binary, "calibration").layers[0]
    assert np.array([line.y, line.x]) == pytest.approx(np.array(calibration_curve(actual, chances, n_bins=10)))


def test_calibration_names_the_points_that_rest_on_few_rows(binary):
    chart, sizes = draw(binary, "calibration"), np.histogram(binary.held_out.outputs[:, 1], 10, (0, 1))[0]
    named = [f"{each:.2f}" in chart.footnote for each in chart.layers[0].x]
    assert named == list(sizes[sizes > 0] < 20) and any(named) and not all(named)


@pytest.mark.parametrize(
    ("key", "task", "settings", "words"),
    [
        ("ridge", Task.REGRESSION, {"target_scale": "plain"}, "target as it is"),
        ("ridge", Task.REGRESSION, {"target_scale": "root"}, "square root of the target"),
        ("cart", Task.CLASSIFICATION, {"calibrate": False}, "not calibrated"),
    ],
)
def test_a_models_name_gives_its_scale_and_calibration_in_plain_words(key, task, settings, words):
    method = engine.ALGORITHMS[key]
    assert method.describe(task, settings) == f"{method.label}, {words}"


@pytest.mark.parametrize("positive", [None, "Adelie"])
def test_a_mean_over_the_classes_is_not_called_plain_precision(samples, positive):
    table = engine.read_table(samples / "penguins.csv")
    run = engine.train(table, "species", "logistic", inputs=["body_mass_g"], positive=positive)
    shown = {row[0]: row[1] for row in engine.run_views(run)["scores"].draw(run).rows}
    each = precision_score(run.held_out.actual, run.held_out.predicted, average=None, zero_division=0)
    label, expected = ("Precision", each[0]) if positive else ("Precision, macro average", each.mean())
    assert {name: value for name, value in shown.items() if "Precision" in name} == {label: pytest.approx(expected)}
