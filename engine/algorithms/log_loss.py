"""The log loss of a linear model, with its slope and curvature."""

from functools import cached_property

import numpy as np

from engine.compiled import kernel, lean_kernel
from engine.models.links import apply_link
from engine.work import Work, blocks

CELLS_PER_BLOCK = 250_000
ROWS_PER_BATCH = 64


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
        block = self.matrix[rows]
        errors = np.ascontiguousarray(block @ coefficients[1:])
        slope = np.zeros(self.shape)
        loss = _scores_to_errors(errors, coefficients[0].copy(), self.labels[rows], self.weights[rows], slope[0])
        slope[1:] = block.T @ errors
        return loss, slope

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
    slope, errors, zeros = np.zeros((count, terms)), np.empty((1, count)), np.zeros(count)
    unused = np.zeros(count)
    for place in range(len(order)):
        row = order[place]
        values = matrix[row]
        for score in range(count):
            total = coefficients[score, 0]
            for column in range(terms - 1):
                total += coefficients[score, column + 1] * values[column]
            errors[0, score] = total
        _scores_to_errors(errors, zeros, labels[row : row + 1], weights[row : row + 1], unused)
        for score in range(count):
            error, line = errors[0, score], slope[score, 1:]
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
def _scores_to_errors(
    scores: np.ndarray, intercepts: np.ndarray, labels: np.ndarray, weights: np.ndarray, totals: np.ndarray
) -> float:
    """Overwrites each score with the loss's slope by it, adds those to `totals`, and returns the loss."""
    loss, count = 0.0, scores.shape[1]
    for row in range(len(scores)):
        if count == 1:
            score = scores[row, 0] + intercepts[0]
            small = np.exp(-abs(score))
            loss += weights[row] * (np.log(1 + small) + max(score, 0.0) - score * labels[row])
            scores[row, 0] = weights[row] * ((1.0 if score > 0 else small) / (1 + small) - labels[row])
        else:
            highest, total = -np.inf, 0.0
            for place in range(count):
                scores[row, place] += intercepts[place]
                highest = max(highest, scores[row, place])
            right = scores[row, labels[row]]
            for place in range(count):
                scores[row, place] = np.exp(scores[row, place] - highest)
                total += scores[row, place]
            loss += weights[row] * (np.log(total) + highest - right)
            for place in range(count):
                scores[row, place] = weights[row] * (scores[row, place] / total - (place == labels[row]))
        for place in range(count):
            totals[place] += scores[row, place]
    return loss
