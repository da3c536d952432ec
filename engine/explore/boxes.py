"""Box and violin plots: how one number is spread in each group."""

from collections import defaultdict
from functools import partial

import numpy as np

from engine.core.charts import Axis, Boxes, Chart, Labels, Members, Points
from engine.core.settings import Setting, Values
from engine.core.views import View, pick
from engine.core.work import Work
from engine.explore import density
from engine.explore.columns import colour_option, column_option, left_out, nudges
from engine.explore.multiples import Multiples, Plotted, split_option
from engine.explore.scales import at_rows, drawable, log_option, restored, scaled_axis, straightened
from engine.preprocessing.screening import unsuitable
from engine.tables.table import Table

FENCE = 1.5
SLOT = 0.8
MOST_FIRST_GROUPS = 12
OUTLINE_POINTS = 200
MOST_FIRST_POINTS, MOST_COUNTED = 1_000, 24
ROOM_FOR_COUNTS = 0.08


def _options(table: Table) -> tuple[Setting, ...]:
    few = (each for each in table.columns if each.kind == "category" and each.level_count <= MOST_FIRST_GROUPS)
    first = next((each.name for each in few if not unsuitable(each)), None)
    return (
        column_option(table),
        pick("by", "Groups", "Each value of this column gets its own place.", table.names, first, "(nothing)"),
        colour_option(table),
        split_option(table),
        Setting("points", "Points", "Draws each row as a point.", "flag", len(table) <= MOST_FIRST_POINTS),
        Setting("counts", "n", "Writes the number of rows under each group, where there is room.", "flag", True),
    )


def _further(table: Table, chosen: Values) -> tuple[Setting, ...]:
    return log_option("log", "Log axis", table[chosen["column"]])


def five_numbers(values: np.ndarray, log: bool = False) -> np.ndarray:
    """Tukey's lower whisker, the quartiles and the upper whisker. On a log axis, the fences are as far as they look."""
    quartiles = np.quantile(values, [0.25, 0.5, 0.75])
    even, (lower, _, upper) = straightened(values, log), straightened(quartiles, log)
    reach = FENCE * (upper - lower)
    within = values[(even >= lower - reach) & (even <= upper + reach)]
    return np.array([within.min(initial=quartiles[0]), *quartiles, within.max(initial=quartiles[2])])


def _outline(values: np.ndarray, log: bool) -> tuple[np.ndarray, np.ndarray]:
    """The density from the lowest value to the highest and no farther, with a peak of 1."""
    even = straightened(values, log)
    low, high = even.min(), even.max()
    if low == high:
        return np.empty(0), np.empty(0)
    bandwidth = max(density.usual_bandwidth(even, rule="robust"), (high - low) / OUTLINE_POINTS)
    along = np.linspace(low, high, 2 * OUTLINE_POINTS)
    heights = np.interp(along, *density.kde(even, bandwidth))
    return restored(along, log), heights / heights.max()


def _picture(violin: bool, table: Table, chosen: Values, work: Work) -> Chart:
    column, log, by, tint = table[chosen["column"]], bool(chosen.get("log")), chosen["by"], chosen["colour"]
    rows, gaps, footnote = drawable((column, log))
    values = at_rows(column.data, rows)
    plotted = Plotted(rows, values, "median")
    places, _, ticks = plotted.groups(table[by]) if by else (np.zeros(len(rows), np.intp), [], ["All rows"])
    multiples = Multiples(table, chosen, plotted)
    beside = 1 if tint == by else multiples.colour_count
    width = min(SLOT, 0.25 * len(ticks) * (1 + violin)) / beside
    spread = nudges(len(rows), 0) * width / 4
    low, high = straightened(np.array([values.min(), values.max()]), log)
    below = restored(np.array(low - (high - low) * ROOM_FOR_COUNTS), log)
    sizes: dict[int, dict[float, str]] = defaultdict(dict)
    for series in multiples:
        work.check()
        own = series.own[np.argsort(places[series.own].astype(np.uint8), kind="stable")]
        counts = np.bincount(places[own])
        used, counts = np.flatnonzero(counts), counts[counts > 0]
        samples, marks = np.split(values[own], np.cumsum(counts)[:-1]), np.repeat(np.arange(len(used)), counts)
        five = np.array([five_numbers(sample, log) for sample in samples])
        middles = used + (series.shade - (beside - 1) / 2) * width * (beside > 1)
        outlines = tuple(_outline(sample, log) for sample in samples) if violin else ()
        members = Members(rows[own], marks)
        multiples.add(series.panel, Boxes(middles, five, members, width * 0.9, series.name, series.colour, outlines))
        beyond = np.concatenate([(each < ends[0]) | (each > ends[4]) for each, ends in zip(samples, five, strict=True)])
        shown = (beyond & (not violin)) | chosen["points"]
        for some, latent in ((shown, False), (~shown, True)):
            if some.any():
                x, at = middles[marks[some]] + spread[own[some]], own[some]
                multiples.add(
                    series.panel, Points(x, values[at], series.name, series.colour, rows=rows[at], latent=latent)
                )
        if chosen["counts"] and len(ticks) * beside * len(multiples.titles) ** 0.5 <= MOST_COUNTED:
            sizes[series.panel] |= {at: f"n={count:,}" for at, count in zip(middles, counts.tolist(), strict=True)}
    for panel, texts in sizes.items():  # in one layer, whose labels keep clear of one another
        multiples.add(panel, Labels(np.array([*texts]), np.full(len(texts), below), (*texts.values(),), guide=True))
    caption = (
        "A violin is wide where values are common. Its box holds the middle half of the rows, split at the median."
        if violin
        else "A box holds the middle half of the rows, split at the median. Whiskers reach the last row within 1.5 "
        "box lengths; any beyond are points."
    )
    split = " and ".join(dict.fromkeys(name for name in (by, tint) if name is not None))
    title, across = f"{column.name} by {split}" if split else column.name, Axis(by or "", "category", tuple(ticks))
    chart = Chart(title, across, scaled_axis(column, log), (), caption, footnote=(footnote + left_out(gaps)).strip())
    return multiples.chart(chart, order=(Points, Labels))


BOX = View("box", "Box plot", "Compares one number between groups.", partial(_picture, False), _options, _further)
VIOLIN = View("violin", "Violin", "The shape of one number in each group.", partial(_picture, True), _options, _further)
