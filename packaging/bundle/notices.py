"""Gathers the licences of everything in the bundle into one text. A library without one stops the build."""

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from packaging.utils import canonicalize_name

TEXTS = Path(__file__).parent / "licences"
CHECKED = TEXTS / "checked.toml"
LICENCE_FILE = re.compile(r"(?i)\.dist-info/licenses/|(licen[cs]e|copying|notice)(?!.*\.pyc?$)[^/]*$")
LIBRARY = re.compile(r"(?i)\.(so(\.\d+)*|dll|dylib|pyd)$")
# The terms of Microsoft's runtime are in windows.txt.
PART_OF_PYTHON = re.compile(r"(?i)/lib-dynload/|/(libpython|vcruntime|msvcp)\d[^/]*$")
COMMON_LICENCE = re.compile(r"/usr/share/common-licenses/[\w.+-]*\w")
INTRODUCTION = """Fitscope includes the software below, each part under its own licence.
The sample tables are credited in the manual, under Help > Sample credits."""
QT = """Copyright (C) The Qt Company Ltd. and other contributors.

Qt, PySide6 and Shiboken are used with their code unchanged, under the GNU Lesser General Public License, version 3.
They are separate shared libraries in this folder, which you may replace with builds of your own. Their source is at
https://download.qt.io/official_releases/ (qt and QtForPython). The code of others within Qt follows the licence."""

Notice = tuple[str, str]


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace").strip()


def _added_for(name: str) -> list[str]:
    file = TEXTS / f"{name}.txt"
    return [_read(file)] if file.is_file() else []


def of_distribution(distribution: metadata.Distribution, compiled: bool) -> Notice:
    name, title = canonicalize_name(distribution.name), f"{distribution.name} {distribution.version}"
    if compiled and tomllib.loads(_read(CHECKED)).get(name) != distribution.version:
        sys.exit(f"{title} may hold compiled code of others that has no notice; check it as {CHECKED} describes.")
    files = [Path(file.locate()) for file in distribution.files or [] if LICENCE_FILE.search(file.as_posix())]
    texts = list(dict.fromkeys(map(_read, files)))
    # These two wheels carry no licence text.
    if name == "pyside6-essentials":
        title, texts = f"Qt and {title}", [QT, _read(TEXTS / "LGPL-3.0.txt"), _read(TEXTS / "GPL-3.0.txt")]
    elif name == "shiboken6":
        texts = ["See the notice of Qt."]
    texts += _added_for(name)
    if not texts:
        sys.exit(f"{title} comes with no licence text; copy its makers' text to {TEXTS / name}.txt.")
    return title, "\n\n".join(texts)


def of_python() -> Notice:
    folder = sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")
    licence = max(Path(folder).glob("LICENSE*.txt"))  # conda-forge's is LICENSE_PYTHON.txt
    texts = [_read(licence), *_added_for("python")]
    return f"Python {platform.python_version()}", "\n\n".join(texts)


def _is_pythons(file: Path) -> bool:
    """On Windows and macOS, Python brings its own OpenSSL and the like."""
    brought = sys.platform != "linux" and file.is_relative_to(Path(sys.base_prefix).resolve())
    return brought or bool(PART_OF_PYTHON.search(file.as_posix()))


def _debian_packages(files: set[Path]) -> dict[Path, str]:
    if not files or not shutil.which("dpkg-query"):
        return {}
    # By name, as a package may list under /lib what is really in /usr/lib.
    query = ["dpkg-query", "--search", *(f"*/{file.name}" for file in files)]
    lines = subprocess.run(query, capture_output=True, text=True).stdout.splitlines()
    owners = {Path(line.rpartition(": ")[2]).resolve(): line.partition(":")[0] for line in lines}
    return {file: owners[file] for file in files if file in owners}


def of_system_libraries(files: set[Path]) -> Iterator[Notice]:
    """Debian and Ubuntu keep a notice for each package, which may cite the licences that many share."""
    cited: set[Path] = set()
    notices = {file: Path("/usr/share/doc", package, "copyright") for file, package in _debian_packages(files).items()}
    notices = {file: notice for file, notice in notices.items() if notice.is_file()}
    for notice in sorted(set(notices.values())):
        cited.update(map(Path, COMMON_LICENCE.findall(text := _read(notice))))
        yield notice.parent.name, text
    yield from ((f"{file.name}, cited above as {file}", _read(file)) for file in sorted(cited) if file.is_file())
    for file in sorted(files - notices.keys()):
        name = file.name.partition(".")[0]
        if not (texts := _added_for(name)):
            sys.exit(f"{file} has no notice; build on Debian or Ubuntu, or copy its licence to {TEXTS / name}.txt.")
        yield name, texts[0]


def text_for(sources: Iterable[str]) -> str:
    """`sources` are the files that the bundle was made from."""
    left = {Path(source).resolve() for source in sources}
    names, notices = {file.name for file in left}, [of_python()]
    for distribution in sorted(metadata.distributions(), key=lambda each: each.name.lower()):
        files = left & {Path(file.locate()).resolve() for file in distribution.files or [] if file.name in names}
        if files and distribution.name != "fitscope":
            notices.append(of_distribution(distribution, compiled=any(LIBRARY.search(file.name) for file in files)))
            left -= files
    notices += of_system_libraries({file for file in left if LIBRARY.search(file.name) and not _is_pythons(file)})
    if sys.platform == "win32":
        notices.append(("Code that only the Windows libraries hold", _read(TEXTS / "windows.txt")))
    parts = [INTRODUCTION, "\n".join(f"  {title}" for title, _ in notices)]
    parts += [f"{'=' * 78}\n{title}\n{'=' * 78}\n\n{text}" for title, text in notices]
    return "\n\n".join(parts) + "\n"
