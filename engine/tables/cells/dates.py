"""Dates and times in their usual spellings, with one order of day and month for a whole column."""

import re
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.cells.digits import with_plain_digits
from engine.tables.cells.month_names import ENGLISH_MONTHS, in_english
from engine.tables.cells.periods import FROM_DIGITS, PERIOD_SHAPE, periods_as_days
from engine.tables.cells.remarks import AS_LABELS, Other, Remark, Topic
from engine.tables.cells.spellings import Spellings, blanked, mask, matches, pieces
from engine.tables.column import DAY

FIRST_SHORT_YEAR = 1950
FIRST_SHORT_BIRTH_YEAR = 1930
SERIAL_OF_1970 = 25_569
BUDDHIST_LEAD = 543

DAY_FIRST = Other("Read day first", {"kind": "date", "day_first": True})
MONTH_FIRST = Other("Read month first", {"kind": "date", "day_first": False})
GUESSES = {
    True: Topic("guessed_day_first", warning=True, others=(MONTH_FIRST,)),
    False: Topic("guessed_month_first", warning=True, others=(DAY_FIRST,)),
}
_SERIALS = Topic("serial_dates", others=(Other("Read as numbers", {"kind": "number"}),))
_BIRTH = re.compile(r"(?i)birth|(?<![a-z])(?:dob|born)(?![a-z])|geburt|naissance|nacimiento")
_BUDDHIST = Topic("buddhist_years", others=(AS_LABELS,))
_HIJRI = Topic("hijri_years", warning=True, others=(AS_LABELS,))
_ZONES = Topic("offsets_to_utc")
_ZONE_NAMES = Topic("time_zones_ignored")

_MONTH_WORDS = pa.array(list(ENGLISH_MONTHS))
_MONTH_NUMBERS = np.array([*ENGLISH_MONTHS.values(), 0])

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
_WORD = f"(?:{'|'.join(ENGLISH_MONTHS)})"
_BETWEEN = r"(?:st|nd|rd|th)?(?: of |[-/.,年月년월] ?|\., | +)"
_TIME = (
    r"(?:t|,? +(?:at |- )?|_)(?P<hour>\d\d?)"
    r"(?:[:.h](?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:[.,]\d+)?))?|(?P<bare> ?[ap]m))"
    r" ?(?P<half>[ap]\.? ?m\.?)? ?(?:z|utc|gmt|(?P<zone>[ecmp][sd]t|[cew]es?t|[bij]st|ae[sd]t))?"
    r" ?(?:(?P<east>[-+]\d\d?):?(?P<east_minute>\d\d)?)?"
)
_DATE = (
    rf"^{_WEEKDAY}(?P<a>\d{{1,4}}|{_WORD})(?P<between>{_BETWEEN})(?:(?P<b>\d\d?|{_WORD}){_BETWEEN})?(?P<c>\d{{1,4}})"
    rf"[日月일월.]?(?:{_TIME})?$"
)
# Other spellings, and how each is rewritten for the pattern above.
_REWRITES = {
    rf"^(\d\d?)({_WORD})(\d\d|\d{{4}})(?:[: ](\d\d:.*))?$": r"\1 \2 \3 \4",
    rf"^{_WEEKDAY}({_WORD}) +(\d\d?) (\d\d:\d\d:\d\d(?: \S+)?) (\d{{4}})$": r"\1 \2 \4 \3",
    r"^(\d{4})(\d\d)(\d\d)t(\d\d):?(\d\d):?(\d\d)(z?)$": r"\1-\2-\3 \4:\5:\6",
    r"^((?:19|20)\d\d) ?m(0[1-9]|1[0-2])$": r"\1-\2",
    rf"^((?:19|20)\d\d)[- ]({_WORD})$": r"\2 \1",
    rf"^(\d{{4}}) (\d\d?) ({_WORD})$": r"\2 \3 \1",
    r"^(.{6,} \d\d:\d\d:\d\d):(\d{3})$": r"\1.\2",
}
_SHAPE = "|".join([_DATE, *_REWRITES, PERIOD_SHAPE])
_ISO = r"^(?:1[5-9]|2[0-3])\d\d-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?Z?)?$"


@dataclass(frozen=True, eq=False)
class Dates:
    """Unix seconds for each spelling, NaN where it is no date. `two_orders` if cells disagree on the order."""

    values: np.ndarray
    day_first: bool = True
    shows_order: bool = False
    ambiguous: bool = False
    two_orders: bool = False
    months_only: bool = False
    remarks: list[Remark] = field(default_factory=list)
    first_year: int = FIRST_SHORT_YEAR


