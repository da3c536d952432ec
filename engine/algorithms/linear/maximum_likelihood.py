"""The exact maximum of an unpenalised likelihood, and how sharp it is."""

from dataclasses import dataclass

import numpy as np

from engine.algorithms.linear.log_loss import LogLoss

NEWTON_STEPS = 25
# On standardised columns: a curvature below this is none, and a mean loss below that is a perfect split.
FLAT, PERFECT = 1e-9, 1e-5


@dataclass(frozen=True, eq=False)
class MaximumLikelihood:
    """Both roots are square roots of the inverse curvature, with a last axis for directions.

    `flat_root` has those in which the likelihood rises for ever, because they split some rows perfectly.
    """

    coefficients: np.ndarray
    root: np.ndarray
    flat_root: np.ndarray


def maximum_likelihood(loss: LogLoss, near: np.ndarray) -> MaximumLikelihood | None:
    """By Newton's steps, which follow a direction only until it is flat. None where all rows are split perfectly."""
    terms, scores = loss.shape
    fixed = int(scores > 1)  # softmax needs one class held at zero
    coefficients, last = near - near[:, :1] * fixed, np.inf
    for _ in range(NEWTON_STEPS):
        value, slope = loss(coefficients)
        if not PERFECT < value <= last + FLAT:
            return None
        curvatures, directions = np.linalg.eigh(loss.curvature(coefficients))
        curved = curvatures > FLAT
        inverse = directions / np.sqrt(np.maximum(curvatures, FLAT))
        step = inverse[:, curved] @ (slope[:, fixed:].T.ravel() @ inverse[:, curved])
        coefficients[:, fixed:] -= step.reshape(-1, terms).T
        if np.abs(step).max() < 1e-6:
            root = np.zeros((terms, scores, len(inverse)))
            root[:, fixed:] = inverse.reshape(-1, terms, len(inverse)).swapaxes(0, 1)
            return MaximumLikelihood(coefficients, root[:, :, curved], root[:, :, ~curved])
        last = value
    return None
