"""Times of day and durations, as a number of hours."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.cells.spellings import matches

_CLOCK = (
    r"(?i)^(?P<minus>-?)(?P<hour>\d{1,4}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?(?P<part>[.,]\d+)?"
    r"[ \x{202f}]?(?P<half>[ap]\.?m\.?)?$"
)
_WITHOUT_COLON = r"(?i)^(1[0-2]|0?[1-9])(?:\.([0-5]\d))? ?([ap]\.?m\.?)$"
CLOCK_SHAPE = f"{_CLOCK}|{_WITHOUT_COLON}"


def hours(texts: pa.Array) -> np.ndarray | None:
    """8:30 is 8.5, and NaN stands for what is no time. None if there are none, or a ratio such as 1:160 is there."""
    if matches(texts, _WITHOUT_COLON).any():  # 7am and 7.30pm
        texts = pc.replace_substring(pc.replace_substring_regex(texts, _WITHOUT_COLON, r"\1:\2 \3"), ": ", ":00 ")
    timed = matches(texts, _CLOCK)
    if not timed.any() or (matches(texts, r"^\d+:\d+$") & ~timed).any():
        return None
    parts = pc.extract_regex(texts, _CLOCK)

    def piece(name: str) -> pa.Array:
        return pc.struct_field(parts, name).fill_null("")

    def number(name: str) -> np.ndarray:
        digits = pc.binary_join_element_wise("0", pc.replace_substring(piece(name), ",", "."), "")
        return digits.cast(pa.float64()).to_numpy()

    hour = number("hour")
    hour = np.where(matches(piece("half"), ".") & (hour <= 12), hour % 12 + 12 * matches(piece("half"), "[pP]"), hour)
    seconds = number("second") + number("part") * np.where(matches(piece("second"), "."), 1, 60)
    size = (hour * 3600 + number("minute") * 60 + seconds) / 3600
    return np.where(timed, np.where(matches(piece("minus"), "-"), -size, size), np.nan)
