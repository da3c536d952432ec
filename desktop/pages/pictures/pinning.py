"""Asking for the caption under which a picture is pinned."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QWidget

from desktop.services.context import Context
from desktop.session.document import Document
from desktop.widgets.layouts import column
from desktop.widgets.text import label, named
from engine.api.documents import Pin, Zoom, lineage_of, pinned
from engine.api.predicting import Case, Model, stands_for
from engine.api.tables import Table
from engine.api.training import Run
from engine.core import wording
from engine.core.charts import Picture


def caption_box(text: str = "") -> QPlainTextEdit:
    box = named(QPlainTextEdit(tabChangesFocus=True, placeholderText="(no caption)"), "Caption")
    box.setPlainText(text)
    box.setFixedHeight(round(5.6 * box.fontMetrics().lineSpacing()))
    return box


class PinDialog(QDialog):
    manual = "reports.md#pinning-pictures"

    def __init__(self, picture: Picture, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Pin to the report")
        self.setMinimumWidth(480)
        self.caption = caption_box(picture.caption)
        self.caption.selectAll()
        self.caption.installEventFilter(self)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.button(QDialogButtonBox.StandardButton.Ok).setText("Pin")
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        hint = label("The picture is kept as it is now. You can change the caption later, in Report.", "help", True)
        title = label(picture.title, "strong", wrap=True)
        self.setLayout(column(title, label("Caption"), self.caption, hint, buttons, margin=12))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Enter pins, as in any other dialog; Shift+Enter starts a new line."""
        entered = isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.InsertParagraphSeparator)
        if entered and event.type() == QEvent.Type.KeyPress:
            self.accept()
        return entered


def ask_to_pin(
    context: Context, parent: QWidget, picture: Picture, subject: object, view: str, zoom: Zoom | None = None
) -> None:
    document = context.document
    origin, table = _origin(document, subject)

    def keep() -> None:
        caption, lineage = dialog.caption.toPlainText().strip(), "" if table is None else lineage_of(table)
        document.set_pins([*document.pins, pinned(picture, caption, origin, zoom, lineage, view)])
        context.messages.succeeded("Pinned. Report, at the top right, shows the pins and saves them.")

    dialog = PinDialog(picture, parent.window())
    dialog.accepted.connect(keep)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def is_of_run(pin: Pin, document: Document, run: Run) -> bool:
    """The rest of a run's name changes as others are trained."""
    return pin.origin.startswith(f"Model {document.number_of(run)}. {run.title}")


def _origin(document: Document, subject: object) -> tuple[str, Table | None]:
    """In words, and the table behind it if that is known."""
    if isinstance(subject, Case):
        models: list[tuple[Model, str, Table | None]]
        models = [(run.model, document.run_name(run), run.dataset.table) for run in document.runs]
        models += [(each.model, each.name, None) for each in document.opened_models]
        own = ((f"Model {name}", table) for model, name, table in models if stands_for(subject.model, model))
        return next(own, ("", None))
    if isinstance(subject, Run):
        return f"Model {document.run_name(subject)}; {_version(subject.dataset.table)}", subject.dataset.table
    return (_version(subject), subject) if isinstance(subject, Table) else ("", None)


def _version(table: Table) -> str:
    return table.name + (f" after {wording.count(len(table.steps), 'step')}" if table.steps else "")
