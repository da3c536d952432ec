"""The operations of a derived column's program, on columns of shape [N, 1]."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from engine.edits.formulas.functions import ROUNDING_ERROR
from engine.export.onnx import calendar
from engine.export.onnx.graph import Value


def operations(any_column: Value) -> dict[str, Callable[..., Value]]:
    plain = {"+": "Add", "-": "Sub", "*": "Mul", "/": "Div", "INT": "Floor", "ABS": "Abs", "SQRT": "Sqrt"}
    return {
        **{name: partial(_plain, operator) for name, operator in (plain | {"LN": "Log", "EXP": "Exp"}).items()},
        "number": lambda value: any_column.each_row(np.array([value])),
        "text": lambda value: any_column.each_row(_texts([value])),
        "^": lambda base, power: _unless_gap(_plain("Pow", base, power), base, power),
        "MOD": _mod,
        "ROUND": _round,
        "LOG10": _log10,
        "<": lambda left, right: _unless_gap((_order(left, right) < 0.0).double(), left, right),
        "=": lambda left, right: _unless_gap(_order(left, right).equals(0.0).double(), left, right),
        "is_gap": lambda value: value.gaps().double(),
        "if": lambda test, yes, no: _unless_gap(test.equals(0.0).where(no, yes), test),
        "YEAR": lambda date: calendar.year_month_day(date)[0],
        "MONTH": lambda date: calendar.year_month_day(date)[1],
        "DAY": lambda date: calendar.year_month_day(date)[2],
        "WEEKDAY": lambda date: calendar.remainder(calendar.weekday(date) + 1.0, 7.0) + 1.0,
        "HOUR": calendar.hour,
        "is_empty": lambda text: text.equals("").double(),
        "text_if": lambda test, yes, no: test.gaps().where("", test.equals(0.0).where(no, yes)),
        "&": lambda left, right: left.op("StringConcat", right),
        "reads": partial(_matches, ""),
        "contains": partial(_matches, ".*"),
        "relabel": _relabel,
        "bin": _bin,
    }


def _texts(texts: Sequence[str]) -> np.ndarray:
    return np.array(texts, object)


def _unless_gap(result: Value, *sources: Value) -> Value:
    """A gap wherever a source is one, or is infinite."""
    for source in sources:
        result = result + source * 0.0
    return result


def _plain(operator: str, first: Value, *others: Value) -> Value:
    result = first.op(operator, *others)
    return _unless_gap(result, result)


def _order(left: Value, right: Value) -> Value:
    return ((left - right).op("Abs") < left.op("Abs") * (ROUNDING_ERROR / 2)).where(0.0, left - right)


def _mod(value: Value, divisor: Value) -> Value:
    """With the sign of the divisor."""
    rest = value.op("Mod", divisor, fmod=1)
    return (rest * divisor.op("Sign") < 0.0).where(rest + divisor, rest)


def _power_of_ten(exponent: Value) -> Value:
    return exponent.graph.op("Pow", 10.0, exponent)


def _round(value: Value, decimals: Value) -> Value:
    scale, coarse = _power_of_ten(decimals.op("Abs").floor()), decimals < 0.0
    scaled = coarse.where(value / scale, value * scale).op("Abs")
    whole = value.op("Sign") * (scaled * (1 + ROUNDING_ERROR / 4) + 0.5).floor()
    return _unless_gap((scaled >= 2.0**50).where(value, coarse.where(whole * scale, whole / scale)), value, decimals)


def _log10(value: Value) -> Value:
    """Exact for a power of ten, or INT would round it down too far."""
    rough = _plain("Log", value) / np.log(10)
    return _power_of_ten(nearest := (rough + 0.5).floor()).equals(value).where(_unless_gap(nearest, rough), rough)


def escaped(text: str) -> str:
    """For a regular expression."""
    return "".join(f"\\x{{{ord(letter):x}}}" for letter in text)


def _matches(around: str, text: Value, sought: str) -> Value:
    letters = escaped(sought)
    return text.equals("").where(np.nan, text.op("RegexFullMatch", pattern=f"(?is){around}{letters}{around}").double())


def _relabel(text: Value, old: Sequence[str], new: Sequence[str]) -> Value:
    changes = dict(reversed(list(zip(old, new, strict=True))))
    if not changes:
        return text
    places = text.op(
        "LabelEncoder", keys_strings=list(changes), values_int64s=list(range(len(changes))), default_int64=-1
    )
    return (places < 0).where(text, places.look_up(_texts(list(changes.values()))))


def _bin(value: Value, cuts: Sequence[float], labels: Sequence[str]) -> Value:
    places = (value >= np.array(cuts, float)).whole().reduce("Sum", keep=True)
    return value.gaps().where("", places.look_up(_texts(labels)))
