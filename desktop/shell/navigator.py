"""What the window shows: the start page, or one of the workspace's pages.

The program loads in two parts, neither of which freezes the window: first what reads a table and shows its Overview,
and then the rest.
"""

from __future__ import annotations

import importlib
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QApplication, QStackedWidget

from desktop.help.window import HelpWindow, topic_of
from desktop.services import dialogs, operations
from desktop.services.context import Abilities, Context
from desktop.shell.start import StartPage
from desktop.widgets.layouts import scrolling

if TYPE_CHECKING:
    from desktop.shell.workspace import Workspace

# Long enough for whatever else the window has waiting to come first.
BETWEEN_STEPS_MS = 10
FIRST_MODULES = ("desktop.shell.workspace",)
LATER_MODULES = ("engine.interface", "desktop.shell.later_pages", "desktop.shell.report.dialog")


class Navigator(QStackedWidget):
    """`workspace` is None until one of its pages has been shown. Once `loaded`, nothing waits for imports."""

    page_shown = Signal()
    finished_loading = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.workspace: Workspace | None = None
        self.help_window: HelpWindow | None = None
        self.start = StartPage(context, self.ask_to_open, self.show_help)
        self.addWidget(self.start)
        self.loaded = False
        self._building = self._build()
        self._loading: Iterator[None] | None = None
        self._timer = QTimer(self, interval=BETWEEN_STEPS_MS, singleShot=True)
        self._timer.timeout.connect(self._step)
        context.document.table_opened.connect(self._follow_table)
        context.document.table_added.connect(self._show_overview)
        context.document.model_opened.connect(lambda: self.show_page("Predict"))

    def preload(self) -> None:
        """Jobs that start from now on wait for their part: two threads cannot safely import one library."""
        self._loading = self._load()
        self._step()

    def whole_workspace(self) -> Workspace:
        """Whatever it lacks is made at once. `Jobs.when_released` waits for that without a stall."""
        for _ in self._building:
            pass
        return self._workspace

    def show_page(self, name: str) -> Workspace:
        self.whole_workspace()
        return self._show(name)

    def go_to(self, name: str) -> Workspace:
        """While the program loads, the page may be one that only keeps the place."""
        return self._show(name) if self._loading else self.show_page(name)

    def _show(self, name: str) -> Workspace:
        self.workspace = self._workspace
        self.workspace.show_page(name)
        self.setCurrentIndex(1)
        self.page_shown.emit()
        return self.workspace

    def show_start(self) -> None:
        self.setCurrentWidget(self.start)

    @property
    def on_show(self) -> Workspace | None:
        return self.workspace if self.workspace and self.workspace.isVisible() else None

    def abilities(self) -> Abilities:
        return self.on_show.abilities() if self.on_show else {}

    def ask_to_open(self) -> None:
        dialogs.ask_for_files(self, "Open", dialogs.ANYTHING, lambda paths: operations.open_files(self._context, paths))

    def show_help(self, page: str = "") -> None:
        self.help_window = self.help_window or HelpWindow()
        on_show = self.on_show.page.manual if self.on_show else "index.md"
        self.help_window.show_topic(page or topic_of(QApplication.focusWidget()) or on_show)

    def _follow_table(self) -> None:
        if not self.on_show or self.on_show.page_name != "Data":
            self._show_overview()

    def _show_overview(self) -> None:
        self.go_to("Explore").explore.overview.area.setFocus()  # a search box would take Ctrl+V for itself

    def _step(self) -> None:
        """A step that fails ends the loading, so that no job waits for ever."""
        more = False
        try:
            more = self._loading is not None and next(self._loading, "done") != "done"
        finally:
            if more:
                self._timer.start()
            else:
                self._loading = None
                self._context.jobs.release()

    def _load(self) -> Iterator[None]:
        jobs = self._context.jobs
        yield from self._import(FIRST_MODULES)
        jobs.hold(operations.READING)
        self._workspace.ensurePolished()
        yield
        while jobs.running(operations.READING):
            yield
        yield from self._import(LATER_MODULES)
        yield from self._building

    def _import(self, modules: tuple[str, ...]) -> Iterator[None]:
        """It makes no Qt object, so it can be done on a worker."""
        jobs = self._context.jobs
        jobs.hold(self)
        jobs.start(self, "", lambda _: list(map(importlib.import_module, modules)), lambda _: None)
        while jobs.running(self):
            yield

    @cached_property
    def _workspace(self) -> Workspace:
        from desktop.shell.workspace import Workspace

        with self._context.document.catching_up():
            workspace = Workspace(self._context)
        self.addWidget(scrolling(workspace))  # or a small screen could not hold the window
        return workspace

    def _build(self) -> Iterator[None]:
        from desktop.shell.later_pages import add_pages

        yield from add_pages(self._workspace, self._context)
        self.loaded = True
        self.finished_loading.emit()
