"""What the window asks of a page."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from desktop.services.context import Abilities
from desktop.widgets.text import placeholder

NO_TABLE = "No table is open. Choose File ▸ Open, or drop a file here."


class Page(QStackedWidget):
    """`manual` is the page of the manual that F1 opens."""

    manual = "index.md"
    wants_columns_changed = Signal()

    @property
    def wants_columns(self) -> bool:
        """Whether the column list should stand beside it, or give up its room."""
        return True

    def abilities(self) -> Abilities:
        return {}

    def take_drop(self, path: Path) -> bool:
        """Whether it has its own use for a dropped file, which is otherwise opened."""
        return False


class LoadingPage(Page):
    """Keeps the place of a page or a tab in the first moments after the start."""

    def __init__(self) -> None:
        super().__init__()
        self.addWidget(placeholder("Getting this ready…"))
