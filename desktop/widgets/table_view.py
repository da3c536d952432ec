"""A sortable view of an engine table. Only the cells on screen are ever turned into text."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QColor, QKeySequence, QShortcut

from desktop.services.context import Context
from desktop.widgets.grid import COPY_ROLE, LEFT, RIGHT, GridView, Index
from desktop.widgets.text import one_line, tooltip
from engine.api.tables import Column
from engine.core import wording

# Looking a role up on Qt's enum costs more than the rest of a call to `data`.
DISPLAY, ALIGNMENT, INK, PAPER, TIP = (
    int(getattr(Qt.ItemDataRole, f"{name}Role"))
    for name in ("Display", "TextAlignment", "Foreground", "Background", "ToolTip")
)
READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
EDITABLE = READ_ONLY | Qt.ItemFlag.ItemIsEditable
GAP = "–"
ROOT = QModelIndex()
NARROWEST, WIDEST = 56, 280
ROWS_MEASURED, COLUMNS_MEASURED = 30, 100
LONGEST_SHOWN, LONGEST_NUMBER = 400, 16


class _Model(QAbstractTableModel):
    """`order` holds the rows on show. `selection` is a mask of rows, and `found` has one for some columns."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.columns: Sequence[Column] = ()
        self.computed: Collection[str] = ()
        self.tinted: Collection[str] = ()
        self.order: np.ndarray | None = None
        self.selection: np.ndarray | None = None
        self.found: Mapping[int, np.ndarray] = {}
        self.editable = False
        self._appearance = context.appearance

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.order) if self.order is not None else len(self.columns[0]) if self.columns else 0

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return EDITABLE if self.editable else READ_ONLY

    def source_row(self, row: int) -> int:
        return row if self.order is None else int(self.order[row])

    def shown(self, row: int, column: Column) -> str:
        if column.kind == "number" and column.name in self.computed:
            value = float(column.data[self.source_row(row)])
            if column.name.startswith("effect_"):
                return ("+" if value > 0 else "") + wording.number(value, 3)
            if column.name.startswith("probability_"):
                return f"{value:.3f}"
            sample = column.data[:: 1 + len(column) // 1_000]
            return wording.number(value, 5, wording.are_years(np.fmin.reduce(sample), np.fmax.reduce(sample)))
        text = column.shown_at(self.source_row(row))
        if column.kind == "number" and len(text) > LONGEST_NUMBER and abs(value := float(text)) < 1e8:
            return f"{value:.10g}"  # 0.1 * 3 is 0.30000000000000004
        return one_line(text[:LONGEST_SHOWN]) or GAP

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role not in (DISPLAY, ALIGNMENT, INK, PAPER, TIP, COPY_ROLE):
            return None
        column = self.columns[index.column()]
        if role == DISPLAY:
            return self.shown(index.row(), column)
        if role == ALIGNMENT:
            return RIGHT if column.kind == "number" else LEFT
        if role == PAPER:
            row, theme = self.source_row(index.row()), self._appearance.theme
            if (hits := self.found.get(index.column())) is not None and hits[row]:
                return QColor(theme.warning_paper)
            selected = self.selection is not None and self.selection[row]
            return QColor(theme.highlight) if selected or column.name in self.tinted else None
        text = column.shown_at(self.source_row(index.row()))
        if role == INK:
            return None if text else QColor(self._appearance.theme.neutral)
        return tooltip(text[: 4 * LONGEST_SHOWN] or "A gap: there is no value here.") if role == TIP else text

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return str(self.source_row(section) + 1) if role == DISPLAY and section < self.rowCount() else None
        if section >= len(self.columns):
            return None
        column = self.columns[section]
        if role == ALIGNMENT:
            return RIGHT if column.kind == "number" else LEFT
        if role == TIP:
            about = f"{column.name}: {column.description}" if column.description else column.name
            return tooltip(f"{about} ({column.kind}). Click to sort, or press Alt+Down in a cell.")
        return one_line(column.name) if role == DISPLAY else None


class TableView(GridView):
    """Sorting changes only the order on screen, and each row keeps its number."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._jobs = context.jobs
        self.cells = _Model(context)
        self._sorted: np.ndarray | None = None
        self._rows: np.ndarray | None = None
        self.setModel(self.cells)
        header = self.horizontalHeader()
        header.setSectionsClickable(True)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sectionPressed.disconnect()  # a click sorts; it does not also select a million cells
        header.sortIndicatorChanged.connect(self._sort)
        QShortcut(QKeySequence("Alt+Down"), self, self._sort_by_current).setContext(Qt.ShortcutContext.WidgetShortcut)

    def show_columns(
        self,
        columns: Sequence[Column],
        computed: Collection[str] = (),
        tinted: Collection[str] = (),
        rows: np.ndarray | None = None,
        keep_sort: bool = False,
    ) -> None:
        """`computed` names a model's columns, which are tinted and rounded. `rows` are the only ones shown."""
        names, header = [each.name for each in columns], self.horizontalHeader()
        sorted_by, direction = self._sorted_by() if keep_sort else None, header.sortIndicatorOrder()
        same_layout = names == [each.name for each in self.cells.columns]
        scrolled = self.horizontalScrollBar().value() * same_layout
        self._sorted, self._rows = None, rows
        self.cells.beginResetModel()
        self.cells.columns, self.cells.order, self.cells.found = columns, rows, {}
        self.cells.computed, self.cells.tinted = computed, {*computed, *tinted}
        self.cells.endResetModel()
        self._point_at(-1)
        digits = len(str(len(columns[0]))) if columns else 1
        self.verticalHeader().setFixedWidth(self.fontMetrics().horizontalAdvance("0" * digits) + 16)
        self._fit_columns({})
        self.horizontalScrollBar().setValue(scrolled)
        self.scrollToTop()
        if sorted_by in names:
            header.setSortIndicator(names.index(sorted_by), direction)

    def _sorted_by(self) -> str | None:
        columns, place = self.cells.columns, self.horizontalHeader().sortIndicatorSection()
        return columns[place].name if 0 <= place < len(columns) else None

    def replace_columns(self, columns: Sequence[Column]) -> None:
        """With others that have the same rows. The order, the widths and the place on screen are kept."""
        old, names, sorted_by = self.cells.columns, [each.name for each in columns], self._sorted_by()
        if names == [each.name for each in old]:
            self.cells.columns = columns
            self.viewport().update()
            return
        widths = {each.name: self.columnWidth(place) for place, each in enumerate(old)}
        scrolled = [(bar, bar.value()) for bar in (self.horizontalScrollBar(), self.verticalScrollBar())]
        self.cells.beginResetModel()
        self.cells.columns, self.cells.found = columns, {}
        self.cells.endResetModel()
        self._fit_columns(widths)
        for bar, value in scrolled:
            bar.setValue(value)
        self._point_at(names.index(sorted_by) if sorted_by in names else -1)
        if sorted_by is not None and sorted_by not in names:
            self._reorder(None)

    def show_rows(self, rows: np.ndarray | None) -> None:
        """Only these, or all, in the present order."""
        self._rows = rows
        self._reorder(self._sorted)

    def _fit_columns(self, known: Mapping[str, int]) -> None:
        width_of = self.fontMetrics().horizontalAdvance
        for place, column in enumerate(self.cells.columns):
            width = known.get(column.name)
            if width is None:
                rows = range(min(self.cells.rowCount(), ROWS_MEASURED if known or place < COLUMNS_MEASURED else 1))
                texts = [f"▲ {one_line(column.name)}", *(self.cells.shown(row, column) for row in rows)]
                width = min(max(max(map(width_of, texts)) + 18, NARROWEST), WIDEST)
            self.setColumnWidth(place, width)
        self.updateGeometries()

    def _point_at(self, place: int) -> None:
        """Moves the heading's arrow without sorting."""
        header = self.horizontalHeader()
        header.blockSignals(True)
        header.setSortIndicator(place, header.sortIndicatorOrder() if place >= 0 else Qt.SortOrder.AscendingOrder)
        header.blockSignals(False)
        if place < 0:
            self._jobs.drop(self)

    def _sort_by_current(self) -> None:
        """As a click on its heading: up, then down, then as in the file."""
        header, place = self.horizontalHeader(), self.currentIndex().column()
        place = header.sortIndicatorSection() if place < 0 else place  # sorting leaves no cell current
        if place != header.sortIndicatorSection():
            header.setSortIndicator(place, Qt.SortOrder.AscendingOrder)
        elif header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder:
            header.setSortIndicator(place, Qt.SortOrder.DescendingOrder)
        else:
            header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)

    def _sort(self, place: int, direction: Qt.SortOrder) -> None:
        if place < 0:
            self._jobs.drop(self)
            self._reorder(None)
        else:
            column, descending = self.cells.columns[place], direction == Qt.SortOrder.DescendingOrder
            self._jobs.start(self, f"Sorting by {column.name}", lambda _: column.order(descending), self._reorder)

    def _reorder(self, order: np.ndarray | None) -> None:
        self._sorted = order
        if self._rows is not None:
            order = self._rows if order is None else order[np.isin(order, self._rows, kind="table")]
        self.selectionModel().clear()
        if self.cells.rowCount() == len(self.cells.columns[0] if order is None else order):
            self.cells.order = order
        else:
            scrolled = self.horizontalScrollBar().value()
            widths = {each.name: self.columnWidth(place) for place, each in enumerate(self.cells.columns)}
            self.cells.beginResetModel()
            self.cells.order = order
            self.cells.endResetModel()
            self._fit_columns(widths)
            self.horizontalScrollBar().setValue(scrolled)
        self.scrollToTop()
        self.viewport().update()
        self.verticalHeader().viewport().update()
