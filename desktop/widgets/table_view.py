"""A sortable view of an engine table. Only the cells on screen are ever turned into text."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QColor

from desktop.context import Context
from desktop.widgets.grid import COPY_ROLE, LEFT, RIGHT, Grid, Index
from desktop.widgets.text import one_line, tooltip
from engine import wording
from engine.tables.column import Column

# Looking a role up on Qt's enum costs more than the rest of a call to `data`.
DISPLAY, ALIGNMENT, INK, PAPER, TIP = (
    int(getattr(Qt.ItemDataRole, f"{name}Role"))
    for name in ("Display", "TextAlignment", "Foreground", "Background", "ToolTip")
)
GAP = "–"
ROOT = QModelIndex()
NARROWEST, WIDEST = 56, 280
ROWS_MEASURED, COLUMNS_MEASURED = 30, 100
LONGEST_SHOWN = 400


class _Model(QAbstractTableModel):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.columns: Sequence[Column] = ()
        self.computed: Collection[str] = ()
        self.order: np.ndarray | None = None
        self._appearance = context.appearance

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.columns[0]) if self.columns else 0

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def source_row(self, row: int) -> int:
        return row if self.order is None else int(self.order[row])

    def shown(self, row: int, column: Column) -> str:
        if column.kind == "number" and column.name in self.computed:
            value = float(column.data[self.source_row(row)])
            return f"{value:.3f}" if column.name.startswith("probability_") else wording.number(value, 5)
        return one_line(column.text_at(self.source_row(row))[:LONGEST_SHOWN]) or GAP

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role not in (DISPLAY, ALIGNMENT, INK, PAPER, TIP, COPY_ROLE):
            return None
        column = self.columns[index.column()]
        if role == DISPLAY:
            return self.shown(index.row(), column)
        if role == ALIGNMENT:
            return RIGHT if column.kind == "number" else LEFT
        if role == PAPER:
            return QColor(self._appearance.theme.highlight) if column.name in self.computed else None
        text = column.text_at(self.source_row(index.row()))
        if role == INK:
            return None if text else QColor(self._appearance.theme.neutral)
        return tooltip(text[: 4 * LONGEST_SHOWN] or "A gap: there is no value here.") if role == TIP else text

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return str(self.source_row(section) + 1) if role == DISPLAY else None
        if section >= len(self.columns):
            return None
        column = self.columns[section]
        if role == ALIGNMENT:
            return RIGHT if column.kind == "number" else LEFT
        if role == TIP:
            return tooltip(f"{column.name} ({column.kind}). Click to sort.")
        return one_line(column.name) if role == DISPLAY else None


class TableView(Grid):
    """Sorting changes only the order on screen, and each row keeps its number."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._jobs = context.jobs
        self.cells = _Model(context)
        self.setModel(self.cells)
        header = self.horizontalHeader()
        header.setSectionsClickable(True)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sectionPressed.disconnect()  # a click sorts; it does not also select a million cells
        header.sortIndicatorChanged.connect(self._sort)

    def show_columns(self, columns: Sequence[Column], computed: Collection[str] = ()) -> None:
        """`computed` names the columns that a model made, which are tinted and rounded."""
        same_layout = [each.name for each in columns] == [each.name for each in self.cells.columns]
        scrolled = self.horizontalScrollBar().value() * same_layout
        self.cells.beginResetModel()
        self.cells.columns, self.cells.computed, self.cells.order = columns, computed, None
        self.cells.endResetModel()
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._jobs.drop(self)
        width_of = self.fontMetrics().horizontalAdvance
        self.verticalHeader().setFixedWidth(width_of("0" * len(str(self.cells.rowCount()))) + 16)
        for place, column in enumerate(columns):
            rows = range(min(len(column), ROWS_MEASURED if place < COLUMNS_MEASURED else 1))
            widest = max(
                map(width_of, [f"▲ {one_line(column.name)}", *(self.cells.shown(row, column) for row in rows)])
            )
            self.setColumnWidth(place, min(max(widest + 18, NARROWEST), WIDEST))
        self.horizontalScrollBar().setValue(scrolled)
        self.scrollToTop()

    def _sort(self, place: int, direction: Qt.SortOrder) -> None:
        if place < 0:
            self._jobs.drop(self)
            self._reorder(None)
        else:
            column, descending = self.cells.columns[place], direction == Qt.SortOrder.DescendingOrder
            self._jobs.start(self, f"Sorting by {column.name}", lambda _: column.order(descending), self._reorder)

    def _reorder(self, order: np.ndarray | None) -> None:
        self.cells.order = order
        self.clearSelection()
        self.scrollToTop()
        self.viewport().update()
        self.verticalHeader().viewport().update()
