"""Cards in rows. They are painted, and only those in sight, so thousands cost no more than a few."""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QEvent, QModelIndex, QRect, QRectF, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QToolTip

from desktop.services.appearance import Appearance
from desktop.services.theme import Theme
from desktop.widgets.grid import Index
from desktop.widgets.text import tooltip

Subject = TypeVar("Subject")

GAP = 10
PADDING = 12
RADIUS = 6


class _Delegate(QStyledItemDelegate):
    def __init__(self, grid: "CardGrid[Any]") -> None:
        super().__init__(grid)
        self._grid = grid

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._grid.gridSize()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        grid, theme = self._grid, self._grid.theme
        focused = grid.hasFocus() and index.row() == grid.currentIndex().row()
        marked = focused or option.state & QStyle.StateFlag.State_MouseOver
        card = QRectF(option.rect).adjusted(1.5, 1.5, 0.5 - GAP, 0.5 - GAP)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(theme.accent if marked else theme.line), 2 if focused else 1))
        painter.setBrush(QColor(theme.paper))
        painter.drawRoundedRect(card, RADIUS, RADIUS)
        painter.setClipRect(card, Qt.ClipOperation.IntersectClip)
        grid.paint_card(painter, card.adjusted(PADDING, PADDING - 3, -PADDING, 3 - PADDING), grid.subjects[index.row()])
        painter.restore()


class CardGrid(QListView, Generic[Subject]):
    """As tall as its cards, for a page that scrolls as a whole.

    `chosen` gives the subject of a card that was clicked or entered, `reached` the area to which the keys have moved.
    """

    chosen = Signal(object)
    reached = Signal(QRect)
    # In lines of text, so that cards grow with the system's letters.
    least_width = 14
    most_across = 100

    def __init__(self, appearance: Appearance, name: str) -> None:
        super().__init__(uniformItemSizes=True, isWrapping=True)
        self._appearance = appearance
        self.subjects: Sequence[Subject] = ()
        # Qt's own model: laying out would otherwise call Python for every card, and wait for a busy job each time.
        self._spoken = QStringListModel(self)
        self.setModel(self._spoken)
        self.setItemDelegate(_Delegate(self))
        self.setAccessibleName(name)
        self.setProperty("look", "menu")
        self.setFlow(QListView.Flow.LeftToRight)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.setMouseTracking(True)
        self.setAutoScroll(False)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.clicked.connect(self._choose)

    @property
    def theme(self) -> Theme:
        return self._appearance.theme

    def spoken(self, subject: Subject) -> str:
        """For screen readers, and for finding a card by typing its first letters."""
        raise NotImplementedError

    def tip(self, subject: Subject) -> str:
        raise NotImplementedError

    def inner_height(self, width: int) -> int:
        raise NotImplementedError

    def paint_card(self, painter: QPainter, area: QRectF, subject: Subject) -> None:
        raise NotImplementedError

    def show_cards(self, subjects: Sequence[Subject]) -> None:
        self.subjects = subjects
        self._spoken.setStringList(list(map(self.spoken, subjects)))
        self.setVisible(bool(subjects))
        self._fit()

    def _fit(self) -> None:
        room = self.viewport().width() - 2  # Qt wraps a row that fills the width exactly
        across = max(min(room // (self.least_width * self.fontMetrics().height()), self.most_across), 1)
        width = max(room // across, 4 * PADDING)
        size = QSize(width, self.inner_height(width - GAP - 2 * PADDING - 2) + GAP + 2 * PADDING - 5)
        if size != self.gridSize():
            self.setGridSize(size)
        self.setFixedHeight(-(-len(self.subjects) // across) * size.height() + 2 * self.frameWidth())

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid():
            self.chosen.emit(self.subjects[index.row()])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._choose(self.currentIndex())
        elif event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            event.ignore()  # the page scrolls
        else:
            super().keyPressEvent(event)
            if event.isAccepted():
                self.reached.emit(self.visualRect(self.currentIndex()))

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self.reached.emit(self.visualRect(self.currentIndex()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        over = self.indexAt(event.position().toPoint()).isValid()
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if over else Qt.CursorShape.ArrowCursor)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (index := self.indexAt(event.pos())).isValid():
            text = tooltip(self.tip(self.subjects[index.row()]))
            QToolTip.showText(event.globalPos(), text, self.viewport(), self.visualRect(index))
            return True
        return super().viewportEvent(event)
