"""The groups that a pivot table's fields make, and the lines that those are laid out in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from engine.core import wording
from engine.core.charts import GAP_NAME
from engine.core.errors import InputError
from engine.core.work import Work
from engine.tables.column import DAY, GAP_CODE, Column, Kind, Style
from engine.tables.summary import summary_of
from engine.tables.table import Table

# The ways in which each kind of column can be grouped. The empty one is by its own values.
WAYS: dict[Kind, tuple[str, ...]] = {
    "date": ("day", "week", "month", "quarter", "year", "month of year", "weekday", ""),
    "number": ("", "bands"),
    "category": ("",),
    "text": ("",),
}
CYCLES = {"month of year": wording.MONTHS, "weekday": wording.WEEKDAYS}
TOTAL_NAME = "Total"
# The code of a line that takes all of a field's groups together. It sorts after them.
ALL = np.iinfo(np.int64).max
BANDS, MOST_UNBANDED = 10, 30
# The longest span, in days, for which each period is the usual one.
USUAL_PERIODS = ((31, "day"), (92, "week"), (731, "month"), (1_827, "quarter"))


@dataclass(frozen=True)
class Grouping:
    """`by` is one of the `WAYS` of the column's kind."""

    column: str
    by: str = ""

    def __str__(self) -> str:
        return f"{self.column} ({self.by})" if self.by else self.column


def usual_grouping(column: Column) -> Grouping:
    """One that gives few enough groups to read."""
    summary = summary_of(column)
    if column.kind == "date" and summary.distinct:
        days = (summary.statistics["maximum"] - summary.statistics["minimum"]) / DAY
        return Grouping(column.name, next((period for most, period in USUAL_PERIODS if days <= most), "year"))
    return Grouping(column.name, "bands" if column.kind == "number" and summary.distinct > MOST_UNBANDED else "")


def in_groups(table: Table, grouping: Grouping) -> Column:
    """The column itself, or one whose labels are its periods or bands, in order."""
    column, by = table[grouping.column], grouping.by
    if by not in WAYS[column.kind]:
        ways = wording.listed(filter(None, WAYS[column.kind]), last="or")
        remedy = f"choose {ways}" if ways else "only dates have periods, and only numbers have bands"
        raise InputError(f"{wording.quoted(column.name)} cannot be grouped by {wording.quoted(by)}; {remedy}.")
    if not by:
        return column
    codes, labels = _bands(column.data) if by == "bands" else _periods(column.data, by)
    style = Style(scale=tuple(labels), unranked=True)
    return Column(str(grouping), "category", codes.astype(np.int32), pa.array(labels, pa.string()), style=style)


def _periods(seconds: np.ndarray, period: str) -> tuple[np.ndarray, list[str]]:
    """Weeks are ISO 8601's: they start on Monday, and belong to the year of their Thursday."""
    codes, numbers = pd.factorize(np.floor(seconds / DAY), sort=True)
    days = numbers.astype(np.int64)
    dates = (days - (days + 3) % 7 + 3 if period == "week" else days).astype("datetime64[D]")
    years = dates.astype("datetime64[Y]")
    if period in CYCLES:
        turns = (days + 3) % 7 if period == "weekday" else dates.astype("datetime64[M]").astype(int) % 12
        used, places = np.unique(turns, return_inverse=True)
        return np.append(places, GAP_CODE)[codes], [CYCLES[period][each] for each in used]
    if period == "week":
        weeks = (dates - years).astype(int) // 7 + 1
        names = [f"{year}-W{week:02}" for year, week in zip(years, weeks, strict=True)]
    elif period == "quarter":
        quarters = dates.astype("datetime64[M]").astype(int) % 12 // 3 + 1
        names = [f"{year} Q{quarter}" for year, quarter in zip(years, quarters, strict=True)]
    else:
        names = dates.astype(f"datetime64[{period[0].upper()}]").astype(str).tolist()
    places, labels = pd.factorize(np.array(names, object))
    return np.append(places, GAP_CODE)[codes], labels.tolist()


