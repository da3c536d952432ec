"""The control for each kind of setting."""

import math
from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QHelpEvent, QPaintEvent, QPalette, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QLineEdit,
    QSlider,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStylePainter,
    QToolTip,
    QWidget,
)

from desktop.widgets.checklist import Checklist
from desktop.widgets.layouts import row
from desktop.widgets.text import label, one_line, tooltip, tooltip_above
from engine.core import wording
from engine.core.settings import Setting

SLIDER_STEPS = 200
WIDEST_LIST = 480
FEWEST_LINES = 8
LABEL_INSET = 2
INDENT = " " * 4


class Choice(QComboBox):
    """A drop-down list of Python values. The wheel scrolls the form rather than changing it by accident."""

    def __init__(self, letters: int = 12) -> None:
        super().__init__(maxVisibleItems=24, minimumContentsLength=letters)
        self.values: list[Any] = []
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def offer(self, choices: Iterable[tuple[Any, str]], current: Any = None) -> None:
        """Pairs of value and label. Like `choose`, it does not emit `activated`: only the user does."""
        pairs = list(choices)
        self.values = [value for value, _ in pairs]
        self.clear()
        self.addItems([one_line(text) for _, text in pairs])
        self.choose(current)

    def choose(self, value: Any) -> None:
        if value in self.values:
            self.setCurrentIndex(self.values.index(value))

    @property
    def value(self) -> Any:
        return self.values[self.currentIndex()] if self.values else None

    def showPopup(self) -> None:
        self.view().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        width = self.view().sizeHintForColumn(0) + 30
        self.view().setMinimumWidth(min(width, WIDEST_LIST))
        if width > WIDEST_LIST:
            for place in range(self.count()):
                self.setItemData(place, tooltip(self.itemText(place)), Qt.ItemDataRole.ToolTipRole)
        super().showPopup()

    def event(self, event: QEvent) -> bool:
        """The tooltip gives a shortened name whole, above the help that it would have had."""
        if event.type() == QEvent.Type.ToolTip and self._shortened().currentText != self.currentText():
            assert isinstance(event, QHelpEvent)
            owner: QWidget = self
            while not owner.toolTip() and not owner.isWindow():
                owner = owner.parentWidget() or owner.window()
            QToolTip.showText(event.globalPos(), tooltip_above(self.currentText(), owner.toolTip()), self)
            return True
        return super().event(event)

    def _shortened(self) -> Any:
        """Its style option. Qt would cut a long name off in mid-letter, with no sign that more follows."""
        option: Any = QStyleOptionComboBox()
        self.initStyleOption(option)
        field = self.style().subControlRect(
            QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField, self
        )
        option.currentText = self.fontMetrics().elidedText(
            option.currentText, Qt.TextElideMode.ElideMiddle, field.width() - LABEL_INSET
        )
        return option

    def paintEvent(self, event: QPaintEvent) -> None:
        option, painter = self._shortened(), QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class _Outdented(QStyledItemDelegate):
    def initStyleOption(self, option: Any, index: Any) -> None:
        super().initStyleOption(option, index)
        box = self.parent()
        assert isinstance(box, Choice)
        if box.values[index.row()] is None:
            option.font.setBold(True)
            option.palette.setColor(QPalette.ColorRole.Text, box.palette().windowText().color())
        else:
            option.text = INDENT + option.text


