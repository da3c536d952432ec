"""A column as its different values and how often each occurs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine import wording
from engine.tables.column import Column


@dataclass(frozen=True, eq=False)
class Tally:
    """`values` rise, and gaps are not counted. For a column of labels, the values are their codes."""

    column: Column
    values: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, column: Column, members: np.ndarray | bool = True) -> "Tally":
        return cls(column, *np.unique(column.data[~column.gaps & members], return_counts=True))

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
