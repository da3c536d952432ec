"""A number, or the count of rows, over time."""

from dataclasses import dataclass, field, replace

import numpy as np

from engine.core import wording
from engine.core.charts import Axis, Chart, Colour, Layer, Line, Members, Points
from engine.core.settings import Setting, Values, choices
from engine.core.views import View, pick
from engine.core.work import Work
from engine.explore.columns import axis_of, colour_option, continuous_columns, left_out
from engine.explore.counts import adds_up
from engine.explore.interest import best_first
from engine.explore.multiples import SUMMARIES, Multiples, Plotted, split_option, summarised, summary_option
from engine.explore.periods import PERIODS, SEASONS, fitting_period, numbered, part_periods, period_name, starts
from engine.explore.scales import drawable, log_option
from engine.explore.trends import TREND, trend_line
from engine.tables.column import Column
from engine.tables.table import Table

MOST_MOMENTS = 1_000
MOST_PERIODS = 90
MOST_FILLED_IN = 200_000
MOST_DOTTED = 100
# Ticks for months between these would suggest values that are not there.
NAMED = ("quarter", "year")
TIME_WORDS = ("year", "date", "time", "month", "week", "day")


def _options(table: Table) -> tuple[Setting, ...]:
    columns = continuous_columns(table)
    time = min(columns, key=lambda each: (each.kind != "date", not any(w in each.name.lower() for w in TIME_WORDS)))
    numbers = [each for each in columns if each.kind == "number"]
    first = next((name for name in best_first(numbers) if name != time.name), None)
    return (
        pick("time", "Time", "A date, or a number such as the year.", [each.name for each in columns], time.name),
        pick("value", "Value", "The number to follow.", [each.name for each in numbers], first, "(number of rows)"),
        colour_option(table),
        split_option(table),
    )


def _further(table: Table, chosen: Values) -> tuple[Setting, ...]:
    periods = {name: name.replace("_", " ").capitalize() for name in (*PERIODS, *SEASONS)}
    help = "Rows in the same period make one point. Weeks start on Monday. The last three show seasons."
    options = []
    if table[chosen["time"]].kind == "date":
        shown = choices(auto="(automatic)", exact="Moment", **periods)
        options.append(Setting("period", "Per", help, "choice", "auto", choices=shown))
    if chosen["value"] is not None:
        options.append(summary_option("point", "sum" if adds_up(table[chosen["value"]]) else "mean"))
    return *options, TREND, *log_option("log", "Log axis")


@dataclass(frozen=True, eq=False)
class _Times:
    """Where the points are, and each row's `mark` among them. `parts` are the points of incomplete periods.

    With `names`, the points are counted from 0 instead of dated.
    """

    period: str
    x: np.ndarray
    marks: np.ndarray
    parts: list[int] = field(default_factory=list)
    remark: str = ""
    names: tuple[str, ...] = ()


def _times(times: np.ndarray, chosen: Values) -> _Times:
    """The empty periods between the others get a place too."""
    moments, period = np.unique(times), chosen.get("period", "exact")
    if period == "auto":
        one_by_one = chosen["value"] is not None and len(moments) <= (
            MOST_MOMENTS if len(moments) == len(times) else MOST_PERIODS
        )
        period = "exact" if one_by_one else fitting_period(moments, MOST_PERIODS)
    if period == "exact":
        return _Times(period, moments, np.searchsorted(moments, times))
    if period in SEASONS:
        unit, names = SEASONS[period]
        marks, cut = numbered(times, unit) % len(names), moments[[0, -1]][list(part_periods(moments, unit))]
        cut = cut if chosen.get("summary", "sum") == "sum" else cut[:0]  # a mean is not lowered by it
        remark = f"The rows cover only part of a {unit} at the ring." if len(cut) else ""
        uneven = np.unique(numbered(cut, unit) % len(names)).tolist()
        return _Times(period, np.arange(len(names), dtype=float), marks, uneven, remark, names)
    numbers = numbered(times, period)
    used = np.unique(numbers) if np.ptp(numbers) > MOST_FILLED_IN else np.arange(numbers.min(), numbers.max() + 1)
    x, ends = starts(used, period), zip((0, len(used) - 1), ("start", "end"), moments[[0, -1]], strict=True)
    parts = [end for end, part in zip(ends, part_periods(moments, period), strict=True) if part]
    remark = " ".join(
        f"{'The week of ' * (period == 'week')}{period_name(x[at], period)} is only part of a {period}: "
        f"the rows {verb} on {wording.date(moment)[:16]}."
        for at, verb, moment in parts
    )
    names = tuple(period_name(start, period) for start in x) if period in NAMED else ()
    x = np.arange(len(x), dtype=float) if names else x
    return _Times(period, x, np.searchsorted(used, numbers), [at for at, *_ in parts], remark, names)


