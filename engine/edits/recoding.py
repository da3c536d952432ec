"""Steps that merge categories, put numbers into bins and fill gaps."""

import re
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core import wording
from engine.core.errors import InputError
from engine.core.integrity import require
from engine.core.notes import Note
from engine.core.settings import Setting, choices
from engine.core.wording import quoted
from engine.core.work import Work
from engine.edits.forms import MOST_LABELS_LISTED, Entry, Form
from engine.edits.step import ColumnStep, check_new_name
from engine.edits.values import overwritten, relabelled, typed_value, value_text
from engine.tables.cells.alike import alike_labels
from engine.tables.column import DAY, GAP_CODE, Column
from engine.tables.table import Table, unused_name

MOST_BINS = 100


@dataclass(frozen=True)
class _InPlace(ColumnStep):
    column: str

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.column,)

    @property
    def writes(self) -> str:
        return self.column

    @property
    def in_place(self) -> bool:
        return True


@dataclass(frozen=True)
class MergeCategories(_InPlace):
    """Each of `old` becomes the label at its place in `new`, all at once. An empty label is a gap."""

    old: tuple[str, ...]
    new: tuple[str, ...]

    @classmethod
    def from_form(cls, form: Form) -> Self:
        column = form.one_column(
            lambda each: 0 < each.level_count <= MOST_LABELS_LISTED,
            f"No column holds from 1 to {MOST_LABELS_LISTED:,} labels; "
            "change one's kind to category, or use a formula.",
        )
        suggested = tuple(alike_labels(column).items())
        help = "Labels that are given the same new label become one. An empty one becomes a gap."
        if suggested:
            help += " Those in bold are suggestions; check them."
        counts = tuple(zip(column.levels, column.label_counts().tolist(), strict=True))
        pairs = form.ask(Entry("labels", "Labels", help, "labels", suggested, counts))
        return cls(column.name, tuple(old for old, _ in pairs), tuple(new for _, new in pairs))

    @property
    def title(self) -> str:
        return f"Merge or rename categories of {quoted(self.column)}"

    def verify(self) -> None:
        require(len(self.old) == len(self.new))

    def make(self, columns: list[Column], rows: int, work: Work) -> Column:
        (column,) = columns
        if column.labels is None:
            raise InputError(f"{quoted(self.column)} holds {column.kind}s; change its kind to category first.")
        places = pc.index_in(column.labels, value_set=pa.array(self.old, column.labels.type))
        new = pa.array([label or None for label in self.new], column.labels.type).take(places)
        merged = relabelled(column, pc.if_else(places.is_valid(), new, column.labels), column.data)
        return replace(merged, style=replace(column.style, scale=self._merged_scale(column.style.scale)))

    def _merged_scale(self, scale: tuple[str, ...]) -> tuple[str, ...]:
        """The order holds as long as only neighbours are merged."""
        changes = dict(zip(self.old, self.new, strict=False))
        steps = tuple(label for label, _ in groupby(filter(None, (changes.get(each, each) for each in scale))))
        return steps if len(set(steps)) == len(steps) else ()

    def apply(self, table: Table, work: Work) -> tuple[Table, Note]:
        old = table[self.column]
        if not self.old:
            raise InputError("Type a new label beside each one to change, or choose several and merge them.")
        new, changing = self.make([old], len(table), work), set(self.old)
        rows = int(old.label_counts()[[label in changing for label in old.levels]].sum())
        note = Note.of("labels_merged", [self.column], rows=rows, before=old.level_count, after=new.level_count)
        return table.with_columns([new]), note


def _shortest(cut: float, below: float) -> float:
    """A cut in few digits that parts the same rows. One that is short already stays."""
    if float(f"{cut:.6g}") == cut:
        return cut
    rounded = (float(f"{cut / 2 + below / 2:.{digits}g}") for digits in range(1, 16))
    return next((each for each in rounded if below < each <= cut), cut)


