"""Fields for places along an axis: the ends of its range, and reference lines."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from desktop.pages.pictures.name_table import LONGEST
from desktop.plots.rulers import Span
from desktop.session.style import Ends, Reference, Side
from desktop.widgets.controls import Choice
from desktop.widgets.layouts import row
from desktop.widgets.text import icon_button, label, named
from engine.core import wording
from engine.core.charts import DAY, LARGEST_DRAWN, Axis
from engine.core.errors import InputError
from engine.core.settings import Setting

DIRECTIONS: dict[Side, str] = {"y": "Horizontal", "x": "Vertical"}


def _value(text: str, axis: Axis, what: str) -> float:
    """A date has its year first, as 03/04/2024 could be read in two ways. A year or a month means its first day."""
    if axis.kind == "date":
        whole = f"{text}-01-01"[:10] if re.fullmatch(r"\d{4}(-\d\d)?", text) else text
        try:
            return datetime.fromisoformat(whole).replace(tzinfo=UTC).timestamp()
        except ValueError:
            raise InputError(f"{what} must be a date with the year first, such as 2024-03-31.") from None
    value: float = Setting("value", what, "", kind="number", low=-LARGEST_DRAWN, high=LARGEST_DRAWN).check(text)
    if axis.log and value <= 0:
        raise InputError("A log axis has no place for 0 or less; type a number above 0.")
    return value


def _text(value: float | None, axis: Axis) -> str:
    return "" if value is None else wording.date(value) if axis.kind == "date" else wording.exact(value)


class RangeField(QWidget):
    """An end that is left empty follows the data."""

    edited = Signal()

    def __init__(self, name: str, axis: Axis, usual: Span, ends: Ends) -> None:
        super().__init__()
        self._axis = axis
        hints = [wording.date(end // DAY * DAY) for end in usual] if axis.kind == "date" else wording.told_apart(usual)
        low, high = (QLineEdit(_text(end, axis), placeholderText=hint) for end, hint in zip(ends, hints, strict=True))
        self.ends = named(low, f"{name} from"), named(high, f"{name} to")
        for end in self.ends:
            end.textChanged.connect(self.edited)
        self.setLayout(row(label("from"), low, label("to"), high))

    def typed(self, usual: Span) -> Ends:
        low, high = (_value(text, self._axis, "Range") if (text := end.text().strip()) else None for end in self.ends)
        if (usual[0] if low is None else low) >= (usual[1] if high is None else high):
            words = "an earlier date to a later" if self._axis.kind == "date" else "a lower number to a higher"
            raise InputError(f"A range must run from {words} one.")
        return low, high


class LineField(QWidget):
    """`axes` are those that a line can cross."""

    edited = Signal()
    removed = Signal()

    def __init__(self, axes: Mapping[Side, Axis], line: Reference | None) -> None:
        super().__init__()
        self._axes = axes
        self.direction = named(Choice(7), "Direction of the line")
        self.direction.offer((each for each in DIRECTIONS.items() if each[0] in axes), line and line[0])
        self.value = named(QLineEdit(_text(line[1], axes[line[0]]) if line else ""), "Value of the line")
        self.words = named(QLineEdit(placeholderText="Label (optional)", maxLength=LONGEST), "Label of the line")
        self.words.setText(line[2] if line else "")
        self.remove = icon_button("close", "Remove the line", self.removed.emit)
        self.setLayout(row(self.direction, label("at"), (self.value, 2), (self.words, 3), self.remove, spacing=4))
        self._hint()
        self.direction.currentIndexChanged.connect(self._hint)
        for signal in (self.direction.currentIndexChanged, self.value.textChanged, self.words.textChanged):
            signal.connect(self.edited)

    def typed(self) -> Reference | None:
        """None while nothing has been typed."""
        side, value, words = self.direction.value, self.value.text().strip(), self.words.text().strip()
        if words and not value:
            raise InputError(f"The line {wording.quoted(words)} needs a value; type one, or remove the line.")
        return (side, _value(value, self._axes[side], "A line's value"), words) if value else None

    def _hint(self) -> None:
        axis = self._axes[self.direction.value]
        self.value.setPlaceholderText("2024-03-31" if axis.kind == "date" else axis.label or "Value")
