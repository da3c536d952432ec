"""How alike the answers of neighbouring rows are. Put in the order of an input, that shows how much it tells."""

import numpy as np
from scipy.special import gammaln

from engine.tables.column import GAP_CODE, Column

FEWEST_PAIRS, FEWEST_ROWS, ROWS_SAMPLED = 10, 15, 1_200
# The likeness at which an input settles the answer.
SETTLES = 0.975
# A pattern counts when luck would give it, in any of the inputs, less often than this.
BY_LUCK = 1e-4


def values_at(column: Column, rows: np.ndarray) -> np.ndarray:
    """As numbers in which gaps equal one another, and sort first."""
    values = column.data[rows].astype(np.float64)
    values[np.isnan(values) if column.continuous else values == GAP_CODE] = -np.inf
    return values


def ranks(values: np.ndarray) -> np.ndarray:
    """Ties share their mean rank."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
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
