"""Stored rows or clusters' centres, whose nearest answer for a new row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.integrity import require, require_array, require_within
from engine.core.work import Work, blocks
from engine.predictors.nearest import NearestSearch
from engine.predictors.predictor import Predictor

TIE_BREAK = 1e-9
VOTES_PER_BLOCK = 1_000_000


def vote_weights(distances: np.ndarray, by_distance: bool) -> np.ndarray:
    """From squared distances, nearest first. By distance, a row identical to the query outweighs all others."""
    if not by_distance:
        return np.ones(distances.shape)
    identical = distances == 0
    return np.where(identical[:, :1], identical, np.where(identical, 1, distances) ** -0.5)


@dataclass(frozen=True, eq=False)
class Neighbours(Predictor):
    """`class_weights` scales each class's votes, and is empty in regression."""

    rows: np.ndarray
    answers: np.ndarray
    count: int
    by_distance: bool
    class_weights: np.ndarray

    @property
    def holds_training_rows(self) -> bool:
        return True

    @property
    def seconds_per_row(self) -> float:
        return 2.5e-7 * self.count + 1e-9 * len(self.rows) + 4e-11 * self.rows.size

    @cached_property
    def search(self) -> NearestSearch:
        return NearestSearch(self.rows)

    def predict(self, matrix: np.ndarray, work: Work) -> np.ndarray:
        outputs = np.empty((len(matrix), max(len(self.class_weights), 1)))
        for rows in blocks(len(matrix), VOTES_PER_BLOCK // self.count):
            part = work.part(rows.start / len(matrix), rows.stop / len(matrix))
            outputs[rows] = self.vote(*self.search.find(matrix[rows], self.count, part))
        return outputs

    def vote(self, indices: np.ndarray, distances: np.ndarray) -> np.ndarray:
        """From each row's `count` nearest, nearest first."""
        weights = vote_weights(distances, self.by_distance)
        answers = self.answers[indices]
        if len(self.class_weights) == 0:
            return np.average(answers, axis=1, weights=weights, keepdims=True)
        classes = answers.astype(np.int64)
        weights *= self.class_weights[classes]
        weights /= weights.sum(axis=1, keepdims=True)
        cells = (classes + len(self.class_weights) * np.arange(len(indices))[:, None]).ravel()
        nudges = np.zeros(len(indices) * len(self.class_weights))
        np.maximum.at(nudges, cells, np.tile(TIE_BREAK * (1 - np.arange(self.count) / self.count), len(indices)))
        # A tied vote goes to the class with the nearest row, and the probabilities agree with that choice.
        votes = (np.bincount(cells, weights.ravel(), len(nudges)) + nudges).reshape(-1, len(self.class_weights))
        return votes / votes.sum(axis=1, keepdims=True)

    def verify(self, width: int, outputs: int) -> None:
        require_array(self.rows, np.float64, None, width)
        require_array(self.answers, np.float64, len(self.rows))
        require_array(self.class_weights, np.float64, outputs if outputs > 1 else 0)
        require(1 <= self.count <= len(self.rows) and (self.class_weights > 0).all())
        if outputs > 1:
            require_within(self.answers, 0, outputs)


@dataclass(frozen=True, eq=False)
class Centres(Predictor):
    centres: np.ndarray

    def predict(self, matrix: np.ndarray, work: Work) -> np.ndarray:
        # Measured from the middle, so that large offsets such as dates do not round the differences away.
        middle = self.centres.mean(axis=0)
        around = self.centres - middle
        nearness = matrix @ around.T - (middle @ around.T + (around**2).sum(axis=1) / 2)
        return np.eye(len(around))[nearness.argmax(axis=1)]

    def verify(self, width: int, outputs: int) -> None:
        require_array(self.centres, np.float64, outputs, width)
