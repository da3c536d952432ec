"""A random sample of the rows of a text that is too long to hold, drawn in one pass.

Each row gets a random key from the seed and its place, and the sample is the rows with the least keys. So it is the
same however the file is cut into pieces, and a larger sample holds every smaller one.
"""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from engine.core.work import Work
from engine.readers import limits, quoting
from engine.readers.contents import pieces_of
from engine.readers.grid import Draw, Grid
from engine.readers.separator import find_separator
from engine.tables.source import ReadOptions, Source

PIECE = 4 * 2**20
LONGEST_ROW = 16 * PIECE
# So many rows are kept whatever their keys, since the names are found among them.
FIRST_ROWS = 1_000
# Some of the rows that are drawn prove to be no data, such as those with only separators.
SPARE_SHARE = 0.05

_UNITS = {
    "utf-16": "<u2",
    "utf-16-le": "<u2",
    "utf-16-be": ">u2",
    "utf-32": "<u4",
    "utf-32-le": "<u4",
    "utf-32-be": ">u4",
}


@dataclass(frozen=True, eq=False)
class _Lines:
    texts: pa.Array
    places: np.ndarray
    keys: np.ndarray

    def where(self, which: np.ndarray) -> "_Lines":
        return _Lines(self.texts.filter(pa.array(which)), self.places[which], self.keys[which])


def drawn_rows(source: Source, work: Work) -> tuple[bytes, Draw]:
    """The first rows, and among the rest those that the sample may take, as a text in the file's own encoding."""
    options = source.options
    assert options.sample_rows
    first = (options.header_row or 0) + FIRST_ROWS
    wanted = int(options.sample_rows * (1 + SPARE_SHARE)) + FIRST_ROWS
    random, kept = np.random.default_rng(options.sample_seed), list[_Lines]()
    seen, filled, held, most_key = 0, 0, 0, 1.0

    def prune() -> None:
        nonlocal held, most_key
        keys = np.concatenate([lines.keys[lines.places >= first] for lines in kept])
        most_key, held = np.partition(keys, wanted)[wanted] if len(keys) > wanted else most_key, min(len(keys), wanted)
        for at, lines in enumerate(kept):
            kept[at] = lines.where((lines.places < first) | (lines.keys < most_key))

    for texts, blank in _rows(source, work, PIECE):
        count = min(len(texts), (options.last_row or seen + len(texts)) - seen)
        lines = _Lines(texts[:count], np.arange(seen, seen + count), random.random(count))
        later = (lines.places >= first) & ~blank[:count]
        kept.append(lines.where((lines.places < first) | (later & (lines.keys < most_key))))
        seen, filled, held = seen + count, filled + int(later.sum()), held + len(kept[-1].keys)
        if held > 1.5 * wanted:
            prune()
        if seen == options.last_row:
            break
    if not kept:
        return b"", Draw.of_all(0, options.sample_seed)
    prune()
    places, keys = (np.concatenate([getattr(lines, name) for lines in kept]) for name in ("places", "keys"))
    text = b"".join(_bytes_of(lines.texts) for lines in kept if len(lines.keys))
    return text, Draw(places, keys, filled - int(np.count_nonzero(places >= first)))


def first_rows(source: Source, about_bytes: int) -> tuple[bytes, int]:
    """The start of the file as far as the end of a row, and how many rows that is."""
    for texts, _ in _rows(source, Work(), about_bytes):
        return _bytes_of(texts).to_pybytes(), len(texts)
    return b"", 0


def with_draw(grid: Grid, draw: Draw) -> Grid:
    if len(grid) != len(draw.keys):
        raise limits.Unreadable(
            "has quotation marks that leave unclear where its rows end; export the table again", True
        )
    return replace(grid, draw=draw)


def _bytes_of(texts: pa.Array) -> pa.Buffer:
    _, offsets, letters = texts.buffers()
    start, end = np.frombuffer(offsets, np.int64)[[texts.offset, texts.offset + len(texts)]].tolist()
    return letters[start:end]


def _rows(source: Source, work: Work, size: int) -> Iterator[tuple[pa.Array, np.ndarray]]:
    """The rows of each piece with their line ends, and which of them are blank."""
    rest, unit, separator = b"", np.dtype(np.uint8), ""
    for piece, done in chain(pieces_of(Path(source.path), size), [(b"", 1.0)]):
        work.report(done)
        text = rest + piece
        if not text:
            return
        unit = unit if separator else _unit_of(text, source.options)
        letters = np.frombuffer(text, unit, len(text) // unit.itemsize)
        # Only ASCII's marks matter here, so a wider letter may stand as any other byte.
        raw = letters if unit.itemsize == 1 else np.minimum(letters, 255).astype(np.uint8)
        separator = separator or separator_in(raw.tobytes(), source.options)
        ends = quoting.row_ends(raw, separator, final=not piece)
        bounds = np.append(0, ends) * unit.itemsize
        if not piece and text[bounds[-1] :].strip(b"\x1a\0"):
            ends, bounds = np.append(ends, len(raw)), np.append(bounds, len(text))
        rest = text[bounds[-1] :]
        if len(rest) > LONGEST_ROW:
            limits.check_cell(len(rest))
        if len(ends):
            filled = (raw[: ends[-1]] > ord(" ")) & (raw[: ends[-1]] != ord(separator))
            texts = pa.Array.from_buffers(
                pa.large_binary(), len(ends), [None, pa.py_buffer(bounds), pa.py_buffer(text)]
            )
            yield texts, ~np.logical_or.reduceat(filled, bounds[:-1] // unit.itemsize)


def _unit_of(start: bytes, options: ReadOptions) -> np.dtype:
    from bs4.dammit import EncodingDetector  # slow to import

    marked = EncodingDetector.strip_byte_order_mark(start[:8])[1]
    encoding = codecs.lookup(options.encoding or marked or "utf-8").name
    return np.dtype(_UNITS.get(codecs.lookup(marked).name if marked and encoding in _UNITS else encoding, "u1"))


def separator_in(start: bytes, options: ReadOptions) -> str:
    """Of a text that has not been decoded."""
    text = start.lstrip(b"\xef\xbb\xbf\xfe\xff").replace(b"\0", b"")
    return find_separator(text, options.separator)[0][0] if text.decode(errors="ignore").strip() else ","
