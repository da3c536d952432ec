"""Quarters, ISO weeks and dates that are only digits, respelt as ordinary dates."""

import re
from contextlib import suppress
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.cells.remarks import AS_LABELS, Topic
from engine.tables.cells.spellings import matches, rewritten
from engine.tables.cells.suspects import DATE_NAME, ID_NAME

PROBED_CELLS = 16
FEWEST_TELLING = 10

QUARTERS = Topic("quarters_as_dates", others=(AS_LABELS,))
WEEKS = Topic("weeks_as_dates", others=(AS_LABELS,))

_YEAR = r"((?:19|20)\d\d)"
_QUARTER = r"(?:[qtk]|qtr|quarter|quartal|trim|trimestre|kv|kvartal|kwartaal)\.? ?"
_WEEK = r"(?:w|wk|week|kw|cw|woche|semaine|semana|vecka|uke|uge)\.? ?"
# Each captures the year and the period, in this order or the other.
_QUARTERS = (
    rf"^{_YEAR}[-/ _:.]?{_QUARTER}([1-4])$",
    rf"^{_QUARTER}([1-4])[-/ _.,]{{0,2}}{_YEAR}$",
    rf"^([1-4])(?:\.|st|nd|rd|th|er|e|º)? ?{_QUARTER}[-/ ]?{_YEAR}$",
    r"^q([1-4])(?:[-/ ]| ?')(\d\d)$",
    r"^([1-4])q(\d\d)$",
)
_WEEKS = (rf"^{_YEAR}[-/ _]?{_WEEK}(\d\d?)(?:-([1-7]))?$", rf"^{_WEEK}(\d\d?)[-/ _,]{{1,2}}{_YEAR}$")
PERIOD_SHAPE = "|".join((*_QUARTERS, *_WEEKS))

_MONTH, _DAY = "(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])"
_HOUR, _SIXTY = r"([01]\d|2[0-4])", r"([0-5]\d)"
_MONTH_DIGITS = f"^{_YEAR}{_MONTH}$"
FROM_DIGITS = {
    r"^([12]\d{3})(\d\d)(\d\d)$": r"\1-\2-\3",
    f"^{_YEAR}{_MONTH}{_DAY}{_HOUR}$": r"\1-\2-\3 \4:00",
    f"^{_YEAR}{_MONTH}{_DAY}{_HOUR}{_SIXTY}$": r"\1-\2-\3 \4:\5",
    f"^{_YEAR}{_MONTH}{_DAY}{_HOUR}{_SIXTY}{_SIXTY}$": r"\1-\2-\3 \4:\5:\6",
    _MONTH_DIGITS: r"\1-\2",
    r"^([12]\d{3})$": r"\1-01-01",
}
_COMPACT = f"^ *{_YEAR}{_MONTH}(?:{_DAY}(?:{_HOUR}(?:{_SIXTY}{_SIXTY}?)?)?)? *$"
_TIME_NAME = re.compile(r"(?i)time|stamp|month|period|yyyy")


def periods_as_days(texts: pa.Array) -> tuple[pa.Array, dict[Topic, np.ndarray]]:
    """Each period becomes its first day. `texts` are in lower case."""
    if not matches(texts, PERIOD_SHAPE).any():
        return texts, {}
    found = {QUARTERS: matches(texts, "|".join(_QUARTERS)), WEEKS: matches(texts, "|".join(_WEEKS))}
    return rewritten(rewritten(texts, found[QUARTERS], _quarter), found[WEEKS], _week), found


def _numbers(text: str, patterns: tuple[str, ...]) -> list[str]:
    """The year first."""
    parts = next(filter(None, (re.match(pattern, text) for pattern in patterns)))
    return sorted(filter(None, parts.groups()), key=len, reverse=True)


def _quarter(text: str) -> str:
    year, quarter = _numbers(text, _QUARTERS)
    return f"1 {('jan', 'apr', 'jul', 'oct')[int(quarter) - 1]} {year}"


def _week(text: str) -> str:
    year, week, day, *_ = (*_numbers(text, _WEEKS), "1")
    with suppress(ValueError):
        return date.fromisocalendar(int(year), int(week), int(day)).isoformat()
    return text


def are_compact_dates(name: str, cells: pa.ChunkedArray) -> bool:
    """20240131 is as good a number as a date, so the name must say so, or else the way that the months run on."""
    probe = [text for text in cells.slice(0, PROBED_CELLS).to_pylist() if text and re.search(r"\d", text)]
    named = bool(DATE_NAME.search(name) or _TIME_NAME.search(name))
    if not (probe or named) or not all(re.match(_COMPACT, text) for text in probe):
        return False
    distinct = pc.utf8_trim(pc.unique(cells).drop_null(), " ")
    distinct = distinct.filter(pa.array(matches(distinct, r"\d")))
    if not len(distinct) or not matches(distinct, _COMPACT).all() or len(pc.unique(pc.binary_length(distinct))) > 1:
        return False
    if named or ID_NAME.search(name):
        return named
    months = pc.unique(pc.utf8_slice_codeunits(distinct, 0, 6)).to_pylist()
    if matches(distinct, _MONTH_DIGITS).all():
        return len(months) >= FEWEST_TELLING and len({month[:4] for month in months}) > 1
    days = pc.unique(pc.utf8_slice_codeunits(distinct, 6, 8))
    return len(distinct) >= FEWEST_TELLING and len(months) > 1 and len(days) > 1


def are_serial_dates(name: str, cells: pa.ChunkedArray) -> bool:
    """A spreadsheet's count of days, from 1954 to 2064, under a name that says “date”. Not steps per day."""
    word = DATE_NAME.search(name)
    if not word or word[0].casefold() == "day" or ID_NAME.search(name):
        return False
    serial = matches(cells, r"^[2-5]\d{4}(?:\.\d+)?$")
    return bool(serial.any() and (serial == matches(cells, r"\d")).all())


def are_seasons(texts: pa.Array) -> bool:
    """2009-10 and 2010-11, where the second part is always the next year."""
    spans = texts.filter(pa.array(matches(texts, r"\d")))
    if len(spans) < 2 or not matches(spans, r"^\d{4}[-/–]\d\d$").all():
        return False
    return all((int(span[:4]) + 1) % 100 == int(span[5:]) for span in spans.to_pylist())
