import csv

import pytest
from numpy import array, nan

from engine.core.charts import Axis, Bars, Cells, Chart, Labels, Line, Points, Scale, Sheet, Surface
from engine.export.chart_numbers import save_numbers


@pytest.fixture
def lines(tmp_path):
    def saved(picture):
        save_numbers(picture, tmp_path / "numbers.csv")
        with (tmp_path / "numbers.csv").open(encoding="utf-8-sig", newline="") as file:
            return ["|".join(row) for row in csv.reader(file)]

    return saved


def test_points_have_table_rows_groups_and_dates(lines):
    points = Points(array([0, 86400, nan]), array([1 / 3, 2, 3]), groups=array([0, -1, 0]), rows=array([4, 9, 11]))
    chart = Chart("", Axis("Seen", "date"), Axis("Mass"), (points,), groups=("=A",), groups_label="Species")
    assert lines(chart) == ["Table row|Seen|Mass|Species", "5|1970-01-01|0.3333333333333333|'=A", "10|1970-01-02|2|"]


def test_a_histogram_has_bin_edges_and_its_curve_is_another_series(lines):
    layers = (Bars(array([1.0]), array([7]), 0.5, colour=0), Line(array([1.1]), array([6.5]), "Density"))
    assert lines(Chart("", Axis("Age"), Axis("Rows"), layers, groups=("Men",))) == [
        "Series|Age (from)|Age (to)|Age|Rows",
        "Men|0.75|1.25||7",
        "Density|||1.1|6.5",
    ]


def test_lying_bars_give_names_first_then_whiskers(lines):
    bars = Bars(array([0.8]), array([-0.5]), horizontal=True, low=array([-1]), high=array([0.25]))
    chart = Chart("", Axis("Loss"), Axis("", "category", ("a", "b")), (bars,))
    assert lines(chart) == ["Name|Loss|Loss (low)|Loss (high)", "b|-0.5|-1|0.25"]


def test_cells_are_named_by_row_and_column(lines):
    axis = Axis("", "category", ("a", "b"))
    chart = Chart("", axis, axis, (Cells(array([[1, 2], [3, nan]]), "Rows"),))
    assert lines(chart) == ["Row|Column|Rows", "a|a|1", "a|b|2", "b|a|3", "b|b|"]


def test_a_surface_gives_the_middles_of_its_cells_after_the_points(lines):
    surface = Surface(array([[0.5, 0.75]]), (0, 4), (0, 2), "Probability", array([[0, 1]]))
    points = Points(array([1]), array([2]), groups=array([1]))
    assert lines(Chart("", Axis("u"), Axis("v"), (surface, points), groups=("no", "yes"))) == [
        "Series|u|v|Group|Probability",
        "Points|1|2|yes|",
        "Probability|1|1|no|0.5",
        "Probability|3|1|yes|0.75",
    ]


def test_the_same_column_on_both_axes_and_the_scale_keeps_three_headings(lines):
    points = Points(array([1]), array([2]), shades=array([90.0]))
    chart = Chart("", Axis("a"), Axis("a"), (points,), scale=Scale("a", 0, 100, dates=True))
    assert lines(chart) == ["a|a (2)|a (3)", "1|2|1970-01-01 00:01:30"]


def test_labels_and_empty_charts(lines):
    labels = Labels(array([1.5]), array([2]), ("bill",))
    assert lines(Chart("", Axis("u"), Axis("v"), (labels,))) == ["Label|u|v", "bill|1.5|2"]
    assert lines(Chart("", Axis("u"), Axis("v"), ())) == ["u|v"]
    assert lines(Chart("", Axis("u", "category"), Axis("v", "date"), (Line(array([]), array([])),))) == ["u|v"]


def test_a_sheet_keeps_full_precision(lines):
    sheet = Sheet("", ("Term", "Value"), (("-x", -1 / 3), ("n", 12), ("gap", nan), ("note", "none")))
    assert lines(sheet) == ["Term|Value", "'-x|-0.3333333333333333", "n|12", "gap|", "note|none"]
