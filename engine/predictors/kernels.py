"""Weighted sums of a row's likeness to stored rows, and the one-vs-one decisions that they make."""

from dataclasses import dataclass
from itertools import combinations
from math import factorial
from typing import Literal

import numpy as np
from scipy.special import softmax

from engine.core.compiled import lean_kernel
from engine.core.integrity import require, require_array, require_within
from engine.core.work import Work, blocks
from engine.predictors.linear import Linear
from engine.predictors.predictor import Predictor

# A tile of likenesses stays in the processor's cache while it is made and used.
TILE_ROWS, TILE_CENTRES = 192, 512
CELLS_PER_BLOCK = 2_000_000
# Lower exponents change no sum, and lead to numbers so small that arithmetic on them is slow.
LOWEST_EXPONENT = -100.0
HIGHEST_POWER = 10
# Adding this to a float64 leaves the nearest whole number in its lowest bits.
ROUNDER = 1.5 * 2**52
LOG_2 = float(np.log(2))
# The series of e^x, highest term first. It is exact to float64 for x within half of log 2 from zero.
SERIES = tuple(1 / factorial(term) for term in range(12, -1, -1))


@dataclass(frozen=True)
class Kernel:
    """The likeness of rows x and z: x'z, (gamma x'z + 1) ^ power, or exp(-gamma |x - z|^2)."""

    name: Literal["linear", "polynomial", "rbf"]
    gamma: float = 1.0
    power: int = 1

    def own(self, rows: np.ndarray) -> np.ndarray:
        """Each row's likeness to itself."""
        if self.name == "rbf":
            return np.ones(len(rows))
        return _squares(rows) if self.name == "linear" else (self.gamma * _squares(rows) + 1) ** self.power

    def between(self, rows: np.ndarray, centres: np.ndarray, work: Work, dtype: type = np.float64) -> np.ndarray:
        left, right = self._factors(rows, centres)
        likeness: np.ndarray = np.empty((len(rows), len(centres)), dtype)

        def fill(down: slice) -> None:
            for across in blocks(len(centres), TILE_CENTRES):
                work.check()
                likeness[down, across] = self._from_products(left[down] @ right[across].T)

        work.quiet().map(fill, blocks(len(rows), TILE_ROWS))
        return likeness

    def sums(self, rows: np.ndarray, centres: np.ndarray, weights: np.ndarray, work: Work) -> np.ndarray:
        """`between(rows, centres) @ weights`, without ever holding the first."""
        sums = np.zeros((len(rows), *weights.shape[1:]))
        if len(centres) == 0:
            return sums
        left, right = self._factors(rows, centres)

        def add(down: slice) -> None:
            for across in blocks(len(centres), TILE_CENTRES):
                work.check()
                with np.errstate(over="ignore", invalid="ignore"):  # the caller sees what is not finite
                    sums[down] += self._from_products(left[down] @ right[across].T) @ weights[across]

        work.map(add, blocks(len(rows), TILE_ROWS))
        return sums

    def _factors(self, rows: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Two matrices whose product is all of the kernel but its power or exponential."""
        if self.name == "linear":
            return rows, centres
        ones, more_ones = np.ones(len(rows)), np.ones(len(centres))
        if self.name == "polynomial":
            return np.column_stack([rows, ones]), np.column_stack([self.gamma * centres, more_ones])
        middle = centres.mean(axis=0)  # far from zero, a difference of squares would lose the distance
        rows, centres = rows - middle, centres - middle
        right = np.column_stack([2 * centres, -more_ones, -_squares(centres)])
        return np.column_stack([rows, _squares(rows), ones]), self.gamma * right

    def _from_products(self, products: np.ndarray) -> np.ndarray:
        if self.name == "rbf":
            exponentiate(flat := products.ravel())
            return flat.reshape(products.shape)
        powers = products
        for _ in range(self.power - 1):
            powers = powers * products
        return powers


@lean_kernel
def exponentiate(values: np.ndarray) -> None:
    """e^x in place, for x held between the lowest exponent and 0. Unlike numpy's, it vectorises on most processors."""
    for place in range(len(values)):
        exponent = LOWEST_EXPONENT if values[place] < LOWEST_EXPONENT else values[place]
        exponent = 0.0 if exponent > 0 else exponent
        rounded = np.float64(exponent * (1 / LOG_2) + ROUNDER)
        rest, total = exponent - (rounded - ROUNDER) * LOG_2, 0.0
        for term in SERIES:
            total = total * rest + term
        values[place] = total * np.int64((rounded.view(np.int64) + 1023) << 52).view(np.float64)


def _squares(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows)


def class_pairs(classes: int) -> list[tuple[int, int]]:
    """In the order of a machine's decisions. A decision above zero favours the second of its pair."""
    return list(combinations(range(classes), 2))


def contests(classes: int) -> np.ndarray:
    """For each class, the places in `class_pairs` of its pairs with the others, in their order."""
    places = np.zeros((classes, classes), np.int64)
    places[np.triu_indices(classes, 1)] = np.arange(classes * (classes - 1) // 2)
    return (places + places.T)[~np.eye(classes, dtype=bool)].reshape(classes, classes - 1)


@dataclass(frozen=True, eq=False)
class KernelMachine(Predictor):
    """It makes a decision for each pair of classes, or a single one that is the predicted number.

    `centres` are grouped by class, `group_sizes` to each; a number has one group. `weights` has a row for each centre
    and a column for each pair that its class is in. Under a linear kernel there are no centres, and `weights` has a
    row for each prepared column and a column for each decision.

    A class's standing is its worst decision, and the probabilities are the softmax of `sharpness` times the standings.
    After a fit that weighed the classes, `offsets` are added to those, to bring back the real base rate.
    """

    kernel: Kernel
    centres: np.ndarray
    group_sizes: np.ndarray
    weights: np.ndarray
    intercepts: np.ndarray
    sharpness: float = 1.0
    offsets: np.ndarray | None = None

    @classmethod
    def of_log_odds(cls, odds: Linear, sharpness: float, offsets: np.ndarray | None = None) -> "KernelMachine":
        """The two-class machine whose `plainest` form is `odds`."""
        centres, sizes, slope = np.empty((0, len(odds.weights))), np.zeros(2, np.int64), 2 * sharpness
        intercepts = odds.intercepts - (0 if offsets is None else np.diff(offsets))
        return cls(Kernel("linear"), centres, sizes, odds.weights / slope, intercepts / slope, sharpness, offsets)

    def plainest(self) -> Predictor:
        """A linear kernel's single decision is an ordinary weighted sum."""
        if self.kernel.name != "linear" or len(self.intercepts) > 1:
            return self
        if len(self.group_sizes) == 1:
            return Linear(self.weights, self.intercepts)
        slope, shift = 2 * self.sharpness, 0 if self.offsets is None else np.diff(self.offsets)
        return Linear(slope * self.weights, slope * self.intercepts + shift, "sigmoid")

    @property
    def holds_training_rows(self) -> bool:
        return len(self.centres) > 0

    @property
    def seconds_per_row(self) -> float:
        return 4e-9 * len(self.centres) + 6e-11 * (self.centres.size + self.weights.size) + 2e-8 * len(self.intercepts)

    def decisions(self, matrix: np.ndarray, work: Work) -> np.ndarray:
        if self.kernel.name == "linear":
            return matrix @ self.weights + self.intercepts
        decisions = np.repeat(self.intercepts[:, None], len(matrix), axis=1)
        groups, ends = len(self.group_sizes), np.cumsum(self.group_sizes)
        for group, places in enumerate(contests(groups) if groups > 1 else [[0]]):
            own = slice(ends[group] - self.group_sizes[group], ends[group])
            decisions[places] += self.kernel.sums(matrix, self.centres[own], self.weights[own], work.quiet()).T
        return decisions.T

    def standings(self, matrix: np.ndarray, work: Work) -> np.ndarray:
        """Only a class that wins all its pairs stands above zero."""
        decisions, classes = self.decisions(matrix, work).T, len(self.group_sizes)
        standings = np.empty((classes, len(matrix)))
        for code, places in enumerate(contests(classes)):
            as_second = decisions[places[:code]].min(axis=0, initial=np.inf)
            standings[code] = np.minimum(as_second, -decisions[places[code:]].max(axis=0, initial=-np.inf))
        return standings.T

    def chances(self, standings: np.ndarray) -> np.ndarray:
        return softmax(self.sharpness * standings + (0 if self.offsets is None else self.offsets), axis=1)

    def predict(self, matrix: np.ndarray, work: Work) -> np.ndarray:
        outputs = np.empty((len(matrix), len(self.group_sizes)))
        for rows in blocks(len(matrix), min(CELLS_PER_BLOCK // len(self.intercepts), 32 * TILE_ROWS)):
            work.report(rows.start / len(matrix))
            if len(self.group_sizes) == 1:
                outputs[rows] = self.decisions(matrix[rows], work)
            else:
                outputs[rows] = self.chances(self.standings(matrix[rows], work))
        return outputs

    def verify(self, width: int, outputs: int) -> None:
        decisions = max(outputs * (outputs - 1) // 2, 1)
        require(self.kernel.gamma > 0 and 1 <= self.kernel.power <= HIGHEST_POWER and self.sharpness > 0)
        require_array(self.centres, np.float64, None, width)
        require_array(self.group_sizes, np.int64, outputs)
        require_within(self.group_sizes, 0, len(self.centres) + 1)
        require(self.group_sizes.sum() == len(self.centres))
        require_array(self.intercepts, np.float64, decisions)
        if self.offsets is not None:
            require_array(self.offsets, np.float64, outputs)
        if self.kernel.name == "linear":
            require_array(self.weights, np.float64, width, decisions)
        else:
            require_array(self.weights, np.float64, len(self.centres), max(outputs - 1, 1))
