"""Coordinate descent on the lasso's objective, given the sums of products of its columns."""

import numpy as np

from engine.core.compiled import kernel, lean_kernel

MOST_SWEEPS = 5_000
# Added to the diagonal, as a share of it, so that redundant columns still give a direction to move in.
DAMPING = 1e-12


@kernel
def descend(
    products: np.ndarray, pulls: np.ndarray, weights: np.ndarray, threshold: float, tolerance: float, stop: np.ndarray
) -> bool:
    """Moves `weights` to the minimum, and says whether it got there. `threshold` is half the penalty.

    `pulls` are each column's products with the residuals, and are kept so. It has settled when no step of a sweep
    moves the fitted values by more than `tolerance`.
    """
    width, waited = len(weights), 0
    for _ in range(MOST_SWEEPS):
        if stop[0]:
            return False
        largest, count = 0.0, 0
        for column in range(width):
            own = products[column, column]
            if own > 0:
                free = pulls[column] + own * weights[column]
                excess = abs(free) - threshold
                wanted = np.sign(free) * excess / own if excess > 1e-10 * threshold else 0.0
                largest = max(largest, (wanted - weights[column]) ** 2 * own)
                _move(products, pulls, weights, column, wanted)
                count += wanted != 0
        if largest <= tolerance * tolerance:
            return True
        waited += 1
        # Among columns that overlap, sweeps crawl. Leap once they have cost about as much as a leap does.
        if waited > 3 + count * count // (4 * width):
            waited, factor = 0, np.empty((count, count))
            _leap(products, pulls, weights, threshold, np.empty(count, np.int64), factor, np.empty(count), stop)
    return False


@lean_kernel
def _move(products: np.ndarray, pulls: np.ndarray, weights: np.ndarray, column: int, wanted: float) -> None:
    change, row = wanted - weights[column], products[column]
    if change != 0:
        weights[column] = wanted
        for other in range(len(pulls)):
            pulls[other] -= change * row[other]


@lean_kernel
def _leap(
    products: np.ndarray,
    pulls: np.ndarray,
    weights: np.ndarray,
    threshold: float,
    active: np.ndarray,
    factor: np.ndarray,
    step: np.ndarray,
    stop: np.ndarray,
) -> None:
    """Newton's step for the weights that are not zero. One that would change sign stays at zero, and the rest go on."""
    count = 0
    for column in range(len(weights)):
        if weights[column] != 0:
            active[count] = column
            count += 1
    for row in range(count):
        for other in range(row, count):
            factor[row, other] = products[active[row], active[other]]
    for row in range(count):  # Cholesky's upper factor
        if stop[0]:
            return
        line = factor[row, row:]
        for earlier in range(row):
            above = factor[earlier, row:]
            for place in range(len(line)):
                line[place] -= above[0] * above[place]
        root = np.sqrt(max(line[0], 0.0) + DAMPING * products[active[row], active[row]])
        for place in range(len(line)):
            line[place] /= root
        line[0] = root

    while count and not stop[0]:
        for row in range(count):
            step[row] = pulls[active[row]] - threshold * np.sign(weights[active[row]])
        for row in range(count):
            step[row] /= factor[row, row]
            for later in range(row + 1, count):
                step[later] -= factor[row, later] * step[row]
        share, blocked = 1.0, -1
        for row in range(count - 1, -1, -1):
            for later in range(row + 1, count):
                step[row] -= factor[row, later] * step[later]
            step[row] /= factor[row, row]
            if not abs(step[row]) < np.inf:
                return
            weight = weights[active[row]]
            if weight * step[row] < 0 and abs(weight) < share * abs(step[row]):
                share, blocked = -weight / step[row], row
        for row in range(count):
            wanted = 0.0 if row == blocked else weights[active[row]] + share * step[row]
            _move(products, pulls, weights, active[row], wanted)
        if blocked < 0:
            return
        count -= 1
        _remove(factor, active, blocked, count)


@lean_kernel
def _remove(factor: np.ndarray, active: np.ndarray, gone: int, left: int) -> None:
    """Takes a column out of the factor, and makes it triangular again by rotations."""
    for row in range(left + 1):
        for place in range(max(gone, row - 1), left):
            factor[row, place] = factor[row, place + 1]
    for row in range(gone, left):
        active[row] = active[row + 1]
        length = np.hypot(factor[row, row], factor[row + 1, row])
        cosine, sine = factor[row, row] / length, factor[row + 1, row] / length
        for place in range(row, left):
            upper, lower = factor[row, place], factor[row + 1, place]
            factor[row, place], factor[row + 1, place] = cosine * upper + sine * lower, cosine * lower - sine * upper
