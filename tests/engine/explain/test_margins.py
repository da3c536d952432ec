import numpy as np
import pytest
from sklearn.svm import SVC

import engine
from engine.core.charts import Line, Points
from engine.explain.inspection import regions
from engine.explain.methods.margins import BOUNDARY, EDGE, SUPPORT, level_lines
from tests.engine.explain.drawing import draw
from tests.invented import labels, matrix_table, numbers, train_mixed


def named(chart, name):
    layer = next(layer for layer in chart.layers if layer.name == name)
    return layer, np.column_stack([layer.x, layer.y])[np.isfinite(layer.x)]


def test_a_level_of_a_bowl_is_one_closed_circle():
    x, y = np.meshgrid(np.linspace(-2, 2, 60), np.linspace(-2, 2, 40))
    points = level_lines(x, y, x**2 + y**2, 1)
    assert np.hypot(*points[:-1].T) == pytest.approx(1, abs=0.005)
    assert np.hypot(*np.diff(points[:-1], axis=0).T).sum() == pytest.approx(2 * np.pi, rel=0.005)
    assert level_lines(x, y, x, 5).shape == (0, 2)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_the_regions_show_the_margin_and_support_vectors_that_scikit_learn_finds(kernel):
    matrix, signal = numbers(width=2, seed=3)
    answers = labels(signal, 2)
    table = matrix_table(np.vstack([[0, 0], matrix]), [None, *answers])
    run = engine.train(table, "y", "svm", {"kernel": kernel, "c": 1, "gamma": 0.3, "normalise": False}, validation=None)
    peer = SVC(kernel=kernel, gamma=0.3, tol=1e-6).fit(matrix, answers)
    chart, plain = (draw(run, "regions", x="x0", y="x1", margin=margin) for margin in (True, False))
    assert peer.decision_function(named(chart, BOUNDARY)[1]) == pytest.approx(0, abs=0.01)
    edges = peer.decision_function(named(chart, EDGE)[1])
    assert np.abs(edges) == pytest.approx(1, abs=0.01) and edges.min() < 0 < edges.max()
    # A row that only touches the edge may or may not carry weight.
    disputed = np.setxor1d(named(chart, SUPPORT)[0].rows - 1, peer.support_)
    assert len(disputed) <= 2 and np.abs(peer.decision_function(matrix)[disputed]) == pytest.approx(1, abs=0.002)
    assert len(plain.layers) == 2 and chart.layers[0].values == pytest.approx(plain.layers[0].values)


def test_in_the_margin_picture_the_ringed_rows_are_those_on_or_past_the_edge():
    matrix, signal = numbers()
    run = engine.train(matrix_table(matrix, labels(signal, 4)), "y", "svm", validation=None)
    chart = draw(run, "margin", first="d", second="b")
    below, above, rings = (layer for layer in chart.layers if isinstance(layer, Points))
    margins, ringed = np.append(-below.x, above.x), np.isin(np.append(below.rows, above.rows), rings.rows)
    assert chart.y.ticks == ("b", "d") and (below.colour, above.colour) == (1, 3)
    assert margins[ringed].max() < 1.002 and margins[~ringed].min() > 0.998
    with pytest.raises(engine.InputError, match="different classes"):
        draw(run, "margin", first="b", second="b")


def test_the_tube_holds_every_row_that_is_not_ringed():
    run = train_mixed("svm", "regression", validation=None)
    points, rings, tube = draw(run, "margin").layers
    ringed = np.isin(points.rows, rings.rows)
    assert np.abs(points.y[~ringed]).max() < 1.02 * tube.high[0] and np.abs(rings.y).min() > 0.98 * tube.high[0]


def test_no_margin_is_drawn_between_labels():
    chart = draw(train_mixed("svm", "classification", validation=None), "regions", x="ward")
    assert not any(isinstance(layer, Line) for layer in chart.layers) and len(named(chart, SUPPORT)[1])


@pytest.mark.parametrize(
    ("key", "settings"), [("mlp", {"layers": [512, 512], "epochs": 1}), ("bagging", {"base": "svm", "copies": 30})]
)
def test_large_networks_and_many_copies_get_a_coarser_grid(key, settings):
    run = engine.train(matrix_table(*numbers(300)), "y", key, settings, validation=None)
    assert draw(run, "surface").layers[0].values.size < regions.GRID_ROWS * regions.GRID_COLUMNS / 2


def test_a_model_that_is_slow_to_predict_gets_a_coarser_grid():
    matrix, signal = numbers(3_000)
    table = matrix_table(matrix, signal)
    quick, slow = (engine.train(table, "y", "svm", {"kernel": each}, validation=None) for each in ("linear", "rbf"))
    assert draw(quick, "surface").layers[0].values.shape == (regions.GRID_ROWS, regions.GRID_COLUMNS)
    seconds = draw(slow, "surface").layers[0].values.size * slow.model.predictor.seconds_per_row
    assert seconds == pytest.approx(regions.USUAL.seconds, rel=0.05)
    assert ["coefficients" in engine.run_views(run) for run in (quick, slow)] == [True, False]
