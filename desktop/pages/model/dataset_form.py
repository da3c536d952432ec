"""The top of the Model form: what to predict, as what, and from which columns."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QWidget

from desktop.pages.model.inputs_dialog import InputsDialog
from desktop.platform.locations import samples
from desktop.services.context import Context
from desktop.widgets.controls import Choice
from desktop.widgets.text import button, label, tooltip
from engine.api.tables import Table, is_free_text
from engine.api.training import (
    AUTOMATIC,
    TrainRequest,
    Validation,
    could_be_event,
    event_labels,
    judge_task,
    left_out,
    likely_target,
    likely_time_and_event,
    positive_choices,
    reasons_against,
)
from engine.core import wording
from engine.core.tasks import Task

HELP = {
    "Predict": "The target: the column whose value the model learns to give.",
    "As": "Judged from the target. Change it if its numbers are really codes, or to ask another kind of question.",
    "Event": "The column that says whether the event happened before the row's time ran out.",
    "Happened if": "The value that means the event. With any other, it had not happened by that time.",
    "Positive": "The positive class: the one that recall, precision and odds are about.",
}


def form_layout() -> QFormLayout:
    form = QFormLayout(verticalSpacing=6, horizontalSpacing=8)
    form.setContentsMargins(0, 0, 0, 0)
    form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return form


class DatasetForm(QWidget):
    """It looks closely at the inputs only while `page` is on show, folded away or not."""

    task_changed = Signal()
    inputs_changed = Signal()

    def __init__(self, context: Context, page: QWidget) -> None:
        super().__init__()
        self._page = page
        self._document, self._jobs = context.document, context.jobs
        # The user's departures from the suggested inputs, which outlast a change of target or kind.
        self._ticked: dict[str, bool] = {}
        # What only the values show to be unusable comes from a job, and holds for one dataset.
        self._found: tuple[object, dict[str, str]] = None, {}
        self._asked: object = None
        self._test: Validation = AUTOMATIC
        self._judged: tuple[str, str] | None = None
        self._images = False
        self.target, self.task, self.positive = Choice(), Choice(), Choice()
        self.event_column, self.happened = Choice(), Choice()
        self.inputs_button = button("", self._ask_for_inputs)
        self.task.offer((task, task.label) for task in Task)
        self._form, self._names = form_layout(), {name: label(name) for name in HELP}
        boxes = self.target, self.task, self.event_column, self.happened, self.positive
        for (name, help), box in zip(HELP.items(), boxes, strict=True):
            box.setToolTip(tooltip(help))
            box.setAccessibleName(name)
            self._form.addRow(self._names[name], box)
        self._form.addRow("From", self.inputs_button)
        self.setLayout(self._form)
        self.target.activated.connect(self._refresh)
        self.task.activated.connect(self._task_chosen)
        self.event_column.activated.connect(self._event_chosen)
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
        ticks = {name: self._ticked[name] for name in self._candidates() if name in self._ticked}
        return self._dataset() | {"inputs": ticks or None}

    def _dataset(self) -> dict[str, Any]:
        task = self.chosen_task
        return {
            "table": self._table,
            "target": None if task == Task.CLUSTERING else self.target.value,
            "event": self.event_column.value if task == Task.SURVIVAL else None,
            "task": task,
            "positive": {Task.CLASSIFICATION: self.positive.value, Task.SURVIVAL: self.happened.value}.get(task),
        }

    def show_arguments(self, arguments: Mapping[str, Any]) -> None:
        self.target.choose(arguments.get("target"))
        self._refresh()
        self.task.choose(arguments.get("task"))
        self.event_column.choose(arguments.get("event"))
        self._event_chosen()
        (self.happened if self.chosen_task == Task.SURVIVAL else self.positive).choose(arguments.get("positive"))
        inputs = arguments.get("inputs") or {}
        if isinstance(inputs, Mapping):
            self._ticked = dict(inputs)
        else:
            self._tick(set(inputs))
        self._show_task()

    def _outcomes(self) -> dict[str, str]:
        """The columns that hold the answer, with their roles."""
        if self.chosen_task == Task.SURVIVAL:
            return {self.target.value: "time", self.event_column.value: "event"}
        return {} if self.chosen_task == Task.CLUSTERING else {self.target.value: "target"}

    def keep_blank_pixels(self, images: bool) -> None:
        """For a method that reads images, constant number columns are suggested too."""
        if images != self._images:
            self._images = images
            self._show_inputs()

    def _candidates(self) -> list[str]:
        outcomes = self._outcomes()
        return [name for name in self._table.names if name not in outcomes]

    def _reasons_against(self) -> dict[str, str]:
        plain = reasons_against(self._table, self.chosen_task, list(self._outcomes()), self._images)
        return plain | (self._found[1] if self._found[0] == self._looked_at() else {})

    def show_test(self, validation: Validation) -> None:
        """Whether a subject's label is a fair input depends on it."""
        self._test = validation
        self.look_closer()

    def _looked_at(self) -> dict[str, Any]:
        return self._dataset() | {"validation": self._test}

    def look_closer(self) -> None:
        if not self._page.isVisible() or self._document.table is None:
            return
        if self._asked != (dataset := self._looked_at()):
            self._asked, show = dataset, partial(self._show_found, dataset)
            self._jobs.start(self, "", lambda work: left_out(TrainRequest(**dataset), work), show, lambda _: show({}))

    def _show_found(self, dataset: object, reasons: dict[str, str]) -> None:
        self._found = dataset, reasons
        if dataset == self._looked_at():
            against = self._reasons_against()
            self._ticked = {name: on for name, on in self._ticked.items() if on == (name in against)}
            self._show_count()

    @property
    def inputs(self) -> list[str]:
        against = self._reasons_against()
        return [name for name in self._candidates() if self._ticked.get(name, name not in against)]

    def _start_afresh(self) -> None:
        self._ticked, self._judged, self._asked, self._found = {}, None, None, (None, {})
        self._test = AUTOMATIC
        self.target.offer([])
        self.event_column.offer([])
        self.task.setCurrentIndex(0)

    def _table_changed(self) -> None:
        table = self._table
        of_sample = [each.target for each in samples() if each.file == table.name and each.target in table]
        names = self._document.renamed
        target, event = (names.get(box.value, box.value) for box in (self.target, self.event_column))
        # A table of dates alone keeps them, and Train says why they will not do.
        targets = [column.name for column in table.columns if column.kind != "date"] or list(table.names)
        target = target if target in targets else next(iter(of_sample), None) or likely_target(table)
        self._ticked |= {new: self._ticked[old] for old, new in names.items() if old in self._ticked}
        if self._judged:
            self._judged = names.get(self._judged[0], self._judged[0]), self._judged[1]
        self.target.offer(((name, name) for name in targets), target)
        events = [column.name for column in table.columns if could_be_event(column)]
        event = event if event in events else likely_time_and_event(table)[1]
        self.event_column.offer(((name, name) for name in events), event)
        self._event_chosen()
        self._refresh()

    def _refresh(self) -> None:
        target = self._table[self.target.value]
        if self._judged != (target.name, target.kind) and self.chosen_task not in (Task.SURVIVAL, Task.CLUSTERING):
            self.task.choose(judge_task(target))
        kept = self.positive.value if self._judged == (target.name, target.kind) else None
        self.positive.offer(((name, name) for name in positive_choices(target)), kept)
        self._judged = target.name, target.kind
        self._show_task()

    def _task_chosen(self) -> None:
        time = likely_time_and_event(self._table)[0]
        if self.chosen_task == Task.SURVIVAL and time and judge_task(self._table[self.target.value]) != Task.REGRESSION:
            self.target.choose(time)
            self._refresh()
        self._show_task()

    def _event_chosen(self) -> None:
        name = self.event_column.value
        self.happened.offer((each, each) for each in (event_labels(self._table[name]) if name else ()))
        self._show_inputs()

    def _show_task(self) -> None:
        task = self.chosen_task
        self._names["As"].setText("Find" if task == Task.CLUSTERING else "As")
        self._form.setRowVisible(self.target, task != Task.CLUSTERING)
        self._form.setRowVisible(self.event_column, task == Task.SURVIVAL)
        self._form.setRowVisible(self.happened, task == Task.SURVIVAL)
        self._form.setRowVisible(self.positive, task == Task.CLASSIFICATION and self.positive.count() > 0)
        self._show_inputs()
        self.task_changed.emit()

    def _show_inputs(self) -> None:
        self.look_closer()
        self._show_count()
        self.inputs_changed.emit()

    def _show_count(self) -> None:
        inputs, candidates = self.inputs, self._candidates()
        self.inputs_button.setText(f"{len(inputs):,} of {wording.count(len(candidates), 'column')}…")
        self.inputs_button.setToolTip(tooltip(f"The inputs: {wording.listed(inputs, 20) or 'none'}. Click to choose."))
        self._document.set_roles(dict.fromkeys(set(candidates) - set(inputs), "left out") | self._outcomes())

    def _tick(self, ticked: set[str]) -> None:
        """Until the closer look has come, any tick may turn out to be a departure."""
        against, known = self._reasons_against(), self._found[0] == self._looked_at()
        departs = {name: (name in ticked) == (name in against) for name in self._candidates()}
        self._ticked = {name: name in ticked for name in departs if departs[name] or (name in ticked and not known)}
        self._show_inputs()

    def _ask_for_inputs(self) -> None:
        texts = {each.name for each in self._table.columns if is_free_text(each)}
        dialog = InputsDialog(self.window(), self._candidates(), set(self.inputs), self._reasons_against(), texts)
        dialog.accepted.connect(lambda: self._tick(set(dialog.chosen)))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()
