"""The middle of the Model form: the method and its settings, all drawn from the catalogue."""

from collections.abc import Mapping
from itertools import groupby
from typing import Any

from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QWidget

from desktop.widgets.controls import Choice
from desktop.widgets.layouts import column
from desktop.widgets.settings_form import SettingsForm
from desktop.widgets.text import label, tooltip
from engine.algorithms.algorithm import Algorithm
from engine.algorithms.catalogue import ALGORITHMS, default_algorithm
from engine.tasks import TASK_PURPOSES, Task


class MethodForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[str, Task] | None = None
        self._typed: dict[tuple[str, Task], dict[str, Any]] = {}
        self._task: Task | None = None
        self.method, self.about, self.settings = Choice(), label(look="help", wrap=True), SettingsForm()
        self.method.setAccessibleName("Method")
        self.method.setMaxVisibleItems(40)
        self.method.activated.connect(self._show_settings)
        self.setLayout(column(column(self.method, self.about, spacing=3), self.settings, spacing=8))

    @property
    def algorithm(self) -> Algorithm:
        return ALGORITHMS[self.method.value]

    def arguments(self) -> dict[str, Any]:
        return {"algorithm": self.algorithm.key, "settings": self.settings.typed()}

    def show_arguments(self, arguments: Mapping[str, Any]) -> None:
        assert self._task is not None
        self.method.choose(arguments["algorithm"])
        self._shown, self._typed[arguments["algorithm"], self._task] = None, dict(arguments["settings"])
        self._show_settings()

    def show_task(self, task: Task) -> None:
        """Methods that suit the task come first, by family. The rest are greyed out, with the reason."""
        if task == self._task:
            return
        self._task = task
        current = (
            self.method.value if self.method.value and task in self.algorithm.tasks else default_algorithm(task).key
        )
        entries: list[tuple[str | None, str]] = []
        for family, members in groupby(
            (each for each in ALGORITHMS.values() if task in each.tasks), lambda each: each.family
        ):
            entries += [(None, family), *((each.key, each.label) for each in members)]
        others = [each for each in ALGORITHMS.values() if task not in each.tasks]
        entries.append((None, "Not for this task"))
        entries += [(each.key, f"{each.label}: only {TASK_PURPOSES[each.tasks[0]]}") for each in others]
        self.method.offer(entries, current)
        items = self.method.model()
        assert isinstance(items, QStandardItemModel)
        for place, (key, _) in enumerate(entries):
            item, font = items.item(place), self.font()
            font.setBold(key is None)
            item.setFont(font)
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
