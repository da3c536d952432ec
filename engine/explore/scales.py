"""Log axes, and which rows an axis can show."""

from dataclasses import replace

import numpy as np

from engine.core import wording
from engine.core.charts import LARGEST_DRAWN, Axis
from engine.core.errors import InputError
from engine.core.settings import Setting, Values
from engine.explore.columns import axis_of
from engine.tables.column import Column
from engine.tables.summary import summary_of
from engine.tables.table import Table

LOG_HELP = "Each step along the axis multiplies rather than adds. It suits values that run from small to very large."


def log_option(name: str, label: str, column: Column | None = None) -> tuple[Setting, ...]:
    """Nothing for a column that is not of numbers."""
    if column is not None and column.kind != "number":
        return ()
    return (Setting(name, label, LOG_HELP, kind="flag", default=False),)


def log_options(table: Table, chosen: Values) -> tuple[Setting, ...]:
    return log_option("log_x", "Log across", table[chosen["x"]]) + log_option("log_y", "Log up", table[chosen["y"]])


def refuse_if_too_large(column: Column) -> None:
    if column.continuous and column.gap_count < len(column):
        statistics = summary_of(column).statistics
        if max(-statistics["minimum"], statistics["maximum"]) > LARGEST_DRAWN:
            raise InputError(f"{wording.quoted(column.name)} has numbers too large to draw; choose another column.")


def scaled_axis(column: Column, log: bool | None) -> Axis:
    return replace(axis_of(column), log=bool(log))


def drawable(*axes: tuple[Column, bool | None]) -> tuple[np.ndarray, int, str]:
    """For columns, each on a log axis or not: the rows to draw, how many have a gap, and a footnote on the rest."""
    shown = ~np.logical_or.reduce([column.gaps for column, _ in axes])
    filled = int(np.count_nonzero(shown))
    if not filled:
        names = wording.names(dict.fromkeys(column.name for column, _ in axes))
        raise InputError(f"No row has a value in {names}; choose other columns.")
    for column, log in axes:
        refuse_if_too_large(column)
        if log:
            shown &= column.data > 0
    rows = np.flatnonzero(shown)
    if not len(rows):
        raise InputError("A log axis shows only values above 0, and there are none; turn it off.")
    lost = filled - len(rows)
    footnote = f"The log axis leaves out {wording.count(lost, 'row')} with a value of 0 or less." if lost else ""
    return rows, len(shown) - filled, footnote


def at_rows(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """For rising `rows`. If they are all there are, nothing is copied."""
    return values if len(rows) == len(values) else values[rows]


def straightened(values: np.ndarray, log: bool | None) -> np.ndarray:
    """The values as the axis spaces them."""
    return np.log10(values) if log else values


def restored(values: np.ndarray, log: bool | None) -> np.ndarray:
    return 10.0 ** np.clip(values, -307, 308) if log else values
