"""Working a pivot table out. Every total comes from the table's rows, never from other cells."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from itertools import product
from typing import Any, Self

import numpy as np
import pandas as pd

from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.work import Work
from engine.edits.grouping import COUNTS, statistic_of
from engine.edits.pivots.groups import WAYS, Grouping, Lines, in_groups, usual_grouping
from engine.edits.pivots.measures import AGGREGATES, OF_ROWS, SHARES, CellMeasure, measures_of
from engine.tables.column import Column, Kind
from engine.tables.table import Table, loose_name

MOST_COLUMNS, MOST_CELLS = 5_000, 5_000_000
PERCENT_BASES = {"column": "its column", "row": "its row", "all": "all rows"}

FieldName = str | tuple[str, str]


@dataclass(frozen=True)
class PivotSpec:
    """`summaries` are keys of `AGGREGATES`. `percent_of` matters only with fields both down and across."""

    rows: tuple[Grouping, ...] = ()
    columns: tuple[Grouping, ...] = ()
    values: tuple[str, ...] = ()
    summaries: tuple[str, ...] = ()
    totals: bool = True
    subtotals: bool = False
    percent_of: str = "column"

    @property
    def percent_base(self) -> str:
        return self.percent_of if self.rows and self.columns else "all"

    def renamed(self, names: Mapping[str, str]) -> Self:
        rows, columns = (
            tuple(Grouping(names.get(each.column, each.column), each.by) for each in fields)
            for fields in (self.rows, self.columns)
        )
        return replace(self, rows=rows, columns=columns, values=tuple(names.get(each, each) for each in self.values))

    def within(self, table: Table) -> Self:
        """For another version of its table, in which columns may have gone or changed their kind."""

        def fitting(fields: Iterable[Grouping]) -> tuple[Grouping, ...]:
            here = ((each, table[each.column]) for each in fields if each.column in table)
            return tuple(
                dict.fromkeys(each if each.by in WAYS[own.kind] else usual_grouping(own) for each, own in here)
            )

        values = tuple(name for name in self.values if name in table)
        return replace(self, rows=fitting(self.rows), columns=fitting(self.columns), values=values)

    def as_options(self) -> dict[str, Any]:
        """Plain values, for a project."""
        return dict(zip(vars(self), astuple(self), strict=True))

    @classmethod
    def of_options(cls, options: Mapping[str, Any]) -> Self:
        """Whatever makes no sense is passed over, as it may come from a newer or a damaged project."""

        def items(name: str) -> tuple[Any, ...]:
            return tuple(found) if isinstance(found := options.get(name), tuple | list) else ()

        def fields(name: str) -> tuple[Grouping, ...]:
            pairs = (each for each in items(name) if isinstance(each, tuple | list) and len(each) == 2)
            return tuple(Grouping(*map(str, pair)) for pair in pairs)

        return cls(
            fields("rows"),
            fields("columns"),
            tuple(map(str, items("values"))),
            tuple(key for key in map(str, items("summaries")) if key in AGGREGATES),
            bool(options.get("totals", cls.totals)),
            bool(options.get("subtotals")),
            base if (base := str(options.get("percent_of"))) in PERCENT_BASES else cls.percent_of,
        )


@dataclass(frozen=True, eq=False)
class PivotTable:
    """`numbers` has a matrix, of `rows` by `columns`, for each part of the `measures`. NaN is an empty cell."""

    source: Table
    spec: PivotSpec
    rows: Lines
    columns: Lines
    measures: tuple[CellMeasure, ...]
    numbers: Mapping[CellMeasure, np.ndarray]
    notes: tuple[Note, ...]

    def kind_of(self, part: CellMeasure) -> Kind:
        return part.kind_of(self.source[part.column].kind) if part.column else "number"

    def members(self, row: int, column: int | None) -> np.ndarray:
        """Marks the table's rows that are behind a cell, or behind a whole row of cells."""
        return self.rows.members(row) if column is None else self.rows.members(row) & self.columns.members(column)

    def as_table(self) -> Table:
        """The row fields, then a column of plain values for each column and each part of a measure."""
        made = self.rows.as_columns()
        for line, (part, numbers) in product(range(len(self.columns)), self.numbers.items()):
            words = [*self.columns.labels(line), str(part) if len(self.numbers) > 1 else ""]
            name = " ".join(filter(None, words)) or part.column or part.label
            made.append(Column(name, self.kind_of(part), numbers[:, line].copy()))
        return Table(told_apart(made), self.notes, self.source.name)


def told_apart(columns: Iterable[Column]) -> tuple[Column, ...]:
    """As `unused_name` would name them, but quick for thousands."""
    taken, made = set(), []
    for column in columns:
        name, copy = column.name, 1
        while loose_name(name) in taken:
            name = f"{column.name}_{(copy := copy + 1)}"
        taken.add(loose_name(name))
        made.append(column if copy == 1 else replace(column, name=name))
    return tuple(made)


