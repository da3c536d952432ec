"""What a system needs set for the whole process, before the libraries load."""

import errno
import io
import os
import sys

# How long a worker that runs Python code may keep the window waiting, each time that the window needs Python.
# Windows counts whole milliseconds, and would spin on less.
SWITCH_SECONDS = 0.001 if sys.platform == "win32" else 0.0005
# For drawing with no window. Away from Linux, Qt finds no fonts when it is off the screen.
WITHOUT_WINDOW = ["-platform", "offscreen"] if sys.platform == "linux" else []


def prepare() -> None:
    if sys.platform == "darwin":
        os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")  # threadpoolctl cannot hold Accelerate to one thread
    # Sent to a file or a pipe, Windows' output is otherwise in a code page that lacks most letters.
    encoding = "utf-8" if sys.platform == "win32" else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def has_screen() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))


def is_broken_pipe(error: OSError) -> bool:
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None
    return on_windows or isinstance(error, BrokenPipeError)
