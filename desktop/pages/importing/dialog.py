"""The import dialog: every choice about reading, beside a preview that follows them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QModelIndex, QPoint, QSize, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QMenu, QPushButton, QTabWidget, QWidget

from desktop.pages.importing.encodings import EncodingList
from desktop.pages.importing.forms import KIND_NAMES, ColumnForm, FileForm, value_of
from desktop.pages.importing.grids import PreviewGrid, RawCells, TableCells
from desktop.services.context import Context
from desktop.widgets.layouts import boxed, column, row, scrolling
from desktop.widgets.notes import NotesStrip
from desktop.widgets.text import ElidedLabel, button, label, set_look
from engine.api.tables import Preview, preview
from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import QuickFix
from engine.tables.source import NO_HEADER, SAMPLED, ReadAgain, ReadOptions, Source

SIZE = QSize(1180, 660)
FORM_WIDTH = 330
NOTES_IN_PLACE = 3
# After one of these the columns have other names, so the choices for them lapse.
RENAMING = ("sheet", "encoding", "separator", "header_row")


class ImportDialog(QDialog):
    """`then` is given the source with the chosen options. Nothing is opened before that."""

    manual = "reading.md#import-options"

    def __init__(self, context: Context, parent: QWidget, source: Source, then: Callable[[Source], None]) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(f"Import options for {source.name}".replace("[*]", "[*][*]"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._jobs = context.jobs
        self.source, self._column = source, ""
        self.preview: Preview | None = None
        self._mistyped: dict[str, str] = {}

        self.file_form, self.column_form = FileForm(), ColumnForm()
        forms = (label("The file", "strong"), self.file_form, label("One column", "strong"), self.column_form)
        side = scrolling(column(*forms, None, spacing=8))
        side.setFixedWidth(FORM_WIDTH)
        self.table = PreviewGrid(TableCells(context.appearance), "The table as it will be read")
        self.raw = PreviewGrid(RawCells(context.appearance), "The rows of the file")
        self.tabs = QTabWidget()
        self.tabs.addTab(self.table, "As it will be read")
        self.tabs.addTab(self._raw_page(), "As it is in the file")
        self.problem, self.extent = label(look="warning", wrap=True), ElidedLabel("faint")
        self.notes = NotesStrip("Notes on this reading", NOTES_IN_PLACE, self._take)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Open | QDialogButtonBox.StandardButton.Cancel)
        self.open_button = buttons.button(QDialogButtonBox.StandardButton.Open)
        self.reset = button("Back to automatic", lambda: self._use(ReadOptions(sheet=self.source.options.sheet)))
        self.encodings = EncodingList()
        views = column(self.encodings, (self.tabs, 1), self.problem, self.notes)
        bottom = row(self.reset, (self.extent, 1), buttons, spacing=12)
        self.setLayout(column((row(side, (views, 1), spacing=14), 1), bottom, margin=12, spacing=10))
        set_look(self.open_button, "primary")
        self.open_button.setDefault(True)
        self.resize(SIZE.boundedTo(self.screen().availableSize() - QSize(20, 60)))

        self.file_form.changed.connect(self._change_file)
        self.encodings.chosen.connect(partial(self._change_file, "encoding"))
        self.column_form.changed.connect(self._change_column)
        header = self.table.horizontalHeader()
        header.setSectionsClickable(True)
        header.sectionPressed.disconnect()
        header.sectionClicked.connect(self._ask_for_kind)
        self.table.selectionModel().currentColumnChanged.connect(self._cell_chosen)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: then(self.source))
        self.finished.connect(lambda: self._jobs.drop(self))
        self._use(source.options)

    def _raw_page(self) -> QWidget:
        self.raw.setSelectionBehavior(PreviewGrid.SelectionBehavior.SelectRows)
        self.as_names = button("It holds the names", partial(self._use_chosen_row, "header_row"))
        self.as_last = button("It is the last row", partial(self._use_chosen_row, "last_row"))
        self.no_names = button("No row holds names", partial(self._set, "header_row", NO_HEADER, True))
        self.raw.selectionModel().selectionChanged.connect(self._enable_row_buttons)
        tools = row(label("Click a row:"), self.as_names, self.as_last, None, self.no_names)
        tools.setContentsMargins(0, 6, 0, 0)
        return boxed(column(tools, (self.raw, 1)))

    def _enable_row_buttons(self) -> None:
        for each in (self.as_names, self.as_last):
            each.setEnabled(self.raw.selectionModel().hasSelection())

    def _use_chosen_row(self, field: str) -> None:
        self._set(field, self.raw.selectedIndexes()[0].row() + 1, True)

    def _change_file(self, field: str, given: Any) -> None:
        self._mistyped.pop(field, None)
        try:
            self._set(field, value_of(field, given), field == "sheet")
        except InputError as refusal:
            self._mistyped[field] = str(refusal)
            self._show_state()

    def _set(self, field: str, value: Any, typed_too: bool) -> None:
        options = self.source.options
        if getattr(options, field) != value and field in RENAMING:
            options = replace(options, columns=())
            if field == "sheet":
                options = replace(options, header_row=None, last_row=None)
        self._use(replace(options, **{field: value}), typed_too)

    def _change_column(self, field: str, given: Any) -> None:
        if field == "name":
            self._choose_column(given)
            self.table.scrollTo(
                self.table.cells.index(max(self.table.rowAt(0), 0), self.column_form.name.currentIndex())
            )
        else:
            self._use(self.source.options.with_columns({self._column: {field: value_of(field, given)}}), False)

    def _cell_chosen(self, cell: QModelIndex) -> None:
        if cell.isValid():
            self._choose_column(self.table.cells.columns[cell.column()].name)

    def _choose_column(self, name: str) -> None:
        self._column = name
        self._show_column(True)

    def _ask_for_kind(self, place: int) -> None:
        chosen = self.table.cells.columns[place]
        self._choose_column(chosen.name)
        menu, header = QMenu(self), self.table.horizontalHeader()
        for kind, text in KIND_NAMES.items():
            action = menu.addAction(text, partial(self._change_column, "kind", kind))
            action.setCheckable(True)
            action.setChecked(kind == chosen.kind)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(header.mapToGlobal(QPoint(max(header.sectionViewportPosition(place), 0), header.height())))

    def _take(self, fix: QuickFix) -> None:
        if isinstance(fix, ReadAgain) and fix.review:  # its choices are in this dialog
            (self.file_form.encoding if self.encodings.isVisible() else self.file_form.sheet).showPopup()
        elif isinstance(fix, ReadAgain):
            self._use(fix.source.options)

    def _use(self, options: ReadOptions, typed_too: bool = True) -> None:
        """`typed_too` rewrites the text boxes, which must not happen under the user's fingers."""
        source, earlier = replace(self.source, options=options), self.preview
        self.source = source
        if typed_too:
            self._mistyped.clear()
        self._jobs.start(
            self, f"Looking at {source.name}", lambda work: preview(source, work, earlier), self._show, self._failed
        )
        self.file_form.show_options(options, earlier, typed_too)
        self._show_column(typed_too)
        self._show_state()

    def _show(self, made: Preview) -> None:
        self.preview = made
        self.table.show_preview(made)
        self.raw.show_preview(made)
        self.encodings.show_spellings(made.spellings, made.found.encoding or made.source.options.encoding)
        names = made.table.names if made.table else ()
        if list(names) != self.column_form.name.values:
            self.column_form.name.offer((name, name) for name in names)
        if names and self._column not in names:
            self._column = names[0]
        if made.raw and not made.table:
            self.tabs.setCurrentIndex(1)
        self.file_form.show_options(self.source.options, made, False)
        self._show_column(not self.column_form.gap_marks.hasFocus())
        notes = made.table.notes if made.table else ()
        # The fix for a sample leads to this dialog.
        self.notes.show_notes(tuple(replace(note, fixes=()) if note.code == SAMPLED else note for note in notes))
        self._show_state()

    def _failed(self, reason: str) -> None:
        self._show(Preview(self.source, refusal=reason, sheets=self.preview.sheets if self.preview else ()))

    def _show_column(self, typed_too: bool) -> None:
        table = self.preview.table if self.preview else None
        self.column_form.setEnabled(table is not None)
        if table is not None and self._column in table:
            self.column_form.show_options(self.source.options.column(self._column), table[self._column], typed_too)

    def _show_state(self) -> None:
        made = None if self._jobs.running(self) else self.preview
        problem = next(iter(self._mistyped.values()), made.refusal if made else "")
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))
        # The whole of a long file may be readable where its first rows are not.
        self.open_button.setEnabled(not self._mistyped and (made is None or made.partial or not made.refusal))
        self.reset.setEnabled(self.source.options != ReadOptions(sheet=self.source.options.sheet))
        self.extent.setText(_extent(made) if made else "Reading…")
        self._enable_row_buttons()
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(False)  # Enter opens, whichever button was clicked last


def _extent(made: Preview) -> str:
    if made.table is None:
        return ""
    rows, columns = wording.count(len(made.table), "row"), wording.count(len(made.table.columns), "column")
    if made.source.more:
        return f"This is the first of {len(made.source.paths):,} files; the choices hold for all."
    if made.partial and (sample := made.source.options.sample_rows):
        return f"{columns}. These are the first {rows}; the sample of {sample:,} will be drawn from the whole file."
    if made.partial:
        return f"{columns}. These are the first {rows}; later ones may change a kind or add a note."
    return f"{rows}, {columns}"