def parse_dates(
    spellings: Spellings,
    usual_order: bool | None = None,
    from_digits: bool = False,
    firm: bool = False,
    first_year: int | None = None,
) -> Dates:
    """`usual_order` says whether the day is first where no cell does, or always if `firm`.

    `from_digits` accepts 20240131, 2024 and a spreadsheet's 45321. Two-digit years start at `first_year`.
    """
    first_year = first_year or (FIRST_SHORT_BIRTH_YEAR if _BIRTH.search(spellings.name) else FIRST_SHORT_YEAR)
    iso = _read_iso(spellings.texts)
    if iso is not None:
        return Dates(iso, usual_order is not False, first_year=first_year)
    texts, periods = periods_as_days(_plain(spellings.texts)[0])
    for pattern, rewritten in (_REWRITES | (FROM_DIGITS if from_digits else {})).items():
        if matches(texts, pattern).any():
            texts = pc.utf8_rtrim(pc.replace_substring_regex(texts, pattern, rewritten), " ")
    parts = _Parts(pieces(texts, _DATE))
    clock = _clock(parts)
    years = np.maximum(parts.number("a"), parts.number("c"))
    buddhist, hijri = (years >= 2_400) & (years < 2_700), (years >= 1_340) & (years < 1_460)
    buddhist &= 2 * buddhist.sum() > np.count_nonzero(years)
    by_order = {each: _days(parts, each, first_year, BUDDHIST_LEAD * buddhist) * DAY + clock for each in (True, False)}
    fits = {day_first: ~np.isnan(read) for day_first, read in by_order.items()}
    only = {day_first: spellings.rows(fits[day_first] & ~fits[not day_first]) for day_first in fits}
    either = fits[True] & fits[False] & (by_order[True] != by_order[False])
    shows_order = only[True] != only[False] and not firm
    if shows_order:
        day_first = only[True] > only[False]
    else:
        day_first = _likelier_order(parts, either) if usual_order is None else usual_order
    read, ambiguous = fits[day_first], not shows_order and not firm and bool(either.any())
    remarks = [
        *spellings.remark(GUESSES[day_first], either & ambiguous),
        *spellings.remark(_short_years(first_year), read & (parts.digits("a") < 4) & (parts.digits("c") == 2)),
        *(remark for topic, which in periods.items() for remark in spellings.remark(topic, which & read)),
        *spellings.remark(_BUDDHIST, read & buddhist),
        *spellings.remark(_HIJRI, read & hijri & (hijri.sum() == np.count_nonzero(years))),
        *spellings.remark(_ZONES, read & (_offsets(parts) != 0)),
        *spellings.remark(_ZONE_NAMES, read & parts.has("zone")),
    ]
    months_only = not parts.has("b")[read].any()
    values = by_order[day_first]
    if from_digits and (serial := matches(texts, r"^[1-6]\d{4}(?:\.\d+)?$")).any():
        days = blanked(texts, ~serial).cast(pa.float64()).to_numpy(zero_copy_only=False)
        values = np.where(serial, np.round((days - SERIAL_OF_1970) * DAY), values)
        remarks += spellings.remark(_SERIALS, serial)
    two_orders = bool(only[not day_first]) if firm else all(only.values())
    return Dates(values, day_first, shows_order, ambiguous, two_orders, months_only, remarks, first_year)


def look_like_dates(texts: pa.Array) -> np.ndarray:
    return _plain(texts)[1]


