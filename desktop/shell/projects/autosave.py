"""Keeps a copy of unsaved work in the background, for recovery after a crash."""

from __future__ import annotations

import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import engine
from desktop.services.context import Context, log
from desktop.session.document import Mark
from desktop.shell.projects.recovery import Label, Locker
from engine.core.work import Work

if TYPE_CHECKING:
    from engine.api.documents import Project

# After each copy comes a rest this many times as long, so that a large project does not keep the disk busy.
REST = 5
SECONDS_BEFORE_RETRY = 60
NO_COPY = "No copy of your work could be kept for recovery, so save it soon with File ▸ Save project."


class Autosave:
    """`gather` gives the work as it is now. Nothing is kept until there is a `home` for it."""

    def __init__(self, context: Context, gather: Callable[[], tuple[Project, Label]]) -> None:
        self._context, self._gather = context, gather
        self.home: Path | None = None
        self._locker: Locker | None = None
        self._kept: Mark | None = None
        self._not_before = 0.0
        self._warned = False

    def keep(self, mark: Mark) -> None:
        """Starts a copy, if one is due."""
        if mark == self._kept or time.monotonic() < self._not_before or self._context.jobs.running(self):
            return
        if (write := self._writer()) is None:
            return
        started = time.monotonic()

        def done(trouble: str) -> None:
            self._kept = None if trouble else mark
            pause = REST * (time.monotonic() - started)
            self._not_before = time.monotonic() + (max(pause, SECONDS_BEFORE_RETRY) if trouble else pause)
            self._report(trouble)

        # Stop ends this too; the next call starts it again.
        self._context.jobs.start(self, "", write, done, lambda _: None)

    def leave(self, mark: Mark) -> None:
        """For a window that must end at once, and whose jobs have: brings the copy up to date, and leaves it."""
        if mark != self._kept and (write := self._writer()):
            write(Work())
        if self._locker:
            self._locker.release()
        self._locker = self.home = None

    def discard(self) -> None:
        self._context.jobs.drop(self)
        if self._locker:
            self._locker.discard()
        self._locker = self._kept = None

    def adopt(self, locker: Locker, mark: Mark) -> None:
        """Recovered work stays where it is, so that there is no moment without a copy."""
        self.discard()
        self._locker, self._kept = locker, mark

    def _writer(self) -> Callable[[Work], str] | None:
        """A job that gives what went wrong, if anything."""
        if self.home is None:
            return None
        try:
            locker = self._locker = self._locker or Locker.new_in(self.home)
        except OSError:
            self._report(f"The folder {self.home} cannot be written to.")
            return None
        project, label = self._gather()

        def write(work: Work) -> str:
            try:
                locker.folder.mkdir(parents=True, exist_ok=True)
                engine.save_project(project, locker.project, compress=False, replace=True, work=work)
                locker.write_label(label)
            except engine.Stopped:
                raise
            except (engine.InputError, OSError, MemoryError):
                return f"There is too little memory, or too little room in {locker.folder.parent}."
            except Exception:
                log.exception("Autosave failed")
                return "Something went wrong inside Fitscope."
            return ""

        return write

    def _report(self, trouble: str) -> None:
        """Once, until a copy succeeds again."""
        if trouble and not self._warned:
            self._context.messages.problem.emit(f"{NO_COPY} {trouble}")
        self._warned = bool(trouble)
