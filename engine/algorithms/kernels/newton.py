"""The dual by Newton's method on an augmented Lagrangian. Unlike pair steps, it is not slowed by a narrow margin.

Each round rounds off the corners of the loss, less so as the stiffness grows, and finds that loss's exact minimum.
Only the rows on a rounded corner (the band) have curvature, so a step solves a system no larger than their number.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.algorithms.kernels.dual import Dual
from engine.algorithms.kernels.factorising import add_products, factorise, solve_with
from engine.algorithms.linear.least_squares import triangle
from engine.core.compiled import lean_kernel
from engine.core.work import Work

TOLERANCE = 1e-5
MOST_ROUNDS, MOST_STEPS = 40, 60
STIFFENING = 6.0
NARROW = 100
# Past this ratio of curvatures, squaring the rows would lose the smaller ones.
ILL_CONDITIONED = 1e11


@dataclass(frozen=True, eq=False)
class Space:
    """Where weights live: one for each column of `matrix`, or one for each row where it is a kernel (`implicit`)."""

    matrix: np.ndarray
    implicit: bool = False

    def lift(self, multipliers: np.ndarray) -> np.ndarray:
        return multipliers if self.implicit else multipliers @ self.matrix

    def dot(self, one: np.ndarray, other: np.ndarray, values_of_other: np.ndarray) -> float:
        return float(one @ (values_of_other if self.implicit else other))

    def length(self, weights: np.ndarray) -> float:
        return float(np.sqrt(max(weights @ (self.matrix @ weights if self.implicit else weights), 0)))

    @property
    def radius(self) -> float:
        """The typical length of a row."""
        total = self.matrix.trace() if self.implicit else np.einsum("ij,ij->", self.matrix, self.matrix)
        if not np.isfinite(total):
            raise FloatingPointError
        return float(np.sqrt(total / len(self.matrix))) or 1.0

    def newton_step(
        self, pull: np.ndarray, excess: float, band: np.ndarray, stiffness: float, work: Work
    ) -> tuple[np.ndarray, float]:
        """The change in the weights and in the intercept, given the downhill slope by each."""
        if len(band) == 0:
            return pull, excess / stiffness
        rows, width = self.matrix[band], len(pull)
        if self.implicit or (width > NARROW and len(band) < width):
            if self.implicit:
                products = rows.take(band, axis=1)
            else:
                add_products(products := np.zeros((len(band), len(band))), rows.T, work)
            factor = factorise(products, 1 / stiffness, work.quiet())
            plain, level = solve_with(factor, np.column_stack([rows @ pull, np.ones(len(band))])).T
            shift = (excess - plain.sum()) / level.sum()
            answer = plain + shift * level
            return pull - (np.bincount(band, answer, width) if self.implicit else answer @ rows), shift
        middle = rows.mean(axis=0)  # measured from here, the intercept drops out of the system
        rows -= middle
        add_products(products := np.zeros((width, width)), rows, work)
        if stiffness * products.trace() < ILL_CONDITIONED:
            factor = factorise(products, 1 / stiffness, work.quiet())
        else:
            factor = triangle([np.vstack([rows, np.eye(width) / np.sqrt(stiffness)])], work.quiet()).T
        change = solve_with(factor, pull - excess * middle) / stiffness
        return change, excess / (stiffness * len(band)) - middle @ change


@dataclass(frozen=True, eq=False)
class Iterate:
    """`error` is the most by which a row's decision is at odds with its multiplier."""

    weights: np.ndarray
    intercept: float
    multipliers: np.ndarray
    stiffness: float
    error: float = np.inf


