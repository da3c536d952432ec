"""The first look at a table: what is worth a look, and a card for each column."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from desktop.services.context import Abilities, Context


class Overview(QWidget):
    """`chart_asked` gives the `ChartSpec` to open in the builder."""

    manual = "overview.md"
    chart_asked = Signal(object)

    def __init__(self, context: Context) -> None:
        super().__init__()

    def abilities(self) -> Abilities:
        return {}
