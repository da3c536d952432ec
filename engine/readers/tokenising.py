"""Kernels that cut a block of a long text into columns, and store a cell that repeats only once.

Arrow does both, but takes twice as long as pandas over them. Offsets are unsigned, which spares numba's test for
negative indices.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy import uint64

from engine.core.compiled import lean_kernel
from engine.tables.cells.labels import read_labels
from engine.tables.cells.plain import plain_numbers
from engine.tables.cells.spellings import CODED, MOST_CODES, Spellings

FEWEST_CODED_ROWS = 1_000
ROWS_PER_CODE = 4
CACHED_BYTES = 2**16
FEWEST_CACHED_ROWS = 256
WORD = 8

_QUOTE, _RETURN, _NEWLINE, _SPACE, _TAB, _SPARE = b'"\r\n \tx'
_ONE, _WORD, _ALL_BITS = uint64(1), uint64(WORD), uint64(2**64 - 1)
_MIXER = uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class Tokens:
    """`texts` are those of all the columns together, of which none has more bytes than the `longest`."""

    columns: list[pa.Array]
    texts: pa.Array
    longest: int
    ascii: bool


def tokenise(text: np.ndarray, separator: str, width: int) -> Tokens | None:
    """Cells that are empty or hold only ASCII spaces are null.

    The quotation marks must be regular. None unless every row has `width` cells and ends in a line feed.
    """
    if len(text) < WORD or text[-1] != _NEWLINE or _has_bare_return(text):
        return None
    bounds = np.empty(len(text) + 2, np.uint32)
    if not (rows := _find_cells(text, _steps(separator), width, bounds)):
        return None
    most = min(rows // ROWS_PER_CODE, MOST_CODES) if rows >= max(FEWEST_CODED_ROWS, width) else 0
    codes, known = np.empty((width, rows if most else 0), np.int16), np.empty((width, most, 2), np.uint32)
    distinct = np.full(width, 0 if most else -1)
    # The kernels go through the columns of a few rows at a time, which stay in the cache.
    stride = max(CACHED_BYTES * rows // len(text), FEWEST_CACHED_ROWS)
    if most:
        slots = np.full((width, 2 ** (2 * most).bit_length()), -1, np.int16)
        _encode(text, _words(text), bounds, stride, codes, slots, known, np.empty((width, most), np.uint64), distinct)

    counts, sizes = np.where(distinct < 0, rows, distinct), np.zeros(width, np.int64)
    _measure(bounds, rows, known, distinct, sizes)
    # A spare text ends each column, as its last word is written whole.
    firsts, starts = (np.append(0, np.cumsum(each)) for each in (counts + 1, sizes + WORD))
    letters, offsets = np.zeros(starts[-1], np.uint8), np.empty(firsts[-1] + 1, np.uint32)
    offsets[firsts] = starts
    longest = _gather(
        text, _words(text), bounds, rows, stride, known, distinct, firsts, letters, _words(letters), offsets
    )
    letters[offsets[firsts[1:] - 1]] = _SPARE
    del bounds
    filled = np.packbits(offsets[1:] > offsets[:-1], bitorder="little")
    texts = pa.Array.from_buffers(pa.string(), len(offsets) - 1, list(map(pa.py_buffer, (filled, offsets, letters))))
    columns = list(map(texts.slice, firsts[:-1].tolist(), counts.tolist()))
    for column in np.flatnonzero(distinct >= 0).tolist():
        columns[column] = _coded(codes[column], columns[column])
    return Tokens(columns, texts, int(longest), bool(letters.max() < 128))


def warm_up() -> None:
    """Uses every kernel that reads a long file."""
    tokens = tokenise(np.frombuffer(b"1.5\n" * FEWEST_CODED_ROWS, np.uint8), ",", 1)
    assert tokens is not None
    plain_numbers("", cells := pa.chunked_array(tokens.columns), compiled=True)
    read_labels(Spellings.of("", cells))


def _steps(separator: str) -> np.ndarray:
    """What each byte adds to a count of cells, with the rows in its upper half; and the mask that a quote flips."""
    steps = np.zeros((2, 256), np.uint64)
    steps[0, ord(separator)], steps[0, _NEWLINE], steps[1, _QUOTE] = 1, 1 + 2**32, _ALL_BITS
    return steps


def _coded(codes: np.ndarray, texts: pa.Array) -> pa.DictionaryArray:
    indices = pa.allocate_buffer(codes.nbytes)  # from Arrow, which can then use the memory again for the whole column
    np.maximum(codes, 0, out=np.frombuffer(indices, np.int16))
    filled = pa.py_buffer(np.packbits(codes >= 0, bitorder="little")) if codes.min() < 0 else None
    return pa.DictionaryArray.from_buffers(CODED, len(codes), [filled, indices], texts)


def _words(letters: np.ndarray) -> np.ndarray:
    """The eight bytes that start at each byte."""
    return np.ndarray(len(letters) - WORD + 1, np.uint64, letters, strides=(1,))


@lean_kernel
def _has_bare_return(text: np.ndarray) -> bool:
    found = False
    for at in range(uint64(len(text) - 1)):
        found |= (text[at] == _RETURN) & (text[at + _ONE] != _NEWLINE)
    return found


@lean_kernel
def _find_cells(text: np.ndarray, steps: np.ndarray, width: int, bounds: np.ndarray) -> int:
    """Writes where each cell starts. Gives the number of rows, or 0 if they are uneven."""
    bounds[0], count, outside = 0, _ONE, _ALL_BITS
    for at in range(uint64(len(text))):  # without a branch, which would be guessed wrongly at every cell
        byte = text[at]
        bounds[np.uint32(count)] = at + _ONE
        outside ^= steps[1, byte]
        count += steps[0, byte] & outside
    rows = int(np.int64(count >> uint64(32)))
    if np.int64(np.uint32(count)) - 1 != rows * width:
        return 0
    for row in range(1, rows + 1):
        if text[bounds[row * width] - 1] != _NEWLINE:
            return 0
    return rows


@lean_kernel
def _encode(
    text: np.ndarray,
    words: np.ndarray,
    bounds: np.ndarray,
    stride: int,
    codes: np.ndarray,
    slots: np.ndarray,
    known: np.ndarray,
    hashes: np.ndarray,
    distinct: np.ndarray,
) -> None:
    """Numbers each column's distinct cells, and gives it up with -1 in `distinct` if they are too many.

    `known` gets the start and size of each. `slots` and `hashes` are the hash tables.
    """
    width, rows = codes.shape
    last_slot = uint64(slots.shape[1] - 1)
    for first in range(0, rows, stride):
        for column in range(width):
            count, table, seen, numbered = distinct[column], slots[column], known[column], codes[column]
            mixes = hashes[column]
            for row in range(uint64(first), uint64(first if count < 0 else min(first + stride, rows))):
                start, size = _cell(text, bounds, row * uint64(width) + uint64(column))
                if not size:
                    numbered[row] = -1
                    continue
                mixed, done = _word(words, start, size) * _MIXER, _WORD
                while done < size:
                    mixed = (mixed ^ (mixed >> uint64(32)) ^ _word(words, start + done, size - done)) * _MIXER
                    done += _WORD
                at = (mixed >> uint64(47)) & last_slot
                while table[at] >= 0:
                    code = uint64(table[at])
                    if mixes[code] == mixed and seen[code, 1] == size:
                        # Each step of the hash can be undone, so the first words agree if all the later ones do.
                        done, other = _WORD, uint64(seen[code, 0])
                        while done < size and _word(words, start + done, size - done) == _word(
                            words, other + done, size - done
                        ):
                            done += _WORD
                        if done >= size:
                            break
                    at = (at + _ONE) & last_slot
                if table[at] < 0:
                    if count == len(seen):
                        count = -1
                        break
                    mixes[count], seen[count, 0], seen[count, 1], table[at] = mixed, start, size, count
                    count += 1
                numbered[row] = table[at]
            distinct[column] = count


@lean_kernel
def _measure(bounds: np.ndarray, rows: int, known: np.ndarray, distinct: np.ndarray, sizes: np.ndarray) -> None:
    """The most bytes that each column's texts can take."""
    width = uint64(len(sizes))
    for row in range(uint64(rows)):
        for column in range(width):
            sizes[column] += np.int64(bounds[row * width + column + _ONE]) - np.int64(bounds[row * width + column]) - 1
    for column in range(width):
        if distinct[column] >= 0:
            sizes[column] = 0
            for code in range(distinct[column]):
                sizes[column] += known[column, code, 1]


