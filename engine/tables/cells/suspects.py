"""Numbers that were read as written, but may stand for something else."""

import re

import numpy as np

from engine.core import wording
from engine.tables.cells.remarks import Other, Remark, Topic
from engine.tables.cells.spellings import matches
from engine.tables.column import Column

DATE_NAME = re.compile(r"(?i:(?<![a-z])(?:date|datum|fecha|day|dob|yyyymmdd)(?![a-z]))|[a-z]Date")
FEWEST_OTHER_VALUES = 5
# A spreadsheet's count of days, from 1927 to 2064.
FIRST_SERIAL, LAST_SERIAL = 10_000, 60_000
# From here on, a spreadsheet shows and saves a number as 1.23457E+11.
SHORTENED_FROM = 1e11
FEWEST_TO_JUDGE, MOST_SAMPLED = 20, 200
MOST_LONE = 3
# In widths of the range that the other values span.
LONE_DISTANCE = 3
# Few rows say little about a tail: with this many, a lone value must lie twice as far.
FEW_ROWS = 50
# The widest such range, in interquartile ranges. Beyond it the column has a long tail, where far values are usual.
WIDEST_BULK = 5

_EVENT_NAME = re.compile(
    r"(?i)^(?:admitted|discharged|born|died|hired|joined|created|updated|opened|closed|start(?:ed)?|end(?:ed)?"
    r"|seen|visit(?:ed)?|admission|discharge|expiry|when|timestamp|deadline)$|[ _](?:on|at)$"
)
_CODE_FOR_GAP = re.compile(r"-99+(?:\.9+)?|999+(?:\.9+)?")
ID_NAME = re.compile(r"(?i:(?<![a-z])(?:id|no|nr|number|code|barcode|ean|isbn|upc|account|phone)(?![a-z]))|[a-z]I[Dd]")
_YEAR_NAME = re.compile(r"(?i)(?<![a-z])(?:year|yr)(?![a-z])|ปี|พ\.?ศ")
FIRST_BUDDHIST_YEAR, LAST_BUDDHIST_YEAR = 2_440, 2_600
_BUDDHIST = Topic("possible_buddhist_years", warning=True)
_SHORTENED = Topic("long_codes_rounded", warning=True)
_FAR_OUT = Topic("possible_gap_code", warning=True)
LONE = Topic("outlying_cells", warning=True)
_SERIALS = Topic("possible_serial_dates", warning=True)


def suspect_values(column: Column) -> list[Remark]:
    if column.kind != "number" or column.gap_count == len(column):
        return []
    values = column.data
    least, most = column.extremes
    word = DATE_NAME.search(column.name) or _EVENT_NAME.search(column.name)
    dated = word and word[0].casefold() != "day"  # not steps per day
    if dated and least >= FIRST_SERIAL and most <= LAST_SERIAL:
        other = Other("Read as dates", {"kind": "date"})
        return [Remark(_SERIALS, column.name, len(column) - column.gap_count, wording.exact(least), (other,))]
    if least >= FIRST_BUDDHIST_YEAR and most <= LAST_BUDDHIST_YEAR and _YEAR_NAME.search(column.name):
        return [Remark(_BUDDHIST, column.name, len(column) - column.gap_count, wording.exact(least))]
    if most >= SHORTENED_FROM and ID_NAME.search(column.name) and column.cells is not None:
        shortened = matches(column.cells, r"^\d[.,]\d{1,5}E\+\d\d$")
        if shortened.any():
            example = column.cells[int(shortened.argmax())].as_py()
            return [Remark(_SHORTENED, column.name, int(shortened.sum()), example)]
    remarks = []
    for extreme in dict.fromkeys((least, most)):
        if _CODE_FOR_GAP.fullmatch(text := wording.exact(extreme)):
            rest = values[(values != extreme) & ~column.gaps]
            if len(rest) >= FEWEST_OTHER_VALUES and (rest / extreme).max() < 0.5:
                other = Other(f"Read {text} as a gap", {"gap_marks": (text,)})
                remarks.append(Remark(_FAR_OUT, column.name, int(np.count_nonzero(values == extreme)), text, (other,)))
    if not remarks and (lone := _lone(values, least, most)).size:
        remarks.append(Remark(LONE, column.name, len(lone), column.text_at(lone[0])))
    return remarks


def lone_rows(column: Column) -> np.ndarray:
    rows, values = np.zeros(len(column), bool), column.data
    if column.kind == "number":
        rows[_lone(values, *column.extremes)] = True
    return rows


@np.errstate(over="ignore")
def _lone(values: np.ndarray, least: float, most: float) -> np.ndarray:
    """The rows of the few values, such as an age of 778, that a wide empty stretch parts from a compact bulk."""
    none = np.empty(0, np.int64)
    sample = np.sort(values[:: len(values) // MOST_SAMPLED + 1])
    size = int(sample.searchsorted(np.nan))
    if size < FEWEST_TO_JUDGE:
        return none
    spared = min(MOST_LONE, size // 10)
    low, lower, upper, high = sample[[spared, size // 4, size * 3 // 4, size - 1 - spared]].tolist()
    width, distance = high - low, LONE_DISTANCE * (1 + FEW_ROWS / len(values))
    if not 0 < width <= WIDEST_BULK * (upper - lower) or max(low - least, most - high) <= distance * width:
        return none
    outside = (values < low - distance * width) | (values > high + distance * width)
    rows, rest = np.flatnonzero(outside), values[~outside]
    low, high = np.fmin.reduce(rest), np.fmax.reduce(rest)
    apart = np.maximum(low - values[rows], values[rows] - high) > distance * (high - low)
    if low > 0:  # amounts that span a wide ratio, as incomes do, may span it again
        apart &= (values[rows] < low) | (values[rows] / high > (high / low) ** 0.5)
    return rows[apart] if len(rows) <= MOST_LONE else none
