"""What the window asks of a page."""

from pathlib import Path

from PySide6.QtWidgets import QStackedWidget

from desktop.services.context import Abilities

NO_TABLE = "No table is open. Choose File ▸ Open, or drop a file here."


class Page(QStackedWidget):
    """`manual` is the page of the manual that F1 opens."""

    manual = "index.md"

    def abilities(self) -> Abilities:
        return {}

    def take_drop(self, path: Path) -> bool:
        """Whether it has its own use for a dropped file, which is otherwise opened."""
        return False
