"""Steps that bring in another table. Each holds that table's columns, so that it can be done again without the file."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.errors import InputError
from engine.core.notes import Note, sentence
from engine.core.wording import quoted
from engine.core.work import Work
from engine.edits.forms import Form, as_choices
from engine.edits.step import ColumnStep, gap_column
from engine.edits.values import relabelled, shown_cell
from engine.tables.cells.units import conversion
from engine.tables.column import GAP_CODE, Column
from engine.tables.integrity import verify_column, verify_together
from engine.tables.kinds import convert
from engine.tables.table import Step, Table, loose_name, unused_name

NO_MATCH = -1


@dataclass(frozen=True, eq=False)
class _WithTable(Step):
    moves_rows: ClassVar[bool] = True

    table_name: str
    columns: tuple[Column, ...]

    @property
    def other(self) -> Table:
        return Table(self.columns, name=self.table_name)

    def verify(self) -> None:
        verify_together(self.columns)
        for column in self.columns:
            verify_column(column)


@dataclass(frozen=True, eq=False)
class AppendTable(_WithTable):
    """Columns are matched by name. One that only one table has gets gaps in the other's rows."""

    @classmethod
    def from_form(cls, form: Form) -> Self:
        other = form.other_table()
        return cls(other.name, other.columns)

    @property
    def title(self) -> str:
        return f"Append {self.table_name}"

    def apply(self, table: Table, work: Work) -> tuple[Table, Note]:
        other = self.other
        unpaired = {each.name: each for each in other.columns if each.name not in table}
        alike = {loose_name(name): name for name in unpaired}
        pairs, lone = [], []
        for top in table.columns:
            below = other[top.name] if top.name in other else unpaired.pop(alike.get(loose_name(top.name), ""), None)
            if below is None:
                lone.append(top.name)
                below = gap_column(top.name, top.kind, len(other))
            pairs.append((top, below))
        if len(lone) == len(pairs):
            raise InputError(f"{other.name} has none of this table's columns; rename its columns to match first.")
        pairs += [(gap_column(name, below.kind, len(table)), below) for name, below in unpaired.items()]
        columns = work.map(lambda pair: stacked(*pair), pairs)
        lone += unpaired
        mixed = [made.name for made, pair in zip(columns, pairs, strict=True) if _clash(*pair)]
        made = {step.writes for step in table.steps if isinstance(step, ColumnStep)}
        gaps = "columns_from_steps" if made.intersection(lone) and table.source else "columns_in_one_table"
        note = Note.of(
            "table_appended",
            warning=bool(lone or mixed),
            rows=len(other),
            table=other.name,
            total=len(columns[0]),
            lone=sentence(gaps, names=lone) if lone else "",
            mixed=sentence("columns_of_two_kinds", names=mixed) if mixed else "",
        )
        added = np.full(len(other), -1)
        traces = tuple(replace(each, rows=np.append(each.rows, added)) for each in table.traces)
        return replace(table, columns=tuple(columns), traces=traces), note


def _clash(top: Column, below: Column) -> bool:
    both_filled = top.gap_count < len(top) and below.gap_count < len(below)
    return both_filled and top.kind != below.kind and (top.continuous or below.continuous)


def stacked(top: Column, below: Column) -> Column:
    way = conversion(below.style.unit, top.style.unit) if top.kind == below.kind == "number" else None
    if way is not None and way != (1, 0):
        below = Column(below.name, "number", below.data * way[0] + way[1])
    if _clash(top, below):
        top, below = (convert(each, "category")[0] for each in (top, below))
    elif top.kind != below.kind and below.gap_count == len(below):
        below = gap_column(top.name, top.kind, len(below))
    elif top.kind != below.kind and top.gap_count == len(top):
        top = gap_column(top.name, below.kind, len(top))
    if top.labels is not None and below.labels is not None:
        labels = pa.concat_arrays([each.cast(pa.string()) for each in (top.labels, below.labels)])
        return relabelled(
            top, labels, np.append(top.data, np.where(below.gaps, GAP_CODE, below.data + len(top.labels)))
        )
    cells = None
    if top.cells is not None and below.cells is not None and top.style == below.style:
        upper = top.spelling()
        cells = pa.chunked_array([*upper.chunks, *below.cells.cast(upper.type).chunks], upper.type)
    return replace(top, data=np.append(top.data, below.data), cells=cells)


