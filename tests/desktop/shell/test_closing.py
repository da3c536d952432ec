"""The whole program in a process of its own, ended while its children are at work."""

import os
import subprocess
import sys

import psutil
import pytest

# The children only sleep, so that they are sure to be running, and cost nothing.
PROGRAM = """
import sys, time
import desktop
import psutil
from PySide6.QtCore import QSettings, QTimer
from desktop.shell import app, navigator
from engine.api import compiling

def sleep_instead(pool, **_):
    pool._call(time.sleep, 60)

def read(work):
    from engine.readers.apart import call_apart
    call_apart(time.sleep, 60, size=1, work=work)

def when_busy(window, end):
    window.context.jobs.start("read", "Reading", read, print)
    def look():
        if len(children := psutil.Process().children()) == 2:
            timer.stop()
            open(FOLDER + "/children", "w").write(" ".join(str(child.pid) for child in children))
            end()
    timer = QTimer(window, interval=20, timeout=look)
    timer.start()

FOLDER, ENDING = sys.argv[1:]
QSettings.setDefaultFormat(QSettings.Format.IniFormat)
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, FOLDER)
app._data_folder = lambda: app.Path(FOLDER)
compiling.compile_all = sleep_instead
navigator.Navigator.preload = lambda _: None
show = app.MainWindow.show
app.MainWindow.show = lambda window: (show(window), eval(ENDING))
sys.exit(app.run_window(None))
"""


@pytest.mark.parametrize(
    "ending",
    [
        "QTimer.singleShot(0, window.close)",
        "when_busy(window, window.close)",
        "when_busy(window, app.QApplication.exit)",
    ],
)
def test_closing_prints_nothing_and_leaves_no_process(ending, tmp_path, request):
    quiet = os.environ | {"QT_QPA_PLATFORM": "offscreen", "XDG_RUNTIME_DIR": str(tmp_path)}
    command = [sys.executable, "-c", PROGRAM, tmp_path, ending]
    # Not through a pipe, which the console of a child that was killed as it started keeps open under Wine.
    with (tmp_path / "said").open("w") as file:
        ran = subprocess.run(command, stdout=file, stderr=file, env=quiet, cwd=request.config.rootpath, timeout=120)
    lines = (tmp_path / "said").read_text().splitlines()
    said = [line for line in lines if "propagateSizeHints" not in line]  # off screen
    assert (ran.returncode, said) == (0, [])
    listed = [int(pid) for file in tmp_path.glob("children") for pid in file.read_text().split()]
    assert len(listed) == 2 * ("when_busy" in ending) and not any(map(psutil.pid_exists, listed))
    assert not [each for each in psutil.process_iter(["cmdline"]) if str(tmp_path) in (each.info["cmdline"] or ())]
