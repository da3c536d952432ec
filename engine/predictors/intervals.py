"""Prediction intervals for numbers, from the errors that were made on held-out rows."""

from dataclasses import dataclass

import numpy as np

from engine.core import wording
from engine.core.errors import InputError
from engine.core.integrity import require, require_array
from engine.core.settings import Setting

PERCENTS = (50, 80, 90, 95, 99)
ROWS_PER_KNOT = 100
MOST_KNOTS = 8
SMALLEST_SIZE = 0.1

COVERAGE = Setting(
    "coverage",
    "Interval",
    "How many true values in 100 the interval around a predicted number should hold.",
    kind="choice",
    default=90,
    choices=tuple((percent, f"{percent}%") for percent in PERCENTS),
)


@dataclass(frozen=True, eq=False)
class Intervals:
    """Errors are of about `sizes` where the prediction is at `knots`, so an interval is wider where they were larger.

    To hold `percents[i]` true values in 100, it reaches `below[i]` such sizes down and `above[i]` up.
    """

    knots: np.ndarray
    sizes: np.ndarray
    percents: tuple[int, ...]
    below: np.ndarray
    above: np.ndarray
    never_negative: bool

    def around(self, predicted: np.ndarray, percent: int) -> tuple[np.ndarray, np.ndarray]:
        if percent not in self.percents:
            raise InputError(
                f"A {percent}% interval needs at least {wording.count(rows_needed(percent), 'tested row')}, and this "
                "model had fewer; choose a lower percentage, or test on more rows."
            )
        place, sizes = self.percents.index(percent), np.interp(predicted, self.knots, self.sizes)
        lower, upper = predicted - self.below[place] * sizes, predicted + self.above[place] * sizes
        return np.maximum(lower, np.minimum(predicted, 0)) if self.never_negative else lower, upper

    def verify(self) -> None:
        require_array(self.knots, np.float64, None)
        require_array(self.sizes, np.float64, len(self.knots))
        require(len(self.knots) and (np.diff(self.knots) > 0).all() and (self.sizes > 0).all())
        for reach in (self.below, self.above):
            require_array(reach, np.float64, len(self.percents))
            require((reach >= 0).all())


def rows_needed(percent: int) -> int:
    return -(-200 // (100 - percent)) - 1


def fit_intervals(actual: np.ndarray, predicted: np.ndarray) -> Intervals | None:
    """Conformal: of n errors and the next one, each is as likely as any other to be the k-th largest."""
    errors, count = actual - predicted, len(actual)
    with np.errstate(over="ignore"):
        usual = float(np.abs(errors).mean()) or 1.0
    if not np.isfinite(usual):
        return None
    slices = min(max(count // ROWS_PER_KNOT, 1), MOST_KNOTS)
    # Cut by value, so that equal predictions share a slice whatever the order of the rows.
    cuts = np.searchsorted(np.quantile(predicted, np.arange(1, slices) / slices), predicted)
    members = [cuts == cut for cut in np.unique(cuts)]
    knots = np.array([np.quantile(predicted[rows], 0.5, method="lower") for rows in members])
    sizes = np.maximum([np.abs(errors[rows]).mean() for rows in members], SMALLEST_SIZE * usual)
    scaled = np.sort(errors / np.interp(predicted, knots, sizes))
    percents = tuple(percent for percent in PERCENTS if count >= rows_needed(percent))
    ranks = np.array([(count + 1) * (100 - percent) // 200 for percent in percents], int)
    below, above = np.maximum(-scaled[ranks - 1], 0), np.maximum(scaled[count - ranks], 0)
    return Intervals(knots, sizes, percents, below, above, bool(actual.min() >= 0))
