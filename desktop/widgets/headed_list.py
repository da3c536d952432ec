"""A list of rows in groups, in which a group's heading stays in view while its rows scroll."""

from PySide6.QtCore import QModelIndex, QPoint, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyleOptionViewItem, QTreeWidget, QTreeWidgetItem

from desktop.widgets.grid import Index

IS_HEADING = Qt.ItemDataRole.UserRole


class HeadedList(QTreeWidget):
    """The top line always shows a heading, in place of the row that has scrolled there."""

    def __init__(self, columns: int) -> None:
        super().__init__(columnCount=columns)
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setVerticalScrollMode(QTreeWidget.ScrollMode.ScrollPerItem)
        self.verticalScrollBar().valueChanged.connect(lambda: self.viewport().update())

    def make_heading(self, item: QTreeWidgetItem) -> None:
        item.setData(0, IS_HEADING, True)
        item.setFlags(Qt.ItemFlag.ItemIsEnabled)

    def _shown_for(self, index: Index) -> QModelIndex:
        row = index.row()
        if row == self.verticalScrollBar().value():
            while row > 0 and not self.model().index(row, 0).data(IS_HEADING):
                row -= 1
        return self.model().index(row, index.column())

    def indexAt(self, point: QPoint) -> QModelIndex:
        return self._shown_for(super().indexAt(point))

    def drawRow(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().drawRow(painter, option, self._shown_for(index))

    def scrollTo(self, index: Index, hint: QTreeWidget.ScrollHint = QTreeWidget.ScrollHint.EnsureVisible) -> None:
        super().scrollTo(index, hint)
        bar = self.verticalScrollBar()
        if index.row() == bar.value() and not self.model().index(index.row(), 0).data(IS_HEADING):
            bar.setValue(bar.value() - 1)
