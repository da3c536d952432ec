"""Regression of ordered levels, and the check that their odds are proportional."""

from dataclasses import replace

import numpy as np
from scipy import special, stats

from engine.analyses.regression.design import DesignMatrix
from engine.analyses.regression.generalised import influence_of, maximised
from engine.analyses.regression.inference import (
    RegressionFit,
    clustered,
    group_sums,
    quadratic_form,
    refuse_unsettled,
)
from engine.core.errors import InputError
from engine.core.work import Work

MOST_CUTS_CHECKED, FEWEST_PER_COEFFICIENT = 4, 10


def middle_cut(codes: np.ndarray) -> int:
    """The level that, with those below it, comes nearest to half of the rows."""
    return int(np.abs(np.bincount(codes).cumsum()[:-1] - len(codes) / 2).argmin())


def fit_ordinal(design: DesignMatrix, codes: np.ndarray, subjects: np.ndarray | None, work: Work) -> RegressionFit:
    """The intercept is that of being above the `middle_cut`."""
    from statsmodels.miscmodels.ordinal_model import OrderedModel
    from statsmodels.tools.numdiff import approx_fprime

    inputs = design.matrix[:, 1:]
    width, cuts = inputs.shape[1], np.arange(codes.max())

    class WithGradient(OrderedModel):
        """statsmodels takes every derivative numerically, which is slow for a large table."""

        def cdf(self, x: np.ndarray) -> np.ndarray:
            return special.expit(x)

        def score_obs(self, params: np.ndarray) -> np.ndarray:
            work.check()
            thresholds, linear = self.transform_threshold_params(params), inputs @ params[:width]
            below, upto = self.cdf(thresholds[codes] - linear), self.cdf(thresholds[codes + 1] - linear)
            lower, upper = (each * (1 - each) / (upto - below + 1e-20) for each in (below, upto))
            by_cut = upper[:, None] * (codes[:, None] >= cuts) - lower[:, None] * (codes[:, None] > cuts)
            return np.column_stack([(lower - upper)[:, None] * inputs, by_cut * _cut_slopes(params[width:])])

        def score(self, params: np.ndarray) -> np.ndarray:
            return self.score_obs(params).sum(axis=0)

        def hessian(self, params: np.ndarray) -> np.ndarray:
            slopes = approx_fprime(params, self.score, epsilon=1e-5, centered=True)
            return (slopes + slopes.T) / 2

    model = WithGradient(codes, inputs, distr="logit", hasconst=False)
    found = model.fit(method="bfgs", gtol=1e-8, maxiter=1_000, disp=False, skip_hessian=True)
    params, middle = found.params, middle_cut(codes)
    inverse = np.linalg.inv(-model.hessian(params))
    to_design = np.eye(width + 1, len(params), -1)
    to_design[0, width:] = -_cut_slopes(params[width:]) * (cuts <= middle)
    influence, covariance = model.score_obs(params) @ inverse @ to_design.T, to_design @ inverse @ to_design.T
    refuse_unsettled(design, influence.sum(axis=0), covariance)
    beta = np.r_[-model.transform_threshold_params(params)[middle + 1], params[:width]]
    quality = f"McFadden's R² {max(found.prsquared, 0):.2f}"
    fit = RegressionFit(beta, covariance, "proportional odds regression", quality)
    if subjects is None:
        return fit
    details = "Generalised estimating equations had an independence working correlation."
    return clustered(replace(fit, method=f"{fit.method} by GEE", details=details), design, influence, subjects)


def _cut_slopes(params: np.ndarray) -> np.ndarray:
    """statsmodels keeps the first threshold, and the logarithm of each step to the next."""
    return np.r_[1, np.exp(params[1:])]


def fits_by_cut(
    design: DesignMatrix, codes: np.ndarray, subjects: np.ndarray | None, work: Work
) -> tuple[dict[int, RegressionFit], float]:
    """A logistic regression of being above each level, and the p of Brant's test that their slopes are the same.

    Cuts with few rows to one side are passed over. With under two left, p is NaN.
    """
    from statsmodels.genmod.families import Binomial

    below = np.bincount(codes).cumsum()[:-1]
    width = design.matrix.shape[1] - 1
    cuts = np.flatnonzero(np.minimum(below, len(codes) - below) >= FEWEST_PER_COEFFICIENT * width)
    if len(cuts) > MOST_CUTS_CHECKED:
        cuts = cuts[np.linspace(0, len(cuts) - 1, MOST_CUTS_CHECKED).round().astype(int)]
    fits, influences = {}, []
    for cut in cuts.tolist():
        try:
            found = maximised(design, 1.0 * (codes > cut), Binomial(), work)
        except InputError:
            continue
        influences.append(group_sums(influence_of(found), subjects))
        covariance = found.cov_params() if subjects is None else influences[-1].T @ influences[-1]
        fits[cut] = RegressionFit(found.params, covariance, "logistic regression")
    if len(fits) < 2 or len(influences[0]) < FEWEST_PER_COEFFICIENT * width * len(fits):
        return {}, np.nan
    changes = np.diff([each.beta[1:] for each in fits.values()], axis=0).ravel()
    moved = np.hstack(list(np.diff([each[:, 1:] for each in influences], axis=0)))
    return fits, float(stats.chi2.sf(quadratic_form(changes, moved.T @ moved), len(changes)))
