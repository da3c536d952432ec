"""Straight pieces of columns, which level off at both ends. A weighted sum of them bends, and never runs away."""

from dataclasses import dataclass

import numpy as np

from engine.core.integrity import require, require_array, require_within
from engine.core.work import Work, blocks
from engine.predictors.predictor import Predictor

CELLS_PER_BLOCK = 100_000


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


@dataclass(frozen=True, eq=False)
class Reshaped(Predictor):
    """A predictor of new columns. Each is its entry of `offsets` plus a run of weighted ramps, from its `starts`."""

    ramps: Ramps
    starts: np.ndarray
    offsets: np.ndarray
    predictor: Predictor

    @property
    def holds_training_rows(self) -> bool:
        return self.predictor.holds_training_rows

    @property
    def seconds_per_row(self) -> float:
        return self.predictor.seconds_per_row + 8e-9 * len(self.ramps.columns)

    @property
    def runs(self) -> list[slice]:
        return list(map(slice, self.starts, [*self.starts[1:], len(self.ramps.columns)]))

    def columns(self, matrix: np.ndarray, work: Work) -> np.ndarray:
        new = np.empty((len(matrix), len(self.starts)), order="F")
        for rows in blocks(len(matrix), CELLS_PER_BLOCK // len(self.ramps.columns)):
            work.check()
            weighted = self.ramps.heights(matrix[rows]) * self.ramps.weights[:, 0]
            new[rows] = np.add.reduceat(weighted, self.starts, axis=1) + self.offsets
        return new

    def predict(self, matrix: np.ndarray, work: Work) -> np.ndarray:
        return self.predictor.predict(self.columns(matrix, work), work)

    def verify(self, width: int, outputs: int) -> None:
        self.ramps.verify(width, 1)
        require_array(self.starts, np.int64, None)
        require_array(self.offsets, np.float64, len(self.starts))
        require(len(self.starts) and self.starts[0] == 0 and all(run.start < run.stop for run in self.runs))
        self.predictor.verify(len(self.starts), outputs)
