"""What goes with what? The correlation of each pair of columns, over the rows that have both."""

from dataclasses import dataclass, replace
from itertools import combinations
from math import isnan, nan

import numpy as np
from scipy import stats

from engine.analyses.analysis import Result, estimates_of
from engine.analyses.choices import columns_option, is_grouping, is_number
from engine.analyses.corrections import holm
from engine.analyses.groups.choosing import NEVER_RANKS, RANKS, TWO_SIDED
from engine.analyses.groups.comparison import Z
from engine.analyses.groups.outcomes import ComparedValues, is_binary, on_its_scale, varies
from engine.analyses.groups.repeats import subject_codes, subject_option
from engine.analyses.reporting import ALPHA, p_cell, p_words, unsure
from engine.core import wording
from engine.core.charts import Axis, Cells, Chart, Points, Scale, Sheet
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.settings import Setting, Values
from engine.core.work import Work
from engine.explore.columns import JITTER, nudges
from engine.explore.pairs import FIRST_CORRELATED, correlations
from engine.explore.trends import trend_line
from engine.preprocessing.screening import unsuitable
from engine.tables.column import Column
from engine.tables.table import Table

MOST_PERMUTED, MOST_LISTED, MOST_SCATTERS = 8, 500, 3
# Extreme values rule Pearson's where a column is this skewed and Spearman's is this far from it.
EXTREME_SKEW, FAR_APART, FEW_ROWS = 3, 0.3, 100


@dataclass(frozen=True)
class _Association:
    """Of the columns at two places."""

    i: int
    j: int
    rows: int
    ranked: bool
    r: float
    low: float = nan
    high: float = nan
    statistic: float = nan
    p: float = nan

    @property
    def method(self) -> str:
        return "Spearman" if self.ranked else "Pearson"

    def shown(self, before: str = "") -> str:
        r, low, high = (f"{round(each, 2) + 0.0:.2f}" for each in (self.r, self.low, self.high))
        return "–" if isnan(self.r) else r if isnan(self.low) else f"{r} ({before}{low} to {high})"


def _has_order(column: Column) -> bool:
    ordered = bool(column.style.scale) and not column.style.unranked
    return is_number(column) or (is_grouping(column) and (ordered or is_binary(column)))


def options(table: Table) -> tuple[Setting, ...]:
    help = f"Numbers, ordered answers or yes/no. With none ticked, the first {FIRST_CORRELATED} numbers are used."
    return columns_option(table, "columns", "Columns", help, _has_order), RANKS, NEVER_RANKS


def further(table: Table, chosen: Values) -> tuple[Setting, ...]:
    *others, last = _columns(table, chosen)
    return (subject_option(table, last, others if chosen["columns"] else []),)


def usual_columns(table: Table) -> tuple[str, ...]:
    return tuple(each.name for each in table.columns if is_number(each) and not unsuitable(each))[:FIRST_CORRELATED]


def _columns(table: Table, chosen: Values) -> list[Column]:
    names = chosen["columns"] or usual_columns(table)
    if len(names) < 2:
        raise InputError("A correlation is between columns; tick at least two under Columns.")
    return [table[name] for name in names]


