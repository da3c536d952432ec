"""Steps on rows that the user pointed at. They go by row number, so each checks that it meets the same rows again."""

import zlib
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pyarrow as pa

from engine.core.errors import InputError
from engine.core.integrity import require_array
from engine.core.notes import Note
from engine.core.wording import count, quoted
from engine.core.work import Work
from engine.edits.forms import Form, as_choices
from engine.edits.rows import RowStep
from engine.edits.step import DoesNotApply, check_new_name, gap_column
from engine.edits.values import overwritten, shown_cell
from engine.tables.column import Column
from engine.tables.table import Step, Table, unused_name


def _checksum(table: Table, rows: np.ndarray) -> int:
    """Of what these rows hold, whatever the other rows hold."""
    total = 0
    for column in table.columns:
        data = column.data[rows]
        if column.labels is None:
            total = zlib.crc32(np.where(np.isnan(data), np.inf, data).astype("<f8").data, total)
        else:
            texts = column.labels.take(pa.array(data, mask=data < 0)).cast(pa.string()).fill_null("")
            _, ends, letters = texts.buffers()
            offsets = np.frombuffer(ends, np.int32, len(rows) + 1)
            total = zlib.crc32(memoryview(letters or b"")[: offsets[-1]], zlib.crc32(offsets.data, total))
    return total


@dataclass(frozen=True, eq=False)
class Picked(Step):
    """`checksum` is of the rows as they were first found."""

    checksum: int | None = field(default=None, kw_only=True)

    @property
    def places(self) -> np.ndarray:
        raise NotImplementedError

    def settled(self, table: Table) -> Self:
        places = self.places
        if len(places) == 0:
            raise InputError("No rows are selected; click their numbers in the table first.")
        found = _checksum(table, places) if places[0] >= 0 and places[-1] < len(table) else None
        if found is None or self.checksum not in (None, found):
            raise DoesNotApply(f"{table.name} does not have the same rows at those places; choose them again.")
        return self if self.checksum == found else replace(self, checksum=found)

    def mask(self, table: Table) -> np.ndarray:
        rows = np.zeros(len(table), bool)
        rows[self.places] = True
        return rows


@dataclass(frozen=True, eq=False)
class EditCell(Picked):
    """`row` counts from 0. Empty text is a gap."""

    column: str
    row: int
    text: str

    @property
    def title(self) -> str:
        return f"Set {quoted(self.column)} in row {self.row + 1:,} to {shown_cell(self.text.strip())}"

    @property
    def places(self) -> np.ndarray:
        return np.array([self.row])

    def sources(self, table: Table) -> list[Column]:
        return [table[self.column]]

    def apply(self, table: Table, work: Work) -> tuple[Table, Note]:
        old = table[self.column]
        new = overwritten(old, self.mask(table), self.text)
        written = "" if old.cells is None else old.cells[self.row].as_py()
        before, after = shown_cell(old.shown_at(self.row) or written), shown_cell(new.shown_at(self.row))
        note = Note.of("cell_edited", [self.column], row=self.row + 1, before=before, after=after)
        return replace(table.with_columns([new]), notes=table.notes), note


@dataclass(frozen=True, eq=False)
class _Selected(Picked):
    """`selection` is a mask."""

    selection: np.ndarray

    @property
    def places(self) -> np.ndarray:
        return np.flatnonzero(self.selection)

    @property
    def counted(self) -> str:
        return count(int(np.count_nonzero(self.selection)), "selected row")

    def verify(self) -> None:
        require_array(self.selection, np.bool_, None)


@dataclass(frozen=True, eq=False)
class KeepSelection(_Selected, RowStep):
    """Unless `keep`, the selected rows are the ones removed."""

    keep: bool = True

    @property
    def title(self) -> str:
        return f"{'Keep' if self.keep else 'Remove'} {self.counted}"

    def kept(self, table: Table, work: Work) -> np.ndarray:
        return self.mask(table) == self.keep


@dataclass(frozen=True, eq=False)
class LabelSelection(_Selected):
    """Writes `label` in the selected rows. If the column is new, the rest get `others`."""

    column: str
    label: str
    others: str = ""

    @classmethod
    def from_form(cls, form: Form) -> Self:
        if form.selection is None:
            raise InputError("No rows are selected; click their numbers in the table first.")
        existing = as_choices(each.name for each in form.table.columns if each.kind == "category")
        column = form.choice("column", "Write in", ((None, "A new column"), *existing))
        if column is not None:
            return cls(form.selection, column, form.text("label", "Label", "selected"))
        return cls(
            form.selection,
            form.text("name", "Name", unused_name("group", form.table.names)),
            form.text("label", "Label", "selected"),
            form.text("others", "Other rows", "other", "Leave it empty for gaps."),
        )

    @property
    def title(self) -> str:
        return f"Label {self.counted} {quoted(self.label)}"

    def apply(self, table: Table, work: Work) -> tuple[Table, Note]:
        rows = self.mask(table)
        if not self.label.strip():
            raise InputError("Type the label for the selected rows.")
        if self.column in table:
            column = table[self.column]
        else:
            check_new_name(self.column, table)
            column = overwritten(gap_column(self.column, "category", len(table)), ~rows, self.others)
        note = Note.of("rows_labelled", [self.column], rows=int(rows.sum()), label=self.label)
        return table.with_columns([overwritten(column, rows, self.label)]), note
