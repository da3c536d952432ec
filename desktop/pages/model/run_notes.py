"""The chosen run's warnings and quick fixes, in a narrow column, with all its notes a click away."""

import re
import textwrap
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QWidget

from desktop.widgets.layouts import boxed, column, empty, row
from desktop.widgets.notes import MOST_PRESSING_IN_PLACE, WARNING_SIGN, FixButtons, TakeFix, pressing, show_notes
from desktop.widgets.sheet_view import wrappable
from desktop.widgets.text import button, label, set_look, tooltip
from engine.core import wording
from engine.core.notes import Note

# Shared by the notes on show. One that needs more than its share gives its first clause.
MOST_LETTERS = 300
LETTERS_IN_A_BUTTON = 30
CHOSEN = ("best_found", "blend_found", "only_model_found", "best_so_far", "blend_so_far")


def opening(note: Note) -> str:
    """Its first clause. A colon within quotation marks is part of one of the user's names."""
    clause = re.match(r"(?:“[^”]*”|[^:;])*", note.text)
    return f"{clause[0].rstrip('.')}." if clause else note.text


class RunNotes(QWidget):
    """Hidden while there is nothing to say."""

    def __init__(self, take: TakeFix) -> None:
        super().__init__()
        self.notes: Sequence[Note] = ()
        self._take, self._cards = take, column(spacing=3)
        self.more = button("", lambda: show_notes(self, "Notes on this run", self.notes, take), "link")
        self.setLayout(column(self._cards, row(self.more, None), spacing=1))
        self.hide()

    def show_notes(self, notes: Sequence[Note]) -> None:
        self.notes, urgent = notes, pressing(notes)
        # Only this note says what a search chose, so it gives way to nothing but warnings.
        urgent = sorted([*(each for each in notes if each.code in CHOSEN), *urgent], key=lambda each: not each.warning)
        shown = urgent[:MOST_PRESSING_IN_PLACE] or notes[:1]
        empty(self._cards)
        texts = [note.text if len(note.text) * len(shown) <= MOST_LETTERS else opening(note) for note in shown]
        for note, text in zip(shown, texts, strict=True):
            self._cards.addWidget(self._card(note, wrappable(text)))
        if warnings := sum(note.warning for note in urgent[len(shown) :]):
            self.more.setText(f"{WARNING_SIGN} {wording.count(warnings, 'more warning')}…")
        else:
            others = len(notes) - len(shown)
            self.more.setText(f"Details, and {wording.count(others, 'more note')}…" if others else "Details…")
        self.more.setVisible(texts != [note.text for note in notes])
        self.setVisible(bool(notes))

    def _card(self, note: Note, words: str) -> QWidget:
        text = label(f"{WARNING_SIGN} {words}", "warning", True) if note.warning else label(words, "padded", True)
        text.setToolTip(tooltip(note.text))
        text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        fixes = FixButtons(self._take, note.fixes)
        if isinstance(stack := fixes.layout(), QBoxLayout):
            stack.setDirection(QBoxLayout.Direction.TopToBottom)
            stack.setContentsMargins(4, 0, 4, 4)
            stack.setSpacing(2)
        for each in fixes.buttons:
            each.setText(textwrap.fill(each.text(), LETTERS_IN_A_BUTTON))
            set_look(each, "tool")
        return boxed(column(text, fixes, spacing=0), "warning" if note.warning else "card")
