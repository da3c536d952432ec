"""Choosing logistic regression's penalty from the training rows alone, by MacKay's evidence rule."""

from collections.abc import Callable

import numpy as np

from engine.algorithms.linear.descent import Objective, quasi_newton
from engine.algorithms.linear.log_loss import LogLoss
from engine.core.work import Work
from engine.predictors.predictor import apply_link

USUAL, WEAKEST, STRONGEST = 1.0, 0.01, 1_000.0
# With this many rows for each coefficient, the choice makes no difference.
AMPLE_ROWS = 200
ROUNDS, STEPS_PER_ROUND, ROUGH = 6, 40, 2e-4
# Wide tables want strong penalties, and weak ones are the slowest to fit, so their search starts higher.
COLUMNS_PER_UNIT = 20
CLOSE_ENOUGH = 1.25
# A slight leaning to the usual penalty, which decides when the rows say next to nothing.
LEANING = 0.1
ROWS_SAMPLED, LARGEST_SIDE = 4_000, 1_000
CLASSES_SAMPLED, CLASSES_WHEN_WIDE, WIDE = 6, 2, 200


def worth_choosing(rows: int, coefficients: int) -> bool:
    return rows < AMPLE_ROWS * coefficients


def evident_penalty(objective_for: Callable[[float], Objective], scales: np.ndarray, seed: int, work: Work) -> float:
    """The L2 penalty that equals the number of coefficients that the rows determine, over their sum of squares.

    The objective's columns are the prepared ones divided by `scales`.
    """
    loss, penalty = objective_for(USUAL).loss, max(USUAL, len(scales) / COLUMNS_PER_UNIT)
    coefficients = np.zeros(loss.shape)
    for done in range(ROUNDS):
        work.report(done / ROUNDS)
        descent = quasi_newton(objective_for(penalty), STEPS_PER_ROUND, seed, work.quiet(), coefficients, ROUGH)
        coefficients = descent.coefficients
        determined = _determined(loss, coefficients, scales, penalty, np.random.default_rng(seed), work)
        squares = ((coefficients[1:] / scales[:, None]) ** 2).sum()
        last, penalty = penalty, float(np.clip((determined + LEANING) / (squares + LEANING), WEAKEST, STRONGEST))
        if 1 / CLOSE_ENOUGH < penalty / last < CLOSE_ENOUGH:
            break
    return penalty


def _determined(
    loss: LogLoss, coefficients: np.ndarray, scales: np.ndarray, penalty: float, random: np.random.Generator, work: Work
) -> float:
    """Each direction counts by its curvature / (curvature + penalty). Classes are taken one at a time."""
    terms, scores = loss.shape
    some = np.sort(random.permutation(len(loss.matrix))[: ROWS_SAMPLED if terms <= LARGEST_SIDE else LARGEST_SIDE])
    block = loss.matrix[some]
    chances = apply_link(loss.link, block @ coefficients[1:] + coefficients[0])
    # Softmax has one score more than it has freedom, and each carries that much less of the curvature.
    free = max(scores - 1, 1)
    weights = loss.weights[some] * len(loss.matrix) ** 2 / len(some) * scores / free
    block *= scales
    counts = []
    for label in random.permutation(scores)[: CLASSES_SAMPLED if terms <= WIDE else CLASSES_WHEN_WIDE]:
        work.check()
        spread = weights * chances[:, label] * (1 - chances[:, label]) + 1e-300
        root = block - spread @ block / spread.sum()
        root *= np.sqrt(spread)[:, None]
        work.check()
        curvatures = np.maximum(np.linalg.eigvalsh(root.T @ root if terms <= len(some) else root @ root.T), 0)
        counts.append((curvatures / (curvatures + penalty)).sum())
    return float(np.mean(counts)) * free
