"""Columns that would pass for decimals, but list choices (1,3) or number items (1.9, 1.10)."""

import re
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.cells.gaps import gap_marks
from engine.tables.cells.remarks import Other, Topic
from engine.tables.cells.spellings import trimmed

PROBED_CELLS = 64
MOST_DISTINCT = 5_000
FEWEST_PAIRS = 4
# Of the items from the first to the last, at least this share must be there.
DENSE = 0.7

_AS_NUMBERS = (Other("Read as numbers", {"kind": "number"}),)
LISTS = Topic("lists_kept", others=_AS_NUMBERS)
ITEMS = Topic("item_numbers_kept", others=_AS_NUMBERS)

_LIST = re.compile(r"\d\d?(?:, ?\d\d?)*")
_ITEM = re.compile(r"\d{1,3}(?:\.(?:0|[1-9]\d?))*")


def lookalike(cells: pa.ChunkedArray, dots_elsewhere: bool) -> tuple[Topic, str] | None:
    """What they are, with an example. `dots_elsewhere` says that the file's decimals have a dot."""
    probe = [text for text in cells.slice(0, PROBED_CELLS).to_pylist() if text and text[0].isdigit()]
    if not (all(map(_LIST.fullmatch, probe)) or all(map(_ITEM.fullmatch, probe))) or all(map(str.isdigit, probe)):
        return None
    distinct = trimmed(pc.unique(cells).drop_null())
    if len(distinct) > MOST_DISTINCT:
        return None
    texts = distinct.filter(pa.array(~gap_marks(distinct))).to_pylist()
    if all(map(_LIST.fullmatch, texts)) and _are_choices(texts, dots_elsewhere):
        return LISTS, max(texts, key=len)
    if all(map(_ITEM.fullmatch, texts)) and (tenth := _tenth_item(texts)):
        return ITEMS, tenth
    return None


def _are_choices(texts: Sequence[str], dots_elsewhere: bool) -> bool:
    """Choices are listed in rising order, each once, and any of them can come first. Decimals do as they please."""
    answers = [list(map(int, text.split(","))) for text in texts]
    lists = [answer for answer in answers if len(answer) > 1]
    if sum(len(answer) > 2 for answer in lists) > 1:
        return True
    if any(answer != sorted(set(answer)) for answer in lists) or any(re.search(r"(?<!\d)0", text) for text in texts):
        return False
    if any(len(answer) > 2 for answer in lists):
        return True
    first, later = {answer[0] for answer in answers}, {answer[1] for answer in lists}
    enough = len(lists) >= (2 if dots_elsewhere else FEWEST_PAIRS) and len({answer[0] for answer in lists}) > 1
    return enough and len(later) > 1 and len(later - first) <= 1


def _tenth_item(texts: Sequence[str]) -> str:
    """An item such as 1.10 that follows 1.9. Among measurements, most of 1.11 to 1.99 would be missing."""
    items = {int(text.split(".")[1]) for text in texts if "." in text}
    dense = 9 in items and len(items) >= DENSE * (max(items) - min(items) + 1) and max(items) < 60
    return next((text for text in texts if text.endswith(".10")), "") if dense else ""