def _bands(values: np.ndarray) -> tuple[np.ndarray, list[str]]:
    filled = values[~np.isnan(values)]
    spread = filled.max() / BANDS - filled.min() / BANDS if len(filled) else 0
    step = wording.round_step(max(spread, np.abs(filled).max() * 1e-12)) if spread else 1.0
    # 0.3 / 0.1 is a little under 3.
    codes, starts = pd.factorize(np.floor(np.round(values / step, 9)), sort=True)

    def edge(steps: float) -> str:
        return wording.exact(float(f"{steps * step:.15g}")).replace("-", "−")  # a hyphen would start a formula

    return codes, [f"{edge(start)} to under {edge(start + 1)}" for start in starts.tolist()]


def sorted_codes(column: Column) -> tuple[np.ndarray, np.ndarray]:
    """Each row's group, counted in the column's own order with gaps last, and one row of each group."""
    return numbered(np.where(column.gaps, np.inf, column.data))


def numbered(keys: np.ndarray, sort: bool = True) -> tuple[np.ndarray, np.ndarray]:
    """Each row's place among the distinct keys, and the first row with each."""
    codes, distinct = pd.factorize(keys, sort=sort)
    firsts = np.empty(len(distinct), np.int64)
    firsts[codes[::-1]] = np.arange(len(codes))[::-1]
    return codes, firsts


@dataclass(frozen=True, eq=False)
class Lines:
    """The rows of a pivot table, or its columns. Only groups that occur have a line.

    Each of `fields` has a row for each of its groups, and `keys[line, field]` is one of those rows, or `ALL`.
    `places` gives each table row's line: first among those of every field, then among each kind of total.
    """

    fields: tuple[Column, ...]
    keys: np.ndarray
    places: tuple[np.ndarray, ...]

    @classmethod
    def of(cls, columns: Sequence[Column], rows: int, totals: bool, subtotals: bool, work: Work) -> "Lines":
        fields, groups, keys = [], np.zeros(rows, np.int64), np.full((1, len(columns)), ALL)
        depths = [(groups, keys)]
        for place, column in enumerate(columns):
            work.check()
            codes, examples = sorted_codes(column)
            fields.append(replace(column, cells=None).take(examples))
            outer, (groups, firsts) = groups, numbered(groups * len(examples) + codes)
            keys = keys[outer[firsts]]
            keys[:, place] = codes[firsts]
            depths.append((groups, keys))
        shown = [depths[-1], *(depths[1:-1] if subtotals else ()), *(depths[:1] if totals and columns else ())]
        keys = np.concatenate([each for _, each in shown])
        order = np.lexsort(keys.T[::-1]) if columns else np.zeros(1, np.int64)
        lines = np.split(np.argsort(order), np.cumsum([len(each) for _, each in shown])[:-1])
        return cls(tuple(fields), keys[order], tuple(own[each] for own, (each, _) in zip(lines, shown, strict=True)))

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def totals(self) -> np.ndarray:
        """Marks the lines that take several others together."""
        return (self.keys == ALL).any(axis=1)

    def label(self, line: int, field: int) -> str:
        """A total says so once, at the first field that it spans."""
        if (key := self.keys[line, field]) != ALL:
            return self.fields[field].text_at(key) or GAP_NAME
        return "" if field and self.keys[line, field - 1] == ALL else TOTAL_NAME

    def labels(self, line: int) -> list[str]:
        return [self.label(line, field) for field in range(len(self.fields))]

    def members(self, line: int) -> np.ndarray:
        """Marks the table's rows that are in it."""
        return np.logical_or.reduce([each == line for each in self.places])

    def as_columns(self) -> list[Column]:
        """Fields keep their kinds and their gaps, unless they must also hold the word for a total."""
        if not self.totals.any():
            return [each.take(keys) for each, keys in zip(self.fields, self.keys.T, strict=True)]
        made = []
        for place, field in enumerate(self.fields):
            texts = pa.array([self.label(line, place) or None for line in range(len(self))], pa.string())
            made.append(Column.from_labels(field.name, "category", texts))
        return made
