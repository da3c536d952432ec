"""The main window. It only assembles."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget, QWidget

from desktop.help.topics import topic_of
from desktop.help.window import HelpWindow
from desktop.services import file_dialogs, operations, preferences
from desktop.services.context import Abilities, Context
from desktop.shell import quick_fixes
from desktop.shell.actions import build_menus
from desktop.shell.keyboard import Keyboard
from desktop.shell.loading import Loader
from desktop.shell.projects.controller import ProjectController
from desktop.shell.start import StartPage
from desktop.widgets.banner import Banner
from desktop.widgets.layouts import column, size_within_screen
from desktop.widgets.status_bar import StatusBar

if TYPE_CHECKING:
    from desktop.shell.workspace import Workspace

FIRST_SIZE = 1360, 860
SECONDS_TO_STOP = 3


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.context: Context = Context(self)
        self.workspace: Workspace | None = None
        self.help_window: HelpWindow | None = None
        self.start = StartPage(self.context, self.ask_to_open, self.show_help)
        self.banner = Banner(self.context.messages)
        self.project: ProjectController = ProjectController(self)
        self._leaving = self._keep_copy = False
        self.stack = QStackedWidget()
        self.stack.addWidget(self.start)
        self.loader = Loader(self.context, self.stack)
        centre = QWidget()
        centre.setLayout(column(self.project.bar, self.banner, (self.stack, 1), spacing=0))
        self.setCentralWidget(centre)
        self.status = StatusBar(self.context)
        self.setStatusBar(self.status)
        build_menus(self)
        Keyboard(self, self.show_help)

        document = self.context.document
        document.table_opened.connect(self._show_table)
        document.model_opened.connect(lambda: self.show_page("Predict"))
        self.context.messages.fix_taken.connect(lambda fix, run: quick_fixes.carry_out(self, fix, run))
        self.project.changed.connect(self._retitle)
        self.setAcceptDrops(True)
        self._retitle()
        if not ((geometry := preferences.geometry()) and self.restoreGeometry(geometry)):
            size_within_screen(self, *FIRST_SIZE)

    def show_page(self, name: str) -> None:
        if self.workspace is None:
            self.workspace = self.loader.workspace()
        self.workspace.show_page(name)
        self.stack.setCurrentIndex(1)
        self._retitle()

    def _show_table(self) -> None:
        self.show_page("Data")
        if self.workspace is not None:
            self.workspace.data.table.setFocus()  # a search box would take Ctrl+V for itself

    def show_start(self) -> None:
        self.stack.setCurrentWidget(self.start)

    @property
    def _on_show(self) -> Workspace | None:
        return self.workspace if self.workspace and self.workspace.isVisible() else None

    def abilities(self) -> Abilities:
        return self._on_show.abilities() if self._on_show else {}

    def ask_to_open(self) -> None:
        kinds = file_dialogs.ANYTHING
        file_dialogs.ask_to_open(self, "Open", kinds, lambda path: operations.open_file(self.context, path))

    def show_help(self, page: str = "") -> None:
        self.help_window = self.help_window or HelpWindow()
        on_show = self._on_show.page.manual if self._on_show else "index.md"
        self.help_window.show_topic(page or topic_of(QApplication.focusWidget()) or on_show)

    def _retitle(self) -> None:
        document = self.context.document
        names = [document.table.name] if document.table else [each.name for each in document.opened_models[-1:]]
        names = [self.project.path.name] if self.project.path else names
        names = [f"{name} (unsaved)" for name in names] if self.project.unsaved else names
        # Doubled, Qt's placeholder for "modified" stands for itself.
        self.setWindowTitle(" – ".join([*names, "Fitscope"]).replace("[*]", "[*][*]"))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if len(paths) > 1:
            self.context.messages.problem.emit("Fitscope opens one file at a time; drop just one.")
        elif paths and not (self._on_show and self._on_show.page.take_drop(paths[0])):
            operations.open_file(self.context, paths[0])

    def leave(self, keep_copy: bool = False) -> None:
        """Closes without asking. With `keep_copy`, unsaved work is offered at the next start."""
        self._leaving, self._keep_copy = True, keep_copy
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._leaving and self.project.at_risk:
            event.ignore()
            self.project.when_safe("closing", self.leave)
            return
        preferences.store("geometry", self.saveGeometry())
        self.hide()
        if self.help_window:
            self.help_window.close()
        self.context.compiler.shut_down()
        self.context.jobs.shut_down(SECONDS_TO_STOP)
        self.project.finish(self._keep_copy)
        super().closeEvent(event)
