"""Starting and ending the program."""

import gc
import logging
import os
import signal
import sys
import threading
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, QStandardPaths, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from desktop.platform.locations import ICONS
from desktop.platform.process import SWITCH_SECONDS
from desktop.platform.system_links import SENDS_FILES_AS_EVENTS, FinderFiles
from desktop.services import operations
from desktop.services.context import Messages, log
from desktop.shell.window import MainWindow

if TYPE_CHECKING:
    from engine.tables.source import Source

COLLECT_EVERY_MS = 500
MODULES_WORTH_FREEZING = 30
# For a stopped job to end the process that reads for it.
SECONDS_FOR_CHILDREN = 0.3
LOG_BYTES = 500_000


def set_up(application: QApplication) -> None:
    application.setOrganizationName("Fitscope")
    application.setApplicationName("Fitscope")
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(ICONS / "fitscope.svg")))
    sys.setswitchinterval(SWITCH_SECONDS)
    # A collection that happened to start on a worker would destroy the window's objects there.
    gc.disable()
    _Collector(application).start()


class _Collector(QTimer):
    def __init__(self, application: QApplication) -> None:
        super().__init__(application, interval=COLLECT_EVERY_MS)
        self._modules = 0
        self.timeout.connect(self._collect)

    def _collect(self) -> None:
        due = [count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)]
        if len(sys.modules) >= self._modules + MODULES_WORTH_FREEZING:
            # Libraries stay for good, and searching their objects for garbage stalls the window by 0.2 s each time.
            self._modules = len(sys.modules)
            gc.freeze()
        elif due[0]:
            gc.collect(2 if due[2] else int(due[1]))


def _data_folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation))


def report_errors_to(messages: Messages) -> None:
    """From now on, an unexpected error is logged and shown, and the program goes on."""
    folder = _data_folder()
    with suppress(OSError):  # with no log file, errors still reach standard error
        folder.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(folder / "errors.log", maxBytes=LOG_BYTES, backupCount=1, encoding="utf-8")
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        log.addHandler(handler)
    sys.excepthook = lambda _, error, __: messages.unexpected(error)
    threading.excepthook = lambda failure: messages.unexpected(failure.exc_value or RuntimeError())


def run_window(given: "Path | Source | None") -> int:
    application = QApplication(["fitscope"])
    set_up(application)
    window = MainWindow()
    context = window.context
    report_errors_to(context.messages)
    for request in (signal.SIGINT, signal.SIGTERM):
        signal.signal(request, lambda *_: QTimer.singleShot(0, lambda: window.leave(keep_copy=True)))
    window.project.start(_data_folder() / "recovery")
    if SENDS_FILES_AS_EVENTS:
        FinderFiles(application, lambda path: operations.open_file(context, path))
    window.show()

    def begin() -> None:
        if not window.isVisible():  # closed already
            return
        context.compiler.start()
        window.navigator.preload()
        if isinstance(given, Path):
            operations.open_file(context, given)
        elif given is not None:
            operations.read_source(context, given)

    QTimer.singleShot(0, begin)
    status = application.exec()
    context.compiler.shut_down()  # a session can end without closing the window
    if not context.jobs.shut_down(SECONDS_FOR_CHILDREN):
        # A thread that is importing or compiling cannot be stopped, and must not outlive the interpreter.
        QSettings().sync()
        os._exit(status)
    return status
