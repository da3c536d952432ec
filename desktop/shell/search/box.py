"""The box that Ctrl+K goes to, and the list of what it finds."""

from typing import Any, cast

import shiboken6
from PySide6.QtCore import QEvent, QModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QApplication, QCompleter, QLineEdit, QListView, QStyle, QStyledItemDelegate, QWidget

from desktop.services.icons import icon
from desktop.shell.actions import FIND, Shell
from desktop.shell.search.ranking import Findable, ranked, respelled
from desktop.shell.search.sources import findables, help_on
from desktop.widgets.text import ICON_PIXELS, named

# In heights of a line, so that they grow with the system's letters.
BOX_WIDTH, LIST_WIDTH = 15, 38
LINES_IN_VIEW, MOST_THINGS, MOST_HELP = 10, 40, 12
PADDING = 8


class _TwoLines(QStyledItemDelegate):
    def __init__(self, box: "FindBox") -> None:
        super().__init__(box)
        self._box = box

    def sizeHint(self, option: Any, index: Any) -> QSize:
        return QSize(0, 2 * option.fontMetrics.height() + PADDING)

    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        thing, metrics, palette = self._box.found[index.row()], option.fontMetrics, option.palette
        option.widget.style().drawPrimitive(
            QStyle.PrimitiveElement.PE_PanelItemViewItem, option, painter, option.widget
        )
        area = option.rect.adjusted(PADDING, PADDING // 2, -PADDING, -PADDING // 2)
        sign = QRect(area.left(), area.center().y() - ICON_PIXELS // 2, ICON_PIXELS, ICON_PIXELS)
        icon(thing.icon, "neutral" if thing.needs else "accent").paint(painter, sign)
        area.setLeft(sign.right() + PADDING)
        faint = palette.placeholderText().color()
        painter.save()
        for text, colour, corner in (
            (thing.name, faint if thing.needs else palette.text().color(), Qt.AlignmentFlag.AlignTop),
            (thing.keys, faint, Qt.AlignmentFlag.AlignRight),
            (thing.detail, faint, Qt.AlignmentFlag.AlignBottom),
        ):
            painter.setPen(colour)
            painter.drawText(area, corner, metrics.elidedText(text, Qt.TextElideMode.ElideRight, area.width()))
        painter.restore()


class FindBox(QLineEdit):
    """The focus goes back to where it was before anything is done, so that a command finds the window as it was."""

    manual = "index.md#shortcuts"

    def __init__(self, shell: Shell) -> None:
        super().__init__(placeholderText=f"{FIND.name}, {FIND.keys}")
        self.setAccessibleName(FIND.name)
        self._shell = shell
        self._things: list[Findable] = []
        self._came_from: QWidget | None = None
        self.found: list[Findable] = []
        self.addAction(icon(FIND.icon, "faint_ink"), QLineEdit.ActionPosition.LeadingPosition)
        self.setMaximumWidth(BOX_WIDTH * self.fontMetrics().height())
        self._lines = QStandardItemModel(self)
        self._completer = QCompleter(self._lines, self, maxVisibleItems=LINES_IN_VIEW)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self._completer.setWidget(self)
        self.list = named(QListView(uniformItemSizes=True), "What was found")
        self.list.setProperty("look", "found")
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._completer.setPopup(self.list)
        self.list.setItemDelegate(_TwoLines(self))
        self.list.clicked.connect(self._take)
        self.textEdited.connect(self._search)
        shell.context.messages.search_sought.connect(self._begin)
        shell.navigator.finished_loading.connect(self._catch_up)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._search()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, listing = event.key(), self.list.isVisible()
        if key == Qt.Key.Key_Escape:
            self._end()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and listing:
            self._take(self.list.currentIndex())
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Down) and not listing:
            self._search()
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and cast(QKeyEvent, event).key() == Qt.Key.Key_Escape:
            event.accept()  # or leaving the box would stop the work in progress
            return True
        return super().event(event)

    def _follow_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        if new is self and old is not None and old.window() is self.window():
            self._came_from = old
        elif old is self and new is not None:
            self.clear()

    def _begin(self) -> None:
        self.setFocus(Qt.FocusReason.ShortcutFocusReason)
        self._search()

    def _end(self) -> None:
        self.list.hide()
        self.clear()
        back, navigator = self._came_from, self._shell.navigator
        if back is None or not (shiboken6.isValid(back) and back.isVisible() and back.isEnabled()):
            back = navigator.on_show.tabs.tabBar() if navigator.on_show else navigator.start.open_button
        back.setFocus()

    def _catch_up(self) -> None:
        """A list that was opened while the program loaded lacks the charts, methods and columns."""
        if self.list.isVisible():
            self._things = findables(self._shell)
            self._search()

    def _search(self) -> None:
        if not self.list.isVisible():
            self._things = findables(self._shell)
        self.found = self._answers(self.text().strip())
        self._lines.clear()
        for thing in self.found:
            line = QStandardItem(thing.name)
            line.setAccessibleDescription(thing.detail)
            self._lines.appendRow(line)
        width = min(LIST_WIDTH * self.fontMetrics().height(), self.window().width())
        self._completer.complete(QRect(self.width() - width, 2, width, self.height()))
        self.list.setCurrentIndex(self.list.model().index(0, 0))

    def _answers(self, query: str) -> list[Findable]:
        if not query:
            return [thing for thing in self._things if not thing.needs][:MOST_THINGS]
        things, sections = ranked(self._things, query), help_on(self._shell, query)
        if not things and not sections:
            things = ranked(self._things, respelled(self._things, query))
        nothing = Findable(
            "Nothing has all those words",
            "Try fewer, or open the manual",
            "magnify-close",
            self._shell.navigator.show_help,
        )
        return things[:MOST_THINGS] + sections[:MOST_HELP] or [nothing]

    def _take(self, index: QModelIndex) -> None:
        thing = self.found[max(index.row(), 0)]
        self._end()
        if thing.needs:
            self._shell.context.messages.problem.emit(f"{thing.needs}.")
        else:
            thing.run()
