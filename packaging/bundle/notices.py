"""Gathers the licences of everything in the bundle into one text."""

import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

TEXTS = Path(__file__).parent / "licences"
LICENCE_FILE = re.compile(r"(?i)(licen[cs]e|copying|notice)(?!.*\.pyc?$)")
COMMON_LICENCE = re.compile(r"/usr/share/common-licenses/[\w.+-]*\w")
# Their wheels carry no licence text.
QT_WHEELS = ("pyside6", "shiboken6")
INTRODUCTION = """Fitscope includes the software below, each part under its own licence.
The sample tables are credited in the manual, under Help > Sample credits."""
QT = """Copyright (C) The Qt Company Ltd. and other contributors.

Qt, PySide6 and Shiboken are used unmodified, under the GNU Lesser General Public License, version 3. They are separate
shared libraries in this folder, which you may replace with builds of your own. Their source is at
https://download.qt.io/official_releases/ (qt and QtForPython). The code of others within Qt, such as ICU, HarfBuzz and
PCRE2, is listed with its licences at https://doc.qt.io/qt-6/licenses-used-in-qt.html."""

Notice = tuple[str, str]


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace").strip()


def of_distribution(distribution: metadata.Distribution) -> Notice:
    title = f"{distribution.name} {distribution.version}"
    if distribution.name.lower().startswith(QT_WHEELS):
        return title, "See the notice of Qt."
    files = [Path(file.locate()) for file in distribution.files or [] if LICENCE_FILE.match(file.name)]
    texts = dict.fromkeys(_read(file) for file in files if file.is_file())
    if not texts:
        sys.exit(f"{title} comes with no licence text; give it a notice in {Path(__file__).name}.")
    return title, "\n\n".join(texts)


def of_python() -> Notice:
    places = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    file = next((place / "LICENSE.txt" for place in places if (place / "LICENSE.txt").is_file()), None)
    return f"Python {platform.python_version()}", _read(file) if file else "https://docs.python.org/3/license.html"


def of_system_libraries(files: Iterable[Path]) -> Iterator[Notice]:
    """Debian and Ubuntu keep a notice for each package. Elsewhere the libraries can only be named."""
    unknown = {file.name for file in files}
    packages = set()
    if unknown and shutil.which("dpkg-query"):
        query = ["dpkg-query", "--search", *(f"*/lib/*/{name}" for name in unknown)]
        for line in subprocess.run(query, capture_output=True, text=True).stdout.splitlines():
            package, file = line.partition(":")[0], Path(line.rpartition(": ")[2])
            if file.resolve() in {each.resolve() for each in files} and Path("/usr/share/doc", package).is_dir():
                packages.add(package)
                unknown.discard(file.name)
    cited: set[str] = set()
    for package in sorted(packages):
        text = _read(Path("/usr/share/doc", package, "copyright"))
        cited.update(COMMON_LICENCE.findall(text))
        yield package, text
    yield from ((name, _read(Path(name))) for name in sorted(cited) if Path(name).is_file())
    if unknown:
        yield "Other libraries of the system that built this bundle", "\n".join(sorted(unknown))


def text_for(sources: Iterable[str]) -> str:
    """`sources` are the files that the bundle was made from."""
    left = {os.path.normcase(os.path.normpath(source)) for source in sources}
    notices = [of_python(), ("Qt", "\n\n".join([QT, *map(_read, sorted(TEXTS.iterdir(), reverse=True))]))]
    for distribution in sorted(metadata.distributions(), key=lambda each: each.name.lower()):
        files = {os.path.normcase(os.path.normpath(file.locate())) for file in distribution.files or []}
        if files & left and distribution.name != "fitscope":
            notices.append(of_distribution(distribution))
            left -= files
    libraries = [Path(each) for each in left if re.search(r"\.(so|dll|dylib)\b", Path(each).name)]
    notices += of_system_libraries([each for each in libraries if "python" not in each.name.lower()])
    parts = [INTRODUCTION, "\n".join(f"  {title}" for title, _ in notices)]
    parts += [f"{'=' * 78}\n{title}\n{'=' * 78}\n\n{text}" for title, text in notices]
    return "\n\n".join(parts) + "\n"
