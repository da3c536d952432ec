"""The time from launch to the window's first paint, against a bare PySide6 and pyqtgraph window.

    python -m tests.benchmarks.starting [--turns 3]

Both have their bytecode cached. The exit status is 1 if ours takes over 1.5 times as long.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time

import numpy as np

from tests.benchmarks.pauses import choose_screen

MOST_RATIO = 1.5
WATCH = """
from PySide6.QtCore import QEvent, QObject, QSettings, QTimer
from PySide6.QtWidgets import QApplication

class Watcher(QObject):
    def eventFilter(self, widget, event):
        if event.type() == QEvent.Type.Paint:
            QApplication.instance().removeEventFilter(self)
            QTimer.singleShot(0, lambda: (print("painted", flush=True), QApplication.closeAllWindows()))
        return False

def watched(application, run=QApplication.exec):
    application.installEventFilter(watcher := Watcher())
    return run()

QApplication.exec = watched
QSettings.setDefaultFormat(QSettings.Format.IniFormat)
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, {folder!r})
"""
OURS = "import runpy; runpy.run_module('desktop', run_name='__main__')"
BARE = "import pyqtgraph; application = QApplication([]); (plot := pyqtgraph.PlotWidget()).show(); application.exec()"


def seconds_to_paint(program, folder):
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
    command, started = [sys.executable, "-c", WATCH.format(folder=folder) + program], time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment, text=True) as child:
        assert child.stdout.readline() == "painted\n"
        return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--turns", type=int, default=3)
    turns = parser.parse_args().turns
    choose_screen()
    with tempfile.TemporaryDirectory() as folder:
        _, *times = [[seconds_to_paint(program, folder) for program in (OURS, BARE)] for _ in range(turns + 1)]
    ours, bare = np.transpose(times)
    ratio = np.median(ours / bare)
    print(f"Fitscope {np.median(ours):.2f} s; a bare window {np.median(bare):.2f} s; {ratio:.2f} times as long")
    return int(ratio > MOST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
