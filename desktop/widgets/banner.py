"""The strip across the top of the window that shows a problem, without getting in the way of mending it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from desktop.services.context import Messages
from desktop.widgets.layouts import row
from desktop.widgets.notes import FixButtons
from desktop.widgets.text import button, label
from engine.core.notes import QuickFix


class Banner(QFrame):
    def __init__(self, messages: Messages) -> None:
        super().__init__()
        self._messages = messages
        self.setProperty("look", "warning")
        self.text, self.fixes = label(look="warning", wrap=True), FixButtons(self._take)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setLayout(row((self.text, 1), self.fixes, button("Dismiss", self.hide), margin=6))
        messages.problem.connect(self._show_problem)
        messages.fixes.connect(self.fixes.show_fixes)
        messages.cleared.connect(self.hide)
        self.hide()

    def _show_problem(self, text: str) -> None:
        self.text.setText(text)
        self.fixes.show_fixes(())
        self.show()

    def _take(self, fix: QuickFix) -> None:
        self.hide()
        self._messages.fix_taken.emit(fix, None)
