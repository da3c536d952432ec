import numpy as np
import pandas as pd
import pytest

import engine
from engine.core.charts import Labels, Points, Surface
from tests.engine.explain.drawing import draw, grid_points
from tests.invented import matrix_table, mixed_frame, numbers, table_of, train_mixed
from tests.projects import assert_can_be_stored


@pytest.mark.parametrize(("task", "key"), [("classification", "regions"), ("regression", "surface")])
def test_the_background_is_the_trained_model_with_the_rest_held_as_stated(task, key):
    frame, run = mixed_frame(), train_mixed("random_forest", task)
    chart = draw(run, key, plane="inputs", x="level", y="weight")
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


@pytest.fixture(scope="module")
def run():
    return train_mixed("least_squares", "regression", validation=None)


def test_a_curve_is_the_prediction_at_the_values_held(run):
    view, axes = engine.run_views(run)["surface"], {"plane": "inputs", "x": "dose", "y": "dose"}
    held = {"level": -10, "weight": 80, "ward": "north", "seen": "2024-06-01"}
    dates = next(each for each in view.further(run, axes) if each.name == "hold seen")
    held["seen"] = dates.choices[5][1]
    chart = view.draw(run, axes | {f"hold {name}": value for name, value in held.items()})
    line = chart.layers[1]
    assert line.y[0] == pytest.approx(
        run.model.predict(engine.one_case(run.model, held | {"dose": line.x[0]})).values[0]
    )
    assert "level = -10" in chart.footnote.replace("−", "-") and "median" not in chart.footnote


def test_only_inputs_off_the_axes_can_be_held(run):
    view = engine.run_views(run)["surface"]

    def offered(**chosen):
        return set(dict(view.further(run, chosen)[0].choices))

    assert offered(plane="inputs", x="dose", y="ward") == {"level", "weight", "seen"}
    assert offered(plane="components") == {"ward"}


def test_the_other_inputs_follow_the_axes_by_least_squares():
    matrix, signal = numbers(width=4)
    chart = draw(engine.train(matrix_table(matrix, signal), "y", "least_squares"), "surface", x="x0", y="x1")
    # A linear model of inputs that are themselves fitted on two is the linear model of those two.
    slopes = np.linalg.lstsq(np.column_stack([matrix[:, :2], np.ones(len(matrix))]), signal)[0]
    x, y = grid_points(chart.layers[0])
    assert chart.layers[0].values.ravel() == pytest.approx(slopes[0] * x + slopes[1] * y + slopes[2])


@pytest.mark.parametrize("key", ["lda", "qda", "knn", "svm", "random_forest"])
def test_the_first_picture_has_most_rows_of_every_class_in_their_own_region(samples, key):
    run = engine.train(engine.read_table(samples / "wine.csv"), "cultivar", key, validation=None)
    surface, *_, points = draw(run, "regions").layers
    x, y = grid_points(surface)
    under = surface.groups.ravel()[np.hypot(points.x[:, None] - x, points.y[:, None] - y).argmin(axis=1)]
    assert min(np.mean(under[points.groups == code] == code) for code in range(3)) > 0.7


def test_a_class_that_other_inputs_decide_is_named_as_hidden():
    x, y, z = np.random.default_rng(0).normal(size=(3, 300))
    answers = np.where(z > 1, "rare", np.where(x > 0, "right", "left"))
    run = engine.train(table_of(x=x, y=y, z=z, side=answers), "side", "cart", validation=None)
    footnote = draw(run, "regions", x="x", y="y").footnote
    assert f"For {np.mean(z > 1):.0%} of the points" in footnote and "“rare” has no region here" in footnote
    assert "of the points" not in draw(run, "regions", x="x", y="z").footnote


def test_axes_that_no_row_has_both_of_still_give_a_picture():
    values, odd = np.arange(40.0) ** 1.5, np.arange(40) % 2 == 1
    table = table_of(a=np.where(odd, values, np.nan), b=np.where(odd, np.nan, values), c=values % 7, y=values + 0.5)
    assert "40 rows" in draw(engine.train(table, "y", "ridge", inputs=list("abc")), "surface", x="a", y="b").footnote


def test_regions_side_by_side_are_each_runs_own():
    runs = {key: train_mixed(key, "classification") for key in ("lda", "qda", "cart")}
    runs["narrow"] = train_mixed("lda", "classification", inputs=["dose", "level"])
    chart = engine.run_views(runs["lda"], runs)["rival_regions"].draw(runs["lda"], {"x": "dose", "y": "level"})
    assert_can_be_stored(chart)
    surfaces, points, names = (
        [each for each in chart.layers if isinstance(each.layer, kind)] for kind in (Surface, Points, Labels)
    )
    assert [(each.column, each.line) for each in points] == [(0, 0), (1, 0), (0, 1), (1, 1)]
    for surface, name in zip(surfaces, names, strict=True):
        alone = draw(runs[name.layer.texts[0]], "regions", x="dose", y="level")
        assert np.array_equal(surface.layer.values, alone.layers[0].values)
