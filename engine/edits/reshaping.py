"""From wide to long, and back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from engine.core import wording
from engine.core.charts import GAP_NAME
from engine.core.errors import InputError
from engine.core.notes import Note, sentence
from engine.core.wording import quoted
from engine.core.work import Work
from engine.edits.combining import NO_MATCH, looked_up
from engine.edits.forms import Form, as_choices
from engine.edits.grouping import COUNTS, STATISTICS, Statistic, statistic_of
from engine.edits.pivots.groups import numbered, sorted_codes
from engine.edits.pivots.measures import CellMeasure, suiting
from engine.edits.pivots.table import as_tuple, check_size, told_apart
from engine.edits.rows import group_numbers
from engine.edits.step import check_new_name, gap_column, perform
from engine.edits.values import relabelled, shown_cell
from engine.preprocessing.screening import unsuitable
from engine.tables.column import GAP_CODE, Column, Kind, Style
from engine.tables.kinds import convert
from engine.tables.table import Step, Table, unused_name

MOST_CELLS = 200_000_000


@dataclass(frozen=True)
class ToLong(Step):
    """Every column but those to `keep` is stacked, the first on top, so a newer file's further columns are too."""

    moves_rows: ClassVar[bool] = True

    keep: tuple[str, ...]
    name: str = "name"
    value: str = "value"
    drop_gaps: bool = False

    @classmethod
    def from_form(cls, form: Form) -> Self:
        table, help = form.table, "Such as the patient and the ward. All the others are stacked into one column."
        return cls(
            form.ticks("keep", "Columns to keep as they are", table.names, _likely_kept(table), help),
            form.text("name", "Their names go in", unused_name("name", table.names)),
            form.text("value", "Their values go in", unused_name("value", table.names)),
            form.choice("drop_gaps", "A gap gets", ((False, "A row of its own"), (True, "No row"))),
        )

    @property
    def title(self) -> str:
        return f"Wide to long, keeping {wording.names(self.keep, 3)}" if self.keep else "Wide to long"

    def apply(self, table: Table, work: Work) -> tuple[Table, Note]:
        kept = Table(tuple(table[name] for name in dict.fromkeys(self.keep)))
        stacked = [each for each in table.columns if each.name not in kept]
        if not stacked:
            raise InputError("Every column is kept, so none is left to stack; untick those that hold the values.")
        if len(table) * len(stacked) * (len(kept.columns) + 2) > MOST_CELLS:
            raise InputError(
                f"That would make {len(table) * len(stacked):,} rows, too many; remove some columns first."
            )
        check_new_name(self.name, kept)
        order = tuple(each.name for each in stacked)
        codes = np.repeat(np.arange(len(order), dtype=np.int32), len(table))
        names = Column(self.name, "category", codes, pa.array(order), style=Style(scale=order, unranked=True))
        check_new_name(self.value, kept.with_columns([names]))
        values, doubt = _one_column(stacked, self.value, work.part(0, 0.4))
        rows = np.tile(np.arange(len(table)), len(stacked))
        dropped = values.gap_count if self.drop_gaps else 0
        if dropped:
            if not len(filled := np.flatnonzero(~values.gaps)):
                raise InputError("The columns to stack hold only gaps, so that would leave no rows.")
            rows, names, values = rows[filled], names.take(filled), values.take(filled)
        new = {self.name, self.value}
        traces = tuple(each for each in table.traces if new.isdisjoint(each.writes))
        long = replace(table, columns=kept.columns, notes=(), traces=traces).take(rows, work.part(0.4, 1))
        note = Note.of(
            "made_long",
            [self.value],
            warning=bool(doubt),
            stacked=len(stacked),
            rows=len(rows),
            dropped=sentence("gaps_given_no_row", gaps=dropped) if dropped else "",
            doubt=doubt,
        )
        return long.with_columns([names, values]), note


def _likely_kept(table: Table) -> list[str]:
    """The columns to stack usually come last, and are all of one kind."""
    kind = table.columns[-1].kind
    others = (place for place, each in enumerate(table.columns) if each.kind != kind or unsuitable(each) == "an ID")
    return list(table.names[: min(max(others, default=0) + 1, len(table.columns) - 1)])


def _one_column(columns: Sequence[Column], name: str, work: Work) -> tuple[Column, str]:
    """Each below the one before, with a clause on any that do not belong together."""
    filled = [each for each in columns if each.gap_count < len(each)] or columns[:1]
    first, doubt = filled[0], ""
    columns = [each if each.gap_count < len(each) else gap_column("", first.kind, len(each)) for each in columns]
    if odd := [each for each in filled if each.kind != first.kind and (each.continuous or first.continuous)]:
        doubt = sentence("stacked_kinds_differ", one=first.name, other=odd[0].name)
        columns = work.map(lambda each: convert(each, "category")[0], columns)
    elif len(units := dict.fromkeys(each.style.unit for each in filled if each.style.unit)) > 1:
        doubt = sentence("stacked_units_differ", units=units)
    alike = all(each.style == first.style for each in filled)
    style = first.style if alike and not doubt else Style()
    if columns[0].continuous:
        spelt = [each.cells.cast(pa.string()) for each in columns if each.cells is not None]
        chunks = [chunk for each in spelt for chunk in each.chunks]
        cells = pa.chunked_array(chunks, pa.string()) if alike and len(spelt) == len(columns) else None
        return Column(name, first.kind, np.concatenate([each.data for each in columns]), None, cells, style), doubt
    starts = np.cumsum([0, *(each.level_count for each in columns[:-1])])
    codes = [np.where(each.gaps, GAP_CODE, each.data + start) for each, start in zip(columns, starts, strict=True)]
    labels = pa.concat_arrays([each.labels.cast(pa.string()) for each in columns if each.labels is not None])
    # One question may lack an answer that another has, and so have been given a shorter scale or none.
    used = {label for each in columns for label in each.levels} if any(each.style.scale for each in filled) else None
    if fitting := [each.style for each in filled if used and used <= set(each.style.scale)]:
        style = replace(style, scale=fitting[0].scale, unranked=fitting[0].unranked)
    kind: Kind = "text" if all(each.kind == "text" for each in filled) else "category"
    return relabelled(Column(name, kind, np.empty(0, np.int32), style=style), labels, np.concatenate(codes)), doubt