def answer(table: Table, chosen: Values, work: Work) -> Result:
    given = _columns(table, chosen)
    subjects = subject_codes(table, given[-1], chosen["subject"], np.arange(len(table)))
    outcomes, notes = _varying([each for each in given if each.name != chosen["subject"]])
    names = tuple(each.name for each in outcomes)
    if not chosen["columns"] and (
        left := [each.name for each in table.columns if is_number(each) and each not in given]
    ):
        notes.append(Note.of("columns_not_described", left))
    if subjects is not None:
        notes.append(Note.of("subjects_clustered", [chosen["subject"]], rows=len(table), subjects=subjects.max() + 1))
    found = _associations(outcomes, subjects, chosen, notes, work)
    adjusted = holm(np.array([each.p for each in found]))
    ranking = sorted(np.flatnonzero(~np.isnan(adjusted)), key=lambda at: -abs(found[at].r))
    if not ranking:
        raise InputError("No two of these columns both vary in three rows or more; choose others, or add rows.")
    if untested := len(found) - len(ranking):
        notes.append(Note.of("pairs_untested", pairs=untested))
    sizes = [each.rows for each in found]
    if min(sizes) < len(table):
        gappy = [each.name for each in outcomes if np.isnan(each.values).any()]
        notes.append(Note.of("pairwise_rows", gappy, rows=len(table) - min(sizes), total=len(table)))
    terms = [f"{names[each.i]} and {names[each.j]}" for each in found]
    estimates = estimates_of(
        {"term": term, "estimate": each.r, "low": each.low, "high": each.high, "statistic": each.statistic, "p": p}
        | {"p_uncorrected": each.p, "n": each.rows, "method": each.method}
        for term, each, p in zip(terms, found, adjusted, strict=True)
    )

    top, several = found[ranking[0]], len(ranking) > 1
    summary = (
        f"{f'The strongest of {len(ranking):,} pairs is' if several else 'For'} "
        f"{wording.names([names[top.i], names[top.j]])}{':' if several else ','} {top.method}'s correlation is "
        f"{top.shown('95% CI ')} in {top.rows:,} rows, {p_words(adjusted[ranking[0]])}"
    )
    if several:
        clear = int(np.count_nonzero(adjusted < ALPHA))
        summary += f" after Holm's correction, which leaves {wording.count(clear, 'pair')} with p < {ALPHA}"
    summary += "." + (unsure(np.nanmin(adjusted), "link") or " A link need not be a cause.")
    used = wording.listed(sorted({f"{each.method}'s" for each in found}))
    remark = (
        f"Correlations are {used}, each over the rows with both values, with intervals by Fisher's transformation"
        f"{' and standard errors clustered by subject' * (subjects is not None)}."
    ) + " The p values have Holm's correction; the intervals are not widened." * several
    listed = range(len(found)) if len(found) <= MOST_LISTED else ranking[:MOST_LISTED]
    lines = (
        (terms[at], f"{found[at].rows:,}", found[at].method, found[at].shown(), p_cell(adjusted[at])) for at in listed
    )
    caption = remark + f" These are the strongest {len(listed)} of {len(found):,} pairs." * (len(found) > MOST_LISTED)
    sheet = Sheet("Correlations", ("Pair", "n", "Method", "Correlation (95% CI)", "p"), tuple(lines), caption)
    charts = [_scatter(table, outcomes, found[at], subjects is None) for at in ranking[:MOST_SCATTERS]]
    charts.insert(0 if len(found) > 1 else 1, _matrix(names, found, used))
    title = f"Correlation of {terms[0]}" if len(found) == 1 else f"Correlations among {len(names)} columns"
    return Result(title, summary, estimates, tuple(notes), tuple(charts), (sheet,), f"{remark} {TWO_SIDED}")


def _varying(columns: list[Column]) -> tuple[list[ComparedValues], list[Note]]:
    outcomes, notes, constant = [], [], []
    for column, lost in map(on_its_scale, columns):
        notes += lost
        if not varies(column.data[~column.gaps]):
            constant.append(column.name)
        elif column.continuous:
            outcomes.append(replace(ComparedValues.of(column), kind="number", values=column.data))
        else:
            outcomes.append(outcome := ComparedValues.of(column))
            notes.append(Note.of("labels_as_amounts", [column.name], ends=[outcome.levels[0], outcome.levels[-1]]))
    if len(outcomes) < 2:
        cause = f"There is no variation in {wording.names(constant)}" if constant else "One column is the subject"
        raise InputError(f"{cause}, which leaves nothing to correlate; tick other columns.")
    return outcomes, notes + [Note.of("constant_not_correlated", constant)] * bool(constant)


