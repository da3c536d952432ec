"""One column against another."""

from dataclasses import replace
from typing import Any

import numpy as np

from engine.core import wording
from engine.core.charts import Chart, Line, Points
from engine.core.settings import Setting, Values
from engine.core.views import View, pick
from engine.core.work import Work
from engine.explore.columns import (
    JITTER,
    colour_option,
    coloured,
    left_out,
    nudges,
    pair_options,
    positions_of,
)
from engine.explore.interest import best_first
from engine.explore.multiples import Multiples, Plotted, split_option
from engine.explore.scales import at_rows, drawable, log_options, restored, scaled_axis, straightened
from engine.explore.trends import TREND, trend_line
from engine.tables.column import Column
from engine.tables.table import Table

ROWS_SAMPLED = MOST_SIZED = 20_000
SPREAD = Setting(
    "jitter",
    "Jitter",
    "Moves each point a little at random, so that rows with the same values do not hide each other.",
    kind="flag",
    default=False,
)


def _options(table: Table) -> tuple[Setting, ...]:
    ranked = sorted(best_first(list(table.columns)), key=lambda name: not table[name].continuous)
    numbers = [each.name for each in table.columns if each.kind == "number"]
    size = pick("size", "Size", "Gives larger points to larger values.", numbers, none="(nothing)")
    return *pair_options(table.names, ranked), colour_option(table), size, split_option(table)


def _further(table: Table, chosen: Values) -> tuple[Setting, ...]:
    continuous = [table[chosen[side]].continuous for side in "xy"]
    return ((TREND,) if all(continuous) else ()) + ((SPREAD,) if any(continuous) else ()) + log_options(table, chosen)


def correlation(x: np.ndarray, y: np.ndarray) -> float:
    """Pearson's, or NaN where either does not vary."""
    if len(x) < 3 or x.min() == x.max() or y.min() == y.max():
        return np.nan
    x, y = (each / max(each.max(), -each.min()) for each in (x, y))
    x -= x.mean()
    y -= y.mean()
    return float(np.clip(x @ y / np.sqrt(x @ x) / np.sqrt(y @ y), -1, 1))


def _jittered(column: Column, values: np.ndarray, log: bool, seed: int) -> np.ndarray:
    """By less than half the usual step between different values, so that they stay apart."""
    if not column.continuous:
        return values
    even = straightened(values, log)
    steps = np.diff(np.unique(even[:: len(even) // ROWS_SAMPLED + 1]))
    step = np.median(steps) if len(steps) else abs(even[0]) / 10 or 1.0
    return restored(even + step * JITTER * nudges(len(even), seed), log)


def _scatter(table: Table, chosen: Values, work: Work) -> Chart:
    across, up = table[chosen["x"]], table[chosen["y"]]
    logs = bool(chosen.get("log_x")), bool(chosen.get("log_y"))
    rows, gaps, footnote = drawable((across, logs[0]), (up, logs[1]))
    points = Points(x := at_rows(positions_of(across, 0), rows), y := at_rows(positions_of(up, 1), rows), rows=rows)
    caption = f"Each point is one of {wording.count(len(rows), 'row')}."
    if not (across.continuous and up.continuous):
        caption += " Points of one category are spread a little so that all can be seen."
    elif not np.isnan(strength := correlation(straightened(x, logs[0]), straightened(y, logs[1]))):
        caption += (
            f" The correlation{' on these axes' * any(logs)}{' over all panels' * bool(chosen['split'])} "
            f"is {strength:.2f}, "
            "where 0 is no straight-line link and ±1 a perfect one."
        )
    if chosen.get("jitter"):
        points = replace(points, drawn_at=(_jittered(across, x, logs[0], 0), _jittered(up, y, logs[1], 1)))
        footnote = f"Points are jittered. {footnote}".strip()
    axes = scaled_axis(across, logs[0]), scaled_axis(up, logs[1])
    chart = Chart(f"{up.name} against {across.name}", *axes, (), caption, footnote=(footnote + left_out(gaps)).strip())
    chart = coloured(chart, points, table, chosen["colour"])
    (points,) = chart.layers  # type: ignore[assignment]
    if chosen["size"] is not None:
        points, remark = _sized(points, table[chosen["size"]], rows)
        chart = replace(chart, footnote=f"{remark} {footnote}".strip())
    multiples, slopes = Multiples(table, {"split": chosen["split"]}, Plotted(rows)), []
    for series in multiples:
        own = points if len(series.own) == len(rows) else _some(points, series.own)
        trends = _trends(chart, own, chosen["trend"], work) if chosen.get("trend", "none") != "none" else []
        multiples.add(series.panel, own, *(line for line, _ in trends))
        slopes += [slope for _, slope in trends]
    return multiples.chart(
        replace(chart, caption=chart.caption + _trend_remark(chart, chosen.get("trend", "none"), slopes))
    )


def _sized(points: Points, column: Column, rows: np.ndarray) -> tuple[Points, str]:
    sizes = column.data[rows]
    if len(rows) > MOST_SIZED or np.isnan(sizes).all():
        return points, f"Sizes are drawn for up to {MOST_SIZED:,} rows that have a value."
    low, high = wording.told_apart([np.nanmin(sizes), np.nanmax(sizes)])
    remark = f"Larger points have more {column.name}, from {low} to {high}."
    # From 0 where the values allow, so that twice the area is twice as much.
    least = min(np.nanmin(sizes), 0)
    shares = (sizes - least) / (np.nanmax(sizes) - least or 1)
    return replace(points, sizes=np.nan_to_num(shares)), remark + " The smallest include gaps." * bool(
        np.isnan(sizes).any()
    )


def _some(points: Points, own: np.ndarray) -> Points:
    arrays: dict[str, Any] = {name: value[own] for name, value in vars(points).items() if isinstance(value, np.ndarray)}
    moved = points.drawn_at and (points.drawn_at[0][own], points.drawn_at[1][own])
    return replace(points, drawn_at=moved, **arrays)


def _trends(chart: Chart, points: Points, kind: str, work: Work) -> list[tuple[Line, float]]:
    """One for each colour of the points, with its slope."""
    logs = chart.x.log, chart.y.log
    if points.groups is None:
        found = [trend_line(points.x, points.y, kind, logs, f"{kind.capitalize()} trend", "ink", close=True)]
    else:
        owns = [(code, name, points.groups == code) for code, name in enumerate(chart.groups)]
        found = work.quiet().map(
            lambda of: trend_line(points.x[of[2]], points.y[of[2]], kind, logs, of[1], of[0], True), owns
        )
    return [each for each in found if each]


def _trend_remark(chart: Chart, kind: str, slopes: list[float]) -> str:
    if kind != "none" and not slopes:
        return " A trend needs three rows that differ across."
    if kind != "straight" or len(slopes) > 1 or chart.x.log or chart.y.log or "date" in (chart.x.kind, chart.y.kind):
        return ""
    return (
        f" Along the line, {wording.quoted(chart.y.label)} {'falls' if slopes[0] < 0 else 'rises'} by "
        f"{wording.number(abs(slopes[0]), 3)} for each 1 of {wording.quoted(chart.x.label)}."
    )


SCATTER = View("scatter", "Scatter", "How two columns go together.", _scatter, _options, _further)
