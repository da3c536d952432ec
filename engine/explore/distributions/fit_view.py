"""Fitted distributions: over the histogram, as a Q-Q plot, and as a table."""

import math
from dataclasses import replace

import numpy as np

from engine.core import wording
from engine.core.charts import Axis, Bars, Chart, Layer, Line, Picture, Points, Sheet
from engine.core.errors import InputError
from engine.core.settings import Setting, Values, choices
from engine.core.views import View, pick
from engine.core.work import Work
from engine.explore import density
from engine.explore.columns import axis_of, groups_of, left_out
from engine.explore.distributions.families import FAMILIES, Bernoulli, Categorical, Distribution
from engine.explore.distributions.fitting import BEYOND_ARITHMETIC, DistributionFit, ranked_fits, suitable
from engine.explore.histogram import MARGIN
from engine.explore.interest import best_first
from engine.explore.scales import refuse_if_too_large
from engine.tables.column import Column
from engine.tables.summary import summary_of
from engine.tables.table import Table

CLOSE_AIC = 2
MOST_WHOLE_BINS = 30
MOST_QUANTILES = 1_000
TAIL_ROWS = 100
TALLEST_CURVE = 1e6
COLOURS = {key: place for place, key in enumerate(FAMILIES)}


def fittable(column: Column) -> bool:
    return column.kind in ("number", "category") and column.gap_count < len(column)


def column_options(table: Table) -> tuple[Setting, ...]:
    columns = list(filter(fittable, table.columns))
    if not columns:
        raise InputError(
            "This picture needs a column of numbers or categories; a column's kind can be changed on the Data page."
        )
    first = best_first(columns)
    first.sort(key=lambda name: not table[name].continuous or summary_of(table[name]).distinct < 2)
    return (pick("column", "Column", "The column to describe.", [each.name for each in columns], first[0]),)


def _further(table: Table, chosen: Values) -> tuple[Setting, ...]:
    column = table[chosen["column"]]
    shows = choices(overlay="Over the data", qq="Q-Q plot", table="Table of fits")
    families = (("best", "The best"), ("all", "All"), *((key, FAMILIES[key].label) for key in suitable(column)))
    return (
        Setting(
            "show",
            "Show",
            "A Q-Q plot is the sharper check, above all of the extremes. The table has the parameters and scores.",
            kind="choice",
            default="overlay",
            choices=shows if column.continuous else shows[::2],
        ),
        Setting(
            "family",
            "Distribution",
            "Only those that could have given these values are listed. Over the data, the best has two rivals with it.",
            kind="choice",
            default="best",
            choices=families,
            when=("show", ("overlay", "qq") if column.continuous else ()),
        ),
    )


def _picture(table: Table, chosen: Values, work: Work) -> Picture:
    column = table[chosen["column"]]
    fits = ranked_fits(column, work)
    if chosen["show"] == "table":
        return _sheet(column, fits)
    if not column.continuous:
        return _label_shares(column, fits[0])
    refuse_if_too_large(column)
    rivals = [fit for fit in fits if fit.discrete == fits[0].discrete]
    drawn = {"best": rivals[: 1 if chosen["show"] == "qq" else 3], "all": fits}.get(chosen["family"]) or [
        fit for fit in fits if fit.family == chosen["family"]
    ]
    if not drawn:
        raise InputError(f"{FAMILIES[chosen['family']].label} {BEYOND_ARITHMETIC}; choose another distribution.")
    chart = (_qq if chosen["show"] == "qq" else _overlay)(column, drawn)
    verdict = _verdict(drawn[0], fits)
    return replace(
        chart,
        caption=f"{verdict} {chart.caption}".strip() + left_out(column.gap_count),
        footnote=_warnings(drawn),
    )


