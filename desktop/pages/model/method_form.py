"""The middle of the Model form: the method and its settings, all drawn from the catalogue."""

from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QWidget

from desktop.help.manual import about
from desktop.services.context import Context
from desktop.widgets.controls import GroupedChoice
from desktop.widgets.layouts import column
from desktop.widgets.settings_form import SettingsForm
from desktop.widgets.text import label, tooltip
from engine.api.training import ALGORITHMS, Algorithm, default_algorithm, outline
from engine.core.tasks import Task


def list_methods(algorithms: Collection[Algorithm], task: Task) -> list[tuple[str | None, str]]:
    """Keys and labels; a heading has no key. Methods that suit the task come first, by family."""
    suited = [each for each in algorithms if task in each.tasks]
    entries: list[tuple[str | None, str]] = []
    for family in dict.fromkeys(each.family for each in suited):
        entries += [(None, family), *((each.key, each.label) for each in suited if each.family == family)]
    if others := [each for each in algorithms if task not in each.tasks]:
        entries.append((None, "Not for this task"))
        entries += [(each.key, f"{each.label}: only {each.purposes}") for each in others]
    return entries


class MethodForm(QWidget):
    method_changed = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._jobs = context.jobs
        self._dataset: dict[str, Any] = {}
        self._shown: tuple[str, Task] | None = None
        self._typed: dict[tuple[str, Task], dict[str, Any]] = {}
        self._task: Task | None = None
        self.method, self.about, self.settings = GroupedChoice(), label(look="help", wrap=True), SettingsForm()
        self.method.setAccessibleName("Method")
        self.method.activated.connect(self._show_settings)
        self.settings.edited.connect(self._outline)
        context.document.table_opened.connect(self._start_afresh)
        self.setLayout(column(column(self.method, self.about, spacing=3), self.settings, spacing=8))

    @property
    def algorithm(self) -> Algorithm:
        return ALGORITHMS[self.method.value]

    @property
    def manual(self) -> str:
        return about(self.algorithm.label, ("methods.md",))

    def arguments(self) -> dict[str, Any]:
        return {"algorithm": self.algorithm.key, "settings": self.settings.typed()}

    def show_arguments(self, arguments: Mapping[str, Any]) -> None:
        assert self._task is not None
        self.method.choose(arguments["algorithm"])
        self._shown, self._typed[arguments["algorithm"], self._task] = None, dict(arguments["settings"])
        self._show_settings()

    def show_dataset(self, arguments: dict[str, Any]) -> None:
        """The table, target and inputs decide the sizes of a network's layers."""
        before, self._dataset = self._dataset, arguments
        other_file = bool(before and arguments) and before["table"].name != arguments["table"].name
        if other_file and self._task and self.algorithm.reads_images:  # it would read any numbers as pixels
            self.method.choose(default_algorithm(self._task).key)
            self._show_settings()
        self._outline()

    def _start_afresh(self) -> None:
        """What was set for one table, such as its class weights, is no choice for the next."""
        self._typed = {}
        if self._task is not None and not self.settings.has_defaults:
            self._shown = None
            self._show_settings()

    def show_task(self, task: Task) -> None:
        """Methods that do not suit it are greyed out, with the reason."""
        if task == self._task:
            return
        self._task = task
        current = (
            self.method.value if self.method.value and task in self.algorithm.tasks else default_algorithm(task).key
        )
        entries = list_methods(ALGORITHMS.values(), task)
        self.method.offer(entries, current)
        items = self.method.model()
        assert isinstance(items, QStandardItemModel)
        for place, (key, _) in enumerate(entries):
            item = items.item(place)
            item.setEnabled(key is not None and task in ALGORITHMS[key].tasks)
            item.setToolTip(tooltip(f"{ALGORITHMS[key].summary} {ALGORITHMS[key].works_well}") if key else "")
        self._show_settings()

    def _show_settings(self) -> None:
        """What was typed for each method is kept for when the user comes back to it."""
        assert self._task is not None
        if self._shown:
            self._typed[self._shown] = self.settings.typed()
        algorithm = self.algorithm
        self._shown = algorithm.key, self._task
        self.about.setText(f"{algorithm.summary} {algorithm.works_well}")
        self.settings.show_settings(algorithm.settings_for(self._task), self._typed.get(self._shown))
        self.method_changed.emit()
        self._outline()

    def _outline(self) -> None:
        self._jobs.drop(self)
        editor, dataset = self.settings.layer_editor, self._dataset
        if editor is None or not dataset:
            return
        if not self.settings.sound:
            editor.show_unknown_shapes()
            return
        asked = dataset["table"], dataset["target"], dataset["task"], dataset["inputs"]
        self._jobs.start(
            self,
            "",
            partial(outline, *asked, self.algorithm, self.settings.typed()),
            editor.show_outline,
            lambda _: editor.show_unknown_shapes(),
        )
