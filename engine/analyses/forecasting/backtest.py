"""Forecasts made from earlier points of a series, beside naive ones and what really followed."""

from dataclasses import dataclass

import numpy as np

from engine.analyses.forecasting.series import FEWEST_PERIODS
from engine.analyses.forecasting.smoothing import interpolated, outlook
from engine.core.work import Work

ORIGINS = 8
COVERAGE = 0.95
LEAST_WIDENING, MOST_WIDENING = 1.05, 3.0


@dataclass(frozen=True, eq=False)
class Backtest:
    """A line for each origin, and a column for each step ahead. `actual` is NaN where it is not known.

    `naive` has forecasts by how many periods back they copy: a season first, if there is one, and then 1.
    `misses` are errors in half-widths of the interval, which so holds those up to 1.
    """

    origins: np.ndarray
    actual: np.ndarray
    forecasts: np.ndarray
    naive: dict[int, np.ndarray]
    misses: np.ndarray

    def error(self, forecasts: np.ndarray) -> float:
        return float(np.nanmean(np.abs(forecasts - self.actual)))

    @property
    def coverage(self) -> float:
        return float(np.mean(self.misses <= 1))

    @property
    def widening(self) -> float:
        """The factor by which the intervals fell short of their coverage."""
        factor = float(np.quantile(self.misses, COVERAGE))
        return min(factor, MOST_WIDENING) if factor >= LEAST_WIDENING and self.coverage < COVERAGE else 1.0


def backtest(values: np.ndarray, horizon: int, seasons: tuple[int, ...], year: float, work: Work) -> Backtest | None:
    """Everything, even the choice of trend and season, is done afresh from the periods before each origin."""
    count, season = len(values), seasons[0] if seasons else 1
    earliest = max(FEWEST_PERIODS, count // 2, min(2 * season, count - max(3, count // 6)))
    steps = min(horizon, max((count - earliest) * 2 // 3, 1))
    known = ~np.isnan(values)
    usable = [
        at
        for at in range(earliest, count - steps + 1)
        if known[at - 1] and known[at : at + steps].any() and known[:at].sum() >= FEWEST_PERIODS
    ][-ORIGINS * (steps + 1) :]
    if len(usable) < 2:
        return None
    origins = np.unique(np.array(usable)[np.linspace(0, len(usable) - 1, ORIGINS).round().astype(int)])
    actual, forecasts, misses = values[origins[:, None] + np.arange(steps)], [], []
    for done, (origin, followed) in enumerate(zip(origins, actual, strict=True)):
        work.report(done / len(origins), "Testing on the past")
        made = outlook(values[:origin], steps, seasons, year, work)
        forecasts.append(made.at(0))
        scaled = np.log(np.maximum(followed, 1e-300)) if made.form.log else followed
        # A past that never changed gives an interval of no width.
        misses.append((np.abs(scaled - made.centre) / np.maximum(made.reach, 1e-150))[~np.isnan(followed)])
    naive = {
        back: np.array([np.resize(interpolated(values[:origin])[-back:], steps) for origin in origins])
        for back in (season, 1)
        if back <= origins[0]
    }
    return Backtest(origins, actual, np.array(forecasts), naive, np.concatenate(misses))
