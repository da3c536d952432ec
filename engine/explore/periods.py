"""Moments gathered into days, weeks, months and the like, and into the seasons that come round again."""

import numpy as np

from engine.core import wording
from engine.core.charts import DAY
from engine.core.wording import MONTHS, WEEKDAYS

# Their usual lengths in seconds.
PERIODS = {
    "hour": 3_600,
    "day": DAY,
    "week": 7 * DAY,
    "month": 30.44 * DAY,
    "quarter": 91.31 * DAY,
    "year": 365.25 * DAY,
}
MONDAY = 4 * DAY
MOST_GROUPS = 60
# A period that lacks less than this share of its length counts as whole.
NEGLIGIBLE = 0.05

_MONTHS = {"month": 1, "quarter": 3, "year": 12}
# Each with the period that it goes round in.
SEASONS = {
    "month_of_year": ("month", tuple(name[:3] for name in MONTHS)),
    "weekday": ("day", tuple(name[:3] for name in WEEKDAYS)),
    "hour_of_day": ("hour", tuple(map(str, range(24)))),
}


def numbered(seconds: np.ndarray, period: str) -> np.ndarray:
    """The periods, as consecutive whole numbers. Weeks start on Monday."""
    if period in _MONTHS:
        moments = np.floor(seconds).astype(np.int64).astype("datetime64[s]")
        return moments.astype("datetime64[M]").astype(np.int64) // _MONTHS[period]
    return np.floor((seconds - MONDAY) / PERIODS[period]).astype(np.int64)


def starts(numbers: np.ndarray, period: str) -> np.ndarray:
    if period in _MONTHS:
        return (numbers * _MONTHS[period]).astype("datetime64[M]").astype("datetime64[s]").astype(float)
    return numbers * float(PERIODS[period]) + MONDAY


def period_name(start: float, period: str) -> str:
    text = wording.date(start)
    names = {"year": text[:4], "quarter": f"{text[:4]} Q{(int(text[5:7]) + 2) // 3}", "month": text[:7]}
    return names.get(period, text[:16])


def fitting_period(moments: np.ndarray, most: int) -> str:
    """The finest that gives at most so many. One finer than the distinct `moments` would mostly be empty."""
    extent = moments[-1] - moments[0]
    least = max(extent / most, extent / len(moments) * 0.9, 1 if (moments % DAY).any() else DAY)
    return next((name for name, length in PERIODS.items() if length >= least), "year")


def period_groups(seconds: np.ndarray, most: int = MOST_GROUPS) -> tuple[np.ndarray, list[str]]:
    """Each moment's place among the periods that have any, and their names."""
    period = fitting_period(np.unique(seconds), most)
    used, places = np.unique(numbered(seconds, period), return_inverse=True)
    return places, [period_name(start, period) for start in starts(used, period).tolist()]


def part_periods(moments: np.ndarray, period: str) -> tuple[bool, bool]:
    """Whether the distinct `moments` cover only part of their first period, and of their last.

    Rows that come once a month, or on working days, leave such a stretch at the end of a whole period too.
    """
    first, last = numbered(moments[[0, -1]], period)
    if first == last:
        return False, False
    step = np.quantile(np.diff(moments), 0.95, method="higher")
    allowed = max(1.5 * step, NEGLIGIBLE * PERIODS[period])
    begun, ended = starts(np.array([first, last + 1]), period)
    return bool(moments[0] - begun > max(allowed - step / 2, step * 0.99)), bool(ended - moments[-1] > allowed)


def uneven_weeks(moments: np.ndarray, period: str) -> bool:
    """Whether the distinct `moments` come once a week, so that one month's total has four of them and the next five."""
    return period == "month" and len(moments) > 5 and bool(np.median(np.diff(moments)) == PERIODS["week"])
