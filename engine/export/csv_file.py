"""CSV files as a spreadsheet would save them, and safe to open in one."""

import math
import os
from collections.abc import Iterable, Sequence
from typing import BinaryIO, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from engine.core.work import Work, blocks
from engine.storage.destinations import write_whole
from engine.tables.cells.spellings import GUARDED

Values: TypeAlias = pa.Array | pa.ChunkedArray

# Without it, Excel reads the file in the computer's old code page.
BYTE_ORDER_MARK = b"\xef\xbb\xbf"
CELLS_AT_A_TIME = 500_000
# Or an apostrophe that would be taken for the guard against one, and lost on reading.
FORMULA_START = rf"^(?:[=+\-@\t\r]|'{GUARDED}$)"
HARMLESS = r"^(-|[+-](\d+([.,]\d+|[ \x{a0}\x{202f}]\d{3})*[.,]?|[.,]\d+)([eE][+-]?\d+)?[ \x{a0}]?%?)$"
# Any usual separator, since a reader that split there could find a formula after it. And spaces that could be trimmed.
NEEDS_QUOTES = r'[",;|\t\r\n]|^ | $'
# With no comma in the file, a reader may take a space for the separator. And it skips a blank line.
NEEDS_QUOTES_ALONE = r'^([^"]* [^"]*)?$'
LARGEST_EXACT_WHOLE = 2**53


def write_csv(path: str | os.PathLike[str], columns: Sequence[tuple[str, Values]], work: Work | None = None) -> None:
    """Gaps and NaN are empty. Text that a spreadsheet would run as a formula gains a leading apostrophe."""
    work = work or Work()
    rows = len(columns[0][1]) if columns else 0

    def write(file: BinaryIO) -> None:
        headings = _fields(pa.array([heading for heading, _ in columns], pa.string()))
        file.write(BYTE_ORDER_MARK)
        file.write(_lines([headings[place : place + 1] for place in range(len(columns))]) if columns else b"")
        for block in blocks(rows, CELLS_AT_A_TIME // max(len(columns), 1)):
            work.report(block.start / rows)
            file.write(_lines(work.quiet().map(_fields, [values[block] for _, values in columns])))
        work.report(1)

    write_whole(path, write)


def as_spreadsheet_text(cells: Iterable[str]) -> list[str]:
    """For the clipboard: the same guard against formulas that a CSV gets."""
    return _defused(pa.array(list(cells), pa.string())).to_pylist()


def _lines(columns: Sequence[pa.Array]) -> pa.Buffer:
    """Not by Arrow's CSV writer, which can only quote every text or none."""
    lines = pc.binary_join_element_wise(*columns, _text(","), null_handling="replace")
    lines = _quoted(lines, NEEDS_QUOTES_ALONE) if len(columns) == 1 else lines
    ended = pa.concat_arrays([lines, pa.array([""], pa.large_string())])
    return pc.binary_join(pa.LargeListArray.from_arrays([0, len(ended)], ended), _text("\n"))[0].as_buffer()


def _fields(values: Values) -> pa.Array:
    if pa.types.is_floating(values.type):
        values = pc.if_else(pc.is_nan(values), None, values)
        largest = pc.max(pc.abs(values)).as_py() or 0
        if largest <= LARGEST_EXACT_WHOLE and pc.all(pc.equal(pc.floor(values), values)).as_py():
            values = values.cast(pa.int64(), safe=False)  # Arrow would write a long whole number with an exponent
        is_number = math.isfinite(largest)
    else:
        is_number = pa.types.is_integer(values.type)
    texts = values.cast(pa.large_string())
    texts = texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
    return texts if is_number else _quoted(_defused(texts), NEEDS_QUOTES)


def _defused(texts: pa.Array) -> pa.Array:
    risky = pc.match_substring_regex(texts, FORMULA_START)
    if not pc.any(risky).as_py():
        return texts
    risky = pc.and_not(risky, pc.match_substring_regex(texts, HARMLESS))
    return pc.if_else(risky, pc.utf8_replace_slice(texts, 0, 0, "'"), texts)


def _quoted(texts: pa.Array, pattern: str) -> pa.Array:
    needed = pc.match_substring_regex(texts, pattern)
    if not pc.any(needed).as_py():
        return texts
    mark, doubled = _text('"'), pc.replace_substring(texts, '"', '""')
    return pc.if_else(needed, pc.binary_join_element_wise(mark, doubled, mark, _text("")), texts)


def _text(text: str) -> pa.Scalar:
    return pa.scalar(text, pa.large_string())
