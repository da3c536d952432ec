"""Several charts side by side, with filters that apply to them all."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from engine.core import wording
from engine.core.work import Work
from engine.edits.conditions import TESTS, WITHOUT_VALUE, Condition
from engine.edits.forms import MOST_LABELS_LISTED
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
        applied = self._applied(table)
        return Subset.of(table, FilterRows(applied).checked(table, work) if applied else None, work)

    def fitting(self, table: Table) -> tuple[Condition, ...]:
        """An edit may have taken away a filter's column or label, and Undo may bring it back."""
        return tuple(each for each in self.filters if _fits(each, table))

    def _applied(self, table: Table) -> tuple[Condition, ...]:
        filled_in = (each for each in self.fitting(table) if each.test in WITHOUT_VALUE or each.value or each.values)
        return tuple(filled_in)

    def filter_remark(self, subset: Subset) -> str:
        """For under each chart, which would mislead without it."""
        table, remarks = subset.whole, []
        if subset.rows is not None:
            counts = f"{len(subset.table):,} of {wording.count(len(table), 'row')}"
            remarks.append(f"Only {counts}, where {' and '.join(map(str, self._applied(table)))}.")
        lost = (each for each in self.filters if not _fits(each, table))
        return " ".join([*remarks, *(f"The filter {each} no longer fits the table, and is off." for each in lost)])


def _fits(condition: Condition, table: Table) -> bool:
    if condition.column not in table or condition.test not in TESTS[(column := table[condition.column]).kind]:
        return False
    labels = [condition.value] if condition.test in ("is", "is_not") else condition.values
    listed = column.kind == "category" and column.level_count <= MOST_LABELS_LISTED
    return not listed or set(labels) <= {"", *column.levels}
