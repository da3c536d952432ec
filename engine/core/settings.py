"""A setting is declared once; its control, its validation and its place in a saved model all follow."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

from engine.core import wording
from engine.core.errors import InputError
from engine.core.layer_lists import LayerKind, as_value, describe_kinds, read_layers
from engine.core.tasks import Task

Values = Mapping[str, Any]

FLAG_WORDS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
# Marks that part thousands in some countries, and begin the decimals in others.
WITH_COMMAS, WITH_A_POINT = re.compile(r"[-+]?[1-9]\d*(,\d{3})+"), re.compile(r"[-+]?[1-9]\d*\.\d{3}")


@dataclass(frozen=True)
class Setting:
    """`auto` names what the value None means ("no limit"), and is empty where None is not allowed.

    `choices` pairs each value with its label. `when` names another setting, and those of its values
    under which this one applies. `tasks`, unless empty, are the only tasks that have it.
    `layer_kinds` are those that a list of layers may hold. The value of `several` is a tuple of up to `high` choices.
    That of `numbers` is a tuple of them, each in the range. `tries` are the values that tuning starts from.
    """

    name: str
    label: str
    help: str
    kind: Literal["whole", "number", "choice", "flag", "layers", "several", "numbers"]
    default: Any = None
    low: float = 0
    high: float = 1
    log: bool = False
    auto: str = ""
    choices: tuple[tuple[Any, str], ...] = ()
    when: tuple[str, tuple[Any, ...]] | None = None
    tasks: tuple[Task, ...] = ()
    advanced: bool = False
    slider: bool = False
    layer_kinds: tuple[LayerKind, ...] = ()
    tries: tuple[Any, ...] = ()

    def applies(self, values: Values) -> bool:
        return self.when is None or values.get(self.when[0]) in self.when[1]

    @property
    def allowed(self) -> str:
        """The range in words: 'a whole number from 1 to 5,000'."""
        if self.kind == "flag":
            return "yes or no"
        if self.kind == "layers":
            return describe_kinds(self.layer_kinds)
        if self.kind == "several":
            return f"up to {self.high:.0f} of {wording.names(dict(self.choices), most=12)}"
        if self.kind == "choice":
            return wording.listed((str(value) for value, _ in self.choices if value is not None), most=12, last="or")
        if self.kind == "numbers":
            return f"numbers from {wording.number(self.low)} to {wording.number(self.high)}, with spaces between"
        noun = "a whole number" if self.kind == "whole" else "a number"
        return f"{noun} from {wording.number(self.low)} to {wording.number(self.high)}"

    @property
    def range_hint(self) -> str:
        """For the line of help under a box into which the value is typed."""
        if self.kind not in ("whole", "number"):
            return ""
        return f"({wording.number(self.low)}\u00a0to\u00a0{wording.number(self.high)})"

    def show(self, value: Any) -> str:
        if self.kind == "choice":
            return dict(self.choices)[value]
        if value is None:
            return self.auto
        if self.kind == "flag":
            return "yes" if value else "no"
        if self.kind == "numbers":
            return "; ".join(map(wording.exact, value))
        if self.kind in ("layers", "several"):
            return ", ".join(map(str, value)) or "none"
        return wording.exact(value)

    def check(self, value: Any) -> Any:
        """The value in its proper type. Text is read as a person would type it."""
        word = value.strip().casefold() if isinstance(value, str) else None
        if self.auto and (value is None or word in ("", "auto", "none", self.auto.casefold())):
            return None
        if self.kind == "layers":
            try:
                return as_value(read_layers(value, self.layer_kinds))
            except ValueError as fault:
                raise InputError(f"{self._title} {fault}") from None
        if self.kind == "choice":
            found = [choice for choice, _ in self.choices if isinstance(value, str | Real | None) and choice == value]
            found += [choice for choice, label in self.choices if word in (str(choice).casefold(), label.casefold())]
            if isinstance(value, Real) and not isinstance(value, bool):  # a label such as "2", given as a number
                found += [choice for choice, _ in self.choices if choice == f"{value:g}"]
            if found:
                return found[0]
        elif self.kind == "several":
            parts = value if isinstance(value, list | tuple) else [value]
            picked = tuple(dict.fromkeys(tuple(each) if isinstance(each, list) else each for each in parts))
            if len(picked) <= self.high and dict(self.choices).keys() >= set(picked):
                return picked
        elif self.kind == "numbers":
            parts = re.split(r",?\s+|;", value) if isinstance(value, str) else value
            parts = parts if isinstance(parts, Iterable) else [parts]
            numbers = sorted({self._number(each) for each in parts if each != ""})
            if all(self.low <= each <= self.high for each in numbers):
                return tuple(numbers)
        elif self.kind == "flag":
            if (flag := FLAG_WORDS.get(str(value).strip().casefold())) is not None:
                return flag
        else:
            number = self._number(value)
            if self.low <= number <= self.high and (self.kind == "number" or number.is_integer()):
                return int(number) if self.kind == "whole" else number
        given = "empty" if word == "" else wording.quoted(value)
        raise InputError(f"{self._title} cannot be {given}; it must be {self.allowed}.")

    @property
    def _title(self) -> str:
        return self.label if self.label.casefold() == self.name.replace("_", " ") else f"{self.label} ({self.name})"

    def _number(self, value: Any) -> float:
        if isinstance(value, bool):
            return math.nan
        if isinstance(value, str):
            thousands = bool(WITH_COMMAS.fullmatch(value.strip()))
            if thousands if self.kind == "number" else WITH_A_POINT.fullmatch(value.strip()):
                mark = "comma" if thousands else "point"
                raise InputError(
                    f"{self._title} could read {wording.quoted(value)} in two ways; type it with no {mark}."
                )
            value = value.replace(",", "" if thousands else ".")
        try:
            return float(value)
        except (TypeError, ValueError, OverflowError):
            return math.nan


def choices(**labels: str) -> tuple[tuple[str, str], ...]:
    return tuple(labels.items())


def resolve(settings: Iterable[Setting], given: Values | None, owner: str) -> dict[str, Any]:
    """Every setting's checked value: the one given, or its default."""
    by_name = {setting.name: setting for setting in settings}
    given = given or {}
    for name in given:
        if name not in by_name:
            known = f"its settings are {wording.listed(by_name, most=30)}" if by_name else "it has no settings"
            raise InputError(f"{owner} has no setting named {wording.quoted(name)}; {known}.")
    return {name: setting.check(given[name]) if name in given else setting.default for name, setting in by_name.items()}
