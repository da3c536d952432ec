"""Tab and F1, in the main window and in all its dialogs."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import shiboken6
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QFileDialog, QScrollArea, QWidget


def tab_stops(widget: QWidget) -> Iterator[QWidget]:
    """What Tab should visit inside it, in the order of reading."""
    children = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    shown = [each for each in children if each.isVisible() and each.isEnabled() and not each.isWindow()]
    lines: list[list[QWidget]] = []
    for each in sorted(shown, key=QWidget.y):
        if not lines or each.y() >= max(other.geometry().bottom() for other in lines[-1]) - 1:
            lines.append([])
        lines[-1].append(each)
    for each in (each for line in lines for each in sorted(line, key=QWidget.x)):
        if each.focusPolicy().value & Qt.FocusPolicy.TabFocus.value and each.focusProxy() is None:
            yield each
        if isinstance(each, QScrollArea) or not isinstance(each, QAbstractScrollArea):
            yield from tab_stops(each)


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
        window = self._watched.window()
        # Qt's own order is that of making, which puts the settings of a newly chosen method last of all.
        if event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab) and not isinstance(window, QFileDialog):
            for first, second in pairwise(tab_stops(window)):
                QWidget.setTabOrder(first, second)
        return False
