"""Where an axis has ticks, and what they say."""

import itertools
import math
from datetime import datetime, timedelta

from engine.core.charts import DAY, Axis
from engine.core.wording import round_step

Tick = tuple[float, str]

EPOCH = datetime(1970, 1, 1)
EARLIEST = (datetime(1, 1, 2) - EPOCH).total_seconds()
LATEST = (datetime(9999, 12, 31) - EPOCH).total_seconds()
MINUTE, HOUR, MONTH = 60, 3600, 2_629_746
CLOCK_STEPS = (
    *(1, 2, 5, 10, 15, 30),
    *(MINUTE * count for count in (1, 2, 5, 10, 15, 30)),
    *(HOUR * count for count in (1, 2, 3, 6, 12)),
    *(DAY * count for count in (1, 2, 4, 7, 14)),
)
# Not the system's names, which would be the only words in another language.
MONTH_NAMES = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def ticks(axis: Axis, low: float, high: float, most: int) -> list[Tick]:
    """Round values from `low` to `high`, at most about `most` steps apart. A category axis gives all in view."""
    if axis.kind == "hidden" or not low < high or not math.isfinite(high - low):
        return []
    if axis.kind == "category":
        return [
            (at, axis.ticks[at]) for at in range(max(math.ceil(low), 0), min(math.floor(high) + 1, len(axis.ticks)))
        ]
    if axis.kind == "date":
        return _dates(max(low, EARLIEST), min(high, LATEST), most)
    if axis.log and high / low >= 8:
        return _powers(max(low, 1) if axis.kind == "whole" else low, high, most)
    return _numbers(low, high, most, whole=axis.kind == "whole")


def _multiples(step: float, low: float, high: float) -> list[float]:
    return [index * step for index in range(math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6) + 1)]


def _numbers(low: float, high: float, most: int, whole: bool) -> list[Tick]:
    step = max(round_step((high - low) / most), 1 if whole else 0)
    values = _multiples(step, low, high)
    last_figure = math.floor(math.log10(step) + 1e-9)
    largest = max(abs(low), abs(high))
    if largest >= 1e15 or largest < 1e-6:
        figures = max(math.floor(math.log10(largest)) - last_figure, 0)
        return [(value, f"{value:.{figures}e}" if value else "0") for value in values]
    like_years = step >= 1 and low >= 1800 and high <= 2100
    pattern = f"{'' if like_years else ','}.{max(-last_figure, 0)}f"
    return [(value, format(value, pattern)) for value in values]


def _powers(low: float, high: float, most: int) -> list[Tick]:
    first, last = math.floor(math.log10(low)), math.ceil(math.log10(high))
    decades = math.log10(high) - math.log10(low)
    factors = (1, 2, 5) if decades * 3 <= most else (1, 3) if decades * 2 <= most else (1,)
    stride = max(math.ceil(decades / most), 1)
    plain = first >= -7 and last <= 12
    found = []
    for power, factor in itertools.product(range(first, last + 1), factors):
        value = factor * 10.0**power
        if power % stride == 0 and low * (1 - 1e-9) <= value <= high * (1 + 1e-9):
            found.append((value, f"{value:,.{max(-power, 0)}f}" if plain else f"{factor}e{power}"))
    return found


def _dates(low: float, high: float, most: int) -> list[Tick]:
    if low >= high:
        return []
    least = (high - low) / most
    step = next((step for step in CLOCK_STEPS if step >= least), None)
    if step is None:
        return _months(low, high, least / MONTH)
    length = len("2000-01-01" if step >= DAY else "2000-01-01 00:00" if step >= MINUTE else "2000-01-01 00:00:00")
    return [(at, (EPOCH + timedelta(seconds=at)).isoformat(" ")[:length]) for at in _multiples(step, low, high)]


def _months(low: float, high: float, least: float) -> list[Tick]:
    step = next((step for step in (1, 2, 3, 6, 12) if step >= least), None) or 12 * round(round_step(least / 12))
    first, last = (EPOCH + timedelta(seconds=end) for end in (low, high))
    found = []
    for months in _multiples(step, first.year * 12 + first.month - 1, last.year * 12 + last.month - 1):
        year, month = divmod(int(months), 12)
        at = (datetime(year, month + 1, 1) - EPOCH).total_seconds()
        if at >= low:
            found.append((at, str(year) if step >= 12 else f"{MONTH_NAMES[month]} {year}"))
    return found
