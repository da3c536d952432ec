"""Options that set where a picture holds the inputs that are not on its axes."""

from collections.abc import Collection

import numpy as np

from engine import wording
from engine.evaluate.run import Run
from engine.settings import Setting, Values
from engine.tables.column import Column
from engine.views import pick

MOST_INPUTS = 30
MOST_CHOICES = 50
TYPICAL = "typical"


def hold_options(run: Run, shown: Collection[str]) -> tuple[Setting, ...]:
    """A list of the inputs, and a control for each that appears when it is chosen. Every control's value counts."""
    question = run.question
    others = [each for each in question.columns if each.name not in shown and each.gap_count < len(each)]
    others.sort(key=lambda each: -question.associations[each.name])
    others = others[:MOST_INPUTS]
    if not others:
        return ()
    hold = pick("hold", "Hold", "An input that is not on the axes.", [each.name for each in others])
    return hold, *map(_option, others)


def _option(column: Column) -> Setting:
    name, label, help, when = _name(column), "at", "The value at which it is held.", ("hold", (column.name,))
    if not column.continuous:
        counts = np.bincount(column.data + 1, minlength=column.level_count + 1)[1:]
        commonest = np.sort(np.argsort(-counts, kind="stable")[:MOST_CHOICES])
        return pick(name, label, help, [column.levels[code] for code in commonest], none=f"({TYPICAL})", when=when)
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


def held_row(columns: tuple[Column, ...], typical: np.ndarray, chosen: Values) -> np.ndarray:
    """The typical raw row, with the values that were chosen."""
    row = typical.copy()
    for place, column in enumerate(columns):
        if (value := chosen.get(_name(column))) is not None:
            row[place] = value if column.continuous else column.levels.index(value)
    return row


def slider_rests(columns: tuple[Column, ...], row: np.ndarray) -> tuple[tuple[str, float], ...]:
    return tuple((_name(column), value) for column, value in zip(columns, row.tolist(), strict=True))
