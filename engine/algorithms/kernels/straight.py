"""Soft margins under the linear kernel, for any number of rows."""

from dataclasses import replace

import numpy as np

from engine.algorithms.kernels.dual import Dual, Solution
from engine.algorithms.kernels.newton import TOLERANCE, Iterate, Space, rounds
from engine.core.work import Work

MOST_ROWS_AT_ONCE = 20_000
SAMPLING = 6


def solve_straight(dual: Dual, work: Work) -> Solution:
    middle = dual.rows.mean(axis=0)
    found = _estimate(replace(dual, rows=dual.rows - middle), work)
    intercept, steepness = float(found.intercept - middle @ found.weights), float(np.linalg.norm(found.weights))
    return Solution(found.multipliers, intercept, steepness, found.error <= TOLERANCE, found.weights)


def _last_round(dual: Dual, work: Work, start: Iterate | None = None) -> Iterate:
    for estimate in rounds(dual, Space(dual.rows), work, start):
        start = estimate
    assert start is not None
    return start


def _estimate(dual: Dual, work: Work) -> Iterate:
    """A sample places the margin roughly. Only the rows near its edges are then solved for one by one."""
    count, width = dual.rows.shape
    if count <= max(MOST_ROWS_AT_ONCE, 200 * width):
        return _last_round(dual, work)
    sample = dual.take(np.flatnonzero(np.random.default_rng(0).random(count) < 1 / SAMPLING))
    found = _estimate(replace(sample, low=sample.low * SAMPLING, high=sample.high * SAMPLING), work.part(0, 0.3))
    stiffness = 10 * float(np.median(dual.high - dual.low))
    near, wanted = np.zeros(count, bool), int(10 * np.sqrt(count * (width + 5)))
    held, distances = _sides(dual, found)
    for attempt in range(count):
        near |= distances <= np.partition(distances, wanted)[wanted]
        part = work.part(1 - 0.7 / 2**attempt, 1 - 0.35 / 2**attempt)
        if near.sum() > count / 2:
            break
        places = np.flatnonzero(near)
        pooled, anchors = _pooled(dual, places, np.where(near, 0, held))
        found = _last_round(pooled, part, Iterate(found.weights, found.intercept, anchors, stiffness))
        now, distances_now = _sides(dual, found)
        strayed = ~near & (now != held)
        if not strayed.any() and np.allclose(found.multipliers[len(places) :], anchors[len(places) :], 1e-9, 0):
            held[places] = found.multipliers[: len(places)]
            return replace(found, multipliers=held)
        if strayed.sum() <= wanted:
            near |= strayed
        wanted = min(wanted * 3 // 2, count - 1)
        distances = np.minimum(distances, distances_now) if strayed.sum() <= wanted else distances
    return _last_round(dual, part, Iterate(found.weights, found.intercept, np.zeros(count), stiffness))


def _sides(dual: Dual, estimate: Iterate) -> tuple[np.ndarray, np.ndarray]:
    """The multiplier that each row's side of the margin's edge implies, and its distance from that edge."""
    residuals = dual.targets - dual.rows @ estimate.weights - estimate.intercept
    beyond = np.abs(residuals) - dual.epsilon
    return np.where(beyond > 0, np.where(residuals > 0, dual.high, dual.low), 0.0), np.abs(beyond)


def _pooled(dual: Dual, places: np.ndarray, held: np.ndarray) -> tuple[Dual, np.ndarray]:
    """The rows at `places`, then one for those held at each limit; and multipliers to start from.

    While rows stay on one side of the edge their loss is linear, so their weighted mean can stand for them all.
    """
    shares = np.array([side for side in (np.maximum(held, 0), np.minimum(held, 0)) if side.any()]).reshape(
        -1, len(held)
    )
    totals, near = shares.sum(axis=1), dual.take(places)
    pooled = Dual(
        np.vstack([near.rows, shares @ dual.rows / totals[:, None]]),
        np.append(near.targets, shares @ dual.targets / totals),
        np.append(near.low, np.minimum(totals, 0)),
        np.append(near.high, np.maximum(totals, 0)),
        dual.epsilon,
    )
    return pooled, np.append(np.zeros(len(places)), totals)
