"""Asking for a file, starting in the folder that was last used."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from desktop import preferences

TABLE_PATTERNS = "*.csv *.tsv *.txt *.tab *.dat *.gz *.xlsx *.xlsm *.xlsb *.xls *.ods"
TABLES = f"Tables ({TABLE_PATTERNS})"
MODELS = "Fitscope models (*.fsmodel)"
ANYTHING = f"Tables, models and projects ({TABLE_PATTERNS} *.fsmodel *.fsproject)"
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
    _ask(dialog, "save", then)


def _ask(dialog: QFileDialog, purpose: str, then: Callable[[Path], None]) -> None:
    def chosen() -> None:
        path = Path(dialog.selectedFiles()[0])
        preferences.store(f"folder/{purpose}", str(path.parent))
        then(path)

    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.accepted.connect(chosen)
    dialog.open()
