from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPolygonF

from desktop.plots.export import ExportChoice, render_chart
from desktop.plots.greyscale import DARKEST, corners_of, dressed, paint_hatching
from desktop.plots.legend import entries_of
from desktop.plots.styling import MAIN_COLOUR, names_of, place_of, styled
from desktop.services.theme import DARK, LIGHT
from desktop.session.style import ChartStyle
from engine.core.charts import Axis, Bars, Cells, Chart, Facets, Line, Panel, Points, Scale
from tests.desktop.plots.test_export import HIDDEN, SVG, pixels, png, svg_tree

pytestmark = pytest.mark.usefixtures("qapp")
RED = "#ff0000"
UNIT = np.array([0.0, 1.0])


def wards(label="ward"):
    bars = [Bars(UNIT + at / 3, UNIT + 1, 0.3, name, at) for at, name in enumerate("12")]
    trend = Line(UNIT, UNIT, "2 (trend)", 1)
    return Chart("Stays", Axis(label, "category", ("1", "2")), Axis("Days"), (*bars, trend), groups_label=label)


def seen(view, chart):
    view.show_chart(chart)
    return pixels(view.grab().toImage())


def test_a_level_is_renamed_and_recoloured_wherever_its_own_column_shows_it():
    style = ChartStyle({("level of ward", "2"): "Surgery"}, {("level of ward", "2"): RED})
    chart = styled(wards(), style)
    assert [entry.name for entry in entries_of(chart)] == ["1", "Surgery", "Surgery (trend)"]
    assert (chart.x.ticks, chart.colours) == (("1", "Surgery"), ((1, RED),))
    other = styled(wards("class"), style)
    assert (other.x.ticks, other.layers[1].name, other.colours) == (("1", "2"), "2", ())
    elsewhere = Chart("", HIDDEN, HIDDEN, (Points(UNIT[:1] + 0.5, UNIT[:1] + 0.5, groups=np.array([0])),))
    elsewhere = styled(replace(elsewhere, groups=("2",), groups_label="ward"), style)
    assert elsewhere.groups == ("Surgery",) and (pixels(png(elsewhere, dpi=96)) == (255, 0, 0)).all(axis=2).any()


def test_every_entry_can_be_reworded_and_every_colour_changed(any_chart):
    names = names_of(any_chart, None)
    style = ChartStyle(
        {name.key: f"new {name.key[1]}" for name in names if name.key != MAIN_COLOUR},
        {name.colour_key: RED for name in names if name.colour is not None},
    )
    chart, theme = dressed(styled(any_chart, style), DARK)
    assert [entry.name for entry in entries_of(chart)] == [f"new {entry.name}" for entry in entries_of(any_chart)]
    assert all(theme.colour(entry.colour).name() == RED for entry in entries_of(chart))
    assert all(tick.startswith("new ") for tick in (*chart.x.ticks, *chart.y.ticks))


@pytest.mark.parametrize(
    ("axis", "value"), [(Axis("v"), 3.0), (Axis("v"), -40.0), (Axis("v", log=True), 1e4), (Axis("v", "date"), 9e5)]
)
@pytest.mark.parametrize("side", "xy")
def test_a_reference_line_is_drawn_at_its_value_even_beyond_the_data(view, axis, value, side):
    ends = np.array([1.0, 10.0])
    chart = replace(Chart("", Axis("u"), Axis("u"), (Points(ends, ends),)), **{side: axis})
    chart = styled(chart, ChartStyle(lines={place_of(chart): ((side, value, "a <limit"),)}))
    image, area = seen(view, chart), view.figure.viewport().area.toRect().adjusted(2, 2, -2, -2)
    dark = image[area.top() : area.bottom(), area.left() : area.right()].max(axis=2) < 150
    shares, at = dark.mean(axis=int(side == "y")), view.pixel_at(value, value) - QPointF(area.topLeft())
    assert shares.max() > 0.5 and shares.argmax() == pytest.approx(getattr(at, side)(), abs=1.5)
    assert "a <limit" in {text.text.strip() for text in svg_tree(chart).iter(f"{SVG}text")}


def test_small_multiples_each_have_the_line_and_their_levels_new_name():
    chart = replace(wards(), facets=Facets("site", ("North", "South"), (0, 1, 1)))
    style = ChartStyle({("level of site", "North"): "Leeds"}, lines={place_of(chart): (("y", 0.5, "Mild"),)})
    assert ("level of site", "South") in [name.key for name in names_of(chart, None)]
    texts = [text.text.strip() for text in svg_tree(styled(chart, style)).iter(f"{SVG}text")]
    assert (texts.count("Mild"), texts.count("Leeds"), texts.count("North")) == (2, 1, 0)


def test_a_level_has_its_colour_inside_a_panel():
    cell = Axis("", "category", ("a",))
    panel = Panel(0, 0, HIDDEN, HIDDEN, Points(UNIT[:1] + 0.5, UNIT[:1] + 0.5, groups=np.array([0])))
    chart = Chart("", cell, cell, (panel,), groups=("North",), groups_label="site")
    image = pixels(png(styled(chart, ChartStyle(colours={("level of site", "North"): RED})), dpi=96))[60:]
    assert (image[..., 0] - image[..., 2] > 200).any()


