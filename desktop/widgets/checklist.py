"""Lists with a tick box on each line."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QMenu, QPushButton, QWidgetAction

from desktop.widgets.layouts import boxed, column, row
from desktop.widgets.text import button, label, named, one_line

TICKED, UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class WholeLineTicks(QObject):
    """Lives as long as its list."""

    def __init__(self, lines: QListWidget) -> None:
        super().__init__(lines)
        self._pressed: tuple[QListWidgetItem, Qt.CheckState] | None = None
        lines.itemPressed.connect(self._remember)
        lines.itemClicked.connect(self._toggle)

    def _remember(self, item: QListWidgetItem) -> None:
        self._pressed = item, item.checkState()

    def _toggle(self, item: QListWidgetItem) -> None:
        """A click on the box itself is not announced as a press, and has ticked it already."""
        pressed, self._pressed = self._pressed, None
        if pressed and pressed[0] is item:
            item.setCheckState(UNTICKED if pressed[1] == TICKED else TICKED)


class Checklist(QPushButton):
    """`ticked` keeps the order of ticking. `edited` is emitted for the user's changes only."""

    edited = Signal()

    def __init__(self, names: Sequence[str], most: int) -> None:
        super().__init__()
        self._names, self._most = list(names), most
        self.ticked: tuple[str, ...] = ()
        self.search, self.list = named(QLineEdit(placeholderText="Find…"), "Find"), named(QListWidget(), "Choices")
        self.list.setUniformItemSizes(True)
        self.list.setProperty("look", "menu")
        self.limit = label(f"At most {most:,}", "help")
        menu, action = QMenu(self), QWidgetAction(self)
        footer = row(button("Untick all", lambda: self._edit(()), "link"), None, self.limit)
        action.setDefaultWidget(boxed(column(self.search, self.list, footer, margin=6)))
        menu.addAction(action)
        menu.aboutToShow.connect(self._fill)
        self.setMenu(menu)
        self.search.textChanged.connect(self._fill)
        self.list.itemClicked.connect(self._toggle)
        space = QShortcut(Qt.Key.Key_Space, self.list, context=Qt.ShortcutContext.WidgetShortcut)
        space.activated.connect(lambda: self._toggle(self.list.currentItem()))

    def show_ticked(self, names: Sequence[str]) -> None:
        self.ticked = tuple(names)
        self.setText(f"{len(names):,} of {len(self._names):,} ")
        for place in range(self.list.count()):
            item = self.list.item(place)
            ticked = item.data(Qt.ItemDataRole.UserRole) in self.ticked
            item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)

    def _fill(self) -> None:
        sought = self.search.text().strip().casefold()
        self.list.clear()
        for name in self._names:
            if sought in name.casefold():
                item = QListWidgetItem(one_line(name))
                item.setData(Qt.ItemDataRole.UserRole, name)
                # The whole line is the target, so Qt must not also toggle a click on the box.
                item.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
                self.list.addItem(item)
        self.show_ticked(self.ticked)
        self.search.setFocus()

    def _toggle(self, item: QListWidgetItem | None) -> None:
        if item is None:
            return
        name = item.data(Qt.ItemDataRole.UserRole)
        if name in self.ticked:
            self._edit(tuple(each for each in self.ticked if each != name))
        elif len(self.ticked) < self._most:
            self._edit((*self.ticked, name))

    def _edit(self, names: tuple[str, ...]) -> None:
        self.show_ticked(names)
        self.edited.emit()
