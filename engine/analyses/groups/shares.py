"""Tests of counts, in separate groups and in matched ones. A sample holds the places of its rows' levels."""

from math import inf, nan

import numpy as np
from scipy import special, stats

from engine.analyses.groups.comparison import EffectSize, Samples, TestFamily, TestOutcome
from engine.analyses.groups.ranks import net_rise
from engine.core.notes import Note
from engine.explore.cross_table import FEWEST_EXPECTED

FEWEST_CHANGED = 25
MOST_DRAWS, FEWEST_DRAWS, CELLS_DRAWN = 100_000, 2_000, 2_000_000
RISK_DIFFERENCE, RISK_RATIO, ODDS_RATIO = "Risk difference", "Risk ratio", "Odds ratio"


def _counts(samples: Samples) -> np.ndarray:
    """A line for each sample, and a column for each level that any has."""
    width = int(max(each.max() for each in samples)) + 1
    counts = np.array([np.bincount(each.astype(int), minlength=width) for each in samples])
    return counts[:, counts.any(axis=0)]


def _are_small(counts: np.ndarray) -> bool:
    """Cochran's rule."""
    expected = stats.contingency.expected_freq(counts)
    return bool((expected < FEWEST_EXPECTED).mean() > 0.2 or expected.min() < 1)


def _draws(cells: int) -> int:
    return min(max(round(CELLS_DRAWN // cells, -3), FEWEST_DRAWS), MOST_DRAWS)


def _share_as_extreme(drawn: np.ndarray, found: float) -> float:
    return (np.count_nonzero(drawn >= found - 1e-7) + 1) / (len(drawn) + 1)


def _separate(samples: Samples) -> TestOutcome:
    counts = _counts(samples)
    if counts.shape[1] == 1 or not _are_small(counts):
        test = stats.chi2_contingency(counts, correction=False)
        return TestOutcome(
            "the chi-squared test", test.statistic, test.pvalue, f"χ²({test.dof}) = {test.statistic:.2f}"
        )
    notes = (Note.of("exact_test_for_small_counts"),)
    if counts.shape == (2, 2):
        return TestOutcome("Fisher's exact test", nan, stats.fisher_exact(counts).pvalue, notes=notes)
    # In logarithms: `fisher_exact` compares the chances themselves, which for a large table are all 0.
    draws = _draws(counts.size)
    tables = stats.random_table.rvs(counts.sum(axis=1), counts.sum(axis=0), size=draws, random_state=0)
    p = _share_as_extreme(special.gammaln(tables + 1).sum(axis=(1, 2)), special.gammaln(counts + 1).sum())
    return TestOutcome("Fisher's exact test", nan, p, f"p from {draws:,} random tables", notes)


def _risks(base: np.ndarray, other: np.ndarray) -> list[EffectSize]:
    from statsmodels.stats.proportion import confint_proportions_2indep

    events, base_events = int(other.sum()), int(base.sum())
    given = events, len(other), base_events, len(base)
    counts = np.array([[events, len(other) - events], [base_events, len(base) - base_events]])
    low, high = confint_proportions_2indep(*given, method="newcomb")
    difference = EffectSize(RISK_DIFFERENCE, other.mean() - base.mean(), low, high, in_points=True)
    if not counts.any(axis=0).all():
        return [difference]
    low, high = confint_proportions_2indep(*given, "log" if counts.all() else "log-adjusted", "ratio")
    ratio = other.mean() / base.mean()
    risk_ratio = EffectSize(RISK_RATIO, ratio, min(low, ratio), max(high, ratio) if base_events else inf)
    exact = _are_small(counts) or not counts.all()
    odds = stats.contingency.odds_ratio(counts, kind="conditional" if exact else "sample")
    name = ODDS_RATIO + " (conditional, exact)" * exact
    return [difference, risk_ratio, EffectSize(name, odds.statistic, *odds.confidence_interval())]


def cramers_v(samples: Samples) -> list[EffectSize]:
    return [EffectSize("Cramér's V", stats.contingency.association(_counts(samples)))]


def _matched(samples: Samples) -> TestOutcome:
    from statsmodels.stats.contingency_tables import cochrans_q, mcnemar

    if len(samples) > 2:
        test = cochrans_q(np.column_stack(samples))
        return TestOutcome("Cochran's Q test", test.statistic, test.pvalue, f"Q({test.df}) = {test.statistic:.2f}")
    counts = np.bincount((2 * samples[0] + samples[1]).astype(int), minlength=4).reshape(2, 2)
    moves = f"{counts[0, 1]:,} changed to it and {counts[1, 0]:,} from it"
    if (changed := counts[0, 1] + counts[1, 0]) < FEWEST_CHANGED:
        note = Note.of("exact_test_for_few_changes", pairs=int(changed))
        return TestOutcome("McNemar's exact test", nan, mcnemar(counts).pvalue, moves, (note,))
    test = mcnemar(counts, exact=False)
    reading = f"χ²(1) = {test.statistic:.2f}, with continuity correction; {moves}"
    return TestOutcome("McNemar's test", test.statistic, test.pvalue, reading)


def _symmetry(samples: Samples) -> TestOutcome:
    """Two levels between which nobody moved give no degree of freedom."""
    size = int(np.max(samples)) + 1
    counts = np.bincount((size * samples[0] + samples[1]).astype(int), minlength=size**2).reshape(size, size)
    used = np.triu(counts + counts.T, 1) > 0
    there, both = counts[used], (counts + counts.T)[used]
    statistic, method = np.sum((2 * there - both) ** 2 / both), "the McNemar-Bowker test"
    if both.min(initial=FEWEST_CHANGED) >= 2 * FEWEST_EXPECTED:
        reading = f"χ²({len(both)}) = {statistic:.2f}"
        return TestOutcome(method, statistic, stats.chi2.sf(statistic, len(both)), reading)
    drawn = np.random.default_rng(0).binomial(both, 0.5, (_draws(len(both)), len(both)))
    p = _share_as_extreme(np.sum((2 * drawn - both) ** 2 / both, axis=1), statistic)
    return TestOutcome(method, statistic, p, f"p from {len(drawn):,} random tables")


RISKS = TestFamily(_separate, _risks, "Intervals of risk differences are Newcombe's.", cramers_v)
SHARES = TestFamily(_separate, overall=cramers_v)
MATCHED_RISKS = TestFamily(
    _matched,
    lambda first, second: [net_rise("Change in the share", first, second)],
    "Intervals are Bonett and Price's.",
)
MATCHED_SHARES = TestFamily(
    _symmetry, overall=lambda both: [EffectSize("Share that changed", float(np.mean(both[0] != both[1])))]
)
