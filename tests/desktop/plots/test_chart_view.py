import gc
import itertools
import weakref
from dataclasses import replace

import numpy as np
import pytest
from numpy import array, inf, nan
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from desktop.plots.axes import LeftAxis
from desktop.plots.lettering import Faces
from desktop.plots.rulers import Ruler
from desktop.services.theme import DARK, LIGHT
from engine.core.charts import Axis, Bars, Cells, Chart, Labels, Line, Points, Scale, Surface

X, Y = Axis("u", span=(0, 10)), Axis("v", span=(0, 10))
LETTERS = Axis("Letter", "category", ("a", "<b>"))


def plain(*layers, x=X, y=Y, **options):
    return Chart("Title", x, y, layers, **options)


def colour_at(view, x, y):
    at = view.pixel_at(x, y)
    return view.grab().toImage().pixelColor(int(at.x()), int(at.y()))


def is_close(colour, expected, tolerance=30):
    wanted = bytes.fromhex(expected[1:])
    return max(abs(have - want) for have, want in zip(colour.getRgb()[:3], wanted, strict=True)) <= tolerance


def read(view, x, y):
    return view.figure.read_out(view.pixel_at(x, y)).split("\n")


def turn_wheel(view, at, notches):
    still = (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False)
    event = QWheelEvent(at, view.mapToGlobal(at), QPoint(), QPoint(0, 120 * notches), *still)
    QApplication.sendEvent(view.canvas.viewport(), event)


@pytest.mark.parametrize("size", [(600, 260), (1900, 1000)])
def test_words_fit_and_keep_clear_of_the_data_and_each_other(view, any_chart, size):
    view.resize(*size)
    view.show_chart(any_chart)
    view.grab()
    words, area = view.figure.words(), view.figure.viewport().area
    assert area.height() > size[1] * 0.4
    for one in words:
        assert QRectF(view.rect()).adjusted(-2, -2, 2, 2).contains(one.box), one.text
        assert not one.box.adjusted(1, 2, -1, -2).intersects(area), one.text
    for one, other in itertools.combinations([one for one in words if one.angle != -45], 2):
        assert not one.box.adjusted(0, 1, 0, -1).intersects(other.box), (one.text, other.text)


@pytest.mark.parametrize("theme", [LIGHT, DARK], ids=lambda theme: theme.name)
def test_marks_have_their_colour_at_their_values(view, theme):
    points = Points(array([1.5, 2.5]), array([8.5, 8.5]), groups=array([1, -1]))
    bars, line = Bars(array([5.0]), array([4.0]), colour=2), Line(array([7, 9]), array([6.5, 1]), colour=3, steps=True)
    view.show_chart(plain(points, bars, line, groups=("a", "b")))
    view.set_theme(theme)
    assert is_close(colour_at(view, 1.5, 8.5), theme.classes[1])
    assert is_close(colour_at(view, 2.5, 8.5), theme.neutral)
    assert is_close(colour_at(view, 5, 3.5), theme.classes[2], 0)
    assert is_close(colour_at(view, 8.5, 6.5), theme.classes[3])
    assert is_close(colour_at(view, 5.1, 4.5), theme.paper, 0)


@pytest.mark.parametrize("reverse", [False, True])
def test_surfaces_and_cells_lie_the_right_way_up(view, reverse):
    values, scale = array([[0, 1], [nan, 0.5]]), Scale("s", 0, 1)
    x, y = replace(LETTERS, reverse=reverse), replace(LETTERS, reverse=not reverse)
    for layer in (Cells(values, "n"), Surface(values, (-0.5, 1.5), (-0.5, 1.5), "n")):
        view.show_chart(plain(layer, x=x, y=y, scale=scale))
        assert is_close(colour_at(view, 0.2, 0.2), "#440154", 3)
        assert is_close(colour_at(view, 1.2, 0.2), "#fde725", 3)
        assert is_close(colour_at(view, 0.2, 1.2), LIGHT.paper, 0)


@pytest.mark.parametrize(("offset", "size"), [(1.7e9, 1), (0, 1e-15), (-1e18, 1e17)])
def test_extreme_values_draw(view, offset, size):
    ends = offset + array([0, 1]) * size
    view.show_chart(plain(Line(ends, ends, colour=1), x=Axis(), y=Axis()))
    assert is_close(colour_at(view, ends.mean(), ends.mean()), LIGHT.classes[1], 90)


