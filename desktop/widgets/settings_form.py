"""A form made from declared settings: a control, its range and a line of help for each."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from desktop.services.icons import with_icon
from desktop.widgets.controls import Control, control_for
from desktop.widgets.layer_editor import LayerEditor
from desktop.widgets.layouts import column, empty, row
from desktop.widgets.text import button, label, set_look
from engine.core.errors import InputError
from engine.core.settings import Setting, Values


class _Field(QWidget):
    def __init__(self, setting: Setting) -> None:
        super().__init__()
        self.setting, self.sound = setting, True
        self.control = LayerEditor(setting) if setting.kind == "layers" else control_for(setting)
        self.help = label(look="help", wrap=True)
        if setting.kind == "layers":
            self.setLayout(column(label(setting.label), self.control, self.help, spacing=2))
            return
        top = self.control if setting.kind == "flag" else row((label(setting.label, wrap=True), 1), self.control)
        self.setLayout(column(top, self.help, spacing=2))

    def checked(self) -> Any:
        """The value, or the default if it is out of range, in which case the help line says so."""
        setting = self.setting
        try:
            value, text, look = setting.check(self.control.value), f"{setting.help} {setting.range_hint}", "help"
        except InputError as refusal:
            value, text, look = setting.default, str(refusal), "problem"
        self.sound = look == "help"
        self.help.setText(text.strip())
        set_look(self.help, look)
        return value


class SettingsForm(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._fields: list[_Field] = []
        self._applying: list[_Field] = []
        self._expanded = False
        self._usual, self._advanced = column(spacing=8), column(spacing=8)
        self.more = button("", self._toggle, "link")
        self.setLayout(column(self._usual, self.more, self._advanced, spacing=4))

    def show_settings(self, settings: Sequence[Setting], values: Values | None = None) -> None:
        empty(self._usual)
        empty(self._advanced)
        self._fields = [_Field(setting) for setting in settings]
        for field in self._fields:
            (self._advanced if field.setting.advanced else self._usual).addWidget(field)
            field.control.show_value((values or {}).get(field.setting.name, field.setting.default))
            field.control.edited.connect(self._refresh)
            field.control.edited.connect(self.edited)
        self._refresh()

    def control(self, name: str) -> Control:
        return next(field.control for field in self._fields if field.setting.name == name)

    @property
    def layer_editor(self) -> LayerEditor | None:
        return next((field.control for field in self._applying if isinstance(field.control, LayerEditor)), None)

    @property
    def sound(self) -> bool:
        """Whether every setting that applies is within its range."""
        return all(field.sound for field in self._applying)

    @property
    def has_defaults(self) -> bool:
        return all(field.sound and field.checked() == field.setting.default for field in self._fields)

    def typed(self) -> dict[str, Any]:
        """The settings that apply, as the user gave them; whoever uses them checks them."""
        return {field.setting.name: field.control.value for field in self._applying}

    def _toggle(self) -> None:
        self._expanded = not self._expanded
        self._refresh()

    def _refresh(self) -> None:
        values = {field.setting.name: field.checked() for field in self._fields}
        self._applying = [field for field in self._fields if field.setting.applies(values)]
        for field in self._fields:
            field.setVisible(field in self._applying and (self._expanded or not field.setting.advanced))
        advanced = [field.setting for field in self._applying if field.setting.advanced]
        changed = sum(values[setting.name] != setting.default for setting in advanced)
        folded = f"More settings ({changed} changed)" if changed else "More settings"
        self.more.setText("Fewer settings" if self._expanded else folded)
        with_icon(self.more, "chevron-down" if self._expanded else "chevron-right")
        self.more.setVisible(bool(advanced))
