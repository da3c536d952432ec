"""Bars and their whiskers."""

from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPen, QPolygonF
from PySide6.QtWidgets import QGraphicsItem

from desktop.plots.colours import faded
from desktop.plots.greyscale import corners_of, hatch_of, paint_hatching
from desktop.plots.layers.stage import ON_BAR, SHORTEST_TARGET, PixelItem, Reaches, Readout, Stage
from desktop.plots.rulers import Reach, Ruler, Viewport
from engine.core.charts import Bars

MOST_OUTLINED = 80
LONGEST_CAP = 0.012
# Zero is infinitely far down a log axis; this is out of sight.
LOG_FLOOR = -100.0


def reach(layer: Bars) -> Reaches:
    feet, tips = _ends(layer)
    sides = [Reach(values) for values in layer.sides]
    lengths = [Reach(values) for values in (feet, tips, layer.low, layer.high) if values is not None]
    if np.any(feet == 0):
        lengths.append(Reach([0.0], flush=True))
        # On a log axis, where zero drops out, this keeps some height for the shortest bar.
        lengths.append(Reach(tips / 2))
    return (lengths, sides) if layer.horizontal else (sides, lengths)


def draw(layer: Bars, stage: Stage) -> list[QGraphicsItem]:
    edges = _edges(layer, stage)
    edges = edges[:, np.isfinite(edges).all(axis=0) & (edges[2] != edges[3])]
    items: list[QGraphicsItem] = []
    if edges.size:
        colour = stage.theme.colour(layer.colour)
        pen = QPen(Qt.PenStyle.NoPen)
        if layer.outlined and len(layer.positions) <= MOST_OUTLINED:
            pen = stage.pen(faded(colour, 0.55) if layer.translucent else faded(stage.theme.paper, 0.6), 0.8)
            pen = stage.pen(stage.theme.ink, 0.8) if stage.theme.greyscale else pen
        x0, x1, y0, y1 = edges[[2, 3, 0, 1]] if layer.horizontal else edges
        brush = faded(colour, 0.4 if layer.translucent else 1)
        items.append(pg.BarGraphItem(x0=x0, x1=x1, y0=y0, y1=y1, pen=pen, brush=brush))

        def hatch(painter: QPainter, view: Viewport) -> None:
            corners = corners_of(view.across(x0), view.across(x1), view.down(y0), view.down(y1))
            paint_hatching(painter, *corners, view.area, stage.theme, layer.colour, layer.translucent)

        items += [PixelItem(stage, hatch)] if hatch_of(stage.theme, layer.colour) else []
    return items + _whiskers(layer, stage)


def read(layer: Bars, stage: Stage, pixel: QPointF) -> Readout | None:
    view = stage.viewport()
    side, length = _rulers(layer, stage)
    beside, along = view.place(pixel)[:: -1 if layer.horizontal else 1]
    spare = SHORTEST_TARGET / abs(view.x_scale if layer.horizontal else view.y_scale)
    first, last, *ends = _edges(layer, stage)
    ends += [length.place(values) for values in (layer.low, layer.high) if values is not None]
    within = (np.fmin.reduce(ends) - spare <= along) & (along <= np.fmax.reduce(ends) + spare)
    hits = np.flatnonzero((first <= beside) & (beside <= last) & within & np.isfinite(layer.lengths))
    if not hits.size:
        return None
    index = hits[-1]
    position, (start, end) = float(layer.positions[index]), (float(values[index]) for values in layer.sides)
    if side.axis.kind == "category" or (side.axis.kind == "whole" and layer.width <= 1 and layer.edges is None):
        where = side.describe(round(position))
    else:
        where = side.labelled(f"{side.reading(start, 4)} to {side.reading(end, 4)}")
    size = length.reading(float(layer.lengths[index]), 4)
    if layer.bases is not None and layer.bases[index]:
        foot, tip = (length.reading(float(values[index]), 4) for values in _ends(layer))
        size = f"{foot} to {tip}" if length.axis.kind == "date" else f"{size} (from {foot} to {tip})"
    name = stage.series_name(layer.name, layer.colour)
    # One line for the name and its length, so that overlapping bars read as a list.
    lines = [where, " – ".join(filter(None, (name, length.labelled(size))))]
    if layer.low is not None and layer.high is not None and np.isfinite([layer.low[index], layer.high[index]]).all():
        lines.append(f"Whiskers: {length.reading(layer.low[index], 4)} to {length.reading(layer.high[index], 4)}")
    return Readout(ON_BAR, lines, int(index))


