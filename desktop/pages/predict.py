"""The Predict page: a model applied to another file."""

from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QStackedWidget

import engine
from desktop import file_dialogs, operations
from desktop.context import Context
from desktop.pages.page import Abilities, Page, placeholder
from desktop.widgets.controls import Choice
from desktop.widgets.layouts import boxed, column, row
from desktop.widgets.notes import NotesStrip
from desktop.widgets.table_view import TableView
from desktop.widgets.text import Line, button, label
from engine import wording
from engine.edits.derivation import raw_names
from engine.files.predictions import Predicted, predict_table
from engine.work import Work

NO_MODEL = "There is no model yet. Train one on the Model page, or open a saved one."
NO_FILE = "Choose the file whose rows you want predicted, or drop it here."


class PredictPage(Page):
    manual = "predicting.md"

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._document = context, context.document
        self._stale = True
        self.predicted: Predicted | None = None
        self.model, self.about, self.file_name = Choice(), label(look="faint", wrap=True), Line("strong")
        self.model.setAccessibleName("Model")
        self.open_model = button("Open a saved model…", self._ask_for_model)
        self.choose_file = button("Choose a file…", self._ask_for_file)
        self.use_open = button("Use the open table", self._use_open_table)
        self.save_button = button("Save predictions…", self._ask_where_to_save, "primary")
        choices = QGridLayout()
        choices.addWidget(label("Model"), 0, 0)
        choices.addLayout(row((self.model, 1), self.open_model), 0, 1)
        choices.addWidget(self.about, 1, 1)
        choices.addWidget(label("Apply to"), 2, 0)
        choices.addLayout(row(self.choose_file, self.use_open, (self.file_name, 1), self.save_button), 2, 1)
        choices.setColumnStretch(1, 1)

        self.message, self.notes, self.table = (
            placeholder(""),
            NotesStrip("Notes on these predictions", 3),
            TableView(context),
        )
        self.table.setAccessibleName("Predictions")
        self.results = QStackedWidget()
        self.results.addWidget(self.message)
        self.results.addWidget(boxed(column(self.notes, (self.table, 1))))
        self.addWidget(boxed(column(choices, (self.results, 1), margin=8, spacing=8)))

        self.model.activated.connect(self._predict)
        document = self._document
        document.run_chosen.connect(lambda: self._offer(document.run.model if document.run else self.model.value))
        document.runs_changed.connect(lambda: self._offer(self.model.value))
        document.model_opened.connect(self._offer_opened)
        document.prediction_changed.connect(self._predict)

    def abilities(self) -> Abilities:
        if self.predicted is None:
            return {}
        return {"save_predictions": self._ask_where_to_save, "copy": self.table.copy_selection}

    def take_drop(self, path: Path) -> bool:
        if path.suffix.casefold() != ".fsmodel":
            self._read(path)
        return path.suffix.casefold() != ".fsmodel"

    def showEvent(self, event: QShowEvent) -> None:
        self.use_open.setVisible(self._document.table is not None)
        if not self.model.values:
            self._offer_opened()
        elif self._stale:
            self._predict()

    def _offer_opened(self) -> None:
        self._offer(self._document.opened_models[-1].model if self._document.opened_models else None)

    def _offer(self, chosen: engine.Model | None) -> None:
        document = self._document
        runs = [(run.model, f"{document.run_name(run)}: {run.question.title}") for run in document.runs]
        self.model.offer([*runs, *((each.model, each.name) for each in document.opened_models)], chosen)
        self._predict()

    def _ask_for_model(self) -> None:
        file_dialogs.ask_to_open(
            self, "Open a saved model", file_dialogs.MODELS, lambda path: operations.open_model(self._context, path)
        )

    def _ask_for_file(self) -> None:
        file_dialogs.ask_to_open(self, "Choose the file to predict", file_dialogs.TABLES, self._read)

    def _read(self, path: Path) -> None:
        operations.read_table(self._context, "to predict", path, self._document.set_table_to_predict)

    def _use_open_table(self) -> None:
        if self._document.table is not None:
            self._document.set_table_to_predict(self._document.table)

    def _predict(self) -> None:
        context, model, table = self._context, self.model.value, self._document.table_to_predict
        context.jobs.drop(self)
        self.model.setEnabled(model is not None)
        self.about.setText(_about(model) if model else "")
        self.file_name.setText(f"{table.name} ({wording.count(len(table), 'row')})" if table else "")
        self._say(NO_MODEL if model is None else NO_FILE if table is None else "Working it out…")
        self._stale = not self.isVisible()
        if model is None or table is None or self._stale:
            return

        def predict(work: Work) -> Predicted:
            context.compiler.wait_for(model.algorithm, work)
            return predict_table(model, table, work)

        context.jobs.start(self, f"Predicting {table.name}", predict, self._show, self._say)

    def _say(self, text: str) -> None:
        self.predicted = None
        self.message.setText(text)
        self.results.setCurrentIndex(0)
        self.save_button.setEnabled(False)

    def _show(self, predicted: Predicted) -> None:
        self.predicted = predicted
        self.notes.show_notes(predicted.notes)
        self.table.show_columns([*predicted.added, *predicted.source.columns], {each.name for each in predicted.added})
        self.results.setCurrentIndex(1)
        self.save_button.setEnabled(True)

    def _ask_where_to_save(self) -> None:
        if (predicted := self.predicted) is not None:

            def write(path: Path) -> None:
                operations.save(self._context, path, lambda work: predicted.save(path, work))

            file_dialogs.ask_to_save(
                self, "Save predictions", f"{Path(predicted.source.name).stem} predictions", "csv", write
            )


def _about(model: engine.Model) -> str:
    needs = wording.names(raw_names(model.derivations, (each.name for each in model.inputs)), most=10)
    method = engine.ALGORITHMS[model.algorithm].label
    gives = {"clustering": "a cluster", "survival": f"the risk of {wording.quoted(model.event)} (higher is sooner)"}
    return f"{method}, giving {gives.get(model.task, wording.quoted(model.target))} from {needs}. {model.summary}"
