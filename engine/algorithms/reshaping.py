"""Giving networks, kernels and linear models what trees have by nature, as members of a blend.

Numbers are evened out, so that skew and outliers count for little. Inputs are scaled by their importance, so that
useless ones fade. With `bends`, each stretch of a number is a column too (a piecewise-linear encoding).
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

import numpy as np
from scipy.special import ndtri

from engine.algorithms.algorithm import Fit, TrainingData
from engine.algorithms.boosting.gradient import GRADIENT_BOOSTING
from engine.core.sampling import sample_rows
from engine.core.settings import resolve
from engine.core.tasks import Task
from engine.core.work import Work
from engine.predictors.linear import Constant
from engine.predictors.ramps import Ramps, Reshaped

Shape = Literal["", "even", "bends"]
SHAPES: dict[Shape, str] = {"": "", "even": ", on evened numbers", "bends": ", on evened numbers with bends"}

ROWS_SAMPLED = 4_000
EVEN_PIECES, FEWEST_BENDS, MOST_BENDS = 12, 4, 24
# Over all the numbers.
MOST_PIECES, MOST_BENT_COLUMNS = 1_200, 400
FURTHEST = 2.5
QUICK_TREES = {"early_stopping": False, "trees": 40, "learning_rate": 0.15, "column_share": 0.3}
LEAST_IMPORTANCE, IMPORTANCE_POWER = 0.02, 0.35


def bends_for(rows: int, numbers: int) -> int:
    return min(int(np.clip(math.sqrt(rows) / 3, FEWEST_BENDS, MOST_BENDS)), MOST_BENT_COLUMNS // max(numbers, 1))


def fit_reshaped(
    data: TrainingData, sources: np.ndarray, shape: Shape, fit: Callable[[TrainingData], Fit], work: Work
) -> Fit:
    """`data` is standardised and has no gaps. `sources` names the input behind each of its columns."""
    sample = data.matrix[sample_rows(len(data.matrix), ROWS_SAMPLED, data.seed)]
    ordered = np.sort(sample, axis=0)
    distinct = 1 + np.count_nonzero(np.diff(ordered, axis=0), axis=0)
    if data.classes == 1 or not (distinct > 1).any():
        return fit(data)
    numbers = int(np.count_nonzero(distinct > 2))
    pieces = int(np.clip(MOST_PIECES // max(numbers, 1), 1, EVEN_PIECES))
    bends = bends_for(len(data.matrix), numbers) if shape == "bends" else 0
    sizes = _sizes(data, sources, work)
    # For each new column: the one it is made of, its knots, and its values there.
    curves: list[tuple[int, np.ndarray, np.ndarray]] = []
    for column in np.flatnonzero(distinct > 1).tolist():
        values = ordered[:, column]
        if distinct[column] == 2:
            curves.append((column, values[[0, -1]], sizes[column] * values[[0, -1]]))
            continue
        knots = _knots(values, pieces)
        curves.append((column, knots, sizes[column] * _evened(values, knots)))
        if bends > 1 and len(knots := _knots(values, bends)) > 2:
            rise = np.array([0, sizes[column] / math.sqrt(len(knots))])
            curves += [(column, knots[at : at + 2], rise) for at in range(len(knots) - 1)]
    ramps = np.hstack([[np.full(len(at) - 1, column), at[:-1], at[1:], np.diff(to)] for column, at, to in curves])
    counts = np.array([len(at) - 1 for _, at, _ in curves], np.int64)
    offsets = np.array([to[0] - np.interp(ordered[:, column], at, to).mean() for column, at, to in curves])
    reshaped = Reshaped(
        Ramps(ramps[0].astype(np.int64), ramps[1], ramps[2], np.zeros(counts.sum()), ramps[3][:, None]),
        np.cumsum(counts) - counts,
        offsets,
        Constant(np.empty(0)),
    )
    names = tuple(data.names[column] for column, _, _ in curves)
    matrix = reshaped.columns(data.matrix, work)
    fitted = fit(replace(data, matrix=matrix, slot_counts=np.zeros(len(names), np.int32), names=names))
    return replace(fitted, predictor=replace(reshaped, predictor=fitted.predictor))


def _knots(ordered: np.ndarray, pieces: int) -> np.ndarray:
    return np.unique(ordered[np.linspace(0, len(ordered) - 1, pieces + 1).astype(np.int64)])


def _evened(ordered: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """Halfway between the standardised knots and their normal scores: order alone would lose what distances tell."""
    ranks = (np.searchsorted(ordered, knots) + np.searchsorted(ordered, knots, "right") + 1) / 2
    scores = ndtri(ranks / (len(ordered) + 1)).clip(-FURTHEST, FURTHEST)
    scores /= np.interp(ordered, knots, scores).std()
    return (scores + knots.clip(-FURTHEST - 0.5, FURTHEST + 0.5)) / 2


def _sizes(data: TrainingData, sources: np.ndarray, work: Work) -> np.ndarray:
    """From what a few quick trees gain by each input. Many classes are too dear to ask about, and use most inputs."""
    if data.classes * data.matrix.shape[1] > MOST_PIECES:
        return np.ones(len(sources))
    rows = sample_rows(len(data.matrix), ROWS_SAMPLED, data.seed)
    if data.classes:
        rows = np.union1d(rows, np.unique(data.answers, return_index=True)[1])
    settings = resolve(GRADIENT_BOOSTING.settings_for(Task.with_classes(data.classes)), QUICK_TREES, "")
    gains = GRADIENT_BOOSTING.fit(data.take(rows), settings, work.quiet()).details["gains"]
    of_inputs = np.bincount(sources, gains)
    return (of_inputs[sources] * len(np.unique(sources)) + LEAST_IMPORTANCE) ** IMPORTANCE_POWER
