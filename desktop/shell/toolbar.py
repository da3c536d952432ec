"""The row above the pages: the commonest commands, the pages' tabs and Find anything."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QToolButton

from desktop.shell.actions import OPEN, REDO, REPORT, SAVE, UNDO, Action, Shell
from desktop.shell.search.box import FindBox
from desktop.widgets.layouts import row
from desktop.widgets.text import icon_button, tooltip

# What the style sheet adds to the height of a tab's words, and the line beneath.
AROUND_THE_WORDS = 18


class MainToolbar(QFrame):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self._buttons: dict[Action, QToolButton] = {}
        self.open, self.save = self._button(OPEN, "Open"), self._button(SAVE, "Save")
        self.undo, self.redo, self.report = self._button(UNDO), self._button(REDO), self._button(REPORT, REPORT.name)
        self.search = FindBox(shell)
        self._tabs = row()
        commands = row(self.open, self.save, self.undo, self.redo, spacing=2)
        contents = row(commands, self._tabs, None, self.report, (self.search, 100), spacing=12)
        contents.setContentsMargins(8, 0, 8, 0)
        self.setLayout(contents)
        self.setProperty("look", "toolbar")
        self.setAccessibleName("Toolbar")
        self.setMinimumHeight(self.fontMetrics().height() + AROUND_THE_WORDS)
        document = shell.context.document
        document.table_changed.connect(self._refresh)
        document.pins_changed.connect(self._refresh)
        shell.navigator.currentChanged.connect(self._show_tabs)
        self._refresh()

    def _button(self, action: Action, words: str = "") -> QToolButton:
        made = icon_button(action.icon, words or action.name, partial(action.attempt, self._shell), worded=bool(words))
        made.setToolTip(tooltip(f"{action.name.rstrip('…')} ({action.keys})"))
        self._buttons[action] = made
        return made

    def _refresh(self) -> None:
        for action, button in self._buttons.items():
            button.setEnabled(bool(action.enabled(self._shell)))
        pins = len(self._shell.context.document.pins)
        self.report.setText(f"Report ({pins} pinned)…" if pins else REPORT.name)
        self.report.setAccessibleName(self.report.text())

    def _show_tabs(self) -> None:
        navigator = self._shell.navigator
        if navigator.workspace:
            tabs = navigator.workspace.tabs.tabBar()
            if tabs.parent() is not self:
                self._tabs.addWidget(tabs, alignment=Qt.AlignmentFlag.AlignBottom)
            tabs.setVisible(navigator.currentWidget() is not navigator.start)
