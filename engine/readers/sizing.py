"""Whether a file will fit in memory, judged from its first rows before it is read; and if not, what sample would."""

from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.core.work import Work
from engine.readers import delimited, limits
from engine.readers.contents import is_packed, pieces_of, size_of
from engine.readers.registry import reader_for
from engine.readers.sampling import first_rows, separator_in
from engine.tables.source import SPACES, Source

PROBED_BYTES = 2**20
# A preview of a text longer than this reads only its start, even to tell its encoding.
LONGEST_PREVIEWED_WHOLE = 64 * 2**20
# A cell's offset and its value; and what the columns in hand, and the search for the table, need for a row.
BYTES_PER_OFFSET, BYTES_PER_VALUE, BYTES_PER_ROW = 4, 8, 60
# Packed files of no more than this, and others a hundred times as large, are not worth an estimate.
SURELY_SMALL = 10_000
# A sample leaves room to explore and to train.
SAMPLE_SHARE_OF_MEMORY, LARGEST_OFFER = 0.2, 1_000_000


@dataclass(frozen=True)
class _Size:
    """Of a text, once unpacked."""

    bytes: float
    rows: float
    cells: float

    @property
    def memory(self) -> float:
        """The text is held beside its cells, and then the cells beside their values."""
        cells = self.bytes + BYTES_PER_OFFSET * self.cells
        return cells + max(self.bytes, BYTES_PER_VALUE * self.cells) + BYTES_PER_ROW * self.rows

    def times(self, share: float) -> "_Size":
        return _Size(self.bytes * share, self.rows * share, self.cells * share)


def is_delimited(source: Source) -> bool:
    return reader_for(_start(source)[0], source) is delimited


def start_of_long_text(source: Source, most_bytes: int) -> bytes:
    """Its first rows, or nothing if the file is short or of another type."""
    start, share = _start(source)
    long = len(start) > share * LONGEST_PREVIEWED_WHOLE and reader_for(start, source) is delimited
    return first_rows(source, most_bytes)[0] if long else b""


def plan_reading(source: Source, work: Work) -> list[int | None]:
    """How many rows of the sample each file gives. Refuses what would not fit."""
    sample = source.options.sample_rows
    files = [Source(path, source.options) for path in source.paths]
    if not (sample and source.more) and not any(map(_may_be_large, files)):
        return [sample] * len(files)
    sizes = [_estimate(file, work) for file in files]
    if texts := [size for size in sizes if size]:
        whole = _Size(*np.sum([(size.bytes, size.rows, size.cells) for size in texts], axis=0))
        if refusal := _refusal(whole, sample, copies=2 if source.more else 1):  # several are read alone, then together
            if sizes[0]:  # what is no text at all is refused as that
                delimited.read_grid(first_rows(files[0], PROBED_BYTES)[0], files[0], work, None)
            raise refusal
    if sample is None:
        return [None] * len(files)
    weights = [size.rows for size in texts] if all(sizes) else [_bytes(file) for file in files]
    shares = np.diff(np.round(np.cumsum([0, *weights]) / max(sum(weights), 1) * sample))
    return [max(int(share), 1) for share in shares]


def _refusal(whole: _Size, sample: int | None, copies: int) -> limits.TooLarge | None:
    size, free = whole.times(min((sample or whole.rows) / whole.rows, 1)), limits.free_memory()
    if size.bytes > limits.MOST_BYTES:
        cause = f"is larger than the limit of {limits.MOST_BYTES / 1e9:g} GB"
    elif size.rows > limits.MOST_ROWS:
        cause = f"has more than the limit of {limits.MOST_ROWS:,} rows"
    elif size.cells > limits.MOST_CELLS:
        cause = f"has more than the limit of {limits.MOST_CELLS:,} cells"
    elif copies * size.memory > free:
        cause = limits.shortage(copies * size.memory, free)
    else:
        return None
    share = min(SAMPLE_SHARE_OF_MEMORY * free / copies / size.memory, limits.MOST_BYTES / size.bytes / 2, 0.5)
    rows = int(max(min(share * size.rows, LARGEST_OFFER), 1))
    return limits.TooLarge(cause, rows - rows % 10 ** (len(str(rows)) - 1))


def _bytes(file: Source) -> int:
    with suppress(limits.Unreadable):  # which reading it will say, under its own name
        return size_of(Path(file.path))
    return 0


def _may_be_large(file: Source) -> bool:
    size = _bytes(file)
    with suppress(limits.Unreadable):
        return size > 100 * SURELY_SMALL or (size > SURELY_SMALL and is_packed(Path(file.path)))
    return False


def _start(source: Source) -> tuple[bytes, float]:
    with closing(pieces_of(Path(source.path), PROBED_BYTES)) as pieces:
        return next(pieces, (b"", 1.0))


def _estimate(file: Source, work: Work) -> _Size | None:
    """None for a file of another type, or one that reading will refuse for a reason of its own."""
    work.check()
    with suppress(limits.Unreadable):
        start, share = _start(file)
        if start and reader_for(start, file) is delimited:
            text, rows = first_rows(file, PROBED_BYTES)
            separator = separator_in(text, file.options)
            cells = len(text.split()) if separator == SPACES else text.count(separator.encode()) + rows
            return _Size(len(text), rows, max(cells, 1)).times(len(start) / share / len(text)) if rows else None
    return None
