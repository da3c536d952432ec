"""A place for a pivot table's fields: each is a chip, and more are dropped on it or picked from its list."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QFrame, QMenu, QToolButton

from desktop.services.icons import with_icon
from desktop.widgets.column_list import dragged_columns
from desktop.widgets.controls import Choice
from desktop.widgets.layouts import FlowLayout, fix_width, row
from desktop.widgets.text import as_menu_text, label, named, tooltip
from engine.core import wording

NAME_WIDTH, LONGEST_CHIP = 78, 28

# The entries of a chip's menu that come before those that every chip has.
Changes = Callable[[Any], Iterable[tuple[str, Callable[[], object]]]]


class _Chip(QToolButton):
    removed = Signal()

    def __init__(self, text: str, title: str) -> None:
        super().__init__()
        with_icon(named(self, f"{title}: {text}"), "chevron-down")
        self.setText(as_menu_text(wording.shortened(text, LONGEST_CHIP)))
        self.setToolTip(tooltip(f"{text}\nClick to change or remove it."))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setLayoutDirection(Qt.LayoutDirection.RightToLeft)  # the arrow follows the words
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCheckable(True)
        self.setChecked(True)  # for its tint

    def nextCheckState(self) -> None:
        pass

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.removed.emit()
        else:
            super().keyPressEvent(event)


class _Picker(Choice):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """In a closed list, an arrow or a letter would add whatever it passed."""
        arrow = event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageDown, Qt.Key.Key_End)
        if arrow or (event.text().strip() and event.text().isprintable()):
            self.showPopup()
            self.view().keyboardSearch(event.text())
        else:
            super().keyPressEvent(event)


class PivotSlot(QFrame):
    """It shows `items`, and only asks for changes: `wanted` gives the items as the user would have them.

    `dropped` gives the names of columns.
    """

    wanted = Signal(object)
    dropped = Signal(object)

    def __init__(self, title: str, help: str, changes: Changes = lambda _: (), takes_drops: bool = True) -> None:
        super().__init__()
        self._title, self._changes = title, changes
        self.items: tuple[Any, ...] = ()
        self.chips: list[QToolButton] = []
        self.picker, self._flow = named(_Picker(9), f"Add to {title}"), FlowLayout()
        self.picker.setAccessibleDescription(help)
        self.picker.view().setUniformItemSizes(True)  # type: ignore[attr-defined]
        self._flow.ACROSS = 4
        self._flow.addWidget(self.picker)
        name = label(title, "strong")
        fix_width(name, NAME_WIDTH)
        self.setLayout(row(name, (self._flow, 1), margin=5))
        self.setProperty("look", "card")
        self.setToolTip(tooltip(help))
        self.setAcceptDrops(takes_drops)
        self.picker.activated.connect(self._picked)

    def offer(self, choices: Iterable[tuple[Any, str]]) -> None:
        self.picker.offer([(None, "Add…"), *choices])

    def show_items(self, items: Sequence[Any], texts: Sequence[str]) -> None:
        if tuple(items) == self.items:
            return
        if any(chip.hasFocus() for chip in self.chips):
            self.picker.setFocus()
        self.items = tuple(items)
        for chip in self.chips:
            self._flow.removeWidget(chip)
            chip.hide()
            chip.deleteLater()
        self._flow.removeWidget(self.picker)
        self.chips = [self._chip(place, text) for place, text in enumerate(texts)]
        for widget in (*self.chips, self.picker):
            self._flow.addWidget(widget)
            widget.show()
        self._flow.invalidate()

    def _chip(self, place: int, text: str) -> QToolButton:
        chip, items = _Chip(text, self._title), self.items
        menu, without = QMenu(chip), (*items[:place], *items[place + 1 :])
        menu.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
        for name, change in self._changes(items[place]):
            menu.addAction(name, change)
        menu.addSeparator()
        for name, to in (("Move earlier", place - 1), ("Move later", place + 1)):
            if 0 <= to < len(items):
                menu.addAction(name, partial(self.wanted.emit, (*without[:to], items[place], *without[to:])))
        menu.addAction("Remove", partial(self.wanted.emit, without))
        chip.setMenu(menu)
        chip.removed.connect(partial(self.wanted.emit, without))
        return chip

    def _picked(self) -> None:
        item = self.picker.value
        self.picker.setCurrentIndex(0)
        if item is not None and item not in self.items:
            self.wanted.emit((*self.items, item))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dragged_columns(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.dropped.emit(dragged_columns(event.mimeData()))
