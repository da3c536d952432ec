"""What the window shows: the start page, or one of the workspace's pages.

The engine and the pages are got ready behind the start page, so that opening the first table does not freeze it.
"""

from __future__ import annotations

import importlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QApplication, QStackedWidget

from desktop.help.window import HelpWindow, topic_of
from desktop.services import dialogs, operations
from desktop.services.context import Abilities, Context
from desktop.shell.start import StartPage
from desktop.widgets.layouts import scrolling
from engine.core.work import Work

if TYPE_CHECKING:
    from desktop.shell.workspace import Workspace

# Long enough for whatever else the window has waiting to come first.
BETWEEN_STEPS_MS = 10


def _import_the_rest(_: Work) -> None:
    """Importing takes seconds. It makes no Qt object, so it can be done on a worker."""
    for module in ("engine.interface", "desktop.shell.workspace", "desktop.shell.report.dialog"):
        importlib.import_module(module)


class Navigator(QStackedWidget):
    """`workspace` is None until one of its pages has been shown."""

    page_shown = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.workspace: Workspace | None = None
        self.help_window: HelpWindow | None = None
        self.start = StartPage(context, self.ask_to_open, self.show_help)
        self.addWidget(self.start)
        self._steps = self._build()
        self._timer = QTimer(self, interval=BETWEEN_STEPS_MS)
        self._timer.timeout.connect(self._step)
        context.document.table_opened.connect(self._follow_table)
        context.document.table_added.connect(self._show_overview)
        context.document.model_opened.connect(lambda: self.show_page("Predict"))

    def preload(self) -> None:
        """Jobs that start from now on wait until all is ready: they would need the same imports anyway."""
        jobs = self._context.jobs
        jobs.start(self, "", _import_the_rest, lambda _: self._timer.start(), lambda _: jobs.release())
        jobs.hold()

    def show_page(self, name: str) -> Workspace:
        for _ in self._steps:  # any that are left are taken at once
            pass
        self.workspace = self._built
        self.workspace.show_page(name)
        self.setCurrentIndex(1)
        self.page_shown.emit()
        return self.workspace

    def show_start(self) -> None:
        self.setCurrentWidget(self.start)

    @property
    def on_show(self) -> Workspace | None:
        return self.workspace if self.workspace and self.workspace.isVisible() else None

    @property
    def loaded(self) -> bool:
        """Whether the engine can be used without waiting for its imports."""
        return self.count() > 1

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
        self.show_page("Explore").explore.overview.area.setFocus()  # a search box would take Ctrl+V for itself

    def _step(self) -> None:
        if next(self._steps, "done") == "done":
            self._timer.stop()
            self._context.jobs.release()

    def _build(self) -> Iterator[None]:
        from desktop.shell.workspace import Workspace

        self._built = Workspace(self._context)
        self.addWidget(scrolling(self._built))  # or a small screen could not hold the window
        yield
        yield from self._built.add_pages(self._context)
