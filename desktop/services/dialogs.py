"""Asking before something is lost, and asking for a file, starting in the folder that was last used."""

import os
import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from desktop.services import preferences
from desktop.services.context import Context
from desktop.services.icons import icon
from engine.api.registries import table_suffixes
from engine.core.errors import InputError
from engine.storage.destinations import FileKind, is_source

TABLE_PATTERNS = " ".join(f"*.{each.text}" for each in table_suffixes())
TABLES = f"Tables ({TABLE_PATTERNS})"
MODELS = "Fitscope models (*.fsmodel)"
ANYTHING = f"Tables, models and projects ({TABLE_PATTERNS} *.fsmodel *.fsproject)"
# The end of 'study 1.2' or 'St. Mary' is none.
EXTENSION = re.compile(r"\.[A-Za-z]{2,9}")
FORMAT_NAMES = {"sav": "SPSS", "dta": "Stata", "parquet": "Parquet", "docx": "Word"}
ANOTHER_NAME = "Choose another name…"
LONGEST_NAME = 80


def ask(
    parent: QWidget,
    title: str,
    text: str,
    choices: Mapping[str, Callable[[], object]],
    safe: str = "",
    details: str = "",
) -> None:
    """Cancel is always offered, and Enter presses it unless one of the choices is named as `safe`."""
    box = QMessageBox(QMessageBox.Icon.Warning, title, text, QMessageBox.StandardButton.Cancel, parent.window())
    box.setIconPixmap(icon("alert-outline", "warning").pixmap(QSize(40, 40), box.devicePixelRatioF()))
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDetailedText(details)
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    for name, then in choices.items():
        role = QMessageBox.ButtonRole.AcceptRole if name == safe else QMessageBox.ButtonRole.DestructiveRole
        made = box.addButton(name, role)
        made.clicked.connect(lambda _=False, then=then: then())
        if name == safe:
            box.setDefaultButton(made)
    box.finished.connect(box.deleteLater)
    box.open()


def ask_to_open(parent: QWidget, title: str, kinds: str, then: Callable[[Path], None]) -> None:
    _ask(_opener(parent, title, kinds, QFileDialog.FileMode.ExistingFile), "open", then)


def ask_for_files(parent: QWidget, title: str, kinds: str, then: Callable[[list[Path]], None]) -> None:
    dialog = _opener(parent, title, kinds, QFileDialog.FileMode.ExistingFiles)
    _ask(dialog, "open", lambda _: then(list(map(Path, dialog.selectedFiles()))))


def _opener(parent: QWidget, title: str, kinds: str, mode: QFileDialog.FileMode) -> QFileDialog:
    dialog = QFileDialog(parent.window(), title, str(preferences.folder("open")), f"{kinds};;All files (*)")
    dialog.setFileMode(mode)
    return dialog


def ask_to_save(
    context: Context,
    parent: QWidget,
    title: str,
    name: str,
    kind: FileKind,
    then: Callable[[Path], None],
    first: str = "",
) -> None:
    """`then` gets a path with one of the kind's extensions, and may replace what is there: the user has agreed.

    `name` is only a suggestion, and may be the user's own text. `first` is the extension that is offered first.
    """
    filters = {
        f"{FORMAT_NAMES.get(each, each.upper())} (*.{each})": each
        for each in sorted(kind.formats, key=lambda each: each != first)
    }
    dialog = QFileDialog(parent.window(), title, str(preferences.folder("save")), ";;".join(filters))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    # Its own question is the same for last week's picture and for the only copy of the data.
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
    stem = " ".join(re.sub(r"[^\w\-()]", " ", name).split())[:LONGEST_NAME] or "untitled"
    usual = next(iter(filters.values()))
    dialog.selectFile(f"{stem}.{usual}")
    again = {ANOTHER_NAME: partial(ask_to_save, context, parent, title, name, kind, then, first)}

    def chosen(path: Path) -> None:
        if not EXTENSION.fullmatch(path.suffix):
            path = path.with_name(f"{path.name}.{filters.get(dialog.selectedNameFilter(), usual)}")
        try:
            kind.format_of(path)
        except InputError as refusal:
            ask(parent, title, str(refusal), again, ANOTHER_NAME)
            return
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
            then(path)
            return
        text, consent = f"{path.name} already exists.", "Replace it"
        if loss := kind.loss(path, context.files_read):
            text = f"{path.name} {loss}. If you replace it, what it holds now is lost for good."
            consent = "Replace the original" if is_source(path, context.files_read) else "Replace it anyway"
        ask(parent, title, text, again | {consent: lambda: then(path)}, ANOTHER_NAME)

    _ask(dialog, "save", chosen)


def _ask(dialog: QFileDialog, purpose: str, then: Callable[[Path], None]) -> None:
    def chosen() -> None:
        path = Path(dialog.selectedFiles()[0])
        preferences.store(f"folder/{purpose}", str(path.parent))
        then(path)

    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.accepted.connect(chosen)
    dialog.open()
