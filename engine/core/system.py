"""The little that the engine does differently on each system. The window's share is in `desktop/platform`."""

import ctypes
import errno
import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any

WINDOWS, MACOS = sys.platform == "win32", sys.platform == "darwin"
LONGEST_WINDOWS_PATH = 259
# Devices, whatever the extension; and a colon would hide the contents in a stream of another file.
RESERVED_ON_WINDOWS = re.compile(r'(?i)^(con|prn|aux|nul|(com|lpt)[1-9¹²³]) *(\.|$)|[<>:"|?*\0-\x1f]')
# A virus scanner, the search index or OneDrive holds a new file for a moment.
SECONDS_BETWEEN_TRIES = (0.02, 0.05, 0.1, 0.3, 0.5) if WINDOWS else ()
NICENESS = 10


def module_process(module: str, *arguments: str) -> dict[str, Any]:
    """`Popen`'s arguments for running a module of the engine, with no console."""
    paths = os.pathsep.join(filter(None, [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")]))
    program, environment = sys.executable, os.environ | {"PYTHONPATH": paths}
    if WINDOWS and sys.prefix != sys.base_prefix:
        # A venv's python.exe only starts the real one, whose memory and time are what must be watched.
        program, environment["__PYVENV_LAUNCHER__"] = vars(sys)["_base_executable"], program
    flags = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    return {"args": [program, "-P", "-m", module, *arguments], "env": environment, "creationflags": flags}


def give_way(process_id: int) -> None:
    """Lets all other work go before that process."""
    import psutil

    with suppress(psutil.Error, OSError):
        psutil.Process(process_id).nice(psutil.BELOW_NORMAL_PRIORITY_CLASS if WINDOWS else NICENESS)


def users_caches() -> Path:
    """Raises RuntimeError where there is no home folder."""
    if WINDOWS:
        return Path(os.environ.get("LOCALAPPDATA") or Path.home())
    if MACOS:
        return Path.home() / "Library" / "Caches"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")


def free_memory_and_swap() -> int:
    import psutil

    free = psutil.virtual_memory().available
    with suppress(RuntimeError, OSError):  # where Windows has its performance counters off
        free += psutil.swap_memory().free
    return free


def shared_opener(path: str | os.PathLike[str], flags: int) -> int:
    """An `opener` for reading. Python's own is refused a file that Excel has open in a OneDrive folder."""
    if sys.platform == "win32" and "\0" not in os.fspath(path):
        import msvcrt

        reading, shared_with_all, existing = 0x80000000, 7, 3
        create = ctypes.WinDLL("kernel32", use_last_error=True).CreateFileW
        create.restype = ctypes.c_ssize_t
        handle = create(os.fspath(path), ctypes.c_uint(reading), shared_with_all, None, existing, 0, None)
        if handle == -1:
            raise ctypes.WinError(ctypes.get_last_error())
        return msvcrt.open_osfhandle(handle, os.O_RDONLY | os.O_NOINHERIT)
    return os.open(path, flags)


def file_name(path: str | os.PathLike[str]) -> str:
    """Also of a path that a project brought from Windows."""
    written = PureWindowsPath(name := Path(path).name)
    return written.name if written.is_absolute() else name


def is_on_network(path: str | os.PathLike[str]) -> bool:
    """Asking about such a path signs in to its server, and takes half a minute if that is out of reach."""
    return WINDOWS and PureWindowsPath(path).drive.startswith("\\\\")


def check_name(path: str | os.PathLike[str]) -> None:
    if "\0" in os.fspath(path) or (WINDOWS and RESERVED_ON_WINDOWS.search(Path(path).name)):
        raise OSError(errno.EINVAL, "")


def error_number(error: OSError) -> int:
    """Windows says of a path that is too long that it does not exist."""
    longest = max(len(str(name or "")) for name in (error.filename, error.filename2))
    too_long = WINDOWS and error.errno in (errno.ENOENT, errno.EINVAL) and longest > LONGEST_WINDOWS_PATH
    return errno.ENAMETOOLONG if too_long else error.errno or 0


def replace(new: Path, old: Path) -> None:
    for seconds in SECONDS_BETWEEN_TRIES:
        with suppress(PermissionError):
            new.replace(old)
            return
        time.sleep(seconds)
    new.replace(old)
