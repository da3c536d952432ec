"""The mean of a number in each group: with error bars, or as a heat map of two groupings."""

from dataclasses import replace

import numpy as np
from scipy import stats

from engine.core import wording
from engine.core.charts import Axis, Bars, Cells, Chart, Members, Points, Scale
from engine.core.settings import Setting, Values, choices
from engine.core.views import View
from engine.core.work import Work
from engine.explore.columns import colour_option, grouping_option, left_out, number_option
from engine.explore.multiples import SUMMARIES, Multiples, Plotted, split_option, summarised, summary_option
from engine.explore.periods import period_groups
from engine.explore.scales import drawable
from engine.tables.table import Table

SLOT = 0.8
ERRORS = {"interval": "95% confidence interval", "error": "Standard error", "deviation": "Standard deviation"}


def _options(table: Table) -> tuple[Setting, ...]:
    help = "An interval says how well the mean is known; a standard deviation, how much the rows differ."
    return (
        number_option(table, "column"),
        grouping_option(table, "by", "Each value of this column gets its own place."),
        colour_option(table),
        split_option(table),
        Setting("errors", "Error bars", help, "choice", "interval", choices=choices(**ERRORS)),
        Setting("bars", "As bars", "Bars start at 0, which makes small differences hard to see.", "flag", False),
    )


def _margins(values: np.ndarray, codes: np.ndarray, count: int, errors: str) -> np.ndarray:
    """NaN for a group of one row."""
    size = np.abs(values).max() or 1.0  # keeps squares from overflowing
    deviations, rows = summarised(values / size, codes, count, "std") * size, np.bincount(codes, minlength=count)
    if errors == "deviation":
        return deviations
    factors = stats.t.ppf(0.975, np.maximum(rows - 1, 1)) if errors == "interval" else 1
    return factors * deviations / np.sqrt(np.maximum(rows, 1))


def _means(table: Table, chosen: Values, work: Work) -> Chart:
    column, by = table[chosen["column"]], table[chosen["by"]]
    # The few rows with no group would have the widest error bar, and set the scale for all.
    groupings = (table[name] for name in (by.name, chosen["colour"], chosen["split"]) if name)
    rows, gaps, _ = drawable(*((each, False) for each in (column, *groupings)))
    values = column.data[rows]
    plotted = Plotted(rows, values, "mean")
    places, _, ticks = plotted.groups(by)
    multiples, counts = Multiples(table, chosen, plotted), []
    beside = 1 if chosen["colour"] == by.name else multiples.colour_count
    width = (SLOT if chosen["bars"] else SLOT / 2) / beside
    for series in multiples:
        work.check()
        used, marks = np.unique(places[series.own], return_inverse=True)
        means = summarised(values[series.own], marks, len(used), "mean")
        margins = _margins(values[series.own], marks, len(used), chosen["errors"])
        x, members = used + (series.shade - (beside - 1) / 2) * width * (beside > 1), Members(rows[series.own], marks)
        marked = Bars(x, means, width, series.name) if chosen["bars"] else Points(x, means, series.name)
        multiples.add(
            series.panel,
            replace(marked, colour=series.colour, members=members, low=means - margins, high=means + margins),
        )
        counts += np.bincount(marks).tolist()
    sizes = " to ".join(dict.fromkeys(f"{count:,}" for count in (min(counts), max(counts))))
    footnote = f"Mean and {ERRORS[chosen['errors']].lower()}; n = {sizes} in each group."
    factors = " and ".join(dict.fromkeys(filter(None, (by.name, chosen["colour"]))))
    caption = "The error bars take the rows to be independent of one another."
    axes = Axis(by.name, "category", tuple(ticks)), Axis(f"{column.name} (mean)")
    return multiples.chart(Chart(f"{column.name} by {factors}", *axes, (), caption, footnote=footnote + left_out(gaps)))


def _heat_options(table: Table) -> tuple[Setting, ...]:
    help = "Each value of this column gets its own cells."
    return (
        grouping_option(table, "across", help),
        grouping_option(table, "down", help, place=1),
        replace(number_option(table, "colour"), label="Colour"),
        summary_option("cell", "mean"),
    )


def _heat_map(table: Table, chosen: Values, work: Work) -> Chart:
    value, summary = table[chosen["colour"]], chosen["summary"]
    sides = [table[chosen[name]] for name in ("across", "down")]
    rows, gaps, _ = drawable((value, False), *((each, False) for each in sides if each.kind == "date"))
    plotted = Plotted(rows, value.data[rows], summary)
    (i, across), (j, down) = (
        period_groups(each.data[rows]) if each.kind == "date" else plotted.groups(each)[::2] for each in sides
    )
    members, label = Members(rows, j * len(across) + i), f"{value.name} ({SUMMARIES[summary].lower()})"
    cells = summarised(value.data[rows], members.marks, len(down) * len(across), summary).reshape(len(down), -1)
    low, high = float(np.nanmin(cells)), float(np.nanmax(cells))
    size = max(-low, high)
    pattern = "{:,.0f}" if 100 <= size < 1e12 or not np.nansum(cells % 1) else "{:.3g}"
    return Chart(
        f"{value.name} by {sides[1].name} and {sides[0].name}",
        Axis(sides[0].name, "category", tuple(across), sparse=sides[0].kind == "date"),
        Axis(sides[1].name, "category", tuple(down), reverse=True),
        (Cells(cells, label, pattern, members=members),),
        f"{wording.count(len(rows), 'row')} in all. A blank cell has none.",
        footnote=left_out(gaps).strip(),
        scale=Scale(label, -size, size, diverging=True) if low < 0 < high else Scale(label, low, high),
    )


MEANS = View("means", "Means", "The mean of a number in each group, with error bars.", _means, _options)
HEAT_MAP = View("heat_map", "Heat map", "A number as a colour, for each pair of categories.", _heat_map, _heat_options)
