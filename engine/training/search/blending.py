"""Choosing among tried pipelines: one, or a weighted mean of several that err on different rows."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import nnls

from engine.validation.out_of_fold import OutOfFold

MOST_MEMBERS = 6
SMALLEST_WEIGHT = 0.03
# A pipeline with this many times the least error is not worth weighing.
HOPELESS = 100
# A penalty on uneven weights, in rows' worth of error. Without it, a small table's noise would set them.
EVENNESS = 40
# A blend is slower and harder to explain, so it has to cut the squared error by this share.
WORTHWHILE_GAIN = 0.01


def misses(validated: OutOfFold) -> np.ndarray:
    """Outputs less answers. Squared, they are the Brier score, which is far less noisy than accuracy."""
    if not validated.classes:
        return validated.outputs - validated.actual[:, None]
    return validated.outputs - (validated.actual[:, None] == np.arange(len(validated.classes)))


def blend_weights(missed: Sequence[np.ndarray], seconds: np.ndarray, allowed: float) -> np.ndarray:
    """A weight for each pipeline, such that the `seconds` of those in use stay within `allowed` if any can."""
    flat = np.array([each.ravel() for each in missed]) / (np.abs(missed[0]).max() or 1)
    products, kept = flat @ flat.T, seconds <= max(allowed, seconds.min())
    alone = np.eye(len(flat))[np.where(kept, np.diag(products), np.inf).argmin()]
    if not 0 < (least := alone @ products @ alone) < np.inf:
        return alone
    kept &= np.diag(products) <= HOPELESS * least
    losses = products / least + EVENNESS / len(missed[0]) * np.eye(len(flat))
    while True:
        weights = np.zeros(len(flat))
        weights[kept] = _least_loss(losses[np.ix_(kept, kept)])
        kept = weights > 0
        if kept.sum() > MOST_MEMBERS or weights[kept].min() < SMALLEST_WEIGHT:
            kept[np.where(kept, weights, np.inf).argmin()] = False
        elif kept.sum() > 1 and seconds[kept].sum() > allowed:
            kept[np.where(kept, seconds / np.maximum(weights, SMALLEST_WEIGHT), -1).argmax()] = False
        else:
            return weights if weights @ losses @ weights < (1 - WORTHWHILE_GAIN) * (alone @ losses @ alone) else alone


def _least_loss(losses: np.ndarray) -> np.ndarray:
    """The weights, none negative and adding up to 1, for which `weights @ losses @ weights` is least."""
    root = np.linalg.cholesky(losses)
    unscaled = nnls(root.T, np.linalg.solve(root, np.ones(len(root))))[0]
    return unscaled / unscaled.sum()
