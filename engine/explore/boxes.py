"""Box and violin plots: how one number is spread in each group."""

from dataclasses import replace
from functools import partial

import numpy as np

from engine.core.charts import NO_GROUP, Axis, Boxes, Chart, Layer, Members, Points
from engine.core.settings import Setting, Values
from engine.core.views import View, pick
from engine.core.work import Work
from engine.explore import density
from engine.explore.columns import colour_option, column_option, groups_with_gaps, left_out, nudges
from engine.explore.scales import drawable, log_option, restored, scaled_axis, straightened
from engine.preprocessing.screening import unsuitable
from engine.tables.table import Table

FENCE = 1.5
SLOT = 0.8
MOST_FIRST_GROUPS = 12
OUTLINE_POINTS = 200


def _options(table: Table) -> tuple[Setting, ...]:
    few = (each for each in table.columns if each.kind == "category" and each.level_count <= MOST_FIRST_GROUPS)
    first = next((each.name for each in few if not unsuitable(each)), None)
    return (
        column_option(table),
        pick("by", "Split by", "Each value of this column gets its own place.", table.names, first, "(nothing)"),
        colour_option(table),
        Setting("points", "Show every row", "Draws each row as a point.", kind="flag", default=False),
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


def _groups(table: Table, name: str | None, rows: np.ndarray) -> tuple[np.ndarray, list[int], list[str]]:
    """Each row's place among the groups that these rows have, gaps last; and those groups' colours and names."""
    if name is None:
        return np.zeros(len(rows), np.intp), [NO_GROUP], ["All rows"]
    codes, names = groups_with_gaps(table[name])
    used = np.flatnonzero(np.bincount(codes[rows]))
    gap = len(names) - 1 if table[name].gap_count else None
    colours = [NO_GROUP if code == gap else code for code in used.tolist()]
    return np.searchsorted(used, codes[rows]), colours, [names[code] for code in used]


def _picture(violin: bool, table: Table, chosen: Values, work: Work) -> Chart:
    column, log, by, tint = table[chosen["column"]], bool(chosen.get("log")), chosen["by"], chosen["colour"]
    rows, gaps, footnote = drawable((column, log))
    values = column.data[rows]
    places, _, ticks = _groups(table, by, rows)
    shades, colours, names = _groups(table, tint, rows)
    beside = 1 if tint == by else len(colours)
    width = min(SLOT, 0.25 * len(ticks) * (1 + violin)) / beside
    spread = nudges(len(rows), 0) * width / 4
    boxes: list[Layer] = []
    points: list[Layer] = []
    for shade, (code, name) in enumerate(zip(colours, names, strict=True)):
        work.report(shade / len(colours))
        own = np.flatnonzero(shades == shade)
        own = own[np.argsort(places[own].astype(np.uint8), kind="stable")]
        used, starts, counts = np.unique(places[own], return_index=True, return_counts=True)
        samples, marks = np.split(values[own], starts[1:]), np.repeat(np.arange(len(used)), counts)
        five = np.array([five_numbers(sample, log) for sample in samples])
        middles = used + (shade - (beside - 1) / 2) * width * (beside > 1)
        outlines = tuple(_outline(sample, log) for sample in samples) if violin else ()
        layer = Boxes(middles, five, Members(rows[own], marks), width * 0.9, outlines=outlines)
        boxes.append(layer := layer if tint is None else replace(layer, name=name, colour=code))
        beyond = (values[own] < five[marks, 0]) | (values[own] > five[marks, 4])
        shown = (beyond & (not violin)) | chosen["points"]
        for some, latent in ((shown, False), (~shown, True)):
            if some.any():
                x, at = middles[marks[some]] + spread[own[some]], own[some]
                points.append(Points(x, values[at], layer.name, layer.colour, rows=rows[at], latent=latent))
    caption = (
        "A violin is wide where values are common. Its box holds the middle half of the rows, split at the median."
        if violin
        else "A box holds the middle half of the rows, split at the median. Whiskers reach the last row within 1.5 "
        "box lengths; any beyond are points."
    )
    split = " and ".join(dict.fromkeys(name for name in (by, tint) if name is not None))
    return Chart(
        f"{column.name} by {split}" if split else column.name,
        Axis(by or "", "category", tuple(ticks)),
        scaled_axis(column, log),
        (*boxes, *points),
        caption + left_out(gaps),
        groups_label=tint or "",
        footnote=footnote,
    )


BOX = View("box", "Box plot", "Compares one number between groups.", partial(_picture, False), _options, _further)
VIOLIN = View("violin", "Violin", "The shape of one number in each group.", partial(_picture, True), _options, _further)
