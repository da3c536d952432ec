"""What the window asks of a page."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QStackedWidget

from desktop.widgets.text import label

Abilities = dict[str, Callable[[], object]]

NO_TABLE = "No table is open. Choose File ▸ Open, or drop a file here."


def placeholder(text: str) -> QLabel:
    """Says what to do next, where there is nothing to show yet."""
    made = label(text, "faint", wrap=True)
    made.setAlignment(Qt.AlignmentFlag.AlignCenter)
    made.setMargin(30)
    return made


class Page(QStackedWidget):
    """`manual` is the page of the manual that F1 opens."""

    manual = "index.md"

    def abilities(self) -> Abilities:
        """What the menus can have it do just now, by the names that the actions use."""
        return {}

    def take_drop(self, path: Path) -> bool:
        """Whether it has its own use for a dropped file, which is otherwise opened."""
        return False
