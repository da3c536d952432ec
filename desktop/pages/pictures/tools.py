"""The strip above a chart that joins it to the shared selection."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QButtonGroup, QMenu, QPushButton, QWidget

from desktop.pages.data import commands
from desktop.plots.chart_view import ChartView
from desktop.plots.linking import selectable
from desktop.plots.selector import Tool
from desktop.services.context import Context
from desktop.widgets.layouts import row
from desktop.widgets.text import ElidedLabel, button
from engine.api.edits import same_rows
from engine.core import wording
from engine.core.charts import Branches, Chart

KEYS_HELP = "Shift adds to the selection; Ctrl adds rows or takes them away."
TOOLS: dict[Tool, str] = {
    "move": f"Drag to move the picture. Click a point, a bar or a cell to select its rows. {KEYS_HELP}",
    "rectangle": f"Drag a rectangle around the rows to select. {KEYS_HELP}",
    "lasso": f"Draw a line around the rows to select. {KEYS_HELP}",
}
HINT = "Click or draw to select rows."
TREE_HINT = "Click a box to fold or unfold it, and point at it for its whole rule."
OTHER_ROWS = "These are not the rows of the table on show, so they cannot be selected."


class PlotTools(QWidget):
    def __init__(self, context: Context, view: ChartView) -> None:
        super().__init__()
        self._context, self._document, self._view = context, context.document, view
        self._before: np.ndarray | None = None
        self.tools = {tool: button(tool.capitalize(), partial(self._use, tool), "tool", TOOLS[tool]) for tool in TOOLS}
        group = QButtonGroup(self)
        for each in self.tools.values():
            each.setCheckable(True)
            group.addButton(each)
        self.tools["move"].setChecked(True)
        self.hint, self.selected = ElidedLabel("faint"), QPushButton()
        self.selected.setProperty("look", "tool")
        menu = QMenu(self)
        menu.addAction("Keep only these rows", lambda: commands.keep_selection(context, True))
        menu.addAction("Remove these rows", lambda: commands.keep_selection(context, False))
        menu.addAction("Label these rows…", lambda: commands.ask_for_edit(context, self, "label"))
        menu.addSeparator()
        menu.addAction("Select the others", self._invert)
        menu.addAction("Select none", lambda: self._document.select(None))
        self.selected.setMenu(menu)
        self.in_table = button("Show in table", context.messages.selection_sought.emit, "link")
        self.setLayout(row(row(*self.tools.values(), spacing=2), self.selected, self.in_table, (self.hint, 1)))
        view.selector.picked.connect(self._select)
        view.selector.retracted.connect(lambda: self._document.select(self._before))
        self._document.selection_changed.connect(self.refresh)
        self._document.table_changed.connect(self.refresh)

    def refresh(self) -> None:
        """While out of sight it waits, as highlighting a million rows would slow the table's own selecting."""
        if not self._view.isVisible():
            return
        chart = self._view.chart
        has_rows = chart is not None and chart.rows_of is not None and selectable(chart)
        linked = self._view.selector.enabled = chart is not None and has_rows and self._linked(chart)
        selection = self._document.selection if linked else None
        self._view.show_selection(selection)
        for each in self.tools.values():
            each.setVisible(linked)
        if chart is not None and any(isinstance(layer, Branches) for layer in chart.layers):
            self.hint.setText(TREE_HINT)
        else:
            self.hint.setText("" if selection is not None or not has_rows else HINT if linked else OTHER_ROWS)
        self.selected.setVisible(selection is not None)
        self.in_table.setVisible(selection is not None)
        if selection is not None:
            self.selected.setText(f"{wording.count(int(np.count_nonzero(selection)), 'row')} selected  ")

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _linked(self, chart: Chart) -> bool:
        """Whether the chart numbers its rows as the table on show does."""
        history, table = self._document.history, chart.rows_of
        if history is None or table is None or self._document.table is None:
            return False
        return history.position_of(table) is not None and same_rows(table, self._document.table)

    def _use(self, tool: Tool) -> None:
        self._view.selector.tool = tool

    def _select(self, rows: np.ndarray, keys: Qt.KeyboardModifier) -> None:
        before = self._before = self._document.selection
        if self._document.table is None:
            return
        toggling = bool(keys & Qt.KeyboardModifier.ControlModifier)
        if before is not None and (toggling or keys & Qt.KeyboardModifier.ShiftModifier):
            selection = before.copy()
        else:
            selection = np.zeros(len(self._document.table), bool)
        selection[rows] = not (toggling and selection[rows].all())
        self._document.select(selection)

    def _invert(self) -> None:
        if self._document.selection is not None:
            self._document.select(~self._document.selection)