def test_in_greyscale_the_steps_of_a_rating_scale_keep_their_order():
    bars = tuple(Bars(UNIT, UNIT, name=f"{tone}", colour=tone) for tone in (0.0, 0.25, 0.5, 0.75, 1.0))
    chart, theme = dressed(Chart("", HIDDEN, HIDDEN, bars, greyscale=True), LIGHT)
    assert (np.diff([theme.colour(entry.colour).lightness() for entry in entries_of(chart)]) > 25).all()


def test_a_range_that_no_longer_suits_gives_way():
    chart = Chart("", Axis("u"), Axis("v", log=True), (Points(UNIT, UNIT + 1),))
    ranges = {(place_of(chart), "x"): (50.0, None), (place_of(chart), "y"): (0.0, 9.0)}
    chart = styled(chart, ChartStyle(ranges=ranges))
    assert chart.x.span == pytest.approx((-0.04, 1.04)) and 0.9 < chart.y.span[0] < 1


def test_greyscale_leaves_no_hue(view, any_chart):
    chart = replace(any_chart, greyscale=True)
    tree = ElementTree.fromstring(render_chart(chart, ExportChoice("svg")))
    inks = {each.get(name) for each in tree.iter() for name in ("fill", "stroke")}
    assert all(ink[1:3] == ink[3:5] == ink[5:] for ink in inks if ink and ink.startswith("#"))
    image, area = seen(view, chart), view.figure.viewport().area.toRect()
    # Outside the plot there are only words, whose edges a screen may tint.
    hues = np.ptp(image[area.top() : area.bottom(), area.left() : area.right()], axis=2)
    assert (hues > 0).mean() < 0.03


@pytest.mark.parametrize(
    "layer", [Points(UNIT[:1] + 0.5, UNIT[:1] + 0.5), Line(UNIT, UNIT), Bars(UNIT[:1] + 0.5, UNIT[1:])]
)
@pytest.mark.parametrize("part", ["plot", "legend"])
def test_in_greyscale_groups_differ_in_form_even_if_the_printer_makes_their_greys_alike(layer, part, monkeypatch):
    monkeypatch.setattr("desktop.plots.greyscale.PALEST", DARKEST)
    looks = set()
    for colour in range(6):
        chart = Chart("", HIDDEN, HIDDEN, (replace(layer, name="a", colour=colour),), greyscale=True)
        image = pixels(png(chart, dpi=96))
        looks.add((image[:, :500] if part == "plot" else image[:40, 545:]).tobytes())
    assert len(looks) == 6


@pytest.mark.parametrize("theme", [LIGHT, DARK])
def test_in_greyscale_groups_differ_in_lightness(theme):
    _, theme = dressed(Chart("", HIDDEN, HIDDEN, (), groups=tuple("abcde"), greyscale=True), theme)
    levels = [theme.colour(colour).lightness() for colour in (*range(5), "paper")]
    assert np.abs(np.diff(levels)).min() > 25


def test_in_greyscale_a_diverging_scale_and_its_bar_darken_from_end_to_end(view):
    x, y = Axis("", "category", tuple("abcde")), Axis("", "category", ("r",))
    cells = Cells(np.linspace(-1, 1, 5)[None], "r", "")
    image = seen(view, Chart("", x, y, (cells,), scale=Scale("", -1, 1, diverging=True), greyscale=True))
    levels = [image[round(at.y()), round(at.x()), 0] for at in (view.pixel_at(place, 0) for place in range(5))]
    area = view.figure.viewport().area.toRect()
    bar = image[area.top() + 2 : area.bottom() - 2, area.right() + 20]
    assert (np.diff(levels) < -40).all() and not np.ptp(bar, axis=1).any() and (np.diff(bar[:, 0]) >= 0).all()
    assert bar[-1, 0] - bar[0, 0] > 180


@pytest.mark.parametrize("colour", range(1, 8))
def test_hatching_fills_a_hollowed_shape_and_stays_inside_it(colour):
    x, y = np.array([[10.0, 90, 60, 90, 10, 40]]), np.array([[10.0, 10, 50, 90, 90, 50]])
    hatched, whole = (QImage(100, 100, QImage.Format.Format_RGB32) for _ in range(2))
    hatched.fill("white")
    whole.fill("white")
    with QPainter(hatched) as painter:
        theme, area = replace(LIGHT, greyscale=True), QRectF(0, 0, 100, 100)
        paint_hatching(painter, x, y, area, theme, colour, pale=True)
        paint_hatching(painter, *corners_of(np.nan, 5, 5, 1e300), area, theme, colour, pale=True)
    with QPainter(whole) as painter:
        path = QPainterPath()
        path.addPolygon(QPolygonF(list(map(QPointF, x[0], y[0]))))
        path.closeSubpath()
        painter.setBrush(QColor("black"))
        painter.setPen(QPen(QColor("black"), 3))
        painter.drawPath(path)
    inked, inside = (pixels(image)[..., 0] < 250 for image in (hatched, whole))
    assert not (inked & ~inside).any() and inked[:50].sum() > 150 and inked[50:].sum() > 150