def within(layer: Bars, stage: Stage, outline: np.ndarray) -> np.ndarray:
    """The bars that the outline touches."""
    path = QPainterPath()
    path.setFillRule(Qt.FillRule.WindingFill)
    path.addPolygon(QPolygonF([QPointF(*place) for place in outline.tolist()]))
    path.closeSubpath()
    edges = _edges(layer, stage)
    x0, x1, y0, y1 = (edges[[2, 3, 0, 1]] if layer.horizontal else edges).tolist()
    drawn = np.flatnonzero(np.isfinite(edges).all(axis=0) & (layer.lengths != 0))
    boxes = (QRectF(QPointF(x0[at], y0[at]), QPointF(x1[at], y1[at])).normalized() for at in drawn)
    return drawn[np.fromiter(map(path.intersects, boxes), bool, len(drawn))]


def highlight(layer: Bars, stage: Stage, shares: np.ndarray) -> list[QGraphicsItem]:
    """The selected share of each bar, from its foot. An outline keeps a few rows among thousands in sight."""
    part = replace(layer, lengths=layer.lengths * shares, low=None, high=None)
    items = draw(part, stage)
    colour = stage.theme.colour("ink" if layer.colour == "neutral" else layer.colour)
    for item in items:
        if isinstance(item, pg.BarGraphItem):
            item.setOpts(pen=stage.pen(colour, 1.2), brush=faded(colour, 0.7 if layer.translucent else 1))
    return items


def _rulers(layer: Bars, stage: Stage) -> tuple[Ruler, Ruler]:
    """The ruler on which the bars stand side by side, and the one along which they grow."""
    return (stage.y, stage.x) if layer.horizontal else (stage.x, stage.y)


def _ends(layer: Bars) -> tuple[np.ndarray, np.ndarray]:
    feet = np.zeros(len(layer.lengths)) if layer.bases is None else layer.bases
    return feet, feet + layer.lengths


def _edges(layer: Bars, stage: Stage) -> np.ndarray:
    """Four rows of places: the two sides of each bar, its foot and its tip."""
    side, length = _rulers(layer, stage)
    feet, tips = _ends(layer)
    foot_places = np.where(length.axis.log & (feet <= 0), LOG_FLOOR, length.place(feet))
    sides = [side.place(values) for values in layer.sides]
    return np.array([*sides, foot_places, length.place(tips)])


def _whiskers(layer: Bars, stage: Stage) -> list[QGraphicsItem]:
    if layer.low is None and layer.high is None:
        return []
    side, length = _rulers(layer, stage)
    first, last, _, tips = _edges(layer, stage)
    low, high = (tips if values is None else length.place(values) for values in (layer.low, layer.high))
    middle, cap = side.place(layer.positions), np.minimum((last - first) / 5, LONGEST_CAP * (1 + layer.horizontal))
    drawn = np.isfinite([middle, cap, low, high]).all(axis=0)
    if not drawn.any():
        return []
    beside = np.column_stack([middle, middle, middle - cap, middle + cap, middle - cap, middle + cap])[drawn].ravel()
    along = np.column_stack([low, high, low, low, high, high])[drawn].ravel()
    x, y = (along, beside) if layer.horizontal else (beside, along)
    whiskers = pg.PlotCurveItem(x, y, connect="pairs", pen=stage.pen(stage.theme.ink, 1.2), antialias=True)
    whiskers.setSegmentedLineMode("off")
    return [whiskers]
