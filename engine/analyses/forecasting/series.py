"""A table's rows gathered into one value for each period."""

from dataclasses import dataclass

import numpy as np

from engine.analyses.choices import complete_rows
from engine.analyses.forecasting.timing import (
    COUNTED,
    EVERY_DAY,
    Calendar,
    calendar_in,
    dated,
    fitting_calendar,
    is_steady,
)
from engine.core import wording
from engine.core.charts import LARGEST_DRAWN, Members
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.settings import Values
from engine.explore import periods
from engine.explore.counts import adds_up
from engine.tables.column import Column
from engine.tables.table import Table

FEWEST_PERIODS = 4
# Older periods hardly bear on a smoothed forecast, and each costs time.
MOST_PERIODS = 1_500
# How many periods beside an end say what is usual there.
NEIGHBOURS = 12


@dataclass(frozen=True, eq=False)
class TimeSeries:
    """`values` run from the period numbered `first`. Unknown ones are NaN, but never the first or the last.

    `summary` is 'total' or 'mean', or empty where no period has several rows.
    """

    calendar: Calendar
    first: int
    values: np.ndarray
    summary: str
    members: Members

    @property
    def end(self) -> int:
        """The number of the first period to come."""
        return self.first + len(self.values)


def gathered(table: Table, chosen: Values) -> tuple[TimeSeries, list[Note]]:
    if chosen["date"] == chosen["value"]:
        raise InputError(f"{wording.quoted(chosen['date'])} is chosen twice; choose another column to forecast.")
    when, counted = dated(table[chosen["date"]]), chosen["value"] is None
    value = Column("Rows", "number", np.ones(len(table))) if counted else table[chosen["value"]]
    rows, notes = complete_rows([when, value])
    if np.abs(value.data[rows]).max() > LARGEST_DRAWN ** (1 / 3):
        raise InputError(f"{wording.quoted(value.name)} has numbers too large to forecast; correct or rescale them.")
    rows = _without_strays(when, rows, notes)
    calendar = _calendar(when, rows, chosen["period"])
    if calendar.open_days != EVERY_DAY:
        is_open = calendar.is_open(when.data[rows])
        days = [day for day, used in zip(periods.SEASONS["weekday"][1], calendar.open_days, strict=True) if not used]
        code = "closed_days" if is_open.all() else "closed_days_with_rows"
        notes.append(Note.of(code, [when.name], days=days, rows=int((~is_open).sum())))
        rows = rows[is_open]
    summary = "total" if counted else chosen["summary"] or ("total" if adds_up(value) else "mean")
    rows = _in_whole_periods(when, rows, calendar, summary, notes)
    numbers = calendar.numbered(when.data[rows])
    if (old := numbers <= numbers.max() - MOST_PERIODS).any():
        rows, numbers = rows[~old], numbers[~old]
        notes.append(Note.of("old_periods_left_out", rows=int(old.sum()), first=calendar.name(numbers.min())))
    first = int(numbers.min())
    counts, totals = np.bincount(numbers - first), np.bincount(numbers - first, value.data[rows])
    values = np.where(counts, totals / (np.maximum(counts, 1) if summary == "mean" else 1), np.nan)
    if (several := counts.max() > 1) and not counted:
        notes.append(Note.of("rows_gathered", [value.name], noun=calendar.noun, summary=summary, rows=len(rows)))
    if summary == "total" and periods.uneven_weeks(np.unique(when.data[rows]), calendar.unit):
        notes.append(Note.of("uneven_weeks", warning=True))
    # In a list of orders, a period with no rows had none. Among readings, one was missed.
    listing = summary == "total" and (counted or not is_steady(counts[counts > 0]))
    if chosen["empty"] == "zero" or (chosen["empty"] is None and listing):
        unknown = calendar.numbered(when.data[value.gaps & ~when.gaps]) - first
        if len(empty := np.setdiff1d(np.flatnonzero(counts == 0), unknown)):
            values[empty] = 0
            notes.append(_on_periods("periods_as_zero", calendar, first + empty, len(values)))
    if len(unknown := np.flatnonzero(np.isnan(values))):
        notes.append(_on_periods("periods_estimated", calendar, first + unknown, len(values)))
    if counted and np.ptp(counts) == 0:
        raise InputError(f"Every {calendar.noun} has as many rows as the next; choose a Value to forecast.")
    _refuse_unusable(values, value, calendar)
    return TimeSeries(calendar, first, values, summary if several else "", Members(rows, numbers - first)), notes


