"""Joins a sheet whose lines stand for rows of the table to the shared selection."""

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QObject

from desktop.session.document import Document
from desktop.widgets.sheet_view import SheetView


class SheetLink(QObject):
    def __init__(self, document: Document, view: SheetView) -> None:
        super().__init__(view)
        self._document, self._view = document, view
        self._rows: tuple[int, ...] = ()
        self._busy = False
        view.selectionModel().selectionChanged.connect(self._select)
        document.selection_changed.connect(self._highlight)
        document.table_changed.connect(lambda: self.follow(()))

    def follow(self, rows: tuple[int, ...]) -> None:
        """`rows` are those of the table on show, one for each line."""
        self._rows = rows
        behaviours = SheetView.SelectionBehavior
        self._view.setSelectionBehavior(behaviours.SelectRows if rows else behaviours.SelectItems)
        self._highlight()

    def _select(self) -> None:
        if self._busy or not self._rows or (table := self._document.table) is None:
            return
        selection = np.zeros(len(table), bool)
        selection[[self._rows[index.row()] for index in self._view.selectedIndexes()]] = True
        self._busy = True
        self._document.select(selection if selection.any() else None)
        self._busy = False

    def _highlight(self) -> None:
        table, selection = self._document.table, self._document.selection
        if self._busy or not self._rows or table is None or max(self._rows) >= len(table):
            return
        lines, cells = QItemSelection(), self._view.cells
        for line, row in enumerate(self._rows):
            if selection is not None and selection[row]:
                lines.select(cells.index(line, 0), cells.index(line, cells.columnCount() - 1))
        self._busy = True
        self._view.selectionModel().select(lines, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._busy = False
