"""The many ways to write that a value is missing."""

import numpy as np
import pyarrow as pa

from engine.tables.cells.remarks import Other, Topic
from engine.tables.cells.spellings import matches

READ_AS_GAPS = Topic("read_as_gaps")
MAYBE_ZERO = Topic("maybe_zero", warning=True, others=(Other("Read as 0", {"none_is_zero": True}),))
ZERO_WORDS = ("none", "nil")
NONE = rf"(?i)^\s*(?:{'|'.join(ZERO_WORDS)})\s*$"

_SPREADSHEET_ERRORS = (
    r"#(?:n/a(?: n/a)?|na|nv|n/d|n/b|getting_data)|#[a-z/0¡¿À-ÿ]{3,10}[!?]|err:\d{3}|#{3,}|-?1\.#(?:ind|qnan)0*"
)
# No label is spelt like these. "Nan" is a name, so its letter case matters.
_CERTAIN = rf"^(?:(?i:{_SPREADSHEET_ERRORS}|n/a|<na>|<null>|\(null\)|null|\\n|\?+|\(blank\))|-?(?:NaN|nan|NAN)|NaT)$"
# These may be labels: North America, a minus grade, a missing person.
_DOUBTFUL = r"(?i)^(?:na|n\.a\.?|missing|[-–—]+|\.+)$"
_AMONG_VALUES = (
    r"(?i)^(?:[(\[<]?(?:-?nan|nat|na|n[./\\ ] ?[adrv]\.?|nd|nr|k\. ?a\.?|s/[do]|none|nil|null|missing|unknown|unk"
    r"|blank|empty|undefined|tb[acd]|no (?:data|value|answer)|not (?:available|applicable|known|measured|recorded"
    r"|reported|given|stated|done|tested|taken)|suppressed)[)\]>]?|[-–—−.…*_?:/]+|\[[cuwxz]\]"
    r"|(?:0000-00-00|00[/.]0[01][/.](?:0000|1900)|1/0/1900)(?: 00:00(?::00)?)?|)$"
)


def gap_marks(texts: pa.Array) -> np.ndarray:
    """Which of these trimmed texts mean a gap when they stand among numbers or dates."""
    if matches(texts, r"^[-+]?(?:[1-9]|0\d*[.,]?\d*$)[\d.,]*$").all():
        return np.zeros(len(texts), bool)
    return matches(texts, f"(?:{_CERTAIN})|(?:{_AMONG_VALUES})")


def label_gap_marks(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Which of these trimmed texts certainly mean a gap when they stand among labels, and which may."""
    # In a table of thousands of columns, compiling the long patterns for each would take most of the time.
    if not matches(texts, r"(?i)^(?:[-–—#<(\\?.nem]|1\.#)").any():
        return np.zeros(len(texts), bool), np.zeros(len(texts), bool)
    return matches(texts, _CERTAIN), matches(texts, _DOUBTFUL)
