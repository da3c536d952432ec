"""Tests for subjects who repeat in no regular way. A sample has two columns: each row's value, and its subject."""

from dataclasses import replace
from functools import partial
from math import nan
from typing import Any

import numpy as np

from engine.analyses.groups.comparison import EffectSize, Samples, TestFamily, TestOutcome, holm
from engine.analyses.groups.means import DIFFERENCE
from engine.analyses.groups.outcomes import varies
from engine.analyses.groups.shares import ODDS_RATIO, RISK_DIFFERENCE, RISK_RATIO, cramers_v

METHOD = "a Wald test with standard errors clustered by subject"


def _fit(samples: Samples, family: Any = None) -> Any:
    """The first sample is the intercept."""
    from statsmodels.genmod.generalized_linear_model import GLM
    from statsmodels.regression.linear_model import OLS

    values, subjects = np.concatenate(samples).T
    design = np.repeat(np.eye(len(samples)), list(map(len, samples)), axis=0)
    design[:, 0] = 1
    model = GLM(values, design, family) if family else OLS(values, design)
    return model.fit(cov_type="cluster", cov_kwds={"groups": np.unique(subjects, return_inverse=True)[1]}, use_t=True)


def _wald(samples: Samples) -> TestOutcome:
    if not any(varies(each[:, 0]) for each in samples):
        return TestOutcome(METHOD, nan, nan)
    test = _fit(samples).f_test(np.eye(len(samples))[1:])
    reading = f"F({test.df_num:.0f}, {test.df_denom:,.0f}) = {test.fvalue:.2f}"
    return TestOutcome(METHOD, float(test.fvalue), float(test.pvalue), reading)


def _difference(name: str, base: np.ndarray, other: np.ndarray) -> list[EffectSize]:
    fit = _fit([base, other])
    return [EffectSize(name, fit.params[1], *fit.conf_int()[1])]


def _risks(base: np.ndarray, other: np.ndarray) -> list[EffectSize]:
    from statsmodels.genmod.families import Binomial, Poisson

    effects = [replace(_difference(RISK_DIFFERENCE, base, other)[0], in_points=True)]
    if varies(base[:, 0]) and varies(other[:, 0]):
        for name, family in ((RISK_RATIO, Poisson()), (ODDS_RATIO, Binomial())):
            if (fit := _fit([base, other], family)).converged:
                effects.append(EffectSize(name, np.exp(fit.params[1]), *np.exp(fit.conf_int()[1])))
    return effects


def _each_level(samples: Samples) -> TestOutcome:
    levels = np.unique(np.concatenate(samples)[:, 0])
    tests = [_wald([np.column_stack([each[:, 0] == level, each[:, 1]]) for each in samples]) for level in levels]
    p = np.fmin.reduce(holm(np.array([each.p for each in tests])))
    return TestOutcome(METHOD, nan, p, "each level against the rest, and the least p after Holm's correction")


CLUSTERED_MEANS = TestFamily(_wald, partial(_difference, DIFFERENCE))
CLUSTERED_RANKS = TestFamily(
    _wald, partial(_difference, "Difference in mean percentile"), "Values were replaced by their percentile ranks."
)
CLUSTERED_RISKS = TestFamily(_wald, _risks)
CLUSTERED_SHARES = TestFamily(_each_level, overall=lambda samples: cramers_v([each[:, 0] for each in samples]))
