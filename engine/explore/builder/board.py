"""Several charts side by side, with filters that apply to them all."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from engine.core import wording
from engine.core.work import Work
from engine.edits.conditions import Condition
from engine.edits.rows import FilterRows
from engine.explore.builder.drawing import Subset
from engine.explore.builder.spec import ChartSpec
from engine.tables.table import Table

MOST_CHARTS = 9


@dataclass(frozen=True)
class Board:
    """`shares` are those of the user's dividers: the heights of the rows, and then the widths within each row."""

    charts: tuple[ChartSpec, ...] = ()
    filters: tuple[Condition, ...] = ()
    shares: tuple[tuple[float, ...], ...] = ()

    @property
    def rows(self) -> list[range]:
        """The places of the charts in each."""
        width, count = 2 if len(self.charts) <= 4 else 3, len(self.charts)
        return [range(start, min(start + width, count)) for start in range(0, count, width)]

    def renamed(self, names: Mapping[str, str]) -> "Board":
        filters = tuple(replace(each, column=names.get(each.column, each.column)) for each in self.filters)
        return replace(self, charts=tuple(each.renamed(names) for each in self.charts), filters=filters)

    def subset(self, table: Table, work: Work) -> Subset:
        return Subset.of(table, FilterRows(self.filters).checked(table, work) if self.filters else None, work)

    def filter_remark(self, subset: Subset) -> str:
        """For under each chart, which would mislead without it."""
        if subset.rows is None:
            return ""
        counts = f"{len(subset.table):,} of {wording.count(len(subset.whole), 'row')}"
        return f"Only {counts}, where {' and '.join(map(str, self.filters))}."
