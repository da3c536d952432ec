"""Notes from the engine with a button for each quick fix: the first few in place, and all a click away."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPushButton, QWidget

from desktop.services.icons import icon
from desktop.widgets.layouts import boxed, column, empty, row, scrolling, size_within_screen
from desktop.widgets.text import IconSign, button, label, named
from engine.core import wording
from engine.core.notes import Note, QuickFix

TakeFix = Callable[[QuickFix], object]
LONGEST_LABEL = 48


class FixButtons(QWidget):
    """Hidden while there are none."""

    def __init__(self, take: TakeFix, fixes: Sequence[QuickFix] = ()) -> None:
        super().__init__()
        self._take, self._row = take, row()
        self.buttons: list[QPushButton] = []
        self._fixes: Sequence[QuickFix] = ()
        self.setLayout(self._row)
        self.show_fixes(fixes)

    def show_fixes(self, fixes: Sequence[QuickFix]) -> None:
        """Buttons that would read the same are kept, or each frame of a drag would lay out the whole window."""
        labels, self._fixes = [fix.label for fix in self._fixes], fixes
        if labels != [fix.label for fix in fixes]:
            self._make_buttons()
        if self.parent() or not fixes:  # shown before it has a parent, it would flash up as a window
            self.setVisible(bool(fixes))

    def _make_buttons(self) -> None:
        empty(self._row)
        self.buttons = []
        for place, fix in enumerate(self._fixes):
            text = wording.shortened(fix.label, LONGEST_LABEL)
            self.buttons.append(button(text, partial(self._take_at, place), help=fix.label))
            # It is about to go, and Qt would hand its focus to some setting, ready to be typed over.
            self.buttons[-1].setFocusPolicy(Qt.FocusPolicy.TabFocus)
            self._row.addWidget(self.buttons[-1])

    def _take_at(self, place: int) -> None:
        self._take(self._fixes[place])


WARNING_SIGN = "⚠"
MOST_PRESSING_IN_PLACE = 2


def _line(note: Note, look: str, take: TakeFix | None) -> QWidget:
    text = label(note.text, "warning" if note.warning else look, wrap=True)
    text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    if note.warning:
        line = boxed(row(IconSign("alert-outline", "warning"), (text, 1), spacing=0), "warning")
        line.setContentsMargins(6, 0, 0, 0)
    else:
        line = boxed(row(IconSign("information-outline", "faint_ink"), (text, 1)))
    return boxed(row((line, 1), FixButtons(take, note.fixes))) if take and note.fixes else line


def show_notes(parent: QWidget, title: str, notes: Sequence[Note], take: TakeFix | None = None) -> None:
    dialog = QDialog(parent.window())
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def close_and_take(fix: QuickFix) -> None:
        dialog.reject()
        if take:
            take(fix)

    lines = [_line(note, "", take and close_and_take) for note in _warnings_first(notes)]
    close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    close.rejected.connect(dialog.reject)
    area = named(scrolling(column(*lines, None, spacing=10)), title)
    area.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # for the arrows to scroll it
    dialog.setLayout(column(area, close, margin=14))
    size_within_screen(dialog, 760, min(130 + 48 * len(lines), 520))
    dialog.open()
    close.button(QDialogButtonBox.StandardButton.Close).setFocus()


def _warnings_first(notes: Sequence[Note]) -> list[Note]:
    """After the test that was chosen, which is often the reason for them."""
    return sorted(
        notes, key=lambda note: (note.code != "test_chosen", not note.warning, not note.warning and not note.fixes)
    )


def pressing(notes: Sequence[Note]) -> list[Note]:
    """The warnings, and then the notes that have quick fixes."""
    return [note for note in _warnings_first(notes) if note.warning or note.fixes]


class NotesStrip(QWidget):
    """Hidden while there is nothing to say."""

    def __init__(self, title: str, in_place: int, take: TakeFix | None = None) -> None:
        super().__init__()
        self.notes: Sequence[Note] = ()
        self._in_place, self._take = in_place, take
        self._lines = column(spacing=2)
        self.more = button("", lambda: show_notes(self, title, self.notes, take), "link")
        self.setLayout(row((self._lines, 1), column(None, self.more, None)))
        self.hide()

    def show_notes(self, notes: Sequence[Note]) -> None:
        self.notes = notes
        empty(self._lines)
        shown = max(self._in_place, min(len(pressing(notes)), MOST_PRESSING_IN_PLACE))
        warnings = sum(note.warning for note in _warnings_first(notes)[shown:])
        for note in _warnings_first(notes)[:shown]:
            self._lines.addWidget(_line(note, "faint", self._take))
        self.more.setIcon(icon("alert-outline", "warning") if warnings else QIcon())
        self.more.setText(
            f"{wording.count(warnings, 'more warning')}…"
            if warnings
            else f"{wording.count(len(notes) - shown, 'more note')}…"
        )
        self.more.setVisible(len(notes) > shown)
        self.setVisible(bool(notes))