def _without_strays(when: Column, rows: np.ndarray, notes: list[Note]) -> np.ndarray:
    """A mistyped year, or a 1900 that stands for no date, would stretch the series over decades of nothing."""
    times = when.data[rows]
    moments = np.unique(times)
    if len(moments) < 2 * FEWEST_PERIODS:
        return rows
    few = max(len(moments) // 50, 1)
    low, high = moments[few], moments[-1 - few]
    reach = 1.5 * (high - low)
    if (stray := (times < low - reach) | (times > high + reach)).any():
        example, count = when.text_at(rows[stray.argmax()]), int(stray.sum())
        notes.append(Note.of("stray_dates_left_out", [when.name], warning=True, rows=count, example=example))
    return rows[~stray]


def _calendar(when: Column, rows: np.ndarray, period: str | None) -> Calendar:
    moments, counts = np.unique(when.data[rows], return_counts=True)
    if len(moments) < FEWEST_PERIODS:
        raise InputError(
            f"{wording.quoted(when.name)} has only {wording.count(len(moments), 'different value')}, and a forecast "
            f"needs at least {FEWEST_PERIODS}; choose another column, or add earlier rows."
        )
    if when.kind == "date":
        return calendar_in(period, moments) if period else fitting_calendar(moments, counts)
    if period:
        raise InputError(f"{wording.quoted(when.name)} holds no dates or years; set Period to Automatic.")
    return calendar_in(COUNTED, moments)


def _in_whole_periods(
    when: Column, rows: np.ndarray, calendar: Calendar, summary: str, notes: list[Note]
) -> np.ndarray:
    """A period that the rows cover only in part would look like a sudden fall."""
    numbers = calendar.numbered(when.data[rows])
    used, counts = np.unique(numbers, return_counts=True)
    if len(used) < FEWEST_PERIODS:
        return rows
    early, late = _short_ends(np.unique(when.data[rows]), calendar)
    # The dates do not show that some shops have yet to report, or that a working week lacks its Friday.
    if is_steady(between := counts[1:-1]):
        early = early or counts[0] < (1 - periods.NEGLIGIBLE) * np.median(between[:NEIGHBOURS])
        late = late or counts[-1] < (1 - periods.NEGLIGIBLE) * np.median(between[-NEIGHBOURS:])
    elif summary == "total":
        late = late or counts[-1] < between[-NEIGHBOURS:].min() / 2
    for code, part, at in (("first_period_left_out", early, 0), ("last_period_left_out", late, -1)):
        if part:
            notes.append(Note.of(code, noun=calendar.noun, name=calendar.name(used[at]), rows=int(counts[at])))
    return rows[(numbers >= used[0] + early) & (numbers <= used[-1] - late)]


def _short_ends(moments: np.ndarray, calendar: Calendar) -> tuple[bool, bool]:
    """Whether the first period starts late and the last ends early, beyond the others: a shop shuts every evening."""
    if len(np.unique(calendar.numbered(moments))) == len(moments):
        return False, False
    used, firsts, counts = np.unique(periods.numbered(moments, calendar.unit), return_index=True, return_counts=True)
    heads = moments[firsts] - periods.starts(used, calendar.unit)
    tails = periods.starts(used + 1, calendar.unit) - moments[firsts + counts - 1]
    early, late = periods.part_periods(moments, calendar.unit)
    return early and heads[0] > np.quantile(heads[1:], 0.9), late and tails[-1] > np.quantile(tails[:-1], 0.9)


def _on_periods(code: str, calendar: Calendar, numbers: np.ndarray, total: int) -> Note:
    some, first = wording.count(len(numbers), calendar.noun), calendar.name(numbers[0])
    return Note.of(code, warning=len(numbers) > total / 5, periods=some, count=len(numbers), first=first)


def _refuse_unusable(values: np.ndarray, value: Column, calendar: Calendar) -> None:
    known = values[~np.isnan(values)]
    if len(known) < FEWEST_PERIODS:
        raise InputError(
            f"The rows cover only {wording.count(len(known), calendar.noun)} in full, and a forecast needs at least "
            f"{FEWEST_PERIODS}; choose a shorter period, or add earlier rows."
        )
    if len(known) < len(values) / 2:
        raise InputError(
            f"Most {calendar.noun}s have no value; choose a longer period, count empty periods as zero, or remove "
            "rows with stray dates."
        )
    if np.ptp(known) <= 1e-12 * np.abs(known).max():
        raise InputError(
            f"{wording.quoted(value.name)} is {wording.number(known[0])} in every {calendar.noun}, so there is no "
            "change to forecast; choose another column."
        )
