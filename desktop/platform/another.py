"""Starting another Fitscope process."""

import os
import sys

from PySide6.QtCore import QProcess, QProcessEnvironment

from desktop.platform.locations import PACKAGE


def set_to_run_fitscope(process: QProcess, *arguments: str) -> None:
    environment = QProcessEnvironment.systemEnvironment()
    paths = filter(None, [str(PACKAGE.parent), environment.value("PYTHONPATH")])
    environment.insert("PYTHONPATH", os.pathsep.join(paths))
    process.setProcessEnvironment(environment)
    process.setProgram(sys.executable)
    process.setArguments(["-P", "-m", "desktop", *arguments])


def open_new_window() -> None:
    """In a process of its own, so that neither window's end is the other's."""
    process = QProcess()
    set_to_run_fitscope(process)
    process.startDetached()
