"""The dialog for any edit: its form's fields, beside a live preview of what would change."""

from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from desktop.pages.data.entries import editor_for
from desktop.services import operations
from desktop.services.context import Context
from desktop.widgets.layouts import column, row, scrolling, size_within_screen
from desktop.widgets.table_view import TableView
from desktop.widgets.text import label, set_look
from engine.api.edits import EDITS, Field, Form, StepPreview, preview
from engine.api.tables import Step, Table
from engine.core.errors import InputError
from engine.core.settings import Setting

PAUSE_MS = 200
FORM_WIDTH, NAME_WIDTH = 480, 150


class _FieldRow(QWidget):
    def __init__(self, field: Field, table: Table) -> None:
        super().__init__()
        self.editor = editor_for(field, table)
        self.tall = not isinstance(field, Setting) and field.kind in ("ticks", "labels", "order", "formula")
        name = label(field.label)
        if isinstance(field, Setting) or field.kind == "text":
            name.setMinimumWidth(NAME_WIDTH)
            typed = field.kind in ("whole", "number")
            layout = column(row(name, self.editor, None) if typed else row(name, (self.editor, 1)), spacing=3)
        else:
            layout = column(name, (self.editor, 1), spacing=3)
        if field.help:
            layout.addWidget(label(field.help, "help", wrap=True))
        self.setLayout(layout)


class EditDialog(QDialog):
    """It stays open until the step has been taken, so that a refusal loses nothing that was typed."""

    manual = "cleaning.md"

    def __init__(self, context: Context, parent: QWidget, key: str, title: str) -> None:
        document = context.document
        assert document.table is not None
        others = [each.table for each in document.histories if each is not document.history]
        super().__init__(parent)
        self._context, self._key, self._table = context, key, document.table
        self._given = (document.table, document.column, others, document.selection)
        self._rows: dict[Field, _FieldRow] = {}
        self._step: Step | None = None
        self._applying = self._touched = False
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        self._form = column(spacing=10, margin=2)
        self._form.addStretch(0)
        side = scrolling(self._form)
        side.setFixedWidth(FORM_WIDTH)
        self.outcome, self.caption, self.table = label(wrap=True), label(look="faint"), TableView(context)
        self.outcome.setMinimumHeight(2 * self.fontMetrics().height() + 8)
        self.table.setAccessibleName("Preview")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.apply_button = buttons.addButton("Apply", QDialogButtonBox.ButtonRole.AcceptRole)
        self.apply_button.setDefault(True)
        buttons.accepted.connect(self._apply)
        buttons.rejected.connect(self.reject)
        shown = column(label("Preview", "heading"), self.outcome, self.caption, (self.table, 1))
        self.setLayout(column((row(side, (shown, 1), spacing=14), 1), buttons, margin=12, spacing=10))
        size_within_screen(self, 1_080, 560)

        self.pause = QTimer(self, interval=PAUSE_MS, singleShot=True)
        self.pause.timeout.connect(self._preview)
        self.finished.connect(self._stop)
        try:
            self._step = self._ask(refuse=True)
        except InputError:
            self.deleteLater()
            raise
        self._preview()
        first = next((each for each in self._rows.values() if each.editor.property("first")), None)
        (first or next(iter(self._rows.values()))).editor.setFocus()

    def editor(self, name: str) -> Any:
        return next(each.editor for field, each in self._rows.items() if field.name == name)

    def _ask(self, refuse: bool = False) -> Step | None:
        """Goes through the form with the present values, and shows the fields that it asked for."""
        form = Form(*self._given, {field: each.editor.value for field, each in self._rows.items()})
        step = None
        try:
            step = EDITS[self._key].step.from_form(form)
        except InputError as refusal:
            if refuse:
                raise
            form.problem = str(refusal)
        for field in set(self._rows) - set(form.asked):
            each = self._rows.pop(field)
            self._form.removeWidget(each)
            each.hide()
            each.deleteLater()
        for place, field in enumerate(form.asked):
            if field not in self._rows:
                each = self._rows[field] = _FieldRow(field, self._table)
                each.editor.edited.connect(self._edited)
                self._form.insertWidget(place, each, each.tall)
                each.show()
        self._form.setStretch(len(form.asked), not any(each.tall for each in self._rows.values()))
        if form.problem:
            self._refused(form.problem)
        return None if form.problem else step

    def _edited(self) -> None:
        self._context.jobs.drop(self)
        self._touched = True
        self._step = self._ask()
        self.apply_button.setEnabled(self._step is not None)
        self.pause.start()

    def _preview(self) -> None:
        if (step := self._step) is not None:
            table = self._table
            self.caption.setText("Working it out…")
            self._context.jobs.start(self, "", lambda work: preview(step, table, work), self._show, self._refused)

    def _show(self, shown: StepPreview) -> None:
        self._say(f"Preview: {shown.note}", "warning" if shown.note.warning else "strong")
        self.caption.setText(shown.caption)
        self.table.show_columns(shown.columns, tinted=shown.changed, rows=shown.rows)

    def _refused(self, reason: str) -> None:
        self._applying = False
        # Before anything is typed, a refusal is only the next thing to do.
        self._say(reason, "warning" if self._touched else "strong")
        self.apply_button.setEnabled(False)
        self.caption.setText("The table as it is")
        if self.table.cells.columns is not self._table.columns or self.table.cells.order is not None:
            self.table.show_columns(self._table.columns)

    def _say(self, text: str, look: str) -> None:
        self.outcome.setText(text)
        set_look(self.outcome, look)

    def _apply(self) -> None:
        if self._step is not None and not self._applying:
            self._stop()
            self._applying = self._touched = True
            self.caption.setText("Applying…")
            operations.apply_step(self._context, self._step, self._applied, self._refused)

    def _applied(self) -> None:
        self._applying = False
        self.accept()

    def _stop(self) -> None:
        self.pause.stop()
        for channel in (self, self.table, *([operations.EDITING] if self._applying else [])):
            self._context.jobs.drop(channel)
