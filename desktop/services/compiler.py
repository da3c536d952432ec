"""Keeps the compiler out of the window's process, where it would stall the window."""

import atexit
import threading
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from desktop.services.jobs import CURRENT_JOB, Jobs
from engine.api import compiling
from engine.core.work import WATCH_SECONDS, Work

SETTING_UP = "setting this up for its first use, which happens only once"
LOOK_EVERY_MS = 400


class Compiler(QObject):
    """Kernels that installing left uncompiled are compiled in the background, and one that a job needs, at once.

    If a child fails, nothing is lost but smoothness: the kernel then compiles where it is used.
    """

    def __init__(self, jobs: Jobs, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.busy = self.failed = self._ended = False
        self._jobs, self._lock = jobs, threading.Lock()
        self._background, self._urgent = compiling.CompilingPool(background=True), compiling.CompilingPool()
        self._asked: dict[Path, threading.Thread] = {}
        self._timer = QTimer(self, interval=LOOK_EVERY_MS)
        self._timer.timeout.connect(self._load_when_idle)

    def start(self) -> None:
        self.busy = True
        compiling.before_compiling.append(self._wait_for_kernel)
        threading.Thread(target=self._compile_the_rest, name="compiling", daemon=True).start()
        self._timer.start()
        atexit.register(self.shut_down)  # for a program that ends without closing its window

    def wait_for(self, algorithm: str, work: Work) -> None:
        """For a job to call before it trains, so that compiling is not counted in the run's time."""
        work.check()
        if self.busy:
            compiling.load_method(algorithm)

    def shut_down(self) -> None:
        atexit.unregister(self.shut_down)
        self._stop_listening()
        self._ended = True
        self._background.close()
        self._urgent.close()

    def _stop_listening(self) -> None:
        with suppress(ValueError):  # it never began, or has stopped already
            compiling.before_compiling.remove(self._wait_for_kernel)

    def _compile_the_rest(self) -> None:
        try:
            if not compiling.compile_all(self._background, spare_cores=1):
                self._stop_listening()  # a child would have nowhere to leave its work
        except compiling.ChildFailed:
            self.failed = True
        finally:
            self.busy = False
            self._urgent.dismiss_idle()

    def _load_when_idle(self) -> None:
        """So that the first Train is as quick as the second."""
        if self._jobs.idle and not self.busy:
            self._timer.stop()
            if not (self.failed or self._ended):
                self._jobs.start(self, "", lambda _: compiling.load_method(), lambda _: None)

    def _compile(self, wanted: compiling.Specialisation) -> None:
        try:
            self._urgent.compile(wanted)
        except compiling.ChildFailed:
            self.failed = True
        if not self.busy:
            self._urgent.dismiss_idle()

    def _wait_for_kernel(self, wanted: compiling.Specialisation) -> None:
        """The background may be at work on the same kernel, and whichever stores it first ends the wait."""
        with self._lock:
            if (thread := self._asked.get(wanted.file.path)) is None:
                thread = threading.Thread(target=self._compile, args=(wanted,), name="compiling", daemon=True)
                self._asked[wanted.file.path] = thread
                thread.start()
        job = CURRENT_JOB.get(None)
        work = job.work if job else Work()
        fraction, stage = (job.fraction, job.stage) if job else (0.0, "")
        while thread.is_alive() and wanted.file.read() is None:
            work.report(fraction, SETTING_UP)
            thread.join(WATCH_SECONDS)
        work.report(fraction, "" if stage == SETTING_UP else stage)
