"""What differs when Fitscope runs as a bundle, with its own Python inside and perhaps from a read-only folder."""

import atexit
import os
import shutil
import sys
import tempfile
from functools import cache
from pathlib import Path

from desktop.platform.locations import PACKAGE
from engine import __version__

BUNDLED: bool = getattr(sys, "frozen", False)
BUILD_ID = PACKAGE.parent / "build-id.txt"
NOTICES = PACKAGE.parent / "LICENCES.txt"
# Tells backup programs to pass the folder by; see https://bford.info/cachedir/.
CACHE_TAG, CACHE_SIGNATURE = "CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n"
STAND_IN = "FITSCOPE_KERNELS"
# Makes the program fill the cache of kernels, and end.
COMPILE_FLAG = "--compile-kernels"


@cache
def build_id() -> str:
    return BUILD_ID.read_text()


def _user_cache() -> Path:
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home(), "Fitscope")
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Caches" / "Fitscope"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "Fitscope")


@cache
def kernel_cache() -> Path:
    """Where it cannot be written, a temporary folder serves this process and its children instead."""
    try:
        return _tagged(Path(os.environ.get(STAND_IN) or _user_cache() / "kernels" / __version__))
    except (OSError, RuntimeError):  # the latter if there is no home folder
        folder = os.environ[STAND_IN] = tempfile.mkdtemp(prefix="fitscope-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        return _tagged(Path(folder))


def _tagged(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder).close()
    if not (folder / CACHE_TAG).exists():
        (folder / CACHE_TAG).write_text(CACHE_SIGNATURE)
    return folder


def kernels_fingerprint() -> str:
    """Changes with the build, and when the cache has been emptied."""
    return f"{build_id()} {(kernel_cache() / CACHE_TAG).stat().st_mtime_ns}"
