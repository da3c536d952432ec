"""What Tune and Find best ask before they start."""

from typing import Any

from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QGridLayout, QLayout, QLineEdit, QWidget

from desktop.widgets.layouts import column, scrolling, size_within_screen
from desktop.widgets.settings_form import SettingsForm
from desktop.widgets.text import label, set_look, tooltip
from engine.api.training import SECONDS, Algorithm, candidates, tuning_options
from engine.core import wording
from engine.core.errors import InputError
from engine.core.settings import Values, resolve
from engine.core.tasks import Task


class _Asking(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.form, self.buttons = SettingsForm(), QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, self)
        self.start = self.buttons.addButton("Start", QDialogButtonBox.ButtonRole.AcceptRole)
        self.start.setDefault(True)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.finished.connect(self.deleteLater)


class BudgetDialog(_Asking):
    manual = "searching.md#find-best"

    def __init__(self, parent: QWidget, seconds: Any) -> None:
        super().__init__(parent, "Find best")
        self.form.show_settings([SECONDS], {"seconds": SECONDS.check(seconds)})
        self.form.edited.connect(lambda: self.start.setEnabled(self.form.sound))
        advice = (
            "Fitscope tries many methods and settings, blends the leaders if that helps, and tests the result on "
            "rows that the search never saw. Stop keeps the best so far."
        )
        self.setLayout(column(label(advice, wrap=True), self.form, None, self.buttons, margin=12, spacing=10))
        size_within_screen(self, 420, 200)

    def arguments(self) -> dict[str, Any]:
        return self.form.typed()


class TuningDialog(_Asking):
    manual = "searching.md#tune"

    def __init__(self, parent: QWidget, algorithm: Algorithm, task: Task, settings: Values) -> None:
        super().__init__(parent, f"Tune {algorithm.label}")
        self._algorithm, self._task, self._declared = algorithm, task, algorithm.settings_for(task)
        self._values = resolve(self._declared, settings, algorithm.label)
        self.ticks: dict[str, QCheckBox] = {}
        self.values: dict[str, QLineEdit] = {}
        self.count = label(wrap=True)
        self.form.show_settings(tuning_options(task))
        self.form.edited.connect(self._check)
        advice = "Tick the settings to vary, and list their values with semicolons between. The rest stay as they are."
        lines = scrolling(column(self._lines(), None))
        self.setLayout(column(label(advice, wrap=True), (lines, 1), self.form, self.count, self.buttons, margin=12))
        size_within_screen(self, 560, 560)
        self._check()

    def arguments(self) -> dict[str, Any]:
        vary = {name: self.values[name].text() for name, tick in self.ticks.items() if tick.isChecked()}
        return {"vary": vary, **self.form.typed()}

    def _lines(self) -> QLayout:
        grid, usual = QGridLayout(), candidates.usual_ranges(self._declared, self._values)
        usable = [each for each in self._declared if each.applies(self._values)]
        for place, setting in enumerate(sorted(usable, key=lambda each: not each.tries)):
            tick = self.ticks[setting.name] = QCheckBox(setting.label)
            box = self.values[setting.name] = QLineEdit(candidates.as_text(setting, candidates.suggested(setting)))
            box.setAccessibleName(f"Values of {setting.label}")
            box.setCursorPosition(0)
            tick.setChecked(setting.name in usual)
            tick.toggled.connect(self._check)
            box.textEdited.connect(lambda _, tick=tick: tick.setChecked(True))
            box.textEdited.connect(self._check)
            for side, widget in enumerate((tick, box)):
                widget.setToolTip(tooltip(f"{setting.help} {setting.range_hint}"))
                grid.addWidget(widget, place, side)
        return grid

    def _check(self) -> None:
        try:
            options = resolve(tuning_options(self._task), self.form.typed(), "Tuning")
            ranges = candidates.checked_ranges(self._declared, self.arguments()["vary"], self._algorithm.label)
            grid = options["search"] == "grid"
            count = len(candidates.combinations(self._declared, self._values, ranges, None, 0)) if grid else 0
            text, look = f"{wording.count(count, 'combination')} will be tried." if grid else "", "faint"
        except InputError as refusal:
            text, look = str(refusal), "problem"
        self.count.setText(text)
        set_look(self.count, look)
        self.start.setEnabled(look != "problem")
