"""The top of the Model form: what to predict, as what, and from which columns."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QWidget

from desktop.context import Context
from desktop.pages.inputs_dialog import InputsDialog
from desktop.samples import samples
from desktop.widgets.controls import Choice
from desktop.widgets.text import button, tooltip
from engine import wording
from engine.evaluate.screening import unsuitable
from engine.evaluate.targets import judge_task, likely_target, positive_choices
from engine.tables.table import Table
from engine.tasks import TASK_LABELS, Task


def form_layout() -> QFormLayout:
    form = QFormLayout(verticalSpacing=6, horizontalSpacing=8)
    form.setContentsMargins(0, 0, 0, 0)
    form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return form


class QuestionForm(QWidget):
    task_changed = Signal()
    inputs_changed = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._document = context.document
        # The user's departures from the suggested inputs, which outlast a change of target or kind.
        self._ticked: dict[str, bool] = {}
        self._judged: tuple[str, str] | None = None
        self._images = False
        self.target, self.task, self.positive = Choice(), Choice(), Choice()
        self.inputs_button = button("", self._ask_for_inputs)
        self.target.setToolTip(tooltip("The target: the column whose value the model learns to give."))
        self.task.setToolTip(
            tooltip("Judged from the target. Change it if its numbers are really codes, or the reverse.")
        )
        self.positive.setToolTip(tooltip("The positive class: the one that recall, precision and odds are about."))
        self.task.offer(TASK_LABELS.items())
        self._form = form_layout()
        for name, field in (
            ("Predict", self.target),
            ("As", self.task),
            ("Positive", self.positive),
            ("From", self.inputs_button),
        ):
            self._form.addRow(name, field)
        self.setLayout(self._form)
        self.target.activated.connect(self._refresh)
        self.task.activated.connect(self._task_chosen)
        self._document.table_opened.connect(self._start_afresh)
        self._document.table_changed.connect(self._table_changed)

    @property
    def _table(self) -> Table:
        assert self._document.table is not None
        return self._document.table

    @property
    def chosen_task(self) -> Task:
        return self.task.value

    def arguments(self) -> dict[str, Any]:
        """For `engine.train`. Suggested inputs are left to it, so that its notes say what it left out and why."""
        return {
            "table": self._table,
            "target": self.target.value,
            "task": self.chosen_task,
            "inputs": None if self.inputs == self._suggested() else self.inputs,
            "positive": self.positive.value if self.chosen_task == "classification" else None,
        }

    def keep_blank_pixels(self, images: bool) -> None:
        """For a method that reads images, constant number columns are suggested too."""
        if images != self._images:
            self._images = images
            self._show_inputs()

    def _candidates(self) -> list[str]:
        return [name for name in self._table.names if name != self.target.value]

    def _suggested(self) -> list[str]:
        return [name for name in self._candidates() if not unsuitable(self._table[name], self._images)]

    @property
    def inputs(self) -> list[str]:
        return [
            name
            for name in self._candidates()
            if self._ticked.get(name, not unsuitable(self._table[name], self._images))
        ]

    def _start_afresh(self) -> None:
        self._ticked, self._judged = {}, None
        self.target.offer([])

    def _table_changed(self) -> None:
        table = self._table
        of_sample = [each.target for each in samples() if each.file == table.name and each.target in table]
        target = (
            self.target.value if self.target.value in table else next(iter(of_sample), None) or likely_target(table)
        )
        self.target.offer(((name, name) for name in table.names), target)
        self._refresh()

    def _refresh(self) -> None:
        target = self._table[self.target.value]
        if self._judged != (target.name, target.kind):
            self._judged = target.name, target.kind
            self.task.choose(judge_task(target))
            self.positive.offer((label, label) for label in positive_choices(target))
        self._task_chosen()

    def _task_chosen(self) -> None:
        self._form.setRowVisible(self.positive, self.chosen_task == "classification" and self.positive.count() > 0)
        self._show_inputs()
        self.task_changed.emit()

    def _show_inputs(self) -> None:
        inputs, candidates = self.inputs, self._candidates()
        self.inputs_button.setText(f"{len(inputs):,} of {wording.count(len(candidates), 'column')}…")
        self.inputs_button.setToolTip(tooltip(f"The inputs: {wording.listed(inputs, 20) or 'none'}. Click to choose."))
        left_out = dict.fromkeys(set(candidates) - set(inputs), "left out")
        self._document.set_roles(left_out | {self.target.value: "target"})
        self.inputs_changed.emit()

    def _ask_for_inputs(self) -> None:
        columns = [self._table[name] for name in self._candidates()]
        dialog = InputsDialog(self.window(), columns, set(self.inputs), self._images)

        def chosen() -> None:
            ticked = set(dialog.chosen)
            self._ticked = {
                each.name: each.name in ticked
                for each in columns
                if (each.name in ticked) == bool(unsuitable(each, self._images))
            }
            self._show_inputs()

        dialog.accepted.connect(chosen)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()
