"""Telling groups apart without hue: by lightness, and by the shape of markers, dashes and hatching."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import TypeGuard

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPolygonF, qGray

from desktop.plots.colours import GreyScale, stroke
from desktop.services.theme import Theme
from engine.core.charts import NO_GROUP, Bars, Chart, Colour, Layer, Panel

# Shares of the way from ink to paper. Any darker, a bar would hide its whisker.
DARKEST, PALEST, MAIN, NEUTRAL = 0.24, 0.8, 0.4, 0.62
# Lines go only this far as pale, or they would be lost in print.
LINE_SHARE = 0.6
MOST_GREYS = 7
SHAPES = ("circle", "triangle", "square", "diamond", "wedge", "plus", "star", "pointer")
# Corners, the turn of the first from upright, and their distances in radii, chosen for about a circle's area.
OUTLINES = {
    "triangle": (3, 0, (1.4,)),
    "square": (4, 45, (1.2,)),
    "diamond": (4, 0, (1.25,)),
    "wedge": (3, 180, (1.4,)),
    "plus": (8, 0, (1.5, 0.55)),
    "star": (10, 0, (1.5, 0.65)),
    "pointer": (3, 90, (1.4,)),
    "cross": (8, 45, (1.4, 0.4)),
}
WIDEST_SHAPE = 1.5
# In widths of the line.
DASHES = ((), (3.5, 1.5), (1, 1.2), (5, 1.2, 1, 1.2), (8, 2), (4, 1, 1, 1, 1, 1))
USUAL_DASHES = (4, 3)
# The slopes of the strokes, in degrees.
HATCHES = ((), (45,), (45, 135), (0,), (135,), (0, 90), (90,), (0, 45, 135))
HATCH_GAP = 5


def dressed(chart: Chart, theme: Theme) -> tuple[Chart, Theme]:
    """Ready to draw, in the colours that the user chose or in greys."""
    if not chart.greyscale:
        noise = () if (place := chart.noise) is None else ((place, theme.neutral),)
        return chart, replace(theme, chosen=(*chart.colours, *noise))
    chart = _without_tones(chart)
    layers = (layer.layer if isinstance(layer, Panel) else layer for layer in chart.layers)
    places = [colour + 1 for layer in layers if isinstance(colour := getattr(layer, "colour", None), int)]
    count = min(max(2, len(chart.groups), *places), MOST_GREYS)
    ink, paper = (qGray(QColor(each).rgb()) for each in (theme.ink, theme.paper))

    def grey(share: float) -> str:
        return _grey(round(ink + share * (paper - ink)))

    own = {name: _grey(qGray(QColor(getattr(theme, name)).rgb())) for name in ("ink", "faint_ink", "line", "stripe")}
    own |= {"accent": grey(MAIN), "neutral": grey(NEUTRAL)}
    classes = tuple(map(grey, np.linspace(DARKEST, PALEST, count)))
    theme = replace(theme, classes=classes, greyscale=True, **own)  # type: ignore[arg-type]
    return replace(chart, scale=chart.scale and GreyScale(**vars(chart.scale))), theme


def _without_tones(chart: Chart) -> Chart:
    """The steps of a rating scale become groups, in their order; as tones, its two ends would look alike."""
    tones = sorted({layer.colour for layer in chart.layers if _is_toned(layer)})
    layers = (replace(each, colour=tones.index(each.colour)) if _is_toned(each) else each for each in chart.layers)
    return replace(chart, layers=tuple(layers))


def _is_toned(layer: Layer) -> TypeGuard[Bars]:
    return isinstance(layer, Bars) and isinstance(layer.colour, float)


def _grey(level: int) -> str:
    return QColor(level, level, level).name()


def _place(theme: Theme, colour: Colour) -> int:
    """The first of each kind of mark is the plain one."""
    return max(colour, 0) if theme.greyscale and isinstance(colour, int) else 0


def shape_of(theme: Theme, colour: Colour) -> str:
    if theme.greyscale and colour in (NO_GROUP, "neutral"):
        return "cross"
    return SHAPES[_place(theme, colour) % len(SHAPES)]


def line_colour(theme: Theme, colour: Colour) -> QColor:
    if not theme.greyscale or colour == "neutral":
        return theme.colour(colour)
    ink, own = QColor(theme.ink).lightness(), theme.colour(colour).lightness()
    return QColor(_grey(round(ink + LINE_SHARE * (own - ink))))


def dashes_of(theme: Theme, colour: Colour, dashed: bool) -> list[float]:
    """A group's dashed line has wider gaps than its full one."""
    pattern: Sequence[float] = DASHES[_place(theme, colour) % len(DASHES)]
    if dashed:
        return [length * (3 if at % 2 else 1) for at, length in enumerate(pattern)] or list(USUAL_DASHES)
    return list(pattern)


