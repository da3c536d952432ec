"""A number, or the count of rows, over time."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.core import wording
from engine.core.charts import DAY, Axis, Chart, Colour, Line, Members
from engine.core.settings import Setting, Values, choices
from engine.core.views import View, pick
from engine.core.work import Work
from engine.explore.columns import axis_of, best_first, colour_option, continuous_columns, left_out, split_by
from engine.explore.scales import drawable, log_option
from engine.explore.trends import TREND, trend_line
from engine.tables.column import Column
from engine.tables.summary import summary_of
from engine.tables.table import Table

# Their usual lengths in seconds.
PERIODS = {"hour": 3_600, "day": DAY, "week": 7 * DAY, "month": 30.44 * DAY, "year": 365.25 * DAY}
SUMMARIES = {"mean": "Mean", "median": "Median", "sum": "Total", "min": "Lowest", "max": "Highest"}
MONDAY = 4 * DAY
MOST_FIRST_POINTS = 1_000
MOST_FIRST_COUNTS = 120
MOST_FILLED_IN = 200_000
MOST_DOTTED = 100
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
    )


def _further(table: Table, chosen: Values) -> tuple[Setting, ...]:
    period = Setting(
        "period",
        "One point per",
        "Rows in the same period make one point. Weeks start on Monday.",
        kind="choice",
        default="auto",
        choices=choices(auto="(automatic)", exact="Moment", **{name: name.capitalize() for name in PERIODS}),
    )
    summary = Setting(
        "summary",
        "Showing the",
        "How the rows of one point are put together.",
        kind="choice",
        default="mean",
        choices=choices(**SUMMARIES),
    )
    dated, valued = table[chosen["time"]].kind == "date", chosen["value"] is not None
    return ((period,) if dated else ()) + ((summary,) if valued else ()) + (TREND, *log_option("log", "Log axis"))


def _period(time: Column, chosen: Values) -> str:
    if (period := chosen.get("period", "exact")) != "auto":
        return str(period)
    summary, counting = summary_of(time), chosen["value"] is None
    if not counting and summary.distinct <= MOST_FIRST_POINTS:
        return "exact"
    extent = summary.statistics["maximum"] - summary.statistics["minimum"]
    # A period finer than the dates themselves would be empty most of the time.
    least = max(extent / (MOST_FIRST_COUNTS if counting else MOST_FIRST_POINTS), extent / summary.distinct * 0.9)
    return next((name for name, length in PERIODS.items() if length >= least), "year")


def _numbered(seconds: np.ndarray, period: str) -> np.ndarray:
    """The periods, as consecutive whole numbers."""
    if period in ("month", "year"):
        moments = np.floor(seconds).astype(np.int64).astype("datetime64[s]")
        return moments.astype(f"datetime64[{period[0].upper()}]").astype(np.int64)
    return np.floor((seconds - MONDAY) / PERIODS[period]).astype(np.int64)


def _starts(numbers: np.ndarray, period: str) -> np.ndarray:
    if period in ("month", "year"):
        return numbers.astype(f"datetime64[{period[0].upper()}]").astype("datetime64[s]").astype(float)
    return numbers * float(PERIODS[period]) + MONDAY


def _places(times: np.ndarray, period: str) -> tuple[np.ndarray, np.ndarray]:
    """Where the points are, with the empty periods between them, and each row's point."""
    if period == "exact":
        return np.unique(times, return_inverse=True)
    numbers = _numbered(times, period)
    if np.ptp(numbers) > MOST_FILLED_IN:
        used, marks = np.unique(numbers, return_inverse=True)
        return _starts(used, period), marks
    return _starts(np.arange(numbers.min(), numbers.max() + 1), period), numbers - numbers.min()


def _summary_words(chosen: Values, period: str) -> tuple[str, str]:
    """The axis's label and the caption, where a point stands for several rows."""
    unit, per, remark = f"value of {wording.quoted(chosen['time'])}", "", ""
    if period != "exact":
        unit, per = period, f" per {period}"
        remark = f" It stands at the start of its {period}; the first and last may be incomplete."
    if chosen["value"] is None:
        return f"Rows{per}", f"Each point counts the rows of one {unit}.{remark}"
    word = SUMMARIES[chosen["summary"]].lower()
    return f"{chosen['value']} ({word}{per})", f"Each point is the {word} of the rows of one {unit}.{remark}"


def _picture(table: Table, chosen: Values, work: Work) -> Chart:
    time, value = table[chosen["time"]], None if chosen["value"] is None else table[chosen["value"]]
    rows, gaps, _ = drawable(*((column, False) for column in (time, value) if column is not None))
    period, log = _period(time, chosen), chosen["log"]
    x, marks = _places(time.data[rows], period)
    lines, trends, unseen, merged = [], [], 0, False
    for colour, name, members in split_by(table, chosen["colour"]):
        work.check()
        own = members[rows]
        if not own.any():
            continue
        at, places = x, marks[own]
        if period == "exact" and value is not None:  # another group's moments are no gaps in this one
            used, places = np.unique(places, return_inverse=True)
            at = x[used]
        y = np.bincount(places, minlength=len(at)).astype(float)
        merged |= y.max() > 1
        if value is not None:
            found = pd.Series(value.data[rows[own]]).groupby(places).agg(chosen["summary"])
            y = found.reindex(range(len(at))).to_numpy()
        lines.append(Line(at, y, name, colour, dots=len(at) <= MOST_DOTTED, members=Members(rows[own], places)))
        drawn = np.isfinite(y) & ((y > 0) | (not log))
        unseen += int(np.count_nonzero(np.isfinite(y) & ~drawn))
        if chosen["trend"] != "none":
            look: tuple[str, Colour] = (f"{name} (trend)", colour) if name else ("Trend", "ink")
            # Neighbouring periods are seldom independent, which the band would assume.
            if trend := trend_line(at[drawn], y[drawn], chosen["trend"], (False, log), *look):
                trends.append(replace(trend[0], dashed=True, low=None, high=None))
    if value is not None and period == "exact" and not merged:
        label, caption = value.name, f"Each point is one of {wording.count(len(rows), 'row')}."
    else:
        label, caption = _summary_words(chosen, period)
    return Chart(
        f"{value.name if value else 'Rows'} over {time.name}",
        axis_of(time),
        Axis(label, "number" if value else "whole", log=log),
        (*lines, *trends),
        caption + left_out(gaps),
        groups_label=chosen["colour"] or "",
        footnote=f"The log axis leaves out {wording.count(unseen, 'point')} at 0 or less." if unseen else "",
    )


TIMELINE = View("timeline", "Over time", "How a number changes with time, as a line.", _picture, _options, _further)
