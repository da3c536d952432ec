"""The histogram of one column, with its density curve."""

from dataclasses import replace

import numpy as np

from engine.core import wording
from engine.core.charts import DAY, Axis, Bars, Chart, Line, Members
from engine.core.settings import Setting, Values, choices
from engine.core.views import View
from engine.core.work import Work
from engine.explore import density
from engine.explore.columns import colour_option, column_option, left_out, titled
from engine.explore.multiples import Multiples, Plotted, split_option
from engine.explore.scales import at_rows, drawable, log_option, restored, scaled_axis, straightened
from engine.tables.table import Table

MARGIN = 0.05


def _options(table: Table) -> tuple[Setting, ...]:
    return (
        column_option(table),
        colour_option(table),
        split_option(table),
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
            advanced=True,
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
            advanced=True,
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
            advanced=True,
        ),
        Setting(
            "bandwidth_rule",
            "Rule for bandwidth",
            "The first suits a bell shape. The robust one is narrower, and a few extreme values do not widen it.",
            kind="choice",
            default="normal",
            choices=choices(normal="Bell shape", robust="Robust"),
            advanced=True,
            when=("window", density.WINDOWS),
        ),
        Setting(
            "height",
            "Height",
            "With density, every group has an area of 1, so groups of any size can be compared.",
            kind="choice",
            default="count",
            choices=choices(count="Number of rows", density="Density"),
            advanced=True,
        ),
    )


def _further(table: Table, chosen: Values) -> tuple[Setting, ...]:
    (height,) = log_option("log_height", "Log height")
    return *log_option("log", "Log axis", table[chosen["column"]]), replace(height, advanced=True)


def _histogram(table: Table, chosen: Values, work: Work) -> Chart:
    column = table[chosen["column"]]
    log = bool(chosen.get("log"))
    rows, gaps, footnote = drawable((column, log))
    even = straightened(at_rows(column.data, rows), log)
    bins = chosen["bins"] or density.rule_bins(even, chosen["rule"])
    edges = density.bin_edges(even, bins)
    marks = density.bins_of(even, edges)
    centres, width = density.centres_and_width(edges)
    bars: list[Bars] = []
    bandwidths, multiples = [], Multiples(table, chosen, Plotted(rows))
    for series in multiples:
        work.check()
        own, name, colour = series.own, series.name, series.colour
        values = at_rows(even, own)
        area = len(values) * width
        unit = area if chosen["height"] == "density" else 1.0
        binned = Members(at_rows(rows, own), at_rows(marks, own))
        layer = Bars(centres, binned.tally(len(centres)) / unit, width, name, colour, translucent=True, members=binned)
        bars.append(replace(layer, positions=restored(centres, log), edges=restored(edges, log)) if log else layer)
        multiples.add(series.panel, bars[-1])
        if chosen["window"] != "none" and values.min() < values.max():
            usual = density.usual_bandwidth(values, chosen["window"], chosen["bandwidth_rule"])
            bandwidths.append(usual * chosen["smoothing"])
            points, heights = density.kde(values, bandwidths[-1], chosen["window"])
            multiples.add(series.panel, Line(restored(points, log), heights * area / unit, name, colour))

    def amount(size: float) -> str:
        if log:
            return f"×{wording.number(10 ** min(size, 300), 3)}"
        return f"{wording.number(size / DAY, 3)} days" if column.kind == "date" else wording.number(size, 3)

    caption = f"{wording.count(len(rows), 'row')} in {wording.count(len(centres), 'bin')} of width {amount(width)}."
    if bandwidths:
        span = dict.fromkeys([amount(min(bandwidths)), amount(max(bandwidths))])
        caption += f" The curve has a bandwidth of {' to '.join(span)}."
    room = (edges[-1] - edges[0]) * MARGIN
    low, high = restored(np.array([edges[0] - room, edges[-1] + room]), log).tolist()
    height = Axis("Density") if chosen["height"] == "density" else Axis("Rows", "whole")
    if chosen["log_height"]:  # the curves' tails would stretch it without end
        lengths = np.concatenate([layer.lengths for layer in bars])
        height = replace(height, log=True, span=(lengths[lengths > 0].min() / 2, lengths.max() * 1.5))
    chart = Chart(
        titled(column.name, chosen["colour"]),
        replace(scaled_axis(column, log), span=(low, high)),
        height,
        (),
        caption,
        automatic=(("bins", bins),),
        footnote=(footnote + left_out(gaps)).strip(),
    )
    return multiples.chart(chart, order=(Line,))


HISTOGRAM = View("histogram", "Histogram", "How the values of one number are spread.", _histogram, _options, _further)
