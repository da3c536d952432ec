"""The few things that every part of the window shares."""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from desktop.services.appearance import Appearance
from desktop.services.compiler import Compiler
from desktop.services.jobs import Jobs
from desktop.session.document import Document
from engine.core.errors import InputError

# What the menus can have a part of the window do just now, by the names that the actions use.
Abilities = dict[str, Callable[[], object]]


log = logging.getLogger("fitscope")


class Messages(QObject):
    """A problem stays on show until it is dismissed or something succeeds; news fades.

    `fixes` follows a problem that has quick fixes. `fix_taken` gives one, and the run that made it or None.
    `selection_sought` asks for the selected rows to be shown in the table, `project_sought` for a file to be opened.
    """

    problem = Signal(str)
    fixes = Signal(object)
    fix_taken = Signal(object, object)
    selection_sought = Signal()
    project_sought = Signal(object)
    reload_sought = Signal()
    more_files_sought = Signal()
    search_sought = Signal()
    news = Signal(str)
    cleared = Signal()

    def succeeded(self, news: str = "") -> None:
        self.cleared.emit()
        self.news.emit(news)

    def unexpected(self, error: BaseException) -> None:
        """Safe from any thread. A refusal is shown as it is; the details of anything else are for the log."""
        if isinstance(error, InputError):
            self.problem.emit(str(error))
            return
        log.error("Unexpected error", exc_info=error)
        files = [handler.baseFilename for handler in log.handlers if isinstance(handler, logging.FileHandler)]
        details = f" If you report it, please include {files[0]}." if files else ""
        self.problem.emit(f"Something went wrong inside Fitscope, but your table and models are still here.{details}")


if TYPE_CHECKING:
    from engine.api.tables import Table
    from engine.tables.source import Source


@dataclass(frozen=True)
class Destination:
    """What a file is being read for: the channel of the job, and who gets the table."""

    channel: object
    then: Callable[[Table], None]


class Context:
    def __init__(self, owner: QObject) -> None:
        self.document = Document()
        self.jobs = Jobs(owner)
        self.messages = Messages(owner)
        self.appearance = Appearance(owner)
        self.compiler = Compiler(self.jobs, owner)
        # Those that tables came from, which saving must not take for any other file.
        self.files_read: set[Path] = set()
        self.last_refused: tuple[Source, Destination | None] | None = None
        self.jobs.refused.connect(self.messages.problem)
        self.jobs.fixes.connect(self.messages.fixes)
        self.jobs.crashed.connect(self.messages.unexpected)
        self.jobs.stopped.connect(self.messages.news)
