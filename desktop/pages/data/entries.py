"""The editor for each kind of field in an edit's form. Each has a `value`, and emits `edited`."""

from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from desktop.pages.data.conditions import ConditionsEditor
from desktop.widgets.checklist import TICKED, UNTICKED, WholeLineTicks
from desktop.widgets.controls import control_for
from desktop.widgets.grid import RIGHT
from desktop.widgets.layouts import column, row
from desktop.widgets.text import button, label, one_line, tooltip
from engine.api.edits import FUNCTIONS, Entry, Field, reference
from engine.api.tables import Table
from engine.core.settings import Setting

FEWEST_TO_SEARCH = 15
COUNT_COLUMN = 1


class _Editor(QWidget):
    edited = Signal()

    def _lead_with(self, field: QWidget, entry: Entry) -> None:
        field.setAccessibleName(entry.label)
        self.setFocusProxy(field)


def _quiet(made: QPushButton) -> QPushButton:
    """Enter is for Apply."""
    made.setAutoDefault(False)
    return made


def _long_list() -> QListWidget:
    """Thousands of lines are not measured one by one."""
    made = QListWidget()
    made.setUniformItemSizes(True)
    return made


class TextEditor(_Editor):
    def __init__(self, entry: Entry, table: Table) -> None:
        super().__init__()
        self.box = QLineEdit(entry.default)
        self.box.selectAll()
        self.box.textEdited.connect(self.edited)
        self._lead_with(self.box, entry)
        self.setProperty("first", True)
        self.setLayout(row(self.box))

    @property
    def value(self) -> str:
        return self.box.text()


class TicksEditor(_Editor):
    def __init__(self, entry: Entry, table: Table) -> None:
        super().__init__()
        self.list, chosen = _long_list(), set(entry.default)
        self._items = {value: QListWidgetItem(one_line(text), self.list) for value, text in entry.choices}
        for value, item in self._items.items():
            item.setCheckState(TICKED if value in chosen else UNTICKED)
        if chosen:
            self.list.setCurrentItem(self._items[entry.default[0]])  # brings it into view
        WholeLineTicks(self.list)
        self.list.itemChanged.connect(self.edited)
        self._lead_with(self.list, entry)
        side = column(*(self._shortcut(text, state) for text, state in (("All", TICKED), ("None", UNTICKED))), None)
        lists = column((self.list, 1), spacing=3)
        if len(self._items) >= FEWEST_TO_SEARCH:
            search = QLineEdit(placeholderText="Find a column…", clearButtonEnabled=True)
            search.textChanged.connect(self._filter)
            lists.insertWidget(0, search)
        self.setLayout(row((lists, 1), side))

    @property
    def value(self) -> tuple[str, ...]:
        return tuple(value for value, item in self._items.items() if item.checkState() == TICKED)

    def _shortcut(self, text: str, state: Qt.CheckState) -> QPushButton:
        return _quiet(button(text, lambda: self._set_all(state), "link"))

    def _filter(self, sought: str) -> None:
        for item in self._items.values():
            item.setHidden(sought.strip().casefold() not in item.text().casefold())

    def _set_all(self, state: Qt.CheckState) -> None:
        self.list.blockSignals(True)
        for item in self._items.values():
            if not item.isHidden():
                item.setCheckState(state)
        self.list.blockSignals(False)
        self.edited.emit()


