"""What the errors of a model of two classes cost, and the threshold at which they cost least."""

from dataclasses import dataclass

import numpy as np

from engine.predictors.decision import EVEN
from engine.validation.metrics import threshold_counts
from engine.validation.out_of_fold import OutOfFold

PARTS = 5


@dataclass(frozen=True)
class Costs:
    """Of a miss of the class whose code is `positive`, and of a false alarm. `total` is a run's, over its test."""

    positive: int
    miss: float
    false_alarm: float
    total: float = 0.0

    def of(self, held_out: OutOfFold) -> float:
        return self._of_flags(held_out, held_out.predicted == self.positive)

    def _of_flags(self, held_out: OutOfFold, flagged: np.ndarray) -> float:
        members = held_out.actual == self.positive
        return float(self.miss * np.sum(members & ~flagged) + self.false_alarm * np.sum(~members & flagged))

    def of_guessing(self, held_out: OutOfFold) -> tuple[float, str]:
        """The cost of the cheaper fixed answer, and whether that flags 'none' or 'all'."""
        flags = {"none": np.zeros(len(held_out), bool), "all": np.ones(len(held_out), bool)}
        return min((self._of_flags(held_out, flagged), whom) for whom, flagged in flags.items())

    def cheapest(self, held_out: OutOfFold) -> float:
        edges, misses, false_alarms = error_curve(held_out, self.positive)
        return cheapest_threshold(edges, misses * self.miss + false_alarms * self.false_alarm)

    def of_picking(self, held_out: OutOfFold) -> float:
        """With each part of the rows decided at the threshold that is cheapest for the other parts."""
        parts = (np.arange(len(held_out)) if held_out.groups is None else held_out.groups) % PARTS
        flagged = np.zeros(len(held_out), bool)
        for own in (parts == part for part in np.unique(parts)):
            rest = held_out if own.all() else held_out.take(~own)
            flagged[own] = held_out.outputs[own, self.positive] >= self.cheapest(rest)
        return self._of_flags(held_out, flagged)


def error_curve(held_out: OutOfFold, positive: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Falling edges from 1 to 0, and the misses and false alarms of any threshold between each and the next."""
    chances = held_out.outputs[:, positive]
    found, false_alarms = threshold_counts(held_out.actual == positive, chances)
    return np.concatenate([[1], np.unique(chances)[::-1], [0]]), found[-1] - found, false_alarms


def cheapest_threshold(edges: np.ndarray, costs: np.ndarray) -> float:
    """A round number that has the least of these costs; of several, the nearest to a half."""
    middles = (edges[:-1] + edges[1:]) / 2
    reachable = (edges[1:] < middles) & (middles < edges[:-1])
    reachable[-1] = True  # 0 takes in every row
    tied = np.flatnonzero(reachable & np.isclose(costs, costs[reachable].min(), rtol=1e-12, atol=0))
    best = tied[np.abs(middles[tied] - EVEN).argmin()]
    high, low, middle = edges[best], edges[best + 1], float(middles[best])
    rounded = (EVEN, *(round(middle, digits) for digits in range(1, 17)))
    return next((each for each in rounded if low < each < high), middle)
