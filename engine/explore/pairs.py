"""Every pair of several numbers: as a scatter matrix, or as a heat map of correlations."""

from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy import stats

from engine.core import wording
from engine.core.charts import Axis, Bars, Cells, Chart, Labels, Layer, Members, Panel, Points, Scale
from engine.core.errors import InputError
from engine.core.settings import Setting, Values, choices
from engine.core.views import View
from engine.core.work import Work, blocks
from engine.explore import density
from engine.explore.columns import axis_of, colour_option, coloured, continuous_columns
from engine.explore.interest import best_first
from engine.explore.scales import refuse_if_too_large
from engine.explore.scatter import correlation
from engine.preprocessing.screening import unsuitable
from engine.tables.column import Column
from engine.tables.summary import summary_of
from engine.tables.table import Table

FIRST_PANELS, MOST_PANELS = 4, 8
MOST_POINTS = 10_000_000
PANEL_BINS = 20
FIRST_CORRELATED, MOST_CORRELATED = 30, 200
CELLS_PER_BLOCK = 1_000_000


def _columns_option(table: Table, first: int, most: int) -> Setting:
    columns = continuous_columns(table, 2)
    ranked = best_first(columns)
    usual = set(ranked[:2]) | {name for name in ranked[:first] if not unsuitable(table[name])}
    return Setting(
        "columns",
        "Columns",
        f"Tick from 2 to {most} columns, or Ctrl-click them in the list on the left.",
        kind="several",
        default=tuple(each.name for each in columns if each.name in usual),
        high=most,
        choices=tuple((each.name, each.name) for each in columns),
    )


def _chosen_columns(table: Table, chosen: Values) -> list[Column]:
    if len(chosen["columns"]) < 2:
        raise InputError("This picture compares columns; tick at least two under Columns.")
    return [table[name] for name in chosen["columns"]]


def _some_of(table: Table, columns: list[Column]) -> str:
    count = len(continuous_columns(table))
    return f" These are {len(columns)} of the {count:,} columns of numbers." if len(columns) < count else ""


def most_panels(table: Table) -> int:
    return max(count for count in range(2, MOST_PANELS + 1) if count == 2 or _points_in(table, count) <= MOST_POINTS)


def _points_in(table: Table, columns: int) -> int:
    return len(table) * columns * (columns - 1) // 2


def _matrix_options(table: Table) -> tuple[Setting, ...]:
    most = most_panels(table)
    return _columns_option(table, min(FIRST_PANELS, most), most), colour_option(table)


def _panel_axis(column: Column) -> tuple[Axis, str]:
    """The axis of a column's panels, and its name with its range, which stands in for ticks."""
    refuse_if_too_large(column)
    low, high = (summary_of(column).statistics[end] for end in ("minimum", "maximum"))
    ends = map(wording.date, (low, high)) if column.kind == "date" else wording.told_apart([low, high])
    room = high * 0.05 - low * 0.05 or abs(low) * 0.1 or 1.0
    return replace(axis_of(column), span=(low - room, high + room)), f"{column.name} ({' to '.join(ends)})"


def _diagonal(column: Column, place: int, axis: Axis) -> Panel:
    rows = np.flatnonzero(~column.gaps)
    values = column.data[rows]
    edges = density.bin_edges(values, min(density.rule_bins(values, "root"), PANEL_BINS))
    members = Members(rows, density.bins_of(values, edges))
    counts, (centres, width) = members.tally(len(edges) - 1), density.centres_and_width(edges)
    bars = Bars(centres, counts * 1.0, width, colour="neutral", members=members)
    whole = replace(axis, span=(edges[0], edges[-1])) if len(counts) < PANEL_BINS / 2 else axis
    return Panel(place, place, whole, Axis("Rows", "whole", span=(0, counts.max() * 1.1)), bars)