def test_a_log_axis_takes_and_gives_the_values_themselves(view):
    view.show_chart(plain(Bars(array([5.0]), array([100.0]), colour=0), y=Axis("v", span=(1, 10_000), log=True)))
    assert view.view_range()[1] == pytest.approx((1, 10_000))
    assert view.pixel_at(5, 100).y() == pytest.approx(view.figure.viewport().area.center().y())
    assert is_close(colour_at(view, 5, 2), LIGHT.classes[0], 0)


@pytest.mark.parametrize("name", ["biplot", "roc"])
def test_equal_axes_stay_equal_when_resized(view, charts, name):
    view.show_chart(charts[name])
    for size in ((700, 420), (400, 700), (900, 300)):
        view.resize(*size)
        step = view.pixel_at(1, 1) - view.pixel_at(0, 0)
        assert step.x() == pytest.approx(-step.y(), rel=0.01)


@pytest.mark.parametrize("values", [[], [nan, nan], [5.0], [3.0, 3.0], [0.0, inf, -inf, -1.0]], ids=str)
@pytest.mark.parametrize("axis", [Axis(), Axis(log=True), Axis(kind="date"), Axis(kind="category"), LETTERS])
def test_degenerate_layers_draw_and_read(view, values, axis):
    values = array(values)
    layers = (
        Points(values, values, shades=values),
        Points(values, values, groups=np.zeros(len(values), int)),
        Line(values, values, steps=True, dots=True, low=values, high=values),
        Bars(values, values, low=values, high=values),
        Labels(values, values, ("a",) * len(values), arrows=True),
        Surface(values[None], (0, 1), (2, 2), "s"),
        Cells(values[None], "c"),
    )
    for layer in layers:
        view.show_chart(plain(layer, x=axis, y=axis, scale=Scale("s", 3, 3)))
        view.grab()
        view.figure.read_out(view.figure.viewport().area.center())
        assert all(np.isfinite([low, high]).all() and low < high for low, high in view.view_range())


