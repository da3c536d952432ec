"""The strip above a chart that joins it to the shared selection."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from desktop.pages.data import commands
from desktop.plots.chart_view import ChartView
from desktop.plots.linking import selectable
from desktop.plots.selector import Tool
from desktop.services.context import Context
from desktop.widgets.layouts import row
from desktop.widgets.text import ElidedLabel, button, icon_button
from engine.api.edits import same_rows
from engine.core import wording
from engine.core.charts import Branches, Chart

KEYS_HELP = "Shift adds to the selection; Ctrl adds rows or takes them away."
TOOLS: dict[Tool, tuple[str, str]] = {
    "move": (
        "cursor-move",
        f"Drag to move the picture. Click a point, a bar or a cell to select its rows. {KEYS_HELP}",
    ),
    "rectangle": ("selection-drag", f"Drag a rectangle around the rows to select. {KEYS_HELP}"),
    "lasso": ("lasso", f"Draw a line around the rows to select. {KEYS_HELP}"),
}
HINT = "Click or draw to select rows."
TREE_HINT = "Click a box to fold or unfold it, and point at it for its whole rule."
OTHER_ROWS = "These are not the rows of the table on show, so they cannot be selected."


class PlotTools(QWidget):
    """It serves one view, or all those of a board."""

    def __init__(self, context: Context, *views: ChartView) -> None:
        super().__init__()
        self._context, self._document = context, context.document
        self._views: list[ChartView] = []
        self._before: np.ndarray | None = None
        self._tool: Tool = "move"
        self.tools = {
            tool: icon_button(name, tool.capitalize(), partial(self.use, tool), help)
            for tool, (name, help) in TOOLS.items()
        }
        for each in self.tools.values():
            each.setCheckable(True)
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
        self._document.selection_changed.connect(self.refresh)
        self._document.table_changed.connect(self.refresh)
        for view in views:
            self.serve(view)
        self.use("move")

    def serve(self, view: ChartView) -> None:
        self._views.append(view)
        view.selector.tool = self._tool
        view.selector.picked.connect(self._select)
        view.selector.retracted.connect(lambda: self._document.select(self._before))

    def use(self, tool: Tool) -> None:
        self._tool = tool
        for name, each in self.tools.items():
            each.setChecked(name == tool)
        for view in self._views:
            view.selector.tool = tool

    def refresh(self) -> None:
        """A view that is out of sight waits, as highlighting a million rows would slow the table's own selecting."""
        shown = (view for view in self._views if self.window().isVisible() and view.isVisibleTo(self.window()))
        charts = {view: view.chart for view in shown if view.chart is not None}
        if not charts:
            return
        with_rows = {view for view, chart in charts.items() if chart.rows_of is not None and selectable(chart)}
        linked = {view for view in with_rows if self._linked(charts[view])}
        selection = self._document.selection if linked else None
        for view in charts:
            view.selector.enabled = view in linked
            view.show_selection(selection if view in linked else None)
        for each in self.tools.values():
            each.setVisible(bool(linked))
        if any(isinstance(layer, Branches) for chart in charts.values() for layer in chart.layers):
            self.hint.setText(TREE_HINT)
        else:
            self.hint.setText("" if selection is not None or not with_rows else HINT if linked else OTHER_ROWS)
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
