"""The Data page: the table and the ways to edit it, a summary of the chosen column, and the steps so far."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QModelIndex, QPoint, Qt
from PySide6.QtWidgets import QCheckBox, QMenu, QPushButton, QSplitter, QWidget

from desktop.pages.data import commands
from desktop.pages.data.find_bar import FindBar
from desktop.pages.data.live_table import LiveTable
from desktop.pages.data.steps import StepList
from desktop.pages.page import NO_TABLE, Page
from desktop.services import operations
from desktop.services.context import Abilities, Context
from desktop.widgets.controls import Choice
from desktop.widgets.layouts import FlowLayout, boxed, column, empty, row, scrolling
from desktop.widgets.notes import NotesStrip
from desktop.widgets.text import ElidedLabel, button, label, placeholder
from engine.api.edits import ChangeKind, OpenForm, ShowCells
from engine.api.tables import Column, notes_with_edits, summary_of
from engine.core import wording
from engine.core.notes import QuickFix

SUMMARY_WIDTH = 250
KIND_HELP = {
    "number": "An amount or a measurement. If the numbers are only codes, make it a category.",
    "category": "One of a set of labels, such as a ward or yes and no.",
    "date": "A day, or a moment in time.",
    "text": "Remarks, names or IDs. Models read the words of remarks, and leave out the rest.",
}
HINT = "Click row numbers to select rows. Double-click a cell to change it."


class SelectionBar(QWidget):
    def __init__(self, context: Context, table: LiveTable) -> None:
        super().__init__()
        self._document, self._table = context.document, table
        self.hint, self.only = ElidedLabel("faint"), QCheckBox("Show only selected rows")
        self.hint.setText(HINT)
        self.first = button("Go to the first", table.jump_to_selection, "link")
        self.clear = button("Select none", lambda: context.document.select(None), "link")
        self.keep = button("Keep", lambda: commands.keep_selection(context, True), help="Removes every other row.")
        self.remove = button("Remove", lambda: commands.keep_selection(context, False), help="Removes these rows.")
        self.label = button(
            "Label…", lambda: commands.ask_for_edit(context, self, "label"), help="Marks these rows in a column."
        )
        self._controls = boxed(row(self.only, self.first, self.clear, None, self.keep, self.remove, self.label))
        self.setLayout(row((self.hint, 1), (self._controls, 1)))
        self.setFixedHeight(self.keep.sizeHint().height() + 2)
        self.only.clicked.connect(table.show_only_selected)
        table.narrowed.connect(self._refresh)
        context.document.selection_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        self.hint.setVisible(self._document.selection is None)
        self._controls.setVisible(self._document.selection is not None)
        self.only.setChecked(self._table.only_selected)


def _edits_of(chosen: Column) -> dict[str, str]:
    """The forms that suit this column, with short names."""
    labelled = chosen.kind == "category"
    suiting = {"merge": labelled, "order": labelled, "bin": chosen.kind == "number", "fill": chosen.gap_count}
    names = {
        "rename": "Rename",
        "remove": "Remove",
        "replace": "Change by formula",
        "merge": "Merge labels",
        "order": "Order labels",
        "bin": "Put into bins",
        "fill": "Fill gaps",
    }
    return {key: f"{name}…" for key, name in names.items() if suiting.get(key, True)}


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
        self._edits = FlowLayout()
        kind = row(label("Kind"), (self.kind, 1))
        self.description = label(wrap=True)
        contents = column(
            self.name, self.description, kind, self._kind_help, self._edits, self._lines, None, margin=4, spacing=6
        )
        self.setLayout(column(scrolling(contents)))
        context.document.table_changed.connect(self._refresh)
        context.document.column_chosen.connect(self._refresh)

    def _refresh(self) -> None:
        document = self._context.document
        if document.table is None:
            return
        summary = summary_of(document.table[document.column])
        self.name.setText(summary.name)
        self.description.setText(summary.description)
        self.description.setVisible(bool(summary.description))
        self.kind.choose(summary.kind)
        self._kind_help.setText(KIND_HELP[summary.kind])
        self.facts = dict(summary.facts())
        empty(self._edits)
        for key, name in _edits_of(document.table[document.column]).items():
            self._edits.addWidget(button(name, partial(commands.ask_for_edit, self._context, self, key), "link"))
        empty(self._lines)
        for name, value in self.facts.items():
            self._add_line(name, value)
        if summary.commonest:
            self._lines.addWidget(label("Commonest", "strong"))
        for name, rows in summary.commonest:
            self._add_line(name, f"{rows:,} ({wording.percent(rows / summary.rows)})")

    def _add_line(self, name: str, value: str) -> None:
        left = ElidedLabel("faint")
        left.setText(name)
        right = label(value)
        right.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._lines.addWidget(boxed(row((left, 1), right)))

    def _change_kind(self) -> None:
        document = self._context.document
        if document.table and document.table[document.column].kind != self.kind.value:
            operations.apply_step(self._context, ChangeKind(document.column, self.kind.value), refused=self._refused)

    def _refused(self, reason: str) -> None:
        self._context.messages.problem.emit(reason)
        self._refresh()


class DataPage(Page):
    manual = "data.md"

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._document = context, context.document
        self.notes, self.table, self.summary = (
            NotesStrip("Notes on this table", 2, lambda fix: context.messages.fix_taken.emit(fix, None)),
            LiveTable(context),
            ColumnSummary(context),
        )
        self.table.setAccessibleName("The table")
        self.find_bar, self.selection_bar = FindBar(context, self.table), SelectionBar(context, self.table)
        self.steps = StepList(context)
        self._names: tuple[str, ...] = ()
        groups = {"Rows": commands.ROW_EDITS, "Columns": commands.COLUMN_EDITS, "Tables": commands.TABLE_EDITS}
        self.menus = {name: self._menu_button(name, edits) for name, edits in groups.items()}
        tools = row(*self.menus.values(), (self.find_bar, 1))
        side = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        side.addWidget(self.summary)
        side.addWidget(self.steps)
        side.setSizes([400, 240])
        side.setFixedWidth(SUMMARY_WIDTH)
        self.addWidget(placeholder(NO_TABLE))
        middle = column(tools, self.notes, (self.table, 1), self.selection_bar)
        self.addWidget(boxed(row((middle, 1), side, margin=8, spacing=8)))
        for area in (self.table, self.table.horizontalHeader()):
            area.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            area.customContextMenuRequested.connect(partial(self._show_menu, area.viewport()))
        self.table.selectionModel().currentColumnChanged.connect(self._cell_chosen)
        self.table.horizontalHeader().sectionClicked.connect(self._choose)
        self._document.table_changed.connect(self._refresh)
        self._document.column_chosen.connect(self._scroll_to_column)

    def abilities(self) -> Abilities:
        abilities: Abilities = {"find_in_table": self.find_bar.focus}
        if self.table.selectionModel().hasSelection() or self._document.selection is not None:
            abilities["copy"] = self.table.copy_selection
        return abilities

    def mend(self, fix: QuickFix) -> None:
        """A quick fix that opens an edit's form, or shows the cells that a note is about."""
        if isinstance(fix, ShowCells):
            self.find_bar.show_cells_of(fix.note)
        elif isinstance(fix, OpenForm):
            key, name = fix.form, fix.column
            self._document.choose_column(name)
            commands.ask_for_edit(self._context, self, key)

    def _menu_button(self, name: str, edits: dict[str, str]) -> QPushButton:
        made = QPushButton(f"{name} ")
        made.setMenu(self._menu(made, ((key, f"{text}…") for key, text in edits.items())))
        return made

    def _menu(self, parent: QWidget, edits: Iterable[tuple[str, str]]) -> QMenu:
        menu = QMenu(parent)
        for key, text in edits:
            menu.addAction(text, partial(commands.ask_for_edit, self._context, self, key))
        return menu

    def _show_menu(self, area: QWidget, at: QPoint) -> None:
        if (place := self.table.columnAt(at.x())) < 0:
            return
        self._choose(place)
        menu = self._column_menu(self.table.cells.columns[place])
        if area is self.table.viewport() and self.table.selectionModel().hasSelection():
            menu.addSeparator()
            menu.addAction("Copy", self.table.copy_selection)
            menu.addAction("Select these rows", self.table.select_rows_of_cells)
        menu.popup(area.mapToGlobal(at))

    def show_edits_of(self, name: str, at: QPoint) -> None:
        """For the column list, which stands beside every page."""
        if table := self._document.table:
            self._document.choose_column(name)
            self._column_menu(table[name]).popup(at)

    def _column_menu(self, chosen: Column) -> QMenu:
        menu = self._menu(self, ({"filter": "Filter rows by this column…"} | _edits_of(chosen)).items())
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        return menu

    def _refresh(self) -> None:
        if table := self._document.table:
            self.setCurrentIndex(1)
            self.notes.show_notes(notes_with_edits(table))
            if table.steps and self._document.column not in self._names:  # a new column
                self._scroll_to_column()
            self._names = table.names

    def _cell_chosen(self, cell: QModelIndex) -> None:
        """Taking the focus also moves the cursor, to the chosen column; that must not change the Explore page."""
        if cell.isValid() and self.table.cells.columns[cell.column()].name != self._document.column:
            self._choose(cell.column())

    def _choose(self, place: int) -> None:
        self._document.choose_column(self.table.cells.columns[place].name)

    def _scroll_to_column(self) -> None:
        if table := self._document.table:
            self.table.scrollTo(
                self.table.cells.index(max(self.table.rowAt(0), 0), table.names.index(self._document.column))
            )