def _described(distribution: Distribution, digits: int = 4) -> str:
    """The parameters in words."""
    values = distribution.parameters
    if isinstance(distribution, Bernoulli):
        return f"probability of {wording.quoted(distribution.outcome)} {wording.number(values['probability'], digits)}"
    if isinstance(distribution, Categorical):
        each = (f"{wording.quoted(name)} {wording.number(share, digits)}" for name, share in values.items())
        return f"probabilities {wording.listed(each, most=10)}"
    return wording.listed(f"{name.replace('_', ' ')} {wording.number(size, digits)}" for name, size in values.items())


def _verdict(fit: DistributionFit, fits: list[DistributionFit]) -> str:
    name, parameters = fit.distribution.label, _described(fit.distribution)
    if fit is not fits[0]:
        return f"{name} has {parameters}. {fits[0].distribution.label} fits better."
    close = [each for each in fits[1:] if each.discrete == fit.discrete and each.aic - fit.aic < CLOSE_AIC]
    verdict = f"{name} fits best, with {parameters}."
    if close:
        others = wording.listed(each.distribution.label for each in close)
        verdict += f" {others} {'is' if len(close) == 1 else 'are'} about as good."
    return verdict


def _warnings(fits: list[DistributionFit]) -> str:
    said = []
    if fits[0].poor:
        said.append(
            f"{'Even ' if len(fits) > 1 else ''}{fits[0].distribution.label} is a poor match: its share of rows at or "
            f"below a value is out by up to {fits[0].largest_gap * 100:.0f} in 100."
        )
    if len({fit.discrete for fit in fits}) > 1:
        said.append("The AIC of a discrete distribution cannot be compared with that of a continuous one.")
    return " ".join(said)


def _legend(fit: DistributionFit) -> str:
    return f"{fit.distribution.label}, AIC {fit.aic:,.1f}"


def _overlay(column: Column, fits: list[DistributionFit]) -> Chart:
    values = column.data[~column.gaps]
    few = summary_of(column).whole and np.ptp(values) < MOST_WHOLE_BINS
    edges = density.bin_edges(values, MOST_WHOLE_BINS if few else density.rule_bins(values, "root"))
    centres, width = density.centres_and_width(edges)
    counts, room = density.bin_counts(values, edges), (edges[-1] - edges[0]) * MARGIN
    span = (edges[0] - room, edges[-1] + room)
    lines = []
    for fit in fits:
        if fit.discrete:
            below = fit.distribution.cdf(np.append(np.nextafter(edges[:-1], -np.inf), edges[-1]))
            x, y = centres, np.diff(below) * fit.rows
        else:
            x, shares = _curve(fit.distribution, span, width)
            y = shares * fit.rows
        lines.append(Line(x, y, _legend(fit), COLOURS[fit.family], dashed=fit.discrete, dots=fit.discrete))
    # A curve that shoots up near zero must not flatten the bars.
    top = np.clip(max(np.nanmax(line.y) for line in lines), counts.max(), 1.5 * counts.max())
    return Chart(
        f"{column.name}: fitted distributions",
        replace(axis_of(column), span=span),
        Axis("Rows", "whole", span=(0, top * (1 + MARGIN))),
        (Bars(centres, counts, width, "Data", "neutral", translucent=True), *lines),
        "A lower AIC is better." if len(fits) > 1 else "",
    )


def _curve(distribution: Distribution, span: tuple[float, float], width: float) -> tuple[np.ndarray, np.ndarray]:
    """The density times a bin's width. Points crowd where it is high, and drop to zero where it ends abruptly."""
    with np.errstate(all="ignore"):
        low, high = distribution.quantile(np.array([0.0, 1.0]))
        x = np.r_[np.linspace(*span, density.CURVE_POINTS), distribution.quantile(np.linspace(0, 1, 101))]
        x = np.unique(np.r_[x, np.nextafter(low, -np.inf), np.nextafter(high, np.inf)])
        x = x[(span[0] <= x) & (x <= span[1])]
        heights = np.where((low <= x) & (x <= high), np.exp(distribution.log_density(x)) * width, 0)
    return x, np.where(heights < TALLEST_CURVE, heights, np.nan)


