"""A button for a new question and one for each analysis. They wrap, where real tabs would scroll out of sight."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from desktop.services.icons import with_icon
from desktop.widgets.layouts import FlowLayout
from desktop.widgets.text import as_menu_text, button, tooltip
from engine.api.analyses import ANALYSES
from engine.api.documents import Question
from engine.core import wording

LONGEST_COLUMN = 20


class QuestionTabs(QWidget):
    """`chosen` gives a place among the questions, or None for a new one."""

    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._flow = FlowLayout(across=4)
        self.setLayout(self._flow)
        self.new = with_icon(self._button("New question", None), "plus")
        self.buttons: list[QPushButton] = []

    def show_questions(self, questions: Sequence[Question], chosen: int | None) -> None:
        while len(self.buttons) > len(questions):
            self._flow.removeWidget(gone := self.buttons.pop())
            gone.hide()
            gone.deleteLater()
        self.buttons += [self._button("", place) for place in range(len(self.buttons), len(questions))]
        self.new.setChecked(chosen is None)
        for place, (each, question) in enumerate(zip(self.buttons, questions, strict=True)):
            each.setText(as_menu_text(_name(question, questions)))
            each.setToolTip(tooltip(wording.names(question.columns) if question.columns else ""))
            each.setChecked(place == chosen)

    def _button(self, text: str, place: int | None) -> QPushButton:
        made = button(text, partial(self.chosen.emit, place), "tab")
        made.setCheckable(True)
        self._flow.addWidget(made)
        return made


def _name(question: Question, among: Sequence[Question]) -> str:
    """With the column that tells it from others of its kind, if there are any."""
    text, alike = ANALYSES[question.key].question, [each for each in among if each.key == question.key]
    if len(alike) == 1 or not question.columns:
        return text
    theirs = {name for each in alike if each != question for name in each.columns}
    # Two tables of all the columns differ only in which of them gives the groups.
    singly = (each for name in question.naming if isinstance(each := question.options.get(name), str))
    own = next((name for name in question.columns if name not in theirs), next(singly, question.columns[0]))
    return f"{text} {wording.shortened(own, LONGEST_COLUMN)}"
