"""What the searches for subjects and for drift share: the target less what the inputs explain, and how it clusters."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from engine.evaluate.diagnostics.neighbours import ranks, values_at
from engine.evaluate.question import Question
from engine.tables.column import Column

MOST_TERMS, ROWS_PER_TERM, MOST_LEVELS = 60, 5, 12
FEWEST_GROUPS, ROUGH_BY_LUCK = 8, 1e-3


class Clustering(NamedTuple):
    """The share of the variance that lies between groups (the intraclass correlation), and its p-value."""

    share: float
    p: float


def clustering(values: np.ndarray, groups: np.ndarray) -> Clustering:
    """By a one-way analysis of variance, pooled over the columns of `values`."""
    means, sizes, within = group_means(values, groups)
    rows, count = len(values), len(sizes)
    between = sizes @ np.square(means - values.mean(axis=0)).sum(axis=1) / max(count - 1, 1)
    if not 1 < count < rows or between < 1e-12:
        return Clustering(0.0, 1.0)
    typical = (rows - sizes @ sizes / rows) / (count - 1)
    share = (between - within) / (between + (typical - 1) * within)
    return Clustering(float(share), float(fdtrc(count - 1, rows - count, between / max(within, 1e-12))))


def group_means(values: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """In the order of the groups' values: their means and sizes. Then the mean square within them."""
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    means = np.column_stack([np.bincount(groups, each) for each in values.T]) / sizes[:, None]
    return means, sizes, float(np.square(values - means[groups]).sum() / max(len(values) - len(sizes), 1))


def is_rough(values: np.ndarray, groups: np.ndarray) -> bool:
    """Whether the groups of neighbouring numbers are strangers, as those of labels are and those of amounts are not."""
    means, sizes, within = group_means(values, groups)
    if len(sizes) < FEWEST_GROUPS:
        return False
    steps = np.square(np.diff(means, axis=0)).sum(axis=1)
    ratio = np.mean(steps / (1 / sizes[1:] + 1 / sizes[:-1])) / max(within, 1e-12)
    beyond_noise = fdtrc(len(steps) * 2 / 3, len(values) - len(sizes), ratio) < ROUGH_BY_LUCK
    return bool(beyond_noise and steps.mean() >= 0.8 * means.var(axis=0).sum())


def encoded(column: Column, rows: np.ndarray) -> np.ndarray:
    """Centred columns that a few huge values cannot sway: a number's ranks, or one for each common label."""
    values = values_at(column, rows)
    if column.continuous:
        matrix = 3 * ranks(values)[:, None] / len(rows)
    else:
        labels, counts = np.unique(values, return_counts=True)
        matrix = (values[:, None] == labels[np.argsort(-counts)[:MOST_LEVELS]]).astype(float)
    return matrix - matrix.mean(axis=0)


def telling_inputs(question: Question, without: Collection[str]) -> list[Column]:
    """Those that say most about the target first."""
    told = {name: np.nan_to_num(share) for name, share in question.associations.items()}
    inputs = [each for each in question.columns if each.name not in without]
    return sorted(inputs, key=lambda each: -told[each.name])


def residuals(question: Question, rows: np.ndarray, inputs: list[Column]) -> np.ndarray:
    """What an additive model of these inputs, or of the first that the rows can bear, leaves of the encoded target."""
    answers, terms, room = encoded(question.answer_column, rows), [], min(MOST_TERMS, len(rows) // ROWS_PER_TERM)
    for column in inputs[:MOST_TERMS]:
        term = encoded(column, rows)
        term = np.hstack([term, term**2, term**3]) if column.continuous else term
        if (room := room - term.shape[1]) < 0:
            break
        terms.append(term)
    matrix = np.hstack([np.ones((len(rows), 1)), *terms])
    return answers - matrix @ np.linalg.lstsq(matrix, answers, rcond=1e-9)[0]


def rank_correlation(one: np.ndarray, other: np.ndarray) -> float:
    first, second = (each - each.mean() for each in (ranks(one), ranks(other)))
    return float(first @ second / (np.sqrt((first @ first) * (second @ second)) or 1))
