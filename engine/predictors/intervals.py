"""Prediction intervals for numbers, from the errors that were made on held-out rows."""

import math
from dataclasses import dataclass

import numpy as np

from engine.core import wording
from engine.core.errors import InputError
from engine.core.integrity import require, require_array
from engine.core.settings import Setting

PERCENTS = (50, 80, 90, 95, 99)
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

    @property
    def usual_percent(self) -> int | None:
        """What an export holds: the default, or the most that fewer tested rows allow."""
        return max((percent for percent in self.percents if percent <= COVERAGE.default), default=None)

    def ramps(self) -> list[tuple[float, float, float]]:
        """Each stretch between knots: its start, its end, and the slope of the size along it."""
        slopes = np.diff(self.sizes) / np.diff(self.knots)
        return list(zip(self.knots[:-1].tolist(), self.knots[1:].tolist(), slopes.tolist(), strict=True))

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


def fit_intervals(actual: np.ndarray, predicted: np.ndarray, groups: np.ndarray | None = None) -> Intervals | None:
    """Conformal: of n errors and the next one, each is as likely as any other to be the k-th largest.

    Rows of one of the `groups` err alike, so they count for fewer.
    """
    errors, count = actual - predicted, len(actual)
    with np.errstate(over="ignore"):
        usual = float(np.abs(errors).mean()) or 1.0
    if not np.isfinite(usual):
        return None
    worth = _independent_rows(errors / usual, groups)
    knots, sizes = _sizes(np.abs(errors), predicted, min(max(math.isqrt(count) // 3, 1), MOST_KNOTS))
    sizes = np.maximum(sizes, SMALLEST_SIZE * usual)
    scaled = np.sort(errors / np.interp(predicted, knots, sizes))
    percents = tuple(percent for percent in PERCENTS if count >= rows_needed(percent))
    tails = (worth + 1) * (100 - np.array(percents)) / 200
    # Very few groups would send the ends to the most extreme rows, which is wider than they need.
    ranks = np.maximum(np.maximum(tails - 0.5, tails / 3) * (count / worth) + 0.5, 1).astype(int)
    below, above = np.maximum(-scaled[ranks - 1], 0), np.maximum(scaled[count - ranks], 0)
    return Intervals(knots, sizes, percents, below, above, bool(actual.min() >= 0))


def _sizes(misses: np.ndarray, predicted: np.ndarray, slices: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean miss in each slice of the predictions. If it rises with them, it goes on rising past the last slice."""
    # Cut by value, so that equal predictions share a slice whatever the order of the rows.
    cuts = np.searchsorted(np.quantile(predicted, np.arange(1, slices) / slices), predicted)
    members = [cuts == cut for cut in np.unique(cuts)]
    knots = np.array([np.quantile(predicted[rows], 0.5, method="lower") for rows in members])
    sizes = np.array([misses[rows].mean() for rows in members])
    end = predicted.max() + (predicted.max() - knots[-1])
    if sizes[-1] <= sizes[0] or not knots[-1] < end < np.inf:
        return knots, sizes
    rise = (sizes[-1] - sizes[0]) * ((end - knots[-1]) / (knots[-1] - knots[0]))
    return np.append(knots, end), np.append(sizes, sizes[-1] + rise)


def _independent_rows(errors: np.ndarray, groups: np.ndarray | None) -> float:
    """How many independent rows these are worth, by Kish's design effect."""
    if groups is None or not (spread := errors.var()):
        return len(errors)
    counts, sums = np.bincount(groups), np.bincount(groups, errors - errors.mean())
    return float(np.clip(len(errors) ** 2 * spread / (sums @ sums or spread), np.count_nonzero(counts), len(errors)))
