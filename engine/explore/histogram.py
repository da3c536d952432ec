"""The histogram of one column, with its density curve."""

from dataclasses import replace

import numpy as np

from engine import wording
from engine.charts import Axis, Bars, Chart, Colour, Layer, Line
from engine.explore import density
from engine.explore.columns import axis_of, best_first, colour_option, continuous_columns, left_out, split_by
from engine.settings import Setting, Values, choices
from engine.tables.table import Table
from engine.views import View, pick
from engine.work import Work

SECONDS_PER_DAY = 86_400
MARGIN = 0.05


def column_option(table: Table) -> Setting:
    columns = continuous_columns(table)
    return pick("column", "Column", "The column to look at.", [each.name for each in columns], best_first(columns)[0])


def _options(table: Table) -> tuple[Setting, ...]:
    return (
        column_option(table),
        colour_option(table),
        Setting(
            "bins",
            "Bins",
            "More bins show more detail, and more noise.",
            kind="whole",
            default=None,
            low=1,
            high=density.MOST_BINS,
            log=True,
            auto="by rule",
            slider=True,
        ),
        Setting(
            "rule",
            "Rule for bins",
            "How the number of bins follows from the data.",
            kind="choice",
            default="root",
            when=("bins", (None,)),
            choices=choices(
                root=f"√N, up to {density.MOST_BINS_BY_ROOT}", freedman_diaconis="Freedman-Diaconis", sturges="Sturges"
            ),
        ),
        Setting(
            "window",
            "Density curve (KDE)",
            "A smooth estimate of the shape: each row adds a small bump.",
            kind="choice",
            default="gaussian",
            choices=choices(gaussian="Gaussian", rectangular="Rectangular", none="None"),
        ),
        Setting(
            "smoothing",
            "Bandwidth ×",
            "As a multiple of the usual one. Wider bumps give a smoother curve.",
            kind="number",
            default=1.0,
            low=0.05,
            high=10,
            log=True,
            slider=True,
            when=("window", density.WINDOWS),
        ),
        Setting(
            "bandwidth_rule",
            "Rule for bandwidth",
            "The first suits a bell shape. The robust one is narrower, and a few extreme values do not widen it.",
            kind="choice",
            default="normal",
            choices=choices(normal="Bell shape", robust="Robust"),
            when=("window", density.WINDOWS),
        ),
        Setting(
            "height",
            "Height",
            "With density, every group has an area of 1, so groups of any size can be compared.",
            kind="choice",
            default="count",
            choices=choices(count="Number of rows", density="Density"),
        ),
    )


def _histogram(table: Table, chosen: Values, work: Work) -> Chart:
    column = table[chosen["column"]]
    filled = ~column.gaps
    bins = chosen["bins"] or density.rule_bins(column.data[filled], chosen["rule"])
    edges = density.bin_edges(column.data[filled], bins)
    width, centres = float(edges[-1] - edges[0]) / (len(edges) - 1), edges[:-1] / 2 + edges[1:] / 2
    bars: list[Layer] = []
    curves: list[Layer] = []
    bandwidths = []
    for code, name, members in split_by(table, chosen["colour"]):
        work.check()
        values = column.data[members & filled]
        if len(values) == 0:
            continue
        colour: Colour = "accent" if code is None else code
        area = len(values) * width
        unit = area if chosen["height"] == "density" else 1.0
        bars.append(Bars(centres, density.bin_counts(values, edges) / unit, width, name, colour, translucent=True))
        if chosen["window"] != "none" and values.min() < values.max():
            usual = density.usual_bandwidth(values, chosen["window"], chosen["bandwidth_rule"])
            bandwidths.append(usual * chosen["smoothing"])
            points, heights = density.kde(values, bandwidths[-1], chosen["window"])
            curves.append(Line(points, heights * area / unit, name, colour))

    def amount(size: float) -> str:
        return f"{wording.number(size / SECONDS_PER_DAY, 3)} days" if column.kind == "date" else wording.number(size, 3)

    caption = (
        f"{wording.count(int(filled.sum()), 'row')} in {wording.count(len(centres), 'bin')} of width {amount(width)}."
    )
    if bandwidths:
        span = dict.fromkeys([amount(min(bandwidths)), amount(max(bandwidths))])
        caption += f" The curve has a bandwidth of {' to '.join(span)}."
    room = (edges[-1] - edges[0]) * MARGIN
    by = f" by {chosen['colour']}" if chosen["colour"] is not None else ""
    return Chart(
        f"{column.name}{by}",
        replace(axis_of(column), span=(edges[0] - room, edges[-1] + room)),
        Axis("Density") if chosen["height"] == "density" else Axis("Rows", "whole"),
        (*bars, *curves),
        caption + left_out(int(np.count_nonzero(~filled))),
        groups_label=chosen["colour"] or "",
        automatic=(("bins", bins),),
    )


HISTOGRAM = View("histogram", "Histogram", "How the values of one number are spread.", _histogram, _options)
