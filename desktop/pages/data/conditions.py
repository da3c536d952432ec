"""A list of conditions, each a column, a test and a value."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from desktop.widgets.controls import Choice
from desktop.widgets.layouts import column, row
from desktop.widgets.text import button
from engine.api.edits import MOST_LABELS_LISTED, TESTS, WITHOUT_VALUE, Condition, Entry
from engine.api.tables import Table


class _Line(QWidget):
    edited = Signal()
    removed = Signal()

    def __init__(self, table: Table, name: str) -> None:
        super().__init__()
        self._table = table
        self.column, self.test, self.label, self.text = Choice(8), Choice(11), Choice(6), QLineEdit()
        self.remove = button("✕", self.removed.emit, "link", "Removes this condition.")
        self.remove.setAutoDefault(False)
        names = {"Column": self.column, "Test": self.test, "Label": self.label, "Value": self.text}
        for title, widget in (names | {"Remove this condition": self.remove}).items():
            widget.setAccessibleName(title)
        self.text.setMinimumWidth(60)
        self.setLayout(row((self.column, 1), self.test, (self.label, 1), (self.text, 1), self.remove, spacing=4))
        self.column.offer(((each, each) for each in table.names), name)
        self.column.activated.connect(self._column_chosen)
        self.test.activated.connect(self._test_chosen)
        self.label.activated.connect(self.edited)
        self.text.textEdited.connect(self.edited)
        self._column_chosen()

    @property
    def value(self) -> Condition:
        value = "" if self.test.value in WITHOUT_VALUE else self.label.value if self._listed else self.text.text()
        return Condition(self.column.value, self.test.value, value)

    @property
    def _listed(self) -> bool:
        return self.test.value in ("is", "is_not") and bool(self.label.values)

    def _column_chosen(self) -> None:
        chosen = self._table[self.column.value]
        self.test.offer(TESTS[chosen.kind].items())
        self.label.offer((each, each) for each in (chosen.levels if chosen.level_count <= MOST_LABELS_LISTED else ()))
        self.text.setPlaceholderText({"date": "2024-01-31", "number": "A number"}.get(chosen.kind, "Text"))
        self._test_chosen()

    def _test_chosen(self) -> None:
        self.label.setVisible(self._listed)
        self.text.setVisible(not self._listed)
        self.text.setEnabled(self.test.value not in WITHOUT_VALUE)
        self.edited.emit()


class ConditionsEditor(QWidget):
    edited = Signal()

    def __init__(self, entry: Entry, table: Table) -> None:
        super().__init__()
        self._table, self._lines = table, column(spacing=4)
        self.lines: list[_Line] = []
        self.more = button("Add a condition", lambda: self._add(self.lines[-1].column.value), "link")
        self.more.setAutoDefault(False)
        self.setLayout(column(self._lines, row(self.more, None), spacing=2))
        self._add(entry.default[0].column)

    @property
    def value(self) -> tuple[Condition, ...]:
        return tuple(line.value for line in self.lines)

    def _add(self, name: str) -> None:
        line = _Line(self._table, name)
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
