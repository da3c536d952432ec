"""Notes from the engine: the first few in place, and all of them a click away."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from desktop.widgets.layouts import column, empty, row, scrolling
from desktop.widgets.text import button, label
from engine import wording
from engine.notes import Note


def show_notes(parent: QWidget, title: str, notes: Sequence[Note]) -> None:
    dialog = QDialog(parent.window())
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    lines = [label(note.text, "warning" if note.warning else "", wrap=True) for note in _warnings_first(notes)]
    for line in lines:
        line.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    close.rejected.connect(dialog.reject)
    dialog.setLayout(column(scrolling(column(*lines, None, spacing=10)), close, margin=14))
    dialog.resize(620, min(130 + 44 * len(lines), 520))
    dialog.open()


def _warnings_first(notes: Sequence[Note]) -> list[Note]:
    return sorted(notes, key=lambda note: not note.warning)


class NotesStrip(QWidget):
    """Hidden while there is nothing to say."""

    def __init__(self, title: str, in_place: int) -> None:
        super().__init__()
        self.notes: Sequence[Note] = ()
        self._in_place = in_place
        self._lines = column(spacing=2)
        self.more = button("", lambda: show_notes(self, title, self.notes), "link")
        self.setLayout(row((self._lines, 1), column(None, self.more)))
        self.hide()

    def show_notes(self, notes: Sequence[Note]) -> None:
        self.notes = notes
        empty(self._lines)
        for note in _warnings_first(notes)[: self._in_place]:
            self._lines.addWidget(label(note.text, "warning" if note.warning else "faint", wrap=True))
        self.more.setText(wording.count(len(notes) - self._in_place, "more note") + "…")
        self.more.setVisible(len(notes) > self._in_place)
        self.setVisible(bool(notes))
