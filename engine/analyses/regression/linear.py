"""Regression of a number: least squares, and a random intercept for each subject."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import optimize

from engine.analyses.regression.design import DesignMatrix, triangle_of
from engine.analyses.regression.inference import RegressionFit, between_subjects, clustered, group_sums, subject_freedom
from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.work import Work

# Robust errors take over only where the evidence is strong, and they differ by this factor.
STRONG_EVIDENCE, MATERIAL = 1e-5, 1.2
EXACT_FIT = 1e-9
LOG_RATIOS = (-20, 25)


def fit_linear(design: DesignMatrix, outcome: np.ndarray, may_swap: bool) -> RegressionFit:
    from statsmodels.stats.diagnostic import het_breuschpagan

    found = _least_squares(design.matrix, outcome)
    quality = f"R² {found.rsquared:.2f}, adjusted {found.rsquared_adj:z.2f}"
    freedom = np.full(len(found.params), found.df_resid)
    fit = RegressionFit(found.params, found.cov_params(), "linear regression", quality, freedom=freedom)
    if not may_swap or not het_breuschpagan(found.resid / found.resid.std(), design.matrix)[1] < STRONG_EVIDENCE:
        return fit
    # HC3 divides by zero at a row that has a coefficient to itself.
    leverage = np.einsum("ij,ji->i", design.matrix, found.model.pinv_wexog)
    kind = "HC3" if leverage.max() < 1 - 1e-8 else "HC1"
    covariance = getattr(found, f"cov_{kind}")
    if np.abs(np.log(covariance.diagonal() / fit.covariance.diagonal())[1:]).max() < 2 * np.log(MATERIAL):
        return fit
    return replace(
        fit,
        covariance=covariance,
        method="linear regression with robust standard errors",
        details=f"The residuals had unequal variances (Breusch-Pagan test), so standard errors are {kind}.",
        notes=(Note.of("robust_errors_used", kind=kind),),
    )


def _least_squares(matrix: np.ndarray, outcome: np.ndarray) -> Any:
    from statsmodels.regression.linear_model import OLS

    found = OLS(outcome, matrix).fit()
    if found.resid.std() <= EXACT_FIT * outcome.std():
        raise _exact()
    return found


def _exact() -> InputError:
    return InputError(
        "The outcome can be worked out exactly from the inputs, so nothing is left to estimate; leave out the input "
        "that restates it."
    )


def fit_mixed(design: DesignMatrix, outcome: np.ndarray, subjects: np.ndarray, work: Work) -> RegressionFit:
    """By REML. Given the ratio of the two variances, it is least squares on rows less a part of their subject's mean.

    statsmodels' MixedLM loops over the subjects in Python, which is slow for a large table. The tests compare the two.
    """
    matrix, sizes = design.matrix, np.bincount(subjects)
    rows, width = matrix.shape
    between, outer = between_subjects(matrix, subjects), subject_freedom(design, subjects)
    plain = _least_squares(matrix, outcome)
    both = np.column_stack([matrix, (outcome - outcome.mean()) / outcome.std()])
    means = group_sums(both, subjects) / sizes[:, None]
    within = triangle_of(both - means[subjects])
    if np.linalg.norm(within[:, -1]) <= EXACT_FIT * np.sqrt(rows):
        # With no variance within subjects there is no mixed model.
        fit = RegressionFit(plain.params, plain.cov_params(), "linear regression by GEE", f"R² {plain.rsquared:.2f}")
        fit = replace(fit, notes=(Note.of("outcome_fixed_in_subjects"),))
        return clustered(fit, design, (plain.model.pinv_wexog * plain.resid).T, subjects)

    def deviance(log_ratio: float) -> float:
        work.check()
        inflation = 1 + sizes * np.exp(log_ratio)
        stacked = np.vstack([within, means * np.sqrt(sizes / inflation)[:, None]])
        logs = 2 * np.log(np.abs(triangle_of(stacked).diagonal()))
        return float((rows - width) * logs[-1] + logs[:-1].sum() + np.log(inflation).sum())

    best = optimize.minimize_scalar(deviance, bounds=LOG_RATIOS, method="bounded", options={"xatol": 1e-7})
    if best.x > LOG_RATIOS[1] - 1:
        raise _exact()
    ratio = float(np.exp(best.x))
    shares = (1 - 1 / np.sqrt(1 + sizes * ratio))[subjects]
    own_means = (np.bincount(subjects, outcome) / sizes)[subjects]
    found = _least_squares(matrix - shares[:, None] * means[subjects, :-1], outcome - shares * own_means)
    spread = float(np.sqrt(found.scale))
    among = spread * np.sqrt(ratio) if ratio > 1e-6 else 0
    return RegressionFit(
        found.params,
        found.cov_params(),
        "linear mixed model with a random intercept for each subject",
        f"SD {wording.number(among, 3)} between subjects and {wording.number(spread, 3)} within, intraclass "
        f"correlation {ratio / (1 + ratio):.2f}",
        "It was fitted by REML, with between-within degrees of freedom.",
        np.where(between, outer, max(rows - len(sizes) - int((~between).sum()), 1)),
    )
