"""The half of the Predict page where one case is typed in."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from desktop.pages.pictures.panel import PicturePanel
from desktop.pages.predict.case_form import CaseForm
from desktop.services.context import Abilities, Context
from desktop.widgets.layouts import boxed, column, fix_width, row
from desktop.widgets.notes import NotesStrip
from desktop.widgets.text import ElidedLabel, button, label, set_look
from engine.api.edits import is_typed_as_input
from engine.api.predicting import (
    COVERAGE,
    Case,
    Model,
    Questionnaire,
    average_is_known,
    case_views,
    model_without,
    of_inputs,
    of_sources,
    stands_for,
)
from engine.api.tables import Table
from engine.core.work import Work

NAMES_WIDTH = 158
TYPICAL = "These start as typical values from training. Change them to your case's, and empty any that is not known."


class CasePanel(QWidget):
    """It asks for the sources of edited columns, but a row of a table that lacks them is shown as it is."""

    manual = "predicting.md#one-case"

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._usual: Questionnaire | None = None
        self._shown: Questionnaire | None = None
        self._drawn_for: Model | None = None
        self._coverage: int = COVERAGE.default
        self._times = ""
        self._stale = False
        self.case: Case | None = None
        self.form, self.origin = CaseForm(), label(TYPICAL, "help", wrap=True)
        self.form.edited.connect(self._judge)
        self.reset = button("Typical values", self._reset, help="Fills in each input's median or commonest label.")
        self.clear = button("Empty all", self._clear, help="Makes every input not known.")
        self.answer, self.uncertainty = ElidedLabel("heading"), label(wrap=True)
        self.notes, self.pictures = NotesStrip("Notes on this case", 2), PicturePanel(context)
        policy = QSizePolicy(self.pictures.sizePolicy())
        policy.setRetainSizeWhenHidden(True)
        self.pictures.setSizePolicy(policy)
        self._side = boxed(column(self.origin, (self.form, 1), row(self.reset, self.clear)))
        results = column(self.answer, self.uncertainty, self.notes, (self.pictures, 1), spacing=4)
        self.setLayout(row(self._side, (results, 1), spacing=12))

    def abilities(self) -> Abilities:
        return self.pictures.abilities() if self.case else {}

    def use(self, model: Model, coverage: int, times: str) -> None:
        """What was typed is kept for a model that asks the same, so that two can be compared on one case."""
        retimed, self._times = times != self._times, times
        if self._usual and (model, coverage) == (self._usual.model, self._coverage):
            if retimed:
                self._judge()
            return
        asked = self._shown.columns if self._shown else None
        plain = any(map(is_typed_as_input, model.derivations))
        self._usual, self._coverage = of_inputs(model) if plain else of_sources(model, self._table_of(model)), coverage
        if same := next((each for each in (self._usual, of_inputs(model)) if each.columns == asked), None):
            self._fill(same, self.form.values, self.origin.text())
        else:
            self._reset()

    def show_row(self, table: Table, row: int, columns: Mapping[str, str | None], then: Callable[[], None]) -> None:
        usual = self._usual
        assert usual is not None

        run = next((run for run in self._context.document.runs if run.model is usual.model), None)

        def read(work: Work) -> tuple[Questionnaire, dict[str, str]]:
            asked, values = usual.for_row(table, row, columns, work)
            if run is None or columns:
                return asked, values
            return replace(asked, model=model_without(run, table, row, work)), values

        def show(found: tuple[Questionnaire, dict[str, str]]) -> None:
            if self._usual is usual:
                self._fill(*found, f"These started as row {row + 1:,} of {table.name}.")
                then()

        self._context.jobs.start(self.form, "Reading the row", read, show)

    def typed(self, model: Model) -> dict[str, str]:
        """Empty unless the user has changed the typical values of such a model."""
        if self._shown is None or self._shown.model.inputs != model.inputs or self.form.values == self._shown.typical:
            return {}
        return dict(self.form.values)

    def show_typed(self, typed: Mapping[str, str]) -> None:
        assert self._usual is not None
        usual = self._usual
        asked = usual if typed.keys() <= usual.typical.keys() else of_inputs(usual.model)
        values = {name: typed.get(name, typical) for name, typical in asked.typical.items()}
        self._fill(asked, values, "These are as you left them." if typed else TYPICAL)

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._judge()

    def _table_of(self, model: Model) -> Table | None:
        return next((run.dataset.table for run in self._context.document.runs if stands_for(model, run.model)), None)

    def _fill(self, asked: Questionnaire, values: Mapping[str, str], origin: str) -> None:
        self._shown = asked
        self.origin.setText(origin)
        self.form.show_values(asked.boxes, values)
        fix_width(self._side, NAMES_WIDTH + self.form.box_width)
        self._judge()

    def _reset(self) -> None:
        if self._usual is not None:
            self._fill(self._usual, self._usual.typical, TYPICAL)

    def _clear(self) -> None:
        if self._usual is not None:
            self._fill(self._usual, dict.fromkeys(self._usual.typical, ""), "Type what is known of your case.")

    def _judge(self) -> None:
        context, asked, values, coverage = self._context, self._shown, dict(self.form.values), self._coverage
        if asked is None:
            return
        context.jobs.drop(self)
        self._stale = not self.isVisible()
        if asked.model is not self._drawn_for or self._stale:
            self._say("Working it out…", "faint")
        if self._stale:
            return

        among, times = self._table_of(asked.model), self._times
        if among is None and not average_is_known(asked.model):
            among = context.document.table_to_predict

        def judge(work: Work) -> Case:
            return replace(asked.judge(values, coverage, work, times), among=among)

        context.jobs.start(self, "Predicting this case", judge, self._show, self._say)

    def _say(self, text: str, look: str = "warning") -> None:
        """The last answer goes, as it is not this case's."""
        self.case = self._drawn_for = None
        self.answer.setText("No prediction yet")
        self.uncertainty.setText(text)
        set_look(self.uncertainty, look)
        self.notes.show_notes(())
        self.pictures.hide()

    def _show(self, case: Case) -> None:
        self.case = case
        self.answer.setText(case.answer)
        self.uncertainty.setText(case.uncertainty)
        set_look(self.uncertainty, "")
        self.notes.show_notes(case.notes)
        if case.model is self._drawn_for:
            self.pictures.follow(case)
        else:
            self.pictures.show_subject(case, case_views(case.model))
        self._drawn_for = case.model
        self.pictures.show()
