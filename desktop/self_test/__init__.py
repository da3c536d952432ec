"""`fitscope --self-test`: shows that a copy of the program is whole, by using each of its parts."""

import logging
import tempfile
from pathlib import Path

from PySide6 import QtWidgets
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from desktop.self_test.tour import Tour
from desktop.self_test.trial import PATIENCE_SECONDS, SelfTest, expect
from desktop.services.context import log
from desktop.shell.app import report_errors_to, set_up
from desktop.shell.window import MainWindow


def run(full: bool) -> int:
    """The user's preferences are left as they are."""
    with tempfile.TemporaryDirectory(prefix="fitscope-", ignore_cleanup_errors=True) as folder:
        application = QApplication(["fitscope"])
        set_up(application)
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        window = MainWindow()
        report_errors_to(window.context.messages)
        log.addHandler(logging.StreamHandler())  # or a missing part would be named only in the log file
        trial, compiler = SelfTest(window, Path(folder)), window.context.compiler
        try:
            expect("QDial" in vars(QtWidgets), "Qt was imported before `desktop` could set it up for threads.")
            for step in trial.steps():
                print(step, flush=True)
            if full:
                trial.wait(lambda: not compiler.busy)
                expect(not compiler.failed, "a method could not be compiled or trained.")
                window.hide()  # the tour keeps its thread busy, so it would look frozen
                for step in Tour(Path(folder)).steps():
                    trial.wait()
                    print(step, flush=True)
        finally:
            compiler.shut_down()
            window.context.jobs.shut_down(PATIENCE_SECONDS)
    print("Fitscope works.")
    return 0
