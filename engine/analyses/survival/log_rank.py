"""The log-rank test: plain, by permutation where events are few, and robust where subjects repeat."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from engine.analyses.survival.cohort import FollowedRows
from engine.analyses.survival.curves import GroupCurve
from engine.core.work import Work
from engine.validation.survival_metrics import NORMAL_95

FEWEST_EXPECTED = 5
MOST_ROWS_PERMUTED, PERMUTATIONS = 3_000, 19_999
FEWEST_SUBJECTS_PER_GROUP = 3
FEWEST_AT_RISK = 10


@dataclass(frozen=True)
class LogRank:
    """`name` is the method's. `exact` is the p by permutation, where that was needed and could be had."""

    name: str
    statistic: float
    freedom: int
    fewest_expected: float
    exact: float | None = None

    @property
    def approximate(self) -> float:
        return float(stats.chi2.sf(self.statistic, self.freedom))

    @property
    def p(self) -> float:
        return self.approximate if self.exact is None else self.exact

    @property
    def method(self) -> str:
        return self.name if self.exact is None else f"permutation {self.name}"


def log_rank(followed: FollowedRows, work: Work) -> LogRank | None:
    """None if the groups cannot be compared. One that had left before the first event tells nothing."""
    from statsmodels.duration.survfunc import survdiff

    work.check()
    first = followed.times[followed.events > 0].min(initial=np.inf)
    present = np.unique(followed.groups[followed.times >= first])
    if len(present) < 2:
        return None
    own = followed.take(np.isin(followed.groups, present))
    places = np.unique(own.times, return_inverse=True)[1]
    at_risk = _at_risk(places, np.ones(len(places)))
    hazards = np.bincount(places, own.events) / at_risk
    expected = np.cumsum(hazards)[places]
    fewest, freedom = float(np.bincount(own.groups, expected)[present].min()), len(present) - 1
    try:
        if own.subjects is not None:
            if own.subjects.max() + 1 < FEWEST_SUBJECTS_PER_GROUP * len(present):
                return None
            return LogRank("robust log-rank", _robust(own, present, places, at_risk, hazards), freedom, fewest)
        statistic = float(survdiff(own.times, own.events, own.groups)[0])
    except np.linalg.LinAlgError:
        return None
    permute = freedom == 1 and fewest < FEWEST_EXPECTED and len(places) <= MOST_ROWS_PERMUTED
    exact = _permuted(own.events - expected, own.groups == present[0], work) if permute else None
    return LogRank("log-rank", statistic, freedom, fewest, exact)


def _at_risk(places: np.ndarray, members: np.ndarray) -> np.ndarray:
    return np.cumsum(np.bincount(places, members)[::-1])[::-1]


def _robust(
    own: FollowedRows, present: np.ndarray, places: np.ndarray, at_risk: np.ndarray, hazards: np.ndarray
) -> float:
    """The score test, with its variance from each subject's summed score residuals (Lin and Wei, 1989)."""
    assert own.subjects is not None
    sums = []
    for members in (own.groups == group for group in present[1:]):
        shares = _at_risk(places, members) / at_risk
        expected = members * np.cumsum(hazards)[places] - np.cumsum(shares * hazards)[places]
        sums.append(np.bincount(own.subjects, own.events * (members - shares[places]) - expected))
    scores = np.array(sums)
    return float(scores.sum(axis=1) @ np.linalg.solve(scores @ scores.T, scores.sum(axis=1)))


def _permuted(scores: np.ndarray, members: np.ndarray, work: Work) -> float:
    """Over every way to share the rows out, or a fixed sample of the ways where there are more."""

    def excess(own: np.ndarray, _: np.ndarray, axis: int) -> np.ndarray:
        work.check()
        return np.abs(own.sum(axis=axis)).round(9)

    if min(members.sum(), (~members).sum()) == 1:  # scipy wants two rows on each side
        lone = scores[members if members.sum() == 1 else ~members]
        return float(np.mean(np.abs(scores).round(9) >= np.abs(lone).round(9)))
    samples, rng = (scores[members], scores[~members]), np.random.default_rng(0)
    test = stats.permutation_test(samples, excess, n_resamples=PERMUTATIONS, batch=250, alternative="greater", rng=rng)
    return float(test.pvalue)


def pairwise(
    followed: FollowedRows, curves: Sequence[GroupCurve], work: Work
) -> list[tuple[GroupCurve, GroupCurve, LogRank, float]]:
    """Each pair that can be compared, with its test and its p after Holm's correction."""
    from statsmodels.stats.multitest import multipletests

    tests = [
        (one, other, test)
        for one, other in itertools.combinations(curves, 2)
        if (test := log_rank(followed.take(np.isin(followed.groups, [one.place, other.place])), work))
    ]
    corrected = multipletests([test.p for *_, test in tests], method="holm")[1] if tests else []
    return [(*each, float(p)) for each, p in zip(tests, corrected, strict=True)]


def clearly_cross(one: GroupCurve, other: GroupCurve) -> bool:
    """Whether each is above the other at some time, by more than chance, while both still have some rows."""
    if min(len(one.exits), len(other.exits)) < FEWEST_AT_RISK:
        return False
    times = np.union1d(one.times, other.times)
    times = times[times <= min(one.exits[-FEWEST_AT_RISK], other.exits[-FEWEST_AT_RISK])]
    first, second = one.steps_at(times), other.steps_at(times)
    gaps = one.survival[first] - other.survival[second]
    margins = NORMAL_95 * np.hypot(one.errors[first], other.errors[second])
    return bool((gaps > margins).any() and (gaps < -margins).any())
