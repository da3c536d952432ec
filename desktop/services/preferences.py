"""What is remembered from one start to the next."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QStandardPaths

MOST_RECENT = 8


def text(key: str, default: str = "") -> str:
    value = QSettings().value(key, default)
    return value if isinstance(value, str) else default


def store(key: str, value: str | list[str] | QByteArray) -> None:
    QSettings().setValue(key, value)


def geometry() -> QByteArray | None:
    value = QSettings().value("geometry")
    return value if isinstance(value, QByteArray) else None


def recent_files() -> list[Path]:
    value = QSettings().value("recent")
    # A list of one comes back from the settings file as a string.
    return [Path(each) for each in (value if isinstance(value, list) else [value]) if each and isinstance(each, str)]


def add_recent(path: Path) -> None:
    """However it was opened, the next file is looked for beside it, and results are saved there."""
    for purpose in ("open", "save"):
        store(f"folder/{purpose}", str(path.absolute().parent))
    store("recent", [str(each) for each in dict.fromkeys([path.absolute(), *recent_files()])][:MOST_RECENT])


def folder(purpose: str) -> Path:
    """The folder last used for this purpose ('open' or 'save'), or else for the other."""
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    known = (text(f"folder/{purpose}"), text("folder/open"), text("folder/save"), documents)
    return next((Path(each) for each in known if each and Path(each).is_dir()), Path.home())
