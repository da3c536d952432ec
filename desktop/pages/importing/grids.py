"""The import dialog's two views: the table as it would be read, and the file's rows as they are."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor, QFont

from desktop.services.appearance import Appearance
from desktop.widgets.grid import LEFT, RIGHT, GridView, Index
from desktop.widgets.table_view import ALIGNMENT, DISPLAY, GAP, INK, LONGEST_SHOWN, PAPER, ROOT, TIP
from desktop.widgets.text import one_line, tooltip
from engine.api.tables import Column, Preview

FONT = int(Qt.ItemDataRole.FontRole)
NARROWEST, WIDEST = 64, 220
ROWS_MEASURED, COLUMNS_MEASURED = 25, 40


class _Cells(QAbstractTableModel):
    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self.preview: Preview | None = None
        self.columns: Sequence[Column] = ()
        self.appearance = appearance

    def columns_of(self, preview: Preview) -> Sequence[Column]:
        raise NotImplementedError

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.columns[0]) if self.columns else 0

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)


class TableCells(_Cells):
    """Rows have the numbers that they have in the file. A cell that turned into a gap is tinted."""

    def columns_of(self, preview: Preview) -> Sequence[Column]:
        return preview.table.columns if preview.table else ()

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role not in (DISPLAY, ALIGNMENT, INK, PAPER, TIP):
            return None
        column, theme = self.columns[index.column()], self.appearance.theme
        if role == ALIGNMENT:
            return RIGHT if column.kind == "number" else LEFT
        text = column.text_at(index.row())
        if role == DISPLAY:
            return one_line(text[:LONGEST_SHOWN]) or GAP
        if role == INK:
            return None if text else QColor(theme.neutral)
        written = column.spelling()[index.row()].as_py() or ""
        if role == PAPER:
            return QColor(theme.warning_paper) if written and not text else None
        return tooltip(f"In the file: {written[:LONGEST_SHOWN]}" if written else "Empty in the file.")

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if orientation == Qt.Orientation.Vertical:
            known = role == DISPLAY and self.preview is not None and section < len(self.preview.rows)
            return str(self.preview.rows[section] + 1) if known and self.preview else None
        if section >= len(self.columns):
            return None
        column = self.columns[section]
        if role == ALIGNMENT:
            return RIGHT if column.kind == "number" else LEFT
        if role == TIP:
            return tooltip(f"{column.name}. Click to change its kind.")
        return f"{one_line(column.name)}\n{column.kind} ▾" if role == DISPLAY else None


class RawCells(_Cells):
    """The row of names is bold, and the rows that are left out are faint."""

    def columns_of(self, preview: Preview) -> Sequence[Column]:
        return preview.raw

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role in (DISPLAY, TIP):
            text = self.columns[index.column()].text_at(index.row())[:LONGEST_SHOWN]
            return one_line(text) if role == DISPLAY else tooltip(text)
        if role not in (INK, FONT) or self.preview is None:
            return None
        names, theme = index.row() + 1 == self.preview.found.header_row, self.appearance.theme
        if role == FONT:
            font = QFont()
            font.setBold(names)
            return font
        return None if names or index.row() in self.preview.rows else QColor(theme.neutral)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return str(section + 1) if role == DISPLAY else None
        if role == ALIGNMENT:
            return LEFT
        return self.columns[section].name if role == DISPLAY and section < len(self.columns) else None


class PreviewGrid(GridView):
    def __init__(self, cells: _Cells, name: str) -> None:
        super().__init__()
        self.cells = cells
        self.setModel(cells)
        self.setAccessibleName(name)
        self.setSelectionMode(GridView.SelectionMode.SingleSelection)
        self.verticalHeader().setFixedWidth(self.fontMetrics().horizontalAdvance("00000") + 16)

    def show_preview(self, preview: Preview) -> None:
        """The place on screen is kept, so that the effect of a choice can be seen."""
        scrolled = [(bar, bar.value()) for bar in (self.horizontalScrollBar(), self.verticalScrollBar())]
        cells = self.cells
        cells.beginResetModel()
        cells.preview, cells.columns = preview, cells.columns_of(preview)
        cells.endResetModel()
        for place, column in enumerate(cells.columns[:COLUMNS_MEASURED]):
            texts = [column.text_at(row)[:LONGEST_SHOWN] for row in range(min(len(column), ROWS_MEASURED))]
            texts += cells.headerData(place, Qt.Orientation.Horizontal).splitlines()
            widest = max(map(self.fontMetrics().horizontalAdvance, texts))
            self.setColumnWidth(place, min(max(widest + 24, NARROWEST), WIDEST))
        self.updateGeometries()
        for bar, value in scrolled:
            bar.setValue(value)
