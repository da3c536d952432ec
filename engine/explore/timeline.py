"""A number, or the count of rows, over time."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from engine.core import wording
from engine.core.charts import Axis, Chart, Colour, Layer, Line, Members, Points
from engine.core.errors import InputError
from engine.core.settings import Setting, Values, choices
from engine.core.views import View, pick
from engine.core.work import Work
from engine.edits.forms import as_choices
from engine.edits.pivots.groups import Grouping, in_groups
from engine.explore.columns import axis_of, colour_option, continuous_columns, left_out
from engine.explore.counts import adds_up
from engine.explore.interest import best_first
from engine.explore.multiples import SUMMARIES, Multiples, Plotted, split_option, summarised, summary_option
from engine.explore.periods import (
    PERIODS,
    SEASONS,
    fitting_period,
    numbered,
    part_periods,
    period_name,
    starts,
    uneven_weeks,
)
from engine.explore.scales import drawable, log_option
from engine.explore.trends import TREND, trend_line
from engine.tables.column import Column
from engine.tables.table import Table, unused_name

MOST_MOMENTS = 1_000
MOST_PERIODS = 90
MOST_FILLED_IN = 200_000
MOST_DOTTED = 100
# Ticks for months between these would suggest values that are not there.
NAMED = ("quarter", "year")
YEARS = "year_on_year"
# A line this many times lower than another would lie flat along the axis.
DWARFED = 10
TIME_WORDS = ("year", "date", "time", "month", "week", "day")


def _options(table: Table) -> tuple[Setting, ...]:
    columns = continuous_columns(table)
    time = min(columns, key=lambda each: (each.kind != "date", not any(w in each.name.lower() for w in TIME_WORDS)))
    numbers = [each for each in columns if each.kind == "number"]
    names = [each.name for each in numbers]
    first = next((name for name in best_first(numbers) if name != time.name), None)
    return (
        pick("time", "Time", "A date, or a number such as the year.", [each.name for each in columns], time.name),
        pick("value", "Value", "The number to follow.", names, first, "(number of rows)"),
        Setting("others", "Also", "More numbers to follow.", "several", (), high=len(names), choices=as_choices(names)),
        colour_option(table),
        split_option(table),
    )


def _further(table: Table, chosen: Values) -> tuple[Setting, ...]:
    periods = {name: name.replace("_", " ").capitalize() for name in (*PERIODS, YEARS, *SEASONS)}
    help = (
        "Rows in the same period make one point. Weeks start on Monday. Year on year gives each year a line through "
        "its months. The last three show seasons."
    )
    options = []
    if table[chosen["time"]].kind == "date":
        shown = choices(auto="(automatic)", exact="Moment", **periods)
        options.append(Setting("period", "Per", help, "choice", "auto", choices=shown))
    if chosen["value"] is not None:
        options.append(summary_option("point", "sum" if all(map(adds_up, _followed(table, chosen))) else "mean"))
    return *options, TREND, *log_option("log", "Log axis")


def _followed(table: Table, chosen: Values) -> list[Column]:
    return [table[name] for name in dict.fromkeys((chosen["value"], *chosen["others"]))] if chosen["value"] else []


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


def _summary_words(name: str, chosen: Values, period: str, folded: bool) -> tuple[str, str]:
    """The axis's label and the caption, where a point stands for several rows."""
    unit, per, remark = f"value of {wording.quoted(chosen['time'])}", "", ""
    if period in SEASONS:
        unit, remark = period.replace("_", " "), " The rows may cover some of them more often than others."
    elif period != "exact":
        unit, per, remark = (
            period,
            f" per {period}",
            "" if period in NAMED or folded else f" It stands at the start of its {period}.",
        )
    if chosen["value"] is None:
        return f"Rows{per}", f"Each point counts the rows of one {unit}.{remark}"
    word = SUMMARIES[chosen["summary"]].lower()
    return f"{name} ({word}{per})", f"Each point is the {word} of the rows of one {unit}.{remark}"


def _time_axis(time: Column, times: _Times) -> Axis:
    if not times.names:
        return axis_of(time)
    return Axis(f"{time.name} ({times.period.replace('_', ' ')})", "category", times.names, sparse=True)


def _with_years(table: Table, chosen: Values) -> tuple[Table, Values]:
    """The years take the colours, and whatever had those gets panels."""
    time, colour = table[chosen["time"]], None if chosen["colour"] == chosen["time"] else chosen["colour"]
    if chosen["others"] or (colour and chosen["split"]):
        raise InputError("Year on year gives its colours to the years; follow one number, and empty Colour or Split.")
    years = in_groups(table, Grouping(time.name, "year"))
    years = replace(years, name=unused_name("Year", table.names))
    changes = {"period": "month", "colour": years.name, "split": chosen["split"] or colour}
    return table.with_columns([years]), {**chosen, **changes}


