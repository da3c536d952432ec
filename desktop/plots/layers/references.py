"""The user's reference lines, which cross the plot or each of its panels."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath
from PySide6.QtWidgets import QGraphicsItem

from desktop.plots.colours import faded, stroke
from desktop.plots.layers.labels import placed
from desktop.plots.layers.stage import PixelItem, Stage
from desktop.plots.rulers import Viewport

DASHES = (7, 3)


def draw(stage: Stage) -> list[QGraphicsItem]:
    def paint(painter: QPainter, view: Viewport) -> None:
        area, face, pen = view.area, stage.faces.small, stroke(stage.theme.ink, 1.2)
        pen.setDashPattern(DASHES)
        labels = []
        for side, value, text in stage.chart.references:
            if side == "x":
                at, ends = float(view.across(stage.x.place(value))), (area.left(), area.right())
                foot, tip = QPointF(at, area.bottom()), QPointF(at, area.top())
                away = QPointF(1.1 if at + face.width(text) + 8 < area.right() else -1.1, 1)
            else:
                at, ends = float(view.down(stage.y.place(value))), (area.top(), area.bottom())
                foot, tip = QPointF(area.left(), at), QPointF(area.right(), at)
                away = QPointF(-1, -1 if at - face.height - 3 > area.top() else 1)
            if ends[0] - 0.5 <= at <= ends[1] + 0.5:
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
                painter.setBrush(faded(stage.theme.paper, 0.6))
                painter.drawRect(words.box.adjusted(-2, 0, 2, 0))
                words.paint(painter, stage.theme.ink)

    return [PixelItem(stage, paint)] if stage.chart.references else []
