import numpy as np
import pytest

from desktop.plots.chart_view import ChartView
from desktop.services.theme import LIGHT
from engine.core.charts import Axis, Bars, Boxes, Cells, Chart, Gallery, Labels, Line, Members, Points, Scale, Surface


def gallery():
    """Charts that between them use every kind of layer and every option."""
    rng = np.random.default_rng(0)
    groups = rng.integers(-1, 3, 300)
    x, y = rng.normal(groups * 2.0, 1), rng.normal(4000 + groups % 2 * 900, 400)
    grid_x, grid_y = np.meshgrid(np.linspace(-5, 8, 120), np.linspace(2500, 6500, 100))
    species = {"groups": ("Adelie", "<=50K", "<b>x</b> &amp;"), "groups_label": "a<b"}
    middles, curve = np.arange(-3, 3.1, 0.25), np.linspace(-3.5, 3.5, 200)
    names = tuple(f"A rather long name of column {index}" for index in range(12))
    lengths = np.linspace(0.3, -0.03, 12)
    days = 1.7e9 + np.arange(40) * 86400.0 * 9
    alive = np.linspace(1, 0.3, 40) + rng.normal(0, 0.01, 40)
    many = rng.integers(0, 26, 60_000)
    counts = rng.integers(0, 9, (4, 4)) + np.eye(4) * 1200
    classes = ("setosa", "versicolor", "virginica", "something else entirely")
    rate = np.linspace(0, 1, 50)

    def bell(at):
        return 900 * np.exp(-(at**2) / 2)

    return {
        "regions": Chart(
            "Where a<b is <=50K",
            Axis("Bill <i>length</i>"),
            Axis("Body mass (g)"),
            (
                Surface(
                    0.4 + 0.6 * np.abs(np.cos(grid_x * np.pi / 2)),
                    (-5, 8),
                    (2500, 6500),
                    "Probability",
                    np.digitize(grid_x + (grid_y - 4500) / 1500, [1, 3]),
                ),
                Points(x, y, groups=groups, rows=np.arange(300)),
                Points(x[:12], y[:12], "Support vectors", "ink", rings=True),
            ),
            **species,
        ),
        "histogram": Chart(
            "Histogram with curves",
            Axis("Flipper length"),
            Axis("Rows", "whole"),
            (
                Bars(middles, bell(middles), 0.25, "Male", 0, translucent=True),
                Bars(middles + 1, bell(middles) / 2, 0.25, "Female", 1, translucent=True),
                Line(curve, bell(curve), "Density", 0),
                Line(curve + 1, bell(curve) / 2, "Normal", 1, dashed=True),
            ),
        ),
        "importance": Chart(
            "Importance",
            Axis("Loss of accuracy"),
            Axis("", "category", names, reverse=True),
            (Bars(np.arange(12), lengths, horizontal=True, low=lengths - 0.02, high=lengths + 0.02),),
        ),
        "stacks": Chart(
            "Stacked counts on a log axis",
            Axis("Column", "category", names),
            Axis("Rows", log=True),
            (
                Bars(np.arange(12), 2.0 ** np.arange(12), name="First", colour=0),
                Bars(np.arange(12), 3.0 ** np.arange(12), name="Second", colour=1, bases=2.0 ** np.arange(12)),
            ),
        ),
        "dates": Chart(
            "Steps over time",
            Axis("Admitted", "date"),
            Axis("Share alive", span=(0, 1.05)),
            (
                Line(days, alive, "Treated", 2, steps=True, low=alive - 0.08, high=alive + 0.05),
                Line(days, np.where(np.arange(40) % 13 == 5, np.nan, alive**2), "Control", 5, dots=True),
            ),
        ),
        "confusion": Chart(
            "Confusion",
            Axis("Predicted", "category", classes),
            Axis("Actual", "category", classes, reverse=True),
            (Cells(counts, "Rows", shades=counts / counts.sum(axis=1, keepdims=True)),),
        ),
        "correlation": Chart(
            "Correlation",
            Axis("", "category", names),
            Axis("", "category", names, reverse=True),
            (Cells(np.corrcoef(rng.normal(size=(12, 6))), "Correlation", "{:.2f}"),),
            scale=Scale("Correlation", -1, 1, diverging=True),
        ),
        "biplot": Chart(
            "Principal components",
            Axis("Component 1"),
            Axis("Component 2"),
            (
                Points(x / 2, (y - 4400) / 600, shades=1.7e9 + x * 1e7),
                Labels(np.array([2, 2.1, -2]), np.array([1, 1.05, 1.5]), ("bill", "flipper", "a<b"), arrows=True),
            ),
            scale=Scale("Seen on", 1.65e9, 1.77e9, dates=True),
            equal_axes=True,
        ),
        "crowd": Chart(
            "Many points in many groups",
            Axis("Seconds"),
            Axis("Tiny"),
            (Points(1.7e9 + rng.normal(many % 6 * 3.0), rng.normal(many // 6 * 3.0) * 1e-5, groups=many),),
            groups=tuple(f"Letter {chr(65 + index)} of the alphabet" for index in range(26)),
            groups_label="Letter",
        ),
        "surface": Chart(
            "Predicted value",
            Axis("Bill", reverse=True),
            Axis("Mass"),
            (Surface(grid_x * grid_y, (-5, 8), (2500, 6500), "Predicted"), Points(x, y, shades=x * y)),
            scale=Scale("Price", -32_500, 52_000),
        ),
        "roc": Chart(
            "ROC",
            Axis("False positive rate", span=(0, 1)),
            Axis("True positive rate", span=(0, 1)),
            (Line(rate, rate**0.2, "Forest"), Line(rate[[0, -1]], rate[[0, -1]], "Chance", "neutral", dashed=True)),
            equal_axes=True,
        ),
        "images": Chart(
            "Small images",
            Axis(kind="hidden"),
            Axis(kind="hidden"),
            (
                Gallery(
                    rng.random((12, 5, 7, 3)), "Value", (0, 1), ("Name",), tuple((name,) for name in names), ("{}",)
                ),
            ),
        ),
        "signals": Chart(
            "Small signals",
            Axis(kind="hidden"),
            Axis(kind="hidden"),
            (Gallery(rng.random((2, 1, 40, 2)), "Value", (0, 1), ("Class",), (("<b>",), ("{}",)), ("is {}",), True),),
        ),
        "boxes": Chart(
            "Boxes",
            Axis("Ward", "category", ("a<b", "c")),
            Axis("Stay"),
            (Boxes(np.arange(2.0), np.array([[1.0, 3, 4, 6, 9], [0, 2, 5, 6, 7]]), Members(many[:0], many[:0])),),
        ),
        "strip": Chart(
            "Constant", Axis("Always five"), Axis(kind="hidden"), (Points(np.full(30, 5.0), rng.random(30)),)
        ),
    }


GALLERY = gallery()


@pytest.fixture(params=GALLERY)
def any_chart(request):
    return GALLERY[request.param]


@pytest.fixture
def charts():
    return GALLERY


@pytest.fixture
def view(qtbot):
    view = ChartView(LIGHT)
    qtbot.addWidget(view)
    view.resize(700, 420)
    view.show()
    qtbot.waitExposed(view)
    return view
