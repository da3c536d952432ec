"""Times of day and durations, as a number of hours."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.cells.remarks import AS_LABELS, Topic
from engine.tables.cells.spellings import matches, pieces
from engine.tables.cells.units import conversion

HOURS = Topic("times_as_hours", others=(AS_LABELS,))
_MINUTES = Topic("minutes_beside_hours", others=(AS_LABELS,))
_WORDED = Topic("durations_as_hours", others=(AS_LABELS,))

_CLOCK = (
    r"(?i)^(?P<minus>-?)(?:(?P<days>\d+) days?,? \+?)?(?P<hour>\d{1,4}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?"
    r"(?P<part>[.,]\d+)?[ \x{202f}]?(?P<half>[ap]\.?m\.?)?$"
)
_WITHOUT_COLON = r"(?i)^(1[0-2]|0?[1-9])(?:\.([0-5]\d))? ?([ap]\.?m\.?)$"
_PART = r"\d+(?:[.,]\d+)? ?[^\d\s.,:/'-]{1,9}\.?"
# Only hours are followed by bare minutes: 2d10 and 2021U05 are codes.
_IN_PARTS = (
    rf"^-?(?:{_PART},? ?(?:and )?)+{_PART}$|^-?\d{{1,3}} ?(?i:h|hrs?|u|std\.?) ?[0-5]\d$"
    r"|^-?P(?:\d+D)?T(?:[\d.]+[HMS])+$"
)
_HALF_YEAR = r"^[12]H\d\d$"
CLOCK_SHAPE = f"(?:{_CLOCK})|(?:{_WITHOUT_COLON})|{_IN_PARTS}"
_LETTERS = {
    word: unit
    for unit, words in {
        "weeks": "w",
        "h": "u t tim godz sa saat jam giờ ч час год 時間 小时 小時 시간",
        "min": "m mn dk dakika menit phút мин хв 分 分钟 分鐘 분",
        "s": "sn сек с 秒 초",
    }.items()
    for word in words.split()
}
# Where times are written with and without their hours, those with them are shorter than this.
LONGEST_RACE = 4


def hours(texts: pa.Array) -> tuple[np.ndarray, dict[Topic, np.ndarray]] | None:
    """8:30 is 8.5, and NaN stands for what is no time. None if there are none, or a ratio such as 1:160 is there."""
    if (matches(texts, _IN_PARTS) & ~matches(texts, _HALF_YEAR)).any():
        values, worded = np.full(len(texts), np.nan), matches(texts, f"{_IN_PARTS}|^-?{_PART}$|^0$")
        values[worded] = list(map(_in_parts, texts.filter(pa.array(worded)).to_pylist()))
        return values, {_WORDED: ~np.isnan(values)}
    if matches(texts, _WITHOUT_COLON).any():  # 7am and 7.30pm
        texts = pc.replace_substring(pc.replace_substring_regex(texts, _WITHOUT_COLON, r"\1:\2 \3"), ": ", ":00 ")
    timed = matches(texts, _CLOCK)
    if not timed.any() or (matches(texts, r"^\d+:\d+$") & ~timed).any():
        return None
    parts = pieces(texts, _CLOCK)

    def number(name: str) -> np.ndarray:
        digits = pc.binary_join_element_wise("0", pc.replace_substring(parts[name], ",", "."), "")
        return digits.cast(pa.float64()).to_numpy()

    hour, half, long = number("hour"), matches(parts["half"], "."), matches(parts["second"], ".")
    hour = np.where(half & (hour <= 12), hour % 12 + 12 * matches(parts["half"], "[pP]"), hour)
    size = (hour * 3600 + number("minute") * 60 + number("second") + number("part") * np.where(long, 1, 60)) / 3600
    # A spreadsheet saves 52:10 as 52:10:00. But where nothing has seconds, 36:00:00 is a day and a half.
    seconds = number("second") > 0
    short = timed & (~long | ((hour >= 24) & ~seconds & seconds.any()))
    minutes = short & (not half.any() and are_minutes(size[short], size[timed & ~short]))
    size, sign = np.where(minutes, size / 60, size), np.where(matches(parts["minus"], "-"), -1, 1)
    size = np.where(days := number("days"), size + sign * 24 * days, sign * size)  # pandas's -1 days +23:30:00
    return np.where(timed, size, np.nan), {HOURS: timed & ~minutes, _MINUTES: minutes}


def are_minutes(short: np.ndarray, long: np.ndarray) -> bool:
    """Beside 1:03:20, 52:10 is minutes and seconds; beside 7:45:10, 8:30 is hours and minutes."""
    if not (len(short) and len(long)) or short.max() >= 100:
        return False
    if 1 <= long.min() <= long.max() < LONGEST_RACE < short.max() < 60 and (np.round(long * 3600) % 60).any():
        return True
    return bool(np.median(short) > np.sqrt(60) * np.median(long) > 0)


def _in_parts(text: str) -> float:
    """7h 59m, or PT7H59M. NaN unless every part is a time, and each is shorter than the one before."""
    parts = re.findall(r"(\d+(?:[.,]\d+)?) ?([^\d\s.,]*)", text.replace("DT", "D").lower())
    ways = [conversion(_LETTERS.get(unit, unit or "min"), "h") for _, unit in parts]
    sizes = [way[0] for way in ways if way]
    if (
        len(sizes) < len(parts)
        or sizes != sorted(set(sizes), reverse=True)
        or ("m" in dict(parts).values() and sizes[0] > 200)
    ):
        return np.nan
    total = sum(float(amount.replace(",", ".")) * size for (amount, _), size in zip(parts, sizes, strict=True))
    return -total if text.startswith("-") else total