class GroupedChoice(Choice):
    """Entries whose value is None are headings. The list is as long as the screen allows, and then scrolls."""

    def __init__(self) -> None:
        super().__init__()
        self.setItemDelegate(_Outdented(self))

    def showPopup(self) -> None:
        screen, top = self.screen().availableGeometry(), self.mapToGlobal(self.rect().topLeft()).y()
        room = max(screen.bottom() - top - self.height(), top - screen.top())
        self.setMaxVisibleItems(max(room // max(self.view().sizeHintForRow(0), 1) - 1, FEWEST_LINES))
        super().showPopup()


class Control(QWidget):
    """`value` is as the user gave it, not yet checked. `edited` is emitted for the user's changes only."""

    edited = Signal()

    def __init__(self, setting: Setting, field: QWidget, *others: QWidget) -> None:
        super().__init__()
        self.setting = setting
        field.setAccessibleName(setting.label)
        field.setAccessibleDescription(setting.help)
        self.setFocusProxy(field)
        self.setToolTip(tooltip(setting.help))
        self.setLayout(row((field, 1), *others))

    @property
    def value(self) -> Any:
        raise NotImplementedError

    def show_value(self, value: Any) -> None:
        raise NotImplementedError


class ChoiceControl(Control):
    def __init__(self, setting: Setting) -> None:
        self.box = Choice(min(max(len(text) for _, text in setting.choices), 18))
        super().__init__(setting, self.box)
        self.box.offer(setting.choices)
        self.box.activated.connect(self.edited)

    @property
    def value(self) -> Any:
        return self.box.value

    def show_value(self, value: Any) -> None:
        self.box.choose(value)


class FlagControl(Control):
    def __init__(self, setting: Setting) -> None:
        self.box = QCheckBox(setting.label)
        super().__init__(setting, self.box)
        self.box.clicked.connect(self.edited)

    @property
    def value(self) -> bool:
        return self.box.isChecked()

    def show_value(self, value: bool) -> None:
        self.box.setChecked(value)


class SeveralControl(Control):
    def __init__(self, setting: Setting) -> None:
        self.box = Checklist([value for value, _ in setting.choices], int(setting.high))
        super().__init__(setting, self.box)
        self.box.edited.connect(self.edited)

    @property
    def value(self) -> tuple[str, ...]:
        return self.box.ticked

    def show_value(self, value: tuple[str, ...]) -> None:
        self.box.show_ticked(value)


class TypedControl(Control):
    """A text box, since a spin box rounds small numbers to zero and silently changes those out of range."""

    def __init__(self, setting: Setting) -> None:
        self.box = QLineEdit(placeholderText=setting.auto)
        super().__init__(setting, self.box)
        self.box.setMaximumWidth(110)
        self.box.textEdited.connect(self.edited)

    @property
    def value(self) -> str:
        return self.box.text()

    def show_value(self, value: Any) -> None:
        self.box.setText(value if isinstance(value, str) else "" if value is None else self.setting.show(value))


class SliderControl(Control):
    """Dragging it takes over from the automatic value, which the box beside it gives back."""

    def __init__(self, setting: Setting) -> None:
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(SLIDER_STEPS)
        self.figure, self.automatic = label(), QCheckBox(setting.auto.capitalize())
        super().__init__(setting, self.slider, self.figure, self.automatic)
        self._value: float = setting.low
        self.slider.setFixedWidth(130)
        # Enough figures to tell one step from the next, and room for them, or the slider would shift as it is dragged.
        steps = max(-setting.low, setting.high) / (setting.high - setting.low) * SLIDER_STEPS
        self._digits = 3 if setting.log else max(math.ceil(math.log10(steps)) + 1, 3)
        ends = (wording.number(end, self._digits) for end in (setting.low, setting.high))
        self.figure.setMinimumWidth(
            max(map(self.fontMetrics().horizontalAdvance, ("0.00" + "0" * (self._digits - 2), *ends)))
        )
        self.automatic.setVisible(bool(setting.auto))
        self.slider.valueChanged.connect(self._dragged)
        self.automatic.clicked.connect(self.edited)

    @property
    def value(self) -> float | None:
        return None if self.automatic.isChecked() else self._value

    def show_value(self, value: float | None) -> None:
        self.automatic.setChecked(value is None)
        if value is None:
            self.figure.clear()
        else:
            self.point_at(value)

    def point_at(self, value: float) -> None:
        low, high, here = (self._scaled(each) for each in (self.setting.low, self.setting.high, value))
        self.slider.blockSignals(True)
        self.slider.setValue(round((here - low) / (high - low) * SLIDER_STEPS))
        self.slider.blockSignals(False)
        self._keep(value)

    def _scaled(self, value: float) -> float:
        return math.log(value) if self.setting.log else value

    def _keep(self, value: float) -> None:
        self._value = value
        years = wording.are_years(self.setting.low, self.setting.high, self.setting.label)
        text = wording.number(value, self._digits, years)
        # Unless its size is fixed, each new figure would lay out the whole window.
        self.figure.setFixedSize(self.figure.minimumSize().expandedTo(self.figure.fontMetrics().size(0, text)))
        self.figure.setText(text)

    def _dragged(self, step: int) -> None:
        low, high = self.setting.low, self.setting.high
        value = self._scaled(low) + (self._scaled(high) - self._scaled(low)) * step / SLIDER_STEPS
        value = math.exp(value) if self.setting.log else value
        rounded = float(f"{value:.{self._digits}g}") if abs(value) > (high - low) * 1e-12 or self.setting.log else 0.0
        self._keep(round(value) if self.setting.kind == "whole" else min(max(rounded, low), high))
        self.automatic.setChecked(False)
        self.edited.emit()


def control_for(setting: Setting) -> Control:
    kinds = {"choice": ChoiceControl, "flag": FlagControl, "several": SeveralControl}
    control = kinds.get(setting.kind, SliderControl if setting.slider else TypedControl)(setting)
    control.show_value(setting.default)
    return control
