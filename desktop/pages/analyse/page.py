"""The Analyse page."""

from desktop.pages.analyse.desk import AnalysisDesk
from desktop.pages.page import NO_TABLE, Page
from desktop.services.context import Abilities, Context
from desktop.widgets.text import placeholder


class AnalysePage(Page):
    manual = "analysing.md"

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.desk = AnalysisDesk(context)
        self.addWidget(placeholder(NO_TABLE))
        self.addWidget(self.desk)
        context.document.table_opened.connect(lambda: self.setCurrentWidget(self.desk))

    def abilities(self) -> Abilities:
        return self.desk.abilities()
