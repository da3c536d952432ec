"""The widest margin with no slack, or the finding that there is none.

It is solved for a few rows, and then again with those that it failed, until it fails none. Classes that overlap
nearly always do so within the first few, so the verdict on them is prompt however long the table is.
"""

from dataclasses import replace

import numpy as np

from engine.algorithms.kernels.dual import Dual, Solution
from engine.algorithms.kernels.newton import TOLERANCE, Space, rounds
from engine.algorithms.kernels.smo import TOLERANCE as SMO_TOLERANCE
from engine.algorithms.kernels.smo import solve_smo
from engine.core.work import Work
from engine.predictors.kernels import Kernel

FIRST_ROWS = 500
STEPS_PER_ROW = 60
MOST_ROWS_IN_KERNEL, MOST_SUPPORT = 3_000, 5_000
# Enough attempts and support vectors to judge whether the search is getting anywhere.
FAIR_ATTEMPTS, FAIR_SUPPORT = 4, 600
NO_BETTER = 0.95
# Margins below these shares of a typical row's length are lost in rounding. A kernel holds squared lengths.
NARROWEST_STRAIGHT, NARROWEST_CURVED = 1e-10, 1e-6


class Inseparable(Exception):
    """The two sides overlap, or come closer than arithmetic can tell."""


class Entangled(Exception):
    """The search was given up: any boundary would have to wind between thousands of rows."""


def solve_hard(dual: Dual, kernel: Kernel, work: Work) -> Solution:
    count, straight = len(dual.rows), kernel.name == "linear"
    order = np.random.default_rng(0).permutation(count)
    first = max(FIRST_ROWS, 3 * dual.rows.shape[1] * straight) // 2
    places = np.concatenate([order[dual.targets[order] == side][:first] for side in (-1, 1)])
    dropping, steepest = True, 0.0
    mistakes: list[int] = []
    while True:
        work.report(len(mistakes) / (len(mistakes) + 3))
        found = (_straight if straight else _curved)(dual.take(places), kernel, work.quiet())
        support = found.multipliers != 0
        multipliers = np.bincount(places, found.multipliers, count)
        if found.weights is not None:
            decisions = dual.rows @ found.weights
        else:
            decisions = kernel.sums(dual.rows, dual.rows[places[support]], found.multipliers[support], work.quiet())
        margins = dual.targets * (decisions + found.intercept)
        if margins[places].min() <= 0:
            raise Inseparable
        margins[places] = np.inf
        if margins.min() >= 1 - (10 * TOLERANCE if straight else SMO_TOLERANCE):
            return replace(found, multipliers=multipliers)
        mistakes.append(int(np.count_nonzero(margins <= 0)))
        if not straight and _hopeless(int(support.sum()), mistakes):
            raise Entangled
        # Rows that hold nothing up may be forgotten only while the margin keeps narrowing, or the search could circle.
        dropping, steepest = dropping and found.steepness > 1.01 * steepest, found.steepness
        kept = places[support] if dropping else places
        worst = np.argsort(margins, kind="stable")[: max(FIRST_ROWS, int(support.sum()))]
        places = np.concatenate([kept, worst[np.isfinite(margins[worst])]])


def _hopeless(support: int, mistakes: list[int]) -> bool:
    """Learning the rows that it failed soon improves a true boundary. Where they are noise, it gets no better."""
    tried = len(mistakes) >= FAIR_ATTEMPTS and support > FAIR_SUPPORT
    return support > MOST_SUPPORT or (tried and min(mistakes[1:]) > max(NO_BETTER * mistakes[0], MOST_SUPPORT))


def _straight(dual: Dual, kernel: Kernel, work: Work) -> Solution:
    middle = dual.rows.mean(axis=0)
    found = _by_newton(dual, Space(dual.rows - middle), NARROWEST_STRAIGHT, work)
    return replace(found, intercept=float(found.intercept - middle @ found.weights))


def _curved(dual: Dual, kernel: Kernel, work: Work) -> Solution:
    """Pair steps are quick where the margin is wide, and Newton's are sure where it is not."""
    count = len(dual.rows)
    found = solve_smo(dual, kernel, work, most_steps=STEPS_PER_ROW * count)
    rounding = 1e-7 * np.linalg.norm(found.multipliers * kernel.own(dual.rows))
    if found.converged and rounding < SMO_TOLERANCE:
        return found
    if count > MOST_ROWS_IN_KERNEL:
        raise Entangled
    space = Space(kernel.between(dual.rows, dual.rows, work), implicit=True)
    found = _by_newton(dual, space, NARROWEST_CURVED, work)
    assert found.weights is not None
    # The weights are the multipliers without their rounding error, but for specks left on rows that hold nothing up.
    return replace(found, multipliers=np.where(found.multipliers != 0, found.weights, 0), weights=None)


def _by_newton(dual: Dual, space: Space, narrowest: float, work: Work) -> Solution:
    narrowest *= space.radius
    for estimate in rounds(dual, space, work):
        # The multipliers pick a point amid each side's rows, and no margin is wider than the gap between those.
        up, down = np.maximum(estimate.multipliers, 0), np.minimum(estimate.multipliers, 0)
        if up.any() and down.any() and space.length(space.lift(up / up.sum() - down / down.sum())) < narrowest:
            break
        if estimate.stiffness * narrowest**2 > 1e3:  # by now any wider margin would have been found
            break
    if (dual.targets * (space.matrix @ estimate.weights + estimate.intercept)).min() <= 0:
        raise Inseparable
    steepness, converged = space.length(estimate.weights), estimate.error <= SMO_TOLERANCE
    return Solution(estimate.multipliers, float(estimate.intercept), steepness, converged, estimate.weights)


def has_contradictions(matrix: np.ndarray, answers: np.ndarray, work: Work) -> bool:
    """Whether two rows have the same inputs and different answers."""
    keys = np.zeros(len(matrix), np.uint64)
    for column in matrix.T:
        work.check()
        keys = (keys ^ (keys >> np.uint64(29)) ^ (column + 0.0).view(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(32)
    order = np.argsort(keys)
    suspects = np.flatnonzero((np.diff(keys[order]) == 0) & (np.diff(answers[order]) != 0))[:100]
    return bool((matrix[order[suspects]] == matrix[order[suspects + 1]]).all(axis=1).any())
