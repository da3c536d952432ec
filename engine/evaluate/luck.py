"""Whether the gap between two sets of predictions for the same rows is more than luck would give.

Rows that were kept together in a fold count for less than as many strangers. `score` is as in `HeldOut.losses`.
"""

import numpy as np
from scipy import special

from engine.evaluate.held_out import HeldOut
from engine.evaluate.intervals import crowding

LUCK = 0.05
STANDARD_ERRORS_TO_TELL = 1.645


def _standard_error(gains: np.ndarray, groups: np.ndarray | None) -> float:
    return float(np.sqrt(gains.var(ddof=1) / len(gains) * crowding(gains, groups)))


@np.errstate(over="ignore", invalid="ignore")
def beats(one: HeldOut, other: HeldOut, score: str = "") -> bool:
    """One-sided, for when only `one` is expected to lead."""
    gains = other.losses(score) - one.losses(score)
    return bool(len(gains) > 1 and gains.mean() > STANDARD_ERRORS_TO_TELL * _standard_error(gains, one.groups))


@np.errstate(over="ignore", invalid="ignore")
def can_be_told_apart(one: HeldOut, other: HeldOut, score: str = "") -> bool:
    """Two-sided, as either might have led. Accuracy gets McNemar's exact test, since few rows may differ."""
    gains = other.losses(score) - one.losses(score)
    if len(gains) < 2 or not gains.any():
        return False
    if one.classes and score != "balanced_accuracy":
        fewer, more = np.sort([np.sum(gains > 0), np.sum(gains < 0)]) / crowding(gains, one.groups)
        # The binomial tail, in the form that takes fractions.
        return bool(2 * special.betainc(more, fewer + 1, 0.5) < LUCK)
    return not abs(gains.mean()) <= special.stdtrit(len(gains) - 1, 1 - LUCK / 2) * _standard_error(gains, one.groups)
