import itertools
import re

import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QRectF

from desktop.plots.export import ExportChoice, render_chart
from desktop.plots.figure import Figure
from desktop.services.theme import LIGHT
from engine.core.charts import Axis, Chart, Line

EXITS = {
    "<b>drug</b>": np.arange(1.0, 90_001) / 1_000,
    "a placebo with a very long name indeed": np.array([20.0, 40, 40]),
}


def chart_of(exits, censored=None):
    x, y = np.array([0.0, 30, 90]), np.array([100.0, 50, 50])
    lines = (
        Line(x, y, name, place, steps=True, censored=censored, exits=own)
        for place, (name, own) in enumerate(exits.items())
    )
    return Chart("Survival", Axis("days", span=(0, 92)), Axis("Alive", span=(0, 102)), tuple(lines))


def words_under(qtbot, chart, size, view=None):
    canvas = pg.GraphicsView()
    qtbot.addWidget(canvas)
    figure = Figure(canvas, LIGHT)
    figure.setGeometry(QRectF(0, 0, *size))
    figure.draw(chart, LIGHT, view)
    return [each for each in figure.words() if each.box.top() > figure.viewport().area.bottom()]


@pytest.mark.parametrize(("size", "view"), [((900, 500), None), ((480, 260), None), ((900, 500), ((35, 45), (0, 100)))])
def test_each_tick_has_its_numbers_at_risk_under_it(application, qtbot, size, view):
    words = words_under(qtbot, chart_of(EXITS), size, view)
    numbers = [each for each in words if re.fullmatch(r"[\d,]+", each.text)]
    ticks, *lines = (list(line) for _, line in itertools.groupby(numbers, lambda each: each.at.y()))
    assert len(ticks) > 1
    for line, exits in zip(lines, EXITS.values(), strict=True):
        assert [each.text for each in line] == [f"{np.sum(exits >= float(tick.text)):,}" for tick in ticks]
        assert [each.at.x() for each in line] == pytest.approx([tick.at.x() for tick in ticks])
    boxes = [each.box.adjusted(0, 0.5, 0, -0.5) for each in words]
    assert all(map(QRectF(0, 0, *size).contains, boxes))
    assert not any(one.intersects(other) for one, other in itertools.combinations(boxes, 2))


def test_groups_that_find_no_room_are_counted(application, qtbot):
    words = words_under(qtbot, chart_of({f"ward {each}": np.ones(3) for each in range(30)}), (600, 400))
    shown = sum(each.text.startswith("ward") and each.at.x() < 300 for each in words)
    assert f"Number at risk (room for {shown} of 30 groups)" in [each.text for each in words]


def test_an_export_has_the_numbers_and_the_marks(application):
    plain, marked = (render_chart(chart_of(EXITS, at), ExportChoice("svg")) for at in (None, np.array([10.0, 60])))
    assert b"Number at risk" in plain and b"90,000" in plain
    assert marked.count(b"<path") == plain.count(b"<path") + len(EXITS)
