"""Several choices from a list that is always open, so that each takes one click."""

from collections.abc import Collection, Iterable
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QShortcut
from PySide6.QtWidgets import QApplication, QLineEdit, QListWidget, QListWidgetItem

from desktop.widgets.checklist import TICKED, UNTICKED
from desktop.widgets.controls import Control
from desktop.widgets.layouts import boxed, column, row
from desktop.widgets.text import button, label, named, one_line, tooltip
from engine.core.settings import Setting

AROUND_A_LINE = 5
MOST_LINES = 10
# Pairs of columns are many, and seldom wanted.
MOST_LINES_OF_PAIRS = 4
# The whole line is the target, so Qt must not also toggle a click on the box.
ON_OFFER = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
ALL_HELP = "Ticks those that the list shows, except IDs and columns with one value."
TO_LEAD = "\nRight-click to make this the main input."


class TickList(Control):
    """`value` keeps the order of ticking. A pair that is offered in both orders is listed once.

    Those that are `taken` can be unticked, but not ticked, and All leaves those that are `passed_over`. Of inputs,
    the first is the main one, and is marked.
    """

    def __init__(self, setting: Setting) -> None:
        self.list = QListWidget()
        self.list.setUniformItemSizes(True)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.search = named(QLineEdit(placeholderText="Find…", clearButtonEnabled=True), f"Find in {setting.label}")
        self.all = named(button("All", self._tick_all, "link", ALL_HELP), f"Tick all of {setting.label}")
        self.none = named(button("None", lambda: self._edit(()), "link"), f"Untick all of {setting.label}")
        self._count = label(look="help")
        super().__init__(setting, self.list)
        self._ticked: tuple[Any, ...] = ()
        self.taken: Collection[str] = ()
        self.passed_over: Collection[str] = ()
        self._has_main = setting.name == "inputs"
        self._last, self._line = 0, self.fontMetrics().height() + AROUND_A_LINE
        distinct: dict[Any, tuple[Any, str]] = {}
        for choice in setting.choices:
            distinct.setdefault(_unordered(choice[0]), choice)
        self._values = [value for value, _ in distinct.values()]
        self._texts = [one_line(text) for _, text in distinct.values()]
        for _, text in distinct.values():
            item = QListWidgetItem(self.list)
            item.setSizeHint(QSize(0, self._line))
            item.setToolTip(
                tooltip(f"{text}\nShift-click ticks all from the last that you clicked.{TO_LEAD * self._has_main}")
            )
        self.show_value(())
        self._arrange()
        self.search.textChanged.connect(self._show_found)
        self.list.itemClicked.connect(lambda item: self._toggle(self.list.row(item)))
        space = QShortcut(Qt.Key.Key_Space, self.list, context=Qt.ShortcutContext.WidgetShortcut)
        space.activated.connect(lambda: self._toggle(max(self.list.currentRow(), 0)))
        if self._has_main:
            self.lead = QAction("Make this the main input", self.list)
            self.lead.triggered.connect(self._lead_with_current)
            self.list.addAction(self.lead)
            self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    @property
    def value(self) -> tuple[Any, ...]:
        return self._ticked

    def show_value(self, value: tuple[Any, ...]) -> None:
        self._ticked, marked = value, set(map(_unordered, value))
        for place, each in enumerate(self._values):
            item, ticked = self.list.item(place), _unordered(each) in marked
            item.setCheckState(TICKED if ticked else UNTICKED)
            item.setFlags(ON_OFFER if ticked or each not in self.taken else Qt.ItemFlag.NoItemFlags)
            item.setText(self._texts[place] + " (main)" * (self._has_main and value[:1] == (each,)))
        limit = f", at most {self.setting.high:,.0f}" if len(self._values) > self.setting.high else ""
        self._count.setText(f"{len(value):,} of {len(self._values):,}{limit}")

    def tick(self, values: Iterable[Any]) -> None:
        marked = set(map(_unordered, self._ticked))
        more = (each for each in values if _unordered(each) not in marked and each not in self.taken)
        self._edit((*self._ticked, *more)[: int(self.setting.high)])

    def _tick_all(self) -> None:
        self.tick(each for each in self._found() if each not in self.passed_over)

    def _arrange(self) -> None:
        most = MOST_LINES_OF_PAIRS if any(isinstance(each, tuple) for each in self._values) else MOST_LINES
        lines = max(min(len(self._values), most), 1)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setFixedHeight(lines * self._line + 2 * self.list.frameWidth() + 2)
        outer = self.layout()
        assert outer is not None
        outer.removeWidget(self.list)
        inner = column(self.search, self.list, row(self.all, self.none, None, self._count), spacing=2)
        outer.addWidget(boxed(inner))
        self.search.setVisible(len(self._values) > MOST_LINES)

    def _found(self, places: range | None = None) -> list[Any]:
        return [self._values[place] for place in places or range(len(self._values)) if not self.list.isRowHidden(place)]

    def _show_found(self) -> None:
        sought = self.search.text().strip().casefold()
        for place in range(self.list.count()):
            self.list.setRowHidden(place, sought not in self._texts[place].casefold())

    def _toggle(self, place: int) -> None:
        if place >= len(self._values):
            return
        last, self._last, value = self._last, place, self._values[place]
        if QApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.tick(self._found(range(min(last, place), max(last, place) + 1)))
        elif self.list.item(place).checkState() == TICKED:
            self._edit(tuple(each for each in self._ticked if _unordered(each) != _unordered(value)))
        else:
            self.tick([value])

    def _lead_with_current(self) -> None:
        if (place := self.list.currentRow()) >= 0 and self._values[place] not in self.taken:
            self._edit(tuple(dict.fromkeys((self._values[place], *self._ticked)))[: int(self.setting.high)])

    def _edit(self, values: tuple[Any, ...]) -> None:
        if values != self._ticked:
            self.show_value(values)
            self.edited.emit()


def _unordered(value: Any) -> Any:
    return frozenset(value) if isinstance(value, tuple) else value
