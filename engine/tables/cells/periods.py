"""Quarters, ISO weeks and dates that are only digits, respelt as ordinary dates."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.cells.remarks import AS_LABELS, Topic
from engine.tables.cells.spellings import distinct_cells, matches, rewritten
from engine.tables.cells.suspects import DATE_NAME, ID_NAME

PROBED_CELLS = 16
FEWEST_TELLING = 10
# Quarters run on if there are so many, and they fill this share of the time from the first to the last.
FEWEST_IN_A_RUN, FULL_RUN = 3, 0.75

QUARTERS = Topic("quarters_as_dates", others=(AS_LABELS,))
WEEKS = Topic("weeks_as_dates", others=(AS_LABELS,))

_YEAR = r"((?:19|20)\d\d)"
_QUARTER = (
    r"(?:[qtk]|qtr|quarter|quartal|trim|trimestre|kv|kvartal|kwartaal|kwartał|кв|квартал|çeyrek|季度?|四半期|분기)\.? ?"
)
_WEEK = r"(?:w|wk|week|kw|cw|woche|sem|semaine|semana|settimana|vecka|uke|uge|viikko|tydzień|неделя)\.? ?"
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
_NTH = r"([1-4]|i{1,3}|iv)(?:\.|st|nd|rd|th|er|e|[eè]me|\.?[º°]|-?й)? ?"
_SHORT_QUARTERS = (r"^q([1-4])(?:[-/ ]| ?')(\d\d)$", r"^([1-4])[qt](\d\d)$", r"^([12]\d)q([1-4])$")
# Each captures the year and the period, in this order or the other.
_QUARTERS = (
    rf"^{_YEAR}[-/ _:.]?{_QUARTER}([1-4])$",
    rf"^{_QUARTER}([1-4])[-/ _.,]{{0,2}}{_YEAR}$",
    rf"^{_NTH}(?:{_QUARTER}|kw\.)[-/ ]?(?:del? |of )?{_YEAR}(?: ?[гr]\.?)?$",
    rf"^{_YEAR}[-/ 年년] ?第?{_NTH}{_QUARTER}$",
    *_SHORT_QUARTERS,
)
_WEEKS = (
    rf"^{_YEAR}[-/ _]?{_WEEK}(\d\d?)(?:-?([1-7]))?$",
    rf"^{_WEEK}(\d\d?)(?:[-/ _,]{{1,2}}| de ){_YEAR}$",
    rf"^{_YEAR}(?:[uv]|-s)(\d\d)$",
    rf"^{_YEAR}[年년] ?第?(\d\d?)[周週주]$",
)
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
_BUDDHIST_DAY = rf"^25[4-7]\d{_MONTH}{_DAY}$"
_COMPACT = f"^ *{_YEAR}{_MONTH}(?:{_DAY}(?:{_HOUR}(?:{_SIXTY}{_SIXTY}?)?)?)? *$|{_BUDDHIST_DAY}"
_TIME_NAME = re.compile(
    r"(?i)time|stamp|month|period|yyyy|hour|zeit|heure|hora|tarih|дата|время|日期|日付|日時|时间|วันที่"
)
_QUARTER_NAME = re.compile(r"(?i)q(?:ua)?r?t(?:er|r|al)|trim|k[vw]art|кварт|çeyrek|季|四半期|분기|fiscal|year")


def periods_as_days(texts: pa.Array) -> tuple[pa.Array, dict[Topic, np.ndarray]]:
    """Each period becomes its first day. `texts` are in lower case."""
    if not matches(texts, PERIOD_SHAPE).any():
        return texts, {}
    # KW is the German for a week, but four to each of several years are Dutch quarters.
    if matches(texts, r"^\d{4}kw0[1-4]$").all() and len(texts) > 4:
        texts = pc.replace_substring(texts, "kw0", "q")
    found = {QUARTERS: matches(texts, "|".join(_QUARTERS)), WEEKS: matches(texts, "|".join(_WEEKS))}
    return rewritten(rewritten(texts, found[QUARTERS], _quarter), found[WEEKS], _week), found


def _numbers(text: str, patterns: tuple[str, ...]) -> list[str]:
    """The year first."""
    parts = next(filter(None, (re.match(pattern, text) for pattern in patterns)))
    return sorted((_ROMAN.get(each, each) for each in parts.groups() if each), key=len, reverse=True)


def _quarter(text: str) -> str:
    year, quarter = _numbers(text, _QUARTERS)
    return f"1 {('jan', 'apr', 'jul', 'oct')[int(quarter) - 1]} {year}"


def _week(text: str) -> str:
    year, week, day, *_ = (*_numbers(text, _WEEKS), "1")
    with suppress(ValueError):
        return date.fromisocalendar(int(year), int(week), int(day)).isoformat()
    return text


def are_compact_dates(name: str, cells: pa.ChunkedArray, first: Sequence[str | None]) -> bool:
    """20240131 is as good a number as a date, so the name must say so, or else the way that months or hours run on."""
    probe = next((text for text in first[:PROBED_CELLS] if text and text[-1].isdigit()), "")
    if probe and not re.match(_COMPACT, probe):
        return False
    named = bool(DATE_NAME.search(name) or _TIME_NAME.search(name))
    if not (probe or named):
        return False
    distinct = pc.utf8_trim(distinct_cells(cells), " ")
    distinct = distinct.filter(pa.array(matches(distinct, r"\d")))
    if not len(distinct) or not matches(distinct, _COMPACT).all() or len(pc.unique(pc.binary_length(distinct))) > 1:
        return False
    if named or ID_NAME.search(name):
        return named
    months = pc.unique(pc.utf8_slice_codeunits(distinct, 0, 6)).to_pylist()
    if matches(distinct, _MONTH_DIGITS).all():
        return len(months) >= FEWEST_TELLING and len({month[:4] for month in months}) > 1
    days = pc.unique(pc.utf8_slice_codeunits(distinct, 6, 8))
    hours = set(pc.unique(pc.utf8_slice_codeunits(distinct, 8, 10)).to_pylist())
    return len(distinct) >= FEWEST_TELLING and len(days) > 1 and (len(months) > 1 or {"23", "00"} <= hours)


def are_serial_dates(name: str, cells: pa.ChunkedArray) -> bool:
    """A spreadsheet's count of days, from 1954 to 2064, under a name that says “date”. Not steps per day."""
    word = DATE_NAME.search(name)
    if not word or word[0].casefold() == "day" or ID_NAME.search(name):
        return False
    serial = matches(cells, r"^[2-5]\d{4}(?:\.\d+)?$")
    return bool(serial.any() and (serial == matches(cells, r"\d")).all())


