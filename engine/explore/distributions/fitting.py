"""Maximum-likelihood fits to one column, and their ranking."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from engine.core import wording
from engine.core.errors import InputError
from engine.core.work import Work
from engine.explore.distributions.families import FAMILIES, Distribution
from engine.explore.distributions.tally import Tally
from engine.tables.column import Column
from engine.tables.summary import summary_of

MOST_COMPARED = 4_000
BEYOND_ARITHMETIC = "needs numbers that are neither so far apart nor so close together"


@dataclass(frozen=True, eq=False)
class DistributionFit:
    """`largest_gap` is the most by which the fitted and the actual shares at or below a value differ."""

    distribution: Distribution
    rows: int
    log_likelihood: float
    largest_gap: float

    @property
    def family(self) -> str:
        return self.distribution.key

    @property
    def discrete(self) -> bool:
        return self.distribution.discrete

    @property
    def parameters(self) -> dict[str, float]:
        return self.distribution.parameters

    @property
    def aic(self) -> float:
        return 2 * self.distribution.free_parameters - 2 * self.log_likelihood

    @property
    def poor(self) -> bool:
        """The gap is large enough to matter, and past what chance gives once in twenty times (Kolmogorov)."""
        return self.largest_gap > max(0.05, 1.36 / self.rows**0.5)


def suitable(column: Column, keys: Iterable[str] = FAMILIES) -> list[str]:
    """Those of the families that can describe the column. There is at least one."""
    summary, keys, name = summary_of(column), list(keys), wording.quoted(column.name)
    if summary.distinct == 0:
        raise InputError(f"{name} is empty; choose a column with values.")
    if found := [key for key in keys if not FAMILIES[key].obstacle(summary)]:
        return found
    if summary.distinct == 1:
        raise InputError(f"{name} has the same value in every row; choose a column that varies.")
    if column.kind in ("number", "category"):
        needs = f"{FAMILIES[keys[-1]].label} {FAMILIES[keys[-1]].obstacle(summary)}"
        raise InputError(f"{needs}, so it cannot describe {name}; choose another distribution.")
    raise InputError(f"Distributions are fitted to numbers or categories; choose such a column in place of {name}.")


def ranked_fits(column: Column, work: Work, keys: Iterable[str] = FAMILIES) -> list[DistributionFit]:
    """Lowest AIC first. A probability and a density cannot be compared, so each kind is ranked on its own.

    The kind that comes first is the one whose best fit wins when densities are turned into probabilities.
    """
    keys, tally = suitable(column, keys), Tally.of(column)
    step = 1.0 if summary_of(column).whole or not column.continuous else _smallest_step(tally)
    found = [fit for fit in work.map(lambda key: _fit(FAMILIES[key], tally, step), keys) if fit]
    if not found:
        raise InputError(f"The numbers in {wording.quoted(column.name)} are too extreme to fit; change their units.")
    found.sort(key=lambda fit: round(fit.aic, 6))
    discrete, curves = ([fit for fit in found if fit.discrete == kind] for kind in (True, False))
    if discrete and curves and _aic_when_rounded(curves[0].distribution, tally, step) < discrete[0].aic:
        return curves + discrete
    return discrete + curves


def _smallest_step(tally: Tally) -> float:
    """How finely the values seem to have been recorded."""
    return float(np.diff(tally.values / 2).min()) * 2 if len(tally.values) > 1 else 1.0


def _fit(family: type[Distribution], tally: Tally, step: float) -> DistributionFit | None:
    with np.errstate(all="ignore"):
        distribution = family.fitted(tally)
        log_likelihood = tally.rows * tally.average(distribution.log_density(tally.values))
        if not np.isfinite(log_likelihood):
            return None
        return DistributionFit(distribution, tally.rows, log_likelihood, _largest_gap(distribution, tally, step))


def _largest_gap(distribution: Distribution, tally: Tally, step: float) -> float:
    """Half a step either side of each value, so that a curve is not blamed for the rounding of the data."""
    places = np.unique(np.searchsorted(tally.cumulative, np.linspace(0, 1, MOST_COMPARED + 1)))
    values, reached = tally.values[places], tally.cumulative[places]
    above = distribution.cdf(values + step / 2) - reached
    below = distribution.cdf(values - step / 2) - (reached - tally.shares[places])
    return float(max(np.abs(above).max(), np.abs(below).max()))


def _aic_when_rounded(curve: Distribution, tally: Tally, step: float) -> float:
    chances = curve.cdf(tally.values + step / 2) - curve.cdf(tally.values - step / 2)
    with np.errstate(divide="ignore"):
        # Far out in a tail the difference is lost to rounding, and the density stands in for it.
        logs = np.where(chances > 1e-12, np.log(np.abs(chances)), curve.log_density(tally.values) + np.log(step))
    return 2 * curve.free_parameters - 2 * tally.rows * tally.average(logs)
