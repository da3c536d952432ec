"""The Model page: the form, the leaderboard, and the chosen run's results."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter, QStackedWidget

import engine
from desktop.pages.export_model_dialog import export_button
from desktop.pages.model.cautions import Cautions
from desktop.pages.model.dataset_form import DatasetForm
from desktop.pages.model.leaderboard import Leaderboard
from desktop.pages.model.live_chart import LiveChart
from desktop.pages.model.method_form import MethodForm
from desktop.pages.model.search_dialogs import BudgetDialog, TuningDialog
from desktop.pages.model.testing_form import TestingForm
from desktop.pages.model.trainer import TRAINING, Trainer
from desktop.pages.page import NO_TABLE, Page
from desktop.pages.pictures.panel import PicturePanel
from desktop.services import operations
from desktop.services.context import Abilities, Context
from desktop.widgets.layouts import boxed, column, fix_width, row, scrolling
from desktop.widgets.notes import NotesStrip
from desktop.widgets.text import button, label, placeholder
from engine.api.training import AUTOMATIC, SECONDS, TrainingJob, TrainRequest, ranked_groups, target_warnings
from engine.core.errors import InputError
from engine.core.notes import QuickFix
from engine.core.tasks import CLASSES_AND_NUMBERS, Task

FORM_WIDTH = 284
NO_RUNS = (
    "Choose what to predict, then press Train.\n\nFitscope tests every model on rows that it did not learn from, "
    "and shows here how well it did."
)

SEARCHES = {
    "compare": ("Compare all", "Trains every suitable method, tested on the same rows."),
    "tune": ("Tune…", "Searches for the best settings of the chosen method."),
    "find_best": ("Find best…", "Searches methods and settings for as long as you allow."),
}


class ModelPage(Page):
    manual = "modelling.md"
    predict_asked = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._document = context, context.document
        self.dataset, self.method, self.testing = DatasetForm(context), MethodForm(context), TestingForm(context)
        self._trainer, self._seconds = Trainer(context, self), SECONDS.default
        self._trainer.searched.connect(self._show_search)
        starts = {
            "train": self._train,
            "compare": self._compare,
            "tune": self._ask_to_tune,
            "find_best": self._ask_for_budget,
        }
        self._starts = {name: self._refusing(start) for name, start in starts.items()}
        self.search_buttons = {
            name: button(text, self._starts[name], "compact", help) for name, (text, help) in SEARCHES.items()
        }
        self.train_button = button("Train", self._train_or_stop, "primary", "Trains and tests a model (Ctrl+Enter).")
        sections = column(self.dataset, label("Method", "strong"), self.method, self.testing, None)
        sections.setContentsMargins(0, 0, 6, 0)
        self.form = scrolling(sections)
        self.form.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.cautions = Cautions(context, self._request, lambda request: self._show_arguments(vars(request)))
        side = boxed(
            column(
                (self.form, 1),
                self.cautions,
                self.train_button,
                row(*self.search_buttons.values(), spacing=4),
                spacing=4,
            )
        )
        fix_width(side, FORM_WIDTH)

        self.leaderboard, self.pictures = Leaderboard(context), PicturePanel(context)
        self.summary, self.notes = label(look="strong", wrap=True), NotesStrip("Notes on this run", 1, self._take)
        self.save_button = button("Save model…", lambda: operations.save_model(context, self))
        self.predict_button = button("Predict a file…", self.predict_asked.emit, help="Applies this model to new rows.")
        self.export_button = export_button(context, self, lambda: run.model if (run := self._document.run) else None)
        runs = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        runs.addWidget(self.leaderboard)
        self.results, self.advice = QStackedWidget(), placeholder(NO_RUNS)
        self.results.addWidget(self.advice)
        verdict = row((self.summary, 1), self.predict_button, self.save_button, self.export_button)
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

        self.dataset.task_changed.connect(self._show_task)
        self.dataset.inputs_changed.connect(lambda: self.method.show_dataset(self.dataset.arguments()))
        self.method.method_changed.connect(lambda: self.dataset.keep_blank_pixels(self.method.algorithm.reads_images))
        self._document.table_changed.connect(lambda: self.setCurrentIndex(1))
        edits = self.dataset.inputs_changed, self.method.method_changed, self.method.settings.edited
        for edited in (*edits, self.testing.method.activated, self.testing.settings.edited):
            edited.connect(self.cautions.refresh)
        for edited in (self.testing.method.activated, self.testing.settings.edited):
            edited.connect(self._show_test)
        self._document.run_chosen.connect(self._show_run)
        self._document.table_changed.connect(self._show_notes)
        self._document.runs_changed.connect(lambda: self.leaderboard.setVisible(bool(self._document.runs)))
        self._document.runs_changed.connect(self._show_pictures)
        self._document.selection_changed.connect(self._explain_selected_row)
        context.jobs.changed.connect(self._show_whether_training)

    def abilities(self) -> Abilities:
        abilities: Abilities = {name: start for name, start in self._starts.items() if self._can_start(name)}
        if (run := self._document.run) is not None:
            abilities |= {"remove_run": lambda: self._document.remove_run(run), **self.pictures.abilities()}
            abilities["export_model"] = self.export_button.click
        return abilities

    def train_again(self, changes: Mapping[str, Any], run: object) -> None:
        """Trains the run again with these changes or, without one, what was last asked for. The form follows."""
        if (job := self._trainer.revised(changes, run)) is None:
            return
        if job.request.table is self._document.table:
            self._show_arguments(vars(job.request) | ({} if job.kind in ("train", "tune") else self.method.arguments()))
        self._trainer.start(job)

    def form_arguments(self) -> dict[str, Any]:
        """For a project: with the inputs by name, and without a way of testing that is not yet complete."""
        try:
            arguments = self._arguments()
        except InputError:
            arguments = self.dataset.arguments() | self.method.arguments()
        return arguments | {"inputs": arguments["inputs"] and self.dataset.inputs}

    def show_form(self, arguments: Mapping[str, Any]) -> None:
        if arguments:
            self._show_arguments(arguments)
            self.cautions.refresh()

    def _can_start(self, kind: str) -> bool:
        if self._document.table is None or self._context.jobs.running(TRAINING):
            return False
        task = self.dataset.chosen_task
        return {"find_best": task in CLASSES_AND_NUMBERS, "compare": task != Task.SURVIVAL}.get(kind, True)

    def _arguments(self) -> dict[str, Any]:
        return self.dataset.arguments() | self.method.arguments() | self.testing.arguments()

    def _request(self) -> TrainRequest:
        return TrainRequest(**self._arguments())

    def _show_arguments(self, arguments: Mapping[str, Any]) -> None:
        self.dataset.show_test(arguments.get("validation") or AUTOMATIC)
        for form in (self.dataset, self.method, self.testing):
            form.show_arguments(arguments)

    def _show_test(self) -> None:
        with suppress(InputError):  # it is half typed, and Train will say so
            self.dataset.show_test(self.testing.arguments().get("validation", AUTOMATIC))

    def _take(self, fix: QuickFix) -> None:
        self._context.messages.fix_taken.emit(fix, self._document.run)

    def _show_task(self) -> None:
        self.method.show_task(self.dataset.chosen_task)
        self.testing.show_testable(self.dataset.chosen_task != Task.CLUSTERING)
        self._show_whether_training()

    def _show_whether_training(self) -> None:
        training = self._context.jobs.running(TRAINING)
        self.train_button.setText("Stop" if training else "Train")
        for name, each in self.search_buttons.items():
            each.setEnabled(self._can_start(name))
        self.advice.setText("Training and testing… You can use the other pages meanwhile." if training else NO_RUNS)
        if not training and self.results.currentWidget() is self.live:
            self.results.setCurrentIndex(self._document.run is not None)

    def _train_or_stop(self) -> None:
        if self._context.jobs.running(TRAINING):
            self._context.jobs.stop(TRAINING)
        else:
            self._starts["train"]()

    def _train(self) -> None:
        self._trainer.ask(TrainingJob("train", self._request()))

    def _compare(self) -> None:
        self._trainer.ask(TrainingJob("compare", replace(self._request(), algorithm=None, settings=None)))

    def _ask_to_tune(self) -> None:
        request = self._request()
        dialog = TuningDialog(self.window(), self.method.algorithm, self.dataset.chosen_task, request.settings or {})
        dialog.accepted.connect(lambda: self._trainer.ask(TrainingJob("tune", request, dialog.arguments())))
        dialog.open()

    def _ask_for_budget(self) -> None:
        request = replace(self._request(), algorithm=None, settings=None)
        dialog = BudgetDialog(self.window(), self._seconds)

        def start() -> None:
            self._seconds = dialog.arguments()["seconds"]
            self._trainer.ask(TrainingJob("find_best", request, dialog.arguments()))

        dialog.accepted.connect(start)
        dialog.open()

    def _refusing(self, action: Callable[[], None]) -> Callable[[], None]:
        """The action, with what the form refuses shown as a problem."""

        def attempt() -> None:
            try:
                action()
            except InputError as refusal:
                self._context.messages.problem.emit(str(refusal))

        return attempt

    def _explain_selected_row(self) -> None:
        document = self._document
        if document.selection is not None and document.run and document.has_rows_of(document.run.dataset.table):
            self.pictures.wish("reasons", row=int(document.selection.argmax()) + 1)

    def _show_search(self, key: str) -> None:
        if key in self.pictures.keys:
            self.pictures.show_view(key)

    def _show_run(self) -> None:
        run = self._document.run
        self.results.setCurrentIndex(run is not None)
        if run is not None:
            self.summary.setText(run.summary)
        self._show_notes()
        self._show_pictures()

    def _show_notes(self) -> None:
        """With the table's warnings about the target, for as long as they can be mended there."""
        if (run := self._document.run) is not None:
            warnings = target_warnings(run.dataset) if run.dataset.table is self._document.table else []
            self.notes.show_notes([*warnings, *run.notes])

    def _show_pictures(self) -> None:
        run = self._document.run
        group = next((group for group in ranked_groups(self._document.runs) if run in group), None)
        if run is None or group is None:
            self.pictures.show_subject(None, {})
            return
        self.pictures.show_subject(run, engine.run_views(run, {self._document.run_name(each): each for each in group}))
