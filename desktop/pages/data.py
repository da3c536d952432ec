"""The Data page: the table, and a summary of the chosen column."""

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QWidget

from desktop import operations
from desktop.context import Context
from desktop.pages.page import NO_TABLE, Abilities, Page, placeholder
from desktop.widgets.controls import Choice
from desktop.widgets.layouts import boxed, column, empty, row, scrolling
from desktop.widgets.notes import NotesStrip
from desktop.widgets.table_view import TableView
from desktop.widgets.text import Line, label
from engine import wording
from engine.tables.summary import summary_of

SUMMARY_WIDTH = 250
KIND_HELP = {
    "number": "An amount or a measurement. If the numbers are only codes, make it a category.",
    "category": "One of a set of labels, such as a ward or yes and no.",
    "date": "A day, or a moment in time.",
    "text": "Names, remarks or IDs. Models leave it out.",
}


class ColumnSummary(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.name, self.kind, self._kind_help = (
            label(look="heading", wrap=True),
            Choice(),
            label(look="help", wrap=True),
        )
        self.kind.setAccessibleName("Kind")
        self.kind.offer((kind, kind.capitalize()) for kind in KIND_HELP)
        self.kind.activated.connect(self._change_kind)
        self.facts: dict[str, str] = {}
        self._lines = column(spacing=5)
        contents = column(
            self.name, row(label("Kind"), (self.kind, 1)), self._kind_help, self._lines, None, margin=4, spacing=8
        )
        self.setLayout(column(scrolling(contents)))
        self.setFixedWidth(SUMMARY_WIDTH)
        context.document.table_changed.connect(self._refresh)
        context.document.column_chosen.connect(self._refresh)

    def _refresh(self) -> None:
        document = self._context.document
        if document.table is None:
            return
        summary = summary_of(document.table[document.column])
        self.name.setText(summary.name)
        self.kind.choose(summary.kind)
        self._kind_help.setText(KIND_HELP[summary.kind])
        self.facts = dict(summary.facts())
        empty(self._lines)
        for name, value in self.facts.items():
            self._add_line(name, value)
        if summary.commonest:
            self._lines.addWidget(label("Commonest", "strong"))
        for name, rows in summary.commonest:
            self._add_line(name, f"{rows:,} ({wording.percent(rows / summary.rows)})")

    def _add_line(self, name: str, value: str) -> None:
        left = Line("faint")
        left.setText(name)
        right = label(value)
        right.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._lines.addWidget(boxed(row((left, 1), right)))

    def _change_kind(self) -> None:
        document = self._context.document
        if document.table and document.table[document.column].kind != self.kind.value:
            operations.change_kind(self._context, document.column, self.kind.value, self._refresh)


class DataPage(Page):
    manual = "data.md"

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._document = context.document
        self.notes, self.table, self.summary = (
            NotesStrip("Notes on this table", 2, lambda offer: context.messages.offer_taken.emit(offer, None)),
            TableView(context),
            ColumnSummary(context),
        )
        self.table.setAccessibleName("The table")
        self.addWidget(placeholder(NO_TABLE))
        self.addWidget(boxed(row((column(self.notes, (self.table, 1)), 1), self.summary, margin=8, spacing=8)))
        self.table.selectionModel().currentColumnChanged.connect(self._cell_chosen)
        self.table.horizontalHeader().sectionClicked.connect(self._choose)
        self._document.table_changed.connect(self._refresh)
        self._document.column_chosen.connect(self._scroll_to_column)

    def abilities(self) -> Abilities:
        return {"copy": self.table.copy_selection} if self.table.selectionModel().hasSelection() else {}

    def _refresh(self) -> None:
        if table := self._document.table:
            self.setCurrentIndex(1)
            self.notes.show_notes(table.notes)
            self.table.show_columns(table.columns)

    def _cell_chosen(self, cell: QModelIndex) -> None:
        if cell.isValid():
            self._choose(cell.column())

    def _choose(self, place: int) -> None:
        self._document.choose_column(self.table.cells.columns[place].name)

    def _scroll_to_column(self) -> None:
        if table := self._document.table:
            self.table.scrollTo(
                self.table.cells.index(max(self.table.rowAt(0), 0), table.names.index(self._document.column))
            )
