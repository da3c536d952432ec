"""Where a picture holds the inputs that are not on its axes, and the options that set it."""

from collections.abc import Collection

import numpy as np

from engine.core import wording
from engine.core.settings import Setting, Values
from engine.core.views import pick
from engine.preprocessing.inputs import Input
from engine.tables.column import Column
from engine.tables.summary import summary_of
from engine.training.run import Run

MOST_INPUTS = 30
MOST_CHOICES = 50
HELD_NAMED = 8
TYPICAL = "typical"


def hold_options(run: Run, shown: Collection[str]) -> tuple[Setting, ...]:
    """A list of the inputs, and a control for each that appears when it is chosen. Every control's value counts."""
    dataset = run.dataset
    others = [each for each in dataset.columns if each.name not in shown and each.kind != "text"]
    others = [each for each in others if each.gap_count < len(each)]
    others.sort(key=lambda each: -dataset.associations[each.name])
    others = others[:MOST_INPUTS]
    if not others:
        return ()
    hold = pick("hold", "Hold", "An input that is not on the axes.", [each.name for each in others])
    return hold, *map(_option, others)


def _option(column: Column) -> Setting:
    name, label, help, when = _name(column), "at", "The value at which it is held.", ("hold", (column.name,))
    if not column.continuous:
        labels = [column.levels[code] for code in commonest_codes(column, MOST_CHOICES)]
        return pick(name, label, help, labels, none=f"({TYPICAL})", when=when)
    values = np.unique(column.data[~column.gaps])
    if column.kind == "number" and len(values) > MOST_CHOICES // 4:
        low, high = float(values[0]), float(values[-1])
        return Setting(name, label, help, "number", low=low, high=high, auto=TYPICAL, when=when, slider=True)
    some = np.unique(np.quantile(values, np.linspace(0, 1, MOST_CHOICES), method="nearest")).tolist()
    show = wording.date if column.kind == "date" else wording.exact
    options = (None, f"({TYPICAL})"), *((value, show(value)) for value in some)
    return Setting(name, label, help, "choice", choices=options, when=when)


def _name(column: Column) -> str:
    return f"hold {column.name}"


def commonest_codes(column: Column, most: int) -> np.ndarray:
    """Of a category's labels, in their own order."""
    counts = column.label_counts()
    return np.sort(np.argsort(-counts, kind="stable")[:most])


def typical_row(columns: tuple[Column, ...]) -> np.ndarray:
    """Each number's median and each category's commonest label, as a raw row. A text is left empty."""

    def typical(column: Column) -> float:
        if column.gap_count == len(column) or column.kind == "text":
            return np.nan
        if not column.continuous:
            return int(commonest_codes(column, 1)[0])
        median = summary_of(column).statistics["median"]
        # Halfway between two dates would be a time of day that the column never has.
        return np.nanmax(np.where(column.data <= median, column.data, np.nan)) if column.kind == "date" else median

    return np.array([typical(column) for column in columns], float)


def held_remark(inputs: tuple[Input, ...], held: np.ndarray, still: list[int], chosen: np.ndarray) -> str:
    """Those that the user chose come first, so that a long list cannot hide them."""
    if not still:
        return ""
    ordered = sorted(still, key=lambda place: not chosen[place])
    values = wording.listed((f"{inputs[at].name} = {inputs[at].show(held[at])}" for at in ordered), HELD_NAMED)
    where = "" if chosen.any() else " their median or commonest value:"
    return f" Other inputs are held at{where} {values}. The points have their own values."


def held_row(columns: tuple[Column, ...], typical: np.ndarray, chosen: Values) -> np.ndarray:
    """The typical raw row, with the values that were chosen."""
    row = typical.copy()
    for place, column in enumerate(columns):
        if (value := chosen.get(_name(column))) is not None:
            row[place] = value if column.continuous else column.levels.index(value)
    return row


def slider_rests(columns: tuple[Column, ...], row: np.ndarray) -> tuple[tuple[str, float], ...]:
    return tuple((_name(column), value) for column, value in zip(columns, row.tolist(), strict=True))
