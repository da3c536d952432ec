"""Words at points, and arrows to them."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath
from PySide6.QtWidgets import QGraphicsItem

from desktop.plots.axes import LINE_SHARE
from desktop.plots.colours import faded, stroke
from desktop.plots.layers.stage import HOVER_REACH, PixelItem, Reaches, Readout, Stage
from desktop.plots.lettering import MIDDLE, Face, Words
from desktop.plots.rulers import Reach, Viewport
from engine.core.charts import Labels

ROOM_FOR_WORDS = 0.1
RIGHTWARDS = QPointF(1.1, 0)
WIDEST = 170
MOST_LABELS = 300
HEAD_LENGTH, HEAD_WIDTH = 8, 3


def reach(layer: Labels) -> Reaches:
    origin = [Reach([0.0])] if layer.arrows else []
    room = ROOM_FOR_WORDS * (2 if layer.beside else 1)
    return [Reach(layer.x, padding=room), *origin], [Reach(layer.y, padding=ROOM_FOR_WORDS), *origin]


def draw(layer: Labels, stage: Stage) -> list[QGraphicsItem]:
    colour = stage.theme.colour(layer.colour)

    def paint(painter: QPainter, view: Viewport) -> None:
        origin, face = view.pixel(stage.x.place(0), stage.y.place(0)), stage.faces.small
        x, y = _pixels(layer, stage)
        tips = [(QPointF(x[index], y[index]), layer.texts[index]) for index in np.flatnonzero(np.isfinite(x + y))]
        if layer.arrows:
            for tip, _ in tips:
                _paint_arrow(painter, origin, tip, colour)
        # In a panel, a label is its title and may have its whole width.
        widest = float(np.ptp(view.across(np.array(stage.window[0])))) - 6 if stage.window else WIDEST
        taken: list[QRectF] = []
        # Figures beside named rows are thinned as the names are, and never move to another's row.
        if in_rows := layer.beside and stage.chart.y.kind == "category":
            stride = math.ceil(face.height * LINE_SHARE / abs(view.y_scale))
            tips = [each for each, row in zip(tips, layer.y[np.isfinite(x + y)], strict=True) if row % stride == 0]
        for tip, text in [(tip, text) for tip, text in tips if view.area.contains(tip)][:MOST_LABELS]:
            away = _direction(origin, tip) if layer.arrows else RIGHTWARDS if layer.beside else None
            words = placed(face.elided(text, widest), face, tip, away, view.area, [] if in_rows else taken)
            if words:
                taken.append(words.box)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(faded(stage.theme.paper, 0.7))
                painter.drawRect(words.box.adjusted(-2, 0, 2, 0))
                words.paint(painter, colour)

    return [PixelItem(stage, paint)]


def read(layer: Labels, stage: Stage, pixel: QPointF) -> Readout | None:
    x, y = _pixels(layer, stage)
    distances = np.nan_to_num(np.hypot(x - pixel.x(), y - pixel.y()), nan=np.inf)
    if distances.min(initial=np.inf) > HOVER_REACH:
        return None
    index = int(distances.argmin())
    lines = [layer.texts[index], stage.x.describe(layer.x[index], 4), stage.y.describe(layer.y[index], 4)]
    return Readout(float(distances[index]), lines)


def _pixels(layer: Labels, stage: Stage) -> tuple[np.ndarray, np.ndarray]:
    view = stage.viewport()
    return view.across(stage.x.place(layer.x)), view.down(stage.y.place(layer.y))


def _direction(start: QPointF, end: QPointF) -> QPointF | None:
    length = math.hypot(end.x() - start.x(), end.y() - start.y())
    return (end - start) / length if length > 0 else None


def placed(
    text: str, face: Face, tip: QPointF, away: QPointF | None, area: QRectF, taken: list[QRectF]
) -> Words | None:
    """Inside the plot and clear of earlier words. One that finds no room is left to the read-out."""
    half_width, half_height = face.width(text) / 2 + 3, face.height / 2
    at = tip + QPointF(away.x() * half_width, away.y() * (half_height + 3)) if away else tip
    x = min(max(at.x(), area.left() + half_width), area.right() - half_width)
    for shift in (0, -1, 1, -2, 2):
        y = min(max(at.y() + shift * face.height, area.top() + half_height), area.bottom() - half_height)
        words = Words(text, QPointF(x, y), face, MIDDLE)
        if not any(map(words.box.adjusted(-2, 1, 2, -1).intersects, taken)):
            return words
    return None


def _paint_arrow(painter: QPainter, origin: QPointF, tip: QPointF, colour: QColor) -> None:
    along = _direction(origin, tip)
    if along is None:
        return
    neck, side = tip - along * HEAD_LENGTH, QPointF(-along.y(), along.x()) * HEAD_WIDTH
    shaft, head = QPainterPath(origin), QPainterPath(tip)
    shaft.lineTo(neck)
    head.lineTo(neck + side)
    head.lineTo(neck - side)
    painter.strokePath(shaft, stroke(colour, 1.2))
    painter.fillPath(head, colour)
