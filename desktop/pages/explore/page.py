"""The Explore page: pictures of the table."""

from PySide6.QtWidgets import QTabWidget

from desktop.pages.explore.overview import Overview
from desktop.pages.explore.pivot import PivotTab
from desktop.pages.page import NO_TABLE, Page
from desktop.pages.pictures.panel import PicturePanel
from desktop.services.context import Abilities, Context
from desktop.widgets.controls import Control
from desktop.widgets.layouts import boxed, column
from desktop.widgets.text import placeholder
from engine.api.pictures import GAPS, TABLE_VIEWS, first_view, suggestions, view_for, views_of


class ExplorePage(Page):
    manual = "exploring.md"

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._document = context.document
        self._fresh = True
        self._suggested = self._target = ""
        self.pictures = PicturePanel(context)
        self.addWidget(placeholder(NO_TABLE))
        self.overview, self.pivot, self.tabs = Overview(context), PivotTab(context), QTabWidget()
        self.tabs.tabBar().setProperty("look", "inner")
        for name, tab in {"Overview": self.overview, "Chart": self.pictures, "Pivot": self.pivot}.items():
            self.tabs.addTab(tab, name)
        self.tabs.setCurrentWidget(self.pictures)
        self.addWidget(boxed(column(self.tabs, margin=8)))
        self._document.table_opened.connect(self._start_afresh)
        self._document.table_changed.connect(self._refresh)
        self._document.column_chosen.connect(self._show_column)
        self._document.roles_changed.connect(self._follow_target)
        self.pictures.options.edited.connect(self._option_edited)

    def abilities(self) -> Abilities:
        return (self.overview, self.pictures, self.pivot)[self.tabs.currentIndex()].abilities()

    def show_tab(self, name: str) -> None:
        self.tabs.setCurrentIndex([self.tabs.tabText(place) for place in range(self.tabs.count())].index(name))

    def show_view(self, key: str) -> None:
        """One of `TABLE_VIEWS`, with columns that suit it."""
        self.show_tab("Chart")
        self.pictures.show_view(key)

    def _start_afresh(self) -> None:
        self._fresh = True
        self._target = ""
        self.pictures.forget_wishes()

    def _refresh(self) -> None:
        if table := self._document.table:
            self.setCurrentIndex(1)
            self.pictures.show_subject(table, TABLE_VIEWS)
            if self._fresh:
                self.pictures.show_view(first_view(table).key)
            self._fresh = False

    def _show_column(self) -> None:
        table, names, current = self._document.table, self._document.chosen_columns, self.pictures.view
        if table is None:
            return
        if len(names) == 1:
            self._carry(names[0])
            self.pictures.show_view(view_for(table[names[0]], current).key)
            return
        suiting = suggestions(table, names)
        for key, wishes in suiting.items():
            self.pictures.wish(key, **wishes)
        # A picture that the user chose stays, if it can show these columns.
        key = current.key
        if key == self._suggested or key not in suiting:
            key = self._suggested = next(iter(suiting))
        self.pictures.show_view(key, **suiting[key])

    def _follow_target(self) -> None:
        """What the Model page is set to predict is kept out of gap filling, until the user says otherwise there."""
        target = next((name for name, role in self._document.roles.items() if role in ("target", "time")), "")
        if target and target != self._target:
            self._target = target
            self.pictures.wish(GAPS.key, target=target)
            if self.currentIndex() and self.pictures.view.key == GAPS.key:
                self.pictures.show_view(GAPS.key)

    def _option_edited(self, control: Control) -> None:
        if control.setting.name == "column":
            self._carry(control.value)

    def _carry(self, name: str) -> None:
        """A column chosen in one picture is the one shown in every other that suits it."""
        if (table := self._document.table) and name in table:
            for view in views_of(table[name]):
                self.pictures.wish(view.key, column=name)