@dataclass(frozen=True, eq=False)
class JoinTable(_WithTable):
    """Each row gains the columns of the other table's row with the same key. A gap matches nothing."""

    key: str
    other_key: str
    keep_unmatched: bool = True

    @classmethod
    def from_form(cls, form: Form) -> Self:
        other = form.other_table()
        theirs = {loose_name(name): name for name in other.names}
        shared = next((name for name in form.table.names if loose_name(name) in theirs), form.column)
        help = "The column that says which row is which, such as a patient's number."
        key = form.choice("key", "Key in this table", as_choices(form.table.names), shared, help)
        other_key = form.choice("other_key", "Key in the other", as_choices(other.names), theirs.get(loose_name(key)))
        keep = form.choice("keep_unmatched", "Rows with no match", ((True, "Keep, with gaps"), (False, "Remove")))
        return cls(other.name, other.columns, key, other_key, keep)

    @property
    def title(self) -> str:
        return f"Join {self.table_name} by {quoted(self.key)}"

    def apply(self, table: Table, work: Work) -> tuple[Table, Note]:
        other, key = self.other, table[self.key]
        places = self._matches(key, other[self.other_key])
        unmatched = places == NO_MATCH
        if unmatched.all():
            raise InputError(
                f"No value of {quoted(self.key)} is found in {quoted(self.other_key)} of {other.name}; "
                "choose the two columns that identify the same thing."
            )
        unused = len(other) - len(np.unique(places[~unmatched]))
        if not self.keep_unmatched:
            table, places = table.take(np.flatnonzero(~unmatched), work.part(0, 0.5)), places[~unmatched]
        added: list[Column] = []
        names = {loose_name(name) for name in table.names}
        for column in (each for each in other.columns if each.name != self.other_key):
            work.check()
            name = unused_name(column.name, names) if loose_name(column.name) in names else column.name
            names.add(loose_name(name))
            added.append(replace(looked_up(column, places), name=name))
        note = Note.of(
            "table_joined",
            [self.key, *(each.name for each in added)],
            warning=bool(unmatched.any()),
            rows=len(key),
            matched=len(key) - int(unmatched.sum()),
            unmatched=self._unmatched_clause(key, unmatched) if unmatched.any() else "",
            unused=sentence("other_rows_unmatched", rows=unused, table=other.name) if unused else "",
        )
        return table.with_columns(added), note

    def _unmatched_clause(self, key: Column, unmatched: np.ndarray) -> str:
        code = "unmatched_rows_kept" if self.keep_unmatched else "unmatched_rows_removed"
        return sentence(code, rows=int(unmatched.sum()), example=shown_cell(key.text_at(int(unmatched.argmax()))))

    def _matches(self, key: Column, other: Column) -> np.ndarray:
        """For each row, the other table's row or `NO_MATCH`."""
        if key.continuous and key.kind == other.kind:
            sought, values = key.data, other.data
        else:
            key, other = (convert(each, "category")[0] for each in (key, other))
            known, labels = (pc.cast(each.labels, pa.string()) for each in (other, key))
            codes = pc.index_in(labels, value_set=known).fill_null(GAP_CODE).to_numpy()
            sought, values = np.append(codes, GAP_CODE)[key.data], other.data
        rows = np.flatnonzero(~other.gaps)
        index = pd.Index(values[rows])
        if not index.is_unique:
            example = quoted(other.text_at(rows[index.duplicated().argmax()]))
            raise InputError(
                f"In {self.table_name}, {example} occurs more than once in {quoted(self.other_key)}, so a row could "
                "match several; remove its duplicates, summarise it by that column, or join the other way round."
            )
        return np.append(rows, NO_MATCH)[index.get_indexer(sought)]


def looked_up(column: Column, places: np.ndarray) -> Column:
    cells = None if column.cells is None else column.spelling()
    if cells is not None:
        cells = pa.chunked_array([*cells.chunks, pa.nulls(1, cells.type)], cells.type)
    gap = gap_column(column.name, column.kind, 1).data
    return replace(column, data=np.append(column.data, gap), cells=cells).take(places % (len(column) + 1))
