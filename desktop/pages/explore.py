"""The Explore page: pictures of the table."""

from desktop.context import Context
from desktop.pages.page import NO_TABLE, Abilities, Page, placeholder
from desktop.widgets.controls import Control
from desktop.widgets.layouts import boxed, column
from desktop.widgets.picture_panel import PicturePanel
from engine.explore.views import TABLE_VIEWS, first_view, view_for, views_of


class ExplorePage(Page):
    manual = "exploring.md"

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._document = context.document
        self._fresh = True
        self.pictures = PicturePanel(context)
        self.addWidget(placeholder(NO_TABLE))
        self.addWidget(boxed(column(self.pictures, margin=8)))
        self._document.table_opened.connect(self._start_afresh)
        self._document.table_changed.connect(self._refresh)
        self._document.column_chosen.connect(self._show_column)
        self.pictures.options.edited.connect(self._option_edited)

    def abilities(self) -> Abilities:
        return self.pictures.abilities()

    def _start_afresh(self) -> None:
        self._fresh = True
        self.pictures.forget_wishes()

    def _refresh(self) -> None:
        if table := self._document.table:
            self.setCurrentIndex(1)
            self.pictures.show_subject(table, TABLE_VIEWS)
            if self._fresh:
                self.pictures.show_view(first_view(table).key)
            self._fresh = False

    def _show_column(self) -> None:
        if table := self._document.table:
            name = self._document.column
            self._carry(name)
            self.pictures.show_view(view_for(table[name], self.pictures.view).key)

    def _option_edited(self, control: Control) -> None:
        if control.setting.name == "column":
            self._carry(control.value)

    def _carry(self, name: str) -> None:
        """A column chosen in one picture is the one shown in every other that suits it."""
        if (table := self._document.table) and name in table:
            for view in views_of(table[name]):
                self.pictures.wish(view.key, column=name)