def _qq(column: Column, fits: list[DistributionFit]) -> Chart:
    rows = fits[0].rows
    ranks, caption = np.arange(rows), "Points near the dashed line are where the distribution expects them."
    if rows > MOST_QUANTILES:
        spaced = np.linspace(0, rows - 1, MOST_QUANTILES - 2 * TAIL_ROWS).astype(int)
        ranks = np.unique(np.r_[ranks[:TAIL_ROWS], spaced, ranks[-TAIL_ROWS:]])
        caption += f" The {TAIL_ROWS} rows at each end are shown, and evenly spaced ones between."
    shown = column.order()[ranks]
    actual, shares = column.data[shown], (ranks + 0.5) / rows
    points: list[Layer] = [
        Points(fit.distribution.quantile(shares), actual, _legend(fit), COLOURS[fit.family], rows=shown) for fit in fits
    ]
    ends = actual[[0, -1]]
    return Chart(
        f"{column.name}: Q-Q plot",
        Axis(f"Expected {column.name}"),
        Axis(f"Actual {column.name}"),
        (*points, Line(ends, ends, "Perfect fit", "ink", dashed=True)),
        caption,
    )


def _label_shares(column: Column, fit: DistributionFit) -> Chart:
    codes, names = groups_of(column)
    shares = np.bincount(codes + 1, minlength=len(names) + 1)[1:] / fit.rows
    return Chart(
        f"{column.name}: fitted distribution",
        Axis("Probability"),
        Axis(column.name, "category", names, reverse=True),
        (Bars(np.arange(float(len(names))), shares, 0.75, _legend(fit), horizontal=True),),
        f"{fit.distribution.label}, with {_described(fit.distribution)}. For labels, the likeliest probabilities are "
        f"simply their shares of the rows.{left_out(column.gap_count)}",
    )


def _sheet(column: Column, fits: list[DistributionFit]) -> Sheet:
    rows = [
        (
            fit.distribution.label,
            "discrete" if fit.discrete else "continuous",
            fit.aic,
            fit.aic - fits[0].aic if fit.discrete == fits[0].discrete else math.nan,
            fit.log_likelihood,
            round(fit.largest_gap, 10),
            _described(fit.distribution, 6),
        )
        for fit in fits
    ]
    for key, family in FAMILIES.items():
        if column.continuous and key not in (fit.family for fit in fits):
            reason = f"Not fitted: it {family.obstacle(summary_of(column)) or BEYOND_ARITHMETIC}."
            kind = "discrete" if family.discrete else "continuous"
            rows.append((family.label, kind, math.nan, math.nan, math.nan, math.nan, reason))
    basis = f"Fitted to {wording.count(fits[0].rows, 'row')} by maximum likelihood."
    return Sheet(
        f"{column.name}: table of fits",
        ("Distribution", "Kind", "AIC", "Behind by", "Log-likelihood", "Largest gap", "Parameters"),
        tuple(rows),
        f"{basis} {_verdict(fits[0], fits)} {_warnings(fits)}".strip(),
        (
            "The best comes first.",
            "A discrete distribution gives separate values, such as counts. Each kind is ranked on its own.",
            "Akaike's criterion: twice the number of parameters, less twice the log-likelihood. Lower is better.",
            "Its AIC less that of the best, if of the same kind. Under 2 is about as good; over 10 is clearly worse.",
            "How likely the distribution makes these rows. Higher is better.",
            "The most by which its share of rows at or below a value is out. 0 is a perfect match.",
            "The values that make these rows likeliest.",
        ),
    )


FITS = View(
    "fits",
    "Best fit (MLE)",
    "Which standard distribution describes a column best, by maximum likelihood.",
    _picture,
    column_options,
    _further,
)
