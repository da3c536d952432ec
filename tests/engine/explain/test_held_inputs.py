import pytest

import engine
from tests.invented import train_mixed


@pytest.fixture(scope="module")
def run():
    return train_mixed("least_squares", "regression", validation=None)


def test_a_curve_is_the_prediction_at_the_values_held(run):
    view, axes = engine.run_views(run)["surface"], {"x": "dose", "y": "dose"}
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

    assert offered(x="dose", y="ward") == {"level", "weight", "seen"}
    assert offered(plane="components") == {"ward"}