def to_long(
    table: Table, keep: str | Sequence[str] = (), *, name: str = "", value: str = "", work: Work | None = None
) -> Table:
    """The kept columns, then one with the names of the others, then one with their values. Gaps keep their rows."""
    if not isinstance(table, Table):
        raise InputError("Reshaping needs a Table; make one with read_table or Table.from_frame.")
    kept = as_tuple(keep)
    step = ToLong(kept, name or unused_name("name", kept), value or unused_name("value", kept))
    long, note = perform(step, table, work)
    return replace(long, notes=(note,)) if note.warning else long


@dataclass(frozen=True)
class ToWide(Step):
    """A row for each group of `keep`, in order of first appearance, and a column for each value of `names`.

    Rows that share a cell are refused, unless there is a `summary` to make one value of them.
    """

    moves_rows: ClassVar[bool] = True

    keep: tuple[str, ...]
    names: str
    values: tuple[str, ...]
    summary: Statistic | None = None

    @classmethod
    def from_form(cls, form: Form) -> Self:
        table = form.table
        if len(table.columns) < 2:
            raise InputError("This needs a column of names and a column of values, and the table has only one.")
        labelled = [each.name for each in table.columns[:-1] if each.kind == "category"] or table.names[-2:-1]
        names = form.choice("names", "A new column for each", as_choices(table.names), labelled[-1])
        ways = ((None, "Stop and tell me"), *((key, f"Take their {label}") for key, label in STATISTICS.items()))
        summary = form.choice("summary", "If rows share a cell", ways)
        rest = [name for name in table.names if name != names]
        values = form.ticks("values", "Filled from", rest, rest[-1:])
        rest = [name for name in rest if name not in values]
        keep = form.ticks(
            "keep", "One row for each", rest, rest, "Columns that are ticked in neither list are removed."
        )
        return cls(keep, names, values, summary)

    @property
    def title(self) -> str:
        return f"Long to wide, with a column for each {quoted(self.names)}"

    def apply(self, table: Table, work: Work) -> tuple[Table, Note]:
        if not self.values:
            raise InputError("Tick the column whose values fill the new ones.")
        keys, names = [table[name] for name in self.keep], table[self.names]
        groups = group_numbers(keys, work.part(0, 0.3)) if keys else np.zeros(len(table), np.int64)
        (down, firsts), (across, examples) = numbered(groups), sorted_codes(names)
        check_size(len(firsts), len(examples) * len(self.values), MOST_CELLS)
        cells, shared = numbered(across * len(firsts) + down, sort=False)
        if len(shared) < len(table) and self.summary is None:
            row = int(np.argmax(shared[cells] != np.arange(len(table))))
            raise InputError(
                f"Rows {shared[cells[row]] + 1:,} and {row + 1:,} would share a cell under "
                f"{shown_cell(names.text_at(row))}; tick a column that tells them apart, or say what to take."
            )
        places = np.full((len(examples), len(firsts)), NO_MATCH)
        places[across[shared], down[shared]] = np.arange(len(shared))
        made = [each.take(firsts) for each in keys]
        for done, name in enumerate(self.values):
            source = self._one_for_each(table[name], cells, shared)
            prefix = f"{name} " if len(self.values) > 1 else ""
            # Cut from one column, as looking each up would copy the whole source every time.
            whole = looked_up(source, places.ravel())
            for place, row in enumerate(examples.tolist()):
                work.report(0.3 + 0.7 * (done + place / len(examples)) / len(self.values))
                part = whole.take(np.arange(place * len(firsts), (place + 1) * len(firsts)))
                made.append(replace(part, name=prefix + (names.text_at(row) or GAP_NAME), description=""))
        lost = [name for name in table.names if name not in (*self.keep, self.names, *self.values)]
        note = Note.of(
            "made_wide",
            before=len(table),
            rows=len(firsts),
            added=len(made) - len(keys),
            lost=sentence("columns_left_behind", names=lost) if lost else "",
        )
        return replace(table, columns=told_apart(made), notes=(), traces=()), note

    def _one_for_each(self, column: Column, cells: np.ndarray, firsts: np.ndarray) -> Column:
        if self.summary is None:
            return column.take(firsts)
        if self.summary not in suiting(column):
            counts = wording.listed((STATISTICS[key] for key in STATISTICS if key in COUNTS), last="or")
            raise InputError(f"{quoted(column.name)} has no {STATISTICS[self.summary]}; take its {counts} instead.")
        grouped = pd.Series(np.where(column.gaps, np.nan, column.data)).groupby(cells)
        kind = CellMeasure(self.summary).kind_of(column.kind)
        return Column(column.name, kind, statistic_of(grouped, self.summary).to_numpy(float))
