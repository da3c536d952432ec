"""A result: its sentence and notes, and then one of its pictures, its tables or its methods."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QPlainTextEdit, QPushButton

from desktop.pages.pictures.card import PictureArea
from desktop.services.context import Abilities, Context
from desktop.services.icons import with_icon
from desktop.widgets.layouts import FlowLayout, boxed, column, empty, row
from desktop.widgets.notes import FixButtons, NotesStrip
from desktop.widgets.text import button, label, named, tooltip
from engine.api.analyses import Result
from engine.api.tables import Table
from engine.core import wording
from engine.core.charts import Chart, Picture
from engine.core.notes import QuickFix

METHODS = "Methods"
NOTES_IN_PLACE = 2
LONGEST_TITLE = 44
# A footnote that names hundreds of columns would take the table's room, and a second to lay out.
LONGEST_CAPTION = 700
WORKING = "Working it out…"


class AnswerArea(PictureArea):
    """`result` is None unless what is on show answers the form as it stands. `heading` has room for buttons."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.result: Result | None = None
        self.buttons: list[QPushButton] = []
        self._parts: list[Picture | str] = []
        self._chosen: tuple[type, int] | None = None
        self.title, self.summary = label(look="heading", wrap=True), label(wrap=True)
        self.summary.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.notes = NotesStrip("Notes on this result", NOTES_IN_PLACE, self._take)
        self.next_steps = FixButtons(self._take)
        self.methods = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), METHODS)
        self.stack.addWidget(self.methods)
        self._chooser = FlowLayout(across=6)
        self.heading = row((self.title, 1))
        self._above = boxed(column(self.summary, self.notes, row(self.next_steps, None), self._chooser, spacing=4))
        self.setLayout(column(self.heading, self._above, (self.card, 1), spacing=4))

    def abilities(self) -> Abilities:
        on_methods: Abilities = {"copy": self._copy} if self.stack.currentWidget() is self.methods else {}
        return super().abilities() | on_methods if self.result else {}

    def show_words(self, title: str, words: str) -> None:
        self.result = None
        self.title.setText(title)
        self._above.hide()
        self.card.setEnabled(True)
        self.show_picture(words)

    def start_afresh(self, title: str, keep_place: bool) -> None:
        self._chosen = self._chosen if keep_place else None
        self.show_words(title, WORKING)

    def show_outdated(self) -> None:
        """The last result keeps its place until the next is ready, so that the page does not jump at each tick."""
        if self._above.isHidden():
            self.show_picture(WORKING)
        else:
            self.title.setText(WORKING)
        self.result = None
        self._above.setEnabled(False)
        self.card.setEnabled(False)

    def show_result(self, result: Result, table: Table, key: str) -> None:
        self.result, self.subject, self.view_key = result, table, key
        self.title.setText(result.title)
        self.summary.setText(result.summary)
        self.notes.show_notes(result.notes)
        self.next_steps.show_fixes(result.fixes)
        self._parts = [*result.charts, *result.tables, result.methods]
        empty(self._chooser)
        self.buttons = [self._button(place, part) for place, part in enumerate(self._parts)]
        for each in self.buttons:
            self._chooser.addWidget(each)
        self._above.show()
        self._above.setEnabled(True)
        self.card.setEnabled(True)
        places = list(map(self._role, range(len(self._parts))))
        self._show_part(places.index(self._chosen) if self._chosen in places else 0)

    def as_styled(self, result: Result) -> Result:
        return replace(result, charts=tuple(map(self.styled, result.charts)))

    def _button(self, place: int, part: Picture | str) -> QPushButton:
        title = METHODS if isinstance(part, str) else part.title
        kind, icon = (
            ("Paragraph", "text")
            if isinstance(part, str)
            else (("Picture", "chart-line") if isinstance(part, Chart) else ("Table", "table"))
        )
        own = title.removeprefix(f"{self.title.text()}: ")  # the heading has the rest
        words = kind if title == self.title.text() else title if own == title else own[:1].upper() + own[1:]
        made = button(wording.shortened(words, LONGEST_TITLE), partial(self._choose, place), "tool", title)
        made.setCheckable(True)
        return with_icon(named(made, f"{kind}: {title}"), icon)

    def _role(self, place: int) -> tuple[type, int]:
        """As in 'the second table', which stays on show while the options change."""
        kind = type(self._parts[place])
        return kind, sum(isinstance(each, kind) for each in self._parts[:place])

    def _choose(self, place: int) -> None:
        self._chosen = self._role(place)
        self._show_part(place)

    def _show_part(self, place: int) -> None:
        for index, each in enumerate(self.buttons):
            each.setChecked(index == place)
        self.show_picture(part := self._parts[place])
        caption = self.caption.text()
        self.caption.setText(wording.shortened(caption, LONGEST_CAPTION))
        self.caption.setToolTip(tooltip(caption if len(caption) > LONGEST_CAPTION else ""))
        if isinstance(part, str):
            self.methods.setPlainText(part)
            self.stack.setCurrentWidget(self.methods)
            self.caption.setText("A paragraph for the methods of a paper.")
            self.copy.setEnabled(True)

    def _copy(self) -> None:
        if self.picture is not None:
            super()._copy()
            return
        QGuiApplication.clipboard().setText(self.methods.toPlainText())
        self._context.messages.succeeded("Copied to the clipboard.")

    def _take(self, fix: QuickFix) -> None:
        self._context.messages.fix_taken.emit(fix, None)
