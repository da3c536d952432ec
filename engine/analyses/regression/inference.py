"""A fitted model of any family, and the intervals and tests that follow from it."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib import import_module
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from engine.analyses.regression.design import DesignMatrix, Term
from engine.core import wording
from engine.core.compiled import serial_blas
from engine.core.errors import InputError
from engine.core.notes import Note

FEW_SUBJECTS = 40
# How far one more Newton step may move any row's linear predictor.
SETTLED = 0.02


class WaldEstimate(NamedTuple):
    estimate: float
    low: float
    high: float
    statistic: float
    p: float


@dataclass(frozen=True, eq=False)
class RegressionFit:
    """`beta` and `covariance` are for the columns of a design matrix.

    `method` names the model in a few words, and `details` are further sentences for a paper. `quality` says how well
    it fits. `freedom` has each coefficient's degrees of freedom, where tests are t and F rather than z and chi-squared.
    """

    beta: np.ndarray
    covariance: np.ndarray
    method: str
    quality: str = ""
    details: str = ""
    freedom: np.ndarray | None = None
    notes: tuple[Note, ...] = ()

    def error(self, weights: np.ndarray) -> float:
        return float(np.sqrt(weights @ self.covariance @ weights))

    def estimate(self, weights: np.ndarray, ratio: bool = False) -> WaldEstimate:
        """Of a weighted sum of the coefficients."""
        value, error = weights @ self.beta, self.error(weights)
        freedom = np.inf if self.freedom is None else self.freedom[weights != 0].min()
        reach = error * stats.t.ppf(0.975, freedom)
        ends, statistic = np.array([value, value - reach, value + reach]), value / error
        middle, low, high = map(float, np.exp(ends) if ratio else ends)
        return WaldEstimate(middle, low, high, float(statistic), float(2 * stats.t.sf(abs(statistic), freedom)))

    def test(self, design: DesignMatrix, term: Term) -> tuple[float, str, float]:
        """Wald's type II test, which sets aside the term's own interactions: statistic, degrees of freedom and p."""
        own = design.places(term)
        higher = design.places(*(pair for pair in design.interactions if set(term) < set(pair)))
        statistic = max(self._wald(own + higher) - self._wald(higher), 0)
        if self.freedom is None:
            return statistic, f"{len(own)}", float(stats.chi2.sf(statistic, len(own)))
        statistic, freedom = statistic / len(own), self.freedom[own].min()
        return statistic, f"{len(own)} and {freedom:,.0f}", float(stats.f.sf(statistic, len(own), freedom))

    def _wald(self, places: list[int]) -> float:
        return quadratic_form(self.beta[places], self.covariance[np.ix_(places, places)]) if places else 0.0


def quadratic_form(values: np.ndarray, covariance: np.ndarray) -> float:
    return float(values @ np.linalg.pinv(covariance, hermitian=True) @ values)


@contextmanager
def fitting() -> Iterator[None]:
    """Libraries keep their warnings to themselves: each fit is checked instead."""
    # On import, statsmodels turns its own warnings on.
    import_module("statsmodels.tools.sm_exceptions")
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"), serial_blas():
        try:
            yield
        except np.linalg.LinAlgError:
            raise unsettled() from None


def unsettled(name: str = "") -> InputError:
    culprit = wording.quoted(name) if name else "an input"
    return InputError(
        f"The fit does not converge, so there are no numbers to show. Most likely {culprit}, alone or with others, "
        "tells the outcome of some rows perfectly (separation); leave it out, or merge its rare levels."
    )


def refuse_unsettled(design: DesignMatrix, step: np.ndarray, covariance: np.ndarray) -> None:
    """Under separation the likelihood levels off, so that optimisers stop, but Newton's `step` never shrinks."""
    if not np.isfinite(covariance).all() or not np.isfinite(step).all():
        raise unsettled()
    if np.abs(design.matrix @ step).max() > SETTLED or (covariance.diagonal()[1:] <= 0).any():
        raise unsettled(design.name_at(1 + int(np.abs(step[1:]).argmax())))


def group_sums(values: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    return values if groups is None else pd.DataFrame(values).groupby(groups).sum().to_numpy()


def between_subjects(matrix: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """Which columns never change within a subject."""
    firsts = np.unique(subjects, return_index=True)[1]
    return (matrix == matrix[firsts[subjects]]).all(axis=0)


def subject_freedom(design: DesignMatrix, subjects: np.ndarray) -> int:
    count = int(subjects.max()) + 1
    if (freedom := count - int(between_subjects(design.matrix, subjects).sum())) < 2:
        raise InputError(
            f"These inputs need more than {wording.count(count, 'subject')}; choose fewer inputs or another column "
            "as the subject, or treat the rows as independent."
        )
    return freedom


def allowing_for_few(fit: RegressionFit, design: DesignMatrix, subjects: np.ndarray) -> RegressionFit:
    """A sandwich estimate runs small when there are few subjects."""
    count, freedom = int(subjects.max()) + 1, subject_freedom(design, subjects)
    if count >= FEW_SUBJECTS:
        return fit
    return replace(
        fit,
        covariance=fit.covariance * count / (count - 1),
        freedom=np.full(len(fit.beta), freedom),
        details=f"{fit.details} With few subjects, intervals used the t distribution.",
        notes=(*fit.notes, Note.of("few_subjects", warning=count < FEW_SUBJECTS / 2, subjects=count)),
    )


def clustered(fit: RegressionFit, design: DesignMatrix, influence: np.ndarray, subjects: np.ndarray) -> RegressionFit:
    """With the sandwich covariance, from each row's `influence` on the coefficients."""
    sums = group_sums(influence, subjects)
    details = f"{fit.details} Robust standard errors allowed for the repeated rows of each subject."
    return allowing_for_few(replace(fit, covariance=sums.T @ sums, details=details), design, subjects)
