"""How well risks order the times to an event. `outcomes` has a row's time, then 1 if the event ended it.

Each fold's model has a scale of risk of its own, so given the `folds`, rows are ranked only against those of theirs.
"""

from typing import NamedTuple

import numpy as np

from engine.core.compiled import lean_kernel

NORMAL_95 = 1.959964
FEWEST_ROWS_IN_A_FOLD = 10


class Curve(NamedTuple):
    """The share still free of the event from each of `times`, with its 95% interval."""

    times: np.ndarray
    survival: np.ndarray
    low: np.ndarray
    high: np.ndarray


def _strata(folds: np.ndarray | None, rows: int) -> list[np.ndarray]:
    """The rows of each fold. Folds too small to rank within, as in leaving one out, are pooled."""
    if folds is None or rows < FEWEST_ROWS_IN_A_FOLD * len(numbers := np.unique(folds)):
        return [np.arange(rows)]
    return [np.flatnonzero(folds == number) for number in numbers]


def pair_counts(
    outcomes: np.ndarray, risks: np.ndarray, folds: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the pairs with it that are in the right order (a tie is half), and those that can be judged.

    A pair can be judged when one had the event while the other was still followed, if only to that very moment.
    """
    right, judged = np.zeros((2, len(risks)))
    for rows in _strata(folds, len(risks)):
        right[rows], judged[rows] = _pair_counts(outcomes[rows], risks[rows])
    return right, judged


def _pair_counts(outcomes: np.ndarray, risks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    times, events = outcomes.T
    turns = 2 * np.unique(times, return_inverse=True)[1] + (events == 0)
    distinct, ranks = np.unique(risks, return_inverse=True)
    right, judged = np.zeros(len(risks)), np.zeros(len(risks))
    order, everyone, ended = np.argsort(turns, kind="stable"), np.ones(len(risks), bool), events > 0
    for rows, keys, asking, counted in (
        (order[::-1].copy(), ranks, ended, everyone),
        (order, len(distinct) - 1 - ranks, everyone, ended),
    ):
        _sweep(rows, turns, keys, asking, counted, np.zeros(len(distinct) + 2, np.int64), right, judged)
    return right, judged


@lean_kernel
def _below(tally: np.ndarray, rank: int) -> int:
    total = 0
    while rank:
        total += tally[rank]
        rank &= rank - 1
    return total


@lean_kernel
def _sweep(
    rows: np.ndarray,
    turns: np.ndarray,
    ranks: np.ndarray,
    asking: np.ndarray,
    counted: np.ndarray,
    tally: np.ndarray,
    right: np.ndarray,
    judged: np.ndarray,
) -> None:
    """Each asking row meets the counted rows of earlier turns, whose ranks `tally` holds as a Fenwick tree."""
    entered = total = 0
    for row in rows:
        while turns[rows[entered]] != turns[row]:
            if counted[rows[entered]]:
                total += 1
                place = ranks[rows[entered]] + 1
                while place < len(tally):
                    tally[place] += 1
                    place += place & -place
            entered += 1
        if asking[row]:
            right[row] += (_below(tally, ranks[row]) + _below(tally, ranks[row] + 1)) / 2
            judged[row] += total


def discordance(outcomes: np.ndarray, risks: np.ndarray, folds: np.ndarray | None = None) -> np.ndarray:
    """A loss for each row. Their mean is 1 - concordance, and their standard error is that of the concordance."""
    right, judged = pair_counts(outcomes, risks, folds)
    if not judged.any():
        return np.full(len(risks), 0.5)
    concordance = right.sum() / judged.sum()
    return 1 - concordance - 2 * (right - concordance * judged) / judged.mean()


def _life_table(outcomes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The distinct times, each row's place among them, and the events and the rows at risk at each."""
    times, places = np.unique(outcomes[:, 0], return_inverse=True)
    return times, places, np.bincount(places, outcomes[:, 1]), np.cumsum(np.bincount(places)[::-1])[::-1]


def expected_events(outcomes: np.ndarray, members: np.ndarray) -> np.ndarray:
    """For the rest and for the members, if both had the same risk."""
    _, places, events, at_risk = _life_table(outcomes)
    return np.bincount(members, np.cumsum(events / at_risk)[places], 2)


def hazard_ratio(outcomes: np.ndarray, members: np.ndarray) -> float:
    """The members' events over those expected of them, against the same for the rest."""
    observed, expected = np.bincount(members, outcomes[:, 1], 2), expected_events(outcomes, members)
    return float(observed[1] / expected[1] * expected[0] / observed[0]) if observed[0] and expected[1] else np.nan


def kaplan_meier(outcomes: np.ndarray) -> Curve:
    """The interval is Greenwood's, taken on the log-log scale so that it stays between 0 and 1."""
    times, _, events, at_risk = _life_table(outcomes)
    survival = np.cumprod(1 - events / at_risk)
    with np.errstate(all="ignore"):
        spread = np.sqrt(np.cumsum(events / (at_risk * (at_risk - events)))) / -np.log(survival)
        power = np.exp(NORMAL_95 * np.where((survival > 0) & (survival < 1), spread, 0))
    return Curve(np.append(0, times), *(np.append(1, survival**each) for each in (1, power, 1 / power)))


def distinct_risks(risks: np.ndarray, folds: np.ndarray) -> int:
    """How many risks the usual fold's model tells apart."""
    return int(np.median([len(np.unique(risks[folds == fold])) for fold in np.unique(folds)]))


def risk_groups(risks: np.ndarray, count: int, folds: np.ndarray | None = None) -> np.ndarray:
    """Each row's group, from 0 for the safest. They are as equal in size as can be without parting equal risks."""
    groups = np.empty(len(risks), np.int64)
    for rows in _strata(folds, len(risks)):
        _, places, sizes = np.unique(risks[rows], return_inverse=True, return_counts=True)
        shares, made, cuts = np.cumsum(sizes) / len(rows), min(count, len(sizes)), [-1]
        for group in range(1, made):
            nearest = int(np.abs(shares - group / made).argmin())
            cuts.append(min(max(nearest, cuts[-1] + 1), len(sizes) - 1 - (made - group)))
        groups[rows] = np.searchsorted(cuts[1:], places) * (count - 1) // max(made - 1, 1)
    return groups


def score_risks(outcomes: np.ndarray, risks: np.ndarray, folds: np.ndarray | None = None) -> dict[str, float]:
    right, judged = pair_counts(outcomes, risks, folds)
    scores = {
        "concordance": right.sum() / judged.sum() if judged.any() else np.nan,
        "hazard_ratio": hazard_ratio(outcomes, risk_groups(risks, 2, folds)),
    }
    return {name: float(value) for name, value in scores.items() if np.isfinite(value)}
