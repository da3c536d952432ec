"""Tests of means, in separate groups and in matched ones."""

import numpy as np
from scipy import optimize, stats

from engine.analyses.groups.comparison import EffectSize, Samples, TestFamily, TestOutcome, Z
from engine.analyses.reporting import ALPHA

DIFFERENCE = "Difference in means"


def _welch(samples: Samples) -> TestOutcome:
    if len(samples) == 2:
        test = stats.ttest_ind(samples[1], samples[0], equal_var=False)
        return TestOutcome("Welch's t test", test.statistic, test.pvalue, f"t({test.df:,.1f}) = {test.statistic:.2f}")
    from statsmodels.stats.oneway import anova_oneway

    test = anova_oneway(samples, use_var="unequal")
    reading = f"F({test.df_num:.0f}, {test.df_denom:,.1f}) = {test.statistic:.2f}"
    return TestOutcome("Welch's ANOVA", test.statistic, test.pvalue, reading)


def _difference(base: np.ndarray, other: np.ndarray) -> list[EffectSize]:
    difference, m, n = other.mean() - base.mean(), len(base), len(other)
    pooled = np.sqrt((m * base.var() + n * other.var()) / (m + n - 2))
    g = difference / pooled * (1 - 3 / (4 * (m + n) - 9))
    margin = Z * np.sqrt(1 / m + 1 / n + g**2 / (2 * (m + n)))
    return [
        EffectSize(DIFFERENCE, difference, *stats.ttest_ind(other, base, equal_var=False).confidence_interval()),
        EffectSize("Standardised difference (Hedges' g)", g, g - margin, g + margin),
    ]


def _eta_squared(samples: Samples) -> list[EffectSize]:
    values = np.concatenate(samples)
    within = sum(len(each) * each.var() for each in samples)
    return [EffectSize("Share of the variation (eta squared)", 1 - within / (len(values) * values.var()))]


def _games_howell(base: np.ndarray, other: np.ndarray, groups: int) -> EffectSize:
    """scipy's `tukey_hsd` gives the same, but takes many seconds to invert the distribution, and cannot be stopped."""
    from statsmodels.stats.libqsturng import qsturng

    test, difference = stats.ttest_ind(other, base, equal_var=False), other.mean() - base.mean()
    spread, df = stats.studentized_range, max(float(test.df), 1)
    near = float(qsturng(1 - ALPHA, groups, df))
    critical = optimize.newton(lambda q: spread.sf(q, groups, df) - ALPHA, near, tol=1e-3, disp=False)
    margin = critical * np.hypot(stats.sem(base), stats.sem(other)) / np.sqrt(2)
    p = float(spread.sf(abs(test.statistic) * np.sqrt(2), groups, df))
    return EffectSize(DIFFERENCE, difference, difference - margin, difference + margin, test.statistic, p)


def _matched(samples: Samples) -> TestOutcome:
    if len(samples) == 2:
        test = stats.ttest_rel(samples[1], samples[0])
        return TestOutcome("the paired t test", test.statistic, test.pvalue, f"t({test.df:,}) = {test.statistic:.2f}")
    # The `AnovaRM` of statsmodels makes a column for every subject, and assumes sphericity.
    within = np.column_stack(samples)
    within = within - within.mean(axis=1, keepdims=True)
    (subjects, groups), covariance = within.shape, np.cov(within.T)
    statistic = subjects * np.sum(within.mean(axis=0) ** 2) / covariance.trace()
    df = covariance.trace() ** 2 / np.sum(covariance**2)
    reading = f"F({df:.2f}, {df * (subjects - 1):,.1f}) = {statistic:.2f}, ε = {df / (groups - 1):.2f}"
    method = "repeated-measures ANOVA with the Greenhouse-Geisser correction"
    return TestOutcome(method, statistic, stats.f.sf(statistic, df, df * (subjects - 1)), reading)


def _change(first: np.ndarray, second: np.ndarray) -> list[EffectSize]:
    changes = second - first
    size = changes.mean() / changes.std(ddof=1)
    margin = Z * np.sqrt((1 + size**2 / 2) / len(changes))
    return [
        EffectSize("Mean change", changes.mean(), *stats.ttest_rel(second, first).confidence_interval()),
        EffectSize("Standardised change (Cohen's dz)", size, size - margin, size + margin),
    ]


MEANS = TestFamily(_welch, _difference, "Variances were not assumed to be equal.", _eta_squared, _games_howell)
MATCHED_MEANS = TestFamily(_matched, _change)