def hatch_of(theme: Theme, colour: Colour) -> tuple[int, ...]:
    return HATCHES[_place(theme, colour) % len(HATCHES)]


@cache
def shape_path(shape: str, diameter: float) -> QPainterPath:
    """Around the origin."""
    path = QPainterPath()
    if shape == "circle":
        path.addEllipse(QPointF(), diameter / 2, diameter / 2)
        return path
    corners, turn, reaches = OUTLINES[shape]
    angles = np.radians(turn + np.arange(corners) * 360 / corners)
    radii = np.resize(reaches, corners) * diameter / 2
    path.addPolygon(QPolygonF(list(map(QPointF, radii * np.sin(angles), -radii * np.cos(angles)))))
    path.closeSubpath()
    return path


def corners_of(left: ArrayLike, right: ArrayLike, top: ArrayLike, bottom: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Rectangles, as `paint_hatching` takes them."""
    return np.column_stack([left, right, right, left]), np.column_stack([top, top, bottom, bottom])


def paint_hatching(
    painter: QPainter, x: np.ndarray, y: np.ndarray, area: QRectF, theme: Theme, colour: Colour, pale: bool = False
) -> None:
    """Each row of `x` and `y` holds the corners of one shape, which is filled with the colour or a `pale` tint of it.

    The strokes are real lines, as Qt's pattern brushes are a blur at 600 dpi and a bitmap in a drawing.
    """
    if not (slopes := hatch_of(theme, colour)):
        return
    whole = np.isfinite(x + y).all(axis=1)
    x, y = x[whole].clip(area.left(), area.right()), y[whole].clip(area.top(), area.bottom())
    fill, ink, paper = (QColor(each).lightness() for each in (theme.colour(colour), theme.ink, theme.paper))
    pen = stroke(theme.ink if pale or abs(fill - ink) > abs(fill - paper) else theme.paper, 0.7)
    for slope in slopes:
        if (ends := _strokes(x, y, math.radians(slope))).size:
            painter.strokePath(pg.arrayToQPath(*ends, connect="pairs"), pen)


def _strokes(x: np.ndarray, y: np.ndarray, slope: float) -> np.ndarray:
    """Where evenly spaced lines enter and leave each shape, in pairs."""
    turn = np.array([[math.cos(slope), -math.sin(slope)], [math.sin(slope), math.cos(slope)]])
    along, up = np.tensordot(turn, np.array([x, y]), 1) / HATCH_GAP
    start, end = np.array([along.ravel(), up.ravel()]), np.roll([along, up], -1, axis=2).reshape(2, -1)
    first, last = np.sort(np.ceil([start[1], end[1]]), axis=0).astype(np.intp)
    crossed = last - first
    edge = np.repeat(np.arange(len(first)), crossed)
    line = first[edge] + np.arange(len(edge)) - (np.cumsum(crossed) - crossed)[edge]
    start, step = start[:, edge], (end - start)[:, edge]
    at = start[0] + (line - start[1]) / step[1] * step[0]
    order = np.lexsort((at, line, edge // x.shape[1]))
    return turn.T @ np.array([at[order], line[order]]) * HATCH_GAP
