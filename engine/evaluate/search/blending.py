"""Choosing among tried recipes: one, or a weighted mean of several that err on different rows."""

from collections.abc import Sequence

import numpy as np

from engine.evaluate.held_out import HeldOut

MOST_MEMBERS = 6
STEPS = 12
BLOCKS = 30
RESAMPLES = 12
SMALLEST_WEIGHT = 0.05
# A blend is slower and harder to explain, so it has to cut the squared error by this share.
WORTHWHILE_GAIN = 0.01


def misses(validated: HeldOut, balanced: bool) -> np.ndarray:
    """Outputs less answers. Squared, they are the Brier score, which is far less noisy than accuracy."""
    if not validated.classes:
        return validated.outputs - validated.actual[:, None]
    missed = validated.outputs - (validated.actual[:, None] == np.arange(len(validated.classes)))
    return missed / np.sqrt(np.bincount(validated.actual)[validated.actual])[:, None] if balanced else missed


def blend_weights(missed: Sequence[np.ndarray], seconds: np.ndarray, allowed: float) -> np.ndarray:
    """A weight for each recipe, such that the `seconds` of those in use stay within `allowed` if any can.

    Members are added greedily on resamples of the rows and the results averaged, as one greedy choice would fit
    the luck of a small table.
    """
    affordable = seconds <= max(allowed, seconds.min())
    stacked = np.stack(missed) / max(float(np.abs(missed[0]).max()), 1e-300)
    blocks = [stacked[:, first::BLOCKS].reshape(len(stacked), -1) for first in range(min(BLOCKS, stacked.shape[1]))]
    products = np.array([block @ block.T for block in blocks])
    whole = products.sum(axis=0)
    alone = np.eye(len(stacked))[np.where(affordable, np.diag(whole), np.inf).argmin()]

    draws = np.random.default_rng(0).integers(len(blocks), size=(RESAMPLES, len(blocks)))
    votes = np.mean([_greedy(products[drawn].sum(axis=0), affordable) for drawn in draws], axis=0)
    weights, spent = np.zeros(len(votes)), 0.0
    for place in np.argsort(-votes, kind="stable"):
        room = np.count_nonzero(weights) < MOST_MEMBERS and spent + seconds[place] <= allowed
        if room and votes[place] >= SMALLEST_WEIGHT:
            weights[place], spent = votes[place], spent + seconds[place]
    if not weights.any():
        return alone
    weights /= weights.sum()
    return weights if weights @ whole @ weights < (1 - WORTHWHILE_GAIN) * (alone @ whole @ alone) else alone


def _greedy(products: np.ndarray, affordable: np.ndarray) -> np.ndarray:
    """The squared error of a blend is `weights @ products @ weights`."""
    counts, best, least = np.zeros(len(products)), np.zeros(len(products)), np.inf
    for step in range(1, STEPS + 1):
        errors = (counts @ products @ counts + 2 * products @ counts + np.diag(products)) / step**2
        place = np.where(affordable, errors, np.inf).argmin()
        counts[place] += 1
        if errors[place] < least:
            best, least = counts / step, errors[place]
    return best
