"""A few rows of a grid with the look of each cell, from which headers and footers are recognised."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from engine.readers.grid import Grid
from engine.tables.cells.dates import look_like_dates
from engine.tables.cells.digits import with_plain_digits
from engine.tables.cells.gaps import gap_marks
from engine.tables.cells.numbers import NUMBER_SHAPE
from engine.tables.cells.spellings import decoded, matches, trimmed
from engine.tables.cells.units import fitted_to

EMPTY, GAP, NUMBER, DATE, WORD = range(5)
MOST_COLUMNS = 120
# “March 2024” and “Q1 2024” head columns as often as they fill them.
_WHOLE_DATE = r"\d\D+\d+\D+\d|[A-Za-z]{3}.*\d\D+\d|\d[^\dQq]*[A-PR-Za-pr-z\x{100}-\x{1fff}]\D*\d|\d{4}[-/]\d"


@dataclass(frozen=True, eq=False)
class Excerpt:
    """`texts` and `looks` have a row for each of `rows`, and a column for each of the grid's first columns."""

    rows: np.ndarray
    texts: np.ndarray
    looks: np.ndarray

    @classmethod
    def of(cls, grid: Grid, rows: np.ndarray) -> "Excerpt":
        first, span = int(rows[0]), int(rows[-1] - rows[0]) + 1
        columns = [decoded(column.slice(first, span).take(rows - first)) for column in grid.columns[:MOST_COLUMNS]]
        cells = pa.concat_arrays([chunk for column in columns for chunk in column.chunks])
        texts = trimmed(cells.fill_null(""))
        plain = with_plain_digits(texts)
        date = look_like_dates(plain) & matches(plain, _WHOLE_DATE)
        number = matches(plain, fitted_to(plain, NUMBER_SHAPE) + r"|(?i:^-?inf$)|^[<>] ?\d+[.,]\d+$|^'-\d")
        tests = [~matches(texts, "."), gap_marks(texts), date, number]
        looks = np.select(tests, [EMPTY, GAP, DATE, NUMBER], WORD)
        shape = (len(columns), len(rows))
        return cls(rows, texts.to_numpy(zero_copy_only=False).reshape(shape).T, looks.reshape(shape).T)

    @property
    def filled(self) -> np.ndarray:
        return (self.looks != EMPTY).sum(axis=1)

    @property
    def reach(self) -> np.ndarray:
        """How many columns lie between each row's first and last filled cell, both included."""
        used = self.looks != EMPTY
        return used.shape[1] - used[:, ::-1].argmax(axis=1) - used.argmax(axis=1)

    def cells(self, index: int) -> list[str]:
        """The filled cells of one row."""
        return [text for text in self.texts[index] if text]

    def first_cell(self, index: int) -> str:
        return next(iter(self.cells(index)), "")
