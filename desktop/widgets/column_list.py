"""The table's columns, each with its kind, its gaps, its role and a mini-histogram."""

import json
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import (
    QAbstractListModel,
    QItemSelectionModel,
    QMimeData,
    QModelIndex,
    QPoint,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import (
    QApplication,
    QLineEdit,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from desktop.services.context import Context
from desktop.widgets.controls import Choice
from desktop.widgets.grid import LEFT, Index
from desktop.widgets.layouts import column
from desktop.widgets.table_view import DISPLAY, ROOT, TIP
from desktop.widgets.text import label, named, one_line, tooltip
from engine.api.tables import Summary, summary_of
from engine.core import wording

SPARK_WIDTH = 46
PADDING = 6
DRAGGED = "application/x-fitscope-columns"


def dragged_columns(data: QMimeData) -> list[str]:
    """They may come from another window, whose table has other columns."""
    try:
        names = json.loads(bytes(data.data(DRAGGED).data()))
    except ValueError:
        return []
    return [name for name in names if isinstance(name, str)] if isinstance(names, list) else []


class _Model(QAbstractListModel):
    summaries: list[Summary] = []  # noqa: RUF012  (replaced whole, never changed)

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.summaries)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsDragEnabled

    def mimeTypes(self) -> list[str]:
        return [DRAGGED]

    def mimeData(self, indexes: Sequence[QModelIndex]) -> QMimeData:
        data, rows = QMimeData(), sorted(index.row() for index in indexes)
        data.setData(DRAGGED, json.dumps([self.summaries[row].name for row in rows]).encode())
        return data

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        summary = self.summaries[index.row()]
        if role == TIP:
            facts = (f"{name}: {value}" for name, value in summary.facts())
            return tooltip("\n".join(filter(None, [summary.name, summary.description, *facts])))
        return summary.name if role == DISPLAY else None


class _Delegate(QStyledItemDelegate):
    def __init__(self, context: Context, model: _Model) -> None:
        super().__init__(model)
        self._context, self._model = context, model

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(120, 2 * option.fontMetrics.height() + 10)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        summary, theme = self._model.summaries[index.row()], self._context.appearance.theme
        role = self._context.document.roles.get(summary.name, "")
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(theme.highlight))
        area = QRectF(option.rect).adjusted(PADDING, 4, -PADDING, -4)
        half = area.height() / 2

        font = QFont(option.font)
        font.setBold(role == "target")
        top = area.adjusted(0, 0, -SPARK_WIDTH - 4, -half)
        self._write(painter, top, one_line(summary.name), font, theme.ink)
        beside = top.adjusted(painter.fontMetrics().horizontalAdvance(f"{summary.name}  "), 0, 0, 0)
        gaps = wording.count(summary.gaps, "gap") if summary.gaps else ""
        font = QFont(option.font)
        font.setPointSizeF(font.pointSizeF() * 0.9)
        if beside.width() > SPARK_WIDTH / 2:
            self._write(painter, beside, one_line(summary.gloss), font, theme.faint_ink, Qt.TextElideMode.ElideRight)
        self._write(
            painter,
            area.adjusted(0, half, 0, 0),
            " · ".join(filter(None, [summary.kind, gaps, role])),
            font,
            theme.faint_ink,
        )

        step = SPARK_WIDTH / max(len(summary.spark), 4)
        for place, share in enumerate(summary.spark):
            height = max(share * half, 1.0 if share else 0.0)
            bar = QRectF(area.right() - SPARK_WIDTH + place * step, area.top() + half - height, step - 1, height)
            painter.fillRect(bar, QColor(theme.neutral if role == "left out" else theme.accent))
        painter.restore()

    def _write(
        self,
        painter: QPainter,
        area: QRectF,
        text: str,
        font: QFont,
        colour: str,
        cut: Qt.TextElideMode = Qt.TextElideMode.ElideMiddle,
    ) -> None:
        painter.setFont(font)
        painter.setPen(QColor(colour))
        painter.drawText(area, LEFT, painter.fontMetrics().elidedText(text, cut, int(area.width())))


class ColumnList(QWidget):
    menu_asked = Signal(str, QPoint)

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._document = context.document
        self._following = False
        self.tables = Choice()
        self.tables.setAccessibleName("Open tables")
        self.search = named(QLineEdit(placeholderText="Find a column…", clearButtonEnabled=True), "Find a column")
        self.items = _Model(self)
        self.list = QListView(uniformItemSizes=True)
        self.list.setAccessibleName("Columns")
        self.list.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.list.setModel(self.items)
        self.list.setDragDropMode(QListView.DragDropMode.DragOnly)
        self.list.setItemDelegate(_Delegate(context, self.items))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        layout = column(
            self.tables, self.search, (self.list, 1), label("Ctrl-click for several, or drag.", "help", wrap=True)
        )
        layout.setContentsMargins(8, 10, 2, 8)
        self.setLayout(layout)
        self.setMinimumWidth(160)

        self.tables.activated.connect(self._switch)
        self.search.textChanged.connect(self._refill)
        self.list.selectionModel().selectionChanged.connect(self._selected)
        self.list.clicked.connect(self._choose)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.customContextMenuRequested.connect(self._ask_for_menu)
        self._document.table_opened.connect(self.search.clear)
        self._document.table_changed.connect(self._refill)
        self._document.column_chosen.connect(self._follow)
        self._document.roles_changed.connect(self.list.viewport().update)

    def _switch(self) -> None:
        if self.tables.value is not self._document.history:
            self._document.switch_to(self.tables.value)

    def _ask_for_menu(self, at: QPoint) -> None:
        if (index := self.list.indexAt(at)).isValid():
            self.menu_asked.emit(self.items.summaries[index.row()].name, self.list.viewport().mapToGlobal(at))

    def _refill(self) -> None:
        if table := self._document.table:
            sought = self.search.text().strip().casefold()
            self.tables.offer(((each, each.table.name) for each in self._document.histories), self._document.history)
            self.tables.setToolTip(tooltip(f"{table.name}\nEvery table that you open is listed here."))
            self.items.beginResetModel()
            found = (each for each in table.columns if sought in f"{each.name}\n{each.description}".casefold())
            self.items.summaries = list(map(summary_of, found))
            self.items.endResetModel()
            self._follow()

    def _selected(self) -> None:
        """With the mouse, only a whole click chooses: a press may begin a drag."""
        if not QApplication.mouseButtons() & Qt.MouseButton.LeftButton:
            self._choose()

    def _choose(self, *_: object) -> None:
        if self._following:
            return
        listed = [summary.name for summary in self.items.summaries]
        marked = [listed[index.row()] for index in self.list.selectionModel().selectedIndexes()]
        # Columns picked during an earlier search stay picked while more are added.
        adding = QApplication.keyboardModifiers() & Qt.KeyboardModifier.ControlModifier
        dropped = set(listed if adding else self._document.chosen_columns) - set(marked)
        kept = [name for name in self._document.chosen_columns if name not in dropped]
        self._document.choose_columns(list(dict.fromkeys(kept + marked)) or [self._document.column])

    def _follow(self) -> None:
        places = {summary.name: place for place, summary in enumerate(self.items.summaries)}
        wanted = [self.items.index(places[name]) for name in self._document.chosen_columns if name in places]
        marks = self.list.selectionModel()
        if set(wanted) != set(marks.selectedIndexes()):
            self._following = True
            marks.clearSelection()
            for index in wanted:
                marks.setCurrentIndex(index, QItemSelectionModel.SelectionFlag.Select)
            self._following = False
