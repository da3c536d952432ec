"""Rows, columns and a row that wraps."""

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtWidgets import QBoxLayout, QFrame, QHBoxLayout, QLayout, QLayoutItem, QScrollArea, QVBoxLayout, QWidget

# Room for the border and the title bar.
FRAME = QSize(4, 36)
USUAL_LINE_HEIGHT = 15

# A widget or layout, with its stretch if it has any; None is stretchy space.
Entry = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


def row(*entries: Entry, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _filled(QHBoxLayout(), entries, margin, spacing)


def column(*entries: Entry, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _filled(QVBoxLayout(), entries, margin, spacing)


def _filled(layout: QBoxLayout, entries: tuple[Entry, ...], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for entry in entries:
        item, stretch = entry if isinstance(entry, tuple) else (entry, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, stretch)
        else:
            layout.addWidget(item, stretch)
    return layout


def boxed(layout: QLayout, look: str = "") -> QFrame:
    frame = QFrame()
    frame.setProperty("look", look)
    frame.setLayout(layout)
    return frame


def scrolling(contents: QLayout | QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(boxed(contents) if isinstance(contents, QLayout) else contents)
    return area


def size_within_screen(window: QWidget, width: int, height: int) -> None:
    """At 200% scaling, a common screen is only 960 by 540."""
    window.resize(QSize(width, height).boundedTo(window.screen().availableSize() - FRAME))


def fix_width(widget: QWidget, usual: int) -> None:
    """Wider where the system's letters are larger than usual."""
    widget.setFixedWidth(round(usual * max(widget.fontMetrics().height() / USUAL_LINE_HEIGHT, 1)))


def empty(layout: QLayout) -> None:
    """Removes and destroys the widgets in it."""
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            widget.hide()
            widget.deleteLater()


class FlowLayout(QLayout):
    ACROSS, DOWN = 14, 4

    def __init__(self, across: int = ACROSS) -> None:
        super().__init__()
        self._across = across
        self._items: list[QLayoutItem] = []
        self._heights: dict[int, int] = {}  # Qt asks for the same few widths hundreds of times
        self.setContentsMargins(0, 0, 0, 0)

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)
        self.invalidate()

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if 0 <= index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:
        return self._items.pop(index) if 0 <= index < len(self._items) else None

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        if width not in self._heights:
            places = self._places(QRect(0, 0, width, 0))
            self._heights[width] = max((place.bottom() + 1 for _, place in places), default=0)
        return self._heights[width]

    def invalidate(self) -> None:
        self._heights = {}
        super().invalidate()

    def sizeHint(self) -> QSize:
        return QSize(200, self.heightForWidth(10_000))

    def minimumSize(self) -> QSize:
        return self.sizeHint()

    def setGeometry(self, area: QRect) -> None:
        super().setGeometry(area)
        for item, place in self._places(area):
            item.setGeometry(place)

    def _places(self, area: QRect) -> list[tuple[QLayoutItem, QRect]]:
        shown = [item for item in self._items if not item.isEmpty()]
        height = max((item.sizeHint().height() for item in shown), default=0)
        places, at = [], area.topLeft()
        for item in shown:
            width = min(item.sizeHint().width(), area.width())
            if at.x() > area.left() and at.x() + width > area.right() + 1:
                at = QPoint(area.left(), at.y() + height + self.DOWN)
            places.append((item, QRect(at, QSize(width, height))))
            at = at + QPoint(width + self._across, 0)
        return places
