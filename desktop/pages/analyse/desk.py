"""A table's analyses, a tab for each, after one for a new question."""

import time
from dataclasses import replace
from pathlib import Path
from weakref import WeakKeyDictionary

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from desktop.help.manual import analysis_topic
from desktop.pages.analyse.answer import AnswerArea
from desktop.pages.analyse.asking import (
    answer_to,
    carried_over,
    form_of,
    lost_columns,
    offers_columns,
    started,
    with_selected,
)
from desktop.pages.analyse.form import QuestionForm
from desktop.pages.analyse.questions import QuestionCards
from desktop.pages.analyse.tabs import QuestionTabs
from desktop.pages.analyse.word_file import WordSaver
from desktop.services import dialogs
from desktop.services.context import Abilities, Context
from desktop.services.icons import with_icon
from desktop.widgets.controls import Control
from desktop.widgets.layouts import boxed, column, fix_width, row, scrolling
from desktop.widgets.text import button, icon_button
from engine.api.analyses import ANALYSES, Inquiry, Result, pins_of
from engine.api.documents import Pin, Question
from engine.core import wording
from engine.core.work import Work
from engine.storage.destinations import WORD

FORM_WIDTH = 236
# A library's fit cannot be stopped midway, so none is begun between two quick ticks or keystrokes.
PAUSE_SECONDS = 0.15


