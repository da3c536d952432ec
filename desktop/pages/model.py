"""The Model page: the form, the leaderboard, and the chosen run's results."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QStackedWidget

import engine
from desktop import operations
from desktop.context import Context
from desktop.pages.export_model_dialog import export_button
from desktop.pages.leaderboard import Leaderboard
from desktop.pages.method_form import MethodForm
from desktop.pages.page import NO_TABLE, Abilities, Page, placeholder
from desktop.pages.question_form import QuestionForm
from desktop.pages.testing_form import TestingForm
from desktop.widgets.cautions import Cautions
from desktop.widgets.layouts import boxed, column, row, scrolling
from desktop.widgets.live_chart import LiveChart
from desktop.widgets.notes import NotesStrip
from desktop.widgets.picture_panel import PicturePanel
from desktop.widgets.text import button, label
from engine.errors import InputError
from engine.offers import Offer, changed
from engine.work import Work

FORM_WIDTH = 284
TRAINING = "train"
# Longer work is announced first, with quicker ways.
PATIENCE_SECONDS = 120
NO_RUNS = (
    "Choose what to predict, then press Train.\n\nFitscope tests every model on rows that it did not learn from, "
    "and shows here how well it did."
)


class ModelPage(Page):
    manual = "modelling.md"

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._document = context, context.document
        self.question, self.method, self.testing = QuestionForm(context), MethodForm(context), TestingForm(context)
        self._asked: Mapping[str, Any] = {}
        self.train_button = button("Train", self._train_or_stop, "primary", "Trains and tests a model (Ctrl+Enter).")
        sections = column(self.question, label("Method", "strong"), self.method, self.testing, None)
        sections.setContentsMargins(0, 0, 6, 0)
        self.form = scrolling(sections)
        self.form.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.cautions = Cautions(context, self._arguments, self._show_arguments)
        side = boxed(column((self.form, 1), self.cautions, self.train_button))
        side.setFixedWidth(round(FORM_WIDTH * max(self.fontMetrics().height() / 15, 1)))

        self.leaderboard, self.pictures = Leaderboard(context), PicturePanel(context)
        self.summary, self.notes = label(look="strong", wrap=True), NotesStrip("Notes on this run", 1, self._take)
        self.save_button = button("Save model…", lambda: operations.save_model(context, self))
        self.export_button = export_button(context, self, lambda: run.model if (run := self._document.run) else None)
        runs = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        runs.addWidget(self.leaderboard)
        self.results, self.advice = QStackedWidget(), placeholder(NO_RUNS)
        self.results.addWidget(self.advice)
        verdict = row((self.summary, 1), self.save_button, self.export_button)
        self.results.addWidget(boxed(column(verdict, self.notes, (self.pictures, 1), spacing=3)))
        self.live = LiveChart(context, TRAINING)
        self.live.began.connect(lambda: self.results.setCurrentWidget(self.live))
        self.results.addWidget(self.live)
        runs.addWidget(self.results)
        runs.setStretchFactor(1, 1)
        runs.setSizes([1, 600])
        self.leaderboard.hide()
        self.addWidget(placeholder(NO_TABLE))
        self.addWidget(boxed(row(side, (runs, 1), margin=8, spacing=8)))

        self.question.task_changed.connect(self._show_task)
        self.question.inputs_changed.connect(lambda: self.method.show_question(self.question.arguments()))
        self.method.method_changed.connect(lambda: self.question.keep_blank_pixels(self.method.algorithm.reads_images))
        self._document.table_changed.connect(lambda: self.setCurrentIndex(1))
        edits = self.question.inputs_changed, self.method.method_changed, self.method.settings.edited
        for edited in (*edits, self.testing.method.activated, self.testing.settings.edited):
            edited.connect(self.cautions.refresh)
        self._document.run_chosen.connect(self._show_run)
        self._document.runs_changed.connect(lambda: self.leaderboard.setVisible(bool(self._document.runs)))
        context.jobs.changed.connect(self._show_whether_training)

    def abilities(self) -> Abilities:
        abilities: Abilities = {}
        if self._document.table and not self._context.jobs.running(TRAINING):
            abilities["train"] = self._train
        if (run := self._document.run) is not None:
            abilities |= {"remove_run": lambda: self._document.remove_run(run), **self.pictures.abilities()}
            abilities["export_model"] = self.export_button.click
        return abilities

    def train_again(self, changes: Mapping[str, Any], run: object) -> None:
        """Trains the run again with these changes or, without one, what was last asked for. The form follows."""
        earlier = run.arguments | {"patience": PATIENCE_SECONDS} if isinstance(run, engine.Run) else self._asked
        arguments = changed(earlier, changes)
        if arguments["table"] is self._document.table:
            self._show_arguments(arguments)
        self._start(arguments)

    def _arguments(self) -> dict[str, Any]:
        return self.question.arguments() | self.method.arguments() | self.testing.arguments()

    def _show_arguments(self, arguments: Mapping[str, Any]) -> None:
        for form in (self.question, self.method, self.testing):
            form.show_arguments(arguments)

    def _take(self, offer: Offer) -> None:
        self._context.messages.offer_taken.emit(offer, self._document.run)

    def _show_task(self) -> None:
        self.method.show_task(self.question.chosen_task)
        self.testing.show_testable(self.question.chosen_task != "clustering")

    def _show_whether_training(self) -> None:
        training = self._context.jobs.running(TRAINING)
        self.train_button.setText("Stop" if training else "Train")
        self.advice.setText("Training and testing… You can use the other pages meanwhile." if training else NO_RUNS)
        if not training and self.results.currentWidget() is self.live:
            self.results.setCurrentIndex(self._document.run is not None)

    def _train_or_stop(self) -> None:
        if self._context.jobs.running(TRAINING):
            self._context.jobs.stop(TRAINING)
        else:
            self._train()

    def _train(self) -> None:
        try:
            arguments = self._arguments()
        except InputError as refusal:
            self._context.messages.problem.emit(str(refusal))
        else:
            self._start(arguments | {"patience": PATIENCE_SECONDS})

    def _start(self, arguments: Mapping[str, Any]) -> None:
        context, algorithm = self._context, engine.ALGORITHMS[arguments["algorithm"]]
        self._asked = arguments

        def train(work: Work) -> engine.Run:
            context.compiler.wait_for(algorithm.key, work)
            return engine.train(**arguments, work=work)

        context.messages.succeeded()
        context.jobs.start(TRAINING, f"Training {algorithm.label}", train, self._document.add_run)

    def _show_run(self) -> None:
        run = self._document.run
        self.results.setCurrentIndex(run is not None)
        if run is None:
            self.pictures.show_subject(None, {})
        else:
            self.summary.setText(run.summary)
            self.notes.show_notes(run.notes)
            self.pictures.show_subject(run, engine.run_views(run))
