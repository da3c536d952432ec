"""The quick way to read a column of numbers that are written as a program writes them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.cells.gaps import READ_AS_GAPS
from engine.tables.cells.remarks import Remark
from engine.tables.cells.spellings import blanked, mask, matches

PROBED_CELLS = 8
SMALLEST_LONG_ID = 1e15

_USUAL_GAPS = ("NA", "NaN", "nan", "N/A", "n/a", "#N/A", "NULL", "null", "?")
_USUAL_GAP_SET = pa.array(_USUAL_GAPS)
_PLAIN = re.compile(r"[-+.0-9eE]+")
_CODE_LIKE = re.compile(r"\+\d{9,}$|0\d")
# A dot that cannot be grouping thousands.
_DECIMAL_POINT = r"^[-+]?(?:0\d*|\d{4,})?\.|\.\d{0,2}$|\.\d{4}|\.\d*[eE]"


@dataclass(frozen=True, eq=False)
class PlainNumbers:
    values: np.ndarray
    shows_point: bool
    remarks: list[Remark]


def plain_numbers(name: str, cells: pa.ChunkedArray) -> PlainNumbers | None:
    """None wherever the careful way could come to another answer."""
    # A cast that fails in every row is slow, so look at a few first.
    probe = [text for text in cells.slice(0, PROBED_CELLS).to_pylist() if text and text not in _USUAL_GAPS]
    if not probe or not all(map(_PLAIN.fullmatch, probe)):
        return None
    if any(map(_CODE_LIKE.match, probe)):
        return None
    values, remarks = _cast(cells), []
    if values is None:
        marked = mask(pc.is_in(cells, value_set=_USUAL_GAP_SET))
        if not marked.any():
            return None
        remarks = [Remark(READ_AS_GAPS, name, int(marked.sum()), cells[int(marked.argmax())].as_py())]
        cells = blanked(cells, marked)
        values = _cast(cells)
    if values is None:
        return None
    if any(re.search(_DECIMAL_POINT, text) for text in probe) and any(float(text) % 1 for text in probe):
        return PlainNumbers(values, True, remarks)
    if np.fmax.reduce(values) >= SMALLEST_LONG_ID or np.fmin.reduce(values) <= -SMALLEST_LONG_ID:
        return None
    dotted = False
    for starts, text in _raw_chunks(cells):
        if _has_leading_zero(starts, text):
            return None
        dotted = dotted or bool((text[starts[0] : starts[-1]] == ord(".")).any())
    if dotted and not matches(cells, _DECIMAL_POINT).any():
        return None
    return PlainNumbers(values, dotted, remarks)


def _cast(cells: pa.ChunkedArray) -> np.ndarray | None:
    try:
        values = cells.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    return values if np.count_nonzero(np.isfinite(values)) == len(cells) - cells.null_count else None


def _raw_chunks(cells: pa.ChunkedArray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Where each cell starts, and the bytes: a regular expression over every cell would double the reading time."""
    for chunk in cells.chunks:
        _, offsets, text = chunk.buffers()
        if text is not None and text.size:
            yield np.frombuffer(offsets, np.int32, len(chunk) + 1, chunk.offset * 4), np.frombuffer(text, np.uint8)


def _has_leading_zero(starts: np.ndarray, text: np.ndarray) -> bool:
    zeros = np.flatnonzero(text.take(starts[:-1], mode="clip") == ord("0"))
    second = starts[zeros] + 1
    following = text[second[second < starts[zeros + 1]]]
    return bool(((following >= ord("0")) & (following <= ord("9"))).any())