def _plain(texts: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """In English, lower case and the digits 0 to 9; and which then have the shape of a date."""
    texts = pc.replace_substring(pc.replace_substring(with_plain_digits(texts), "\u202f", " "), "\u00a0", " ")
    texts = pc.utf8_lower(texts)
    shaped = matches(texts, _SHAPE)
    english = texts if shaped.all() else in_english(texts, ~shaped)
    return english, shaped if english is texts else matches(english, _SHAPE)


@cache
def _short_years(first: int) -> Topic:
    others = tuple(
        Other(f"Read as {year} to {year + 99}", {"first_year": year})
        for year in (FIRST_SHORT_BIRTH_YEAR, 1900, FIRST_SHORT_YEAR)
        if year != first
    )
    return Topic("two_digit_years", others=others, params=(("first", first), ("last", first + 99)))


def _read_iso(texts: pa.Array) -> np.ndarray | None:
    iso = matches(texts, _ISO)
    if not iso.any() or matches(texts.filter(pa.array(~iso)), r"\d").any():
        return None
    try:
        moments = pc.utf8_rtrim(blanked(texts, ~iso), "Z").cast(pa.timestamp("us"))
    except pa.ArrowInvalid:
        return None
    return np.where(iso, moments.cast(pa.int64()).fill_null(0).to_numpy() / 1e6, np.nan)


class _Parts:
    """The named pieces of each date, as numpy arrays."""

    def __init__(self, texts: dict[str, pa.Array]) -> None:
        self._texts = texts

    def has(self, name: str, pattern: str = ".") -> np.ndarray:
        return matches(self._texts[name], pattern)

    def digits(self, name: str) -> np.ndarray:
        texts = self._texts[name]
        return pc.binary_length(texts).to_numpy() * mask(pc.ascii_is_decimal(texts))

    def number(self, name: str) -> np.ndarray:
        """Zero where the piece is absent or a word."""
        texts = pc.replace_substring(blanked(self._texts[name], ~self.has(name, r"\d")), ",", ".")
        return texts.cast(pa.float64()).fill_null(0).to_numpy()

    def month(self, name: str) -> np.ndarray:
        """Zero where the piece is no month's name."""
        return _MONTH_NUMBERS[pc.index_in(self._texts[name], value_set=_MONTH_WORDS).fill_null(-1).to_numpy()]


def _days(parts: _Parts, day_first: bool, first_year: int, lead: np.ndarray) -> np.ndarray:
    """Days since 1970, or NaN where the pieces name no real day. Another calendar's years `lead` ours."""
    a, b, c = (parts.number(name) for name in "abc")
    a_month, b_month, c_digits = parts.month("a"), parts.month("b"), parts.digits("c")
    year_first, no_day = parts.digits("a") == 4, ~parts.has("b")
    month_first = (a_month > 0) | no_day | ((b_month == 0) & (not day_first))
    year = np.where(c_digits == 2, first_year + (c - first_year) % 100, c * (c_digits == 4))
    year = np.where(year_first, a, year) - lead
    month = np.select([year_first & no_day, year_first | ~month_first], [c, b + b_month], a + a_month)
    day = np.select([no_day, year_first, month_first], [1, c, b], a)

    dotted = parts.has("between", r"^\.$")
    version = dotted & ~year_first & (c_digits == 2) & (b_month == 0) & (parts.digits("b") < 2)
    # 2024.05, 3/12 and 2024-5 are likelier a number, a score and a code than months.
    named = (a_month > 0) & ((c_digits == 4) | ((c_digits == 2) & parts.has("between", "^[-/]$")))
    counted = ~dotted & ~parts.has("between", "[ ,]") & (c_digits == np.where(year_first, 2, 4))
    counted |= parts.has("between", "[年년]")
    sound = ~version & (~no_day | named | (counted & (year >= 1800) & (year < 2200)))
    sound &= (year >= 1000) & (month >= 1) & (month <= 12) & (day >= 1)
    months = np.where(sound, (year - 1970) * 12 + month - 1, 0).astype(np.int64)
    start, following = ((months + step).view("datetime64[M]").astype("datetime64[D]").view(np.int64) for step in (0, 1))
    return np.where(sound & (day <= following - start), start + day - 1, np.nan)


def _clock(parts: _Parts) -> np.ndarray:
    """Seconds since midnight in UTC, or NaN for a time that no clock shows."""
    hour, minute, second = (parts.number(name) for name in ("hour", "minute", "second"))
    twelve_hours = parts.has("half") | parts.has("bare")
    afternoon = parts.has("half", "p") | parts.has("bare", "p")
    hour = np.where(twelve_hours & (hour <= 12), hour % 12 + 12 * afternoon, hour)
    seconds = hour * 3600 + minute * 60 + second
    return np.where((seconds <= DAY) & (minute < 60) & (second < 61), seconds - _offsets(parts), np.nan)


def _offsets(parts: _Parts) -> np.ndarray:
    size = np.abs(parts.number("east")) * 3600 + parts.number("east_minute") * 60
    return np.where(parts.has("east", "-"), -size, size)


def _likelier_order(parts: _Parts, either: np.ndarray) -> bool:
    """Day first, except for the first of each month written 2/1/2024, 3/1/2024 over several years."""
    return not ((parts.number("b")[either] == 1).all() and len(np.unique(parts.number("c")[either])) > 1)
