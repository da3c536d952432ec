"""The Analyse page."""

from PySide6.QtGui import QShowEvent

from desktop.pages.analyse.desk import AnalysisDesk
from desktop.pages.page import NO_TABLE, Page
from desktop.services.context import Abilities, Context
from desktop.widgets.text import placeholder


class AnalysePage(Page):
    """Its contents are made when they are first wanted, so that they add nothing to the start."""

    manual = "analysing.md"

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._desk: AnalysisDesk | None = None
        self.addWidget(placeholder(NO_TABLE))
        context.document.table_opened.connect(self._show_desk)

    @property
    def desk(self) -> AnalysisDesk:
        if self._desk is None:
            self._desk = AnalysisDesk(self._context)
            self.addWidget(self._desk)
        return self._desk

    def abilities(self) -> Abilities:
        return self._desk.abilities() if self._desk else {}

    def showEvent(self, event: QShowEvent) -> None:
        self._show_desk()

    def _show_desk(self) -> None:
        if self.isVisible() and self._context.document.table is not None:
            self.setCurrentWidget(self.desk)
