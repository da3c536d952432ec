"""A picture's options, in a row that wraps. The advanced ones wait behind a button."""

from collections.abc import Sequence
from itertools import takewhile

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from desktop.widgets.controls import Control, SliderControl, control_for
from desktop.widgets.layouts import FlowLayout, boxed, column, row
from desktop.widgets.text import icon_button, label
from engine.core.settings import Setting, Values


class OptionBar(QWidget):
    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.controls: dict[str, Control] = {}
        self._boxes: dict[str, QWidget] = {}
        self._flow = FlowLayout()
        self._values: Values = {}
        self.more = icon_button("tune-variant", "More options", self._show_those_that_apply)
        self.more.setCheckable(True)
        self.more.hide()
        self.setLayout(row((self._flow, 1), column(self.more, None)))

    def show_options(self, options: Sequence[Setting], values: Values, automatic: Values) -> None:
        """Controls are kept while the options are the same, so that a slider stays under the pointer."""
        if list(options) != [control.setting for control in self.controls.values()]:
            self._rebuild(options)
        for name, control in self.controls.items():
            if not (control.hasFocus() and control.setting.kind not in ("choice", "several")):
                control.show_value(values[name])
            if isinstance(control, SliderControl) and control.value is None and name in automatic:
                control.point_at(automatic[name])
        self._values = values
        self._show_those_that_apply()

    def _show_those_that_apply(self) -> None:
        settings = [control.setting for control in self.controls.values()]
        self.more.setVisible(any(each.advanced for each in settings))
        for each in settings:
            self._boxes[each.name].setVisible(
                each.applies(self._values) and (self.more.isChecked() or not each.advanced)
            )

    def _rebuild(self, options: Sequence[Setting]) -> None:
        """From the first option that differs, so that a list which changes those after it keeps the keyboard."""
        pairs = zip(options, self.controls.values(), strict=False)
        kept = len(list(takewhile(lambda pair: pair[0] == pair[1].setting, pairs)))
        for name in list(self.controls)[kept:]:
            del self.controls[name]
            box = self._boxes.pop(name)
            self._flow.removeWidget(box)
            box.hide()
            box.deleteLater()
        for option in options[kept:]:
            self.controls[option.name] = control = control_for(option)
            words = [] if option.kind == "flag" else [label(option.label, "faint")]
            self._boxes[option.name] = boxed(row(*words, control))
            self._boxes[option.name].setMinimumHeight(self.more.sizeHint().height())
            self._flow.addWidget(self._boxes[option.name])
            control.edited.connect(lambda control=control: self.edited.emit(control))
