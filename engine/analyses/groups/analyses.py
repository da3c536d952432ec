"""The four questions, as the Analyse page lists them."""

import warnings
from collections.abc import Callable

import numpy as np

from engine.analyses.analysis import Analysis, Result
from engine.analyses.groups import compare_groups, correlation, paired, table_one
from engine.core.settings import Values
from engine.core.work import Work
from engine.tables.table import Table

Answer = Callable[[Table, Values, Work], Result]
BY_RANKS = {"ranks": True}


def _quiet(answer: Answer) -> Answer:
    """The libraries warn of samples that do not vary. Each analysis sees to those, and has its own words for them."""

    def quietly(table: Table, chosen: Values, work: Work) -> Result:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            return answer(table, chosen, work)

    return quietly


GROUP_ANALYSES = (
    Analysis(
        "compare_groups",
        "Do groups differ?",
        "Compares a number or an answer between two groups or more.",
        (
            *("t-test", "Welch's t test", "one-way ANOVA", "Games-Howell", "Mann-Whitney U", "Wilcoxon rank-sum"),
            *("Kruskal-Wallis", "chi-squared", "Fisher's exact test", "risk difference", "risk ratio", "relative risk"),
            *("odds ratio", "effect size", "repeated-measures ANOVA", "Friedman", "Cochran's Q"),
        ),
        "scale-unbalanced",
        _quiet(compare_groups.answer),
        compare_groups.options,
        ("outcome", "group"),
        compare_groups.further,
        dict.fromkeys(("Mann-Whitney U", "Wilcoxon rank-sum", "Kruskal-Wallis", "Friedman"), BY_RANKS),
    ),
    Analysis(
        "paired",
        "Before and after?",
        "Compares two columns that were measured on the same subjects.",
        ("paired t-test", "Wilcoxon signed-rank", "McNemar", "Bowker", "Bland-Altman", "limits of agreement"),
        "swap-horizontal",
        _quiet(paired.answer),
        paired.options,
        ("first", "second"),
        paired.further,
        {"Wilcoxon signed-rank": BY_RANKS},
    ),
    Analysis(
        "correlation",
        "What goes with what?",
        "Measures how closely columns rise and fall together.",
        ("correlation matrix", "Pearson", "Spearman", "Holm"),
        "chart-scatter-plot",
        _quiet(correlation.answer),
        correlation.options,
        (),
        correlation.further,
        {"Spearman": BY_RANKS},
        correlation.usual_columns,
    ),
    Analysis(
        "table_one",
        "Describe my sample",
        "The first table of a paper: who took part, in all and by group.",
        ("Table 1", "baseline characteristics", "descriptive statistics", "standardised mean difference"),
        "table-account",
        _quiet(table_one.answer),
        table_one.options,
        (),
        table_one.further,
        usual_columns=table_one.usual_columns,
    ),
)
