"""Tab and F1, in the main window and in all its dialogs."""

from collections.abc import Callable, Iterator

import shiboken6
from PySide6.QtCore import QEvent, QObject, QRect, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QFileDialog, QScrollArea, QWidget

PLAIN = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier


def _in_reading_order(widgets: list[QWidget]) -> list[QWidget]:
    """Cut into rows wherever no widget crosses, or else into columns, and each of those likewise."""
    for start, end in ((QRect.top, QRect.bottom), (QRect.left, QRect.right)):
        parts: list[list[QWidget]] = []
        for each in sorted(widgets, key=lambda each: start(each.geometry())):
            if not parts or start(each.geometry()) >= max(end(other.geometry()) for other in parts[-1]) - 1:
                parts.append([])
            parts[-1].append(each)
        if len(parts) > 1:
            return [each for part in parts for each in _in_reading_order(part)]
    return widgets


def tab_stops(widget: QWidget) -> Iterator[QWidget]:
    """What Tab should visit inside it, in the order of reading."""
    children = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    shown = [each for each in children if each.isVisible() and each.isEnabled() and not each.isWindow()]
    for each in _in_reading_order(shown):
        if each.focusPolicy().value & Qt.FocusPolicy.TabFocus.value and each.focusProxy() is None:
            yield each
        if isinstance(each, QScrollArea) or not isinstance(each, QAbstractScrollArea):
            yield from tab_stops(each)


def _tab(focused: QWidget, backwards: bool) -> bool:
    """Qt's own order is that of making, which puts a newly chosen method's settings last and misses some controls."""
    window = focused.window()
    if isinstance(window, QFileDialog) or window.windowType() == Qt.WindowType.Popup:
        return False
    stops = list(tab_stops(window))
    if focused not in stops:  # a cell's editor, say, which has its own use for Tab
        return False
    following = stops[(stops.index(focused) + (-1 if backwards else 1)) % len(stops)]
    window.setAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)  # without it, the style hides the focus
    following.setFocus(Qt.FocusReason.BacktabFocusReason if backwards else Qt.FocusReason.TabFocusReason)
    around = following.parentWidget()
    while around is not None:
        if isinstance(around, QScrollArea):
            around.ensureWidgetVisible(following)
        around = around.parentWidget()
    return True


class Keyboard(QObject):
    """It watches only the widget that has the focus: a filter on the whole program would slow every event."""

    def __init__(self, window: QWidget, show_help: Callable[[], None]) -> None:
        super().__init__(window)
        self._show_help = show_help
        self._watched: QWidget | None = None
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow)

    def _follow(self) -> None:
        if self._watched is not None and shiboken6.isValid(self._watched):
            self._watched.removeEventFilter(self)
        self._watched = focused = QApplication.focusWidget()
        owner: QObject | None = focused
        while owner is not None and owner is not self.parent():
            owner = owner.parent()
        if focused is not None and owner is not None:
            focused.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress or self._watched is None:
            return False
        if event.key() == Qt.Key.Key_F1:
            self._show_help()
            return True
        if event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab) and event.modifiers() in PLAIN:
            return _tab(self._watched, backwards=event.key() == Qt.Key.Key_Backtab or bool(event.modifiers().value))
        return False
