"""One column against another."""

from dataclasses import replace

import numpy as np

from engine.core import wording
from engine.core.charts import Chart, Line, Points
from engine.core.settings import Setting, Values
from engine.core.views import View
from engine.core.work import Work
from engine.explore.columns import (
    JITTER,
    best_first,
    colour_option,
    coloured,
    left_out,
    nudges,
    pair_options,
    positions_of,
)
from engine.explore.scales import drawable, log_options, restored, scaled_axis, straightened
from engine.explore.trends import TREND, trend_line
from engine.tables.column import Column
from engine.tables.table import Table

ROWS_SAMPLED = 20_000
SPREAD = Setting(
    "jitter",
    "Jitter",
    "Moves each point a little at random, so that rows with the same values do not hide each other.",
    kind="flag",
    default=False,
)


def _options(table: Table) -> tuple[Setting, ...]:
    ranked = sorted(best_first(list(table.columns)), key=lambda name: not table[name].continuous)
    return *pair_options(table.names, ranked), colour_option(table)


def _further(table: Table, chosen: Values) -> tuple[Setting, ...]:
    continuous = [table[chosen[side]].continuous for side in "xy"]
    return ((TREND,) if all(continuous) else ()) + ((SPREAD,) if any(continuous) else ()) + log_options(table, chosen)


def correlation(x: np.ndarray, y: np.ndarray) -> float:
    """Pearson's, or NaN where either does not vary."""
    if len(x) < 3 or x.min() == x.max() or y.min() == y.max():
        return np.nan
    return float(np.corrcoef(x / np.abs(x).max(), y / np.abs(y).max())[0, 1])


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
    points = Points(x := positions_of(across, 0)[rows], y := positions_of(up, 1)[rows], rows=rows)
    caption = f"Each point is one of {wording.count(len(rows), 'row')}."
    if not (across.continuous and up.continuous):
        caption += " Points of one category are spread a little so that all can be seen."
    elif not np.isnan(strength := correlation(straightened(x, logs[0]), straightened(y, logs[1]))):
        caption += (
            f" The correlation{' on these axes' if any(logs) else ''} is {strength:.2f}, "
            "where 0 is no straight-line link and ±1 a perfect one."
        )
    if chosen.get("jitter"):
        points = replace(points, drawn_at=(_jittered(across, x, logs[0], 0), _jittered(up, y, logs[1], 1)))
        footnote = f"Points are jittered. {footnote}".strip()
    axes = scaled_axis(across, logs[0]), scaled_axis(up, logs[1])
    chart = Chart(f"{up.name} against {across.name}", *axes, (), caption + left_out(gaps), footnote=footnote)
    chart = coloured(chart, points, table, chosen["colour"])
    return chart if chosen.get("trend", "none") == "none" else _with_trends(chart, chosen["trend"], work)


def _with_trends(chart: Chart, kind: str, work: Work) -> Chart:
    """One for each colour of the points."""
    (points,) = chart.layers
    assert isinstance(points, Points)
    logs, lines, remark = (chart.x.log, chart.y.log), list[Line](), ""
    if points.groups is not None:
        for code, name in enumerate(chart.groups):
            work.check()
            own = points.groups == code
            if found := trend_line(points.x[own], points.y[own], kind, logs, name, code, close=True):
                lines.append(found[0])
    elif found := trend_line(points.x, points.y, kind, logs, f"{kind.capitalize()} trend", "ink", close=True):
        lines.append(found[0])
        if kind == "straight" and not any(logs) and "date" not in (chart.x.kind, chart.y.kind):
            remark = (
                f" Along the line, {wording.quoted(chart.y.label)} {'falls' if found[1] < 0 else 'rises'} by "
                f"{wording.number(abs(found[1]), 3)} for each 1 of {wording.quoted(chart.x.label)}."
            )
    if not lines:
        remark = " A trend needs three rows that differ across."
    return replace(chart, layers=(points, *lines), caption=chart.caption + remark)


SCATTER = View("scatter", "Scatter", "How two columns go together.", _scatter, _options, _further)
