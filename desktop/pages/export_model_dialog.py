"""The ways to take a model away, each with what to know about it or why it is not possible."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog, QDialogButtonBox, QPushButton, QWidget

import engine
from desktop.services import dialogs, operations
from desktop.services.context import Context
from desktop.widgets.layouts import boxed, column, row, scrolling
from desktop.widgets.notes import FixButtons
from desktop.widgets.settings_form import SettingsForm
from desktop.widgets.text import ElidedLabel, button, label
from engine.api.predicting import Prospect, as_text, export_model, prospects
from engine.api.training import MAKERS
from engine.core.notes import QuickFix
from engine.storage.destinations import ONNX, SPREADSHEET

# A title, what it is for, and the words on its button.
WAYS = {
    "xlsx": (
        "A spreadsheet that predicts",
        "For a colleague with Excel or LibreOffice. They type or paste rows, and the predictions appear. No macros.",
        "Save spreadsheet…",
    ),
    "onnx": (
        "ONNX",
        "For a developer. It runs in most programming languages, and takes your columns just as they are.",
        "Save ONNX…",
    ),
    "equation": ("Equation", "The model as a sum of your columns, to paste into a document.", "Copy equation"),
    "rules": ("Rules", "The tree as sentences, to paste into a document.", "Copy rules"),
}
WIDTH, BUTTON_WIDTH = 720, 200


def export_button(context: Context, page: QWidget, chosen: Callable[[], engine.Model | None]) -> QPushButton:
    def show(model: engine.Model, found: dict[str, Prospect]) -> None:
        ExportModelDialog(context, page.window(), model, found).open()

    def look() -> None:
        if (model := chosen()) is not None:
            context.jobs.start(
                ExportModelDialog, "Preparing to export", partial(prospects, model), partial(show, model)
            )

    return button("Export model…", look, help="As a spreadsheet that predicts, an ONNX file, an equation or rules.")


class ExportModelDialog(QDialog):
    manual = "exporting.md"

    def __init__(self, context: Context, window: QWidget, model: engine.Model, found: dict[str, Prospect]) -> None:
        super().__init__(window)
        self._context, self._window, self._model = context, window, model
        self._run = next((run for run in context.document.runs if run.model is model), None)
        self._name = f"{model.title} {MAKERS[model.algorithm].label}"
        self.setWindowTitle("Export model")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.buttons: dict[str, QPushButton] = {}
        self.size_form = SettingsForm()
        heading = ElidedLabel("heading")
        threshold = "" if model.threshold is None else f", threshold {model.threshold:g}"
        heading.setText(f"{MAKERS[model.algorithm].label}{threshold}: {model.title}")
        cards = column(*(self._card(way, prospect) for way, prospect in found.items()), None, spacing=8)
        close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        close.rejected.connect(self.reject)
        self.setLayout(column(heading, (scrolling(cards), 1), close, margin=14, spacing=10))
        around = heading.sizeHint().height() + close.sizeHint().height() + 60
        self.resize(WIDTH, min(cards.totalHeightForWidth(WIDTH - 50) + around, window.height()))

    def _card(self, way: str, prospect: Prospect) -> QWidget:
        title, purpose, action = WAYS[way]
        go = self.buttons[way] = button(action, partial(self._save if way in ("xlsx", "onnx") else self._copy, way))
        go.setEnabled(not prospect.refusal)
        go.setMinimumWidth(BUTTON_WIDTH)
        words = column(label(title, "faint" if prospect.refusal else "strong"), spacing=4)
        words.addWidget(label(prospect.refusal or purpose, wrap=True))
        for note in prospect.notes:
            words.addWidget(label(note.text, "warning" if note.warning else "faint", wrap=True))
        side = column(go)
        if prospect.rows:
            words.addWidget(label(prospect.limit, "faint", wrap=True))
            self.size_form.show_settings([prospect.rows])
            self.size_form.edited.connect(lambda: go.setEnabled(self.size_form.sound))
            self.size_form.setFixedWidth(go.minimumWidth())
            side.addWidget(self.size_form)
        card = column(row((column(words, None), 1), column(side, None), spacing=16), margin=12)
        if prospect.fixes and self._run:
            card.addLayout(row(FixButtons(self._take, prospect.fixes), None))
        return boxed(card, "card")

    def _take(self, fix: QuickFix) -> None:
        self.accept()
        self._context.messages.fix_taken.emit(fix, self._run)

    def _save(self, extension: str) -> None:
        context, model = self._context, self._model
        rows = self.size_form.typed()["rows"] if extension == "xlsx" else None

        def write(path: Path) -> None:
            operations.save(context, path, lambda work: export_model(model, path, rows, replace=True, work=work))

        self.accept()
        kind = SPREADSHEET if extension == "xlsx" else ONNX
        dialogs.ask_to_save(context, self._window, "Export model", self._name, kind, write)

    def _copy(self, what: str) -> None:
        context, model = self._context, self._model

        def copy(text: str) -> None:
            QApplication.clipboard().setText(text)
            context.messages.succeeded(f"Copied the {what}.")

        self.accept()
        context.jobs.start(ExportModelDialog, f"Writing the {what}", lambda _: as_text(model), copy)
