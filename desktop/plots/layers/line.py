"""Lines, with their steps, dots, bands and censor marks."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPathItem

from desktop.plots.colours import faded, rgb, stroke
from desktop.plots.finish import CURVE_PIXELS
from desktop.plots.greyscale import dashes_of, line_colour
from desktop.plots.layers.markers import Marker, paint_markers, shaped
from desktop.plots.layers.stage import HOVER_REACH, PixelItem, Reaches, Readout, Stage
from desktop.plots.rulers import Reach, Viewport
from engine.api.pictures import enclosed
from engine.core.charts import Line

MOST_UNTHINNED = 2_000
# A line this many times longer than the box around it is drawn thin, or it would be a solid blot.
TANGLED = 12
TANGLED_PIECE = 16
MOST_DOTS = 2_000
MARK_REACH = 4


def reach(layer: Line) -> Reaches:
    return [Reach(layer.x)], [Reach(values) for values in (layer.y, layer.low, layer.high) if values is not None]


def draw(layer: Line, stage: Stage) -> list[QGraphicsItem]:
    colour = stage.theme.colour(layer.colour)
    x, y = stage.x.place(layer.x), stage.y.place(layer.y)
    items: list[QGraphicsItem] = []
    if layer.low is not None and layer.high is not None:
        band = QGraphicsPathItem(_band(x, stage.y.place(layer.low), stage.y.place(layer.high), layer.steps))
        band.setPen(QPen(Qt.PenStyle.NoPen))
        band.setBrush(faded(colour, 0.2))
        items.append(band)
    across, up = _corners(x, y, layer.steps)
    dotted = np.isfinite(x) & np.isfinite(y)
    if not layer.dots or len(x) > MOST_DOTS:
        # A value between two gaps has no line to show it.
        dotted &= ~np.r_[False, dotted[:-1]] & ~np.r_[dotted[1:], False]

    dots_x, dots_y = x[dotted], y[dotted]
    marks_x = stage.x.place([] if layer.censored is None else layer.censored).ravel()
    marks_y = np.r_[np.nan, y][np.searchsorted(x, marks_x, "right")]

    def paint(painter: QPainter, view: Viewport) -> None:
        pixels = _thinned(view.across(across), view.down(up), view.area)
        if layer.cased and not layer.dashed:
            painter.strokePath(pg.arrayToQPath(*pixels, connect="finite"), stroke(faded(stage.theme.paper, 0.85), 5))
        dashes = dashes_of(stage.theme, layer.colour, layer.dashed)
        _paint_line(painter, *pixels, line_colour(stage.theme, layer.colour), layer.dashed, dashes)
        _paint_marks(painter, view.across(marks_x), view.down(marks_y), line_colour(stage.theme, layer.colour))
        seen = (dots_x >= view.x[0]) & (dots_x <= view.x[1]) & (dots_y >= view.y[0]) & (dots_y <= view.y[1])
        codes = np.zeros(np.count_nonzero(seen), np.intp)
        marker = shaped(Marker(7 if len(codes) < 60 else 4.5), stage.theme, layer)
        paint_markers(painter, view.across(dots_x[seen]), view.down(dots_y[seen]), codes, rgb(colour)[None], marker)

    return [*items, PixelItem(stage, paint)]


def read(layer: Line, stage: Stage, pixel: QPointF) -> Readout | None:
    view = stage.viewport()
    x, y = view.across(stage.x.place(layer.x)) - pixel.x(), view.down(stage.y.place(layer.y)) - pixel.y()
    name = stage.series_name(layer.name, layer.colour)
    to_points = np.nan_to_num(np.hypot(x, y), nan=np.inf)
    if to_points.min(initial=np.inf) <= HOVER_REACH:
        index = int(to_points.argmin())
        values = [stage.x.describe(layer.x[index], 4), stage.y.describe(layer.y[index], 4)]
        return Readout(float(to_points[index]), [name, *values, _band_line(layer, stage, index)], index)
    x, y = _corners(x, y, layer.steps)
    run, rise = np.diff(x), np.diff(y)
    along = np.clip(-(x[:-1] * run + y[:-1] * rise) / np.maximum(run**2 + rise**2, 1e-12), 0, 1)
    x, y = x[:-1] + along * run, y[:-1] + along * rise
    to_pieces = np.nan_to_num(np.hypot(x, y), nan=np.inf)
    if to_pieces.min(initial=np.inf) > HOVER_REACH:
        return None
    piece = int(to_pieces.argmin())
    across, up = view.place(pixel + QPointF(x[piece], y[piece]))
    index = (piece + 1) // 2
    height = layer.y[index] if layer.steps else stage.y.value(up)
    values = [stage.x.describe(stage.x.value(across), 4), stage.y.describe(height, 4)]
    return Readout(float(to_pieces[piece]), [name, *values, _band_line(layer, stage, index) if layer.steps else ""])


def within(layer: Line, stage: Stage, outline: np.ndarray) -> np.ndarray:
    return enclosed(stage.x.place(layer.x), stage.y.place(layer.y), outline)


def _band_line(layer: Line, stage: Stage, index: int) -> str:
    if layer.low is None or layer.high is None or not np.isfinite([layer.low[index], layer.high[index]]).all():
        return ""
    return f"Band: {stage.y.reading(layer.low[index], 4)} to {stage.y.reading(layer.high[index], 4)}"


def _corners(x: np.ndarray, y: np.ndarray, steps: bool) -> tuple[np.ndarray, np.ndarray]:
    return (np.repeat(x, 2)[1:], np.repeat(y, 2)[:-1]) if steps else (x, y)


def _band(x: np.ndarray, low: np.ndarray, high: np.ndarray, steps: bool) -> QPainterPath:
    (_, low), (x, high) = _corners(x, low, steps), _corners(x, high, steps)
    finite = np.isfinite(x) & np.isfinite(low) & np.isfinite(high)
    path = QPainterPath()
    for start, stop in np.flatnonzero(np.diff(np.r_[False, finite, False])).reshape(-1, 2):
        run = slice(start, stop)
        path.addPath(pg.arrayToQPath(np.r_[x[run], x[run][::-1]], np.r_[low[run], high[run][::-1]]))
    return path


def _thinned(x: np.ndarray, y: np.ndarray, area: QRectF) -> tuple[np.ndarray, np.ndarray]:
    """Of a run of points in one column of pixels, only the first, highest, lowest and last can be seen."""
    if len(x) <= MOST_UNTHINNED:
        return x, y
    column = np.where(np.isnan(y), np.nan, np.floor(np.clip(x, area.left() - 4, area.right() + 4)))
    first = np.flatnonzero(np.r_[True, column[1:] != column[:-1]])
    last = np.r_[first[1:], len(x)] - 1
    least, most, rising = np.minimum.reduceat(y, first), np.maximum.reduceat(y, first), y[first] <= y[last]
    x = np.column_stack([x[first], x[first], x[last], x[last]]).ravel()
    y = np.column_stack([y[first], np.where(rising, least, most), np.where(rising, most, least), y[last]]).ravel()
    moves = np.r_[True, (np.diff(x) != 0) | (np.diff(y) != 0)]
    return x[moves], y[moves]


def _paint_marks(painter: QPainter, x: np.ndarray, y: np.ndarray, colour: QColor) -> None:
    if (drawn := np.isfinite(x + y)).any():
        ends = (y[drawn, None] + [-MARK_REACH, MARK_REACH]).ravel()
        painter.strokePath(pg.arrayToQPath(np.repeat(x[drawn], 2), ends, connect="pairs"), stroke(colour))


def _paint_line(
    painter: QPainter, x: np.ndarray, y: np.ndarray, colour: QColor, thin: bool, dashes: list[float]
) -> None:
    finite = np.isfinite(x) & np.isfinite(y)
    if not (finite[1:] & finite[:-1]).any():
        return
    extent = np.ptp(x[finite]) + np.ptp(y[finite])
    tangled = np.nansum(np.hypot(np.diff(x), np.diff(y))) > TANGLED * extent
    pen = stroke(colour, 1 if tangled else CURVE_PIXELS * (0.75 if thin else 1))
    pen.setCosmetic(bool(tangled))
    if dashes:
        pen.setDashPattern(dashes)
    # Qt takes seconds to stroke a path that keeps doubling back, but no time for its pieces one by one.
    step = TANGLED_PIECE if tangled else len(x)
    for start in range(0, len(x) - 1, step):
        piece = slice(start, start + step + 1)
        painter.strokePath(pg.arrayToQPath(x[piece], y[piece], connect="finite"), pen)
