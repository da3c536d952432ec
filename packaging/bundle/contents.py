"""What goes into the bundle. Everything that the program imports does, so only what must stay out is listed."""

import os
import pickle
import re
import subprocess
import sys
import tomllib
from collections.abc import Callable, Iterable
from importlib import metadata
from pathlib import Path, PurePath

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from stand_ins import STAND_INS

from engine.tables.cells.locales import LOCALES, PARTS_READ

ROOT = Path(__file__).resolve().parents[2]
FOR_DEVELOPERS = ROOT / "resources" / "docs" / "developing"

# PyInstaller's record of a file: its place in the bundle, its source and its kind.
Entry = tuple[str, str, str]

ARROW_FORMATS = ("dataset", "feather", "json", "orc", "substrait")
UNUSED_MODULES = [
    *("curses", "readline", "tkinter", "PySide6.QtNetwork", "PySide6.QtTest"),
    *STAND_INS,
    "scipy.optimize._highspy",
    *(f"pyarrow.{part}" for part in ("_azurefs", "_flight", "_gcsfs", "_hdfs", "_s3fs", "flight", "tests")),
    *(f"pyarrow.{mark}{part}" for part in ARROW_FORMATS for mark in ("", "_")),
    *("pyarrow._dataset_orc", "pyarrow._dataset_parquet", "pyarrow._dataset_parquet_encryption"),
    *("pyarrow._parquet_encryption", "pyarrow._pyarrow_cpp_tests"),
    *(f"lxml.{part}" for part in ("cssselect", "doctestcompare", "html", "includes", "isoschematron", "objectify")),
    *("ml_dtypes", "onnx", "pyqtgraph.examples", "pyqtgraph.opengl"),
]
# onnx's schema imports these.
HIDDEN_MODULES = [
    "google._upb._message",
    *(
        f"google.protobuf.{part}"
        for part in ("descriptor_pool", "internal.builder", "runtime_version", "symbol_database")
    ),
]
UNUSED_FILES = re.compile(
    r"""pyarrow/(include|includes|src|tests)/ | pyarrow/.*\.(pxd|pxi|pyx|lib)$
    | libarrow_python\w*\.so(\.\d+\.\d+\.\d+)?$ | numba/np/ufunc/(omp|tbb)pool
    | arrow_(azure|flight|gcs|python_flight|python_parquet_encryption|s3)[^/]*$
    | PySide6/(Qt/)?translations/ | opengl32sw\.dll$ | pyqtgraph/icons/peegee/
    | docx/templates/default-docx-template/
    | plugins/imageformats/(?!(lib)?q(jpeg|svg|tiff)\.) | qtawesome/fonts/(?!materialdesignicons6)
    | plugins/(egldeviceintegrations|generic|networkinformation|tls|xcbglintegrations|wayland-graphics[^/]*)/
    | plugins/.*q(eglfs|gtk3|linuxfb|minimalegl|pdf|tvirtualkeyboardplugin|vkkhrdisplay|vnc)\.\w+$""",
    re.VERBOSE,
)
# Every Linux desktop has these, and its fonts and graphics drivers may need newer ones than the builder had.
# The last two are part of Windows 10.
FROM_THE_SYSTEM = re.compile(
    r"lib(fontconfig|freetype|gcc_s|stdc\+\+|X11|X11-xcb|dbus-1|g(lib|thread)-2\.0|z)\.so|api-ms-win-|ucrtbase"
)
SYSTEM_LIBRARY = re.compile(r"lib(?!python)[^/]*\.so[.\d]*")


def own_modules() -> list[str]:
    """All of them, as some are only ever named in a string or started as a process."""
    files = (file.relative_to(ROOT) for folder in ("engine", "desktop") for file in (ROOT / folder).rglob("*.py"))
    return sorted(".".join(file.with_suffix("").parts).removesuffix(".__init__") for file in files)


