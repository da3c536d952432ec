"""Whether a few values lie beyond a gap that the tail of the others makes improbable.

A long tail is not odd, however far it reaches. So distances from the median are taken to follow Student's t, with
anything from a bell's tail to one longer than Cauchy's, and the chance of the gap is averaged over those that fit.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

FEWEST_VALUES = 20
MOST_FITTED = 300
FEWEST_ALLOWED, MOST_ODD_SHARE, MOST_ODD = 5, 0.03, 500
# An odd value is this much farther from the middle than any ordinary one, and so many times the usual distance.
LEAST_RATIO, LEAST_DISTANCE = 1.3, 7.0
FARTHEST = 1e30
FREEDOMS = np.array([0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 10, 20, 100])[:, None]
SCALE_STEPS = np.linspace(-5, 5, 13)
EVEN_PRIOR = np.full(len(FREEDOMS), 1 / len(FREEDOMS))
NO_ROWS = np.zeros(0, np.intp)


@dataclass(frozen=True, eq=False)
class Tail:
    """The largest `distances` from the median, in order, as multiples of the `usual` one; and their `places`."""

    places: np.ndarray
    distances: np.ndarray
    usual: float
    total: int

    @classmethod
    def of(cls, values: np.ndarray) -> "Tail | None":
        places = np.flatnonzero(np.isfinite(values))
        if len(places) < FEWEST_VALUES:
            return None
        halves = values[places] / 2  # so that no distance overflows
        distances = np.abs(halves - np.median(halves))
        if np.count_nonzero(distances) < 0.7 * len(places):  # largely one value, such as 0: judge the others
            places, distances = places[distances > 0], distances[distances > 0]
            if len(places) < FEWEST_VALUES:
                return None
        size, usual = min(len(places), MOST_FITTED + _most_odd(len(places))), np.median(distances)
        top = np.argpartition(-distances, size - 1)[:size]
        top = top[np.lexsort((top, -distances[top]))]
        return cls(places[top], np.minimum(distances[top] / usual, FARTHEST), 2 * float(usual), len(places))

    @cached_property
    def gaps(self) -> list[int]:
        """How many values lie beyond each wide gap, most first."""
        far = self.distances[: _most_odd(self.total) + 1]
        return (np.flatnonzero((far[:-1] > LEAST_RATIO * far[1:]) & (far[:-1] > LEAST_DISTANCE))[::-1] + 1).tolist()

    def apart(self, level: float, prior: np.ndarray, least: float = 0.0) -> np.ndarray:
        """The places of the odd values, farthest first. Each is at `least` so far from the median."""
        for count in self.gaps:
            nearest, last = self.distances[count - 1 : count + 1]
            if nearest * self.usual < least:
                continue
            weights = self.likelihood(count) + np.log(prior)[:, None]
            beyond = [special.logsumexp(weights + count * self._log_survival(each)) for each in (nearest, last)]
            # One odd value takes half of the level, two a sixth, and so on.
            if np.exp(beyond[0] - beyond[1]) <= level / (count * (count + 1)):
                return self.places[:count]
        return NO_ROWS

    def likelihood(self, without: int) -> np.ndarray:
        """Its logarithm for each tail and scale, leaving out so many of the farthest. Nearer values only count."""
        fitted, scales = self.distances[without:], self._scales
        constant = -special.betaln(FREEDOMS / 2, 0.5) - np.log(FREEDOMS) / 2 - np.log(scales)
        squares = np.log1p(fitted**2 / (FREEDOMS * scales**2)[..., None]).sum(axis=-1)
        nearer = special.xlog1py(self.total - len(self.distances), -np.exp(self._log_survival(fitted[-1])))
        return len(fitted) * constant - (FREEDOMS + 1) / 2 * squares + nearer

    @cached_property
    def _scales(self) -> np.ndarray:
        middle = len(self.distances) // 2
        quantiles = -special.stdtrit(FREEDOMS, (middle + 0.5) / self.total / 2)
        return max(self.distances[middle], 1.0) / quantiles * np.exp(SCALE_STEPS / len(self.distances) ** 0.5)

    def _log_survival(self, distance: float) -> np.ndarray:
        return np.log(np.maximum(2 * special.stdtr(FREEDOMS, -distance / self._scales), 1e-300))


def _most_odd(total: int) -> int:
    return int(np.clip(MOST_ODD_SHARE * total, min(FEWEST_ALLOWED, total // 10), MOST_ODD))


def tail_shares(tails: list[Tail]) -> np.ndarray:
    """For each tail, how probable each length is, given how common the lengths are among these (empirical Bayes)."""
    evidence = np.array([special.logsumexp(each.likelihood(0), axis=1) for each in tails]).reshape(-1, len(FREEDOMS))
    shares = special.softmax(evidence, axis=1)
    for _ in range(30):
        shares = special.softmax(evidence + np.log(prior_of(shares)), axis=1)
    return shares


def prior_of(shares: np.ndarray) -> np.ndarray:
    """No length of tail is ever ruled out."""
    return (shares.sum(axis=0) + EVEN_PRIOR) / (len(shares) + 1)
