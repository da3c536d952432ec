"""The Model page: the form, which folds away behind one line, the leaderboard, and the chosen run's results."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any
from weakref import WeakSet

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget

import engine
from desktop.pages.export_model_dialog import export_button
from desktop.pages.model.leaderboard import Leaderboard
from desktop.pages.model.live_chart import LiveChart
from desktop.pages.model.run_notes import RunNotes
from desktop.pages.model.search_dialogs import BudgetDialog, TuningDialog
from desktop.pages.model.trainer import TRAINING, Trainer
from desktop.pages.model.training_form import TrainingForm
from desktop.pages.page import NO_TABLE, Page
from desktop.pages.pictures.panel import PicturePanel
from desktop.services import operations
from desktop.services.context import Abilities, Context
from desktop.services.icons import with_icon
from desktop.widgets.layouts import boxed, column, row
from desktop.widgets.text import ElidedLabel, button, label, placeholder
from engine.api.training import SECONDS, Run, TrainingJob, ranked_groups, target_warnings
from engine.core.errors import InputError
from engine.core.notes import QuickFix
from engine.core.tasks import CLASSES_AND_NUMBERS, Task

NO_RUNS = (
    "Choose what to predict, then press Train.\n\nFitscope tests every model on rows that it did not learn from, "
    "and shows here how well it did."
)

SEARCHES = {
    "compare": ("Compare all", "podium", "Trains every suitable method, tested on the same rows."),
    "tune": ("Tune…", "tune-variant", "Searches for the best settings of the chosen method."),
    "find_best": ("Find best…", "auto-fix", "Searches methods and settings for as long as you allow."),
}


class _FormTitle(ElidedLabel):
    """At least as wide as the list of runs where there is room, so that the buttons after it seldom move."""

    def __init__(self, usual_width: int) -> None:
        super().__init__("heading")
        self._usual = QSize(usual_width, 0)

    def sizeHint(self) -> QSize:
        return super().sizeHint().expandedTo(self._usual)


class ModelPage(Page):
    manual = "modelling.md"
    predict_asked = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._document = context, context.document
        self._trainer, self._seconds = Trainer(context, self), SECONDS.default
        self._trainer.asked.connect(self._forget_edits)
        self._trainer.searched.connect(self._show_search)
        self._seen: WeakSet[Run] = WeakSet()
        self._training = self._edited_meanwhile = self._form_is_stored = False
        starts = {
            "train": self._train,
            "compare": self._compare,
            "tune": self._ask_to_tune,
            "find_best": self._ask_for_budget,
        }
        self._starts = {name: self._refusing(start) for name, start in starts.items()}
        self._make_buttons()
        self.form = form = TrainingForm(context, self, self.search_buttons["tune"])
        self.dataset, self.method, self.testing, self.cautions = form.dataset, form.method, form.testing, form.cautions
        self.leaderboard, self.notes = Leaderboard(context), RunNotes(self._take)
        self.pictures = PicturePanel(context, with_list=False)
        self.title, self.summary = _FormTitle(self.pictures.list.width()), label(look="strong", wrap=True)
        self.summary.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.advice, self.live = placeholder(NO_RUNS), LiveChart(context, TRAINING)
        self._lay_out()

        self.live.began.connect(lambda: self.results.setCurrentWidget(self.live))
        self.dataset.task_changed.connect(self._show_whether_training)
        self.form.changed.connect(self._form_changed)
        self._document.table_changed.connect(lambda: self.setCurrentIndex(1))
        self._document.run_chosen.connect(self._show_run)
        self._document.table_changed.connect(self._show_notes)
        self._document.runs_changed.connect(lambda: self._side.setVisible(bool(self._document.runs)))
        self._document.runs_changed.connect(self._show_pictures)
        self._document.selection_changed.connect(self._explain_selected_row)
        context.jobs.changed.connect(self._show_whether_training)

    def _make_buttons(self) -> None:
        context = self._context
        self.search_buttons = {
            name: with_icon(button(text, self._starts[name], help=help), picture)
            for name, (text, picture, help) in SEARCHES.items()
        }
        help = "Shows or hides the form: the target, the inputs, the method and the test."
        self.change_button = button("Change", lambda: self._show_form(self.change_button.isChecked()), "tool", help)
        self.change_button.setCheckable(True)
        self.train_button = button("Train", self._train_or_stop, "primary", "Trains and tests a model (Ctrl+Enter).")
        self.change_button.setStyleSheet("QPushButton { padding: 3px 12px; }")  # as large as its neighbours
        self.predict_button = button("Predict a file…", self.predict_asked.emit, help="Applies this model to new rows.")
        self.save_button = button("Save model…", lambda: operations.save_model(context, self))
        self.export_button = export_button(context, self, lambda: run.model if (run := self._document.run) else None)
        with_icon(self.train_button, "play")
        with_icon(self.change_button, "pencil-outline")
        with_icon(self.predict_button, "table-arrow-right")
        with_icon(self.save_button, "content-save-outline")
        with_icon(self.export_button, "export-variant")

    def _lay_out(self) -> None:
        self._side = boxed(column((self.leaderboard, 1), self.notes, self.pictures.list))
        self._side.setFixedWidth(self.pictures.list.width())
        self.results = QStackedWidget()
        for widget in (self.advice, boxed(column(self.summary, (self.pictures, 1), spacing=4)), self.live):
            self.results.addWidget(widget)
        starts = self.train_button, self.search_buttons["compare"], self.search_buttons["find_best"]
        uses = self.predict_button, self.save_button, self.export_button
        self._of_a_run = self.change_button, *uses, self.pictures.list
        for each in (self._side, *self._of_a_run):
            each.hide()
        line = row(self.title, self.change_button, *starts, None, *uses)
        whole = column(line, (row(self.form, self._side, (self.results, 1)), 1), spacing=5)
        whole.setContentsMargins(6, 5, 6, 4)
        self.addWidget(placeholder(NO_TABLE))
        self.addWidget(boxed(whole))

    @property
    def wants_columns(self) -> bool:
        return self._document.run is None

    def showEvent(self, event: QShowEvent) -> None:
        self.dataset.look_closer()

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
            self.form.show_request(
                job.request if job.kind in ("train", "tune") else replace(job.request, algorithm=None)
            )
        self._trainer.start(job)

    def form_arguments(self) -> dict[str, Any]:
        """For a project: with the inputs by name, and without a way of testing that is not yet complete."""
        try:
            arguments = self.form.arguments()
        except InputError:
            arguments = self.dataset.arguments() | self.method.arguments()
        return arguments | {"inputs": arguments["inputs"] and self.dataset.inputs}

    def show_form(self, arguments: Mapping[str, Any]) -> None:
        """Of a project, whose run is chosen next. That leaves the form as it was stored."""
        if arguments:
            self.form.show_arguments(arguments)
            self._form_is_stored = True

    def _can_start(self, kind: str) -> bool:
        if self._document.table is None or self._context.jobs.running(TRAINING):
            return False
        task = self.dataset.chosen_task
        return {"find_best": task in CLASSES_AND_NUMBERS, "compare": task != Task.SURVIVAL}.get(kind, True)

    def _take(self, fix: QuickFix) -> None:
        self._context.messages.fix_taken.emit(fix, self._document.run)

    def _show_form(self, shown: bool) -> None:
        if not shown and self.form.isAncestorOf(self.focusWidget()):
            self.change_button.setFocus()
        self.change_button.setChecked(shown)
        self.form.setVisible(shown)
        self._show_title()

    def _show_title(self) -> None:
        """The form cannot follow a blend, whose results must not stand under another method's name."""
        run = self._document.run
        if run is not None and run.algorithm not in engine.ALGORITHMS and self.form.isHidden():
            self.title.setText(f"{run.dataset.target} by {run.pipeline.algorithm.label}")
        else:
            self.title.setText(self.form.title)

    def _form_changed(self) -> None:
        self._show_title()
        self._edited_meanwhile = self._training and not self.form.isHidden()

    def _forget_edits(self) -> None:
        self._edited_meanwhile = False

    def _show_whether_training(self) -> None:
        training = self._context.jobs.running(TRAINING)
        if training != self._training:
            self._training = training
            with_icon(self.train_button, "stop" if training else "play").setText("Stop" if training else "Train")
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
        self._trainer.ask(TrainingJob("train", self.form.request()))

    def _compare(self) -> None:
        self._trainer.ask(TrainingJob("compare", replace(self.form.request(), algorithm=None, settings=None)))

    def _ask_to_tune(self) -> None:
        request = self.form.request()
        dialog = TuningDialog(self.window(), self.method.algorithm, self.dataset.chosen_task, request.settings or {})
        dialog.accepted.connect(lambda: self._trainer.ask(TrainingJob("tune", request, dialog.arguments())))
        dialog.open()

    def _ask_for_budget(self) -> None:
        request = replace(self.form.request(), algorithm=None, settings=None)
        dialog = BudgetDialog(self.window(), self._seconds)

        def start() -> None:
            self._seconds = dialog.arguments()["seconds"]
            self._trainer.ask(TrainingJob("find_best", request, dialog.arguments()))

        dialog.accepted.connect(start)
        dialog.open()

    def _refusing(self, action: Callable[[], None]) -> Callable[[], None]:
        """The action, with what the form refuses shown as a problem, beside the form."""

        def attempt() -> None:
            try:
                action()
            except InputError as refusal:
                self._show_form(True)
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
        run, first = self._document.run, self.change_button.isHidden()
        self.results.setCurrentIndex(run is not None)
        for widget in self._of_a_run:
            widget.setVisible(run is not None)
        self.wants_columns_changed.emit()
        if run is None:
            self._show_form(True)
        else:
            self.summary.setText(run.summary)
            self._follow(run, first)
        self._form_is_stored = False
        self._show_title()
        self._show_notes()
        self._show_pictures()

    def _follow(self, run: Run, first: bool) -> None:
        """A new run folds the form away, unless the user has gone on working in it during the training."""
        new = run not in self._seen
        self._seen.update(self._document.runs)
        if new and self._edited_meanwhile:
            return
        if not self._form_is_stored:
            self.form.follow(run, self._trainer.request_of(run))
        self._edited_meanwhile = False
        if new or first:
            self._show_form(False)

    def _show_notes(self) -> None:
        """With the table's warnings about the target, for as long as they can be mended there."""
        run = self._document.run
        warnings = target_warnings(run.dataset) if run and run.dataset.table is self._document.table else []
        self.notes.show_notes([*warnings, *run.notes] if run else [])

    def _show_pictures(self) -> None:
        run = self._document.run
        group = next((group for group in ranked_groups(self._document.runs) if run in group), None)
        if run is None or group is None:
            self.pictures.show_subject(None, {})
            return
        self.pictures.show_subject(run, engine.run_views(run, {self._document.run_name(each): each for each in group}))
