"""The real window, and a timer on its thread. Nothing heavy is imported here, as nothing is when the program starts."""

import os
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtWidgets import QApplication

from desktop.shell.app import set_up
from desktop.shell.window import MainWindow

TICK_MS = 5
SCHEDULE = Path("/proc/thread-self/schedstat")


def choose_screen():
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY"))):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@contextmanager
def real_window():
    """With settings of its own. A job that crashes fails the benchmark."""
    choose_screen()
    application, crashes = QApplication([]), []
    set_up(application)
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        window = MainWindow()
        window.context.jobs.crashed.connect(crashes.append)
        window.resize(1366, 730)
        window.show()
        application.processEvents()
        try:
            yield window
        finally:
            window.leave()
    if crashes:
        raise crashes[0]


@contextmanager
def queueing():
    """Gives a clock of how long this thread has waited for a core, which stands still where the system does not say."""
    if not SCHEDULE.exists():
        yield lambda: 0.0
        return
    with SCHEDULE.open("rb", buffering=0) as file:
        yield lambda: int(os.pread(file.fileno(), 100, 0).split()[1]) / 1e9


def measure(window, action, most_seconds=np.inf, until=lambda: True):
    """The longest pause, by the clock and less what other programs added to it, and how long the action's jobs took.

    The second is never over the program's processor time, and so counts a worker that holds the interpreter lock.
    """
    with queueing() as queued:
        ticks = _ticks(
            window, action, most_seconds, until, lambda: (time.perf_counter(), time.process_time(), queued())
        )
    pauses, used, waited = np.diff(ticks, axis=0).T
    return pauses.max(), np.minimum(pauses - waited, used).max(), pauses.sum()


def _ticks(window, action, most_seconds, until, clocks):
    ticks, loop, timer = [], QEventLoop(), QTimer(interval=TICK_MS)

    def tick():
        ticks.append(clocks())

    def end_if_done():
        if (window.context.jobs.idle and until()) or ticks[-1][0] - ticks[0][0] > most_seconds:
            loop.quit()

    timer.timeout.connect(tick)
    timer.timeout.connect(end_if_done)
    tick()
    action()
    timer.start()
    loop.exec()
    timer.stop()
    QApplication.processEvents()  # paints what the last job left to be painted
    tick()
    return ticks
