"""A table view that stays quick with millions of rows, and beside a busy worker."""

import csv
import io
from collections.abc import Iterable, Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, Qt
from PySide6.QtGui import QGuiApplication, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyleOptionHeader, QTableView

from desktop.platform.region import for_spreadsheet
from engine.api.tables import as_spreadsheet_text
from engine.core.errors import InputError

Index = QModelIndex | QPersistentModelIndex
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
WRAP = Qt.TextFlag.TextWordWrap.value
COPY_ROLE = Qt.ItemDataRole.UserRole
MOST_CELLS_COPIED = 50_000


class _Header(QHeaderView):
    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        """As Qt's own, less the selection state, which it finds by visiting every row."""
        option = QStyleOptionHeader()
        self.initStyleOption(option)
        across = self.orientation() == Qt.Orientation.Horizontal
        text = str(self.model().headerData(section, self.orientation()) or "")
        if across and self.isSortIndicatorShown() and self.sortIndicatorSection() == section:
            text = ("▲ " if self.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder else "▼ ") + text
        option.rect = rect
        self.style().drawControl(QStyle.ControlElement.CE_HeaderSection, option, painter, self)
        inside = rect.adjusted(6, 0, -6, 0)
        painter.setPen((self.palette().text() if across else self.palette().placeholderText()).color())
        alignment = self.model().headerData(section, self.orientation(), Qt.ItemDataRole.TextAlignmentRole) or RIGHT
        shorten = self.fontMetrics().elidedText
        lines = (shorten(line, Qt.TextElideMode.ElideRight, inside.width()) for line in text.split("\n"))
        painter.drawText(inside, alignment, text if int(alignment) & WRAP else "\n".join(lines))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)  # see Grid.paintEvent


class GridView(QTableView):
    """Its model gives each cell's plain text under `COPY_ROLE`, and aligns only headings of numbers to the right."""

    def __init__(self) -> None:
        super().__init__(wordWrap=False, cornerButtonEnabled=False)
        self.setHorizontalHeader(_Header(Qt.Orientation.Horizontal, self))
        self.setVerticalHeader(_Header(Qt.Orientation.Vertical, self))
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)

    def paintEvent(self, event: QPaintEvent) -> None:
        # Passing through Python takes the interpreter lock once for the frame, not once for each call to the model.
        super().paintEvent(event)

    def copy_selection(self) -> None:
        for block in self.selectionModel().selection().toList()[:1]:
            self.copy_block(range(block.top(), block.bottom() + 1), range(block.left(), block.right() + 1))

    def copy_block(self, rows: Sequence[int], places: Sequence[int]) -> None:
        if len(rows) * len(places) > MOST_CELLS_COPIED:
            raise InputError(f"At most {MOST_CELLS_COPIED:,} cells can be copied at once; select fewer.")
        model = self.model()
        sides = {
            at: model.headerData(at, Qt.Orientation.Horizontal, Qt.ItemDataRole.TextAlignmentRole) for at in places
        }
        spell = {at: for_spreadsheet if side == RIGHT else str for at, side in sides.items()}
        copy_cells([spell[at](model.index(row, at).data(COPY_ROLE)) for at in places] for row in rows)


def copy_cells(rows: Iterable[Iterable[str]]) -> None:
    """To the clipboard, as a spreadsheet pastes them."""
    text = io.StringIO()
    csv.writer(text, "excel-tab", lineterminator="\n").writerows(map(as_spreadsheet_text, rows))
    QGuiApplication.clipboard().setText(text.getvalue())