def _with_parts(line: Line, parts: list[int]) -> list[Layer]:
    """A part period is joined to the rest by dashes and ringed, so that it does not read as a fall."""
    parts = [at for at in parts if np.isfinite(line.y[at])]
    if not parts:
        return [line]
    assert line.members is not None
    part = np.isin(np.arange(len(line.x)), parts)
    near, own = part | np.r_[False, part[:-1]] | np.r_[part[1:], False], part[line.members.marks]
    rows, marks = line.members.rows, line.members.marks
    whole = replace(line, y=np.where(part, np.nan, line.y), members=Members(rows[~own], marks[~own]))
    dashes = Line(line.x, np.where(near, line.y, np.nan), "", line.colour, dashed=True, guide=True)
    members = Members(rows[own], np.searchsorted(parts, marks[own]))
    return [whole, dashes, Points(line.x[parts], line.y[parts], line.name, line.colour, rings=True, members=members)]


def _summary_words(chosen: Values, period: str) -> tuple[str, str]:
    """The axis's label and the caption, where a point stands for several rows."""
    unit, per, remark = f"value of {wording.quoted(chosen['time'])}", "", ""
    if period in SEASONS:
        unit, remark = period.replace("_", " "), " The rows may cover some of them more often than others."
    elif period != "exact":
        unit, per, remark = (
            period,
            f" per {period}",
            "" if period in NAMED else f" It stands at the start of its {period}.",
        )
    if chosen["value"] is None:
        return f"Rows{per}", f"Each point counts the rows of one {unit}.{remark}"
    word = SUMMARIES[chosen["summary"]].lower()
    return f"{chosen['value']} ({word}{per})", f"Each point is the {word} of the rows of one {unit}.{remark}"


def _time_axis(time: Column, times: _Times) -> Axis:
    if not times.names:
        return axis_of(time)
    return Axis(f"{time.name} ({times.period.replace('_', ' ')})", "category", times.names, sparse=True)


def _picture(table: Table, chosen: Values, work: Work) -> Chart:
    time, value = table[chosen["time"]], None if chosen["value"] is None else table[chosen["value"]]
    rows, gaps, _ = drawable(*((column, False) for column in (time, value) if column is not None))
    times, log, summary = _times(time.data[rows], chosen), chosen["log"], chosen.get("summary", "sum")
    values = value.data[rows] if value else None
    multiples, unseen, merged = Multiples(table, chosen, Plotted(rows, values, summary)), 0, False
    for series in multiples:
        work.check()
        at, places = times.x, times.marks[series.own]
        if times.period == "exact" and value is not None:  # another group's moments are no gaps in this one
            used, places = np.unique(places, return_inverse=True)
            at = at[used]
        y = np.bincount(places, minlength=len(at)).astype(float)
        merged |= y.max() > 1
        y = y if values is None else summarised(values[series.own], places, len(at), summary)
        members = Members(rows[series.own], places)
        line = Line(
            at, y, series.name, series.colour, dots=len(at) * len(multiples.titles) <= MOST_DOTTED, members=members
        )
        multiples.add(series.panel, *_with_parts(line, times.parts))
        drawn = np.isfinite(y) & ((y > 0) | (not log))
        unseen += int(np.count_nonzero(np.isfinite(y) & ~drawn))
        drawn[times.parts] = False
        look: tuple[str, Colour] = (f"{series.name} (trend)", series.colour) if series.name else ("Trend", "ink")
        if chosen["trend"] != "none" and (
            trend := trend_line(at[drawn], y[drawn], chosen["trend"], (False, log), *look)
        ):
            # Neighbouring periods are seldom independent, which the band would assume.
            multiples.add(series.panel, replace(trend[0], dashed=True, low=None, high=None))
    if times.parts:  # for the legend
        unit = SEASONS[times.period][0] if times.period in SEASONS else times.period
        multiples.add(0, Points(np.empty(0), np.empty(0), f"Part {unit}", "ink", rings=True))
    if value is not None and times.period == "exact" and not merged:
        label, caption = value.name, f"Each point is one of {wording.count(len(rows), 'row')}."
    else:
        label, caption = _summary_words(chosen, times.period)
    lost = f" The log axis leaves out {wording.count(unseen, 'point')} at 0 or less." if unseen else ""
    chart = Chart(
        f"{value.name if value else 'Rows'} over {time.name}",
        _time_axis(time, times),
        Axis(label, "number" if value else "whole", log=log),
        (),
        caption,
        footnote=(times.remark + lost + left_out(gaps)).strip(),
    )
    return multiples.chart(chart)


TIMELINE = View("timeline", "Over time", "How a number changes with time, as a line.", _picture, _options, _further)
