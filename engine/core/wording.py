"""Counts, lists and numbers as they appear in sentences."""

import math
import re
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

LONGEST_QUOTE = 60
USUAL_YEARS, LATEST_YEAR = (1_700, 2_100), 2_200
# Not from the calendar module, whose names follow the computer's language.
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_YEAR_WORD = re.compile(r"(?<![a-z])(?<!per.)(year|yr|jahr|année|año|anno|jaar)(?![a-z])")


def count(number: int, noun: str, plural: str | None = None) -> str:
    """'1 row', '1,200 rows'."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def quoted(text: object) -> str:
    """The user's text on one line, in quotes, cut if long: in the middle, as a survey's headings start alike."""
    line, half = " ".join(str(text).split()), LONGEST_QUOTE // 2
    return f"“{line}”" if len(line) <= LONGEST_QUOTE else f"“{line[:half]}…{line[1 - half :]}”"


def listed(items: Iterable[str], most: int = 6, last: str = "and") -> str:
    """'a, b and c', or 'a, b and 12 more' past `most`."""
    words = list(items)
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return "".join(words) if len(words) < 2 else f"{', '.join(words[:-1])} {last} {words[-1]}"


def names(items: Iterable[object], most: int = 6) -> str:
    return listed(map(quoted, items), most)


def are_years(low: float, high: float, name: str = "") -> bool:
    """Whether a column with this range holds calendar years. One value cannot tell: 2018 may be a time in days."""
    return (USUAL_YEARS[0] <= low <= high <= USUAL_YEARS[1]) or (high <= LATEST_YEAR and names_years(name))


def names_years(name: str) -> bool:
    """As 'year_built' and 'BirthYear' do, but not 'years' or 'cost per year'."""
    return bool(_YEAR_WORD.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def number(value: float, digits: int = 4, year: bool = False) -> str:
    """Rounded for reading: `digits` significant figures, but never fewer than the whole part has.

    A `year` has no comma.
    """
    if math.isnan(value):
        return "–"
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if year and 1_000 <= value <= LATEST_YEAR:
        return f"{value:.{max(digits, 4)}g}"
    if 10 ** (digits - 1) <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{value + 0.0:,.{digits}g}"


def told_apart(values: Sequence[float], name: str = "") -> list[str]:
    """Values of one column, rounded for reading, but never so far that two different ones read the same."""
    years = are_years(min(values, default=0), max(values, default=0), name)
    attempts = ([number(value, digits, years) for value in values] for digits in range(4, 18))
    return next((texts for texts in attempts if len(set(texts)) == len(set(values))), list(map(exact, values)))


def round_step(least: float) -> float:
    """The next of 1, 2, 5, 10, 20..."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least * (1 - 1e-9))


def figure(value: float) -> str:
    """For a column of results: three decimals where that shows the value, so that the column lines up."""
    return f"{value + 0.0:,.3f}" if value == 0 or 0.01 <= abs(value) < 1_000 else number(value, 3)


def year_columns(headings: Sequence[str], rows: Sequence[Sequence[str | float]]) -> list[bool]:
    """Which columns of a table of results hold years. Whole numbers are counts, unless the heading says otherwise."""
    return [
        names_years(heading) or (len(rows) > 1 and all(_may_be_year(row[place]) for row in rows))
        for place, heading in enumerate(headings)
    ]


def _may_be_year(value: str | float) -> bool:
    return isinstance(value, float) and are_years(value, value)


def cell(value: str | float, year: bool = False) -> str:
    """A cell of a table of results."""
    if isinstance(value, str):
        return " ".join(value.split())
    if year and value >= 1_000:
        return number(value, year=True)
    return f"{value:,}" if isinstance(value, int) else figure(value)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 0.01):.{2 if seconds < 1 else 1 if seconds < 10 else 0}f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5_400 else f"{seconds / 3_600:,.1f} h"


def exact(value: float) -> str:
    """The shortest text that reads back as the same number; whole numbers have no '.0'."""
    return repr(float(value) + 0.0).removesuffix(".0")


def date(seconds: float) -> str:
    """Unix seconds as an ISO date, with the time of day only where there is one."""
    try:
        moment = datetime(1970, 1, 1) + timedelta(seconds=seconds)
    except (OverflowError, ValueError):
        return "–"
    return moment.isoformat(sep=" ").removesuffix(" 00:00:00")


def clock(hours: float, seconds: bool) -> str:
    """8.5 is 8:30. Without `seconds` it is rounded to the minute."""
    minutes, rest = divmod(round(hours * 3_600_000) if seconds else round(hours * 60) * 60_000, 60_000)
    return f"{minutes // 60}:{minutes % 60:02}" + f":{rest / 1_000:06.3f}".rstrip("0").rstrip(".") * seconds


def chance(share: float) -> str:
    """With a decimal near either end, where 0.6% and 1.4% are very different risks."""
    if 0.0995 <= share <= 0.9005 or share in (0, 1):
        return f"{share:.0%}"
    return "under 0.1%" if share < 0.0005 else "over 99.9%" if share >= 0.9995 else f"{share:.1%}"


def percent(share: float) -> str:
    """A share that is not all or nothing never reads as 100% or 0%."""
    if 0 < share < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"
