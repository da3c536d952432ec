"""Regression of a yes or no and of a count, with GEE where subjects repeat."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import optimize, stats

from engine.analyses.regression.design import DesignMatrix
from engine.analyses.regression.inference import (
    RegressionFit,
    allowing_for_few,
    clustered,
    refuse_unsettled,
    subject_freedom,
    unsettled,
)
from engine.analyses.reporting import ALPHA
from engine.core import wording
from engine.core.notes import Note
from engine.core.work import Work
from engine.validation.metrics import roc_area

ROUNDS, ITERATIONS = 8, 8
# Beyond this, statsmodels' loop over the subjects is slow, and a working correlation gains little.
MOST_EXCHANGEABLE = 2_000


def maximised(
    design: DesignMatrix,
    outcome: np.ndarray,
    family: Any,
    work: Work,
    offset: np.ndarray | None = None,
    start: np.ndarray | None = None,
) -> Any:
    """In short rounds, between which Stop is heeded."""
    from statsmodels.genmod.generalized_linear_model import GLM

    model = GLM(outcome, design.matrix, family, offset=offset)
    for _ in range(ROUNDS):
        work.check()
        try:
            found = model.fit(start, maxiter=ITERATIONS, rtol=1e-12)
        except ValueError:
            raise unsettled() from None
        if found.converged:
            break
        start = found.params
    refuse_unsettled(design, influence_of(found).sum(axis=0), found.cov_params())
    return found


def influence_of(found: Any) -> np.ndarray:
    return found.model.score_obs(found.params) @ found.cov_params()


def fit_logistic(design: DesignMatrix, outcome: np.ndarray, subjects: np.ndarray | None, work: Work) -> RegressionFit:
    from statsmodels.genmod.families import Binomial

    found = maximised(design, outcome, Binomial(), work)
    quality = f"area under the ROC curve {roc_area(outcome == 1, (design.matrix @ found.params).round(10)):.2f}"
    fit = RegressionFit(found.params, found.cov_params(), "logistic regression", quality)
    return fit if subjects is None else _by_gee(fit, design, found, subjects, None, work)


def fit_counts(
    design: DesignMatrix,
    outcome: np.ndarray,
    family: str,
    offset: np.ndarray | None,
    subjects: np.ndarray | None,
    work: Work,
) -> RegressionFit:
    """The `family` 'counts' is negative binomial if the likelihood-ratio test prefers that, and otherwise Poisson."""
    from statsmodels.genmod.families import Poisson

    found = poisson = maximised(design, outcome, Poisson(), work, offset)
    method, details, notes = "Poisson regression", "", []
    dispersion = poisson.pearson_chi2 / poisson.df_resid
    # Robust errors allow for overdispersion already.
    if subjects is None or family == "negative_binomial":
        wider = _negative_binomial(design, poisson, offset, work)
        # The null value lies on the boundary, which halves p.
        overdispersed = stats.chi2.sf(2 * (wider.llf - poisson.llf), 1) / 2 < ALPHA
        if family == "negative_binomial" or (overdispersed and family == "counts"):
            found, method = wider, "negative binomial regression"
            details = f"The dispersion parameter theta was {wording.number(1 / wider.family.alpha, 3)}."
        if overdispersed and family != "negative_binomial":
            code = "negative_binomial_used" if family == "counts" else "counts_overdispersed"
            notes.append(Note.of(code, warning=family != "counts", dispersion=dispersion))
    null = found.family.deviance(outcome, _null_means(outcome, offset))
    quality = f"{wording.percent(max(1 - found.deviance / null, 0))} of the deviance explained" if null > 0 else ""
    fit = RegressionFit(found.params, found.cov_params(), method, quality, details, notes=tuple(notes))
    return fit if subjects is None else _by_gee(fit, design, found, subjects, offset, work)


def _null_means(outcome: np.ndarray, offset: np.ndarray | None) -> np.ndarray:
    exposure = np.ones(len(outcome)) if offset is None else np.exp(offset)
    return exposure * outcome.sum() / exposure.sum()


def _negative_binomial(design: DesignMatrix, found: Any, offset: np.ndarray | None, work: Work) -> Any:
    """The dispersion and the coefficients in turn, which is surer than a search for all at once."""
    from statsmodels.genmod.families import NegativeBinomial

    outcome, last = found.model.endog, np.inf

    def misfit(log_alpha: float, means: np.ndarray) -> float:
        return -NegativeBinomial(alpha=np.exp(log_alpha)).loglike(outcome, means)

    for _ in range(ROUNDS * ITERATIONS):
        log_alpha = optimize.minimize_scalar(misfit, bounds=(-12, 8), args=(found.mu,), method="bounded").x
        if abs(log_alpha - last) < 1e-4 or max(log_alpha, last) < -9:
            return found
        family, last = NegativeBinomial(alpha=np.exp(log_alpha)), log_alpha
        found = maximised(design, outcome, family, work, offset, found.params)
    raise unsettled()


def _by_gee(
    fit: RegressionFit, design: DesignMatrix, found: Any, subjects: np.ndarray, offset: np.ndarray | None, work: Work
) -> RegressionFit:
    """With an exchangeable working correlation if that gives a sound fit, and otherwise with independence."""
    from statsmodels.genmod.cov_struct import Exchangeable
    from statsmodels.genmod.generalized_estimating_equations import GEE

    class Stoppable(Exchangeable):
        def update(self, params: np.ndarray) -> None:
            work.check()
            super().update(params)

    subject_freedom(design, subjects)
    fit = replace(fit, method=f"{fit.method} by GEE")
    if subjects.max() < MOST_EXCHANGEABLE:
        alike = Stoppable()
        model = GEE(found.model.endog, design.matrix, subjects, family=found.family, cov_struct=alike, offset=offset)
        try:
            gee = model.fit(maxiter=25, start_params=found.params)
        except (ValueError, ZeroDivisionError):
            gee = None
        valid = -1 / (np.bincount(subjects).max() - 1) < alike.dep_params < 0.99
        if gee is not None and gee.converged and valid and np.isfinite(gee.bse).all():
            details = (
                f"{fit.details} Generalised estimating equations had an exchangeable working correlation "
                f"({alike.dep_params:.2f}) and robust standard errors."
            )
            fit = replace(fit, beta=gee.params, covariance=gee.cov_params(), details=details)
            return allowing_for_few(fit, design, subjects)
    details = f"{fit.details} Generalised estimating equations had an independence working correlation."
    return clustered(replace(fit, details=details), design, influence_of(found), subjects)
