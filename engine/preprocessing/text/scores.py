"""A text as numbers: the scores that a sum of weights over its terms gives it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from scipy import sparse

from engine.core.integrity import require, require_array
from engine.core.work import Work, blocks
from engine.preprocessing.text.corpus import Counter

TEXTS_AT_ONCE = 20_000


@dataclass(frozen=True, eq=False)
class Steps:
    """Scores up to each of the `cuts`, and those past the last, become one of the `values`."""

    cuts: np.ndarray
    values: np.ndarray

    def of(self, scores: np.ndarray) -> np.ndarray:
        return self.values[np.searchsorted(self.cuts, scores)]


@dataclass(frozen=True, eq=False)
class WordScores:
    """`weights[term, score]` apply to TF-IDF. There is one score, or one for each of the `classes` that it names.

    A score is in standard deviations of the answer. `correlations` are those of each with its answer, on rows that it
    had not seen. Trees get the scores in `steps`.
    """

    source: int
    terms: pa.Array
    rarities: np.ndarray
    weights: np.ndarray
    intercepts: np.ndarray
    classes: np.ndarray
    correlations: np.ndarray
    steps: tuple[Steps, ...] = ()

    @property
    def width(self) -> int:
        return len(self.intercepts)

    @cached_property
    def counter(self) -> Counter:
        return Counter(self.terms)

    def sums(self, keys: np.ndarray, work: Work) -> np.ndarray:
        if not len(self.terms):
            return np.tile(self.intercepts, (len(keys), 1))
        sums = np.empty((len(keys), self.width))
        for block in blocks(len(keys), TEXTS_AT_ONCE):
            distinct, places = np.unique(keys[block], return_inverse=True)
            sums[block] = (tf_idf(self.counter.counts(distinct, work.quiet()), self.rarities) @ self.weights)[places]
        return sums + self.intercepts

    def stepped(self, sums: np.ndarray) -> np.ndarray:
        return np.column_stack([each.of(sums[:, at]) for at, each in enumerate(self.steps)]) if self.steps else sums

    def of(self, keys: np.ndarray) -> np.ndarray:
        return self.stepped(self.sums(keys, Work()))

    def verify(self) -> None:
        require_array(self.intercepts, np.float64, None)
        require_array(self.rarities, np.float64, len(self.terms))
        require_array(self.weights, np.float64, len(self.terms), self.width)
        require_array(self.correlations, np.float64, self.width)
        require_array(self.classes, np.int64, self.width if self.width > 1 else 0)
        require(self.width and not self.terms.null_count and (self.rarities > 0).all() and (self.classes >= 0).all())
        require(len(self.steps) in (0, self.width))
        for each in self.steps:
            require_array(each.cuts, np.float64, None)
            require_array(each.values, np.float64, len(each.cuts) + 1)


def tf_idf(counts: sparse.csr_array, rarities: np.ndarray) -> sparse.csr_array:
    """Rows of length 1, in which a repeated term counts by its logarithm."""
    values = (1 + np.log(counts.data, dtype=np.float64)) * rarities[counts.indices]
    squares = sparse.csr_array((values**2, counts.indices, counts.indptr), counts.shape)
    values /= np.repeat(np.sqrt(squares @ np.ones(counts.shape[1])), np.diff(counts.indptr))
    return sparse.csr_array((values, counts.indices, counts.indptr), counts.shape)
