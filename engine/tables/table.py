"""The immutable table that everything else reads, and the base of a step from one table to the next."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Note, QuickFix
from engine.core.work import Work
from engine.tables.column import Column, Kind, loose_name
from engine.tables.source import Source


class Step:
    """Subclasses are frozen dataclasses of plain values.

    After a step that `moves_rows`, a row's number no longer means the same row.
    """

    moves_rows: ClassVar[bool] = False

    @property
    def title(self) -> str:
        """What it does, as a short command: 'Remove “age”'."""
        raise NotImplementedError

    @property
    def removes(self) -> tuple[str, ...]:
        """The column names that it frees."""
        return ()

    @property
    def learns(self) -> bool:
        """Whether what it does to a row depends on the other rows."""
        return False

    def sources(self, table: Table) -> list[Column]:
        """If it changes values, the columns from which it makes them."""
        return []

    def settled(self, table: Table) -> Self:
        """With whatever it learns from the table written in, so that it does the same to any other."""
        return self

    def apply(self, table: Table, work: Work) -> tuple[Table, Note]:
        """A table that shares the unchanged columns, and one sentence on what changed, with its count."""
        raise NotImplementedError

    def verify(self) -> None:
        """Raise `IntegrityError` if the fields of a stored step do not fit together."""


@dataclass(frozen=True, eq=False)
class Trace:
    """The `columns` that a step read, kept from the first step that learned, so that a fold can take it again.

    `rows` gives, for each row that the table has now, its place in those columns, or -1 if it was added since.
    """

    step: Step
    columns: tuple[Column, ...]
    writes: tuple[str, ...]
    rows: np.ndarray


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length and distinct names. `name` is the file's, for titles and messages.

    `steps` are the edits that made it from the table as it was read.
    """

    columns: tuple[Column, ...]
    notes: tuple[Note, ...] = ()
    name: str = "table"
    source: Source | None = None
    steps: tuple[Step, ...] = field(default=(), kw_only=True)
    traces: tuple[Trace, ...] = field(default=(), kw_only=True)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, name: str = "table") -> Table:
        from engine.tables.frames import columns_of_frame

        columns, notes = columns_of_frame(frame)
        return cls(tuple(columns), tuple(notes), name)

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def __repr__(self) -> str:
        return f"<Table {self.name}: {len(self)} rows, {len(self.columns)} columns>"

    def __contains__(self, name: object) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> Column:
        if name in self._by_name:
            return self._by_name[name]
        by_spelling = {loose_name(other): other for other in self.names}
        alike = difflib.get_close_matches(loose_name(str(name)), by_spelling, 1)
        advice = (
            f"did you mean {wording.quoted(by_spelling[alike[0]])}?"
            if alike
            else f"choose one of {wording.listed(map(wording.quoted, self.names), last='or')}."
        )
        raise InputError(f"{self.name} has no column named {wording.quoted(name)}; {advice}")

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._by_name)

    @property
    def kinds(self) -> dict[str, Kind]:
        return {column.name: column.kind for column in self.columns}

    @cached_property
    def frame(self) -> pd.DataFrame:
        """A copy for pandas: changing it does not change the table."""
        return pd.DataFrame({column.name: column.series() for column in self.columns}, copy=False)

    def take(self, rows: np.ndarray, work: Work | None = None) -> Table:
        """The rows with these indices."""
        columns = (work or Work()).map(lambda column: column.take(rows), self.columns)
        traces = tuple(replace(each, rows=each.rows[rows]) for each in self.traces)
        return replace(self, columns=tuple(columns), traces=traces)

    def with_columns(self, columns: Iterable[Column], notes: Iterable[Note] = ()) -> Table:
        """Each column replaces its namesake, along with the notes on that column alone, or is added at the end."""
        changed = {column.name: column for column in columns}
        kept = [note for note in self.notes if not (len(note.columns) == 1 and note.columns[0] in changed)]
        return replace(self, columns=tuple((self._by_name | changed).values()), notes=(*kept, *notes))

    def with_kind(self, name: str, kind: Kind) -> Table:
        """The column read again as `kind`. Cells that do not fit become gaps, with a note."""
        from engine.tables.kinds import convert

        column, notes = convert(self[name], kind)
        return self.with_columns([column], notes)


def unused_name(name: str, taken: Iterable[str]) -> str:
    """`name`, or else `name_2` and so on."""
    used = set(map(loose_name, taken))
    candidates = (name if copy == 1 else f"{name}_{copy}" for copy in range(1, len(used) + 2))
    return next(each for each in candidates if loose_name(each) not in used)


@dataclass(frozen=True, eq=False)
class ApplyStep(QuickFix):
    step: Step


@dataclass(frozen=True, eq=False)
class SelectRows(QuickFix):
    table: Table
    rows: np.ndarray
