"""One row for each group of rows."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd

from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.work import Work
from engine.edits.forms import Entry, Form
from engine.edits.rows import group_numbers
from engine.tables.column import Column
from engine.tables.table import Step, Table, unused_name

Statistic = Literal["mean", "median", "sum", "min", "max", "std", "count", "nunique"]
STATISTICS: dict[Statistic, str] = {
    "mean": "mean",
    "median": "median",
    "sum": "total",
    "min": "minimum",
    "max": "maximum",
    "std": "standard deviation",
    "count": "filled cells",
    "nunique": "different values",
}
COUNTS = ("count", "nunique")
OF_DATES = ("mean", "median", "min", "max")
QUARTILES = {"q1": 0.25, "q3": 0.75}


def statistic_of(grouped: Any, statistic: str) -> pd.Series:
    """For each group of a pandas column. A total of nothing is a gap, and so is a result too large to hold."""
    if statistic in QUARTILES:
        values = grouped.quantile(QUARTILES[statistic])
    else:
        values = grouped.sum(min_count=1) if statistic == "sum" else grouped.agg(statistic)
    return values.where(np.isfinite(values))


@dataclass(frozen=True)
class Summarise(Step):
    """Each statistic of each column that it suits, with gaps left out. A gap in `by` is a group of its own."""

    moves_rows: ClassVar[bool] = True

    by: tuple[str, ...]
    columns: tuple[str, ...] = ()
    statistics: tuple[Statistic, ...] = ("mean",)

    @classmethod
    def from_form(cls, form: Form) -> Self:
        table = form.table
        categories = [each.name for each in table.columns if each.kind == "category"]
        first = [form.column] if form.column in categories else categories[:1]
        return cls(
            form.ticks("by", "One row for each", table.names, first),
            form.ticks("columns", "Summarise", table.names),
            form.ask(Entry("statistics", "By their", "", "ticks", ("mean",), tuple(STATISTICS.items()))),
        )

    @property
    def title(self) -> str:
        return f"Summarise by {wording.names(self.by, 3)}"

    def apply(self, table: Table, work: Work) -> tuple[Table, Note]:
        if not self.by:
            raise InputError("Tick the columns whose values make the groups.")
        keys = [table[name] for name in self.by]
        groups = group_numbers(keys, work.part(0, 0.3))
        _, first, sizes = np.unique(groups, return_index=True, return_counts=True)
        order = np.lexsort([np.where(key.gaps, np.nan, key.data)[first] for key in reversed(keys)])
        made = [key.take(first[order]) for key in keys]
        made.append(Column(unused_name("rows", self.by), "number", sizes[order].astype(float)))
        counted = [each.name for each in made]
        for place, name in enumerate(self.columns):
            work.report(0.3 + 0.7 * place / len(self.columns))
            column = table[name]
            grouped = pd.Series(np.where(column.gaps, np.nan, column.data)).groupby(groups)
            for statistic in self._suiting(column):
                values = statistic_of(grouped, statistic).to_numpy(float)[order]
                heading = unused_name(f"{name} {STATISTICS[statistic]}", counted)
                made.append(Column(heading, "number" if statistic in COUNTS else column.kind, values))
        note = Note.of("rows_grouped", rows=len(table), groups=len(first))
        return replace(table, columns=tuple(made), notes=(), traces=()), note

    def _suiting(self, column: Column) -> list[Statistic]:
        allowed = {"number": tuple(STATISTICS), "date": COUNTS + OF_DATES}.get(column.kind, COUNTS)
        if suiting := [statistic for statistic in self.statistics if statistic in allowed]:
            return suiting
        choices = wording.listed((name for key, name in STATISTICS.items() if key in allowed), 8, "or")
        raise InputError(f"For {wording.quoted(column.name)}, tick {choices}; or untick the column.")
