import numpy as np
import pytest

import engine
from engine.core.charts import Axis, Bars, Cells, Chart, Line, Points, Sheet
from engine.explain import thumbnails
from engine.explain.thumbnails import quick_thumbnails, thumbnail_of
from tests.invented import labels, matrix_table, numbers


def marks(*layers, x=None, y=None):
    return thumbnail_of(Chart("", x or Axis(), y or Axis(), layers))


def test_marks_fill_the_unit_square_as_the_axes_run():
    bars = Bars(np.array([0.0, 1]), np.array([99.0, 9]), 1, horizontal=True, bases=np.ones(2))
    first, second = marks(bars, x=Axis(log=True), y=Axis(reverse=True))
    assert [*first.x, *first.y, *second.x, *second.y] == pytest.approx([0, 1, 1, 0.5, 0, 0.5, 0.5, 0])


def test_a_huge_chart_gives_few_marks():
    many = np.arange(1_000_000.0)
    found = marks(Points(many, many, groups=many.astype(int) % 1_000), Line(many, many), Cells(np.eye(1_000), ""))
    assert sum(len(mark.x) for mark in found) < 700


@pytest.mark.parametrize("values", [[], [np.nan], [3, 3], [np.inf, 1], [-1e308, 1e308]], ids=str)
def test_odd_values_are_placed_or_left_out(values):
    (mark,) = marks(Line(np.array(values, float), np.array(values, float)))
    assert (np.isnan(mark.x) | ((mark.x >= 0) & (mark.x <= 1))).all()


def test_a_table_or_a_refusal_has_none():
    assert thumbnail_of(Sheet("", (), ())) == thumbnail_of("Too few rows.") == ()


def test_nothing_is_worked_out_ahead_for_a_large_run(monkeypatch):
    matrix, signal = numbers()
    run = engine.train(matrix_table(matrix, labels(signal, 2)), "y", "lda")
    views = engine.run_views(run).values()
    assert {"confusion", "threshold"} <= set(quick_thumbnails(views, run, engine.Work())) <= thumbnails.QUICK
    monkeypatch.setattr(thumbnails, "MOST_QUICK_VALUES", 100)
    assert quick_thumbnails(views, run, engine.Work()) == {}
