"""A picture that is a small table."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QResizeEvent

from desktop.widgets.grid import COPY_ROLE, LEFT, RIGHT, GridView, Index, copy_cells
from desktop.widgets.table_view import ALIGNMENT, DISPLAY, ROOT, TIP
from desktop.widgets.text import one_line, tooltip
from engine.core import wording
from engine.core.charts import Sheet

WIDEST = 340
ROWS_MEASURED = 50


def _whole(cell: str | float) -> str:
    return cell if isinstance(cell, str) else "" if cell != cell else wording.exact(cell)


class _Model(QAbstractTableModel):
    sheet = Sheet("", (), ())

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.sheet.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.sheet.headings)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        cell = self.sheet.rows[index.row()][index.column()]
        if role == ALIGNMENT:
            return LEFT if isinstance(cell, str) else RIGHT
        if role == TIP:
            return tooltip(_whole(cell))
        return wording.cell(cell) if role == DISPLAY else _whole(cell) if role == COPY_ROLE else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        sheet = self.sheet
        if orientation == Qt.Orientation.Vertical or section >= len(sheet.headings):
            return None
        if role == ALIGNMENT:
            return LEFT if not sheet.rows or isinstance(sheet.rows[0][section], str) else RIGHT
        if role == TIP and sheet.hints:
            return tooltip(sheet.hints[section])
        return one_line(sheet.headings[section]) if role == DISPLAY else None


class SheetView(GridView):
    def __init__(self) -> None:
        super().__init__()
        self.cells = _Model()
        self.setModel(self.cells)
        self.verticalHeader().hide()
        self.setVerticalScrollMode(GridView.ScrollMode.ScrollPerPixel)
        self.verticalScrollBar().valueChanged.connect(self._fit_rows_in_view)
        self.horizontalHeader().sectionResized.connect(self._fit_rows_in_view)

    def show_sheet(self, sheet: Sheet) -> None:
        self.cells.beginResetModel()
        self.cells.sheet = sheet
        self.cells.endResetModel()
        self.setAccessibleName(sheet.title)
        # A last column of words takes the room that is left, and wraps.
        wordy = bool(sheet.rows) and isinstance(sheet.rows[0][-1], str)
        self.horizontalHeader().setStretchLastSection(False)
        for place, heading in enumerate(sheet.headings):
            texts = [heading, *(wording.cell(row[place]) for row in sheet.rows[:ROWS_MEASURED])]
            widest = max(map(self.fontMetrics().horizontalAdvance, texts)) + 20
            self.setColumnWidth(place, min(widest, 160 if wordy and place == len(sheet.headings) - 1 else WIDEST))
        self.horizontalHeader().setStretchLastSection(wordy)
        self.setWordWrap(wordy)
        self._fit_rows_in_view()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_rows_in_view()

    def _fit_rows_in_view(self, *_: int) -> None:
        """Qt would measure every row at each change of width, which takes seconds for a tree's rules."""
        row = max(self.rowAt(0), 0)
        while row < self.cells.rowCount() and self.rowViewportPosition(row) < self.viewport().height():
            usual = self.verticalHeader().defaultSectionSize()
            self.setRowHeight(row, max(self.sizeHintForRow(row) + 4, usual) if self.wordWrap() else usual)
            row += 1

    def copy_all(self) -> None:
        sheet = self.cells.sheet
        copy_cells([sheet.headings, *(map(_whole, row) for row in sheet.rows)])
