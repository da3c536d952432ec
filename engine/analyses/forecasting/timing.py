"""When each row happened, and the regular periods that suit those moments."""

import re
from dataclasses import dataclass

import numpy as np

from engine.core import wording
from engine.core.charts import DAY
from engine.core.errors import InputError
from engine.explore import periods
from engine.tables.column import Column
from engine.tables.kinds import convert
from engine.validation.row_keys import names_periods

# The period of numbers that only count, as 1, 2, 3 do.
COUNTED = "period"
# Enough periods to see a season twice, where the rows have no rhythm of their own.
ENOUGH = 24
EVERY_DAY = (True,) * 7
_IN_A_YEAR = {"quarter": 4, "month": 12, "week": 52}
_LABEL = re.compile(r"(?i)(\d{4})[-/. ]?([QMW]?)(\d\d?)")
_DIGITS = re.compile(r"((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)?")


@dataclass(frozen=True)
class Calendar:
    """Numbers periods consecutively. Each is `stride` units long, from `offset`. Days count only if `open_days`."""

    unit: str
    stride: int = 1
    offset: int = 0
    open_days: tuple[bool, ...] = EVERY_DAY

    @property
    def noun(self) -> str:
        if self.open_days != EVERY_DAY:
            return "working day"
        return (
            self.unit if self.stride == 1 else "period" if self.unit == COUNTED else f"{self.stride}-{self.unit} period"
        )

    @property
    def seasons(self) -> tuple[int, ...]:
        """The lengths after which a pattern may come round, the most usual first."""
        lengths = {"hour": (24, 168), "day": (sum(self.open_days),)}.get(self.unit, (_IN_A_YEAR.get(self.unit, 1),))
        return tuple(each // self.stride for each in lengths if each > self.stride and each % self.stride == 0)

    @property
    def year(self) -> float:
        """How many days or weeks a year has, or 0 for other periods."""
        share = sum(self.open_days) / 7 / self.stride
        return periods.PERIODS["year"] / periods.PERIODS[self.unit] * share if self.unit in ("day", "week") else 0

    def is_open(self, moments: np.ndarray) -> np.ndarray:
        return np.array(self.open_days)[periods.numbered(moments, "day") % 7]

    def numbered(self, moments: np.ndarray) -> np.ndarray:
        units = moments.astype(np.int64) if self.unit == COUNTED else periods.numbered(moments, self.unit)
        if self.open_days != EVERY_DAY:
            return units // 7 * sum(self.open_days) + np.cumsum(self.open_days)[units % 7] - 1
        return (units - self.offset) // self.stride

    def starts(self, numbers: np.ndarray) -> np.ndarray:
        units = numbers * self.stride + self.offset
        if self.open_days != EVERY_DAY:
            weeks, places = np.divmod(numbers, sum(self.open_days))
            units = 7 * weeks + np.flatnonzero(self.open_days)[places]
        return units.astype(float) if self.unit == COUNTED else periods.starts(units, self.unit)

    def name(self, number: int) -> str:
        start = float(self.starts(np.array([number]))[0])
        if self.unit == COUNTED:
            return wording.exact(start)
        name = periods.period_name(start, self.unit)
        return f"{name} 00:00"[:16] if self.unit == "hour" else name


def tells_time(column: Column) -> bool:
    return column.continuous or names_periods(column)


def dated(column: Column) -> Column:
    """As dates, unless it holds whole numbers that only count."""
    if column.kind == "date" or column.gap_count == len(column):
        return column
    if not column.continuous:
        starts = np.array([*map(_start_of_label, column.levels), np.nan])
        if np.isnan(starts[:-1]).any():
            return convert(column, "date")[0]
        return Column(column.name, "date", starts[column.data])
    distinct = np.unique(column.data[~column.gaps])
    if wording.are_years(distinct[0], distinct[-1], column.name) and distinct[0] >= 1_000:
        starts = _of_years(distinct)
    elif (distinct % 1).any() or np.abs(distinct).max() > 1e15:
        raise InputError(
            f"{wording.quoted(column.name)} holds neither dates, years nor whole numbers; choose another column."
        )
    elif all(_DIGITS.fullmatch(wording.exact(each)) for each in distinct):
        texts = map(wording.exact, distinct)
        starts = np.array([_month(int(each[:4]), int(each[4:6])) + (int(each[6:] or 1) - 1) * DAY for each in texts])
    else:
        return column
    return Column(column.name, "date", np.append(starts, np.nan)[np.searchsorted(distinct, column.data)])


def _month(year: int, month: int) -> float:
    return float(periods.starts(np.array((year - 1970) * 12 + month - 1), "month"))


def _start_of_label(label: str) -> float:
    """Of 2021-03, 2021 Q1 or 2021-W09."""
    if not (parts := _LABEL.fullmatch(label)):
        return np.nan
    year, letter, place = int(parts[1]), parts[2].upper(), int(parts[3])
    if not 1 <= place <= {"Q": 4, "W": 53}.get(letter, 12):
        return np.nan
    if letter == "W":  # the first week is the one with 4 January in it
        return _month(year, 1) + (3 + 7 * (place - 1)) * DAY
    return _month(year, 3 * place - 2 if letter == "Q" else place)


def _of_years(years: np.ndarray) -> np.ndarray:
    """1949.083 is February, though a twelfth of the year ends in January."""
    months = (years - 1970) * 12
    if np.abs(months - months.round()).max() < 0.07:
        return periods.starts(months.round().astype(np.int64), "month")
    return np.round((years - 1970) * periods.PERIODS["year"] / DAY) * DAY


def is_steady(counts: np.ndarray) -> bool:
    """Whether periods have a set number of rows, as readings do and a list of orders does not."""
    return bool(np.bincount(counts).max() >= 0.8 * len(counts))


def calendar_in(unit: str, moments: np.ndarray) -> Calendar:
    """For distinct `moments` in order. It skips weekdays that have next to no rows, and follows any even stride."""
    used = np.unique(Calendar(unit).numbered(moments))
    if unit == "day" and used[-1] - used[0] >= 11:
        counts = np.bincount(used % 7, minlength=7)
        if 2 <= (is_open := counts > counts.max() / 10).sum() < 7 and np.median(counts[is_open]) >= 2:
            return Calendar(unit, open_days=tuple(is_open.tolist()))
    stride = int(np.gcd.reduce(np.diff(used))) if len(used) == len(moments) > 3 else 1
    return Calendar(unit, stride, int(used[0] % stride))


def fitting_calendar(moments: np.ndarray, rows: np.ndarray) -> Calendar:
    """The rows' own rhythm if they have one, or else months, weeks or days. Each moment has so many `rows`."""
    filled: list[tuple[Calendar, int]] = []
    for unit in reversed(periods.PERIODS):
        calendar = calendar_in(unit, moments)
        used, places = np.unique(calendar.numbered(moments), return_inverse=True)
        span = int(used[-1] - used[0] + 1)
        if len(used) > 1 and np.mean(np.diff(used) == 1) >= 0.6 and len(used) >= span / 2:
            counts = np.bincount(places, rows).astype(int)
            finest = len(used) >= 0.9 * len(moments) or unit == "hour"
            if finest and is_steady(counts):
                return calendar
            filled.append((calendar, span))
        if len(used) == len(moments):
            break
    enough = [each for each, span in filled if span >= ENOUGH and each.unit not in ("year", "quarter")]
    return enough[0] if enough else filled[-1][0] if filled else Calendar(periods.fitting_period(moments, ENOUGH))
