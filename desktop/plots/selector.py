"""Picking rows with the mouse: a click on a mark, a rectangle or a lasso."""

from typing import Literal

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainterPath, QPen, QPolygonF
from PySide6.QtWidgets import QApplication, QGraphicsPathItem, QWidget

from desktop.plots.colours import faded
from desktop.plots.figure import Figure
from desktop.plots.linking import rows_at, rows_within

Tool = Literal["move", "rectangle", "lasso"]

SHORTEST_STEP = 2
KEYS = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier


class Selector(QObject):
    """`picked` gives row numbers, and the keys that were held. `retracted` follows a click that became a double one."""

    began = Signal()
    picked = Signal(object, object)
    retracted = Signal()

    def __init__(self, figure: Figure, area: QWidget) -> None:
        super().__init__(area)
        self.tool: Tool = "move"
        self.enabled = False
        self._figure, self._stage = figure, figure.stage
        self._path: list[QPointF] = []
        self._shape: Tool = "move"
        self._dragged = self._just_clicked = False
        self._outline = QGraphicsPathItem(figure)
        self._outline.setZValue(1e6)
        self._outline.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        area.installEventFilter(self)

    def aims_at(self, pixel: QPointF) -> bool:
        return self.enabled and self.tool != "move" and self._figure.stage_at(pixel) is not None

    def cancel(self) -> None:
        self._path = []
        self._outline.setPath(QPainterPath())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (self.enabled and isinstance(event, QMouseEvent)):
            return False
        left = event.button() == Qt.MouseButton.LeftButton
        if event.type() == QEvent.Type.MouseButtonDblClick and self._just_clicked:
            self._just_clicked = False
            self.retracted.emit()
        elif event.type() == QEvent.Type.MouseButtonPress:
            self.cancel()
            self._dragged = self._just_clicked = False
            if left and (stage := self._figure.stage_at(event.position())):
                self._path, self._stage = [event.position()], stage
                self.began.emit()
                self._shape = "rectangle" if self.tool == "move" and event.modifiers() & KEYS else self.tool
                return self._shape != "move"
        elif self._path and event.type() == QEvent.Type.MouseMove:
            self._extend(event.position())
            return self._shape != "move"
        elif self._path and left and event.type() == QEvent.Type.MouseButtonRelease:
            self._extend(event.position())
            self._finish(event.modifiers())
            return self._shape != "move"
        return False

    def _corners(self) -> list[QPointF]:
        if self._shape == "lasso":
            return self._path
        box = QRectF(self._path[0], self._path[-1])
        return [box.topLeft(), box.topRight(), box.bottomRight(), box.bottomLeft()]

    def _extend(self, pointer: QPointF) -> None:
        self._dragged |= (pointer - self._path[0]).manhattanLength() >= QApplication.startDragDistance()
        if self._shape == "move" or (pointer - self._path[-1]).manhattanLength() < SHORTEST_STEP:
            return
        # What lies beyond the edge cannot be seen, and so is not picked.
        area = self._stage.viewport().area
        x, y = min(max(pointer.x(), area.left()), area.right()), min(max(pointer.y(), area.top()), area.bottom())
        self._path.append(QPointF(x, y))
        path, theme = QPainterPath(), self._figure.stage.theme
        path.setFillRule(Qt.FillRule.WindingFill)
        path.addPolygon(QPolygonF(self._corners()))
        path.closeSubpath()
        self._outline.setPen(QPen(QColor(theme.ink), 1, Qt.PenStyle.DashLine))
        self._outline.setBrush(faded(theme.accent, 0.15))
        self._outline.setPath(path)

    def _finish(self, keys: Qt.KeyboardModifier) -> None:
        start, corners, stage = self._path[0], self._corners(), self._stage
        self.cancel()
        self._just_clicked = not self._dragged
        if not self._dragged:
            self.picked.emit(rows_at(stage, start), keys)
        elif self._shape != "move":
            self.picked.emit(rows_within(stage, corners), keys)
