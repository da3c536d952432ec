"""A sheet of text cells, before anything is known about the table in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from typing import Any, Self

import numpy as np
import pyarrow as pa

from engine.core.notes import Note
from engine.readers import limits
from engine.tables.cells.spellings import BLANKS, mask
from engine.tables.column import Kind


@dataclass(frozen=True)
class Declared:
    """What a file says of a column. Numbers have a decimal dot. `levels` are in order, and a scale if `ordered`."""

    kind: Kind | None = None
    description: str = ""
    levels: tuple[str, ...] = ()
    ordered: bool = False
    unit: str = ""


UNDECLARED = Declared()


@dataclass(frozen=True, eq=False)
class Draw:
    """For each row, its place in the file and its random key. `skipped` is how many rows of the file are not there."""

    places: np.ndarray
    keys: np.ndarray
    skipped: int = 0

    @classmethod
    def of_all(cls, rows: int, seed: int) -> Self:
        return cls(np.arange(rows), np.random.default_rng(seed).random(rows))


@dataclass(frozen=True, eq=False)
class Grid:
    """Columns of equal length, null where a cell is empty or only spaces. Rows are numbered as in a spreadsheet.

    A column holds strings, or is coded as `spellings` describes.

    `lengths` is how many cells each row had before it was padded. A `partial` grid holds only the first rows. In a
    `tidy` one the first row holds the names and every other is data. `form` names the type of file, unless it is
    delimited text. `sheets` are the file's parts that could be read, and `sample` is as in `Decoded`. With a
    `draw`, the grid has only the first rows of the file and those that a random sample may take.
    """

    columns: list[pa.ChunkedArray]
    lengths: np.ndarray
    separator: str = ""
    notes: tuple[Note, ...] = ()
    form: str = ""
    encoding: str = ""
    sample: bytes = b""
    sheet: str = ""
    sheets: tuple[str, ...] = ()
    partial: bool = False
    tidy: bool = False
    true_numbers: bool = False
    declared: Mapping[int, Declared] = field(default_factory=dict)
    draw: Draw | None = None

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[str]], **fields: Any) -> Self:
        lengths = np.array([len(row) for row in rows], np.int32)
        limits.check_shape(len(rows), int(lengths.max(initial=0)), int(lengths.sum()))
        limits.check_cell(max((max(map(len, row), default=0) for row in rows), default=0))
        columns = (
            [cell if cell.strip(BLANKS) else None for cell in cells] for cells in zip_longest(*rows, fillvalue="")
        )
        return cls([pa.chunked_array([cells], pa.string()) for cells in columns], lengths, **fields)

    @classmethod
    def of_columns(cls, columns: Sequence[tuple[str, pa.ChunkedArray, Declared]], **fields: Any) -> Self:
        """A tidy grid, from each column's name and cells."""
        cells = [
            pa.chunked_array([pa.array([name.strip(BLANKS) or None], pa.string()), *texts.chunks], pa.string())
            for name, texts, _ in columns
        ]
        lengths = np.full(len(cells[0]) if cells else 0, len(cells), np.int32)
        return cls(cells, lengths, tidy=True, declared=dict(enumerate(each for *_, each in columns)), **fields)

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def filled(self) -> np.ndarray:
        """How many cells of each row hold something."""
        counts = np.full(len(self), len(self.columns), np.int32)
        for column in self.columns:
            if column.null_count:
                counts -= mask(column.is_null())
        return counts

    def number(self, index: int) -> int:
        """That of a row in the file, from 1."""
        return int(index if self.draw is None else self.draw.places[index]) + 1

    def row(self, index: int) -> list[str]:
        """The cells of one row without outer spaces."""
        return [(column[index].as_py() or "").strip(BLANKS) for column in self.columns]

    def line(self, index: int) -> str:
        """One row as an example in a note."""
        return ", ".join(filter(None, self.row(index)))
