"""A picture that is a small table."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import count
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QResizeEvent

from desktop.platform.region import for_spreadsheet
from desktop.widgets.grid import COPY_ROLE, LEFT, RIGHT, WRAP, GridView, Index, copy_cells
from desktop.widgets.table_view import ALIGNMENT, DISPLAY, ROOT, TIP
from desktop.widgets.text import one_line, tooltip
from engine.core import wording
from engine.core.charts import Sheet

WIDEST, NARROWEST_WRAPPED, PADDING = 480, 130, 20
ROWS_MEASURED = 50
# Sets a level in under its column, as a journal does.
INDENT = "\u2003"
LONG_WORD = re.compile(r"\S{21,}")


def wrappable(text: str) -> str:
    """Qt breaks lines at spaces, which a long_name_like_this lacks."""
    return LONG_WORD.sub(lambda word: word[0].replace("_", "_\u200b"), text)


def _whole(cell: str | float) -> str:
    return cell if isinstance(cell, str) else "" if cell != cell else wording.exact(cell)


def _copied(cell: str | float, place: int) -> str:
    """After the first column, text such as 0.034 is a number that has been rounded."""
    return cell if isinstance(cell, str) and place == 0 else for_spreadsheet(_whole(cell))


class _Model(QAbstractTableModel):
    sheet = Sheet("", (), ())
    years: Sequence[bool] = ()

    def text(self, row: int, place: int) -> str:
        cell = self.sheet.rows[row][place]
        indent = INDENT if isinstance(cell, str) and cell.startswith(INDENT) else ""
        return indent + wrappable(wording.cell(cell, self.years[place]))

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
        if role == DISPLAY:
            return self.text(index.row(), index.column())
        return _whole(cell) if role == COPY_ROLE else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        sheet = self.sheet
        if orientation == Qt.Orientation.Vertical or section >= len(sheet.headings):
            return None
        if role == ALIGNMENT:
            side = LEFT if not sheet.rows or isinstance(sheet.rows[0][section], str) else RIGHT
            return int(side) | WRAP
        if role == TIP and sheet.hints:
            return tooltip(sheet.hints[section])
        return one_line(sheet.headings[section]) if role == DISPLAY else None


class SheetView(GridView):
    def __init__(self) -> None:
        super().__init__()
        self.cells = _Model()
        self._widths: list[tuple[int, int]] = []
        self.setModel(self.cells)
        self.setWordWrap(True)
        self.verticalHeader().hide()
        self.setVerticalScrollMode(GridView.ScrollMode.ScrollPerPixel)
        self.verticalScrollBar().valueChanged.connect(self._fit_rows_in_view)
        self._resizing = False
        self.horizontalHeader().sectionResized.connect(self._fit_rows_in_view)

    def show_sheet(self, sheet: Sheet) -> None:
        self.cells.beginResetModel()
        self.cells.sheet, self.cells.years = sheet, wording.year_columns(sheet.headings, sheet.rows)
        self.cells.endResetModel()
        self.setAccessibleName(sheet.title)
        self._widths = [self._measured(place) for place in range(len(sheet.headings))]
        self._fit_columns()

    def _measured(self, place: int) -> tuple[int, int]:
        """The least width of a column, and the width that it would like. Only words can wrap."""
        sheet, advance = self.cells.sheet, self.fontMetrics().horizontalAdvance
        texts = [self.cells.text(row, place) for row in range(min(len(sheet.rows), ROWS_MEASURED))]
        heading = min(advance(one_line(sheet.headings[place])) + PADDING, WIDEST)
        liked = max([heading, *(advance(text) + PADDING for text in texts)])
        wordy = bool(sheet.rows) and isinstance(sheet.rows[0][place], str)
        word = max((advance(each) + PADDING for each in sheet.headings[place].split()), default=0)
        return max(min(liked, NARROWEST_WRAPPED), min(word, heading)) if wordy else liked, liked

    def _fit_columns(self) -> None:
        """The widest columns of words give way, so that the last column stays in view."""
        room = self.maximumViewportSize().width() - self.verticalScrollBar().sizeHint().width()

        def widths(most: int) -> list[int]:
            return [max(least, min(liked, most)) for least, liked in self._widths]

        most = bisect_right(range(room), room, key=lambda most: sum(widths(most))) - 1
        self._resizing = True
        # If it must scroll whatever is done, nothing is gained by wrapping much.
        for place, width in enumerate(widths(most if most >= 0 else WIDEST)):
            self.setColumnWidth(place, width)
        self._resizing = False
        self._fit_headings()
        self._fit_rows_in_view()

    def _fit_headings(self) -> None:
        """Room for the lines of those that wrap."""
        header, metrics = self.horizontalHeader(), self.fontMetrics()
        heights = (
            metrics.boundingRect(0, 0, self.columnWidth(place) - PADDING + 1, 0, WRAP, one_line(heading)).height()
            for place, heading in enumerate(self.cells.sheet.headings)
        )
        header.setFixedHeight(header.sizeHint().height() + max(max(heights, default=0) - metrics.height(), 0))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit_columns()
        else:
            self._fit_rows_in_view()

    def _fit_rows_in_view(self, *_: int) -> None:
        """Qt would measure every row at each change of width, which takes seconds for a tree's rules."""
        if self._resizing:
            return
        row = max(self.rowAt(0), 0)
        while row < self.cells.rowCount() and self.rowViewportPosition(row) < self.viewport().height():
            usual = self.verticalHeader().defaultSectionSize()
            self.setRowHeight(row, max(self.sizeHintForRow(row) + 4, usual))
            row += 1

    def copy_all(self) -> None:
        sheet = self.cells.sheet
        copy_cells([sheet.headings, *(map(_copied, row, count()) for row in sheet.rows)])
