"""A model's input columns, and their raw matrix.

That has one float64 column per input: numbers and dates as they are, and for a category the label's place in
`Input.levels`, `UNSEEN`, or a new mix of choices. Free text stands as its key (see `text.corpus`). A gap is NaN.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from engine.core import wording
from engine.preprocessing.labels import FIRST_MIX, choice_masks
from engine.preprocessing.text.corpus import Corpus, read_texts, text_of
from engine.tables.cells.words import NONE_CHOSEN
from engine.tables.column import GAP_CODE, Column, Kind, Style
from engine.tables.meanings.choices import choices_of


@dataclass(frozen=True)
class Input:
    """`choices` are those that its labels list. `span` is a number's least and greatest value in training."""

    name: str
    kind: Kind
    levels: tuple[str, ...]
    style: Style
    choices: tuple[str, ...] = ()
    span: tuple[float, float] | None = field(default=None, compare=False)

    @classmethod
    def of(cls, column: Column) -> "Input":
        if column.kind == "text":
            return cls(column.name, "text", (), column.style)
        return cls(column.name, column.kind, column.levels, column.style, choices_of(column), span_of(column))

    @cached_property
    def masks(self) -> np.ndarray:
        """For each label, the sum of the bits of its choices."""
        return choice_masks(self.choices, self.style.separator, self.levels)[0]

    @property
    def continuous(self) -> bool:
        return self.kind in ("number", "date")

    @cached_property
    def memo(self) -> dict[bytes, Any]:
        """What has been learned from this input, and may be asked for again."""
        return {}

    @cached_property
    def _corpora(self) -> set[Corpus]:
        return set()

    def keys_of(self, texts: Column) -> np.ndarray:
        """The raw values of any texts, which stay known for as long as this input lives."""
        keys, corpora = read_texts(texts)
        self._corpora.update(corpora)
        return keys

    @property
    def years(self) -> bool:
        if self.span is None:
            return wording.names_years(self.name)
        return not self.style.unit and wording.are_years(*self.span, self.name)

    def show(self, value: float) -> str:
        """A raw value in the user's terms."""
        if np.isnan(value):
            return "a gap"
        if self.kind == "text":
            return wording.quoted(text_of(value))
        if self.kind == "category":
            return self.label(value)
        return wording.date(round(value)) if self.kind == "date" else wording.number(value, year=self.years)

    def label(self, value: float) -> str:
        if self.kind == "text":
            return text_of(value)
        if value > FIRST_MIX:
            return self.levels[int(value)]
        chosen = (choice for bit, choice in enumerate(self.choices) if int(FIRST_MIX - value) >> bit & 1)
        return self.style.separator.join(chosen) or NONE_CHOSEN


def as_labels(column: Column) -> Column:
    """For text that is to count by its whole cells, not by its words."""
    return replace(column, kind="category") if column.kind == "text" else column


def span_of(column: Column) -> tuple[float, float] | None:
    if column.kind != "number" or column.gap_count == len(column):
        return None
    return float(np.fmin.reduce(column.data)), float(np.fmax.reduce(column.data))


@dataclass(frozen=True, eq=False)
class RawColumns:
    """Stands for a raw matrix without the memory for one. `raw[:, place]` makes a column, and `np.asarray` them all.

    Each of `values` holds raw values or a category's codes. Only its `rows` count, if they are given.
    """

    values: tuple[np.ndarray, ...]
    length: int
    rows: np.ndarray | None = None

    @classmethod
    def of(cls, columns: Sequence[Column], rows: int) -> "RawColumns":
        """From the very columns that the inputs were made from."""
        return cls(tuple(read_texts(each)[0] if each.kind == "text" else each.data for each in columns), rows)

    def __len__(self) -> int:
        return self.length

    @property
    def shape(self) -> tuple[int, int]:
        return self.length, len(self.values)

    def __getitem__(self, index: tuple[slice, int]) -> np.ndarray:
        values = self.values[index[1]][index[0] if self.rows is None else self.rows[index[0]]]
        return values if values.dtype.kind == "f" else np.where(values == GAP_CODE, np.nan, values)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        raw = np.empty(self.shape, dtype, order="F")
        for place in range(len(self.values)):
            raw[:, place] = self[:, place]
        return raw

    def take(self, rows: np.ndarray) -> "RawColumns":
        return RawColumns(self.values, len(rows), rows if self.rows is None else self.rows[rows])

    def changed(self, columns: Mapping[int, np.ndarray]) -> "RawColumns":
        """With other raw values at these places, before any rows are taken."""
        assert self.rows is None or not columns
        return replace(self, values=tuple(columns.get(place, own) for place, own in enumerate(self.values)))


# For what reads one column at a time.
Raw = np.ndarray | RawColumns


def raw_matrix(columns: Sequence[Column], rows: int) -> np.ndarray:
    return np.asarray(RawColumns.of(columns, rows))


def take_rows(raw: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """These rows, still stored column by column."""
    return np.take(raw.T, rows, axis=1).T
