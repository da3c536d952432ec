"""Where compiled kernels are kept: a file for each specialisation, in a folder for each processor.

There is no index, so any number of processes can fill a folder at once. Nothing here imports numba.
"""

import hashlib
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from engine.core import system
from engine.version import __version__

ENGINE = Path(__file__).resolve().parents[1]
BUNDLED: bool = getattr(sys, "frozen", False)
SHIPPED = ENGINE.parent / "kernels"
SUFFIX = ".kernel"
STAMP_BYTES = 32
# Names the shipped set to use, in place of the best that this processor can run.
CHOSEN_PROCESSOR = "FITSCOPE_PROCESSOR"

# The levels that a bundle is compiled for, best first, with the features that each needs beyond the baseline.
X86_LEVELS = {"x86-64-v3": ("avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave"), "x86-64-v2": ()}

_IMPORT = re.compile(rb"^from (engine[\w.]*) import (\([^)]*|.*)", re.MULTILINE)
_HOLDS_COMPILED_CODE = re.compile(rb"^(from|import) (numba|engine\.core\.compiled)\b", re.MULTILINE)


def shipped_processors() -> Mapping[str, tuple[str, ...]]:
    from llvmlite.binding import get_process_triple

    if get_process_triple().startswith("x86_64"):
        return X86_LEVELS
    return {"apple-m1" if system.MACOS else "generic": ()}


@cache
def best_shipped_processor() -> str:
    from llvmlite.binding import get_host_cpu_features  # which also asks whether the system saves AVX's registers

    levels = shipped_processors().items()
    return next(name for name, needs in levels if not needs or all(map(get_host_cpu_features().get, needs)))


@cache
def digest_of_sources(file: Path) -> bytes:
    """Of the file and, if it holds compiled code, those that it imports from: their constants and callees go in too."""
    if BUNDLED:
        return str(Path(sys.executable).stat().st_mtime_ns).encode()
    source = file.read_bytes()
    digest = hashlib.sha256(source)
    for module, names in _IMPORT.findall(source) if _HOLDS_COMPILED_CODE.search(source) else ():
        place = ENGINE.parent / module.decode().replace(".", "/")
        for imported in (place, *(place / name.decode() for name in re.findall(rb"\w+", names))):
            if imported.with_suffix(".py").is_file():
                digest.update(digest_of_sources(imported.with_suffix(".py")))
    return digest.digest()


def _folders() -> Iterator[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen)
        return
    if not BUNDLED:
        yield ENGINE / "__pycache__" / "kernels"
    with suppress(RuntimeError):  # there is no home folder
        yield system.users_caches() / "Fitscope" / "kernels" / __version__


@dataclass(frozen=True)
class StoredFile:
    """It starts with a `stamp` of all that it was made from, and counts as absent if that differs."""

    path: Path
    stamp: bytes

    def read(self) -> bytes | None:
        if BUNDLED:  # its own kernels were built with it, so they cannot be out of date
            with suppress(OSError):
                processor = os.environ.get(CHOSEN_PROCESSOR) or best_shipped_processor()
                return (SHIPPED / processor / self.path.name).read_bytes()[STAMP_BYTES:]
        for folder in _folders():
            with suppress(OSError), (folder / self.path).open("rb") as file:
                if file.read(STAMP_BYTES) == self.stamp:
                    return file.read()
        return None

    def write(self, contents: bytes) -> bool:
        """Tells whether any folder would take it."""
        for folder in _folders():
            draft = (folder / self.path).with_name(os.urandom(8).hex())
            try:
                draft.parent.mkdir(parents=True, exist_ok=True)
                draft.write_bytes(self.stamp + contents)
                draft.replace(folder / self.path)
            except OSError:
                with suppress(OSError):
                    draft.unlink()
            else:
                return True
        return False


@dataclass(frozen=True)
class Specialisation:
    """A kernel for one `signature`, which is a tuple of numba's types."""

    module: str
    name: str
    signature: tuple[object, ...]
    file: StoredFile


# Each is called on the thread that needs a specialisation which is not stored. If it is stored when they return, it
# is loaded; otherwise that thread compiles it.
before_compiling: list[Callable[[Specialisation], None]] = []
