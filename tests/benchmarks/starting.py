"""The time from launch to the window's first paint, and to a usable table, on a second launch.

    python -m tests.benchmarks.starting [--turns 3] [--file TABLE] [--beside CHECKOUT] [--cpu]

A table is usable once its columns and their cards are painted. `--beside` names the folder of another version, such
as one from `git archive`, which takes turns with this one. `--cpu` counts processor time. The exit status is 1 if the
first paint takes over 1.5 times as long as a bare PySide6 and pyqtgraph window, or the table over half as long as in
the other version.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from desktop.platform.locations import PACKAGE, SAMPLES
from tests.benchmarks.pauses import choose_screen

MOST_BESIDE_BARE, MOST_BESIDE_OTHER = 1.5, 0.5
WATCH = """
import os, sys, time
import desktop
from PySide6.QtCore import QEvent, QObject, QSettings, QTimer
from PySide6.QtWidgets import QApplication

def tell():
    print(time.process_time(), flush=True)

class Watcher(QObject):
    def eventFilter(self, widget, event):
        if event.type() == QEvent.Type.Paint:
            QApplication.instance().removeEventFilter(self)
            QTimer.singleShot(0, tell)
        return False

def watched(application, run=QApplication.exec):
    QTimer.singleShot(60_000, lambda: os._exit(1))  # or a version that cannot open the table would wait for ever
    application.installEventFilter(watcher := Watcher())
    for window in application.topLevelWidgets():
        if hasattr(window, "context"):
            window.context.compiler.start = lambda: None  # a second launch has its kernels
            opened = window.context.document.table_changed
            opened.connect(lambda: QTimer.singleShot(0, lambda: (application.processEvents(), tell())))
    return run()

QApplication.exec = watched
QSettings.setDefaultFormat(QSettings.Format.IniFormat)
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, {folder!r})
"""
OURS = "import runpy; runpy.run_module('desktop', run_name='__main__')"
BARE = "import pyqtgraph; application = QApplication([]); (plot := pyqtgraph.PlotWidget()).show(); application.exec()"


def seconds_to_paint(checkout, file, folder, cpu):
    """To the first paint and, with a file, to the table. Without one, the window is the bare one."""
    environment = os.environ | {
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPATH": str(checkout.resolve()),
        "XDG_DATA_HOME": folder,
    }
    watch = WATCH.format(folder=folder)
    program = [watch + OURS, str(file)] if file else [watch.replace("import desktop", "") + BARE]
    command, started, times = [sys.executable, "-P", "-c", *program], time.perf_counter(), []
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment, text=True) as child:
        try:
            for _ in range(2 if file else 1):
                used = float(child.stdout.readline())
                times.append(used if cpu else time.perf_counter() - started)
        finally:
            child.kill()
    return times[0], times[-1]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--file", type=Path, default=SAMPLES / "penguins.csv")
    parser.add_argument("--beside", type=Path, metavar="CHECKOUT")
    parser.add_argument("--cpu", action="store_true")
    options, here = parser.parse_args(), PACKAGE.parent
    sides = [(here, options.file), (here, None), *([(options.beside, options.file)] if options.beside else [])]
    choose_screen()
    with tempfile.TemporaryDirectory() as folder:
        _, *turns = [[seconds_to_paint(*side, folder, options.cpu) for side in sides] for _ in range(options.turns + 1)]
    paints, tables = np.transpose(turns)
    ratio = np.median(paints[0] / paints[1])
    print(f"First paint {np.median(paints[0]):.2f} s; a bare window {np.median(paints[1]):.2f} s; ratio {ratio:.2f}")
    share = np.median(tables[0] / tables[2]) if options.beside else 0
    beside = f"; {options.beside} {np.median(tables[2]):.2f} s; ratio {share:.2f}" if options.beside else ""
    print(f"Usable table {np.median(tables[0]):.2f} s{beside}")
    return int(ratio > MOST_BESIDE_BARE or share > MOST_BESIDE_OTHER)


if __name__ == "__main__":
    sys.exit(main())
