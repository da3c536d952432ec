"""The distinct spellings in a column, so that each is interpreted once however many rows share it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.cells.remarks import Other, Remark, Topic

BLANKS = " \t\r\n\v\f\u00a0\u2002\u2003\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"

_UNWRAPPED = Topic("text_unwrapped")
# A spreadsheet would drop the zero of '01820 or run '-7.5 as a formula. The apostrophe of '70s is the label's own.
GUARDED = r"(?s:'*[-+=@\t\r].*|'+\d.*|\d\d?|\d\d[\d.,:/-][^']*|\d[^\d'][^']*)"
_PROTECTED = rf"""^(?:="([^"]*)"|'({GUARDED}))$"""
_SINGLE_QUOTED = r"^'(.*)'()$"


def mask(flags: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Arrow's booleans as numpy's, with null as false."""
    return (flags.fill_null(False) if flags.null_count else flags).to_numpy(zero_copy_only=False)


def matches(texts: pa.Array | pa.ChunkedArray, pattern: str) -> np.ndarray:
    return mask(pc.match_substring_regex(texts, pattern))


def trimmed(texts: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    return pc.utf8_trim(texts, BLANKS)


def first_cells(cells: pa.ChunkedArray, count: int) -> list[str]:
    """Those that are filled among the first `count`, for a quick look before a whole column is read."""
    return list(filter(None, cells.slice(0, count).to_numpy()))


def blanked(texts: pa.Array | pa.ChunkedArray, where: np.ndarray) -> pa.Array | pa.ChunkedArray:
    """`texts` with nulls at `where`."""
    return pc.if_else(pa.array(where), pa.scalar(None, texts.type), texts) if where.any() else texts


def rewritten(texts: pa.Array, which: np.ndarray, change: Callable[[str], str]) -> pa.Array:
    """For what no regular expression of Arrow's can do."""
    if not which.any():
        return texts
    changed = list(map(change, texts.filter(pa.array(which)).to_pylist()))
    return pc.replace_with_mask(texts, pa.array(which), pa.array(changed, texts.type))


def pieces(texts: pa.Array, pattern: str) -> dict[str, pa.Array]:
    """What each named group captures, which is empty where a text does not match."""
    found = pc.extract_regex(texts, pattern)
    return {group.name: pc.struct_field(found, group.name).fill_null("") for group in found.type}


def unwrapped(texts: pa.Array) -> pa.Array:
    """Without the marks that only keep a spreadsheet from changing them."""
    pattern = _SINGLE_QUOTED if matches(texts, f"{_SINGLE_QUOTED}|^$").all() else _PROTECTED
    return pc.replace_substring_regex(texts, pattern, r"\1\2")


def raw_chunks(cells: pa.ChunkedArray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Where each cell starts, and the bytes: a regular expression over every cell would double the reading time."""
    for chunk in cells.chunks:
        _, offsets, text = chunk.buffers()
        if text is not None and text.size:
            yield np.frombuffer(offsets, np.int32, len(chunk) + 1, chunk.offset * 4), np.frombuffer(text, np.uint8)


def first_bytes(cells: pa.ChunkedArray) -> Iterator[np.ndarray]:
    """For a quick test of whether any cell starts so. An empty cell gives a neighbour's byte."""
    return (text.take(starts[:-1], mode="clip") for starts, text in raw_chunks(cells))


@dataclass(frozen=True, eq=False)
class Spellings:
    """`written` is in order of first appearance, `texts` is the same without outer spaces, and `counts` are rows."""

    name: str
    written: pa.Array
    texts: pa.Array
    counts: np.ndarray
    codes: np.ndarray
    remarks: list[Remark]

    @classmethod
    def of(cls, name: str, cells: pa.ChunkedArray) -> "Spellings":
        encoded = pc.dictionary_encode(cells).combine_chunks()
        written = encoded.dictionary
        codes = encoded.indices.fill_null(len(written)).to_numpy()
        counts, remarks = np.bincount(codes, minlength=len(written) + 1)[:-1], []
        if any(mark in firsts.tobytes() for firsts in first_bytes(pa.chunked_array([written])) for mark in b"='"):
            bare = unwrapped(written)
            if (wrapped := mask(pc.not_equal(bare, written))).any():
                remarks = [Remark(_UNWRAPPED, name, int(counts[wrapped].sum()), written[int(wrapped.argmax())].as_py())]
                written = bare
        return cls(name, written, trimmed(written), counts, codes, remarks)

    def rows(self, which: np.ndarray) -> int:
        """How many rows have one of these spellings."""
        return int(self.counts[which].sum())

    def spread(self, values: np.ndarray, gap: float) -> np.ndarray:
        """One value for each spelling becomes one for each row."""
        return np.append(values, np.array(gap, values.dtype))[self.codes]

    def remark(self, topic: Topic, which: np.ndarray, *others: Other) -> list[Remark]:
        """A remark on these spellings, if there are any."""
        if not which.any():
            return []
        return [Remark(topic, self.name, self.rows(which), self.texts[int(which.argmax())].as_py(), others)]