def _matrix(table: Table, chosen: Values, work: Work) -> Chart:
    columns = _chosen_columns(table, chosen)
    axes, names = zip(*map(_panel_axis, columns), strict=True)
    chart = Chart(
        "Scatter matrix",
        Axis("", "category", names),
        Axis("", "category", names, reverse=True),
        (),
        "Below the diagonal is a scatter of each pair, and above it their correlation. On it is each column's "
        f"histogram.{_some_of(table, columns)}",
    )
    if any(column.gap_count for column in columns):
        chart = replace(chart, caption=f"{chart.caption} Each panel leaves out the rows with a gap in its columns.")
    everyone = Points(columns[0].data, columns[1].data, rows=np.arange(len(table)))
    chart = coloured(chart, everyone, table, chosen["colour"])
    (points,) = chart.layers
    assert isinstance(points, Points)
    panels: list[Layer] = [_diagonal(column, place, axes[place]) for place, column in enumerate(columns)]
    strengths, middle, hidden = correlations(columns, False, work), np.zeros(1), Axis(kind="hidden", span=(-1, 1))
    for i, j in combinations(range(len(columns)), 2):
        panels.append(Panel(i, j, axes[i], axes[j], replace(points, x=columns[i].data, y=columns[j].data)))
        text = "–" if np.isnan(strengths[i, j]) else f"r = {round(strengths[i, j], 2) + 0.0:.2f}"
        panels.append(Panel(j, i, hidden, hidden, Labels(middle, middle, (text,))))
    return replace(chart, layers=tuple(panels))


def correlations(columns: list[Column], ranks: bool, work: Work) -> np.ndarray:
    """Pearson's or Spearman's, each over the rows that have both values. NaN where either does not vary in them."""
    values = [_standard(_ranked(column.data) if ranks else column.data, work) for column in columns]
    size = len(columns)
    counts, sums, squares, products = np.zeros((4, size, size))
    for rows in blocks(len(columns[0]), CELLS_PER_BLOCK // size):
        work.report(rows.start / len(columns[0]))
        block = np.array([each[rows] for each in values])
        filled = (~np.isnan(block)).astype(float)
        block = np.nan_to_num(block, copy=False)
        counts += filled @ filled.T
        sums += block @ filled.T
        squares += block**2 @ filled.T
        products += block @ block.T
    spreads = counts * squares - sums**2
    with np.errstate(all="ignore"):
        found = np.clip((counts * products - sums * sums.T) / np.sqrt(spreads * spreads.T), -1, 1)
    # Sums cancel where the shared rows hardly vary, and gaps in one column change the ranks of the other.
    doubtful = spreads <= 1e-6 * counts * squares
    if ranks:
        doubtful |= counts != np.diag(counts)
    for i, j in np.argwhere(np.triu(doubtful | doubtful.T)):
        work.check()
        both = ~(columns[i].gaps | columns[j].gaps)
        x, y = (_ranked(columns[k].data[both]) if ranks else columns[k].data[both] for k in (i, j))
        found[i, j] = found[j, i] = correlation(x, y)
    return np.where(counts < 3, np.nan, found)


def _ranked(values: np.ndarray) -> np.ndarray:
    ranks, filled = np.full(len(values), np.nan), ~np.isnan(values)
    ranks[filled] = stats.rankdata(values[filled])
    return ranks


def _standard(values: np.ndarray, work: Work) -> np.ndarray:
    work.check()
    scaled = values / (np.nanmax(np.abs(values)) or 1.0)
    return scaled - np.nanmean(scaled)


def _heat_options(table: Table) -> tuple[Setting, ...]:
    return (
        _columns_option(table, FIRST_CORRELATED, MOST_CORRELATED),
        Setting(
            "measure",
            "Measure",
            "Pearson's looks for a straight line. Spearman's uses ranks, so bends and extreme values matter less.",
            kind="choice",
            default="pearson",
            choices=choices(pearson="Pearson", spearman="Spearman"),
        ),
    )


def _heat_map(table: Table, chosen: Values, work: Work) -> Chart:
    columns, names = _chosen_columns(table, chosen), chosen["columns"]
    found = correlations(columns, chosen["measure"] == "spearman", work)
    caption = "Red columns rise together; where it is blue, one falls as the other rises."
    strengths = np.triu(np.nan_to_num(np.abs(found)), 1)
    if strengths.any():
        i, j = np.unravel_index(strengths.argmax(), strengths.shape)
        caption += f" The strongest link is between {wording.names([names[i], names[j]])}: {found[i, j]:.2f}."
    if any(column.gap_count for column in columns):
        caption += " Each pair uses the rows that have both."
    if np.isnan(found).any():
        caption += " A blank pair has too few rows, or does not vary."
    return Chart(
        f"Correlations ({chosen['measure'].capitalize()})",
        Axis("", "category", names),
        Axis("", "category", names, reverse=True),
        (Cells(found, "Correlation", "{:.2f}"),),
        caption + _some_of(table, columns),
        scale=Scale("Correlation", -1, 1, diverging=True),
    )


MATRIX = View("matrix", "Scatter matrix", "A scatter of every pair of a few numbers.", _matrix, _matrix_options)
CORRELATIONS = View("correlations", "Correlations", "Which numbers rise and fall together.", _heat_map, _heat_options)
