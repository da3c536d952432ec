"""Gets the engine and the pages ready behind the start page, so that opening the first table does not freeze it."""

from __future__ import annotations

import importlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QStackedWidget

from desktop.services.context import Context
from desktop.widgets.layouts import scrolling
from engine.core.work import Work

if TYPE_CHECKING:
    from desktop.shell.workspace import Workspace

# Long enough for whatever else the window has waiting to come first.
BETWEEN_STEPS_MS = 10


def _import_the_rest(_: Work) -> None:
    """Importing takes seconds. It makes no Qt object, so it can be done on a worker."""
    for module in ("engine.interface", "desktop.shell.workspace"):
        importlib.import_module(module)


class Loader(QObject):
    def __init__(self, context: Context, stack: QStackedWidget) -> None:
        super().__init__(stack)
        self._jobs, self._stack = context.jobs, stack
        self._steps = self._build(context)
        self._timer = QTimer(self, interval=BETWEEN_STEPS_MS)
        self._timer.timeout.connect(self._step)

    def start(self) -> None:
        """Jobs that start from now on wait until all is ready: they would need the same imports anyway."""
        self._jobs.start(self, "", _import_the_rest, lambda _: self._timer.start(), lambda _: self._jobs.release())
        self._jobs.hold()

    def workspace(self) -> Workspace:
        """With any steps that are left taken at once."""
        for _ in self._steps:
            pass
        return self._workspace

    def _step(self) -> None:
        if next(self._steps, "done") == "done":
            self._timer.stop()
            self._jobs.release()

    def _build(self, context: Context) -> Iterator[None]:
        from desktop.shell.workspace import Workspace

        self._workspace = Workspace(context)
        self._stack.addWidget(scrolling(self._workspace))  # or a small screen could not hold the window
        yield
        yield from self._workspace.add_pages(context)
