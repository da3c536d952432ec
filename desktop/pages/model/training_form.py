"""The whole Model form: what to predict, by which method, and how to test it."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from desktop.pages.model.cautions import Cautions
from desktop.pages.model.dataset_form import DatasetForm
from desktop.pages.model.method_form import MethodForm
from desktop.pages.model.testing_form import TestingForm
from desktop.services.context import Context
from desktop.widgets.layouts import column, fix_width, row, scrolling
from desktop.widgets.text import label
from engine.api.training import ALGORITHMS, AUTOMATIC, Run, TrainRequest
from engine.core.errors import InputError
from engine.core.tasks import Task

FORM_WIDTH = 284


class TrainingForm(QWidget):
    """`changed` follows any change, the user's or not. `tune_button` stands beside the method."""

    changed = Signal()

    def __init__(self, context: Context, page: QWidget, tune_button: QWidget) -> None:
        super().__init__()
        self._document = context.document
        self.dataset = DatasetForm(context, page)
        self.method, self.testing = MethodForm(context), TestingForm(context)
        sections = column(self.dataset, row(label("Method", "strong"), None, tune_button), self.method, self.testing)
        sections.addStretch(1)
        sections.setContentsMargins(0, 0, 6, 0)
        self.area = scrolling(sections)
        self.area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.cautions = Cautions(context, self.request, lambda request: self.show_arguments(vars(request)))
        self.setLayout(column((self.area, 1), self.cautions, spacing=4))
        fix_width(self, FORM_WIDTH)

        self.dataset.task_changed.connect(self._show_task)
        self.dataset.inputs_changed.connect(lambda: self.method.show_dataset(self.dataset.arguments()))
        self.method.method_changed.connect(lambda: self.dataset.keep_blank_pixels(self.method.algorithm.reads_images))
        of_test = self.testing.method.activated, self.testing.settings.edited
        for edited in (self.dataset.inputs_changed, self.method.method_changed, self.method.settings.edited, *of_test):
            edited.connect(self.changed)
        for edited in of_test:
            edited.connect(self._show_test)
        self.changed.connect(self.cautions.refresh)

    @property
    def title(self) -> str:
        """'species by Random forest'."""
        if self.method.method.value is None:
            return ""
        what = "Groups" if self.dataset.chosen_task == Task.CLUSTERING else self.dataset.target.value
        return f"{what} by {self.method.algorithm.label}"

    def arguments(self) -> dict[str, Any]:
        return self.dataset.arguments() | self.method.arguments() | self.testing.arguments()

    def request(self) -> TrainRequest:
        return TrainRequest(**self.arguments())

    def show_arguments(self, arguments: Mapping[str, Any]) -> None:
        self.dataset.show_test(arguments.get("validation") or AUTOMATIC)
        for form in (self.dataset, self.method, self.testing):
            form.show_arguments(arguments)

    def follow(self, run: Run, request: TrainRequest) -> None:
        """Shows the request that made the run, if it can be asked of the table on show."""
        if self._can_ask_again(run):
            self.show_request(request)

    def show_request(self, request: TrainRequest) -> None:
        """A search names no method and a blend is none that the form offers, so these leave the method as it is."""
        self.show_arguments(vars(request) | ({} if request.algorithm in ALGORITHMS else self.method.arguments()))

    def _can_ask_again(self, run: Run) -> bool:
        table, history, dataset = self._document.table, self._document.history, run.dataset
        if table is None or history is None or history.position_of(dataset.table) is None:
            return False
        outcomes = filter(None, (dataset.target, dataset.event))
        return all(name in table and table[name].kind == dataset.table[name].kind for name in outcomes)

    def _show_task(self) -> None:
        self.method.show_task(self.dataset.chosen_task)
        self.testing.show_testable(self.dataset.chosen_task != Task.CLUSTERING)

    def _show_test(self) -> None:
        with suppress(InputError):  # it is half typed, and Train will say so
            self.dataset.show_test(self.testing.arguments().get("validation", AUTOMATIC))
