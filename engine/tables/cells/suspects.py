"""Numbers that were read as written, but may stand for something else."""

import re

import numpy as np

from engine import wording
from engine.tables.cells.remarks import Other, Remark, Topic
from engine.tables.cells.spellings import matches
from engine.tables.column import Column

DATE_NAME = re.compile(r"(?i:(?<![a-z])(?:date|datum|fecha|day|dob|yyyymmdd)(?![a-z]))|[a-z]Date")
FEWEST_OTHER_VALUES = 5
# A spreadsheet's count of days, from 1927 to 2064.
FIRST_SERIAL, LAST_SERIAL = 10_000, 60_000
# From here on, a spreadsheet shows and saves a number as 1.23457E+11.
SHORTENED_FROM = 1e11

_EVENT_NAME = re.compile(
    r"(?i)^(?:admitted|discharged|born|died|hired|joined|created|updated|opened|closed|start(?:ed)?|end(?:ed)?"
    r"|seen|visit(?:ed)?|admission|discharge|expiry|when|timestamp|deadline)$|[ _](?:on|at)$"
)
_CODE_FOR_GAP = re.compile(r"-99+(?:\.9+)?|999+(?:\.9+)?")
_ID_NAME = re.compile(r"(?i:(?<![a-z])(?:id|no|nr|number|code|barcode|ean|isbn|upc|account|phone)(?![a-z]))|[a-z]I[Dd]")
_SHORTENED = Topic(
    "a spreadsheet seems to have rounded long codes before saving", "export them again as text", warning=True
)
_FAR_OUT = Topic("a number far from the rest may mean a missing value but was kept", warning=True)
_SERIALS = Topic("the numbers may be a spreadsheet's count of days but were kept as numbers", warning=True)


def suspect_values(column: Column) -> list[Remark]:
    if column.kind != "number" or column.gap_count == len(column):
        return []
    values = column.data
    least, most = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    word = DATE_NAME.search(column.name) or _EVENT_NAME.search(column.name)
    dated = word and word[0].casefold() != "day"  # not steps per day
    if dated and least >= FIRST_SERIAL and most <= LAST_SERIAL:
        other = Other("Read as dates", {"kind": "date"})
        return [Remark(_SERIALS, column.name, len(column) - column.gap_count, wording.exact(least), (other,))]
    if most >= SHORTENED_FROM and _ID_NAME.search(column.name) and column.cells is not None:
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
    return remarks
