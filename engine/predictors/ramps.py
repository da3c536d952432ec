"""Straight pieces of columns, which level off at both ends. A weighted sum of them bends, and never runs away."""

from dataclasses import dataclass

import numpy as np

from engine.core.integrity import require, require_array, require_within


@dataclass(frozen=True, eq=False)
class Ramps:
    """Each rises from 0 where its column is at `lows` to 1 at `highs`, and takes its entry of `fills` for a gap.

    `weights` has a row for each ramp and a column for each score.
    """

    columns: np.ndarray
    lows: np.ndarray
    highs: np.ndarray
    fills: np.ndarray
    weights: np.ndarray

    def heights(self, matrix: np.ndarray) -> np.ndarray:
        heights = (matrix[:, self.columns].clip(self.lows, self.highs) - self.lows) / (self.highs - self.lows)
        return np.where(np.isnan(heights), self.fills, heights)

    def scores(self, matrix: np.ndarray) -> np.ndarray:
        return self.heights(matrix) @ self.weights

    def verify(self, width: int, scores: int) -> None:
        require_array(self.columns, np.int64, None)
        require_within(self.columns, 0, width)
        for each in (self.lows, self.highs, self.fills):
            require_array(each, np.float64, len(self.columns))
        require_array(self.weights, np.float64, len(self.columns), scores)
        require((self.lows < self.highs).all())
