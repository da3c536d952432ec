"""Taking a step, and the base of those that make one column."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pyarrow as pa

from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.work import Work
from engine.edits.values import relabelled
from engine.preprocessing.conventions import read_like
from engine.preprocessing.inputs import Input, span_of
from engine.preprocessing.labels import UNSEEN, label_places
from engine.tables.ambiguities import rechecked
from engine.tables.column import GAP_CODE, Column, Kind, Style
from engine.tables.meanings.interpreting import in_scale_order
from engine.tables.table import Step, Table, Trace, loose_name

# Enough for yes and no, which another file may put in other words.
MOST_LEVELS_KEPT = 4


class DoesNotApply(InputError):
    """The rows or gaps that a step was meant for are not in this table. Later steps can do without it."""


def perform(step: Step, table: Table, work: Work | None = None) -> tuple[Table, Note]:
    """The one route for edits: the new table remembers the step."""
    step = step.settled(table)
    changed, note = step.apply(table, work or Work())
    changed = replace(changed, columns=tuple(_still_described(in_scale_order(each), table) for each in changed.columns))
    return traced(step, table, replace(changed, notes=rechecked(table, changed), steps=(*table.steps, step))), note


def _still_described(column: Column, before: Table) -> Column:
    lost = column.name in before and before[column.name].description and not column.description
    return replace(column, description=before[column.name].description) if lost else column


def traced(step: Step, before: Table, after: Table) -> Table:
    if not (step.learns or before.traces):
        return after
    if not (sources := step.sources(before)):  # a joined column may bear the name of one that was removed
        new = {step.writes} if isinstance(step, ColumnStep) else set(after.names) - set(before.names)
        return replace(after, traces=tuple(each for each in after.traces if new.isdisjoint(each.writes)))
    changed = (
        each.name for each in after.columns if each.name not in before or each.data is not before[each.name].data
    )
    return replace(after, traces=(*before.traces, Trace(step, tuple(sources), tuple(changed), np.arange(len(before)))))


def same_rows(one: Table, other: Table) -> bool:
    """Whether a row's number means the same row in two versions of a table."""
    moves = [[id(step) for step in table.steps if step.moves_rows] for table in (one, other)]
    return len(one) == len(other) and moves[0] == moves[1]


@dataclass(frozen=True)
class Operand:
    """A column as a step first found it. It has `levels` only if they are few, and a number has its `span`."""

    name: str
    kind: Kind
    style: Style
    levels: tuple[str, ...] = field(default=(), compare=False)
    span: tuple[float, float] | None = field(default=None, compare=False)

    @classmethod
    def of(cls, column: Column) -> "Operand":
        levels = column.levels if column.level_count <= MOST_LEVELS_KEPT else ()
        return cls(column.name, column.kind, column.style, levels, span_of(column))

    def read(self, column: Column) -> tuple[Column, list[Note]]:
        """Its namesake in another file, understood in the same way."""
        kind = "category" if self.kind == "text" else self.kind
        read, notes = read_like(Input(self.name, kind, self.levels, self.style, span=self.span), column)
        if read.kind != self.kind:
            read = (
                gap_column(self.name, self.kind, len(read))
                if read.gap_count == len(read)
                else replace(read, kind=self.kind)
            )
        if self.levels and not set(read.levels) <= set(self.levels):
            places = zip(read.levels, label_places(self.levels, read.levels), strict=True)
            labels = [label if place == UNSEEN else self.levels[place] for label, place in places]
            read = relabelled(read, pa.array(labels, pa.string()), read.data)
        if (read.name, read.style) == (self.name, self.style):
            return read, notes
        # Its cells are in the other file's style, and must not be read again in this one.
        return replace(
            read, name=self.name, style=self.style, cells=read.cells if read.labels is not None else None
        ), notes


@dataclass(frozen=True)
class ColumnStep(Step):
    """Makes one column from those that it reads and nothing else, so that a model can do it again to a new file."""

    operands: tuple[Operand, ...] = field(default=(), kw_only=True)

    @property
    def reads(self) -> tuple[str, ...]:
        raise NotImplementedError

    @property
    def writes(self) -> str:
        raise NotImplementedError

    @property
    def in_place(self) -> bool:
        return False

    @property
    def looks_back(self) -> bool:
        """Whether a row's result also depends on earlier rows."""
        return False

    @property
    def own_row_operands(self) -> set[str]:
        """The columns whose value in a row goes into that row's result."""
        return {each.name for each in self.operands}

    def make(self, columns: list[Column], rows: int, work: Work) -> Column:
        """From the columns that it `reads`."""
        raise NotImplementedError

    def sources(self, table: Table) -> list[Column]:
        return [column_named(table, name) for name in self.reads]

    def settled(self, table: Table) -> Self:
        return replace(self, operands=tuple(map(Operand.of, self.sources(table))))


def column_named(table: Table, name: str) -> Column:
    """People who type a name do not mind its capitals."""
    alike = [] if name in table else [each for each in table.names if loose_name(each) == loose_name(name)]
    return table[alike[0] if len(alike) == 1 else name]


def check_new_name(name: str, table: Table, instead_of: str | None = None) -> None:
    if not name.strip():
        raise InputError("The column needs a name; type one.")
    for other in table.names:
        if other != instead_of and loose_name(other) == loose_name(name):
            raise InputError(f"There is already a column named {wording.quoted(other)}; type another name.")


def gap_column(name: str, kind: Kind, rows: int) -> Column:
    if kind in ("number", "date"):
        return Column(name, kind, np.full(rows, np.nan))
    return Column(name, kind, np.full(rows, GAP_CODE, np.int32), pa.array([], pa.string()))
