"""A distribution for each class: one normal one, or one for each input as in naive Bayes."""

from dataclasses import dataclass

import numpy as np

from engine.core.integrity import require, require_array
from engine.core.work import Work, blocks
from engine.predictors.predictor import Predictor, apply_link


@dataclass(frozen=True, eq=False)
class Gaussians(Predictor):
    """`(x - means[k]) @ whiteners[k]` has unit covariance; `offsets[k]` is log prior less half the log determinant."""

    means: np.ndarray
    whiteners: np.ndarray
    offsets: np.ndarray

    @property
    def seconds_per_row(self) -> float:
        return 3e-9 * self.means.size + 6e-11 * self.whiteners.size

    def predict(self, matrix: np.ndarray, work: Work) -> np.ndarray:
        scores = np.empty((len(matrix), len(self.means)))
        for place, (mean, whitener) in enumerate(zip(self.means, self.whiteners, strict=True)):
            work.check()
            whitened = (matrix - mean) @ whitener
            scores[:, place] = self.offsets[place] - np.einsum("ij,ij->i", whitened, whitened) / 2
        return apply_link("softmax", scores)

    def verify(self, width: int, outputs: int) -> None:
        require_array(self.means, np.float64, outputs, width)
        require_array(self.whiteners, np.float64, outputs, width, width)
        require_array(self.offsets, np.float64, outputs)


ROWS_PER_BLOCK = 8_192


@dataclass(frozen=True, eq=False)
class NaiveBayes(Predictor):
    """The numbers come first among the columns, then the categories, which have `slot_counts` slots each.

    Every table has a row for each class: `means` and `spreads` (standard deviations) a column for each number, and
    `log_shares` one for each slot of each category in turn. A gap counts for no class, nor does a number whose
    spreads are 0.
    """

    log_priors: np.ndarray
    means: np.ndarray
    spreads: np.ndarray
    slot_counts: np.ndarray
    log_shares: np.ndarray

    def log_shares_of(self, category: int) -> np.ndarray:
        first = int(self.slot_counts[:category].sum())
        return self.log_shares[:, first : first + self.slot_counts[category]]

    @property
    def seconds_per_row(self) -> float:
        return 3e-9 * (self.means.size + len(self.log_priors) * len(self.slot_counts))

    def predict(self, matrix: np.ndarray, work: Work) -> np.ndarray:
        scores = np.tile(self.log_priors[:, None], len(matrix))
        numbers = self.means.shape[1]
        for rows in blocks(len(matrix), ROWS_PER_BLOCK):
            for column in np.flatnonzero(self.spreads.all(axis=0)):
                work.check()
                values, spreads = matrix[rows, column], self.spreads[:, column, None]
                surprise = values - self.means[:, column, None]
                surprise /= spreads
                surprise *= surprise
                surprise += 2 * np.log(spreads)
                surprise[:, np.isnan(values)] = 0
                scores[:, rows] -= surprise / 2
        for category, count in enumerate(self.slot_counts):
            work.check()
            slots = matrix[:, numbers + category]
            known = (slots >= 0) & (slots < count)
            scores += self.log_shares_of(category)[:, np.where(known, slots, 0).astype(np.int64)] * known
        return apply_link("softmax", np.ascontiguousarray(scores.T))

    def verify(self, width: int, outputs: int) -> None:
        require_array(self.log_priors, np.float64, outputs)
        require_array(self.slot_counts, np.int32, None)
        require((self.slot_counts > 0).all())
        for table in (self.means, self.spreads):
            require_array(table, np.float64, outputs, width - len(self.slot_counts))
        require((self.spreads >= 0).all())
        require_array(self.log_shares, np.float64, outputs, int(self.slot_counts.sum()))
