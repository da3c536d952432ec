"""The widget that shows a chart: wheel to zoom, drag to pan, double-click to reset, hover to read.

In a tree diagram, a click folds or unfolds a box. `selector` picks rows.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QCoreApplication, QEvent, QObject, QPoint, QPointF, Qt
from PySide6.QtGui import QKeySequence, QMouseEvent, QShortcut
from PySide6.QtWidgets import QApplication, QGraphicsView, QLabel, QVBoxLayout, QWidget

from desktop.plots.figure import BLANK, Figure
from desktop.plots.layers.branches import diagram_on
from desktop.plots.rulers import ViewRange
from desktop.plots.selector import Selector
from desktop.services.theme import Theme
from engine.core.charts import Chart

POINTER_GAP = 14
WIDEST_READ_OUT = 380
# Across and up, as shares of the view, and by what factor it widens.
KEY_MOVES = {
    "Left": (-0.1, 0, 1),
    "Right": (0.1, 0, 1),
    "Up": (0, 0.1, 1),
    "Down": (0, -0.1, 1),
    "+": (0, 0, 0.8),
    "=": (0, 0, 0.8),
    "-": (0, 0, 1.25),
}


class ChartView(QWidget):
    def __init__(self, theme: Theme, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.chart: Chart | None = None
        self._theme = theme
        self._moved = False
        self._pressed_at: QPointF | None = None
        self.canvas = pg.GraphicsView(self)
        self.canvas.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        # Files dropped on a plot are for the window.
        self.canvas.setAcceptDrops(False)
        self.canvas.viewport().installEventFilter(self)
        self.figure = Figure(self.canvas, theme)
        self.figure.box.sigRangeChangedManually.connect(self._note_move)
        self.selector = Selector(self.figure, self.canvas.viewport())
        self.read_out = QLabel(self, textFormat=Qt.TextFormat.PlainText)
        self.read_out.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.read_out.hide()
        self.selector.began.connect(self.read_out.hide)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.canvas)
        self.setMinimumSize(240, 160)
        self.set_theme(theme)
        for keys, move in KEY_MOVES.items():
            # Beside a callback, PySide drops a `context` argument, and the key is taken from the whole window.
            QShortcut(QKeySequence(keys), self.canvas, partial(self._nudge, *move)).setContext(
                Qt.ShortcutContext.WidgetShortcut
            )
        QShortcut(QKeySequence("Home"), self.canvas, self.reset_view).setContext(Qt.ShortcutContext.WidgetShortcut)

    def show_chart(self, chart: Chart, keep_view: bool = False) -> None:
        """With `keep_view`, the user's zoom survives; a view that they have not moved still fits the new chart."""
        self._moved = self._moved and keep_view
        self.chart = chart
        self.canvas.setAccessibleName(chart.title)
        self.canvas.setAccessibleDescription(chart.caption)
        self._draw()

    def show_selection(self, selection: np.ndarray | None) -> None:
        if self.chart is not None and selection is not self.chart.selection:
            self.chart = replace(self.chart, selection=selection)
            self.figure.select(selection)
            # The scene would tell of its new items only after the next painting, and so be painted twice.
            QCoreApplication.sendPostedEvents(self.canvas.scene(), QEvent.Type.MetaCall)

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        self.canvas.setBackground(theme.paper)
        self.read_out.setStyleSheet(
            f"background: {theme.window}; color: {theme.ink}; border: 1px solid {theme.neutral}; padding: 4px 6px;"
        )
        self._draw()

    def reset_view(self) -> None:
        self._moved = False
        self.figure.look_at(None)

    def set_view_range(self, view_range: ViewRange) -> None:
        self._moved = True
        self.figure.look_at(view_range)

    def view_range(self) -> ViewRange:
        """The values in view, lower first, on log and reversed axes too."""
        return self.figure.view_range()

    def zoom(self) -> ViewRange | None:
        """The values in view, unless that is still the first view."""
        return self.view_range() if self._moved else None

    def as_shown(self) -> Chart:
        """The chart, with a tree folded as it is now."""
        diagram = diagram_on(self.figure.stage)
        return diagram.as_folded() if diagram else self.chart or BLANK

    def pixel_at(self, x: float, y: float) -> QPointF:
        """Where those values are in this widget."""
        stage = self.figure.stage
        return stage.viewport().pixel(stage.x.place(x), stage.y.place(y))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and self._clicked(event):
            return True
        if event.type() == QEvent.Type.MouseMove and isinstance(event, QMouseEvent) and not event.buttons():
            self._show_read_out(event.position())
        elif event.type() in (QEvent.Type.Leave, QEvent.Type.MouseButtonPress, QEvent.Type.Wheel):
            self.read_out.hide()
        return False

    def _clicked(self, event: QMouseEvent) -> bool:
        """Acts on a click or a double click, and says whether the event is used up."""
        at, pressed_at = event.position(), self._pressed_at
        if event.type() == QEvent.Type.MouseButtonDblClick:
            # After a click that folded a box, the second half is only habit.
            if pressed_at is None:
                self.reset_view()
            self._pressed_at = None
            return True
        if event.type() == QEvent.Type.MouseButtonPress:
            self._pressed_at = at if event.button() == Qt.MouseButton.LeftButton and self._foldable_at(at) else None
        elif event.type() == QEvent.Type.MouseButtonRelease and pressed_at is not None:
            if (at - pressed_at).manhattanLength() < QApplication.startDragDistance():
                self._fold(pressed_at)
        elif not event.buttons():
            usual = Qt.CursorShape.CrossCursor if self.selector.aims_at(at) else Qt.CursorShape.ArrowCursor
            self.canvas.viewport().setCursor(Qt.CursorShape.PointingHandCursor if self._foldable_at(at) else usual)
        return False

    def _foldable_at(self, pixel: QPointF) -> bool:
        diagram = diagram_on(self.figure.stage)
        return diagram is not None and diagram.foldable_at(pixel) is not None

    def _fold(self, pixel: QPointF) -> None:
        before = diagram_on(self.figure.stage)
        if before is None or (node := before.foldable_at(pixel)) is None:
            return
        transform = before.to_pixels()
        place = transform.map(before.layout.boxes[node].center())
        self.show_chart(before.as_folded(toggled=node))
        after = diagram_on(self.figure.stage)
        if after and (view := after.view_keeping(node, place, transform.m11())):
            self.set_view_range(view)

    def _draw(self) -> None:
        self.read_out.hide()
        self.selector.cancel()
        self.figure.draw(self.chart or BLANK, self._theme, self.zoom())

    def _nudge(self, across: float, up: float, scale: float) -> None:
        box, chart = self.figure.box, self.chart or BLANK
        view, self._moved = box.viewRect(), True
        across, up = -across if chart.x.reverse else across, -up if chart.y.reverse else up
        box.translateBy((across * view.width(), up * view.height()))
        box.scaleBy((scale, scale))

    def _note_move(self, *_: object) -> None:
        self._moved = True

    def _show_read_out(self, pointer: QPointF) -> None:
        label, text = self.read_out, self.figure.read_out(pointer)
        label.setText(text)
        label.setWordWrap(False)
        width = min(label.sizeHint().width(), WIDEST_READ_OUT, self.width())
        label.setWordWrap(True)
        label.resize(width, label.heightForWidth(width))
        at = pointer.toPoint()
        label.move(QPoint(_beside(at.x(), width, self.width()), _beside(at.y(), label.height(), self.height())))
        label.setVisible(bool(text))
        label.raise_()


def _beside(pointer: int, size: int, room: int) -> int:
    """After the pointer if there is room, otherwise before it."""
    after = pointer + POINTER_GAP
    return after if after + size <= room else max(pointer - POINTER_GAP - size, 0)