def only_look_like_quarters(name: str, texts: pa.Array) -> bool:
    """Q1-10 may be a question, and 1q21 a chromosome's band. So the name must say so, or the quarters run on."""
    numbered = pc.utf8_lower(texts.filter(pa.array(matches(texts, r"\d"))))
    short = matches(numbered, "|".join(_SHORT_QUARTERS))
    if not short.any() or matches(numbered, PERIOD_SHAPE)[~short].any():
        return False
    if any(each.search(name) for each in (DATE_NAME, _TIME_NAME, _QUARTER_NAME)):
        return False
    parts = (_numbers(text, _SHORT_QUARTERS) for text in numbered.filter(pa.array(short)).to_pylist())
    quarters = {(int(year) + 50) % 100 * 4 + int(quarter) for year, quarter in parts}
    return len(quarters) < FEWEST_IN_A_RUN or len(quarters) < FULL_RUN * (max(quarters) - min(quarters) + 1)


def are_seasons(texts: pa.Array) -> bool:
    """2009-10 and 2010-11, where the second part is always the next year."""
    spans = texts.filter(pa.array(matches(texts, r"\d")))
    if len(spans) < 2 or not matches(spans, r"^\d{4}[-/–]\d\d$").all():
        return False
    return all((int(span[:4]) + 1) % 100 == int(span[5:]) for span in spans.to_pylist())
