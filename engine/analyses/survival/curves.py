"""One group's Kaplan-Meier curve, with its intervals and its median."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.survival.cohort import FollowedRows
from engine.validation.survival_metrics import NORMAL_95

# A product of shares comes out at a half only to within rounding.
TOLERANCE = 1e-9


@dataclass(frozen=True, eq=False)
class GroupCurve:
    """It starts at 1 and steps down at each of the later `times`. Where it is 1 or 0, it has no interval.

    `place` is the group's among the names. `exits` are the times of all its rows, in order.
    """

    place: int
    followed: FollowedRows
    exits: np.ndarray
    times: np.ndarray
    survival: np.ndarray
    errors: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @property
    def name(self) -> str:
        return self.followed.names[self.place]

    @property
    def events(self) -> int:
        return int(self.followed.events.sum())

    @property
    def median(self) -> tuple[float, float, float]:
        """With its interval: where the curve and the edges of its band fall to a half. NaN is not reached."""
        return self._halved(self.survival), self._halved(self.low), self._halved(self.high)

    def _halved(self, shares: np.ndarray) -> float:
        """The middle of a step that lies at exactly a half, so that with no censoring it is the usual median."""
        reached, passed = (self.times[shares < 0.5 + margin] for margin in (TOLERANCE, -TOLERANCE))
        return float(reached[0] + (passed if len(passed) else reached)[0]) / 2 if len(reached) else np.nan

    def steps_at(self, times: np.ndarray | float) -> np.ndarray:
        return np.searchsorted(self.times, times, "right") - 1

    def at(self, time: float) -> tuple[float, float, float]:
        """The share and its interval. A curve says nothing beyond its last row, unless it has fallen to 0."""
        step = self.steps_at(time)
        if time > self.exits[-1] and self.survival[step] > 0:
            return np.nan, np.nan, np.nan
        return float(self.survival[step]), float(self.low[step]), float(self.high[step])

    def at_risk(self, time: float) -> int:
        return len(self.exits) - int(np.searchsorted(self.exits, time))


def curve_of(everyone: FollowedRows, place: int, scale: str) -> GroupCurve:
    """The interval is symmetric on the `scale`, which is 'log_log' or 'log'."""
    from statsmodels.duration.survfunc import SurvfuncRight

    own = everyone.take(everyone.groups == place)
    with np.errstate(all="ignore"):
        fit = SurvfuncRight(own.times, own.events)
        survival, errors = fit.surv_prob, fit.surv_prob_se
        if own.subjects is not None and len(survival):
            errors = survival * _clustered_errors(own, fit.surv_times, fit.n_risk, fit.n_events)
        reach = NORMAL_95 * np.where(errors > TOLERANCE, errors, np.nan) / survival
        if scale == "log":
            low, high = survival * np.exp(-reach), np.minimum(survival * np.exp(reach), 1)
        else:
            low, high = (survival ** np.exp(side * reach / np.log(survival)) for side in (-1, 1))
    steps = np.r_[0, fit.surv_times], np.r_[1, survival], np.r_[0, errors], np.r_[np.nan, low], np.r_[np.nan, high]
    return GroupCurve(place, own, np.sort(own.times), *steps)


def _clustered_errors(own: FollowedRows, times: np.ndarray, at_risk: np.ndarray, events: np.ndarray) -> np.ndarray:
    """Of log survival, by the infinitesimal jackknife over subjects, which statsmodels lacks.

    A subject's influence is `settled` - `staying` * `drift`: the part of its rows that have left, and of those that
    have not. The sums of its square change only as a row leaves, so no table of subjects by times is needed.
    """
    assert own.subjects is not None
    order = np.argsort(own.times, kind="stable")
    exits, subjects = own.times[order], own.subjects[order]
    weights = np.divide(1, at_risk - events, out=np.zeros(len(times)), where=at_risk > events)
    drift, steps = np.cumsum(weights * events / at_risk), np.searchsorted(times, exits, "right")
    parts = own.events[order] * np.r_[0, weights][steps] - np.r_[0, drift][steps]
    sizes, by_subject = np.bincount(subjects), pd.Series(parts).groupby(subjects)
    settled, staying = by_subject.cumsum().to_numpy(), sizes[subjects] - by_subject.cumcount().to_numpy() - 1
    before, last = settled - parts, np.searchsorted(exits, times, "right") - 1
    changes = settled**2 - before**2, settled * staying - before * (staying + 1), -2 * staying - 1
    squares, products, stayers = (np.cumsum(each)[last] for each in changes)
    return np.sqrt((squares - 2 * drift * products + drift**2 * (stayers + sizes @ sizes)).clip(0))
