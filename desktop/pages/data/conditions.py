"""A list of conditions, each a column, a test and a value."""

import re

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from desktop.widgets.checklist import Checklist
from desktop.widgets.controls import Choice
from desktop.widgets.layouts import column, row
from desktop.widgets.text import button, named
from engine.api.edits import (
    MOST_LABELS_LISTED,
    TESTS,
    WITH_COUNT,
    WITH_LIST,
    WITHOUT_VALUE,
    Condition,
    Entry,
    first_condition,
)
from engine.api.tables import Table, unused_name
from engine.core.charts import GAP_NAME

USUAL_COUNT = "10"
EXAMPLES = {"date": "2024-01-31", "number": "A number"}


class _Line(QWidget):
    edited = Signal()
    removed = Signal()

    def __init__(self, table: Table, first: Condition) -> None:
        super().__init__()
        self._table = table
        self.column, self.test, self.label, self.text = Choice(8), Choice(13), Choice(6), QLineEdit()
        self.ticks: Checklist | None = None
        self._tickable: dict[str, str] = {}
        self.remove = button("✕", self.removed.emit, "link", "Removes this condition.")
        self.remove.setAutoDefault(False)
        names = {"Column": self.column, "Test": self.test, "Label": self.label, "Value": self.text}
        for title, widget in (names | {"Remove this condition": self.remove}).items():
            widget.setAccessibleName(title)
        self.text.setMinimumWidth(60)
        self._row = row((self.column, 1), self.test, (self.label, 1), (self.text, 1), self.remove, spacing=4)
        self.setLayout(self._row)
        self.column.offer(((each, each) for each in table.names), first.column)
        self.column.activated.connect(self._column_chosen)
        self.test.activated.connect(self._test_chosen)
        self.label.activated.connect(self.edited)
        self.text.textEdited.connect(self.edited)
        self._column_chosen()
        self._show(first)

    def _show(self, condition: Condition) -> None:
        self.test.choose(condition.test)
        self.label.choose(condition.value)
        if not self._listed:
            self.text.setText(condition.value if self.ticks or not condition.values else "; ".join(condition.values))
        if self.ticks:
            self.ticks.show_ticked([text for text, value in self._tickable.items() if value in condition.values])
        self._test_chosen()

    @property
    def value(self) -> Condition:
        if self.test.value in WITH_LIST:
            return Condition(self.column.value, self.test.value, values=self._several())
        value = "" if self.test.value in WITHOUT_VALUE else self.label.value if self._listed else self.text.text()
        return Condition(self.column.value, self.test.value, value)

    def _several(self) -> tuple[str, ...]:
        """Semicolons part typed values that have commas of their own."""
        if self.ticks:
            return tuple(self._tickable[text] for text in self.ticks.ticked)
        typed = self.text.text()
        return tuple(filter(None, map(str.strip, re.split(r"[;\n\t]" if re.search(r"[;\n\t]", typed) else ",", typed))))

    @property
    def _listed(self) -> bool:
        return self.test.value in ("is", "is_not") and bool(self.label.values)

    def _column_chosen(self) -> None:
        chosen = self._table[self.column.value]
        self.test.offer(TESTS[chosen.kind].items())
        self.label.offer((each, each) for each in (chosen.levels if chosen.level_count <= MOST_LABELS_LISTED else ()))
        if self.ticks:
            self.ticks.hide()
            self.ticks.deleteLater()
        self._tickable, self.ticks = {each: each for each in self.label.values}, None
        if self._tickable:
            if chosen.gap_count:
                self._tickable[unused_name(GAP_NAME, self._tickable)] = ""
            self.ticks = named(Checklist(list(self._tickable), len(self._tickable)), "Labels")
            self.ticks.setAutoDefault(False)
            self.ticks.limit.hide()
            self.ticks.show_ticked(())
            self.ticks.edited.connect(self.edited)
            self._row.insertWidget(self._row.indexOf(self.text), self.ticks, 1)
        self._test_chosen()

    def _test_chosen(self) -> None:
        test, kind = self.test.value, self._table[self.column.value].kind
        ticking = test in WITH_LIST and self.ticks is not None
        if self.ticks:
            self.ticks.setVisible(ticking)
        self.label.setVisible(self._listed)
        self.text.setVisible(not (self._listed or ticking))
        hints = dict.fromkeys(WITH_LIST, "This, that, another") | dict.fromkeys(WITH_COUNT, "How many")
        self.text.setPlaceholderText(hints.get(test) or EXAMPLES.get(kind, "Text"))
        if test in WITH_COUNT and not self.text.text():
            self.text.setText(USUAL_COUNT)
        self.text.setEnabled(self.test.value not in WITHOUT_VALUE)
        self.edited.emit()


class ConditionsEditor(QWidget):
    """It starts with the conditions that are its entry's default."""

    edited = Signal()

    def __init__(self, entry: Entry, table: Table) -> None:
        super().__init__()
        self._table, self._lines = table, column(spacing=4)
        self.lines: list[_Line] = []
        self.more = button("Add a condition", self._add_another, "link")
        self.more.setAutoDefault(False)
        self.setLayout(column(self._lines, row(self.more, None), spacing=2))
        for condition in entry.default:
            self._add(condition)

    @property
    def value(self) -> tuple[Condition, ...]:
        return tuple(line.value for line in self.lines)

    def _add_another(self) -> None:
        self._add(first_condition(self._table[self.lines[-1].column.value]))

    def _add(self, condition: Condition) -> None:
        line = _Line(self._table, condition)
        line.edited.connect(self.edited)
        line.removed.connect(lambda: self._remove(line))
        self.lines.append(line)
        self._lines.addWidget(line)
        self._changed()

    def _remove(self, line: _Line) -> None:
        self.lines.remove(line)
        line.hide()
        line.deleteLater()
        self._changed()

    def _changed(self) -> None:
        for line in self.lines:
            line.remove.setVisible(len(self.lines) > 1)
        self.edited.emit()
