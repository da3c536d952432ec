"""Cox's partial likelihood with Efron's ties, and Grambsch and Therneau's test of proportional hazards.

statsmodels' PHReg loops over the distinct times in Python, which takes about a minute for 100,000 rows, and has no such
test. Here the sums over risk sets are running totals. The tests compare the two.
"""

from functools import cached_property

import numpy as np
from scipy import optimize, stats

from engine.analyses.regression.design import DesignMatrix
from engine.analyses.regression.inference import RegressionFit, clustered, quadratic_form, refuse_unsettled
from engine.core.work import Work


class RiskSets:
    """The rows in order of time. Each event has a risk set, from which Efron takes a `share` of those tied with it."""

    def __init__(self, inputs: np.ndarray, times: np.ndarray, events: np.ndarray) -> None:
        self.order = np.argsort(times, kind="stable")
        self.inputs, times = inputs[self.order], times[self.order]
        self.events = np.flatnonzero(events[self.order])
        moments, self.starts, self.tie, self.sizes = np.unique(
            times[self.events], return_index=True, return_inverse=True, return_counts=True
        )
        self.share = (np.arange(len(self.events)) - self.starts[self.tie]) / self.sizes[self.tie]
        self.first_at_risk = np.searchsorted(times, moments)
        self.moments_seen = np.searchsorted(moments, times, side="right")

    def over_rows(self, values: np.ndarray) -> np.ndarray:
        """For each event, the sum of the rows' `values` over its risk set."""
        at_risk = np.add.reduceat(values, self.first_at_risk)[::-1].cumsum(axis=0)[::-1]
        return at_risk[self.tie] - self.share[:, None] * np.add.reduceat(values[self.events], self.starts)[self.tie]

    def over_events(self, values: np.ndarray) -> np.ndarray:
        """For each row, the sum of the events' `values` over the risk sets that it is in."""
        totals = np.add.reduceat(values, self.starts).cumsum(axis=0)
        sums = np.vstack([np.zeros_like(totals[:1]), totals])[self.moments_seen]
        sums[self.events] -= np.add.reduceat(self.share[:, None] * values, self.starts)[self.tie]
        return sums

    @property
    def progress(self) -> np.ndarray:
        """For each event, the Kaplan-Meier share that had it earlier: a clock that a few long times cannot sway."""
        survival = np.cumprod(1 - self.sizes / (len(self.inputs) - self.first_at_risk))
        return 1 - np.r_[1, survival[:-1]][self.tie]


class PartialLikelihood:
    """At one value of the coefficients."""

    def __init__(self, sets: RiskSets, beta: np.ndarray) -> None:
        self.sets, self.beta = sets, beta.copy()
        linear = sets.inputs @ beta
        linear -= linear.max()
        self.risks = np.exp(np.maximum(linear, -600))[:, None]
        self.totals = sets.over_rows(self.risks)
        self.log = float(linear[sets.events].sum() - np.log(self.totals).sum())

    @cached_property
    def means(self) -> np.ndarray:
        return self.sets.over_rows(self.risks * self.sets.inputs) / self.totals

    @cached_property
    def schoenfeld(self) -> np.ndarray:
        sets = self.sets
        return sets.inputs[sets.events] - (np.add.reduceat(self.means, sets.starts) / sets.sizes[:, None])[sets.tie]

    def information(self, weights: np.ndarray | float = 1.0) -> np.ndarray:
        """The sum over the events of the inputs' covariance in the risk set, times the event's weight."""
        inputs, weights = self.sets.inputs, np.reshape(weights, (-1, 1))
        own = self.risks * self.sets.over_events(weights / self.totals)
        return inputs.T @ (own * inputs) - self.means.T @ (weights * self.means)

    def score_residuals(self) -> np.ndarray:
        """In the table's order."""
        sets = self.sets
        expected = sets.inputs * sets.over_events(1 / self.totals) - sets.over_events(self.means / self.totals)
        residuals = -self.risks * expected
        residuals[sets.events] += self.schoenfeld
        return residuals[np.argsort(sets.order)]

    def proportionality(self, terms: list[list[int]]) -> list[tuple[float, float]]:
        """For each list of columns, the score test of their coefficients changing with time: statistic and p."""
        clock = self.sets.progress - self.sets.progress.mean()
        score, shared = clock @ self.schoenfeld, self.information(clock)
        variance = self.information(clock**2) - shared @ np.linalg.solve(self.information(), shared)
        found = [(quadratic_form(score[own], variance[np.ix_(own, own)]), len(own)) for own in terms]
        return [(statistic, float(stats.chi2.sf(statistic, freedom))) for statistic, freedom in found]


def fit_cox(
    design: DesignMatrix,
    times: np.ndarray,
    events: np.ndarray,
    subjects: np.ndarray | None,
    work: Work,
) -> tuple[RegressionFit, PartialLikelihood]:
    """The intercept, which a Cox model lacks, is fixed at 0."""
    sets = RiskSets(design.matrix[:, 1:], times, events)
    latest, count = PartialLikelihood(sets, np.zeros(sets.inputs.shape[1])), len(sets.events)
    null = latest.log

    def at(beta: np.ndarray) -> PartialLikelihood:
        nonlocal latest
        work.check()
        if not np.array_equal(beta, latest.beta):
            latest = PartialLikelihood(sets, beta)
        return latest

    found = optimize.minimize(
        lambda beta: -at(beta).log / count,
        latest.beta,
        jac=lambda beta: -at(beta).schoenfeld.sum(axis=0) / count,
        hess=lambda beta: at(beta).information() / count,
        method="trust-exact",
        options={"gtol": 1e-9, "maxiter": 60},
    )
    best = at(found.x)
    information = best.information()
    # An input that varies only among rows that were never at risk of an event has no information.
    covariance = np.pad(np.linalg.inv(information), (1, 0))
    step = covariance[:, 1:] @ best.schoenfeld.sum(axis=0)
    refuse_unsettled(design, np.where(covariance.diagonal() > 1e10, 1.0, step), covariance)
    quality = f"likelihood ratio χ² {max(2 * (best.log - null), 0):,.1f} on {len(found.x)} df"
    fit = RegressionFit(
        np.r_[0, found.x], covariance, "Cox regression", quality, "Ties were handled by Efron's method."
    )
    if subjects is not None:
        fit = clustered(fit, design, best.score_residuals() @ covariance[1:], subjects)
    return fit, best