def test_no_class_hides_another_by_coming_last(view):
    places = np.random.default_rng(0).uniform(4, 6, (2, 8000))
    view.show_chart(plain(Points(*places, groups=np.arange(8000) // 4000), groups=("a", "b")))
    corner = view.pixel_at(4.5, 5.5).toPoint()
    image = view.grab().toImage()
    colours = [image.pixelColor(corner + QPoint(*step)) for step in itertools.product(range(30), repeat=2)]
    assert 0.3 < np.mean([colour.blue() > colour.red() for colour in colours]) < 0.7


def test_a_crowd_becomes_an_image_and_markers_again_when_zoomed(view):
    x, y = np.c_[np.random.default_rng(0).uniform(1, 3, (2, 100_000)), [8.5, 8.5]]
    view.show_chart(plain(Points(x, y, colour=0, rows=np.arange(len(x)))))
    assert is_close(colour_at(view, 2.2, 2.2), LIGHT.classes[0], 50)
    assert colour_at(view, 8.5, 8.5).red() < 140
    assert read(view, 8.5, 8.5)[0] == "Row 100,001"
    view.set_view_range(((8, 9), (8, 9)))
    assert colour_at(view, 8.5, 8.5).red() < 40


def test_every_kind_of_layer_reads_out(view):
    points = Points(array([nan, 2.5]), array([0, 3]), groups=array([0, 0]), rows=array([0, 1233]))
    surface = Surface(array([[0.9]]), (0, 4), (0, 10), "Probability", array([[0]]))
    bars = Bars(array([5.0]), array([4.0]), 1, "Men", low=array([3]), high=array([4.5]))
    line, labels = Line(array([6, 10]), array([0, 8]), "Fit"), Labels(array([6]), array([9]), ("a<b",))
    view.show_chart(plain(surface, points, bars, line, labels, groups=("<=50K",), groups_label="Pay"))
    assert read(view, 2.5, 3) == ["Row 1,234", "u: 2.5", "v: 3", "Pay: <=50K"]
    assert read(view, 1, 8) == ["Pay: <=50K", "Probability: 90%", "u: 1", "v: 8"]
    assert read(view, 5, 1) == ["u: 4.5 to 5.5", "Men – v: 4", "Whiskers: 3 to 4.5"]
    assert read(view, 8, 4) == ["Fit", "u: 8", "v: 4"]
    assert read(view, 6, 9) == ["a<b", "u: 6", "v: 9"]
    assert read(view, 9, 1) == [""]
    view.show_chart(plain(Cells(array([[1, 2000], [3, 4]]), "Rows"), x=LETTERS, y=replace(LETTERS, label="Truth")))
    assert read(view, 1, 0) == ["Truth: a", "Letter: <b>", "Rows: 2,000"]


def test_hovering_shows_plain_text(view, qtbot):
    view.show_chart(plain(Points(array([5]), array([5]), "<b>x</b> &amp;")))
    at, still = view.pixel_at(5, 5), (Qt.MouseButton.NoButton, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    # Moving the real pointer would reach whichever window is on top.
    QApplication.sendEvent(view.canvas.viewport(), QMouseEvent(QMouseEvent.Type.MouseMove, at, at, *still))
    qtbot.waitUntil(view.read_out.isVisible)
    assert view.read_out.textFormat() == Qt.TextFormat.PlainText
    assert view.read_out.text().endswith("<b>x</b> &amp;")


def test_a_legend_too_long_to_fit_counts_the_rest_and_lists_them_on_hover(view):
    view.show_chart(plain(groups=tuple(f"Group {index}" for index in range(300))))
    shown = [one for one in view.figure.words() if one.text.startswith("Group")]
    (more,) = (one for one in view.figure.words() if one.text.endswith("more"))
    assert more.text == f"+{300 - len(shown)} more"
    assert view.figure.read_out(more.box.center()).startswith(f"Group {len(shown)}\n")


@pytest.mark.parametrize("name", ["crowd", "stacks"])
def test_shortened_names_can_still_be_told_apart(view, charts, name):
    view.resize(600, 260)
    view.show_chart(charts[name])
    shortened = [one.text for one in view.figure.words() if one.full]
    assert len(set(shortened)) == len(shortened) >= 12


def test_a_zoom_is_kept_on_request_and_undone_by_a_double_click(view, qtbot):
    view.show_chart(plain())
    turn_wheel(view, view.pixel_at(5, 5), 2)
    zoomed = array(view.view_range())
    assert 0 < zoomed[0, 0] < 5 < zoomed[0, 1] < 10
    view.show_chart(plain(x=Axis(span=(0, 20))), keep_view=True)
    view.set_theme(DARK)
    assert array(view.view_range()) == pytest.approx(zoomed)
    qtbot.mouseDClick(view.canvas.viewport(), Qt.MouseButton.LeftButton, pos=view.pixel_at(5, 5).toPoint())
    assert view.view_range() == ((0, 20), (0, 10))
    view.show_chart(plain(), keep_view=True)
    assert view.view_range() == ((0, 10), (0, 10))


@pytest.mark.parametrize("notches", [-60, 60])
def test_zooming_without_end_still_draws(view, any_chart, notches):
    view.show_chart(any_chart)
    for _ in range(2):
        turn_wheel(view, view.figure.viewport().area.center() + QPointF(3, 3), notches)
        view.grab()
    assert all(low < high for low, high in view.view_range())


def test_earlier_charts_are_freed_without_the_garbage_collector(view, charts):
    gc.disable()
    try:
        for chart in charts.values():
            copy = replace(chart)
            view.show_chart(copy)
            view.grab()
            reference = weakref.ref(copy)
            del copy
            view.show_chart(plain())
            assert reference() is None
            assert not view.figure.box.childGroup.childItems()
    finally:
        gc.enable()


def test_a_long_line_keeps_its_spikes_and_its_breaks(view):
    x, y = np.linspace(0, 10, 100_001), np.full(100_001, 2.0)
    y[30_000], y[60_000:70_000] = 9, nan
    view.show_chart(plain(Line(x, y, colour=0)))
    assert is_close(colour_at(view, 3, 7.5), LIGHT.classes[0], 90)
    assert is_close(colour_at(view, 8.5, 2), LIGHT.classes[0])
    assert colour_at(view, 6.5, 2).red() > 200


@pytest.mark.parametrize(("height", "shown"), [(400, 25), (280, 25), (180, 13)])
def test_names_get_smaller_before_any_is_left_out(application, height, shown):
    ruler = Ruler(Axis("", "category", tuple(f"Question {at}" for at in range(25))), 0, 1)
    axis = LeftAxis(ruler, (-0.5, 24.5), height, Faces.of(), QRectF(0, 0, 700, 420))
    assert len(axis._ticks) == shown
