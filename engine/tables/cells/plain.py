"""The quick way to read a column of numbers that are written as a program writes them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.cells.gaps import READ_AS_GAPS
from engine.tables.cells.numbers import DECIMAL_COMMAS, GROUPING_SIGN, ROWS_PER_SLIP
from engine.tables.cells.remarks import Remark
from engine.tables.cells.spellings import blanked, first_cells, is_coded, mask, matches, raw_chunks, spread, tallied

PROBED_CELLS = 16
SMALLEST_LONG_ID = 1e15

_USUAL_GAPS = ("NA", "NaN", "nan", "N/A", "n/a", "#N/A", "NULL", "null", "?")
_USUAL_GAP_SET = pa.array(_USUAL_GAPS)
_PLAIN = re.compile(r"[-+.0-9eE]+")
_CODE_LIKE = re.compile(r" (?:\+\d{9,} |0\d)")
# A dot that cannot be grouping thousands.
_DECIMAL_POINT = r"^[-+]?(?:0\d*|\d{4,})?\.|\.\d{0,2}$|\.\d{4}|\.\d*[eE]"
_SHOWS_POINT = re.compile(_DECIMAL_POINT)


@dataclass(frozen=True, eq=False)
class PlainNumbers:
    values: np.ndarray
    shows_point: bool
    remarks: list[Remark]


@dataclass(frozen=True, eq=False)
class _Texts:
    """The cells or, if they are coded, the distinct ones with their `counts` and each row's place among them."""

    texts: pa.ChunkedArray
    counts: np.ndarray | None = None
    codes: np.ndarray | None = None

    @classmethod
    def of(cls, cells: pa.ChunkedArray) -> "_Texts":
        if not is_coded(cells):
            return cls(cells)
        written, counts, codes = tallied(cells)
        return cls(pa.chunked_array([written]), counts, codes)

    def rows(self, places: np.ndarray) -> int:
        """How many have one of the texts at these places."""
        return len(places) if self.counts is None else int(self.counts[places].sum())

    def for_each_row(self, values: np.ndarray) -> np.ndarray:
        return values if self.codes is None else spread(values, np.nan, self.codes)


def plain_numbers(
    name: str, cells: pa.ChunkedArray, first: Sequence[str | None] | None = None, compiled: bool = False
) -> PlainNumbers | None:
    """None wherever the careful way could come to another answer. `first` are its `first_cells`, if at hand."""
    probe = _probe(first or first_cells(cells))
    return _read(name, _Texts.of(cells), probe, compiled) if _are_plain(probe) else None


def comma_numbers(
    name: str, cells: pa.ChunkedArray, first: Sequence[str | None], compiled: bool = False
) -> PlainNumbers | None:
    """The same for numbers such as 12,5. `shows_point` is then about the comma."""
    written = _probe(first)
    example = next((text for text in written if "," in text), None)
    if example is None or not _are_plain(probe := [text.replace(",", ".", 1) for text in written]):
        return None
    column, chunks, commas = _Texts.of(cells), [], 0
    for chunk in column.texts.chunks:
        valid, offsets, text = pa.concat_arrays([chunk]).buffers()  # without the bytes of the chunk's neighbours
        raw = np.frombuffer(text or b"", np.uint8)
        if (raw == ord(".")).any():
            return None
        comma = raw == ord(",")
        commas += int(np.count_nonzero(comma))
        dotted = pa.py_buffer(raw + comma.view(np.uint8) * np.uint8(ord(".") - ord(",")))
        chunks.append(pa.Array.from_buffers(pa.string(), len(chunk), [valid, offsets, dotted]))
    plain = _read(name, replace(column, texts=pa.chunked_array(chunks, pa.string())), probe, compiled)
    if plain is None:
        return None
    commas = commas if column.counts is None else column.rows(np.flatnonzero(matches(column.texts, ",")))
    return replace(plain, remarks=[Remark(DECIMAL_COMMAS, name, commas, example), *plain.remarks])


def seems_plain(cells: pa.ChunkedArray) -> bool:
    return all(_PLAIN.fullmatch(text.replace(",", ".")) for text in _probe(first_cells(cells)))


def _probe(first: Sequence[str | None]) -> list[str]:
    """A cast that fails in every row is slow, so a few are looked at first."""
    return [text for text in first[:PROBED_CELLS] if text and text not in _USUAL_GAPS]


def _are_plain(probe: Sequence[str]) -> bool:
    return bool(_PLAIN.fullmatch("".join(probe))) and not _CODE_LIKE.search(f" {' '.join(probe)} ")


def _read(name: str, column: _Texts, probe: Sequence[str], compiled: bool) -> PlainNumbers | None:
    """A kernel may take the simplest cells, and Arrow takes the `rest`."""
    texts, rest, remarks = column.texts, None, []
    if compiled:
        values, left, dotted = _read_decimals(texts)
    else:
        values, left, dotted = np.empty(len(texts)), np.ones(len(texts), bool), False
    if left is not None:
        rest = texts if left.all() else texts.filter(pa.array(left))
        if (cast := _cast(rest)) is None:
            marked = mask(pc.is_in(rest, value_set=_USUAL_GAP_SET))
            example, rest = rest[int(marked.argmax())].as_py(), blanked(rest, marked)
            if not marked.any() or (cast := _cast(rest)) is None:
                return None
            remarks = [Remark(READ_AS_GAPS, name, column.rows(np.flatnonzero(left)[marked]), example)]
        values[left] = cast
    shown = islice(filter(_SHOWS_POINT.search, probe), PROBED_CELLS // ROWS_PER_SLIP, None)
    if any(shown) and any(float(text) % 1 for text in probe):
        return PlainNumbers(column.for_each_row(values), True, remarks)
    if np.fmax.reduce(values) >= SMALLEST_LONG_ID or np.fmin.reduce(values) <= -SMALLEST_LONG_ID:
        return None
    for starts, text in () if rest is None else raw_chunks(rest):
        if len(text) and _has_leading_zero(starts, text):
            return None
        dotted = dotted or bool((text[starts[0] :] == ord(".")).any())
    return None if dotted and _may_be_grouped(column) else PlainNumbers(column.for_each_row(values), dotted, remarks)


def _may_be_grouped(column: _Texts) -> bool:
    telling = column.rows(np.flatnonzero(matches(column.texts, _DECIMAL_POINT)))
    rows = len(column.texts if column.codes is None else column.codes)
    return not telling or (telling * ROWS_PER_SLIP <= rows and bool(matches(column.texts, GROUPING_SIGN).any()))


def _read_decimals(texts: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray | None, bool]:
    """The values of the simplest cells, a mask of the others if there are any, and whether it met a dot."""
    from engine.tables.cells.scanning import read_decimals

    values, row, unread, dotted = np.empty(len(texts)), 0, 0, False
    for starts, text in raw_chunks(texts):
        others, dot = read_decimals(starts, text, values[row : row + len(starts) - 1])
        row, unread, dotted = row + len(starts) - 1, unread + others, dotted or dot
    if not texts.null_count:
        return values, np.isnan(values) if unread else None, dotted
    empty = mask(texts.is_null())
    values[empty] = np.nan  # Arrow may leave any bytes under a null
    left = np.isnan(values) & ~empty
    return values, left if left.any() else None, dotted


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
