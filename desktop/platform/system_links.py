"""Starting Fitscope and handing it files: by the system (on Windows, the installer sets that up), or by itself."""

import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QProcess, QProcessEnvironment, QStandardPaths
from PySide6.QtGui import QFileOpenEvent

from desktop.platform.bundle import BUNDLED
from desktop.platform.locations import ICONS, PACKAGE
from engine.api.registries import table_suffixes
from engine.core.errors import InputError

ENTRY, ICON, TYPES = (
    "applications/fitscope.desktop",
    "icons/hicolor/scalable/apps/fitscope.svg",
    "mime/packages/fitscope.xml",
)
# The single file names itself here. What it unpacks is in a cache, which may be emptied.
SINGLE_FILE = "FITSCOPE_SINGLE_FILE"
HAS_MENU_ENTRY, SENDS_FILES_AS_EVENTS = sys.platform == "linux", sys.platform == "darwin"
REFRESHERS = {"update-mime-database": "mime", "update-desktop-database": "applications"}


class FileType(NamedTuple):
    extension: str
    name: str
    media_type: str


OWN_TYPES = (
    FileType("fsmodel", "Fitscope model", "application/x-fitscope-model"),
    FileType("fsproject", "Fitscope project", "application/x-fitscope-project"),
)
TABLE_TYPES = tuple(FileType(each.text, each.label, each.media_type) for each in table_suffixes() if each.media_type)


class FinderFiles(QObject):
    """macOS sends a double-clicked file to the application as an event, not as an argument."""

    def __init__(self, application: QObject, open_file: Callable[[Path], None]) -> None:
        super().__init__(application)
        self._open_file = open_file
        # It also sends each word of the command line, once, which the program has acted on already.
        self._echoes = set(sys.orig_argv)
        application.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            if event.file() not in self._echoes:
                self._open_file(Path(event.file()))
            self._echoes.discard(event.file())
            return True
        return False


def _shared() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation))


def _quoted(argument: str) -> str:
    """A desktop entry escapes twice: within the argument, and then as any of its strings."""
    inner = "".join(f"\\{letter}" if letter in '"`$\\' else letter for letter in argument)
    return '"' + inner.replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%") + '"'


def desktop_entry() -> str:
    program = os.environ.get(SINGLE_FILE) or sys.executable
    fields = {
        "Type": "Application",
        "Name": "Fitscope",
        "Comment": "Explore a table and train models, without programming",
        "Exec": f"{_quoted(program)}{'' if BUNDLED else ' -P -m desktop'} %f",
        "Icon": "fitscope",
        "Categories": "Science;DataVisualization;",
        "MimeType": "".join(f"{kind.media_type};" for kind in (*OWN_TYPES, *TABLE_TYPES)),
        "StartupWMClass": "Fitscope",
    }
    return "[Desktop Entry]\n" + "".join(f"{key}={value}\n" for key, value in fields.items())


def _media_types() -> str:
    kinds = "".join(
        f'  <mime-type type="{kind.media_type}"><comment>{kind.name}</comment><icon name="fitscope"/>'
        f'<sub-class-of type="application/zip"/><glob pattern="*.{kind.extension}"/></mime-type>\n'
        for kind in OWN_TYPES
    )
    opening = '<?xml version="1.0"?>\n<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">'
    return f"{opening}\n{kinds}</mime-info>\n"


def in_menu() -> bool:
    """An entry for a copy that has since been moved does not count."""
    try:
        return (_shared() / ENTRY).read_bytes() == desktop_entry().encode(errors="surrogateescape")
    except OSError:
        return False


def toggle_menu_entry() -> str:
    """For this user only, on Linux. It gives the news."""
    adding = not in_menu()
    texts = {ICON: (ICONS / "fitscope.svg").read_text(encoding="utf-8"), TYPES: _media_types(), ENTRY: desktop_entry()}
    try:
        for place, text in texts.items():
            file = _shared() / place
            if adding:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(text.encode(errors="surrogateescape"))
            else:
                file.unlink(missing_ok=True)
    except OSError:
        raise InputError(
            f"The applications menu could not be changed; check that {_shared()} can be written."
        ) from None
    for program, folder in REFRESHERS.items():
        if shutil.which(program):
            QProcess.startDetached(program, [str(_shared() / folder)])
    return (
        "Fitscope is now in the applications menu, and opens its files on a double click."
        if adding
        else "Fitscope is no longer in the applications menu."
    )


def open_new_window() -> None:
    """In a process of its own, so that neither window's end is the other's."""
    process, environment = QProcess(), QProcessEnvironment.systemEnvironment()
    paths = filter(None, [str(PACKAGE.parent), environment.value("PYTHONPATH")])
    environment.insert("PYTHONPATH", os.pathsep.join(paths))
    process.setProcessEnvironment(environment)
    process.setProgram(sys.executable)
    process.setArguments(["-P", "-m", "desktop"])
    process.startDetached()
