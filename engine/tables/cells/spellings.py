"""The distinct spellings in a column, so that each is interpreted once however many rows share it.

In a long file, a column whose cells repeat is coded: an Arrow dictionary, which may hold texts that no row has.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.cells.remarks import Other, Remark, Topic

BLANKS = " \t\r\n\v\f\u00a0\u2002\u2003\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"
MOST_CODES = 2**15 - 1
CODED = pa.dictionary(pa.int16(), pa.string())
PROBED_CELLS = 64
LONGEST_JOINED = 50_000

_UNWRAPPED = Topic("text_unwrapped")
# A spreadsheet would drop the zero of '01820 or run '-7.5 as a formula. The apostrophe of '70s is the label's own.
GUARDED = r"(?s:'*[-+=@\t\r].*|'+\d.*|\d\d?|\d\d[\d.,:/-][^']*|\d[^\d'][^']*)"
_PROTECTED = rf"""^(?:="([^"]*)"|'({GUARDED}))$"""
_SINGLE_QUOTED = r"^'(.*)'()$"


def mask(flags: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Arrow's booleans as numpy's, with null as false."""
    return (flags.fill_null(False) if flags.null_count else flags).to_numpy(zero_copy_only=False)


def matches(texts: pa.Array | pa.ChunkedArray, pattern: str) -> np.ndarray:
    return tested(texts, lambda each: pc.match_substring_regex(each, pattern))


def tested(cells: pa.Array | pa.ChunkedArray, test: Callable[[pa.Array], pa.Array]) -> np.ndarray:
    """Which cells pass a test of Arrow's for strings."""
    if not is_coded(cells):
        return mask(test(cells))
    coded = _joined(cells)
    passing = test(coded.dictionary)
    return mask(passing.take(coded.indices)) if passing.true_count else np.zeros(len(cells), bool)


def is_coded(cells: pa.Array | pa.ChunkedArray) -> bool:
    return isinstance(cells.type, pa.DictionaryType)


def decoded(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return cells.cast(pa.string()) if is_coded(cells) else cells


def distinct_cells(cells: pa.ChunkedArray) -> pa.Array:
    return decoded(pc.unique(cells)).drop_null()


def tallied(cells: pa.ChunkedArray) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """The distinct cells in order of first appearance, their counts, and each row's place among them or just after."""
    if not is_coded(cells):
        encoded = pc.dictionary_encode(cells).combine_chunks()
        written = encoded.dictionary
        codes = encoded.indices.fill_null(len(written)).to_numpy()
        return written, np.bincount(codes, minlength=len(written) + 1)[:-1], codes
    from engine.tables.cells.scanning import renumber

    coded = _joined(cells)
    gap = len(coded.dictionary)
    places, counts, codes = np.full(gap + 1, -1), np.zeros(gap + 1, np.int64), np.empty(len(cells), np.int16)
    places[gap] = gap
    renumber((coded.indices.fill_null(gap) if coded.null_count else coded.indices).to_numpy(), places, counts, codes)
    used = np.flatnonzero(counts[:gap])
    used = used[np.argsort(places[used])]
    if coded.null_count:
        codes[codes == gap] = len(used)
    return coded.dictionary.take(used), counts[used], codes


def spread(values: np.ndarray, gap: float, codes: np.ndarray) -> np.ndarray:
    """One value for each distinct cell becomes one for each row."""
    values = np.append(values, np.array(gap, values.dtype))
    if codes.dtype != np.int16 or values.dtype not in (np.float64, np.int32):
        return values[codes]
    from engine.tables.cells.scanning import look_up  # loaded already, as the cells were coded

    look_up(values, codes, found := np.empty(len(codes), values.dtype))
    return found


def _joined(cells: pa.ChunkedArray) -> pa.Array:
    return cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()


def trimmed(texts: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    return pc.utf8_trim(texts, BLANKS)


def first_cells(cells: pa.ChunkedArray) -> list[str | None]:
    """For a quick look before a whole column is read."""
    return decoded(cells.slice(0, PROBED_CELLS)).to_numpy().tolist()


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
    for chunk in cells.chunks if len(cells) > LONGEST_JOINED else [_joined(cells)]:
        if len(chunk):
            _, offsets, text = chunk.buffers()
            starts = np.frombuffer(offsets, np.int32, len(chunk) + 1, chunk.offset * 4)
            yield starts, np.frombuffer(text or b"", np.uint8, starts[-1])


def first_bytes(cells: pa.ChunkedArray) -> Iterator[np.ndarray]:
    """For a quick test of whether any cell starts so. An empty cell gives a neighbour's byte."""
    return (text.take(starts[:-1], mode="clip") for starts, text in raw_chunks(cells) if starts[0] < starts[-1])


def any_starts_with(cells: pa.ChunkedArray, marks: bytes) -> bool:
    if is_coded(cells):
        may = any_starts_with(pa.chunked_array([_joined(cells).dictionary]), marks)
        return may and any_starts_with(pa.chunked_array([distinct_cells(cells)]), marks)
    return any(mark in firsts for firsts in map(np.ndarray.tobytes, first_bytes(cells)) for mark in marks)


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
        (written, counts, codes), remarks = tallied(cells), []
        if any_starts_with(pa.chunked_array([written]), b"='"):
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
        return spread(values, gap, self.codes)

    def remark(self, topic: Topic, which: np.ndarray, *others: Other) -> list[Remark]:
        """A remark on these spellings, if there are any."""
        if not which.any():
            return []
        return [Remark(topic, self.name, self.rows(which), self.texts[int(which.argmax())].as_py(), others)]
