"""Finding cells in the table."""

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QWidget

from desktop.pages.data.live_table import LiveTable
from desktop.services.context import Context
from desktop.widgets.layouts import row
from desktop.widgets.text import ElidedLabel, button, tooltip
from engine.api.edits import Found, find
from engine.core import wording
from engine.core.notes import Note

PAUSE_MS = 250


class FindBar(QWidget):
    def __init__(self, context: Context, table: LiveTable) -> None:
        super().__init__()
        self._context, self._table = context, table
        self._found: Found | None = None
        self._note: Note | None = None
        self.box, self.count = (
            QLineEdit(placeholderText="Find in the table…", clearButtonEnabled=True),
            ElidedLabel("faint"),
        )
        self.box.setAccessibleName("Find in the table")
        self.box.setToolTip(tooltip("Finds numbers that equal it, and cells that contain it here or in the file."))
        self.box.setMaximumWidth(190)
        self.previous = button("▲", lambda: self._go(-1), "link", "The match before.")
        self.next = button("▼", lambda: self._go(1), "link", "The next match (Enter).")
        self.select = button("Select", self._select, "link", "Selects every row with a match.")
        self.previous.setAccessibleName("Previous match")
        self.next.setAccessibleName("Next match")
        self.setLayout(row(None, self.count, self.previous, self.next, self.select, self.box, spacing=4))
        self.pause = QTimer(self, interval=PAUSE_MS, singleShot=True)
        self.pause.timeout.connect(lambda: self._search(go=True))
        self.box.textChanged.connect(self._typed)
        self.box.returnPressed.connect(lambda: self._search(go=True) if self.pause.isActive() else self._go(1))
        context.document.table_opened.connect(self._forget_note)
        context.document.table_changed.connect(lambda: self._search(go=False))
        self._show(None, go=False)

    def focus(self) -> None:
        self.box.setFocus()
        self.box.selectAll()

    def show_cells_of(self, note: Note) -> None:
        """They stay marked through edits, until the last is mended or something else is sought."""
        self.box.clear()
        self._note = note
        self._search(go=True)
        self._table.setFocus()

    def _forget_note(self) -> None:
        self._note = None

    def _typed(self) -> None:
        self._note = None
        self.pause.start()

    def _search(self, go: bool) -> None:
        table, sought = self._context.document.table, self._note or self.box.text().strip()
        self.pause.stop()
        self._context.jobs.drop(self)
        self._show(None, go=False)
        if table is not None and sought:
            self._context.jobs.start(
                self, "Finding", lambda work: find(table, sought, work), lambda f: self._show(f, go)
            )

    def _show(self, found: Found | None, go: bool) -> None:
        if self._note and found and not found.count and not go:
            self._note = found = None
        self._found = found
        self.count.setText("" if found is None else wording.count(found.count, "cell") if found.count else "Not found")
        for each in (self.previous, self.next, self.select):
            each.setVisible(bool(found and found.count))
        self._table.cells.found = found.cells if found else {}
        self._table.viewport().update()
        if go:
            self._go(1, afresh=True)

    def _select(self) -> None:
        if self._found:
            self._context.document.select(self._found.rows)
            self._table.jump_to_selection()

    def _go(self, direction: int, afresh: bool = False) -> None:
        """Along each row and then down, in the order on screen, and round again from the other end."""
        found, table, here = self._found, self._table, self._table.currentIndex()
        if not found or not found.count:
            return
        if not table.in_order(found.rows).any():
            table.show_only_selected(False)
        rows = np.flatnonzero(table.in_order(found.rows))[::direction]

        def places(row: int) -> list[int]:
            return [place for place, hits in found.cells.items() if hits[table.cells.source_row(row)]][::direction]

        row, further = int(rows[0]), []
        if here.isValid() and not afresh:
            further = [place for place in places(here.row()) if (place - here.column()) * direction > 0]
            row = here.row() if further else int(rows[((rows - here.row()) * direction > 0).argmax()])
        cell = table.cells.index(row, (further or places(row))[0])
        table.selectionModel().setCurrentIndex(cell, table.selectionModel().SelectionFlag.ClearAndSelect)
        table.scrollTo(cell)