class AnalysisDesk(QWidget):
    """Answers are worked out in the background, and only for the analysis on show."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._document = context, context.document
        self._known: list[tuple[Question, Inquiry]] = []
        self._pinned: WeakKeyDictionary[Result, tuple[Pin, ...]] = WeakKeyDictionary()
        self._form = Inquiry((), {}, "")
        self._stale = True
        self._carried: dict[str, str] | None = None  # until a new question has its form

        self.tabs = QuestionTabs()
        self.questions, self.form, self.answer = QuestionCards(), QuestionForm(), AnswerArea(context)
        self._saver = WordSaver(context, self.answer.styled, self)
        help = "Every analysis of this table that has a result, in one file."
        self.word = with_icon(button("Save for Word…", self._ask_where, help=help), "file-word-outline")
        help = "Keeps this result, as it is now, for the report."
        self.to_report = with_icon(button("To the report", self._to_report, help=help), "pin-outline")
        self.again = button("Try again", self._work_out)
        self.without = button("Go on without", self._go_on_without)
        self.remove = icon_button("delete-outline", "Remove this analysis", self._remove)
        for each in (self.again, self.without, self.to_report, self.remove):
            self.answer.heading.addLayout(column(each, None))
        options = scrolling(self.form)
        fix_width(options, FORM_WIDTH)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.questions)
        self._stack.addWidget(boxed(row(options, (self.answer, 1), spacing=8)))
        self.setLayout(column(row((self.tabs, 1), column(self.word, None)), (self._stack, 1), spacing=6))
        self.setContentsMargins(8, 4, 8, 8)

        self.tabs.chosen.connect(self._document.choose_question)
        self.questions.asked.connect(self.ask)
        self.form.edited.connect(self._edited)
        self.form.refused.connect(context.messages.problem)
        self._document.question_chosen.connect(self._show_chosen)
        self._document.questions_changed.connect(self._show_tabs)
        self._document.table_opened.connect(self._show_chosen)
        self._document.table_changed.connect(self._follow_table)
        self._show_chosen()

    @property
    def manual(self) -> str:
        return analysis_topic(ANALYSES[self.question.key].question) if self.question else ""

    @property
    def question(self) -> Question | None:
        place = self._document.question_place
        return None if place is None else self._document.questions[place]

    def abilities(self) -> Abilities:
        abilities: Abilities = {"save_for_word": self._ask_where} if self._document.questions else {}
        if self.question and self.answer.result:
            abilities |= self.answer.abilities() | {"to_report": self._to_report}
        return abilities

    def ask(self, key: str, method: str = "") -> None:
        """`method` is one of its textbook names."""
        earlier = self._document.questions
        self._document.set_questions((*earlier, Question(key, ANALYSES[key].presets.get(method, {}))))
        self._document.choose_question(len(earlier))
        self._carried = carried_over(earlier)
        self.questions.search.clear()
        self.tabs.buttons[-1].show()  # or it could not yet take the keyboard
        self.tabs.buttons[-1].setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._work_out()

    def _show_tabs(self) -> None:
        questions = self._document.questions
        self.tabs.show_questions(questions, self._document.question_place)
        self.word.setEnabled(bool(questions))
        self._known = [pair for pair in self._known if pair[0] in questions]

    def _show_chosen(self) -> None:
        self._carried = None
        self._show_tabs()
        self.form.clear()
        self._stack.setCurrentIndex(self.question is not None)
        self._start_afresh()

    def _follow_table(self) -> None:
        self._known = []
        self._show_tabs()
        self._start_afresh(keep_place=True)

    def _start_afresh(self, keep_place: bool = False) -> None:
        self.answer.start_afresh(ANALYSES[self.question.key].question if self.question else "", keep_place)
        self._work_out()

    def _edited(self, control: Control) -> None:
        if (question := self.question) and (table := self._document.table) is not None:
            self._change(
                question.with_option(control.setting.name, control.value, offers_columns(control.setting, table))
            )

    def _go_on_without(self) -> None:
        if question := self.question:
            kept = {name: self._form.values[name] for name in lost_columns(question, self._form)}
            self._change(replace(question, options={**question.options, **kept}))

    def _change(self, question: Question) -> None:
        questions, place = self._document.questions, self._document.question_place
        self._document.set_questions(tuple(question if at == place else each for at, each in enumerate(questions)))
        self.answer.show_outdated()
        self._work_out(PAUSE_SECONDS)

    def _remove(self) -> None:
        if (place := self._document.question_place) is not None:
            questions = self._document.questions
            self._document.choose_question(None)
            self._document.set_questions(questions[:place] + questions[place + 1 :])
            if len(questions) > 1:
                self._document.choose_question(max(place - 1, 0))

    def _known_answer(self, question: Question) -> Inquiry | None:
        return next((attempt for each, attempt in self._known if each == question), None)

    def _work_out(self, pause: float = 0) -> None:
        question, table, jobs = self.question, self._document.table, self._context.jobs
        jobs.drop(self)
        self._show_buttons()
        self._stale = not self.isVisible()
        if self._stale or question is None or table is None:
            return
        label = f"Working out {wording.quoted(ANALYSES[question.key].question)}"

        def got_form(form: Inquiry) -> None:
            def answer(work: Work) -> Inquiry:
                time.sleep(pause)
                work.check()
                return answer_to(question, form, table, work)

            self._form = form
            self.form.show_form(form, question.naming)
            carried, self._carried = self._carried, None
            filled = question
            if carried is not None:
                filled = with_selected(started(question, form, carried), form, table, self._document.chosen_columns)
            if filled != question:
                self._change(filled)
            elif known := form if form.result else self._known_answer(question):
                self._answered(question, known)
            else:
                jobs.start(self, label, answer, lambda attempt: self._answered(question, attempt), self._unanswered)

        jobs.start(self, label, lambda work: form_of(question, table, work), got_form, self._unanswered)

    def _answered(self, question: Question, attempt: Inquiry) -> None:
        analysis, table = ANALYSES[question.key], self._document.table
        assert table is not None
        if self._known_answer(question) is None:
            self._known.append((question, attempt))
        lost = [name for names in lost_columns(question, self._form).values() for name in names]
        if isinstance(attempt.result, Result):
            self.answer.show_result(attempt.result, table, question.key)
        elif lost:
            self.answer.show_words(analysis.question, f"{attempt.result}\n\nNo longer on offer: {wording.names(lost)}.")
        else:
            begun = all(attempt.values.get(name) for name in analysis.needs) or not attempt.options
            self.answer.show_words(
                analysis.question, attempt.result if begun else f"{analysis.help}\n\n{attempt.result}"
            )
        self._show_buttons(lost=bool(lost) and self.answer.result is None)

    def _unanswered(self, why: str) -> None:
        self.answer.show_words(ANALYSES[self.question.key].question if self.question else "", why)
        self._show_buttons(stopped=True)

    def _show_buttons(self, stopped: bool = False, lost: bool = False) -> None:
        self.again.setVisible(stopped)
        self.without.setVisible(lost)
        self.to_report.setEnabled(self.answer.result is not None)

    def _to_report(self) -> None:
        result, document = self.answer.result, self._document
        if result is None or document.table is None:
            return
        earlier = self._pinned.get(result, ())
        pins = self._pinned[result] = pins_of(self.answer.as_styled(result), document.table)
        document.set_pins([*(each for each in document.pins if each not in earlier), *pins])
        self._context.messages.succeeded("Added to the report. Report, at the top right, shows it and saves it.")

    def _ask_where(self) -> None:
        if (table := self._document.table) is not None:
            asked = [(each, self._known_answer(each)) for each in self._document.questions]
            name = f"{Path(table.name).stem} analyses"
            dialogs.ask_to_save(
                self._context, self, "Save for Word", name, WORD, lambda path: self._saver.save(asked, table, path)
            )
