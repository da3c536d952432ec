"""The warnings and quick fixes that the form shows before anything is trained."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from desktop.pages.model.run_notes import opening
from desktop.services.context import Context
from desktop.widgets.layouts import boxed, column, row
from desktop.widgets.notes import WARNING_SIGN, pressing, show_notes
from desktop.widgets.text import button, label, set_look, tooltip
from engine.api.training import TrainRequest, check_request
from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Note, QuickFix, Retrain


class Cautions(QWidget):
    """`read` gives what the form asks for, and `write` sets the form to a remedy."""

    manual = "warnings.md#before-training"

    def __init__(
        self, context: Context, read: Callable[[], TrainRequest], write: Callable[[TrainRequest], None]
    ) -> None:
        super().__init__()
        self._context, self._read, self._write = context, read, write
        self.notes: list[Note] = []
        self.text = label(look="warning", wrap=True)
        self.more = button("", lambda: show_notes(self, "Before you train", self.notes, self._take), "link")
        link = row(self.more, None)
        link.setContentsMargins(6, 0, 6, 3)
        self.box = boxed(column(self.text, link, spacing=0), "warning")
        self.setLayout(column(self.box))
        self.box.hide()
        # One click may change several parts of the form, which are read once they all agree.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._check)
        context.document.table_changed.connect(lambda: self._show(()))

    def refresh(self) -> None:
        self._soon.start()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _check(self) -> None:
        if not self.isVisible() or self._context.document.table is None:
            return
        try:
            request = self._read()
        except InputError:  # Train will say what is wrong
            self._context.jobs.drop(self)
            self._show(())
            return
        self._context.jobs.start(
            self, "", lambda work: check_request(request, work), self._show, lambda _: self._show(())
        )

    def _show(self, notes: Sequence[Note]) -> None:
        self.notes = pressing(notes)
        self.box.setVisible(bool(self.notes))
        if not self.notes:
            return
        first, others = self.notes[0], sum(note.warning for note in self.notes[1:])
        set_look(self.box, "warning" if first.warning else "card")
        set_look(self.text, "warning" if first.warning else "padded")
        self.text.setText(f"{WARNING_SIGN} {opening(first)}" if first.warning else opening(first))
        self.text.setToolTip(tooltip(first.text))
        self.more.setText(f"Details, and {wording.count(others, 'more warning')}…" if others else "Details…")

    def _take(self, fix: QuickFix) -> None:
        if isinstance(fix, Retrain):
            self._write(self._read().changed(fix.changes))
            self.refresh()
        else:  # it mends the table, not the form
            self._context.messages.fix_taken.emit(fix, None)
