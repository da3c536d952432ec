"""The half of the Predict page where one case is typed in."""

from collections.abc import Mapping

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from desktop.abilities import Abilities
from desktop.context import Context
from desktop.pictures.panel import PicturePanel
from desktop.widgets.case_form import CaseForm
from desktop.widgets.layouts import boxed, column, row
from desktop.widgets.notes import NotesStrip
from desktop.widgets.text import Line, button, label, set_look
from engine.explain.reasons.case import Case, case_views, judge_case, typical_values
from engine.models.intervals import COVERAGE
from engine.models.model import Model
from engine.work import Work

FORM_WIDTH = 270
TYPICAL = "These start as typical values from training. Change them to your case's, and empty any that is not known."


class CasePanel(QWidget):
    manual = "predicting.md#one-case"

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._model: Model | None = None
        self._drawn_for: Model | None = None
        self._coverage: int = COVERAGE.default
        self._stale = False
        self.case: Case | None = None
        self.form, self.origin = CaseForm(), label(TYPICAL, "help", wrap=True)
        self.form.edited.connect(self._judge)
        self.reset = button("Typical values", self._reset, help="Fills in each input's median or commonest label.")
        self.clear = button("Empty all", self._clear, help="Makes every input not known.")
        self.answer, self.doubt = Line("heading"), label(wrap=True)
        self.notes, self.pictures = NotesStrip("Notes on this case", 2), PicturePanel(context)
        policy = QSizePolicy(self.pictures.sizePolicy())
        policy.setRetainSizeWhenHidden(True)
        self.pictures.setSizePolicy(policy)
        side = boxed(column(self.origin, (self.form, 1), row(self.reset, self.clear)))
        side.setFixedWidth(round(FORM_WIDTH * max(self.fontMetrics().height() / 15, 1)))
        results = column(self.answer, self.doubt, self.notes, (self.pictures, 1), spacing=4)
        self.setLayout(row(side, (results, 1), spacing=12))

    def abilities(self) -> Abilities:
        return self.pictures.abilities() if self.case else {}

    def use(self, model: Model, coverage: int) -> None:
        """What was typed is kept for a model with the same inputs, so that two can be compared on one case."""
        if (model, coverage) == (self._model, self._coverage):
            return
        same_inputs = self._model is not None and self._model.inputs == model.inputs
        self._model, self._coverage = model, coverage
        if same_inputs:
            self.show_values(self.form.values, self.origin.text())
        else:
            self._reset()

    def show_values(self, values: Mapping[str, str], origin: str) -> None:
        assert self._model is not None
        self.origin.setText(origin)
        self.form.show_values(self._model, values)
        self._judge()

    def typed(self, model: Model) -> dict[str, str]:
        """Empty unless the user has changed the typical values of such a model."""
        if self._model is None or self._model.inputs != model.inputs or self.form.values == typical_values(model):
            return {}
        return dict(self.form.values)

    def show_typed(self, typed: Mapping[str, str]) -> None:
        assert self._model is not None
        values = {name: typed.get(name, usual) for name, usual in typical_values(self._model).items()}
        self.show_values(values, "These are as you left them." if typed else TYPICAL)

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._judge()

    def _reset(self) -> None:
        if self._model is not None:
            self.show_values(typical_values(self._model), TYPICAL)

    def _clear(self) -> None:
        self.show_values(dict.fromkeys(self.form.values, ""), "Type what is known of your case.")

    def _judge(self) -> None:
        context, model, values, coverage = self._context, self._model, dict(self.form.values), self._coverage
        context.jobs.drop(self)
        self._stale = not self.isVisible()
        if model is not self._drawn_for or self._stale:
            self._say("Working it out…", "faint")
        if model is None or self._stale:
            return

        def judge(work: Work) -> Case:
            context.compiler.wait_for(model.algorithm, work)
            return judge_case(model, values, coverage, work)

        context.jobs.start(self, "Predicting this case", judge, self._show, self._say)

    def _say(self, text: str, look: str = "warning") -> None:
        """The last answer goes, as it is not this case's."""
        self.case = self._drawn_for = None
        self.answer.setText("No prediction yet")
        self.doubt.setText(text)
        set_look(self.doubt, look)
        self.notes.show_notes(())
        self.pictures.hide()

    def _show(self, case: Case) -> None:
        self.case = case
        self.answer.setText(case.answer)
        self.doubt.setText(case.doubt)
        set_look(self.doubt, "")
        self.notes.show_notes(case.notes)
        if case.model is self._drawn_for:
            self.pictures.follow(case)
        else:
            self.pictures.show_subject(case, case_views(case.model))
        self._drawn_for = case.model
        self.pictures.show()
