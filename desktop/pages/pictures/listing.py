"""The list of pictures, with a heading over each section."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyledItemDelegate, QStyleOptionViewItem

from desktop.widgets.grid import Index
from desktop.widgets.text import tooltip
from engine.api.pictures import View

HEADING = Qt.ItemDataRole.UserRole


class _Headed(QStyledItemDelegate):
    """A heading is drawn on top of its first item, so that the keyboard never stops on it."""

    def sizeHint(self, option: Any, index: Index) -> QSize:
        return super().sizeHint(option, index) + QSize(0, self._room(option, index))

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        below: Any = QStyleOptionViewItem(option)
        below.rect = option.rect.adjusted(0, self._room(option, index), 0, 0)
        super().paint(painter, below, index)
        if heading := index.data(HEADING):
            painter.save()
            font = painter.font()
            font.setBold(True)
            painter.setFont(font)
            painter.setPen(option.palette.text().color())
            painter.drawText(option.rect.adjusted(0, 0, 0, -below.rect.height()), Qt.AlignmentFlag.AlignBottom, heading)
            painter.restore()

    def _room(self, option: Any, index: Index) -> int:
        return option.fontMetrics.height() + 5 * bool(index.row()) if index.data(HEADING) else 0


class PictureList(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Pictures")
        self.setProperty("look", "menu")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setItemDelegate(_Headed(self))

    def show_views(self, views: Sequence[View[Any]], current: int) -> None:
        """Without announcing a choice."""
        self.blockSignals(True)
        self.clear()
        for place, view in enumerate(views):
            item = QListWidgetItem(view.label, self)
            item.setToolTip(tooltip(view.help))
            item.setData(HEADING, view.section if place == 0 or view.section != views[place - 1].section else "")
        self.setCurrentRow(current)
        self.blockSignals(False)
