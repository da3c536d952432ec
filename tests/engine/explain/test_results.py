import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve

import engine
from tests.invented import labels, matrix_table, mixed_frame, numbers, train_mixed


def draw(run, key, **chosen):
    return engine.run_views(run)[key].draw(run, chosen)


def grid_points(surface):
    sides = zip((surface.x_span, surface.y_span), surface.values.shape[::-1], strict=True)
    return (each.ravel() for each in np.meshgrid(*(np.linspace(*span, 2 * n + 1)[1::2] for span, n in sides)))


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


@pytest.mark.parametrize(("task", "key"), [("classification", "regions"), ("regression", "surface")])
def test_the_background_is_the_trained_model_with_the_rest_held_as_stated(task, key):
    frame, run = mixed_frame(), train_mixed("random_forest", task)
    chart = draw(run, key, x="level", y="weight")
    surface = chart.layers[0]
    level, weight = grid_points(surface)
    held = {
        "dose": frame.dose.median(),
        "ward": frame.ward.mode()[0],
        "seen": frame.seen.quantile(0.5, interpolation="lower"),
    }
    result = run.model.predict(engine.Table.from_frame(pd.DataFrame({"level": level, "weight": weight, **held})))
    expected = result.values if result.probabilities is None else result.probabilities.max(axis=1)
    assert surface.values.ravel() == pytest.approx(expected)
    assert f"dose = {held['dose']:.4g}" in chart.footnote and f"ward = {held['ward']}" in chart.footnote


def test_over_two_components_the_surface_passes_through_the_rows_predictions():
    matrix, signal = numbers(width=2)
    table = matrix_table(matrix, signal)
    run = engine.train(table, "y", "least_squares")
    surface, points = draw(run, "surface", plane="components").layers
    x, y = grid_points(surface)
    plane = np.linalg.lstsq(np.column_stack([x, y, np.ones(len(x))]), surface.values.ravel())[0]
    assert plane[0] * points.x + plane[1] * points.y + plane[2] == pytest.approx(run.model.predict(table).values)


def test_a_category_or_a_single_input_can_be_an_axis():
    assert draw(train_mixed("lda", "classification"), "regions", x="ward").x.ticks == (
        "<east>",
        "north",
        "south",
        "(gap)",
    )
    curve = draw(train_mixed("least_squares", "regression", inputs=["dose"]), "surface").layers[1]
    assert np.polyfit(curve.x, curve.y, 1)[0] == pytest.approx(1, abs=0.05)


def test_importance_is_twice_the_share_of_variance_that_an_independent_input_explains():
    matrix = np.random.default_rng(0).normal(size=(3_000, 3))
    run = engine.train(matrix_table(matrix, matrix @ [2, 1, 0]), "y", "least_squares")
    assert engine.permutation_importance(run)[0] == pytest.approx([1.6, 0.4, 0], abs=0.08)


def test_importance_is_not_fooled_by_what_a_forest_memorised():
    random = np.random.default_rng(0)
    run = engine.train(matrix_table(random.normal(size=(400, 2)), random.choice(["a", "b"], 400)), "y")
    assert np.abs(engine.permutation_importance(run)[0]).max() < 0.06
