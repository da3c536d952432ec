"""From delimited text to a grid, in blocks that are parsed side by side."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from engine.core.notes import Note
from engine.core.work import Work
from engine.readers import limits, quoting
from engine.readers.grid import Grid
from engine.readers.separator import SEPARATORS, find_separator
from engine.readers.text import SNIFFED_BYTES, Decoded, decode
from engine.tables.cells.spellings import (
    CODED,
    MOST_CODES,
    blanked,
    decoded,
    first_bytes,
    is_coded,
    mask,
    matches,
    trimmed,
)
from engine.tables.source import NO_SEPARATOR, SPACES, WIDE_SPACES, ReadAgain, Source

BLOCK_BYTES = 4 * 2**20
BLOCK_BYTES_PER_COLUMN = 8_000
LONGEST_BLOCK = 2**30
FEWEST_BYTES_FOR_KERNELS = 8 * 2**20

_LINE_END = re.compile(rb"\r\n?|\n")
_ALIGNED = re.compile(rb"(?: *+\S++(?: \S++)*+ {2,}+\S[^\r\n]*+[\r\n]++){2}")
_SAVE_AS_CSV = "save the table as “CSV UTF-8” and open that"
_OTHER_FORMATS = {
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar[\x00 ]": (
        "is an archive; unpack it and open the table inside"
    ),
    rb"%PDF-|\{\\rtf": f"is a document, not a table; {_SAVE_AS_CSV}",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|\x93NUMPY|\x89HDF|ARROW1|RD[XA][23]\n|X\n\0|.{4}Standard (?:Jet|ACE)": (
        f"is a type of file that Fitscope does not read; {_SAVE_AS_CSV}"
    ),
}
_QUOTE, _RETURN, _NEWLINE = b'"\r\n'


@dataclass(frozen=True, eq=False)
class _Block:
    columns: list[pa.Array]
    lengths: np.ndarray
    swallowed: list[str]


def recognises(data: bytes, source: Source) -> bool:
    """Whatever no other reader takes."""
    return True


def read_grid(data: bytes, source: Source, work: Work, most_bytes: int | None) -> Grid:
    for signature, fault in _OTHER_FORMATS.items():
        if source.path and re.match(signature, data[:SNIFFED_BYTES], re.DOTALL):
            raise limits.Unreadable(fault)
    found = decode(data, source, work=work.part(0, 0.1)) if source.path else Decoded(data)
    del data  # if the text is a copy, that frees the file's own bytes
    text, notes = found.utf8, list(found.notes)
    if source.options.sheet is not None:
        notes.append(Note.of("unused_sheet_option", warning=True, sheet=source.options.sheet))
    end = text.find(b"\n", most_bytes) + 1 if most_bytes else 0
    grid = split_cells(text[:end] if end else text, work.part(0.1, 1), source.options.separator, source)
    grid = replace(grid, encoding=found.encoding, sample=found.sample)
    return replace(grid, notes=(*notes, *grid.notes), partial=0 < end < len(text))


def split_cells(text: bytes, work: Work, chosen: str | None = None, source: Source | None = None) -> Grid:
    """Finds the separator unless one is `chosen`. Given the `source`, notes have its other readings as fixes."""
    if not text or text.isspace():
        raise limits.Unreadable("is empty; save or export the table again")
    separator, text = find_separator(text, chosen)
    if separator == WIDE_SPACES:
        grid = _split(re.sub(rb" {2,}", b"\t", re.sub(rb"(?m)^ +", b"", text)), "\t", work)
    else:
        grid = _split(text, separator, work)
    code = "spaces_as_separator" if separator in (SPACES, WIDE_SPACES) else ""
    if not chosen and separator == NO_SEPARATOR and text.startswith(b'"') and (inner := _inner_separator(grid)):
        lines = "\n".join(grid.columns[0].fill_null("").to_pylist())
        grid, separator = _split(lines.encode(), inner, work), inner
        code = "quoted_rows_split"
    if code and not chosen:
        fixes = (ReadAgain("Read as one column", source.changed(separator=NO_SEPARATOR)),) if source else ()
        grid = replace(grid, notes=(Note.of(code, fixes=fixes), *grid.notes))
    elif not chosen and separator == NO_SEPARATOR and _ALIGNED.match(text):
        grid = replace(grid, notes=(Note.of("unevenly_aligned", warning=True), *grid.notes))
    return replace(grid, separator=separator)


def _inner_separator(grid: Grid) -> str:
    """A spreadsheet that expected another separator puts each line in one cell, and saves it so."""
    lines = grid.columns[0].slice(0, 100).drop_null().to_pylist()
    tight = (each for each in SEPARATORS if lines[1:] and each + " " not in lines[0] and not lines[0][:1].isdigit())
    return next((each for each in tight if all(each in line for line in lines)), "")


def _split(text: bytes, separator: str, work: Work) -> Grid:
    notes: list[Note] = []
    spans, quoted = _spans(text, separator, work)
    if not all(work.quiet().map(lambda span: quoting.is_regular(_bytes_of(text)[span], separator), quoted)):
        text, notes = quoting.make_regular(text, separator, work)
        spans, quoted = _spans(text, separator, work)
    compiled = len(text) >= FEWEST_BYTES_FOR_KERNELS
    blocks = work.part(0, 0.9).map(
        lambda span: _parse(memoryview(text)[span], separator, compiled, span in quoted), spans
    )
    lengths = np.concatenate([block.lengths for block in blocks])
    width = max(len(block.columns) for block in blocks)
    limits.check_shape(len(lengths), width, len(text))
    if swallowed := [cell for block in blocks for cell in block.swallowed]:
        notes.append(Note.of("swallowed_rows", warning=True, cells=len(swallowed), example=swallowed[0]))
    return Grid(_joined(blocks, width, work.part(0.9, 1)), lengths, separator, tuple(notes))


def _bytes_of(text: bytes | memoryview) -> np.ndarray:
    return np.frombuffer(text, np.uint8)


def _first_width(text: bytes | memoryview, separator: str) -> int:
    """The cells of the first line."""
    line_end = _LINE_END.search(text)
    line = bytes(text[: line_end.start()] if line_end else text)
    return b"".join(line.split(b'"')[::2]).count(separator.encode()) + 1


def _count(text: bytes | memoryview, byte: int, start: int = 0, end: int | None = None) -> int:
    """Far quicker than `bytes.count`, and it lets other threads run."""
    raw = _bytes_of(text)[start:end]
    return sum(int(np.count_nonzero(raw[at : at + 2**20] == byte)) for at in range(0, len(raw), 2**20))


def _spans(text: bytes, separator: str, work: Work) -> tuple[list[slice], list[slice]]:
    """Stretches of whole rows, and those with quotation marks. Each ends at a line end after an even number of them."""
    size = max(BLOCK_BYTES, min(_first_width(text, separator) * BLOCK_BYTES_PER_COLUMN, 16 * BLOCK_BYTES))
    spans, quoted, start = [], [], 0
    while start < len(text):
        work.check()
        end, counted, quotes = min(start + size, len(text)), start, 0
        while True:
            line_end = _LINE_END.search(text, end)
            end = line_end.end() if line_end else len(text)
            if (first_quote := text.find(b'"', counted, end)) >= 0:
                quotes += _count(text, _QUOTE, first_quote, end)
            counted = end
            if quotes % 2 == 0 or end == len(text):
                break
            next_quote = text.find(b'"', end)
            end = len(text) if next_quote < 0 else next_quote
        spans.append(slice(start, end))
        quoted += spans[-1:] if quotes else []
        start = end
    return spans, quoted


def _parse(block: bytes | memoryview, separator: str, compiled: bool, quoted: bool) -> _Block:
    if len(block) > LONGEST_BLOCK:
        limits.check_cell(len(block))
    if block[-1] not in (_NEWLINE, _RETURN):
        block = b"".join([block, b"\n"])
    if separator == SPACES:
        block, separator = _tabbed(bytes(block)), "\t"
    width = _first_width(block, separator)
    if compiled and (columns := _tokenised(block, separator, width)):
        lengths = np.full(len(columns[0]), width, np.int32)
    else:
        columns, lengths = _read_any_rows(bytes(block), separator, width)
    while len(columns) > 1 and columns[-1].null_count == len(lengths):
        columns.pop()
    return _Block(columns, lengths, _swallowed_rows(block, columns, separator) if quoted else [])


def _tokenised(block: bytes | memoryview, separator: str, width: int) -> list[pa.Array] | None:
    """None if the rows are uneven, or a cell holds only spaces that are not ASCII."""
    from engine.readers.tokenising import tokenise

    if width > limits.MOST_COLUMNS or not (found := tokenise(_bytes_of(block), separator, width)):
        return None
    if found.longest > limits.LONGEST_CELL:
        _check_lengths(found.texts)
    return found.columns if found.ascii or _without_blanks(found.texts) is found.texts else None


def _read_any_rows(block: bytes, separator: str, width: int) -> tuple[list[pa.Array], np.ndarray]:
    """With how many cells each row had."""
    columns = None
    # Arrow pads blank lines by itself, so a wide table is checked for them first.
    if width <= limits.MOST_CELLS_PER_BYTE or _is_dense(block, width):
        columns = _read_even_rows(block, separator, width)
    if columns is None:
        padded, lengths = _padded(block, separator)
        columns = _read_even_rows(padded, separator, int(lengths.max()))
        if columns is None:
            raise limits.Unreadable("is damaged and cannot be split into cells; save or export the table again", True)
    else:
        lengths = np.full(len(columns[0]), width, np.int32)
    if any(mark in block for mark in b' "\t\v\f' if mark != ord(separator)) or not block.isascii():
        columns = list(map(_without_blanks, columns))
    for column in columns:
        if column.get_total_buffer_size() > limits.LONGEST_CELL:
            _check_lengths(column)
    return columns, lengths


def _check_lengths(texts: pa.Array) -> None:
    limits.check_cell(pc.max(pc.utf8_length(texts)).as_py() or 0)


def _without_blanks(column: pa.Array) -> pa.Array:
    # Read as signed, the first byte of every sort of space is at most that of the plain one.
    if all(firsts.view(np.int8).min() > ord(" ") for firsts in first_bytes(pa.chunked_array([column]))):
        return column
    return blanked(column, mask(pc.equal(trimmed(column), "")))


def _is_dense(block: bytes, width: int) -> bool:
    lines = _count(block, _NEWLINE) + _count(block, _RETURN)
    return width <= limits.MOST_COLUMNS and lines * width <= len(block) * limits.MOST_CELLS_PER_BYTE


def _read_even_rows(block: bytes, separator: str, width: int) -> list[pa.Array] | None:
    """None unless every row has `width` cells."""
    names = [str(position) for position in range(width)]
    try:
        table = csv.read_csv(
            pa.BufferReader(block),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 1),
            # Arrow needs warning of quoted line breaks only to cut a text into blocks, which is slow and done already.
            csv.ParseOptions(delimiter=separator, quote_char=b'"' in block and '"', ignore_empty_lines=False),
            csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=not block.isascii(),
            ),
        )
    except pa.ArrowInvalid:
        return None
    return [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns]


def _padded(block: bytes, separator: str) -> tuple[bytes, np.ndarray]:
    """The block with separators added to its shorter rows, and how many cells each row had."""
    raw = np.frombuffer(block, np.uint8)
    outside = ~np.logical_xor.accumulate(raw == _QUOTE)
    ends = raw == _NEWLINE
    ends[1:] &= raw[:-1] != _RETURN
    row_ends = np.flatnonzero((ends | (raw == _RETURN)) & outside)
    separators = np.flatnonzero((raw == ord(separator)) & outside)
    lengths = np.diff(np.searchsorted(separators, row_ends), prepend=0).astype(np.int32) + 1
    limits.check_shape(len(lengths), int(lengths.max()), len(block))
    return np.insert(raw, np.repeat(row_ends, lengths.max() - lengths), ord(separator)).tobytes(), lengths


def _tabbed(block: bytes) -> bytes:
    """One tab for each run of spaces between cells."""
    raw = np.frombuffer(block, np.uint8)
    space = (raw == ord(" ")) & ~np.logical_xor.accumulate(raw == _QUOTE)
    line_end = (raw == _NEWLINE) | (raw == _RETURN)
    kept = ~(space & np.append(True, (space | line_end)[:-1]))
    raw, space, line_end = np.where(space, np.uint8(ord("\t")), raw)[kept], space[kept], line_end[kept]
    return raw[~(space & np.append(line_end[1:], True))].tobytes()


def _swallowed_rows(block: bytes | memoryview, columns: list[pa.Array], separator: str) -> list[str]:
    """Cells that hold a line break and exactly the separators of a row per break, as two stray marks leave."""
    if len(columns) < 3 or _count(block, _NEWLINE) <= len(columns[0]):
        return []
    found = []
    for column in columns:
        broken = decoded(column.filter(matches(pa.chunked_array([column]), "\n")))
        breaks, separators = (pc.count_substring(broken, mark).to_numpy() for mark in ("\n", separator))
        tight = pc.count_substring(broken, separator + " ").to_numpy() == 0
        found += broken.filter(pa.array(tight & (separators == breaks * (len(columns) - 1)))).to_pylist()
    return found


def _joined(blocks: list[_Block], width: int, work: Work) -> list[pa.ChunkedArray]:
    """Takes the columns out of the blocks, so that each is freed once it is joined."""
    for block in blocks:
        if len(block.columns) < width:
            block.columns.extend([pa.nulls(len(block.lengths), pa.string())] * (width - len(block.columns)))
    chunks = dict(enumerate(zip(*(block.columns for block in blocks), strict=True)))
    for block in blocks:
        block.columns.clear()
    if not any(isinstance(chunk, pa.DictionaryArray) for column in chunks.values() for chunk in column):
        return [pa.chunked_array(column, pa.string()) for column in chunks.values()]
    columns = work.map(lambda position: _column_of(chunks.pop(position)), range(width))
    pa.default_memory_pool().release_unused()
    return columns


def _column_of(chunks: Sequence[pa.Array]) -> pa.ChunkedArray:
    """Coded if most of it is, and its distinct cells are few enough."""
    if 2 * sum(len(chunk) for chunk in chunks if is_coded(chunk)) > sum(map(len, chunks)):
        with suppress(pa.ArrowInvalid):
            coded = [chunk if is_coded(chunk) else pc.dictionary_encode(chunk).cast(CODED) for chunk in chunks]
            if len((whole := pa.concat_arrays(coded)).dictionary) <= MOST_CODES:
                return pa.chunked_array([whole])
    return pa.chunked_array(list(map(decoded, chunks)), pa.string())