def check_size(rows: int, columns: int, most_cells: int = MOST_CELLS) -> None:
    if columns > MOST_COLUMNS or rows * columns > most_cells:
        raise InputError(
            f"That would make {wording.count(rows, 'row')} by {wording.count(columns, 'column')}, which is too many; "
            "use columns with fewer different values, or filter the table first."
        )


def pivot_table(table: Table, spec: PivotSpec, work: Work) -> PivotTable:
    measures = measures_of([table[name] for name in dict.fromkeys(spec.values)], spec.summaries)
    if spec.percent_of not in PERCENT_BASES:
        raise InputError(f"Percentages can be of {wording.listed(map(wording.quoted, PERCENT_BASES), last='or')}.")
    if not len(table):
        raise InputError(f"{table.name} has no rows, so there is nothing to summarise.")
    rows, columns = (
        Lines.of([in_groups(table, each) for each in fields], len(table), spec.totals, spec.subtotals, work)
        for fields in (spec.rows, spec.columns)
    )
    parts = list(dict.fromkeys(part for measure in measures for part in measure.parts))
    check_size(len(rows), len(columns) * len(parts))
    plain = {part: replace(part, aggregate=SHARES.get(part.aggregate, part.aggregate)) for part in parts}
    found = _aggregated(table, rows, columns, list(dict.fromkeys(plain.values())), work)
    numbers = {
        part: found[part] if part == own else _percentages(found[own], rows, columns, spec.percent_base)
        for part, own in plain.items()
    }
    gaps = {name: table[name].gap_count for name in spec.values if table[name].gap_count}
    notes = (Note.of("gaps_not_summarised", gaps, gaps=gaps),) if gaps else ()
    return PivotTable(table, spec, rows, columns, measures, numbers, notes)


def _aggregated(
    table: Table, rows: Lines, columns: Lines, parts: Sequence[CellMeasure], work: Work
) -> dict[CellMeasure, np.ndarray]:
    size = len(rows) * len(columns)
    found = {part: np.full(size, 0.0 if part.aggregate in (*COUNTS, "size") else np.nan) for part in parts}
    values = {name: np.where(table[name].gaps, np.nan, table[name].data) for name in {p.column for p in parts} - {""}}
    pairs = list(product(rows.places, columns.places))
    for done, (down, across) in enumerate(pairs):
        cells = down * len(columns) + across
        grouped = pd.DataFrame(values, pd.RangeIndex(len(table)), copy=False).groupby(cells, sort=False)
        for place, part in enumerate(parts):
            work.report((done + place / len(parts)) / len(pairs))
            result = statistic_of(grouped[part.column], part.aggregate) if part.column else grouped.size()
            found[part][result.index] = result.to_numpy(float)
    return {part: each.reshape(len(rows), len(columns)) for part, each in found.items()}


def _percentages(amounts: np.ndarray, rows: Lines, columns: Lines, base: str) -> np.ndarray:
    whole = amounts if base == "row" else np.nansum(amounts[~rows.totals], axis=0, keepdims=True)
    whole = whole if base == "column" else np.nansum(whole[:, ~columns.totals], axis=1, keepdims=True)
    return 100 * amounts / np.where(whole == 0, np.nan, whole)


def pivot(
    table: Table,
    rows: str | Sequence[FieldName] = (),
    columns: str | Sequence[FieldName] = (),
    values: str | Sequence[str] | None = None,
    summary: str | Sequence[str] = "mean",
    *,
    totals: bool = False,
    percent_of: str = "column",
    work: Work | None = None,
) -> Table:
    """A row for each group of `rows`, and a column for each group of `columns`. With no `values`, rows are counted.

    A field is a column's name, or a pair such as ("date", "quarter").
    """
    if not isinstance(table, Table):
        raise InputError("A pivot needs a Table; make one with read_table or Table.from_frame.")
    down, across = (
        tuple(Grouping(*each) if isinstance(each, tuple) else Grouping(each) for each in as_tuple(fields))
        for fields in (rows, columns)
    )
    names, summaries = as_tuple(values), as_tuple(summary)
    if not names and summary in ("mean", "count"):
        summaries = ("size",)
    names = () if set(summaries) <= set(OF_ROWS) else names
    spec = PivotSpec(down, across, names, summaries, totals, percent_of=percent_of)
    return pivot_table(table, spec, work or Work()).as_table()


def as_tuple(given: Any) -> tuple[Any, ...]:
    """One name will do for a list of one."""
    return () if given is None else (given,) if isinstance(given, str) else tuple(given)
