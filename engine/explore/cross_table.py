"""How many rows have each pair of values of two columns."""

import numpy as np
from scipy import stats

from engine.core import wording
from engine.core.charts import Axis, Cells, Chart, Members
from engine.core.settings import Setting, Values, choices
from engine.core.views import View, pick
from engine.core.work import Work
from engine.explore.columns import groups_with_gaps
from engine.explore.interest import best_first
from engine.tables.table import Table

# Cochran's rule for trusting the test: this many expected in four fifths of the cells, and one in all.
FEWEST_EXPECTED = 5
TOTAL = "(all)"


def _options(table: Table) -> tuple[Setting, ...]:
    ranked = best_first(list(table.columns))
    ranked.sort(key=lambda name: table[name].kind != "category")
    return (
        pick("down", "Down", "Each value of this column gets a line.", table.names, ranked[0]),
        pick("across", "Across", "Each value of this column gets a place in the line.", table.names, ranked[:2][-1]),
        Setting(
            "show",
            "Show",
            "Shares make groups of different sizes easy to compare.",
            kind="choice",
            default="count",
            choices=choices(
                count="Number of rows", line="Share of each line", column="Share of each column", all="Share of all"
            ),
        ),
    )


def _verdict(counts: np.ndarray) -> str:
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        return ""
    test = stats.chi2_contingency(counts, correction=False)
    strength = np.sqrt(test.statistic / counts.sum() / (min(counts.shape) - 1))
    verdict = f" Cramér's V is {strength:.2f}, where 0 is no link and 1 a perfect one."
    if (test.expected_freq < FEWEST_EXPECTED).mean() > 0.2 or test.expected_freq.min() < 1:
        return f"{verdict} The cells hold too few rows for a chi-squared test."
    chance = "p < 0.001" if test.pvalue < 0.001 else f"p = {test.pvalue:.3f}"
    return (
        f"{verdict} Chance alone {'would seldom' if test.pvalue < 0.05 else 'could well'} give such a link "
        f"(χ² = {test.statistic:,.1f}, {test.dof} df, {chance})."
    )


def _picture(table: Table, chosen: Values, work: Work) -> Chart:
    down, across = table[chosen["down"]], table[chosen["across"]]
    (j, lines), (i, places) = groups_with_gaps(down), groups_with_gaps(across)
    # Each row also counts in the totals of its line, of its column and of all.
    width, last = len(places) + 1, len(lines)
    marks = [j * width + i, (j + 1) * width - 1, last * width + i, np.full(len(table), (last + 1) * width - 1)]
    members = Members(np.tile(np.arange(len(table), dtype=np.int32), 4), np.concatenate(marks, dtype=np.int16))
    counts = members.tally((last + 1) * width).reshape(-1, width)
    name, whole = {
        "count": ("Rows", np.ones(1)),
        "line": ("Share of its line", counts[:, -1:]),
        "column": ("Share of its column", counts[-1:]),
        "all": ("Share of all rows", counts[-1, -1]),
    }[chosen["show"]]
    values, shades = counts / np.maximum(whole, 1), np.full(counts.shape, np.nan)
    shades[:-1, :-1] = values[:-1, :-1] / values[:-1, :-1].max()
    cells = Cells(values, name, "{:,.0f}" if chosen["show"] == "count" else "{:.1%}", shades, members)
    filled = counts[: len(lines) - bool(down.gap_count), : len(places) - bool(across.gap_count)]
    verdict = "" if down is across else _verdict(filled)
    if verdict and (down.gap_count or across.gap_count):
        verdict += " These figures leave out the gaps."
    return Chart(
        f"{down.name} by {across.name}" + ("" if chosen["show"] == "count" else f": {cells.name.lower()}"),
        Axis(across.name, "category", (*places, TOTAL)),
        Axis(down.name, "category", (*lines, TOTAL), reverse=True),
        (cells,),
        f"{wording.count(len(table), 'row')} in all.{verdict}",
    )


CROSS_TABLE = View("cross_table", "Cross-table", "How many rows have each pair of categories.", _picture, _options)