def _lines(
    multiples: Multiples, times: _Times, rows: np.ndarray, value: Column | None, summary: str, folded: bool
) -> Iterator[tuple[int, Line, list[int]]]:
    """Each with its panel and its part periods. `folded` ones are of one year, and go by its months."""
    months = numbered(times.x, "month") if folded else times.x
    for series in multiples:
        filled = series.own if value is None else series.own[~value.gaps[rows[series.own]]]
        if not len(filled):
            continue
        at, places, parts, own = times.x, times.marks[filled], times.parts, rows[filled]
        if folded:
            used = np.flatnonzero(months // 12 == months[places[0]] // 12)
            at, places = months[used] % 12.0, places - used[0]
            parts = [each - int(used[0]) for each in parts if each in used]
        elif times.period == "exact" and value is not None:  # another group's moments are no gaps in this one
            used, places = np.unique(places, return_inverse=True)
            at = at[used]
        if value is None:
            y = np.bincount(places, minlength=len(at)).astype(float)
        else:
            y = summarised(value.data[own], places, len(at), summary)
        dots = len(at) * len(multiples.titles) <= MOST_DOTTED
        yield series.panel, Line(at, y, series.name, series.colour, dots=dots, members=Members(own, places)), parts


def _picture(table: Table, chosen: Values, work: Work) -> Chart:
    time, followed, period = table[chosen["time"]], _followed(table, chosen), chosen.get("period")
    if folded := period == YEARS or (period == "month_of_year" and chosen["colour"] == time.name):
        table, chosen = _with_years(table, chosen)
    if several := len(followed) > 1:
        chosen = {**chosen, "colour": None, "split": chosen["split"] or chosen["colour"]}
    value = followed[0] if followed else None
    usable = [drawable((time, False), (each, False))[0] for each in followed or [time]]
    rows = np.unique(np.concatenate(usable)) if several else usable[0]
    times, log, summary = _times(time.data[rows], chosen), chosen["log"], chosen.get("summary", "sum")
    multiples = Multiples(table, chosen, Plotted(rows, value.data[rows] if value else None, summary))
    lines = [list(_lines(multiples, times, rows, each, summary, folded)) for each in (value, *followed[1:])]
    sizes = [float(np.nanmean(np.abs(np.concatenate([line.y for _, line, _ in own])))) for own in lines]
    indexed = not log and 0 < min(sizes) * DWARFED < max(sizes)
    unseen, merged = 0, False
    for place, own in enumerate(lines):
        for panel, line, parts in own:
            work.check()
            if several:
                y = line.y * 100 / sizes[place] if indexed else line.y
                line = replace(line, y=y, name=followed[place].name, colour=place)
            multiples.add(panel, *_with_parts(line, parts), *_trend(line, parts, chosen))
            merged |= line.members is not None and line.members.tally(0).max() > 1
            unseen += int(np.count_nonzero(line.y <= 0)) * log
    unit = SEASONS[times.period][0] if times.period in SEASONS else times.period
    if times.parts:  # for the legend
        multiples.add(0, Points(np.empty(0), np.empty(0), f"Part {unit}", "ink", rings=True))
    name = wording.listed((each.name for each in followed), 3) or "Rows"
    if value is not None and times.period == "exact" and not merged:
        label, caption = name, f"Each point is one of {wording.count(len(rows), 'row')}."
    else:
        label, caption = _summary_words(name, chosen, times.period, folded)
    weekly = summary == "sum" and uneven_weeks(np.unique(time.data[rows]), unit)
    remarks = (
        times.remark,
        "The rows are weekly, so some months have four weeks and others five." * weekly,
        "The numbers differ greatly in size, so each is shown against its own average." * indexed,
        f"The log axis leaves out {wording.count(unseen, 'point')} at 0 or less." * bool(unseen),
        left_out(len(table) - len(rows)).strip(),
    )
    chart = Chart(
        f"{name}, year on year" if folded else f"{name} over {time.name}",
        Axis("Month", "category", SEASONS["month_of_year"][1], sparse=True) if folded else _time_axis(time, times),
        Axis("% of its average" if indexed else label, "number" if value else "whole", log=log),
        (),
        caption,
        footnote=" ".join(filter(None, remarks)),
    )
    return multiples.chart(chart)


def _trend(line: Line, parts: list[int], chosen: Values) -> list[Line]:
    drawn = np.isfinite(line.y) & ((line.y > 0) | (not chosen["log"]))
    drawn[parts] = False
    look: tuple[str, Colour] = (f"{line.name} (trend)", line.colour) if line.name else ("Trend", "ink")
    if chosen["trend"] == "none":
        return []
    trend = trend_line(line.x[drawn], line.y[drawn], chosen["trend"], (False, chosen["log"]), *look)
    # Neighbouring periods are seldom independent, which the band would assume.
    return [replace(trend[0], dashed=True, low=None, high=None)] if trend else []


TIMELINE = View("timeline", "Over time", "How a number changes with time, as a line.", _picture, _options, _further)
