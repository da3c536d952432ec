"""The Predict page: a model applied to another file, or to one case typed in."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QMenu, QStackedWidget, QTabWidget, QWidget

import engine
from desktop.pages.export_model_dialog import export_button
from desktop.pages.importing import opening
from desktop.pages.page import Page
from desktop.pages.predict.about import about_model, needed_columns
from desktop.pages.predict.case import CasePanel
from desktop.pages.predict.mapping_dialog import MappingDialog
from desktop.pages.predict.stand_ins import StandIns
from desktop.platform import region
from desktop.services import dialogs, operations
from desktop.services.context import Abilities, Context, Destination
from desktop.widgets.controls import Choice, ChoiceControl, TypedControl
from desktop.widgets.layouts import boxed, column, row
from desktop.widgets.notes import NotesStrip, show_notes
from desktop.widgets.table_view import TableView
from desktop.widgets.text import ElidedLabel, as_menu_text, button, label, placeholder
from engine.api.documents import PredictChoices, lineage_of
from engine.api.edits import is_typed_as_input, table_in_words
from engine.api.predicting import (
    COVERAGE,
    REASONS,
    TIMES,
    Correspondence,
    Predicted,
    UnmatchedColumns,
    UnmatchedValues,
    answer_names,
    can_map,
    correspondence,
    predict_table,
)
from engine.api.tables import Column, History, loose_name, unused_name
from engine.api.training import SCORES, score_of
from engine.core.notes import QuickFix
from engine.core.tasks import Task
from engine.core.work import Work
from engine.storage.destinations import PREDICTIONS
from engine.tables.source import ReadAgain

A_FILE, ONE_CASE = range(2)
NO_MODEL = "There is no model yet. Train one on the Model page, or open a saved one."
NO_FILE = (
    "Choose the file whose rows you want predicted, or drop or paste it. To type in a single case, go to One case."
)


class PredictPage(Page):
    manual = "predicting.md"

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._document = context, context.document
        self._stale = True
        self._matching: object = None
        self._file_is_for: object = None
        self._unmatched: UnmatchedValues | None = None
        self._followed: History | None = None
        self.predicted: Predicted | None = None
        self.model, self.about, self.file_name = Choice(), label(look="faint", wrap=True), ElidedLabel("strong")
        self.model.setAccessibleName("Model")
        self.open_model = button("Open a saved model…", self._ask_for_model)
        self.export_button = export_button(context, self, lambda: self.model.value)
        self.choose_file = button("Choose a file…", self._ask_for_file)
        self._destination = Destination("to predict", self._document.set_table_to_predict)
        self.options = button("Import options…", self._review, help="The sheet, and how the file is read.")
        self.use_open = button("Use the open table", self._use_open_table, help="With its steps, as it is cleaned.")
        self.open_tables = QMenu(self.use_open)
        self.save_button = button("Save predictions…", self._ask_where_to_save, "primary")
        self.coverage = ChoiceControl(COVERAGE)
        self.coverage.show_value(COVERAGE.default)
        self._interval = boxed(row(label(COVERAGE.label), self.coverage))
        self.times = TypedControl(TIMES)
        self._at_times = boxed(row(label(TIMES.label), self.times))
        self.reasons = ChoiceControl(REASONS)
        choices = QGridLayout()
        choices.addWidget(label("Model"), 0, 0)
        choices.addLayout(
            row((self.model, 1), self._interval, self._at_times, self.open_model, self.export_button), 0, 1
        )
        choices.addWidget(self.about, 1, 1)
        choices.setColumnStretch(1, 1)
        choices.setHorizontalSpacing(6)

        self.case, self.tabs = CasePanel(context), QTabWidget()
        self.tabs.addTab(self._file_half(), "A file")
        self.tabs.addTab(boxed(column(self.case, margin=6)), "One case")
        self.addWidget(boxed(column(choices, (self.tabs, 1), margin=8, spacing=2)))

        self.model.activated.connect(self._predict)
        self.coverage.edited.connect(self._predict)
        self.times.edited.connect(self._predict)
        self.reasons.edited.connect(self._predict)
        self.stand_ins.edited.connect(self._predict)
        document = self._document
        document.run_chosen.connect(lambda: self._list_models(document.run.model if document.run else self.model.value))
        document.runs_changed.connect(lambda: self._list_models(self.model.value))
        document.model_opened.connect(self._list_opened_model)
        document.prediction_changed.connect(self._file_changed)
        document.table_changed.connect(self._follow_tables)

    def _file_half(self) -> QWidget:
        self.message, self.stand_ins = placeholder(""), StandIns()
        self.notes, self.table = NotesStrip("Notes on these predictions", 3, self._take), TableView(self._context)
        self.table.setAccessibleName("Predictions")
        self.table.doubleClicked.connect(self._explain_row)
        self.verdict = label(look="strong", wrap=True)
        self.all_scores = button("All scores…", self._show_scores, "link")
        self.name_answers = button("Score against a column…", self._ask_for_answers, "link")
        self.explain = button(
            "Explain the row", self._explain_row, help="Opens the chosen row as one case. A double click does too."
        )
        self.results = QStackedWidget()
        self.map_values = button("Map the values…", self._ask_for_mapping, "primary")
        self.results.addWidget(boxed(column(None, self.message, row(None, self.map_values, None), None)))
        scoring = row((self.verdict, 1), self.all_scores, self.name_answers)
        self.results.addWidget(boxed(column(scoring, self.notes, (self.table, 1))))
        reasons = row(label(REASONS.label), self.reasons)
        files = row(self.choose_file, self.use_open, (self.file_name, 1), self.options, reasons)
        files.addWidget(self.explain)
        files.addWidget(self.save_button)
        return boxed(column(files, self.stand_ins, (self.results, 1), margin=6))

    def abilities(self) -> Abilities:
        export: Abilities = {"export_model": self.export_button.click} if self.model.value else {}
        if self.case.isVisible():
            return export | self.case.abilities()
        always = export | {"paste": lambda: opening.paste(self._context, self._destination)}
        if self.predicted is None:
            return always
        return always | {"save_predictions": self._ask_where_to_save, "copy": self.table.copy_selection}

    def take_drop(self, path: Path) -> bool:
        if is_table := path.suffix.casefold() not in (".fsmodel", ".fsproject"):
            self._read(path)
        return is_table

    def choices(self) -> PredictChoices:
        if (model := self.model.value) is None:
            return PredictChoices()
        stand_ins = self.stand_ins.chosen if self._matching == self._matched_by(model) else {}
        one_case = self.tabs.currentIndex() == ONE_CASE
        return PredictChoices(
            self.model.currentIndex(),
            self.coverage.value,
            stand_ins,
            one_case,
            self.case.typed(model),
            self.reasons.value,
            self.times.value,
        )

    def show_choices(self, choices: PredictChoices) -> None:
        if choices.model is None:
            return
        self.model.setCurrentIndex(choices.model)
        self.coverage.show_value(choices.coverage)
        self.reasons.show_value(choices.reasons)
        self.times.show_value(choices.times)
        model = self.model.value
        self.case.use(model, self.coverage.value, self._times_for(model))
        self.case.show_typed(choices.case)
        self._file_is_for = self._lineage(model) if choices.stand_ins else ""
        self._use_stand_ins(model, choices.stand_ins)
        self.tabs.setCurrentIndex(ONE_CASE if choices.one_case else A_FILE)

    def _times_for(self, model: engine.Model) -> str:
        """As they are typed. The engine reads them, and says what is wrong with them."""
        return self.times.value if model.task == Task.SURVIVAL else ""

    def _matched_by(self, model: engine.Model) -> object:
        return self._document.table_to_predict, model.inputs, model.derivations, answer_names(model)

    def _lineage(self, model: engine.Model) -> object:
        """The same for models of one table. A saved model does not say which its table was."""
        return next((lineage_of(run.dataset.table) for run in self._document.runs if run.model is model), model)

    def _file_changed(self) -> None:
        self._file_is_for, document = None, self._document
        self._followed = next((each for each in document.histories if each.table is document.table_to_predict), None)
        self._predict()
        if self._document.table_to_predict is not None:
            self.tabs.setCurrentIndex(A_FILE)

    def _left_over(self, refusal: UnmatchedColumns) -> bool:
        """Whether the file was chosen for a model of another table, and lacks most of what this one needs."""
        model = self.model.value
        lacking = len(refusal.names) if refusal.absent else 0
        return self._file_is_for != self._lineage(model) and 2 * lacking > len(needed_columns(model))

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_tables()
        if not self.model.values:
            self._list_opened_model()
        elif self._stale:
            self._predict()

    def _list_opened_model(self) -> None:
        self._list_models(self._document.opened_models[-1].model if self._document.opened_models else None)

    def _list_models(self, chosen: engine.Model | None) -> None:
        document = self._document
        runs = [(run.model, f"{document.run_name(run)}: {run.dataset.title}") for run in document.runs]
        self.model.offer([*runs, *((each.model, each.name) for each in document.opened_models)], chosen)
        self._predict()

    def _ask_for_model(self) -> None:
        dialogs.ask_to_open(
            self, "Open a saved model", dialogs.MODELS, lambda path: operations.open_model(self._context, path)
        )

    def _ask_for_file(self) -> None:
        dialogs.ask_to_open(self, "Choose the file to predict", dialogs.TABLES, self._read)

    def _read(self, path: Path) -> None:
        operations.read_source(self._context, path, self._destination)

    def _review(self) -> None:
        if (table := self._document.table_to_predict) and table.source:
            opening.review(self._context, self, table.source, self._destination)

    def _take(self, fix: QuickFix) -> None:
        if not isinstance(fix, ReadAgain):
            self._context.messages.fix_taken.emit(fix, None)
        else:
            opening.take_fix(self._context, self, fix, self._destination)

    def _follow_tables(self) -> None:
        """An open table that is being predicted stays so as it is cleaned."""
        document, several = self._document, len(self._document.histories) > 1
        self.open_tables.clear()
        for table in (each.table for each in document.histories):
            self.open_tables.addAction(
                as_menu_text(table_in_words(table)), partial(document.set_table_to_predict, table)
            )
        self.use_open.setMenu(self.open_tables if several else None)  # type: ignore[arg-type]
        self.use_open.setText("Use an open table " if several else "Use the open table")
        self.use_open.setVisible(document.table is not None)
        followed = self._followed
        if followed in document.histories and followed and followed.table is not document.table_to_predict:
            document.set_table_to_predict(followed.table)

    def _use_open_table(self) -> None:
        if self._document.table is not None:
            self._document.set_table_to_predict(self._document.table)

    def _predict(self) -> None:
        context, model, table = self._context, self.model.value, self._document.table_to_predict
        context.jobs.drop(self)
        self.model.setEnabled(model is not None)
        self.export_button.setEnabled(model is not None)
        self.about.setText(about_model(model) if model else "")
        self.file_name.setText(table_in_words(table) if table else "")
        self.options.setVisible(bool(table and table.source and not table.steps))
        self._say(NO_MODEL if model is None else NO_FILE if table is None else "Working it out…")
        self._interval.setVisible(model is not None and model.task == Task.REGRESSION)
        self._at_times.setVisible(timed := model is not None and model.task == Task.SURVIVAL)
        self.times.box.setPlaceholderText(TIMES.show(model.landmarks) if timed else "")
        self.tabs.setTabEnabled(ONE_CASE, model is not None)
        self._stale = not self.isVisible()
        if model is None or self._stale:
            return
        self.case.use(model, coverage := self.coverage.value, times := self._times_for(model))
        # Columns that were chosen for a file hold for any model that needs the same ones.
        if self._matching != (matching := self._matched_by(model)):
            self._matching = matching
            self.stand_ins.forget()
        if table is None:
            return
        if self._file_is_for is None:
            self._file_is_for = self._lineage(model)
        columns, run = self.stand_ins.chosen, next((run for run in self._document.runs if run.model is model), None)
        options = {"coverage": coverage, "reasons": self.reasons.value, "times": times}

        def predict(work: Work) -> Predicted | UnmatchedColumns:
            try:
                return predict_table(model, table, work, columns=columns, run=run, **options)
            except UnmatchedColumns as refusal:
                return refusal

        context.jobs.start(self, f"Predicting {table.name}", predict, self._show, self._say)

    def _say(self, text: str) -> None:
        self.predicted = None
        self.message.setText(text)
        self.map_values.hide()
        self.results.setCurrentIndex(0)
        self.save_button.setEnabled(False)
        self.explain.setEnabled(False)

    def _show(self, predicted: Predicted | UnmatchedColumns) -> None:
        if isinstance(predicted, UnmatchedColumns) and self._left_over(predicted):
            self._document.set_table_to_predict(None)
            return
        if isinstance(predicted, UnmatchedColumns):
            self._say(str(predicted))
            self.stand_ins.ask(predicted.names, self._spare_columns())
            if isinstance(predicted, UnmatchedValues) and can_map(predicted):
                self._unmatched = predicted
                self.message.setText(f"{predicted.cause}. Say what its values stand for, or choose another column.")
                self.map_values.show()
            return
        self.predicted, model, source = predicted, self.model.value, predicted.source
        self.notes.show_notes(predicted.notes)
        self.verdict.setText(predicted.summary)
        self.verdict.setVisible(bool(predicted.summary))
        self.all_scores.setVisible(bool(predicted.scores))
        asked = model.target in self.stand_ins.boxes
        self.name_answers.setVisible(bool(model.target and self._spare_columns()) and not (predicted.scores or asked))
        # A warning comes last in the saved file, but here it must be seen without scrolling.
        first, *added = predicted.added
        added = [added[-1], *added[:-1]] if predicted.flagged.any() else added
        added.sort(
            key=lambda each: each.name.startswith("probability_")
        )  # they may be many, and would hide the reasons
        computed = {each.name for each in predicted.added}
        self.table.show_columns([first, *added, *source.columns], computed, keep_sort=True)
        self.results.setCurrentIndex(1)
        self.save_button.setEnabled(True)
        self.explain.setEnabled(True)

    def _spare_columns(self) -> list[str]:
        model, table = self.model.value, self._document.table_to_predict
        if table is None:
            return []
        used = {loose_name(each.name) for each in model.inputs}
        # Two spellings of one input are both offered, as the model cannot choose between them.
        counts = Counter(map(loose_name, table.names))
        return [name for name in table.names if loose_name(name) not in used or counts[loose_name(name)] > 1]

    def _ask_for_mapping(self) -> None:
        refusal, table, model = self._unmatched, self._document.table_to_predict, self.model.value
        if refusal is None or table is None:
            return

        def use(mapped: Column) -> None:
            """It joins the file's own columns, so that the saved predictions show what the model was given."""
            chosen, name = self.stand_ins.chosen, unused_name(f"{mapped.name} (mapped)", table.names)
            self._document.set_table_to_predict(table.with_columns([replace(mapped, name=name)]))
            self._use_stand_ins(model, {**chosen, refusal.wanted.name: name})

        def ask(asked: Correspondence) -> None:
            MappingDialog(self._context, self, asked, use).open()

        self._context.jobs.start(self, "Looking at the values", lambda _: correspondence(refusal), ask)

    def _use_stand_ins(self, model: engine.Model, chosen: Mapping[str, str | None]) -> None:
        self._matching = self._matched_by(model)
        self.stand_ins.forget()
        self.stand_ins.ask(list(chosen), self._spare_columns())
        for name, box in self.stand_ins.boxes.items():
            box.choose(chosen[name])
        self._predict()

    def _ask_for_answers(self) -> None:
        self.stand_ins.ask(answer_names(self.model.value), self._spare_columns(), may_be_gaps=False)
        self.name_answers.hide()

    def _show_scores(self) -> None:
        scores = self.predicted.scores if self.predicted else {}
        shown = [(score_of(name, self.model.value.positive), value) for name, value in scores.items() if name in SCORES]
        lines = [engine.Note.of("score_explained", score=score, value=score.show(value)) for score, value in shown]
        show_notes(self, "Scores on this file", lines)

    def _explain_row(self) -> None:
        if self.predicted is not None:
            place = self.table.cells.source_row(max(self.table.currentIndex().row(), 0))
            table, columns = self.predicted.source, self.stand_ins.chosen
            if any(map(is_typed_as_input, self.model.value.derivations)):
                table, columns = self.predicted.prepared, {}
            self.case.show_row(table, place, columns, lambda: self.tabs.setCurrentIndex(ONE_CASE))

    def _ask_where_to_save(self) -> None:
        if (predicted := self.predicted) is not None:

            def write(path: Path) -> None:
                operations.save(self._context, path, lambda work: predicted.save(path, work, replace=True))

            name = f"{Path(predicted.source.name).stem} predictions"
            first = "csv" if region.decimal_mark() == "." else "xlsx"  # there, Excel does not split a CSV at commas
            dialogs.ask_to_save(self._context, self, "Save predictions", name, PREDICTIONS, write, first)
