"""Columns that would pass for decimals, but list choices (1,3) or number items (1.9, 1.10)."""

import re
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.cells.gaps import gap_marks
from engine.tables.cells.remarks import Other, Topic
from engine.tables.cells.spellings import distinct_cells, tested, trimmed
from engine.tables.cells.suspects import ID_NAME

MOST_DISTINCT = 5_000
FEWEST_PAIRS = 4
# Of the items from the first to the last, at least this share must be there.
DENSE = 0.7
LAST_SPARSE_ITEM = 20

_AS_NUMBERS = (Other("Read as numbers", {"kind": "number"}),)
LISTS = Topic("lists_kept", others=_AS_NUMBERS)
ITEMS = Topic("item_numbers_kept", others=_AS_NUMBERS)

_MARKED = re.compile(r"(?m)^\d+[.,].*")
_MEASUREMENT = re.compile(r"\d+\.\d{3,}")
_LIST = re.compile(r"\d\d?(?:, ?\d\d?)*")
_CODE = re.compile(r"[\d.]+")
_ITEM = re.compile(r"\d{1,3}(?:\.(?:0|[1-9]\d?))*")


def lookalike(
    name: str, cells: pa.ChunkedArray, first: Sequence[str | None], semicolons: bool
) -> tuple[Topic, str] | None:
    """What they are, with an example. In a file with `semicolons`, a comma is more likely a decimal mark."""
    if first and first[0] and _MEASUREMENT.fullmatch(first[0]) and not ID_NAME.search(name):
        return None  # the usual case needs no more looking
    if not (marked := _MARKED.findall("\n".join(filter(None, first)))):
        return None
    coded = bool(ID_NAME.search(name))
    shape, ending = (_CODE, "0") if coded else (_ITEM, ".10")
    items = all(map(shape.fullmatch, marked)) and tested(cells, lambda texts: pc.ends_with(texts, ending)).any()
    if not (items or all(map(_LIST.fullmatch, marked))):
        return None
    distinct = trimmed(distinct_cells(cells))
    if len(distinct) > MOST_DISTINCT:
        return None
    texts = [text for text in distinct.to_pylist() if text[:1].isdigit()]
    if all(map(_LIST.fullmatch, texts)) and _are_choices(texts, semicolons):
        found = LISTS, max(texts, key=len)
    elif items and (tenth := _tenth_item(texts, coded)):
        found = ITEMS, tenth
    else:
        return None
    return found if len(texts) + gap_marks(distinct).sum() >= len(distinct) else None


def _are_choices(texts: Sequence[str], semicolons: bool) -> bool:
    """Choices are listed in rising order, each once, and any of them can come first. Decimals do as they please."""
    answers = [list(map(int, text.split(","))) for text in texts]
    lists = [answer for answer in answers if len(answer) > 1]
    longer = sum(len(answer) > 2 for answer in lists)
    if longer > 1 or (longer and len(lists) <= FEWEST_PAIRS):
        return True
    if any(answer != sorted(set(answer)) for answer in lists) or any(re.search(r"(?<!\d)0", text) for text in texts):
        return False
    if longer:
        return True
    first, later = {answer[0] for answer in answers}, {answer[1] for answer in lists}
    # The last choice never comes first unless it is alone. The 7 of the grades 1,3 and 1,7 follows no 6.
    if not later - first <= {max(first) + 1} or later == {5}:
        return False
    if semicolons:
        return FEWEST_PAIRS <= len(lists) < len(answers) and len({answer[0] for answer in lists}) > 1
    return len(lists) >= (2 if len(lists) < len(answers) else FEWEST_PAIRS)


def _tenth_item(texts: Sequence[str], coded: bool) -> str:
    """An item such as 1.10 beside 1.9 or 1.1. Among measurements, most of 1.11 to 1.99 would be missing."""
    twin = min({f"{text}0" for text in texts if "." in text}.intersection(texts), default="")
    if (coded and twin) or not all(map(_ITEM.fullmatch, texts)):
        return twin * coded
    items = {int(text.split(".")[1]) for text in texts if "." in text}
    dense = 9 in items and len(items) >= DENSE * (max(items) - min(items) + 1) and max(items) < 60
    short = (twin or 9 in items) and max(items) <= LAST_SPARSE_ITEM
    return next((text for text in texts if text.endswith(".10")), "") if dense or short else ""
