"""Maximum a posteriori estimates under conjugate priors.

A prior counts as `worth` imagined rows whose average is what the user expects. Prior, likelihood and posterior then
have one form, a `Belief`, and the estimate is the average of the real and the imagined rows together.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import special

from engine.core.cache import cached
from engine.explore.distributions.tally import Tally
from engine.tables.column import Column
from engine.tables.summary import summary_of

OF_AVERAGES = ("normal", "exponential", "poisson")
OF_SHARES = ("bernoulli", "categorical")


@dataclass(frozen=True)
class Belief:
    """What `rows` rows with an average of `optimum` say about the true average."""

    limits: ClassVar[tuple[float, float]] = (0, np.inf)
    optimum: float
    rows: float

    def height(self, x: np.ndarray) -> np.ndarray:
        """The plausibility of each average, as a share of that of the mode."""
        return np.exp(-self.rows * self._divergence(x))

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        low, high = self.quantile(np.array([1 - level, 1 + level]) / 2)
        return float(low), float(high)

    def quantile(self, shares: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _divergence(self, x: np.ndarray) -> np.ndarray:
        raise NotImplementedError


@dataclass(frozen=True)
class NormalMean(Belief):
    """Normal, where single rows have a known standard deviation of `spread`."""

    limits = (-np.inf, np.inf)
    spread: float

    def quantile(self, shares: np.ndarray) -> np.ndarray:
        return self.optimum + self.spread / self.rows**0.5 * special.ndtri(shares)

    def _divergence(self, x: np.ndarray) -> np.ndarray:
        return ((x - self.optimum) / self.spread) ** 2 / 2


class ExponentialMean(Belief):
    """The rate, which is 1 / average, is gamma with shape rows + 1 and rate rows × optimum."""

    def quantile(self, shares: np.ndarray) -> np.ndarray:
        return self.optimum * (self.rows / special.gammainccinv(self.rows + 1, shares))

    def _divergence(self, x: np.ndarray) -> np.ndarray:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(x > 0, special.kl_div(1, self.optimum / x), np.inf)


class PoissonMean(Belief):
    """Gamma, with shape rows × optimum + 1 and rate rows."""

    def quantile(self, shares: np.ndarray) -> np.ndarray:
        return special.gammaincinv(self.rows * self.optimum + 1, shares) / self.rows

    def _divergence(self, x: np.ndarray) -> np.ndarray:
        return special.kl_div(self.optimum, x)


@dataclass(frozen=True)
class Share(Belief):
    """One outcome's part of a Dirichlet whose weights are rows × share + 1. With two outcomes, that is a beta."""

    limits = (0, 1)
    outcomes: int

    def quantile(self, shares: np.ndarray) -> np.ndarray:
        return special.betaincinv(
            self.rows * self.optimum + 1, self.rows * (1 - self.optimum) + self.outcomes - 1, shares
        )

    def _divergence(self, x: np.ndarray) -> np.ndarray:
        return special.rel_entr(self.optimum, x) + special.rel_entr(1 - self.optimum, 1 - x)


@dataclass(frozen=True)
class Update:
    """A belief before the rows were seen, what the rows say alone, and the two together."""

    prior: Belief
    likelihood: Belief
    posterior: Belief

    @property
    def estimate(self) -> float:
        return self.posterior.optimum

    @property
    def interval(self) -> tuple[float, float]:
        """Holds 95% of the posterior."""
        return self.posterior.interval()


def update_average(column: Column, family: str, expected: float, worth: float) -> Update:
    summary = summary_of(column)
    rows, mean = summary.rows - summary.gaps, summary.statistics["mean"]
    stages = _stages(expected, worth, mean, rows)
    if family == "normal":
        spread = summary.statistics["standard_deviation"] * (1 - 1 / rows) ** 0.5
        return Update(*(NormalMean(*stage, spread) for stage in stages))
    return Update(*({"exponential": ExponentialMean, "poisson": PoissonMean}[family](*stage) for stage in stages))


@cached()  # a slider asks many times a second
def outcome_shares(column: Column) -> dict[str, float]:
    return Tally.of(column).of_outcomes().named_shares()


def update_shares(column: Column, expected: dict[str, float], worth: float) -> dict[str, Update]:
    """The outcomes that `expected` does not name divide what is left of it evenly."""
    seen, rows = outcome_shares(column), len(column) - column.gap_count
    rest = max(1 - sum(expected.values()), 0) / max(len(seen) - len(expected), 1)
    return {
        name: Update(*(Share(*stage, len(seen)) for stage in _stages(expected.get(name, rest), worth, share, rows)))
        for name, share in seen.items()
    }


def _stages(expected: float, worth: float, mean: float, rows: int) -> list[tuple[float, float]]:
    pull = worth / (worth + rows)
    return [(expected, worth), (mean, rows), (mean + pull * (expected - mean), worth + rows)]
