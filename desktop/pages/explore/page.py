"""The Explore page: its four tabs, and how a chart goes from one to another."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QTabWidget

from desktop.pages.explore.overview import Overview
from desktop.pages.page import NO_TABLE, LoadingPage, Page
from desktop.services.context import Abilities, Context
from desktop.widgets.layouts import boxed, column
from desktop.widgets.text import placeholder
from engine.api.tables import ChartSpec

if TYPE_CHECKING:
    from desktop.pages.explore.board import BoardTab
    from desktop.pages.explore.builder import ChartBuilder
    from desktop.pages.explore.pivot import PivotTab


class ExplorePage(Page):
    """It begins with the Overview alone, which needs no plotting library. `complete` gives it the other tabs."""

    manual = "exploring.md"

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._document = context, context.document
        self._changing: int | None = None
        self.overview = Overview(context)
        self._tabs: dict[str, Overview | ChartBuilder | BoardTab | PivotTab | LoadingPage]
        self._tabs = {"Overview": self.overview, **{name: LoadingPage() for name in ("Chart", "Board", "Pivot")}}
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setProperty("look", "inner")
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.tabBar().setAccessibleName("Ways to explore")
        for name, tab in self._tabs.items():
            self.tabs.addTab(tab, name)
        self.addWidget(placeholder(NO_TABLE))
        self.addWidget(boxed(column(self.tabs)))
        self.tabs.parentWidget().setContentsMargins(8, 0, 8, 8)  # type: ignore[union-attr]
        self.overview.chart_asked.connect(self._show_spec)
        self._document.table_opened.connect(lambda: self.show_tab("Overview"))
        self._document.table_changed.connect(lambda: self.setCurrentIndex(1))
        self._document.column_chosen.connect(self._show_columns)

    def complete(self, builder: ChartBuilder, board: BoardTab, pivot: PivotTab) -> None:
        self.builder, self.board, self.pivot = builder, board, pivot
        for name, tab in (("Chart", builder), ("Board", board), ("Pivot", pivot)):
            old, self._tabs[name] = self._tabs[name], tab
            place, shown = self.tabs.indexOf(old), self.tabs.currentWidget() is old
            with QSignalBlocker(self.tabs):
                self.tabs.insertTab(place, tab, name)
                if shown:
                    self.tabs.setCurrentWidget(tab)
                self.tabs.removeTab(place + 1)
            old.deleteLater()
        builder.kept.connect(self._keep)
        board.edit_asked.connect(self._edit)
        self.tabs.currentChanged.connect(lambda _: self._set_changing(None))

    @property
    def tab_name(self) -> str:
        return list(self._tabs)[self.tabs.currentIndex()]

    def abilities(self) -> Abilities:
        return self._tabs[self.tab_name].abilities()

    def show_tab(self, name: str) -> None:
        if name in self._tabs:
            self.tabs.setCurrentWidget(self._tabs[name])

    def show_view(self, key: str) -> None:
        """One of `TABLE_VIEWS`, with columns that suit it."""
        self.builder.show_view(key)
        self.show_tab("Chart")

    def _show_spec(self, spec: ChartSpec) -> None:
        self._context.jobs.when_released(lambda: self.builder.show_spec(spec))
        self.show_tab("Chart")

    def _show_columns(self) -> None:
        """Looking at a column elsewhere must not undo a chart that took some building."""
        if self.tabs.isVisible() and self.tab_name in ("Overview", "Chart"):
            self._context.jobs.when_released(lambda: self.builder.show_columns(self._document.chosen_columns))
            self.show_tab("Chart")

    def _edit(self, place: int) -> None:
        self._show_spec(self._document.board_of(self._document.history).charts[place])
        self._set_changing(place)

    def _set_changing(self, place: int | None) -> None:
        self._changing = place
        self.builder.keep.setText("Add to board" if place is None else "Update the board")

    def _keep(self, spec: ChartSpec) -> None:
        if not self.board.put(spec, self._changing):
            return
        if self._changing is None:
            self._context.messages.succeeded("Added to the board.")
        else:
            self.show_tab("Board")
