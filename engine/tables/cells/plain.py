"""The quick way to read a column of numbers that are written as a program writes them."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.cells.gaps import READ_AS_GAPS
from engine.tables.cells.numbers import DECIMAL_COMMAS, GROUPING_SIGN, ROWS_PER_SLIP
from engine.tables.cells.remarks import Remark
from engine.tables.cells.spellings import blanked, first_cells, mask, matches, raw_chunks

PROBED_CELLS = 16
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
    probe = _probe(cells)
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
    telling = sum(bool(re.search(_DECIMAL_POINT, text)) for text in probe)
    if telling * ROWS_PER_SLIP > PROBED_CELLS and any(float(text) % 1 for text in probe):
        return PlainNumbers(values, True, remarks)
    if np.fmax.reduce(values) >= SMALLEST_LONG_ID or np.fmin.reduce(values) <= -SMALLEST_LONG_ID:
        return None
    dotted = False
    for starts, text in raw_chunks(cells):
        if _has_leading_zero(starts, text):
            return None
        dotted = dotted or bool((text[starts[0] : starts[-1]] == ord(".")).any())
    if dotted:
        telling = int(matches(cells, _DECIMAL_POINT).sum())
        if not telling or (telling * ROWS_PER_SLIP <= len(cells) and matches(cells, GROUPING_SIGN).any()):
            return None
    return PlainNumbers(values, dotted, remarks)


def comma_numbers(name: str, cells: pa.ChunkedArray) -> PlainNumbers | None:
    """The same for numbers such as 12,5. `shows_point` is then about the comma."""
    probe = _probe(cells)
    if not any("," in text for text in probe) or not all(_PLAIN.fullmatch(text.replace(",", ".", 1)) for text in probe):
        return None
    chunks, commas = [], []
    for chunk in cells.chunks:
        valid, offsets, text = chunk.buffers()
        raw = np.frombuffer(text or b"", np.uint8)
        starts = np.frombuffer(offsets, np.int32, len(chunk) + 1, chunk.offset * 4)
        if (raw[starts[0] : starts[-1]] == ord(".")).any():
            return None
        comma = raw == ord(",")
        commas.append(np.count_nonzero(comma[starts[0] : starts[-1]]))
        dotted = pa.py_buffer(raw + comma.view(np.uint8) * np.uint8(ord(".") - ord(",")))
        chunks.append(pa.Array.from_buffers(pa.string(), len(chunk), [valid, offsets, dotted], offset=chunk.offset))
    plain = plain_numbers(name, pa.chunked_array(chunks, pa.string()))
    if plain is None:
        return None
    remark = Remark(DECIMAL_COMMAS, name, int(sum(commas)), next(text for text in probe if "," in text))
    return replace(plain, remarks=[remark, *plain.remarks])


def seems_plain(cells: pa.ChunkedArray) -> bool:
    return all(_PLAIN.fullmatch(text.replace(",", ".")) for text in _probe(cells))


def _probe(cells: pa.ChunkedArray) -> list[str]:
    """A cast that fails in every row is slow, so a few are looked at first."""
    return [text for text in first_cells(cells, PROBED_CELLS) if text not in _USUAL_GAPS]


def _cast(cells: pa.ChunkedArray) -> np.ndarray | None:
    values, start = np.empty(len(cells)), 0
    for chunk in cells.chunks:  # one at a time, which stays in the processor's cache
        try:
            piece = chunk.cast(pa.float64()).to_numpy(zero_copy_only=False)
        except pa.ArrowInvalid:
            return None
        if np.count_nonzero(np.isfinite(piece)) != len(chunk) - chunk.null_count:
            return None
        values[start : start + len(piece)] = piece
        start += len(piece)
    return values


def _has_leading_zero(starts: np.ndarray, text: np.ndarray) -> bool:
    zeros = np.flatnonzero(text.take(starts[:-1], mode="clip") == ord("0"))
    second = starts[zeros] + 1
    following = text[second[second < starts[zeros + 1]]]
    return bool(((following >= ord("0")) & (following <= ord("9"))).any())
