"""Weighted sums of the prepared columns, and the constant that ignores them."""

from dataclasses import dataclass

import numpy as np

from engine.core.integrity import require_array
from engine.core.work import Work
from engine.predictors.predictor import Predictor, apply_link, score_count


@dataclass(frozen=True, eq=False)
class Constant(Predictor):
    outputs: np.ndarray

    def predict(self, matrix: np.ndarray, work: Work) -> np.ndarray:
        return np.tile(self.outputs, (len(matrix), 1))

    def verify(self, width: int, outputs: int) -> None:
        require_array(self.outputs, np.float64, outputs)


@dataclass(frozen=True, eq=False)
class Linear(Predictor):
    """`weights` has a row for each prepared column and a column for each score."""

    weights: np.ndarray
    intercepts: np.ndarray
    link: str = "identity"

    def predict(self, matrix: np.ndarray, work: Work) -> np.ndarray:
        return apply_link(self.link, matrix @ self.weights + self.intercepts)

    def verify(self, width: int, outputs: int) -> None:
        scores = score_count(self.link, outputs)
        require_array(self.weights, np.float64, width, scores)
        require_array(self.intercepts, np.float64, scores)