def rounds(dual: Dual, space: Space, work: Work, start: Iterate | None = None) -> Iterator[Iterate]:
    """Ever better estimates, until one is within the tolerance or the rounds run out."""
    count, width = space.matrix.shape
    if start is None:
        limit = float(np.median(dual.high - dual.low))
        start = Iterate(np.zeros(width), 0.0, np.zeros(count), limit if limit < np.inf else 10 / space.radius**2)
    weights, intercept, anchors, stiffness = start.weights, start.intercept, start.multipliers, start.stiffness
    limits = np.array([dual.low, dual.high])
    for done in range(MOST_ROUNDS):
        work.report(done / (done + 4))
        # Residuals, shifted by the last round's multipliers and kept in step with the weights.
        slack = dual.targets - space.matrix @ weights - intercept + anchors / stiffness
        multipliers, places = np.empty(count), np.full(count, 9, np.int8)
        _classify(slack, limits, dual.epsilon, stiffness, multipliers, places)
        settled = False
        for _ in range(MOST_STEPS):
            work.check()
            pull, band = space.lift(multipliers) - weights, np.flatnonzero(np.abs(places) == 1)
            change, shift = space.newton_step(pull, float(multipliers.sum()), band, stiffness, work)
            values = space.matrix @ change
            slope, curve = space.dot(weights, change, values), space.dot(change, change, values)
            values += shift
            size = _step_size(slack, values, limits, dual.epsilon, stiffness, slope, curve, work.stop_flag)
            weights, intercept = weights + size * change, intercept + size * shift
            slack -= size * values
            crossed = _classify(slack, limits, dual.epsilon, stiffness, multipliers, places)
            # Between corners the loss is quadratic, so a whole step that crosses none ends at the minimum.
            settled = (not crossed and abs(size - 1) < 1e-3) or max(size, 1) * np.abs(values).max() < TOLERANCE / 1e3
            if settled or size == 0:
                settled = True
                break
        error = float(np.abs(multipliers - anchors).max()) / stiffness if settled else np.inf
        yield Iterate(weights, intercept, multipliers, stiffness, error)
        if error <= TOLERANCE:
            return
        if settled:
            anchors, stiffness = multipliers, stiffness * STIFFENING


@lean_kernel
def _free_multiplier(slack: float, epsilon: float, stiffness: float) -> float:
    return stiffness * (max(slack - epsilon, 0.0) + min(slack + epsilon, 0.0))


@lean_kernel
def _classify(
    slack: np.ndarray, limits: np.ndarray, epsilon: float, stiffness: float, multipliers: np.ndarray, places: np.ndarray
) -> int:
    """Fills in each row's multiplier and place: 0 at zero, ±1 in the band, ±2 at a limit. Counts changes of place."""
    crossed = 0
    for row in range(len(slack)):
        free = _free_multiplier(slack[row], epsilon, stiffness)
        held = multipliers[row] = min(max(free, limits[0, row]), limits[1, row])
        place = (int(held > 0) - int(held < 0)) * (1 + int(held != free))
        crossed += place != places[row]
        places[row] = place
    return crossed


@lean_kernel
def _step_size(
    slack: np.ndarray,
    values: np.ndarray,
    limits: np.ndarray,
    epsilon: float,
    stiffness: float,
    penalty_slope: float,
    penalty_curve: float,
    stop_flag: np.ndarray,
) -> float:
    """Where the loss is least along a step: Newton's method on its slope, within a bracket."""
    size, short, long, first = 0.0, 0.0, np.inf, 0.0
    for attempt in range(60):
        slope, curve = penalty_slope + size * penalty_curve, penalty_curve
        for row in range(len(slack)):
            free = _free_multiplier(slack[row] - size * values[row], epsilon, stiffness)
            held = min(max(free, limits[0, row]), limits[1, row])
            slope -= held * values[row]
            curve += stiffness * values[row] * values[row] * ((held == free) & (held != 0))
        if attempt == 0:
            first = -slope
        if stop_flag[0] or first <= 0 or abs(slope) <= 1e-4 * first:
            break
        if slope < 0:
            short = size
        else:
            long = size
        size = 1.0 if attempt == 0 else size - slope / curve
        if not short < size < long:
            size = (short + long) / 2 if long < np.inf else 4 * short
    return size
