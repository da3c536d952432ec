"""The few things that every part of the window shares."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from desktop.appearance import Appearance
from desktop.document import Document
from desktop.jobs import Jobs
from desktop.messages import Messages
from desktop.system.compiler import Compiler

if TYPE_CHECKING:
    from engine.tables.source import Source
    from engine.tables.table import Table


@dataclass(frozen=True)
class Destination:
    """What a file is being read for: the channel of the job, and who gets the table."""

    channel: object
    then: Callable[[Table], None]


class Context:
    def __init__(self, owner: QObject) -> None:
        self.document = Document(owner)
        self.jobs = Jobs(owner)
        self.messages = Messages(owner)
        self.appearance = Appearance(owner)
        self.compiler = Compiler(owner)
        # Those that tables came from, which saving must not take for any other file.
        self.files_read: set[Path] = set()
        self.last_refused: tuple[Source, Destination | None] | None = None
        self.jobs.refused.connect(self.messages.problem)
        self.jobs.remedies.connect(self.messages.remedies)
        self.jobs.crashed.connect(self.messages.unexpected)
        self.jobs.stopped.connect(self.messages.news)
