"""Alpha, omega and factors, from the covariances of a scale's items."""

import warnings

import numpy as np
from scipy import stats

from engine.core.work import Work

DRAWS, SEED = 200, 0
# A correlation with the rest that is worth having.
FAIR = 0.3
SINGULAR = 1e-9


def correlations(covariance: np.ndarray) -> np.ndarray:
    spreads = np.sqrt(np.diag(covariance))
    return covariance / np.outer(spreads, spreads)


def alpha_of(covariance: np.ndarray) -> float:
    count, total = len(covariance), covariance.sum()
    if count < 2 or total <= SINGULAR * np.trace(covariance):
        return np.nan
    return float(min(count / (count - 1) * (1 - np.trace(covariance) / total), 1))


def alpha_interval(alpha: float, rows: int, items: int) -> tuple[float, float]:
    """Feldt's."""
    low, high = 1 - (1 - alpha) * stats.f.ppf([0.975, 0.025], rows - 1, (rows - 1) * (items - 1))
    return float(low), float(high)


def rest_correlations(covariance: np.ndarray) -> np.ndarray:
    """Of each item with the sum of the others; NaN where that sum never changes."""
    own, with_all = np.diag(covariance), covariance.sum(axis=1)
    rest = covariance.sum() - 2 * with_all + own
    rest = np.where(rest > SINGULAR * (own.sum() - own), rest, np.nan)
    return np.clip((with_all - own) / np.sqrt(own * rest), -1, 1)


def correlation_margin(rows: int) -> float:
    """Half the width of a 95% interval, in Fisher's z."""
    return float(stats.norm.isf(0.025) / np.sqrt(rows - 3)) if rows > 3 else np.inf


def opposed(correlation: np.ndarray, rows: int, work: Work) -> np.ndarray:
    """Marks the smaller side of the first principal component; in a tie, the side without the first item.

    An item that has nothing to do with the rest is left alone, as turning noise round would flatter alpha. So
    are all, if that component is no greater than chance gives: some side of it always seems to oppose the other.
    """
    if rows > len(correlation) and not parallel_analysis(correlation, rows, work)[2]:
        return np.zeros(len(correlation), bool)
    against = np.linalg.eigh(correlation)[1][:, -1] < 0
    if (2 * against.sum(), against[0]) > (len(against), False):
        against = ~against
    signs = np.where(against, -1, 1)
    rest = rest_correlations(correlation * np.outer(signs, signs))
    return against & (rest >= min(FAIR, np.tanh(correlation_margin(rows))))


def redundant(correlation: np.ndarray) -> np.ndarray:
    """Marks the items that take part in an exact relation."""
    values, vectors = np.linalg.eigh(correlation)
    return (np.abs(vectors[:, values < SINGULAR]) > 1e-4).any(axis=1)


def parallel_analysis(correlation: np.ndarray, rows: int, work: Work) -> tuple[np.ndarray, np.ndarray, int]:
    """The eigenvalues, the 95th percentiles of those of unrelated items, and how many lead their percentile."""
    # The covariances of random rows are drawn directly, so that the number of rows costs nothing.
    noise, random, drawn = stats.wishart(rows - 1, np.eye(len(correlation))), np.random.default_rng(SEED), []
    for _ in range(DRAWS):
        work.check()
        drawn.append(np.linalg.eigvalsh(correlations(noise.rvs(random_state=random)))[::-1])
    found, chance = np.linalg.eigvalsh(correlation)[::-1], np.quantile(drawn, 0.95, axis=0)
    return found, chance, int(np.cumprod(found > chance).sum())


def adequacy(correlation: np.ndarray, rows: int) -> tuple[float, float, int, float]:
    """Kaiser, Meyer and Olkin's measure; and Bartlett's test of sphericity: chi-squared, degrees of freedom and p."""
    count, pairs = len(correlation), np.triu_indices(len(correlation), 1)
    whole, partial = ((each[pairs] ** 2).sum() for each in (correlation, correlations(np.linalg.inv(correlation))))
    statistic, freedom = -(rows - 1 - (2 * count + 5) / 6) * np.linalg.slogdet(correlation)[1], len(pairs[0])
    return float(whole / (whole + partial or 1)), float(statistic), freedom, float(stats.chi2.sf(statistic, freedom))


def loadings_of(correlation: np.ndarray, factors: int) -> np.ndarray | None:
    """By principal axes, with oblimin rotation. None if they do not settle, or explain more than all of an item."""
    from statsmodels.multivariate.factor import Factor
    from statsmodels.multivariate.factor_rotation import rotate_factors

    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        found = np.asarray(Factor(corr=correlation, n_factor=factors).fit(maxiter=500, tol=1e-7).loadings)
        shared = (found**2).sum(axis=1)
        reduced = correlation - np.diag(1 - shared)
        settled = np.allclose(reduced @ found, found @ (found.T @ found), atol=1e-3)
        if found.shape[1] < factors or shared.max() >= 1 or not settled:
            return None
        if factors > 1:
            # From a random start, since two equal clusters put the unrotated axes where the gradient is zero.
            start = stats.ortho_group.rvs(factors, random_state=SEED)
            found = rotate_factors(rotate_factors(found @ start, "varimax")[0], "quartimin")[0]
    found = found[:, np.argsort(-(found**2).sum(axis=0))]
    return found * np.where(found.sum(axis=0) < 0, -1, 1)


def omega_of(loadings: np.ndarray, covariance: np.ndarray) -> float:
    """The share of the sum's variance that one factor accounts for."""
    variances = np.diag(covariance)
    common = (loadings @ np.sqrt(variances)) ** 2
    return float(common / (common + variances @ (1 - loadings**2)))
