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


@dataclass(frozen=True, eq=False)
class Grid:
    """Columns of equal length, null where a cell is empty or only spaces. Rows are numbered as in a spreadsheet.

    `lengths` is how many cells each row had before it was padded. A `partial` grid holds only the first rows.
    `units` are those that a workbook's formats show, by column.
    """

    columns: list[pa.ChunkedArray]
    lengths: np.ndarray
    separator: str = ""
    notes: tuple[Note, ...] = ()
    encoding: str = ""
    sheet: str = ""
    sheets: tuple[str, ...] = ()
    partial: bool = False
    units: Mapping[int, str] = field(default_factory=dict)

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[str]], **fields: Any) -> Self:
        lengths = np.array([len(row) for row in rows], np.int32)
        limits.check_shape(len(rows), int(lengths.max(initial=0)), int(lengths.sum()))
        columns = (
            [cell if cell.strip(BLANKS) else None for cell in cells] for cells in zip_longest(*rows, fillvalue="")
        )
        return cls([pa.chunked_array([cells], pa.string()) for cells in columns], lengths, **fields)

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

    def row(self, index: int) -> list[str]:
        """The cells of one row without outer spaces."""
        return [(column[index].as_py() or "").strip(BLANKS) for column in self.columns]

    def line(self, index: int) -> str:
        """One row as an example in a note."""
        return ", ".join(filter(None, self.row(index)))