class LabelsEditor(_Editor):
    def __init__(self, entry: Entry, table: Table) -> None:
        super().__init__()
        self._labels = [text for text, _ in entry.choices]
        self.grid = QTableWidget(len(self._labels), 3)
        self.grid.setHorizontalHeaderLabels(["Label", "Rows", "New label"])
        self.grid.verticalHeader().hide()
        self.grid.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.grid.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.grid.setTabKeyNavigation(False)
        self.grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.grid.horizontalHeader().setSectionResizeMode(COUNT_COLUMN, QHeaderView.ResizeMode.Fixed)
        self.grid.horizontalHeader().setHighlightSections(False)
        suggested = dict(entry.default)
        self._new = [QTableWidgetItem(suggested.get(text, text)) for text in self._labels]
        for place, (text, rows) in enumerate(entry.choices):
            name, count = QTableWidgetItem(one_line(text)), QTableWidgetItem(f"{rows:,}")
            count.setTextAlignment(RIGHT)
            for item in (name, count):
                item.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
            for part, item in enumerate((name, count, self._new[place])):
                self.grid.setItem(place, part, item)
        self.merged = QLineEdit(placeholderText="One label for those chosen")
        self.merged.setAccessibleName("One label for those chosen")
        self.merged.textEdited.connect(self._merge)
        self.grid.itemSelectionChanged.connect(self._chosen)
        self.grid.itemChanged.connect(self._changed)
        self.grid.installEventFilter(self)
        self._lead_with(self.grid, entry)
        hint = label("Click a label, or several with Ctrl, and type what they become:", "faint", wrap=True)
        self.setLayout(column((self.grid, 1), hint, self.merged, spacing=3))
        self._chosen()
        self._embolden()

    @property
    def value(self) -> tuple[tuple[str, str], ...]:
        pairs = zip(self._labels, (item.text() for item in self._new), strict=True)
        return tuple((old, new.strip()) for old, new in pairs if new != old)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Typing in the grid starts the new label of those chosen, where Qt would jump to another row."""
        typed = event.text() if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress else ""
        if not (typed.strip() and typed.isprintable() and self.merged.isEnabled()):
            return False
        self.merged.setFocus()
        self.merged.selectAll()
        return self.merged.event(event) and event.isAccepted()

    def _chosen(self) -> None:
        self.merged.clear()
        self.merged.setEnabled(self.grid.selectionModel().hasSelection())

    def _merge(self, text: str) -> None:
        self.grid.blockSignals(True)
        for index in self.grid.selectionModel().selectedRows():
            self._new[index.row()].setText(text or self._labels[index.row()])
        self.grid.blockSignals(False)
        self._changed()

    def _changed(self) -> None:
        self._embolden()
        self.edited.emit()

    def _embolden(self) -> None:
        self.grid.blockSignals(True)
        for old, item in zip(self._labels, self._new, strict=True):
            font = item.font()
            if font.bold() != (item.text() != old):
                font.setBold(item.text() != old)
                item.setFont(font)
        self.grid.blockSignals(False)


class OrderEditor(_Editor):
    def __init__(self, entry: Entry, table: Table) -> None:
        super().__init__()
        self.list = _long_list()
        self.list.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        for text, rows in entry.choices:
            QListWidgetItem(f"{one_line(text)}  ({rows:,})", self.list).setData(Qt.ItemDataRole.UserRole, text)
        self.list.setCurrentRow(0)
        self.list.model().rowsMoved.connect(self.edited)
        self._lead_with(self.list, entry)
        self.setProperty("first", True)
        side = column()
        for name, by in (("Up", -1), ("Down", 1)):
            side.addWidget(_quiet(button(name, partial(self.move_by, by), help=f"Moves the label (Ctrl+{name}).")))
            QShortcut(QKeySequence(f"Ctrl+{name}"), self, partial(self.move_by, by))
        side.addWidget(_quiet(button("Reverse", self._reverse)))
        side.addStretch(1)
        self.setLayout(row((self.list, 1), side))

    @property
    def value(self) -> tuple[str, ...]:
        return tuple(self.list.item(place).data(Qt.ItemDataRole.UserRole) for place in range(self.list.count()))

    def move_by(self, by: int) -> None:
        if 0 <= (place := self.list.currentRow() + by) < self.list.count():
            self.list.insertItem(place, self.list.takeItem(place - by))
            self.list.setCurrentRow(place)
            self.edited.emit()

    def _reverse(self) -> None:
        for place in range(1, self.list.count()):
            self.list.insertItem(0, self.list.takeItem(place))
        self.edited.emit()


def _click_current(choices: QListWidget) -> None:
    if choices.currentIndex().isValid():
        choices.clicked.emit(choices.currentIndex())


class FormulaEditor(_Editor):
    def __init__(self, entry: Entry, table: Table) -> None:
        super().__init__()
        self.box = QLineEdit(entry.default, placeholderText="Such as  weight / height ^ 2")
        self.box.textChanged.connect(self.edited)
        self.columns, self.functions = _long_list(), _long_list()
        self.columns.addItems([one_line(name) for name in table.names])
        for function in FUNCTIONS.values():
            QListWidgetItem(function.example, self.functions).setToolTip(tooltip(f"{function.help}."))
        self.columns.clicked.connect(lambda index: self._insert(reference(table.names[index.row()])))
        self.functions.clicked.connect(lambda index: self._insert(f"{list(FUNCTIONS)[index.row()]}()", back=1))
        self._lead_with(self.box, entry)
        self.setProperty("first", bool(entry.default))
        lists = row()
        for title, choices, share in (("Columns", self.columns, 2), ("Functions", self.functions, 3)):
            choices.setAccessibleName(title)
            choices.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            space = QShortcut(QKeySequence("Space"), choices, partial(_click_current, choices))
            space.setContext(Qt.ShortcutContext.WidgetShortcut)
            choices.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            lists.addLayout(column(label(f"{title}: click to insert", "faint"), (choices, 1), spacing=2), share)
        self.setLayout(column(self.box, (lists, 1)))

    @property
    def value(self) -> str:
        return self.box.text()

    def _insert(self, text: str, back: int = 0) -> None:
        self.box.insert(text)
        self.box.cursorBackward(False, back)
        self.box.setFocus()


def editor_for(field: Field, table: Table) -> Any:
    if isinstance(field, Setting):
        return control_for(field)
    editors = {
        "text": TextEditor,
        "ticks": TicksEditor,
        "labels": LabelsEditor,
        "order": OrderEditor,
        "formula": FormulaEditor,
        "conditions": ConditionsEditor,
    }
    return editors[field.kind](field, table)
