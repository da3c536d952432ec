"""The pictures of a comparison. Each takes `Members`, whose marks are places among the values that were compared."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from engine.analyses.groups.comparison import Z
from engine.analyses.groups.outcomes import ComparedValues, percent, split
from engine.analyses.reporting import ALPHA, figures
from engine.core import wording
from engine.core.charts import Axis, Bars, Chart, Labels, Layer, Line, Members, Points
from engine.core.sampling import sample_rows
from engine.explore.columns import nudges

MOST_JOINED = 200
RARE_PERCENT = 20
SPREAD, BESIDE = 0.12, 0.25


def _points(x: np.ndarray, y: np.ndarray, members: Members, moved: np.ndarray | None = None) -> Points:
    drawn_at = None if moved is None else (moved, y)
    if len(members.rows) == len(y):
        return Points(x, y, rows=members.rows[np.argsort(members.marks)], drawn_at=drawn_at)
    return Points(x, y, members=members, drawn_at=drawn_at)


def _ticks(names: Sequence[str], codes: np.ndarray) -> tuple[str, ...]:
    return tuple(f"{name} (n = {count:,})" for name, count in zip(names, np.bincount(codes), strict=True))


def _middles(samples: Sequence[np.ndarray], medians: bool, intervals: bool) -> Points:
    places = np.arange(len(samples)) + BESIDE
    if medians:
        middle, low, high = np.array([np.quantile(each, [0.5, 0.25, 0.75]) for each in samples]).T
        return Points(places, middle, "Median and quartiles", "ink", low=low, high=high)
    means = np.array([each.mean() for each in samples])
    if not intervals:
        return Points(places, means, "Mean", "ink")
    margins = np.array([stats.t.isf(ALPHA / 2, len(each) - 1) * stats.sem(each) for each in samples])
    return Points(places, means, "Mean and 95% CI", "ink", low=means - margins, high=means + margins)


def points_by_group(
    title: str,
    labels: tuple[str, str],
    values: np.ndarray,
    codes: np.ndarray,
    names: Sequence[str],
    members: Members,
    *,
    medians: bool,
    joined: bool = False,
    independent: bool = True,
) -> Chart:
    """The values of `joined` groups are matched by their order. Only `independent` ones give a mean its interval."""
    samples, x = split(values, codes, len(names)), codes.astype(float)
    layers: list[Layer] = [
        _points(x, values, members, None if joined else x + SPREAD * nudges(len(x), 0)),
        _middles(samples, medians, independent),
    ]
    caption, footnote = f"Each point is a {'row' if len(members.rows) == len(x) else 'mean of one subject'}.", ""
    if joined:
        count = len(samples[0])
        some = np.column_stack([*samples, np.full(count, np.nan)])[sample_rows(count, MOST_JOINED, 0)]
        across = np.tile([*range(len(names)), np.nan], len(some))
        layers.insert(0, Line(across, some.ravel(), colour="neutral", guide=True))
        caption = "Each line joins the values of one subject."
        footnote = f"Lines join {MOST_JOINED} of the {count:,} subjects, drawn at random." * (count > MOST_JOINED)
    axes = Axis(labels[0], "category", _ticks(names, codes)), Axis(labels[1])
    return Chart(title, *axes, tuple(layers), caption, footnote=footnote)


def shares_by_group(
    title: str,
    label: str,
    outcome: ComparedValues,
    values: np.ndarray,
    codes: np.ndarray,
    names: Sequence[str],
    members: Members,
) -> Chart:
    """An event comes first, so that its bars start level. A rare one is drawn alone, or they would be slivers."""
    places, sizes, reached = np.arange(len(names), dtype=float), np.bincount(codes), np.zeros(len(names))
    layers: list[Layer] = []
    highest = 100 * float((np.bincount(codes, values) / sizes).max())
    rare = outcome.kind == "binary" and 0 < highest < RARE_PERCENT
    for level in (1,) if rare else (1, 0) if outcome.kind == "binary" else np.unique(values).astype(int):
        shares, own = np.bincount(codes, values == level) / sizes, values[members.marks] == level
        within = Members(members.rows[own], codes[members.marks[own]])
        name, colour = outcome.levels[level], outcome.colours[level]
        layers.append(Bars(places, 100 * shares, 0.6, name, colour, True, bases=reached, members=within))
        reached = reached + 100 * shares
    if outcome.kind == "binary":
        shares = np.bincount(codes, values) / sizes
        layers.append(Labels(100 * shares, places, tuple(map(percent, shares)), beside=True, guide=True))
    across, caption = Axis(f"{outcome.name} (%)", span=(0, 100)), "Each bar is one group, divided by its answers."
    if rare:
        across = Axis(f"{outcome.name} = {outcome.levels[1]} (%)", span=(0, 1.2 * highest))
        caption = f"Each bar is the share of one group with {wording.quoted(outcome.levels[1])}."
    return Chart(title, across, Axis(label, "category", _ticks(names, codes), reverse=True), tuple(layers), caption)


def bland_altman(names: Sequence[str], first: np.ndarray, second: np.ndarray, members: Members) -> Chart:
    means, changes = (first + second) / 2, second - first
    heights = changes.mean() + np.array([0, -Z, Z]) * changes.std(ddof=1)
    ends, (bias, low, high) = np.array([means.min(), means.max()]), figures(*heights)
    layers = (
        _points(means, changes, members),
        Line(ends, heights[[0, 0]], "Mean change", "ink"),
        Line(
            np.array([*ends, np.nan, *ends]),
            np.array([*heights[[1, 1]], np.nan, *heights[[2, 2]]]),
            "Limits of agreement",
            "neutral",
            dashed=True,
        ),
    )
    caption = "About 95% of changes lie between the dashed lines. A slope or a funnel means that they vary with size."
    axes = Axis(f"Mean of {names[0]} and {names[1]}"), Axis(f"{names[1]} − {names[0]}")
    footnote = f"Mean change {bias}; 95% limits of agreement {low} to {high}."
    return Chart("Bland-Altman plot", *axes, layers, caption, footnote=footnote)
