"""Steps that keep some of the rows. No model repeats them, so none drops a row at prediction."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.settings import Setting
from engine.core.wording import count, quoted
from engine.core.work import Work
from engine.edits.conditions import WITH_COUNT, Condition, first_condition
from engine.edits.forms import Entry, Form
from engine.tables.column import Column
from engine.tables.table import Step, Table


class RowStep(Step):
    moves_rows: ClassVar[bool] = True

    def kept(self, table: Table, work: Work) -> np.ndarray:
        """A mask."""
        raise NotImplementedError

    def checked(self, table: Table, work: Work) -> np.ndarray:
        kept = self.kept(table, work)
        if not kept.any():
            raise InputError("That would leave no rows; make a choice that keeps at least one.")
        return kept

    def note(self, table: Table, kept: np.ndarray) -> Note:
        left = int(np.count_nonzero(kept))
        return Note.of("rows_removed", rows=len(table) - left, left=left)

    def apply(self, table: Table, work: Work) -> tuple[Table, Note]:
        kept = self.checked(table, work.part(0, 0.4))
        return table if kept.all() else table.take(np.flatnonzero(kept), work.part(0.4, 1)), self.note(table, kept)


def group_numbers(columns: Sequence[Column], work: Work) -> np.ndarray:
    """Rows that agree in all these columns share a number, counted in order of first appearance. Gaps agree."""
    groups = np.zeros(len(columns[0]), np.int64)
    for place, column in enumerate(columns):
        work.report(place / len(columns))
        codes, values = pd.factorize(column.data, use_na_sentinel=False)
        groups, distinct = pd.factorize(groups * len(values) + codes)
        if len(distinct) == len(groups):
            break
    return groups


def ticked(table: Table, names: Sequence[str]) -> list[Column]:
    if not names:
        raise InputError("Tick at least one column.")
    return [table[name] for name in names]


@dataclass(frozen=True)
class FilterRows(RowStep):
    conditions: tuple[Condition, ...]
    keep: bool = True
    match_all: bool = True

    @classmethod
    def from_form(cls, form: Form) -> Self:
        keep = form.choice("keep", "Rows that match are", ((True, "Kept"), (False, "Removed")))
        conditions = form.ask(
            Entry("conditions", "Conditions", "", "conditions", (first_condition(form.table[form.column]),))
        )
        ways = ((True, "Every condition"), (False, "Any condition"))
        return cls(conditions, keep, len(conditions) < 2 or form.choice("match_all", "A row must meet", ways))

    @property
    def title(self) -> str:
        conditions = (" and " if self.match_all else " or ").join(map(str, self.conditions))
        return f"{'Keep' if self.keep else 'Remove'} rows where {conditions}"

    def kept(self, table: Table, work: Work) -> np.ndarray:
        if not self.conditions:
            raise InputError("Add a condition.")
        met = [each.rows(table) for each in self.conditions if each.test not in WITH_COUNT]
        # "In ward A and in the top 10" means ward A's own ten.
        among = np.all(met, axis=0) if met and self.match_all else None
        met += [each.rows(table, among) for each in self.conditions if each.test in WITH_COUNT]
        return (np.all if self.match_all else np.any)(met, axis=0) == self.keep

    def note(self, table: Table, kept: np.ndarray) -> Note:
        names = dict.fromkeys(each.column for each in self.conditions if table[each.column].gap_count)
        gaps = int(np.count_nonzero(np.any([table[name].gaps for name in names], axis=0) & ~kept))
        where = wording.listed(map(quoted, names), last="or")
        note = super().note(table, kept)
        return Note.of("rows_with_gaps_removed", gaps=gaps, where=where, **note.params) if gaps else note


@dataclass(frozen=True)
class DropGaps(RowStep):
    columns: tuple[str, ...]

    @classmethod
    def from_form(cls, form: Form) -> Self:
        names = [each.name for each in form.table.columns if each.gap_count]
        if not names:
            raise InputError("This table has no gaps, so there are no such rows to remove.")
        first = [form.column] if form.column in names else names[:1]
        return cls(form.ticks("columns", "Remove a row with a gap in any of", names, first))

    @property
    def title(self) -> str:
        return f"Remove rows with a gap in {wording.listed(map(quoted, self.columns), 3, 'or')}"

    def kept(self, table: Table, work: Work) -> np.ndarray:
        kept = np.ones(len(table), bool)
        for column in ticked(table, self.columns):
            kept &= ~column.gaps
        return kept


@dataclass(frozen=True)
class RemoveDuplicates(RowStep):
    """The first of each set of rows that agree in `columns` stays."""

    columns: tuple[str, ...]

    @classmethod
    def from_form(cls, form: Form) -> Self:
        names, help = form.table.names, "The first of each set of such rows stays."
        return cls(form.ticks("columns", "Rows are duplicates if they agree in all of", names, names, help))

    @property
    def title(self) -> str:
        return f"Remove rows that repeat {wording.names(self.columns, 3)}"

    def kept(self, table: Table, work: Work) -> np.ndarray:
        groups = group_numbers(ticked(table, self.columns), work)
        return np.diff(np.maximum.accumulate(groups), prepend=-1) > 0


@dataclass(frozen=True)
class SampleRows(RowStep):
    rows: int
    seed: int = 0

    @classmethod
    def from_form(cls, form: Form) -> Self:
        rows = len(form.table)
        return cls(
            form.ask(
                Setting("rows", "Rows", "Drawn at random, and kept in order.", "whole", max(rows // 10, 1), 1, rows)
            ),
            form.ask(Setting("seed", "Seed", "The same seed draws the same rows.", "whole", 0, 0, 1_000_000)),
        )

    @property
    def title(self) -> str:
        return f"Keep {count(self.rows, 'row')} at random"

    def kept(self, table: Table, work: Work) -> np.ndarray:
        # numpy keeps a bit generator's stream the same in every release, but not that of `choice`.
        draws = np.random.PCG64(abs(self.seed)).random_raw(len(table))
        kept = np.zeros(len(table), bool)
        kept[np.argsort(draws, kind="stable")[: max(self.rows, 0)]] = True
        return kept
