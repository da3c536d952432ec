"""The steps taken so far. A click on one goes back, or forward, to just after it."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from desktop.pages.data import commands
from desktop.pages.importing import opening
from desktop.services import operations
from desktop.services.context import Context
from desktop.widgets.grid import Index
from desktop.widgets.layouts import column, row
from desktop.widgets.text import button, label, one_line, tooltip

LONGEST_TITLE = 120
PADDING_ACROSS, PADDING_DOWN = 20, 8


class _Wrapping(QStyledItemDelegate):
    """Qt measures wrapped text without the style sheet's padding, and then cuts off the last word."""

    def __init__(self, view: QListWidget) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        width = self._view.viewport().width() - PADDING_ACROSS
        area = option.fontMetrics.boundingRect(0, 0, width, 0, Qt.TextFlag.TextWordWrap, index.data())
        return QSize(width, area.height() + PADDING_DOWN)


class StepList(QWidget):
    manual = "cleaning.md#steps-and-models"

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.undo = button("Undo", lambda: commands.move(context, -1), help="Takes back the last step (Ctrl+Z).")
        self.redo = button("Redo", lambda: commands.move(context, 1), help="Takes the step again (Ctrl+Y).")
        self.list = QListWidget()
        self.list.setWordWrap(True)
        self.list.setItemDelegate(_Wrapping(self.list))
        self.list.setAccessibleName("Steps")
        self.list.setProperty("look", "menu")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.list.clicked.connect(self._go)
        self.list.activated.connect(self._go)
        self.list.doubleClicked.connect(lambda index: None if index.row() else self._change_reading())
        help = "Shows how the file was read. Your steps are taken again on the new reading."
        self.reading = button("Change how it was read…", self._change_reading, "link", help=help)
        help = "Reads the file as it is now, and takes every step again (F5)."
        self.reload = button("Reload", context.messages.reload_sought.emit, "link", help=help)
        heading = row((label("Steps", "heading"), 1), self.undo, self.redo)
        self.setLayout(column(heading, (self.list, 1), row(self.reading, None, self.reload), margin=4))
        context.document.table_changed.connect(self._refill)
        context.appearance.changed.connect(self._refill)

    def _go(self) -> None:
        operations.go_to_step(self._context, self.list.currentRow())

    def _change_reading(self) -> None:
        opening.review_open_table(self._context, self)

    def _refill(self) -> None:
        history = self._context.document.history
        if history is None:
            return
        self.list.clear()
        source = history.source.source
        lines = filter(None, [f"Open {history.source.name}", source.summary if source else ""])
        QListWidgetItem("\u2028".join(map(one_line, lines)), self.list)
        self.reading.setEnabled(source is not None)
        self.reload.setEnabled(bool(source and source.path))
        for number, (step, note) in enumerate(zip(history.steps, history.notes, strict=True), 1):
            title = one_line(step.title)
            shown = title if len(title) <= LONGEST_TITLE else f"{title[: LONGEST_TITLE - 1]}…"
            item = QListWidgetItem(f"{number}. {shown}", self.list)
            item.setToolTip(tooltip(f"{title}\n{note}"))
            if number > history.position:
                font = item.font()
                font.setStrikeOut(True)
                item.setFont(font)
                item.setForeground(QColor(self._context.appearance.theme.faint_ink))
        self.list.setCurrentRow(history.position)
        self.undo.setEnabled(self._context.document.can_move(-1))
        self.redo.setEnabled(self._context.document.can_move(1))
