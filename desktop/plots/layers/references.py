"""The user's reference lines, which cross the plot or each of its panels."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath
from PySide6.QtWidgets import QGraphicsItem

from desktop.plots.colours import faded, stroke
from desktop.plots.layers.labels import placed
from desktop.plots.layers.stage import PixelItem, Stage
from desktop.plots.rulers import Viewport, ViewRange
from engine.core.charts import Layer

MEASURED = ("number", "whole", "date")
DASHES = (7, 3)


def draw(stage: Stage, parts: list[tuple[Layer, Stage]]) -> list[QGraphicsItem]:
    """Several panels may share a cell, and only those with real axes say where a value is."""
    if not stage.chart.references:
        return []
    cells: dict[ViewRange | None, Stage] = {}
    for own in (stage, *(own for _, own in parts)):
        if all(getattr(own, side).axis.kind in MEASURED for side, _, _ in stage.chart.references):
            cells.setdefault(own.window, own)
    return [_item(own) for own in cells.values()]


def _item(stage: Stage) -> QGraphicsItem:
    def paint(painter: QPainter, whole: Viewport) -> None:
        if (view := whole.part(stage.window) if stage.window else whole) is None:
            return
        area, face, pen = view.area, stage.faces.small, stroke(stage.theme.ink, 1.2)
        pen.setDashPattern(DASHES)
        labels = []
        for side, value, text in stage.chart.references:
            if side == "x":
                at = float(view.across(stage.x.place(value)))
                foot, tip = QPointF(at, area.bottom()), QPointF(at, area.top())
                fits = at + face.width(text) + 8 < area.right()
                away = QPointF(1.1 if fits else -1.1, 1)
            else:
                at = float(view.down(stage.y.place(value)))
                foot, tip = QPointF(area.left(), at), QPointF(area.right(), at)
                away = QPointF(-1, -1 if at - face.height - 3 > area.top() else 1)
            if np.isfinite(at) and area.adjusted(-0.5, -0.5, 0.5, 0.5).contains(tip):
                path = QPainterPath(foot)
                path.lineTo(tip)
                # The casing keeps it in sight over dark bars.
                painter.strokePath(path, stroke(faded(stage.theme.paper, 0.7), 2.6))
                painter.strokePath(path, pen)
                labels += [(face.elided(text, area.width() - 8), tip, away)] if text else []
        taken: list[QRectF] = []
        for text, tip, away in labels:
            if words := placed(text, face, tip, away, area, taken):
                taken.append(words.box)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(faded(stage.theme.paper, 0.85))
                painter.drawRect(words.box.adjusted(-2, 0, 2, 0))
                words.paint(painter, stage.theme.ink)

    return PixelItem(stage, paint)
