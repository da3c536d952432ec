"""The one route to the background."""

import threading
import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from engine.core.errors import InputError, Stopped
from engine.core.work import WATCH_SECONDS, Sketch, Work

Result = TypeVar("Result")

OUT_OF_MEMORY = "The computer ran out of memory; close other programs, or use fewer rows or columns."
# On the threads of a job, that job.
CURRENT_JOB: ContextVar["Job"] = ContextVar("job")


class Job:
    """Progress is stored here by the worker and polled by the window, so that a busy worker cannot flood it."""

    def __init__(self, label: str, done: Callable[[Any], None], refused: Callable[[str], None] | None) -> None:
        self.label, self.done, self.refused = label, done, refused
        self.fraction, self.stage = 0.0, ""
        self.started = time.monotonic()
        self.sketch: Sketch | None = None
        self.work = Work(self._advance, self._keep_sketch)
        self.result: Any = None
        self.error: BaseException | None = None
        self.may_begin = threading.Event()

    def _advance(self, fraction: float, stage: str) -> None:
        self.fraction, self.stage = fraction, stage

    def _keep_sketch(self, sketch: Sketch) -> None:
        self.sketch = lambda: sketch()  # a new object each time, so that the window can tell that there is news


class Jobs(QObject):
    """Each channel runs one job at a time: a new one stops the old, whose result is dropped.

    Callbacks run on the GUI thread. A job's function must touch only immutable things.
    """

    changed = Signal()
    refused = Signal(str)
    fixes = Signal(object)
    stopped = Signal(str)
    crashed = Signal(object)
    _ended = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._current: dict[object, Job] = {}
        self._threads: dict[Job, threading.Thread] = {}
        self._exempt: tuple[object, ...] | None = None
        self._postponed: list[Callable[[], object]] = []
        self._ended.connect(self._deliver)

    def start(
        self,
        channel: object,
        label: str,
        function: Callable[[Work], Result],
        done: Callable[[Result], None],
        refused: Callable[[str], None] | None = None,
    ) -> None:
        """`refused` is told why there is no result, a Stop included; by default only refusals are announced."""
        self.drop(channel)
        job = self._current[channel] = Job(label, done, refused)
        self._let_begin()

        def run() -> None:
            CURRENT_JOB.set(job)
            try:
                while not job.may_begin.wait(WATCH_SECONDS):
                    job.work.check()
                job.result = function(job.work)
            except BaseException as error:
                job.error = error
            self._ended.emit(job)

        self._threads[job] = threading.Thread(target=run, name=label, daemon=True)
        self._threads[job].start()
        self.changed.emit()

    def hold(self, *exempt: object) -> None:
        """Jobs that have not begun wait for `release`, but for those on these channels. They can be stopped."""
        self._exempt = exempt
        self._let_begin()

    def release(self) -> None:
        self._exempt = None
        self._let_begin()
        while self._postponed:
            self._postponed.pop(0)()

    def when_released(self, then: Callable[[], object]) -> None:
        """At once, unless jobs are held."""
        if self._exempt is None:
            then()
        else:
            self._postponed.append(then)

    def _let_begin(self) -> None:
        for channel, job in self._current.items():
            if self._exempt is None or channel in self._exempt:
                job.may_begin.set()

    def running(self, channel: object) -> bool:
        return channel in self._current

    def sketch(self, channel: object) -> Sketch | None:
        return self._current[channel].sketch if channel in self._current else None

    @property
    def active(self) -> list[Job]:
        return list(self._current.values())

    @property
    def idle(self) -> bool:
        """No thread is left, not even one whose result is no longer wanted."""
        return not self._threads

    def stop(self, channel: object) -> None:
        if channel in self._current:
            self._current[channel].work.stop()

    def stop_all(self) -> None:
        for job in self._threads:
            job.work.stop()

    def drop(self, channel: object) -> None:
        """Stops the channel's job and says nothing more of it."""
        if job := self._current.pop(channel, None):
            job.work.stop()
            self.changed.emit()

    def drop_all(self, which: Callable[[object], bool]) -> None:
        for channel in list(filter(which, self._current)):
            self.drop(channel)

    def shut_down(self, seconds: float) -> bool:
        """Stops everything, and tells whether it all ended in time."""
        self._current.clear()
        self.stop_all()
        deadline = time.monotonic() + seconds
        for thread in self._threads.values():
            thread.join(max(deadline - time.monotonic(), 0))
        return not any(thread.is_alive() for thread in self._threads.values())

    def _deliver(self, job: Job) -> None:
        self._threads.pop(job)
        channel = next((channel for channel, current in self._current.items() if current is job), None)
        if channel is None:
            return
        del self._current[channel]
        self.changed.emit()
        if job.error is None:
            job.done(job.result)
        elif isinstance(job.error, InputError | MemoryError):
            (job.refused or self.refused.emit)(str(job.error) if isinstance(job.error, InputError) else OUT_OF_MEMORY)
            if isinstance(job.error, InputError) and not job.refused:
                self.fixes.emit(job.error.fixes)
        else:
            if isinstance(job.error, Stopped):
                self.stopped.emit(f"Stopped: {job.label}." if job.label else "")
            else:
                self.crashed.emit(job.error)
            if job.refused:
                job.refused("Stopped." if isinstance(job.error, Stopped) else "This could not be worked out.")
