"""The main window. It only assembles."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QWidget

from desktop.services import operations, preferences
from desktop.services.context import Context
from desktop.shell.actions import Shell
from desktop.shell.bars import Banner, StatusBar
from desktop.shell.fixes import apply_fix
from desktop.shell.keyboard import Keyboard
from desktop.shell.menus import build_menus
from desktop.shell.navigator import Navigator
from desktop.shell.projects import reloading
from desktop.shell.projects.controller import ProjectController
from desktop.shell.start import StartPage
from desktop.shell.toolbar import MainToolbar
from desktop.widgets.layouts import column, size_within_screen

if TYPE_CHECKING:
    from desktop.shell.workspace import Workspace

FIRST_SIZE = 1360, 860
SECONDS_TO_STOP = 3


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        context = self.context = Context(self)
        self.navigator = Navigator(context)
        self.banner = Banner(context.messages)
        self.project = ProjectController(context, self.navigator)
        self._leaving = self._keep_copy = False
        shell = self.shell = Shell(self, context, self.navigator, self.project)
        self.toolbar = MainToolbar(shell)
        centre = QWidget()
        centre.setLayout(column(self.toolbar, self.project.bar, self.banner, (self.navigator, 1), spacing=0))
        self.setCentralWidget(centre)
        self.status = StatusBar(context)
        self.setStatusBar(self.status)
        build_menus(shell)
        Keyboard(self, self.navigator.show_help)

        context.messages.fix_taken.connect(
            lambda fix, run: context.jobs.when_released(lambda: apply_fix(shell, fix, run))
        )
        context.messages.reload_sought.connect(lambda: reloading.reload(context, self.navigator))
        context.messages.more_files_sought.connect(lambda: reloading.ask_to_add(context, self.navigator))
        self.navigator.page_shown.connect(self._retitle)
        self.project.changed.connect(self._retitle)
        self.setAcceptDrops(True)
        self._retitle()
        if not ((geometry := preferences.geometry()) and self.restoreGeometry(geometry)):
            size_within_screen(self, *FIRST_SIZE)

    @property
    def workspace(self) -> Workspace | None:
        return self.navigator.workspace

    @property
    def start(self) -> StartPage:
        return self.navigator.start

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
        if not (len(paths) == 1 and (shown := self.navigator.on_show) and shown.page.take_drop(paths[0])):
            operations.open_files(self.context, paths)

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
        if self.navigator.help_window:
            self.navigator.help_window.close()
        self.context.compiler.shut_down()
        self.context.jobs.shut_down(SECONDS_TO_STOP)
        self.project.finish(self._keep_copy)
        super().closeEvent(event)
