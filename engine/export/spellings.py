"""The ways to write a category's labels that an exported model understands."""

import re

import pyarrow as pa

from engine.preprocessing.inputs import Input
from engine.preprocessing.matching import UNSEEN, label_places
from engine.tables.cells.gaps import label_gap_marks

# What other programs write for a missing value. Whether one counts as a gap among labels is for the reader to say.
GAP_MARKS = ("NaN", "nan", "NaT", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "?")
TWO_WAYS = (
    ("1", "0"),
    ("1.0", "0.0"),
    ("yes", "no"),
    ("Yes", "No"),
    ("true", "false"),
    ("True", "False"),
    ("TRUE", "FALSE"),
)


def label_spellings(column: Input) -> dict[str, int]:
    """Each spelling's place among the labels, or the place after them for a gap.

    An export cannot match as loosely as the engine does, so the engine is asked beforehand about the likely spellings.
    """
    levels = column.levels
    likely = list(dict.fromkeys([*levels, *(spelling for label in levels for spelling in _variants(label))]))
    places = zip(likely, label_places(levels, likely).tolist(), strict=True)
    marks = [mark for mark, gap in zip(GAP_MARKS, label_gap_marks(pa.array(GAP_MARKS))[0], strict=True) if gap]
    marks = [*(() if column.style.literal else marks), *column.style.gap_marks]
    marks += [spelling for mark in column.style.gap_marks for spelling in _variants(mark)]
    known = {spelling: place for spelling, place in places if place != UNSEEN}
    for pair in TWO_WAYS:
        known |= {
            word: place for word, place in zip(pair, label_places(levels, pair).tolist(), strict=True) if place >= 0
        }
    return known | {mark: len(levels) for mark in ("", *marks) if mark not in known}


def numbers_for_gaps(column: Input) -> list[float]:
    """Those, such as 9999, that stood for a gap in the training file."""
    marks = column.style.gap_marks if column.kind == "number" else ()
    return [float(mark.replace(",", ".")) for mark in marks if re.fullmatch(r"[-+]?[0-9]+([.,][0-9]*)?", mark)]


def _variants(label: str) -> list[str]:
    whole, _, fraction = label.partition(".")
    if whole.lstrip("-").isdecimal() and (fraction.isdecimal() or not fraction):
        whole, fraction = whole.lstrip("0") or "0", fraction.rstrip("0")
        return [f"{whole}.{fraction}"] if fraction else [whole, f"{whole}.0"]
    return [" ".join(label.split()).lower(), label.upper(), label.capitalize(), label.title()]
