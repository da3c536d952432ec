"""The statistics that the diagnostics share: how alike neighbouring answers are, and how residuals cluster."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc, gammaln

from engine.preprocessing.ties import tally
from engine.tables.column import GAP_CODE, Column
from engine.validation.dataset import Dataset

FEWEST_PAIRS, FEWEST_ROWS, ROWS_SAMPLED = 10, 15, 1_200
# The likeness at which an input settles the answer.
SETTLES = 0.975
# A pattern counts when chance would give it, in any of the inputs, less often than this.
SIGNIFICANCE = 1e-4


def values_at(column: Column, rows: np.ndarray) -> np.ndarray:
    """As numbers in which gaps equal one another, and sort first."""
    values = column.data[rows].astype(np.float64)
    values[np.isnan(values) if column.continuous else values == GAP_CODE] = -np.inf
    return values


def ranks(values: np.ndarray) -> np.ndarray:
    """Ties share their mean rank."""
    places, counts = tally(values)
    return (np.cumsum(counts) - counts / 2)[places]


def likeness(answers: np.ndarray, classes: bool, pairs: np.ndarray | None = None) -> float:
    """1 if each answer is as the one before it, and about 0 if the order is random. `pairs` marks those that count.

    Without `pairs`, classes may each begin once at no cost, as they must in any order.
    """
    steps = np.diff(answers) if pairs is None else np.diff(answers)[pairs]
    if len(steps) < FEWEST_PAIRS:
        return 0.0
    if classes:
        shares = np.bincount(answers) / len(answers)
        free = np.count_nonzero(shares) - 1 if pairs is None else 0
        return _short_of(float(np.count_nonzero(steps) - free), float(len(steps) * (1 - shares @ shares) - free))
    return _short_of(float(steps @ steps), float(2 * len(steps) * answers.var()))


def _short_of(found: float, by_chance: float) -> float:
    return 1 - found / by_chance if by_chance > 0 else 0.0


def likeness_within(groups: np.ndarray, answers: np.ndarray, classes: bool) -> float:
    """Among rows that share a value of `groups`."""
    order = np.argsort(groups, kind="stable")
    ordered = groups[order]
    return likeness(answers[order], classes, ordered[1:] == ordered[:-1])


def comparable(answers: Column, rows: np.ndarray) -> np.ndarray:
    """Codes of classes, or ranks of numbers, which a few huge values cannot sway."""
    return ranks(answers.data[rows]) if answers.continuous else answers.data[rows]


def sample_for(outcome: Column, classes: bool, rows: np.ndarray) -> np.ndarray:
    """Shuffled, so that the file's order tells nothing. Each class has an equal allowance, so a rare one is seen."""
    random = np.random.default_rng(0)
    if not classes:
        return random.choice(rows, min(len(rows), ROWS_SAMPLED), replace=False)
    members = [rows[outcome.data[rows] == code] for code in range(int(outcome.data.max()) + 1)]
    drawn = [random.choice(each, min(len(each), ROWS_SAMPLED // len(members)), replace=False) for each in members]
    return random.permutation(np.concatenate(drawn))


def log_orders(values: np.ndarray) -> float:
    """The logarithm of how many different orders these values can be put in."""
    return float(gammaln(len(values) + 1) - gammaln(np.unique(values, return_counts=True)[1] + 1).sum())


MOST_TERMS, ROWS_PER_TERM, MOST_LEVELS = 60, 5, 12
FEWEST_GROUPS, ROUGH_SIGNIFICANCE = 8, 1e-3


class IntraclassCorrelation(NamedTuple):
    """The share of the variance that lies between groups (the intraclass correlation), and its p-value."""

    share: float
    p: float


def clustering(values: np.ndarray, groups: np.ndarray) -> IntraclassCorrelation:
    """By a one-way analysis of variance, pooled over the columns of `values`."""
    means, sizes, within = group_means(values, groups)
    rows, count = len(values), len(sizes)
    between = sizes @ np.square(means - values.mean(axis=0)).sum(axis=1) / max(count - 1, 1)
    if not 1 < count < rows or between < 1e-12:
        return IntraclassCorrelation(0.0, 1.0)
    typical = (rows - sizes @ sizes / rows) / (count - 1)
    share = (between - within) / (between + (typical - 1) * within)
    return IntraclassCorrelation(float(share), float(fdtrc(count - 1, rows - count, between / max(within, 1e-12))))


def group_means(values: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """In the order of the groups' values: their means and sizes. Then the mean square within them."""
    groups, sizes = tally(groups)
    means = np.column_stack([np.bincount(groups, each) for each in values.T]) / sizes[:, None]
    return means, sizes, float(np.square(values - means[groups]).sum() / max(len(values) - len(sizes), 1))


def is_rough(values: np.ndarray, groups: np.ndarray) -> bool:
    """Whether the groups of neighbouring numbers are unrelated, as those of labels are and those of amounts are not."""
    means, sizes, within = group_means(values, groups)
    if len(sizes) < FEWEST_GROUPS:
        return False
    steps = np.square(np.diff(means, axis=0)).sum(axis=1)
    ratio = np.mean(steps / (1 / sizes[1:] + 1 / sizes[:-1])) / max(within, 1e-12)
    beyond_noise = fdtrc(len(steps) * 2 / 3, len(values) - len(sizes), ratio) < ROUGH_SIGNIFICANCE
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


def telling_inputs(dataset: Dataset, without: Collection[str]) -> list[Column]:
    """Those that say most about the target first."""
    told = {name: np.nan_to_num(share) for name, share in dataset.associations.items()}
    inputs = [each for each in dataset.columns if each.name not in without]
    return sorted(inputs, key=lambda each: -told[each.name])


def residuals(dataset: Dataset, rows: np.ndarray, inputs: list[Column]) -> np.ndarray:
    """What an additive model of these inputs, or of the first that the rows can bear, leaves of the encoded target."""
    answers, terms, room = encoded(dataset.answer_column, rows), [], min(MOST_TERMS, len(rows) // ROWS_PER_TERM)
    for column in inputs[:MOST_TERMS]:
        term = encoded(column, rows)
        term = np.hstack([term, term * term, term * term * term]) if column.continuous else term
        if (room := room - term.shape[1]) < 0:
            break
        terms.append(term)
    matrix = np.hstack([np.ones((len(rows), 1)), *terms])
    return answers - matrix @ np.linalg.lstsq(matrix.T @ matrix, matrix.T @ answers, rcond=1e-12)[0]


def rank_correlations(many: Iterable[np.ndarray], other: np.ndarray) -> list[float]:
    second = ranks(other) - len(other) / 2
    centred = (ranks(each) - len(other) / 2 for each in many)
    return [float(first @ second / (np.sqrt((first @ first) * (second @ second)) or 1)) for first in centred]
