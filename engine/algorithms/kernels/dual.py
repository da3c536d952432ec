"""The one problem behind every margin, in classification and in regression."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Dual:
    """Maximise targets'm - epsilon |m|_1 - m'Km / 2 over multipliers m from `low` to `high` that sum to zero.

    K is the kernel between the rows. A row's decision is its entry of Km, plus an intercept.
    """

    rows: np.ndarray
    targets: np.ndarray
    low: np.ndarray
    high: np.ndarray
    epsilon: float = 0.0

    @classmethod
    def of_sides(cls, rows: np.ndarray, second: np.ndarray, limits: np.ndarray) -> "Dual":
        """`second` marks the rows whose decisions should be above zero."""
        return cls(rows, np.where(second, 1.0, -1.0), np.where(second, 0.0, -limits), np.where(second, limits, 0.0))

    def take(self, which: np.ndarray) -> "Dual":
        return Dual(self.rows[which], self.targets[which], self.low[which], self.high[which], self.epsilon)


@dataclass(frozen=True, eq=False)
class Solution:
    """`steepness` is the length of the weights in the kernel's space: the margin is 2 / steepness wide.

    Only a linear kernel has `weights`. They are more exact than those which its multipliers would give.
    """

    multipliers: np.ndarray
    intercept: float
    steepness: float
    converged: bool
    weights: np.ndarray | None = None