def _associations(
    outcomes: list[ComparedValues], subjects: np.ndarray | None, chosen: Values, notes: list[Note], work: Work
) -> list[_Association]:
    columns = [Column(each.name, "number", each.values) for each in outcomes]
    filled = np.array([np.packbits(~each.gaps) for each in columns])
    by_rank = [chosen["ranks"] or each.kind == "ordered" for each in outcomes]
    skewed = [not chosen["never_ranks"] and abs(stats.skew(each.data[~each.gaps])) > EXTREME_SKEW for each in columns]
    spearman = pearson = correlations(columns, chosen["ranks"], work.part(0, 0.3))
    if not chosen["ranks"] and any(by_rank + skewed):
        spearman = correlations(columns, True, work.part(0.3, 0.7))
    found = []
    ruled: dict[bool, dict[str, None]] = {True: {}, False: {}}  # by whether ranks took over
    for i, j in combinations(range(len(columns)), 2):
        work.check()
        rows, ranked = np.count_nonzero(np.unpackbits(filled[i] & filled[j])), by_rank[i] or by_rank[j]
        if not ranked and (skewed[i] or skewed[j]) and abs(pearson[i, j] - spearman[i, j]) > FAR_APART:
            ranked = bool(rows < FEW_ROWS)
            ruled[ranked] |= dict.fromkeys(columns[at].name for at in (i, j) if skewed[at])
        pair = _Association(i, j, int(rows), ranked, float((spearman if ranked else pearson)[i, j]))
        found.append(pair if isnan(pair.r) else _tested(pair, columns[i], columns[j], subjects))
    if ruled[True]:
        notes.append(Note.of("spearman_for_extremes", ruled[True]))
    if ruled[False]:
        notes.append(Note.of("extremes_rule_pearson", ruled[False], warning=True))
    return found


def _tested(pair: _Association, first: Column, second: Column, subjects: np.ndarray | None) -> _Association:
    """From the coefficient alone where that will do, as 200 columns make 20,000 pairs."""
    r, df = np.float64(pair.r), pair.rows - 2
    statistic = r * np.sqrt(df / (1 - r**2))
    margin = Z * np.sqrt((1 + pair.ranked * r**2 / 2) / (df - 1)) if df > 1 else nan  # Bonett and Wright's for ranks
    p = 2 * stats.t.sf(abs(statistic), df)
    if subjects is not None or (pair.ranked and pair.rows <= MOST_PERMUTED):
        both = ~(first.gaps | second.gaps)
        x, y = (stats.zscore(stats.rankdata(e.data[both]) if pair.ranked else e.data[both]) for e in (first, second))
        if subjects is None:
            p = stats.pearsonr(x, y, method=stats.PermutationMethod(np.inf)).pvalue
        elif abs(r) < 1 - 1e-12:
            # Each subject's influence on r.
            influence, count = (
                np.bincount(subjects[both], x * y - r * (x**2 + y**2) / 2),
                len(np.unique(subjects[both])),
            )
            error = np.sqrt(influence @ influence * count / (count - 1)) / pair.rows / (1 - r**2)
            statistic, margin = np.arctanh(r) / error, stats.t.isf(ALPHA / 2, count - 1) * error
            p = 2 * stats.t.sf(abs(statistic), count - 1)
    low, high = np.tanh(np.arctanh(r) + np.array([-margin, margin]))
    return replace(pair, low=low, high=high, statistic=statistic, p=p)


def _matrix(names: tuple[str, ...], found: list[_Association], used: str) -> Chart:
    values = np.eye(len(names))
    for each in found:
        values[each.i, each.j] = values[each.j, each.i] = each.r
    return Chart(
        f"Correlations ({used})",
        Axis("", "category", names),
        Axis("", "category", names, reverse=True),
        (Cells(values, "Correlation", "{:.2f}"),),
        "Red columns rise together; where it is blue, one falls as the other rises.",
        scale=Scale("Correlation", -1, 1, diverging=True),
    )


def _scatter(table: Table, outcomes: list[ComparedValues], pair: _Association, independent: bool) -> Chart:
    sides = outcomes[pair.i], outcomes[pair.j]
    rows = np.flatnonzero(~np.isnan(sides[0].values + sides[1].values))
    x, y = (each.values[rows] for each in sides)
    across, up = (Axis(e.name) if e.kind == "number" else Axis(e.name, "category", e.levels) for e in sides)
    chart = Chart(f"{up.label} against {across.label}", across, up, (Points(x, y, rows=rows),), rows_of=table)
    chart = replace(chart, caption=f"Each point is a row. {pair.method}'s correlation is {pair.shown('95% CI ')}.")
    if "category" in (across.kind, up.kind):
        dx, dy = (JITTER * nudges(len(rows), seed) * (e.kind == "category") for seed, e in enumerate((across, up)))
        return replace(chart, layers=(Points(x, y, rows=rows, drawn_at=(x + dx, y + dy)),))
    if pair.ranked or not (trend := trend_line(x, y, "straight", (False, False), "Straight trend", "ink")):
        return chart
    return replace(chart, layers=(*chart.layers, trend[0] if independent else replace(trend[0], low=None, high=None)))
