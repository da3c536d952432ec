"""The column list beside the pages."""

from collections.abc import Generator, Iterator
from typing import Any, TypeVar

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QSplitter

from desktop.pages.analyse.page import AnalysePage
from desktop.pages.data.page import DataPage
from desktop.pages.explore.page import ExplorePage
from desktop.pages.model.page import ModelPage
from desktop.pages.page import Page
from desktop.pages.predict.page import PredictPage
from desktop.services.context import Abilities, Context
from desktop.shell.page_tabs import PageStack
from desktop.widgets.column_list import ColumnList

SIDEBAR_WIDTH = 220
# Any lower, and the leaderboard and the captions leave no room for the picture.
LEAST_HEIGHT = 548

SomePage = TypeVar("SomePage", bound=Page)


class Workspace(QSplitter):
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
        self._pages: dict[str, Page] = {}

    def add_pages(self, context: Context) -> Iterator[None]:
        """Completes the workspace. It yields between the slow steps, where the window may catch up."""
        self.data = yield from self._add("Data", DataPage(context))
        self.explore = yield from self._add("Explore", ExplorePage(context))
        self.analyse = yield from self._add("Analyse", AnalysePage(context))
        self.model = yield from self._add("Model", ModelPage(context))
        self.predict = yield from self._add("Predict", PredictPage(context))
        self.page_names = list(self._pages)
        self.picture_panels: dict[str, Any] = {
            "Explore": self.explore.builder,
            "Pivot": self.explore.pivot,
            "Model": self.model.pictures,
            "Predict": self.predict.case.pictures,
        }
        self.tabs.currentChanged.connect(self._show_columns)
        for page in self._pages.values():
            page.wants_columns_changed.connect(self._show_columns)
        self.model.predict_asked.connect(self._predict_a_file)
        context.messages.selection_sought.connect(self._show_selection)

    def minimumSizeHint(self) -> QSize:
        return super().minimumSizeHint().expandedTo(QSize(0, LEAST_HEIGHT))

    def _add(self, name: str, page: SomePage) -> Generator[None, None, SomePage]:
        yield
        self._pages[name] = page
        self.tabs.add_page(page, name)
        page.ensurePolished()
        yield
        return page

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

    def _predict_a_file(self) -> None:
        self.show_page("Predict")
        self.predict.choose_file.click()

    def _show_selection(self) -> None:
        self.show_page("Data")
        self.data.table.show_only_selected(True)

    def abilities(self) -> Abilities:
        with_table: Abilities = {"find": self._find_column}
        return (with_table if self._document.table else {}) | self.page.abilities()
