"""Has the kernels compiled in a child process, as compiling in a thread would stall the window."""

import atexit
import hashlib
import importlib.util
import sys
from pathlib import Path
from time import sleep

import shiboken6
from PySide6.QtCore import QObject, QProcess

from desktop.platform import bundle
from desktop.platform.locations import PACKAGE
from desktop.platform.system_links import set_to_run_fitscope
from desktop.services import preferences
from engine.core.work import Work

POLL_SECONDS = 0.05


def _fingerprint() -> str:
    """Changes whenever the compiled code would be out of date."""
    if bundle.BUNDLED:
        return bundle.kernels_fingerprint()
    numba = importlib.util.find_spec("numba")
    files = [*sorted((PACKAGE.parent / "engine").rglob("*.py")), Path(numba.origin if numba and numba.origin else ".")]
    stamps = [(str(file), file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(repr((sys.version, stamps)).encode()).hexdigest()


class Compiler(QObject):
    """If the child fails, nothing is lost but smoothness: each kernel then compiles where it is first used."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._ready: set[str] = set()
        self._compiling = ""
        self.busy = self.failed = False
        self._process = QProcess(self)
        self._process.readyReadStandardOutput.connect(self._read)
        self._process.finished.connect(self._finish)
        self._process.errorOccurred.connect(lambda _: self._finish(1))

    def start(self) -> None:
        self._compiling = _fingerprint()
        if preferences.text("compiled") == self._compiling:
            return
        self.busy = True
        set_to_run_fitscope(self._process, bundle.COMPILE_FLAG)
        self._process.start()
        atexit.register(self.shut_down)  # for a program that ends without closing its window

    def wait_for(self, algorithm: str, work: Work) -> None:
        """For a job to call before it uses the algorithm. A blend is never announced, so it waits for them all."""
        while self.busy and algorithm not in self._ready:
            work.report(0, "setting up this method for its first use, which happens only once")
            sleep(POLL_SECONDS)

    def shut_down(self) -> None:
        atexit.unregister(self.shut_down)
        if shiboken6.isValid(self._process):
            self._process.kill()
            self._process.waitForFinished()

    def _read(self) -> None:
        while self._process.canReadLine():
            self._ready.add(bytes(self._process.readLine().data()).decode(errors="replace").strip())

    def _finish(self, status: int) -> None:
        self.failed = status != 0 or self._process.exitStatus() != QProcess.ExitStatus.NormalExit
        if self.busy and not self.failed:
            preferences.store("compiled", self._compiling)
        self.busy = False
