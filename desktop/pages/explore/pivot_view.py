"""The cells of a pivot table. Only those on screen are ever turned into text."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics

from desktop.services.context import Context
from desktop.widgets.grid import LEFT, RIGHT, GridView, Index
from desktop.widgets.table_view import ALIGNMENT, DISPLAY, INK, PAPER, ROOT, TIP
from desktop.widgets.text import one_line, tooltip
from engine.api.edits import PivotText

FONT = int(Qt.ItemDataRole.FontRole)
NARROWEST, WIDEST, PADDING = 56, 280, 22
ROWS_MEASURED, LABELS_MEASURED, COLUMNS_MEASURED = 8, 150, 25


class _Model(QAbstractTableModel):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._appearance = context.appearance
        self.text: PivotText | None = None
        self.size = 0, 0
        self.bold = QFont()
        self.bold.setBold(True)

    def rowCount(self, parent: Index = ROOT) -> int:
        return self.size[0]

    def columnCount(self, parent: Index = ROOT) -> int:
        return self.size[1]

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if (text := self.text) is None or role not in (DISPLAY, ALIGNMENT, INK, PAPER, TIP, FONT):
            return None
        row, place, theme = index.row(), index.column(), self._appearance.theme
        if role == DISPLAY:
            return one_line(text.shown(row, place))
        if role == ALIGNMENT:
            return LEFT if place < text.stub else RIGHT
        if role == TIP:
            return tooltip(text.exact(row, place) or text.shown(row, place))
        if role == INK:
            return QColor(theme.faint_ink) if text.repeats(row, place) else None
        if not text.is_total(row, place):
            return None
        return self.bold if role == FONT else QColor(theme.window)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if (text := self.text) is None or orientation == Qt.Orientation.Vertical or section >= self.size[1]:
            return None
        if role == ALIGNMENT:
            return LEFT if section < text.stub else RIGHT
        if role == TIP:
            return tooltip("\n".join(filter(None, text.heading(section))))
        return "\n".join(map(one_line, text.heading(section))) if role == DISPLAY else None


class PivotView(GridView):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.cells = _Model(context)
        self.setModel(self.cells)
        self.verticalHeader().hide()
        self.setAccessibleName("Pivot table")

    def show_text(self, text: PivotText | None) -> None:
        self.cells.beginResetModel()
        self.cells.text, self.cells.size = text, (text.height, text.width) if text else (0, 0)
        self.cells.endResetModel()
        if text is None:
            return
        self.setAccessibleDescription(text.title)
        self.horizontalHeader().setFixedHeight(len(text.heading(0)) * self.fontMetrics().lineSpacing() + 10)
        width_of = QFontMetrics(self.cells.bold.resolve(self.font())).horizontalAdvance
        rows = {*range(0, text.height, max(text.height // ROWS_MEASURED, 1)), text.height - 1}

        def width(place: int) -> int:
            some = {*rows, *range(min(text.height, LABELS_MEASURED if place < text.stub else 0))}
            texts = {*text.heading(place), *(text.shown(row, place) for row in some)}
            return min(max(max(width_of(one_line(each)[:WIDEST]) for each in texts) + PADDING, NARROWEST), WIDEST)

        # Of many columns, the first stand for the rest, and the last hold the totals.
        measured = (place for place in range(text.width) if min(place, text.width - place) < COLUMNS_MEASURED)
        widths = {place: width(place) for place in measured}
        self.horizontalHeader().setDefaultSectionSize(max(widths[place] for place in widths if place >= text.stub))
        for place, pixels in widths.items():
            self.setColumnWidth(place, pixels)
        self.updateGeometries()

    def chosen_block(self) -> tuple[range, range] | tuple[None, None]:
        """The rows and the columns of the chosen cells, if there are several."""
        for block in self.selectionModel().selection().toList()[:1]:
            if block.width() * block.height() > 1:
                return range(block.top(), block.bottom() + 1), range(block.left(), block.right() + 1)
        return None, None
