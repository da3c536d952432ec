"""The real window, and a timer on its thread. Nothing heavy is imported here, as nothing is when the program starts."""

import os
import sys
import tempfile
import time
from contextlib import contextmanager

import numpy as np
from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtWidgets import QApplication

from desktop.shell.app import set_up
from desktop.shell.window import MainWindow

TICK_MS = 5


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


def measure(window, action, most_seconds=np.inf):
    """The longest pause, by the clock and in the thread's own time, and how long the action's jobs took."""
    ticks, loop, timer = [], QEventLoop(), QTimer(interval=TICK_MS)

    def tick():
        ticks.append((time.perf_counter(), time.thread_time()))

    def end_if_done():
        if window.context.jobs.idle or ticks[-1][0] - ticks[0][0] > most_seconds:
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
    return *np.diff(ticks, axis=0).max(axis=0), ticks[-1][0] - ticks[0][0]
