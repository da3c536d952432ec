"""An analysis's options, one under another. Those that hold columns take drags from the column list."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from desktop.pages.analyse.tick_list import TickList
from desktop.services.icons import with_icon
from desktop.widgets.column_list import dragged_columns
from desktop.widgets.controls import ChoiceControl, Control, FlagControl, TypedControl, control_for
from desktop.widgets.layouts import column, row
from desktop.widgets.text import button, label, tooltip
from engine.api.analyses import Inquiry
from engine.core import wording
from engine.core.settings import Setting, Values


class _OptionField(QWidget):
    refused = Signal(str)

    def __init__(self, setting: Setting) -> None:
        super().__init__(acceptDrops=setting.kind in ("choice", "several"))
        self.setting = setting
        self.control = TickList(setting) if setting.kind == "several" else control_for(setting)
        self.control.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        if isinstance(self.control, TypedControl):
            self.control.box.setMaximumWidth(self.maximumWidth())
        layout = column(spacing=2)
        if not isinstance(self.control, FlagControl):
            layout.addWidget(label(setting.label, "strong", wrap=True))
        layout.addWidget(self.control)
        if isinstance(self.control, FlagControl | TypedControl):
            layout.addWidget(label(setting.help, "help", wrap=True))
        self.setToolTip(tooltip(setting.help))
        self.setLayout(layout)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dragged_columns(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        names, offered = dragged_columns(event.mimeData()), dict(self.setting.choices)
        suited = [name for name in names if name in offered]
        if isinstance(self.control, TickList):
            if tuple(names) in offered:
                self.control.tick([tuple(names)])
                suited = names
            else:
                self.control.tick(suited)
        elif len(names) > 1:
            self.refused.emit(f"{self.setting.label} takes one column; drag just one.")
            return
        elif suited and isinstance(self.control, ChoiceControl):
            self.control.show_value(suited[0])
            self.control.edited.emit()
        if unsuited := [name for name in names if name not in suited]:
            self.refused.emit(f"{self.setting.label} cannot take {wording.names(unsuited)}. {self.setting.help}")
        event.accept()


class QuestionForm(QWidget):
    """`edited` gives the control that the user changed, and `refused` the reason why a drop was of no use."""

    edited = Signal(object)
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._fields: dict[str, _OptionField] = {}
        self._values: Values = {}
        self._expanded = False
        self._usual, self._advanced = column(spacing=8), column(spacing=8)
        self.more = button("", self._toggle, "link")
        self.setLayout(column(self._usual, row(self.more, None), self._advanced, None))
        self.setContentsMargins(0, 0, 4, 0)
        self._show_those_that_apply()

    @property
    def controls(self) -> dict[str, Control]:
        return {name: field.control for name, field in self._fields.items()}

    def clear(self) -> None:
        self.show_form(Inquiry((), {}, ""))

    def show_form(self, form: Inquiry, naming: Sequence[str] = ()) -> None:
        """A control is kept while its option is the same, and so keeps the keyboard and its place in a list.

        The options in `naming` hold columns. One that has a part of its own cannot be ticked in a list as well.
        """
        taken = {each for name in naming if isinstance(each := form.values.get(name), str)}
        old, self._fields, self._values = self._fields, {}, form.values
        for field in old.values():
            self._usual.removeWidget(field)
            self._advanced.removeWidget(field)
        for option in form.options:
            kept = option.name in old and old[option.name].setting == option
            field = self._fields[option.name] = old.pop(option.name) if kept else self._field(option)
            (self._advanced if option.advanced else self._usual).addWidget(field)
            if isinstance(field.control, TickList):
                field.control.taken, field.control.passed_over = taken, form.passed_over
            if not (isinstance(field.control, TypedControl) and field.control.hasFocus()):
                value = form.values[option.name]
                field.control.show_value("" if value == () and option.kind == "numbers" else value)
        for field in old.values():
            field.hide()
            field.deleteLater()
        self._show_those_that_apply()

    def _field(self, option: Setting) -> _OptionField:
        field = _OptionField(option)
        field.control.edited.connect(lambda: self.edited.emit(field.control))
        field.refused.connect(self.refused)
        return field

    def _toggle(self) -> None:
        self._expanded = not self._expanded
        self._show_those_that_apply()

    def _show_those_that_apply(self) -> None:
        applying = [field.setting for field in self._fields.values() if field.setting.applies(self._values)]
        hidden = self._fields.keys() - {each.name for each in applying}
        applying = [each for each in applying if not (each.when and each.when[0] in hidden)]
        for field in self._fields.values():
            field.setVisible(field.setting in applying and (self._expanded or not field.setting.advanced))
        advanced = [each for each in applying if each.advanced]
        changed = sum(self._values[each.name] != each.default for each in advanced)
        folded = f"More options ({changed} changed)" if changed else "More options"
        self.more.setText("Fewer options" if self._expanded else folded)
        with_icon(self.more, "chevron-down" if self._expanded else "chevron-right")
        self.more.setVisible(bool(advanced))
