"""The column list beside the pages."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QSplitter

from desktop.pages.explore.page import ExplorePage
from desktop.pages.page import LoadingPage, Page
from desktop.services.context import Abilities, Context
from desktop.shell.page_tabs import PAGE_ICONS, PageStack
from desktop.widgets.column_list import ColumnList

if TYPE_CHECKING:
    from desktop.pages.analyse.page import AnalysePage
    from desktop.pages.data.page import DataPage
    from desktop.pages.model.page import ModelPage
    from desktop.pages.predict.page import PredictPage

SIDEBAR_WIDTH = 220
# Any lower, and the leaderboard and the captions leave no room for the picture.
LEAST_HEIGHT = 548


class Workspace(QSplitter):
    """It begins with what a new table is shown on. `later_pages` completes it."""

    data: DataPage
    analyse: AnalysePage
    model: ModelPage
    predict: PredictPage

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._document = context.document
        self.columns = ColumnList(context)
        self.tabs = PageStack()
        self.addWidget(self.columns)
        self.addWidget(self.tabs)
        self.setStretchFactor(1, 1)
        self.setSizes([SIDEBAR_WIDTH, 1_000])
        self.setCollapsible(1, False)
        self.explore = ExplorePage(context)
        self._pages: dict[str, Page] = {
            name: self.explore if name == "Explore" else LoadingPage() for name in PAGE_ICONS
        }
        self.page_names = list(self._pages)
        for name, page in self._pages.items():
            self.tabs.add_page(page, name)
        self.tabs.currentChanged.connect(self._show_columns)
        context.messages.selection_sought.connect(self._show_selection)

    def put_page(self, name: str, page: Page) -> None:
        old, self._pages[name] = self._pages[name], page
        self.tabs.replace_page(old, page)
        page.wants_columns_changed.connect(self._show_columns)
        self._show_columns()

    @property
    def picture_panels(self) -> dict[str, Any]:
        return {
            "Explore": self.explore.builder,
            "Pivot": self.explore.pivot,
            "Model": self.model.pictures,
            "Predict": self.predict.case.pictures,
        }

    def minimumSizeHint(self) -> QSize:
        return super().minimumSizeHint().expandedTo(QSize(0, LEAST_HEIGHT))

    @property
    def page(self) -> Page:
        return self._pages[self.page_name]

    @property
    def page_name(self) -> str:
        return self.page_names[self.tabs.currentIndex()]

    def show_page(self, name: str) -> None:
        self.tabs.setCurrentWidget(self._pages[name])
        self._show_columns()

    def _show_columns(self) -> None:
        self.columns.setVisible(self._document.table is not None and self.page.wants_columns)

    def _find_column(self) -> None:
        self.columns.show()
        self.columns.search.setFocus()

    def predict_a_file(self) -> None:
        self.show_page("Predict")
        self.predict.choose_file.click()

    def _show_selection(self) -> None:
        self.show_page("Data")
        self.data.table.show_only_selected(True)

    def abilities(self) -> Abilities:
        with_table: Abilities = {"find": self._find_column}
        return (with_table if self._document.table else {}) | self.page.abilities()