@dataclass(frozen=True)
class BinNumbers(ColumnStep):
    """A bin holds its lower cut. The first and last are open, so that every new value has one."""

    column: str
    name: str
    method: Literal["width", "count", "cuts"]
    bins: int = 4
    cuts: tuple[float, ...] = ()

    @classmethod
    def from_form(cls, form: Form) -> Self:
        column = form.one_column(
            lambda each: each.kind == "number", "No column holds numbers; change one's kind first."
        )
        name = form.text("name", "New column", unused_name(f"{column.name} group", form.table.names))
        methods = choices(count="Equal numbers of rows", width="Equal widths", cuts="Values that I give")
        method = form.choice("method", "Cut by", methods)
        if method != "cuts":
            bins = Setting("bins", "Bins", "Fewer are made if many rows share a value.", "whole", 4, 2, MOST_BINS)
            return cls(column.name, name, method, form.ask(bins))
        typed = form.text("cuts", "New bins start at", help="Such as 18; 40; 65.")
        cuts = tuple(typed_value(each, "number") for each in re.split(r",\s|[;\s]|,$", typed) if each)
        return cls(column.name, name, method, cuts=cuts)

    @property
    def title(self) -> str:
        return f"Put {quoted(self.column)} into bins as {quoted(self.name)}"

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.column,)

    @property
    def writes(self) -> str:
        return self.name

    @property
    def labels(self) -> list[str]:
        cuts = [wording.exact(cut) for cut in self.cuts]
        between = (f"{low} to under {high}" for low, high in pairwise(cuts))
        return [f"under {cuts[0]}", *between, f"{cuts[-1]} and over"]

    @property
    def learns(self) -> bool:
        return self.method != "cuts"

    def verify(self) -> None:
        require(self.cuts and list(self.cuts) == sorted(set(self.cuts)))

    def settled(self, table: Table) -> Self:
        cuts = self.cuts or self._learn_cuts(self._numbers(table[self.column]))
        return replace(super().settled(table), cuts=tuple(sorted(set(cuts))))

    def _numbers(self, column: Column) -> Column:
        if column.kind != "number":
            raise InputError(f"Only numbers go into bins; change the kind of {quoted(self.column)} first.")
        return column

    def _learn_cuts(self, column: Column) -> tuple[float, ...]:
        if self.method == "cuts":
            raise InputError("Type the values at which a new bin starts, such as 18; 40; 65.")
        if not 2 <= self.bins <= MOST_BINS:
            raise InputError(f"Choose from 2 to {MOST_BINS} bins.")
        values, shares = column.data[~column.gaps], np.arange(1, self.bins) / self.bins
        if len(values) == 0 or values.min() == values.max():
            raise InputError(f"{quoted(self.column)} has fewer than two different values; choose another column.")
        low, high = values.min(), values.max()
        if self.method == "count":  # at values that occur, so that no bin is empty
            found = np.quantile(values, shares, method="higher")
            cuts = np.maximum(found, values[values > low].min()).tolist()
            return tuple(_shortest(cut, float(values[values < cut].max())) for cut in cuts)
        # Rounded to about a hundredth of a bin, so that the labels are both short and exact.
        decimals = 2 - int(np.floor(np.log10(high / self.bins - low / self.bins)))
        return tuple(round(float(low * (1 - share) + high * share), decimals) for share in shares)

    def make(self, columns: list[Column], rows: int, work: Work) -> Column:
        return self.cut_at(self._numbers(columns[0]), self.cuts)

    def cut_at(self, column: Column, cuts: tuple[float, ...]) -> Column:
        codes = np.where(column.gaps, GAP_CODE, np.searchsorted(cuts, column.data, side="right"))
        return Column(self.name, "category", codes.astype(np.int32), pa.array(self.labels)).take(np.arange(len(column)))

    def apply(self, table: Table, work: Work) -> tuple[Table, Note]:
        check_new_name(self.name, table)
        new = self.make([table[self.column]], len(table), work)
        bins = [f"{label} ({rows:,})" for label, rows in zip(new.levels, new.label_counts(), strict=True)]
        return table.with_columns([new]), Note.of("bins_added", [self.name], count=len(bins), bins=bins)


@dataclass(frozen=True)
class FillGaps(_InPlace):
    method: Literal["median", "mean", "commonest", "value"]
    value: str = ""

    @classmethod
    def from_form(cls, form: Form) -> Self:
        column = form.one_column(lambda each: each.gap_count, "This table has no gaps, so there is nothing to fill.")
        methods = choices(median="The median", mean="The mean") if column.continuous else ()
        methods += choices(commonest="The commonest value", value="A value that I give")
        help = "Models cope with gaps themselves. Fill them if you know better."
        method = form.choice("method", "Fill with", methods, help=help)
        return cls(column.name, method, form.text("value", "Value") if method == "value" else "")

    @property
    def title(self) -> str:
        return f"Fill the gaps in {quoted(self.column)} with {quoted(self.value) if self.value else self.method}"

    @property
    def learns(self) -> bool:
        return self.method != "value"

    def settled(self, table: Table) -> Self:
        return replace(super().settled(table), value=self.value.strip() or self._learn(table[self.column]))

    def _learn(self, column: Column) -> str:
        if self.method == "value":
            raise InputError("Type the value to put in the gaps.")
        filled = np.flatnonzero(~column.gaps)
        if len(filled) == 0:
            raise InputError(f"{quoted(self.column)} is empty, so it has no {self.method} value; type one instead.")
        if self.method == "commonest":
            _, first, counts = np.unique(column.data[filled], return_index=True, return_counts=True)
            return column.text_at(filled[first[counts.argmax()]])
        if not column.continuous:
            raise InputError(f"{quoted(self.column)} holds labels, which have no {self.method}; use the commonest.")
        middle = float((np.median if self.method == "median" else np.mean)(column.data[filled]))
        if column.kind == "number":
            return wording.exact(float(f"{middle:.15g}"))
        unit = 1 if (column.data[filled] % DAY).any() else DAY
        return value_text(middle // unit * unit, "date")

    def make(self, columns: list[Column], rows: int, work: Work) -> Column:
        return overwritten(columns[0], columns[0].gaps, self.value)

    def apply(self, table: Table, work: Work) -> tuple[Table, Note]:
        old = table[self.column]
        changed = table.with_columns([self.make([old], len(table), work)])
        note = Note.of("gaps_filled_with_value", [self.column], gaps=old.gap_count, value=self.value)
        return replace(changed, notes=table.notes), note
