"""The open table on the Data page: its cells can be edited, and its rows follow and set the selection."""

from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPalette
from PySide6.QtWidgets import QLineEdit, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from desktop.services import operations
from desktop.services.context import Context
from desktop.widgets.grid import COPY_ROLE, Index
from desktop.widgets.table_view import TableView
from desktop.widgets.text import one_line
from engine.api.edits import EditCell, same_rows
from engine.api.tables import Table

CONTROL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


def _lost_text(cell: Any) -> str:
    """What the file has at a gap that was found."""
    cells = cell.model()
    column, row, hits = cells.columns[cell.column()], cells.source_row(cell.row()), cells.found.get(cell.column())
    lost = hits is not None and hits[row] and column.cells is not None and not column.text_at(row)
    return (column.cells[row].as_py() or "") if lost else ""


class _CellEditor(QStyledItemDelegate):
    typed = Signal(object, str)

    def initStyleOption(self, option: Any, index: Index) -> None:
        super().initStyleOption(option, index)
        if text := _lost_text(index):
            option.text, option.palette = one_line(text), QPalette()
            option.font.setItalic(True)

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        return QLineEdit(parent, maxLength=2**30)

    def setEditorData(self, editor: Any, index: Index) -> None:
        editor.setText(index.data(COPY_ROLE))

    def setModelData(self, editor: Any, model: Any, index: Index) -> None:
        if editor.isModified() and editor.text() != index.data(COPY_ROLE):
            editor.setModified(False)
            self.typed.emit(index, editor.text())


class LiveTable(TableView):
    """Rows are selected by their numbers, so that a click in a cell never loses a selection made in a picture."""

    narrowed = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._context, self._document = context, context.document
        self._table: Table | None = None
        self._anchor, self._adding = 0, True
        self._before: np.ndarray | None = None
        self._selecting = self.only_selected = False
        self.cells.editable = True
        editor = _CellEditor(self)
        editor.typed.connect(self._set_cell)
        self.setItemDelegate(editor)
        self.verticalHeader().viewport().installEventFilter(self)
        self.verticalHeader().setCursor(Qt.CursorShape.PointingHandCursor)
        self._document.table_opened.connect(self._forget)
        self._document.table_changed.connect(self._show_table)
        self._document.selection_changed.connect(self._follow)

    def show_only_selected(self, only: bool) -> None:
        selection = self._document.selection
        self.only_selected = only and selection is not None
        self.show_rows(np.flatnonzero(selection) if only and selection is not None else None)
        self.narrowed.emit()

    def jump_to_selection(self) -> None:
        if (selection := self._document.selection) is not None:
            self.scrollTo(
                self.cells.index(int(self.in_order(selection).argmax()), max(self.columnAt(0), 0)),
                self.ScrollHint.PositionAtTop,
            )

    def in_order(self, rows: np.ndarray) -> np.ndarray:
        """A mask of the table's rows, as one of the rows on show."""
        return rows if self.cells.order is None else rows[self.cells.order]

    def select_rows_of_cells(self) -> None:
        for block in self.selectionModel().selection().toList()[:1]:
            self._before, self._adding = None, True
            self._select_between(block.top(), block.bottom())

    def copy_selection(self) -> None:
        """The chosen cells or, without any, the selected rows."""
        selection = self._document.selection
        if selection is None or self.selectionModel().hasSelection():
            super().copy_selection()
        else:
            self.copy_block(np.flatnonzero(self.in_order(selection)).tolist(), range(self.cells.columnCount()))

    def _forget(self) -> None:
        self._table = None

    def _show_table(self) -> None:
        old, table = self._table, self._document.table
        self._table, self.cells.selection = table, self._document.selection
        if table is not None and old is not None and same_rows(old, table):
            self.replace_columns(table.columns)
        elif table is not None:
            self.only_selected, self._anchor = False, 0
            self.show_columns(table.columns, keep_sort=old is not None)
            self.narrowed.emit()

    def _follow(self) -> None:
        self.cells.selection = self._document.selection
        # Clicks in the table leave the rows on show alone, or they would vanish from under the pointer.
        if self.only_selected and (self.cells.selection is None or not self._selecting):
            self.show_only_selected(True)
        elif not self._selecting and not self.isVisible():
            self.jump_to_selection()
        self.viewport().update()

    def _set_cell(self, index: Index, text: str) -> None:
        name = self.cells.columns[index.column()].name
        operations.apply_step(self._context, EditCell(name, self.cells.source_row(index.row()), text))

    def _select_between(self, one: int, other: int) -> None:
        rows = np.zeros(len(self.cells.columns[0]), bool) if self._before is None else self._before.copy()
        span = slice(min(one, other), max(one, other) + 1)
        rows[span if self.cells.order is None else self.cells.order[span]] = self._adding
        self.clearSelection()
        self._selecting = True
        self._document.select(rows)
        self._selecting = False

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is not self.verticalHeader().viewport() or not isinstance(event, QMouseEvent):
            return super().eventFilter(watched, event)
        height = round(event.position().y())
        if event.type() == QEvent.Type.MouseButtonPress and event.button() == Qt.MouseButton.LeftButton:
            if (row := self.rowAt(height)) >= 0:
                self._press(row, event.modifiers())
        elif event.type() == QEvent.Type.MouseMove and event.buttons() & Qt.MouseButton.LeftButton:
            row = self.rowAt(height)
            row = row if row >= 0 else 0 if height < 0 else self.cells.rowCount() - 1
            self._select_between(self._anchor, row)
            self.scrollTo(self.cells.index(row, max(self.columnAt(0), 0)))
        return True

    def _press(self, row: int, keys: Qt.KeyboardModifier) -> None:
        self.setFocus()
        self._before = self._document.selection if keys & CONTROL else None
        self._adding = self._before is None or not self._before[self.cells.source_row(row)]
        self._anchor = self._anchor if keys & SHIFT else row
        self._select_between(self._anchor, row)

    def focusInEvent(self, event: QFocusEvent) -> None:
        # Left to itself, Qt goes to the first cell, which scrolls away from a selection and chooses another column.
        table, clicked = self._document.table, event.reason() == Qt.FocusReason.MouseFocusReason
        if table and table is self._table and not clicked and not self.currentIndex().isValid():
            cell = self.cells.index(max(self.rowAt(0), 0), table.names.index(self._document.column))
            self.selectionModel().setCurrentIndex(cell, self.selectionModel().SelectionFlag.NoUpdate)
        super().focusInEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        cell = self.currentIndex()
        if event.key() == Qt.Key.Key_Space and event.modifiers() & SHIFT:
            self.select_rows_of_cells()
        elif event.key() == Qt.Key.Key_Delete and self.selectionModel().isSelected(cell):
            if cell.data(COPY_ROLE) or _lost_text(cell):
                self._set_cell(cell, "")
        else:
            super().keyPressEvent(event)
