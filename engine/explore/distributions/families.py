"""The families of distribution, and the member of each that makes a column likeliest."""

import math
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from scipy import optimize, special, stats

from engine.explore.distributions.tally import Tally
from engine.explore.interest import MOST_NUMBERS_AS_GROUPS
from engine.tables.summary import Summary

LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2
LARGEST_COUNT = 1e12
# Past this shape, the exact formulas for a gamma lose more digits by cancellation than their series do.
LARGE_SHAPE = 1e5


class Distribution(ABC):
    """A `discrete` one gives each value a probability; any other gives it a density."""

    key: ClassVar[str]
    label: ClassVar[str]
    discrete: ClassVar[bool] = False

    @classmethod
    def obstacle(cls, column: Summary) -> str:
        """What the family needs and this column lacks, as in 'needs numbers'; empty if it can be fitted."""
        return "needs numbers" if column.kind != "number" else "needs numbers that vary" if column.distinct < 2 else ""

    @classmethod
    @abstractmethod
    def fitted(cls, tally: Tally) -> "Distribution": ...

    @property
    def parameters(self) -> dict[str, float]:
        return asdict(self)  # type: ignore[call-overload]

    @property
    def free_parameters(self) -> int:
        return len(self.parameters)

    @abstractmethod
    def log_density(self, x: np.ndarray) -> np.ndarray:
        """For values that the distribution can give."""

    @abstractmethod
    def cdf(self, x: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def quantile(self, shares: np.ndarray) -> np.ndarray: ...


class _Parametric(Distribution):
    """Evaluated by scipy.stats. The fits are our own, as scipy's cannot weigh a value by how many rows have it."""

    @abstractmethod
    def _in_scipy(self) -> Any: ...

    @cached_property
    def _frozen(self) -> Any:
        return self._in_scipy()

    def log_density(self, x: np.ndarray) -> np.ndarray:
        return self._frozen.logpmf(x) if self.discrete else self._frozen.logpdf(x)

    def cdf(self, x: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            return self._frozen.cdf(x)

    def quantile(self, shares: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            return self._frozen.ppf(shares)


@dataclass(frozen=True)
class Normal(_Parametric):
    key, label = "normal", "Normal"
    mean: float
    standard_deviation: float

    @classmethod
    def fitted(cls, tally: Tally) -> "Normal":
        return cls(*tally.mean_and_spread(tally.values))

    def _in_scipy(self) -> Any:
        return stats.norm(self.mean, self.standard_deviation)


class _Positive(_Parametric):
    @classmethod
    def obstacle(cls, column: Summary) -> str:
        return super().obstacle(column) or ("" if column.statistics["minimum"] > 0 else "needs every value above zero")


@dataclass(frozen=True)
class LogNormal(_Positive):
    key, label = "log_normal", "Log-normal"
    mean_of_logs: float
    standard_deviation_of_logs: float

    @classmethod
    def fitted(cls, tally: Tally) -> "LogNormal":
        return cls(*tally.mean_and_spread(np.log(tally.values)))

    def _in_scipy(self) -> Any:
        return stats.lognorm(self.standard_deviation_of_logs, scale=np.exp(self.mean_of_logs))


@dataclass(frozen=True)
class Exponential(_Parametric):
    key, label = "exponential", "Exponential"
    rate: float

    @classmethod
    def obstacle(cls, column: Summary) -> str:
        return super().obstacle(column) or ("" if column.statistics["minimum"] >= 0 else "needs no value below zero")

    @classmethod
    def fitted(cls, tally: Tally) -> "Exponential":
        return cls(1 / tally.average(tally.values))

    def _in_scipy(self) -> Any:
        return stats.expon(scale=1 / self.rate)


@dataclass(frozen=True)
class Gamma(_Positive):
    key, label = "gamma", "Gamma"
    shape: float
    scale: float

    @classmethod
    def fitted(cls, tally: Tally) -> "Gamma":
        """Solves log k − ψ(k) = log(mean) − mean(log) by Newton's method in 1/k, from the root of its series."""
        mean = tally.average(tally.values)
        gap = np.float64(tally.average(_log_shortfall(tally.values / mean)))
        shape = (3 - gap + np.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)
        for _ in range(6 if shape < LARGE_SHAPE else 0):
            error = np.log(shape) - special.digamma(shape) - gap
            shape = 1 / (1 / shape + error / (shape - shape**2 * special.polygamma(1, shape)))
        return cls(float(shape), float(mean / shape))

    def log_density(self, x: np.ndarray) -> np.ndarray:
        """scipy's loses every digit at a large shape, as for timestamps."""
        shape = self.shape
        if shape < LARGE_SHAPE:
            constant = shape * np.log(shape) - shape - special.gammaln(shape)
        else:
            constant = np.log(shape) / 2 - LOG_ROOT_TWO_PI - 1 / (12 * shape)
        return constant - shape * _log_shortfall(x / (shape * self.scale)) - np.log(x)

    def _in_scipy(self) -> Any:
        return stats.gamma(self.shape, scale=self.scale)


def _log_shortfall(ratios: np.ndarray) -> np.ndarray:
    return ratios - 1 - np.log(ratios)


@dataclass(frozen=True)
class Weibull(_Positive):
    key, label = "weibull", "Weibull"
    shape: float
    scale: float

    @classmethod
    def fitted(cls, tally: Tally) -> "Weibull":
        """At the best shape k, weighing the rows by xᵏ raises the mean of their logs by 1/k."""
        logs = np.log(tally.values) - np.log(tally.values[-1])
        drop = -tally.average(logs)
        if not drop > 0:
            return cls(math.nan, math.nan)

        def excess(shape: float) -> float:
            weights = np.exp(shape * logs)
            return tally.average(weights * logs) / tally.average(weights) + drop - 1 / shape

        shape = math.exp(optimize.brentq(lambda log: excess(math.exp(log) / drop), -1, 30)) / drop
        return cls(shape, float(tally.values[-1] * tally.average(np.exp(shape * logs)) ** (1 / shape)))

    def _in_scipy(self) -> Any:
        return stats.weibull_min(self.shape, scale=self.scale)


@dataclass(frozen=True)
class Uniform(_Parametric):
    key, label = "uniform", "Uniform"
    lowest: float
    highest: float

    @classmethod
    def fitted(cls, tally: Tally) -> "Uniform":
        return cls(float(tally.values[0]), float(tally.values[-1]))

    def _in_scipy(self) -> Any:
        return stats.uniform(self.lowest, self.highest - self.lowest)


@dataclass(frozen=True)
class Poisson(_Parametric):
    key, label, discrete = "poisson", "Poisson", True
    mean: float

    @classmethod
    def obstacle(cls, column: Summary) -> str:
        if column.kind != "number" or not column.whole or column.statistics["minimum"] < 0:
            return "needs counts: whole numbers from zero up"
        return "needs counts of a trillion at most" if column.statistics["maximum"] > LARGEST_COUNT else ""

    @classmethod
    def fitted(cls, tally: Tally) -> "Poisson":
        return cls(tally.average(tally.values))

    def _in_scipy(self) -> Any:
        return stats.poisson(self.mean)

    def quantile(self, shares: np.ndarray) -> np.ndarray:
        """By bisection, as scipy's gives NaN for the largest means."""
        reach = 10 * math.sqrt(self.mean) + 30
        below, above = (np.full(np.shape(shares), np.floor(self.mean + side)) for side in (-reach, reach))
        while (above - below > 1).any():
            middle = np.floor((below + above) / 2)
            enough = self.cdf(middle) >= shares
            below, above = np.where(enough, below, middle), np.where(enough, middle, above)
        return np.maximum(above, 0)


@dataclass(frozen=True, eq=False)
class Categorical(Distribution):
    """Each value has a probability of its own, which is its share of the rows."""

    key, label, discrete = "categorical", "Categorical", True
    tally: Tally

    @classmethod
    def obstacle(cls, column: Summary) -> str:
        if column.distinct < 2:
            return "needs at least two different values"
        repeated = column.distinct <= min(MOST_NUMBERS_AS_GROUPS, (column.rows - column.gaps) / 2)
        if column.kind == "category" or (column.kind == "number" and repeated):
            return ""
        return f"needs labels, or up to {MOST_NUMBERS_AS_GROUPS} numbers that repeat"

    @classmethod
    def fitted(cls, tally: Tally) -> "Categorical":
        return cls(tally)

    @property
    def parameters(self) -> dict[str, float]:
        return self.tally.named_shares()

    @property
    def free_parameters(self) -> int:
        return len(self.tally.values) - 1

    def log_density(self, x: np.ndarray) -> np.ndarray:
        return np.log(self.tally.shares[np.searchsorted(self.tally.values, x)])

    def cdf(self, x: np.ndarray) -> np.ndarray:
        return np.append(0, self.tally.cumulative)[np.searchsorted(self.tally.values, x, "right")]

    def quantile(self, shares: np.ndarray) -> np.ndarray:
        return self.tally.quantile(shares)


class Bernoulli(Categorical):
    """Two outcomes, of which the later in order is the one counted: 1 rather than 0, yes rather than no."""

    key, label = "bernoulli", "Bernoulli"

    @classmethod
    def obstacle(cls, column: Summary) -> str:
        if column.kind == "number" and column.distinct == 1 and column.statistics["minimum"] in (0, 1):
            return ""
        return "" if column.distinct == 2 and column.kind in ("number", "category") else "needs just two values"

    @classmethod
    def fitted(cls, tally: Tally) -> "Bernoulli":
        return cls(tally.of_outcomes())

    @property
    def outcome(self) -> str:
        return self.tally.name_of(self.tally.values[1])

    @property
    def parameters(self) -> dict[str, float]:
        return {"probability": float(self.tally.shares[1])}


FAMILIES: dict[str, type[Distribution]] = {
    family.key: family
    for family in (Normal, LogNormal, Exponential, Gamma, Weibull, Uniform, Bernoulli, Poisson, Categorical)
}
