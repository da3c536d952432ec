"""The pivot table."""

from PySide6.QtWidgets import QWidget

from desktop.services.context import Abilities, Context
from engine.api.documents import PictureChoices


class PivotTab(QWidget):
    manual = "pivot.md"

    def __init__(self, context: Context) -> None:
        super().__init__()

    def abilities(self) -> Abilities:
        return {}

    def choices(self) -> PictureChoices:
        return PictureChoices()

    def show_choices(self, choices: PictureChoices) -> None:
        pass
