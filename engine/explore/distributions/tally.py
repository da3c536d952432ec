"""A column as its different values and how often each occurs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core import wording
from engine.core.charts import Members
from engine.tables.column import Column


@dataclass(frozen=True, eq=False)
class Tally:
    """`values` rise, and gaps are not counted. For a column of labels, the values are their codes."""

    column: Column
    values: np.ndarray
    counts: np.ndarray
    counted: np.ndarray | None = None

    @classmethod
    def of(cls, column: Column, members: np.ndarray | bool = True) -> "Tally":
        counted = ~column.gaps & members
        values, counts = np.unique(column.data[counted], return_counts=True)
        return cls(column, values, counts, counted)

    def members(self, first: int = 0) -> Members:
        """The rows behind a mark for each value, where those marks are numbered from `first`."""
        rows = np.flatnonzero(~self.column.gaps if self.counted is None else self.counted)
        marks = np.repeat(np.arange(first, first + len(self.values)), self.counts)
        return Members(rows[np.argsort(self.column.data[rows])], marks)

    @cached_property
    def rows(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def shares(self) -> np.ndarray:
        return self.counts / self.rows

    @cached_property
    def cumulative(self) -> np.ndarray:
        """The share of rows at or below each value."""
        return np.cumsum(self.counts) / self.rows

    def name_of(self, value: float) -> str:
        if not self.column.continuous:
            return self.column.levels[int(value)]
        return wording.date(value) if self.column.kind == "date" else wording.exact(value)

    def named_shares(self) -> dict[str, float]:
        return dict(zip(map(self.name_of, self.values), self.shares.tolist(), strict=True))

    def of_outcomes(self) -> "Tally":
        """Where every row is 0, or every row is 1, the other is still an outcome: one that was never seen."""
        if len(self.values) > 1:
            return self
        outcomes = np.array([0.0, 1.0])
        return Tally(self.column, outcomes, (outcomes == self.values[0]) * self.rows)

    def quantile(self, shares: np.ndarray) -> np.ndarray:
        """The lowest values with at least these shares of the rows at or below them."""
        return self.values[np.searchsorted(self.cumulative, shares)]

    def average(self, terms: np.ndarray) -> float:
        """The mean over the rows of something known for each value."""
        return float((self.shares * terms).sum())

    def mean_and_spread(self, terms: np.ndarray) -> tuple[float, float]:
        """With divisor N, and scaled so that no square overflows."""
        mean = self.average(terms)
        size = float(np.abs(terms - mean).max()) or 1.0
        return mean, size * self.average(((terms - mean) / size) ** 2) ** 0.5