def resources() -> list[tuple[str, str]]:
    """Each file with its folder in the bundle. The pages for developers stay out."""
    files = sorted(file for file in (ROOT / "resources").rglob("*") if file.is_file())
    return [(str(file), str(file.parent.relative_to(ROOT))) for file in files if FOR_DEVELOPERS not in file.parents]


def onnx_schema() -> tuple[str, str]:
    """All of onnx that the program loads."""
    return str(metadata.distribution("onnx").locate_file("onnx/onnx_ml_pb2.py")), "onnx"


def requirements() -> list[str]:
    return tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]


def needed_by(requirements: Iterable[str]) -> set[str]:
    """The installed distributions that these requirements lead to."""
    found: set[str] = set()
    waiting = list(requirements)
    while waiting:
        requirement = Requirement(waiting.pop())
        name = canonicalize_name(requirement.name)
        if name not in found and (requirement.marker is None or requirement.marker.evaluate({"extra": ""})):
            found.add(name)
            waiting += metadata.requires(name) or []
    return found


def foreign_modules(needed: set[str]) -> list[str]:
    """Test tools share the environment, and our libraries would draw them in through optional imports."""
    owners = metadata.packages_distributions().items()
    return sorted(
        module
        for module, names in owners
        if module.isidentifier() and not {"fitscope", *needed} & {canonicalize_name(name) for name in names}
    )


def is_unused(entry: Entry) -> bool:
    place = PurePath(entry[0]).as_posix()
    other_locale = place.startswith("babel/locale-data/") and PurePath(place).stem not in LOCALES
    return bool(other_locale or UNUSED_FILES.search(place) or FROM_THE_SYSTEM.match(place))


def abridged(entry: Entry, folder: Path) -> Entry:
    """A locale's entry names a copy in `folder` that has only the parts that are read."""
    place, source, kind = entry
    if PurePath(place).parent.name != "locale-data":
        return entry
    whole, copy = pickle.loads(Path(source).read_bytes()), folder / place
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.write_bytes(pickle.dumps({part: whole[part] for part in PARTS_READ if part in whole}))
    return place, str(copy), kind


def linked_by(file: str) -> set[str]:
    """Direct needs only: what the system's own libraries need, they must get from the system."""
    if sys.platform == "linux":
        return set(re.findall(r"NEEDED +(\S+)", subprocess.check_output(["objdump", "-p", file], text=True)))
    from PyInstaller.depend.bindepend import get_imports

    return {PurePath(name).name for name, _ in get_imports(file)}


def _owners(entry: Entry) -> list[str]:
    """The file's name, and that of the macOS framework around it, which cannot be signed without its library."""
    place = PurePath(entry[0])
    return [place.name, *(folder.stem for folder in place.parents if folder.suffix == ".framework")]


def trimmed(
    binaries: list[Entry], data: list[Entry], links_to: Callable[[str], set[str]]
) -> tuple[list[Entry], list[Entry]]:
    """Without the unused files, and without the libraries that nothing else needs. `links_to` gives a file's needs."""
    needs = {entry: links_to(entry[1]) for entry in binaries if entry[2] != "SYMLINK"}
    unneeded = {name for entry in needs if is_unused(entry) for name in needs[entry]}
    unneeded |= {entry[0] for entry in needs if SYSTEM_LIBRARY.fullmatch(entry[0])}
    kept = [entry for entry in needs if not is_unused(entry)]
    waiting = [entry for entry in kept if PurePath(entry[0]).name not in unneeded]
    while waiting:
        wanted = unneeded & needs[waiting.pop()]
        unneeded -= wanted
        waiting += [entry for entry in kept if PurePath(entry[0]).name in wanted]

    def without(entries: list[Entry]) -> list[Entry]:
        return [entry for entry in entries if not is_unused(entry) and unneeded.isdisjoint(_owners(entry))]

    return without(binaries), without(data)


def size_of(folder: Path) -> int:
    return sum(os.lstat(Path(place, name)).st_size for place, _, names in os.walk(folder) for name in names)
