"""Lists whose lines are ticked by a click anywhere on them, not only on their small box."""

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

TICKED, UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class WholeLineTicks(QObject):
    """Lives as long as its list."""

    def __init__(self, lines: QListWidget) -> None:
        super().__init__(lines)
        self._pressed: tuple[QListWidgetItem, Qt.CheckState] | None = None
        lines.itemPressed.connect(self._remember)
        lines.itemClicked.connect(self._toggle)

    def _remember(self, item: QListWidgetItem) -> None:
        self._pressed = item, item.checkState()

    def _toggle(self, item: QListWidgetItem) -> None:
        """A click on the box itself is not announced as a press, and has ticked it already."""
        pressed, self._pressed = self._pressed, None
        if pressed and pressed[0] is item:
            item.setCheckState(UNTICKED if pressed[1] == TICKED else TICKED)
