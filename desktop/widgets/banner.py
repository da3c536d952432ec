"""The strip across the top of the window that shows a problem, without getting in the way of mending it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from desktop.messages import Messages
from desktop.widgets.layouts import row
from desktop.widgets.text import button, label


class Banner(QFrame):
    def __init__(self, messages: Messages) -> None:
        super().__init__()
        self.setProperty("look", "warning")
        self.text = label(look="warning", wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setLayout(row((self.text, 1), button("Dismiss", self.hide), margin=6))
        messages.problem.connect(self._show_problem)
        messages.cleared.connect(self.hide)
        self.hide()

    def _show_problem(self, text: str) -> None:
        self.text.setText(text)
        self.show()
