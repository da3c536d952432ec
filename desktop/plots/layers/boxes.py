"""Boxes with whiskers, and violins."""

from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPainterPath
from PySide6.QtWidgets import QGraphicsItem

from desktop.plots.colours import faded, stroke
from desktop.plots.greyscale import corners_of, paint_hatching
from desktop.plots.layers.stage import ON_BAR, SHORTEST_TARGET, PixelItem, Reaches, Readout, Stage
from desktop.plots.rulers import Reach, Viewport
from engine.core.charts import FIVE_NUMBERS, Boxes

WIDEST_INNER_BOX = 5


def reach(layer: Boxes) -> Reaches:
    return [Reach(layer.positions)], [Reach(layer.five), *(Reach(values) for values, _ in layer.outlines)]


def draw(layer: Boxes, stage: Stage) -> list[QGraphicsItem]:
    colour, ink = stage.theme.colour(layer.colour), stage.theme.ink
    edge = ink if stage.theme.greyscale else colour

    def paint(painter: QPainter, view: Viewport) -> None:
        middles, heights = view.across(stage.x.place(layer.positions)), view.down(stage.y.place(layer.five))
        hatch = partial(paint_hatching, painter, area=view.area, theme=stage.theme, colour=layer.colour, pale=True)
        half = abs(view.x_scale) * layer.width / stage.x.unit / 2
        painter.setPen(stroke(edge, 1.2))
        painter.setBrush(faded(colour, 0.35))
        for x, (values, breadths) in zip(middles, layer.outlines, strict=False):
            if len(values):
                y = view.down(stage.y.place(values))
                around = np.r_[breadths, -breadths[::-1], breadths[0]], np.r_[y, y[::-1], y[0]]
                painter.drawPath(pg.arrayToQPath(x + half * around[0], around[1]))
                hatch((x + half * around[0])[None], around[1][None])
        if layer.outlines:
            half = min(half / 4, WIDEST_INNER_BOX)
            painter.setBrush(faded(stage.theme.paper, 0.9))
        for x, (lowest, lower, median, upper, highest) in zip(middles.tolist(), heights.tolist(), strict=True):
            painter.setPen(stroke(ink if layer.outlines else edge, 1.2))
            painter.drawRect(QRectF(QPointF(x - half, upper), QPointF(x + half, lower)).normalized())
            if not layer.outlines:
                hatch(*corners_of(x - half, x + half, upper, lower))
            for end, side in ((lowest, lower), (highest, upper)):
                _line(painter, x, end, x, side)
                if not layer.outlines:
                    _line(painter, x - half / 3, end, x + half / 3, end)
            painter.setPen(stroke(ink, 2))
            _line(painter, x - half, median, x + half, median)

    return [PixelItem(stage, paint)]


def _line(painter: QPainter, x0: float, y0: float, x1: float, y1: float) -> None:
    path = QPainterPath(QPointF(x0, y0))
    path.lineTo(x1, y1)
    painter.strokePath(path, painter.pen())


def read(layer: Boxes, stage: Stage, pixel: QPointF) -> Readout | None:
    view = stage.viewport()
    across, up = view.place(pixel)
    spare = SHORTEST_TARGET / abs(view.y_scale)
    for index in np.flatnonzero(np.abs(layer.positions - stage.x.value(across)) <= layer.width / 2).tolist():
        ends = stage.y.place(np.r_[layer.five[index], layer.outlines[index][0] if layer.outlines else []])
        if ends.min() - spare <= up <= ends.max() + spare:
            five = [f"{name}: {stage.y.reading(at)}" for name, at in zip(FIVE_NUMBERS, layer.five[index], strict=True)]
            return Readout(ON_BAR, [stage.x.describe(layer.positions[index]), layer.name, *five[::-1]], index)
    return None
