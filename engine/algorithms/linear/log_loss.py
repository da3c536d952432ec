"""The log loss of a linear model, with its slope and curvature."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.compiled import kernel, lean_kernel
from engine.core.work import Work, blocks
from engine.predictors.predictor import apply_link

CELLS_PER_BLOCK = 250_000
ROWS_PER_BATCH = 64
NEWTON_STEPS = 25
# On standardised columns: a curvature below this is none, and a mean loss below that is a perfect split.
FLAT, PERFECT = 1e-9, 1e-5


class LogLoss:
    """The weighted mean over rows. Coefficients have a row for the intercept and then one for each column.

    Two classes have one column of coefficients, in favour of the second; more have a column each.
    """

    def __init__(self, matrix: np.ndarray, labels: np.ndarray, weights: np.ndarray, classes: int, work: Work) -> None:
        self.matrix, self.labels, self.weights = matrix, labels, weights / len(weights)
        self.shape = (matrix.shape[1] + 1, 1 if classes == 2 else classes)
        self.link = "sigmoid" if classes == 2 else "softmax"
        self._work = work.quiet()
        self._blocks = blocks(len(matrix), CELLS_PER_BLOCK // max(self.shape))

    def _on_rows(self, coefficients: np.ndarray, rows: slice) -> tuple[float, np.ndarray]:
        """These rows' share of the loss and of its slope."""
        block, labels, weights = self.matrix[rows], self.labels[rows], self.weights[rows]
        scores = coefficients[1:].T @ block.T
        scores += coefficients[0, :, None]
        losses, errors = (_of_two if len(scores) == 1 else _of_several)(scores, labels)
        errors *= weights
        return float(losses @ weights), np.vstack([errors.sum(axis=1), block.T @ errors.T])

    def __call__(self, coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        losses, slopes = zip(*self._work.map(lambda rows: self._on_rows(coefficients, rows), self._blocks), strict=True)
        return sum(losses), np.sum(slopes, axis=0)

    def stochastic_pass(
        self, coefficients: np.ndarray, order: np.ndarray, step: float, l2: np.ndarray, l1: np.ndarray
    ) -> np.ndarray:
        """The coefficients after a step for each batch of these rows. The penalties are one for each term."""
        moved, weights = coefficients.T.copy(), self.weights * (len(self.weights) / ROWS_PER_BATCH)
        _batches(self._by_rows, self.labels, weights, order, moved, step, l2, l1, self._work.stop_flag)
        self._work.check()
        return moved.T.copy()

    @cached_property
    def _by_rows(self) -> np.ndarray:
        return np.ascontiguousarray(self.matrix)

    def curvature(self, coefficients: np.ndarray) -> np.ndarray:
        """The Hessian over the coefficients of every class but the first, class by class."""
        terms, free = self.shape[0], max(self.shape[1] - 1, 1)
        total = np.zeros((free, terms, free, terms))
        for rows in self._blocks:
            block = np.hstack([np.ones((rows.stop - rows.start, 1)), self.matrix[rows]])
            chances = apply_link(self.link, block @ coefficients)[:, 1:]
            for one in range(free):
                for other in range(one + 1):
                    self._work.check()
                    spread = self.weights[rows] * chances[:, one] * ((one == other) - chances[:, other])
                    total[one, :, other] += block.T @ (block * spread[:, None])
                    total[other, :, one] = total[one, :, other]
        return total.reshape(free * terms, free * terms)


def _of_two(scores: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's loss, and its slope by the score. numpy's exponential is several times as quick as a kernel's."""
    small = np.exp(-np.abs(scores))
    losses = np.log(1 + small) + np.maximum(scores, 0) - scores * labels
    return losses[0], np.maximum(small, scores > 0) / (1 + small) - labels


def _of_several(scores: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The same, from `scores[class, row]`, which it overwrites."""
    own = labels, np.arange(len(labels))
    scores -= scores.max(axis=0)
    right = scores[own]
    totals = np.exp(scores, out=scores).sum(axis=0)
    scores *= 1 / totals
    scores[own] -= 1
    return np.log(totals) - right, scores


@kernel
def _batches(
    matrix: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    order: np.ndarray,
    coefficients: np.ndarray,
    step: float,
    l2: np.ndarray,
    l1: np.ndarray,
    stop: np.ndarray,
) -> None:
    """Here `coefficients` has a row for each score."""
    count, terms = coefficients.shape
    slope, errors = np.zeros((count, terms)), np.empty(count)
    for place in range(len(order)):
        row = order[place]
        values = matrix[row]
        for score in range(count):
            total = coefficients[score, 0]
            for column in range(terms - 1):
                total += coefficients[score, column + 1] * values[column]
            errors[score] = total
        _scores_to_errors(errors, labels[row], weights[row])
        for score in range(count):
            error, line = errors[score], slope[score, 1:]
            slope[score, 0] += error
            for column in range(terms - 1):
                line[column] += error * values[column]
        if (place + 1) % ROWS_PER_BATCH == 0 or place + 1 == len(order):
            if stop[0]:
                return
            for score in range(count):
                for term in range(terms):
                    moved = coefficients[score, term] - step * slope[score, term]
                    size = max(abs(moved) - step * l1[term], 0.0) / (1 + step * l2[term])
                    coefficients[score, term], slope[score, term] = size if moved > 0 else -size, 0.0


@lean_kernel
def _scores_to_errors(scores: np.ndarray, label: int, weight: float) -> None:
    """Overwrites each of one row's scores with the loss's slope by it."""
    if len(scores) == 1:
        small = np.exp(-abs(scores[0]))
        scores[0] = weight * ((1.0 if scores[0] > 0 else small) / (1 + small) - label)
        return
    highest, total = -np.inf, 0.0
    for score in scores:
        highest = max(highest, score)
    for place in range(len(scores)):
        scores[place] = np.exp(scores[place] - highest)
        total += scores[place]
    for place in range(len(scores)):
        scores[place] = weight * (scores[place] / total - (place == label))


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
