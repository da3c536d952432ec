"""Asking for a file, starting in the folder that was last used."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from desktop import preferences
from desktop.questions import ask

TABLE_PATTERNS = "*.csv *.tsv *.txt *.tab *.dat *.gz *.xlsx *.xlsm *.xlsb *.xls *.ods"
TABLES = f"Tables ({TABLE_PATTERNS})"
MODELS = "Fitscope models (*.fsmodel)"
ANYTHING = f"Tables, models and projects ({TABLE_PATTERNS} *.fsmodel *.fsproject)"
# These are opened by their extensions.
OUR_OWN = ("fsmodel", "fsproject")
LONGEST_NAME = 80


def ask_to_open(parent: QWidget, title: str, kinds: str, then: Callable[[Path], None]) -> None:
    dialog = QFileDialog(parent.window(), title, str(preferences.folder("open")), f"{kinds};;All files (*)")
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    _ask(dialog, "open", then)


def ask_to_save(parent: QWidget, title: str, name: str, extension: str, then: Callable[[Path], None]) -> None:
    """`name` is only a suggestion, and may be the user's own text."""
    dialog = QFileDialog(
        parent.window(), title, str(preferences.folder("save")), f"{extension.upper()} (*.{extension})"
    )
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(extension)
    stem = " ".join(re.sub(r"[^\w\-()]", " ", name).split())[:LONGEST_NAME] or "untitled"
    dialog.selectFile(f"{stem}.{extension}")
    _ask(dialog, "save", partial(_with_extension, parent, title, extension, then) if extension in OUR_OWN else then)


def _with_extension(parent: QWidget, title: str, extension: str, then: Callable[[Path], None], path: Path) -> None:
    """Qt takes the end of 'study 1.2' for an extension, and adds none."""
    whole = path.with_name(f"{path.name}.{extension}")
    if path.suffix.casefold() == f".{extension}":
        then(path)
    elif os.path.exists(whole):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        ask(parent, title, f"{whole.name} already exists.", {"Replace it": lambda: then(whole)})
    else:
        then(whole)


def _ask(dialog: QFileDialog, purpose: str, then: Callable[[Path], None]) -> None:
    def chosen() -> None:
        path = Path(dialog.selectedFiles()[0])
        preferences.store(f"folder/{purpose}", str(path.parent))
        then(path)

    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.accepted.connect(chosen)
    dialog.open()