@lean_kernel
def _gather(
    text: np.ndarray,
    words: np.ndarray,
    bounds: np.ndarray,
    rows: int,
    stride: int,
    known: np.ndarray,
    distinct: np.ndarray,
    firsts: np.ndarray,
    letters: np.ndarray,
    letter_words: np.ndarray,
    offsets: np.ndarray,
) -> uint64:
    """From each column's place in `firsts`, a text for each code, or else for each row. Gives the longest size."""
    width, longest = len(distinct), uint64(0)
    for first in range(0, rows, stride):
        for column in range(width):
            coded, own = distinct[column] >= 0, offsets[firsts[column] :]
            for each in range(uint64(first), uint64(min(first + stride, distinct[column] if coded else rows))):
                if coded:
                    start, size = uint64(known[column, each, 0]), uint64(known[column, each, 1])
                else:
                    start, size = _cell(text, bounds, each * uint64(width) + uint64(column))
                at, done, longest = uint64(own[each]), uint64(0), max(longest, size)
                if start and text[start - _ONE] == _QUOTE:
                    own[each + _ONE] = _copy_quoted(text, start, start + size, letters, at)
                    continue
                while done < size:
                    letter_words[at + done] = _word(words, start + done, size - done)
                    done += _WORD
                own[each + _ONE] = at + size
    return longest


@lean_kernel
def _cell(text: np.ndarray, bounds: np.ndarray, cell: uint64) -> tuple[uint64, uint64]:
    """Its start and size, inside any quotation marks."""
    start, end = uint64(bounds[cell]), uint64(bounds[cell + _ONE]) - _ONE
    if end > start and text[end - _ONE] == _RETURN:
        end -= _ONE
    if text[start] <= _QUOTE:
        if end > start + _ONE and text[start] == _QUOTE:
            start, end = start + _ONE, end - _ONE
        at = start
        while at < end and (text[at] == _SPACE or _TAB <= text[at] <= _RETURN):
            at += _ONE
        if at == end:
            end = start
    return start, end - start


@lean_kernel
def _word(words: np.ndarray, start: uint64, size: uint64) -> uint64:
    """The first eight of `size` bytes, or all of them if they are fewer."""
    at = min(start, uint64(len(words) - 1))
    return (words[at] >> (_WORD * (start - at))) & (_ALL_BITS >> (_WORD * (_WORD - min(size, _WORD))))


@lean_kernel
def _copy_quoted(text: np.ndarray, start: uint64, end: uint64, letters: np.ndarray, at: uint64) -> uint64:
    while start < end:
        letters[at] = text[start]
        start += _ONE + uint64(text[start] == _QUOTE)
        at += _ONE
    return at
