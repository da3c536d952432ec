"""Tests of ranks, in separate groups and in matched ones. They are exact where R's are."""

from collections.abc import Callable
from math import ceil, floor, log10, nan

import numpy as np
from scipy import stats

from engine.analyses.groups.comparison import EffectSize, Samples, TestFamily, TestOutcome, Z

FEWEST_APPROXIMATED = 50
HALVINGS, DIGITS = 48, 12


def _separate(samples: Samples) -> TestOutcome:
    values = np.concatenate(samples)
    if len(samples) > 2:
        test = stats.kruskal(*samples)
        return TestOutcome(
            "the Kruskal-Wallis test", test.statistic, test.pvalue, f"H({len(samples) - 1}) = {test.statistic:.2f}"
        )
    exact = max(map(len, samples)) < FEWEST_APPROXIMATED and len(np.unique(values)) == len(values)
    test = stats.mannwhitneyu(samples[1], samples[0], method="exact" if exact else "asymptotic")
    return TestOutcome(
        f"the {'exact ' * exact}Mann-Whitney test", test.statistic, test.pvalue, f"U = {test.statistic:,.10g}"
    )


def _hodges_lehmann(
    up_to: Callable[[float], float], count: int, variance: float, span: tuple[float, float]
) -> tuple[float, float, float]:
    """The median of `count` values, too many to list, and its interval. `up_to` counts those at or below a value."""

    def value_at(rank: int) -> float:
        low, high = span
        for _ in range(HALVINGS):
            middle = (low + high) / 2
            low, high = (low, middle) if up_to(middle) >= rank else (middle, high)
        return round(float(high), DIGITS - ceil(log10(max(map(abs, span)) or 1))) + 0.0

    median = float(np.mean([value_at(rank) for rank in {floor((count + 1) / 2), ceil((count + 1) / 2)}]))
    outer = ceil((count - 1) / 2 - Z * variance**0.5)
    return (median, value_at(outer), value_at(count + 1 - outer)) if outer > 0 else (median, nan, nan)


def _superiority(base: np.ndarray, other: np.ndarray) -> list[EffectSize]:
    from statsmodels.stats.nonparametric import rank_compare_2indep

    found = rank_compare_2indep(other, base)
    interval = np.clip(found.conf_int(), 0, 1) if found.var > 0 else (nan, nan)
    return [EffectSize("Chance that the first ranks higher", found.prob1, *interval)]


def _shift(base: np.ndarray, other: np.ndarray) -> list[EffectSize]:
    base, other, m, n = np.sort(base), np.sort(other), len(base), len(other)
    shift = _hodges_lehmann(
        lambda most: np.searchsorted(other, base + most, "right").sum(),
        m * n,
        m * n * (m + n + 1) / 12,
        (other[0] - base[-1], other[-1] - base[0]),
    )
    return [EffectSize("Typical difference between two rows", *shift), *_superiority(base, other)]


def _epsilon_squared(samples: Samples) -> list[EffectSize]:
    share = stats.kruskal(*samples).statistic / (sum(map(len, samples)) - 1)
    return [EffectSize("Share of the variation in ranks (epsilon squared)", share)]


def _changes(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Rounded, so that 0.3 - 0.1 ties with 0.5 - 0.3."""
    return np.round(second - first, DIGITS - ceil(log10(np.abs([first, second]).max() or 1)))


def _matched(samples: Samples) -> TestOutcome:
    if len(samples) > 2:
        test = stats.friedmanchisquare(*samples)
        return TestOutcome(
            "Friedman's test", test.statistic, test.pvalue, f"χ²({len(samples) - 1}) = {test.statistic:.2f}"
        )
    changes = _changes(*samples)
    if not changes.any():
        return TestOutcome("the Wilcoxon signed-rank test", 0, 1)
    exact = bool(changes.all()) and FEWEST_APPROXIMATED > len(changes) == len(np.unique(np.abs(changes)))
    test = stats.wilcoxon(changes, correction=True, method="exact" if exact else "asymptotic")
    return TestOutcome(
        f"the {'exact ' * exact}Wilcoxon signed-rank test", test.statistic, test.pvalue, f"T = {test.statistic:,.10g}"
    )


def _median_change(first: np.ndarray, second: np.ndarray) -> list[EffectSize]:
    changes, n = np.sort(_changes(first, second)), len(first)

    def averages_up_to(most: float) -> float:
        return (np.searchsorted(changes, 2 * most - changes, "right").sum() + np.count_nonzero(changes <= most)) / 2

    found = _hodges_lehmann(averages_up_to, n * (n + 1) // 2, n * (n + 1) * (2 * n + 1) / 24, (changes[0], changes[-1]))
    return [EffectSize("Median change", *found)]


def net_rise(name: str, first: np.ndarray, second: np.ndarray) -> EffectSize:
    """The share that went up less the share that went down, with Bonett and Price's interval."""
    up, down, count = np.count_nonzero(second > first), np.count_nonzero(second < first), len(first) + 2
    middle = (up - down) / count
    margin = Z * np.sqrt(((up + down + 2) / count - middle**2) / count)
    return EffectSize(name, (up - down) / len(first), max(middle - margin, -1), min(middle + margin, 1), in_points=True)


_BY_HODGES_LEHMANN = "Shifts are Hodges-Lehmann estimates."
RANKS = TestFamily(_separate, _shift, _BY_HODGES_LEHMANN, _epsilon_squared)
GRADES = TestFamily(
    _separate,
    _superiority,
    "The effect is the chance that a row of one group is higher than a row of the other, with ties counted as half.",
    _epsilon_squared,
)
MATCHED_RANKS = TestFamily(_matched, _median_change, _BY_HODGES_LEHMANN)
MATCHED_GRADES = TestFamily(
    _matched,
    lambda first, second: [net_rise("Share that rose less the share that fell", first, second)],
    "Intervals are Bonett and Price's.",
)
