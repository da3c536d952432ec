"""The table inside a grid: its names, and the rows and columns that hold data."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine import wording
from engine.notes import Note
from engine.tables.cells.names import distinct_names
from engine.tables.cells.spellings import mask, matches, trimmed
from engine.tables.reading.excerpt import WORD
from engine.tables.reading.footer import find_footer
from engine.tables.reading.grid import Grid
from engine.tables.reading.header import Header, find_header
from engine.tables.reading.limits import Unreadable
from engine.work import Work

MOST_OVERLONG_SHARE = 0.2
COMPARED_COLUMNS = 12


@dataclass(frozen=True, eq=False)
class Body:
    names: list[str]
    columns: list[pa.ChunkedArray]
    notes: list[Note]


class _Rows:
    """The rows that are still taken for data, and a note on each group that was left out."""

    def __init__(self, grid: Grid) -> None:
        self.grid, self.kept = grid, grid.filled > 0
        self.notes: list[Note] = []

    def indices(self) -> np.ndarray:
        return np.flatnonzero(self.kept)

    def describe(self, rows: np.ndarray) -> str:
        example = f": {wording.quoted(line)}" if (line := self.grid.line(int(rows[0]))) else ""
        return f"{'row' if len(rows) == 1 else 'the first is row'} {rows[0] + 1:,}{example}"

    def leave_out(self, which: np.ndarray | list[int], what: str, advice: str = "") -> None:
        rows = np.asarray(which, np.int64)
        if len(rows):
            self.kept[rows] = False
            subject = f"{wording.count(len(rows), 'row')} {what} {'was' if len(rows) == 1 else 'were'}"
            self.notes.append(Note(f"{subject} left out ({self.describe(rows)}){advice}.", warning=bool(advice)))


def find_body(grid: Grid, work: Work) -> Body:
    rows = _Rows(grid)
    if not rows.kept.any():
        raise Unreadable("has only empty cells; save or export the table again")
    header = find_header(grid, rows.indices())
    top = header.start if header.names is None else header.names
    rows.leave_out(np.flatnonzero(rows.kept[:top]), "above the table")
    rows.leave_out(header.below, "of units or headings under the column names")
    rows.kept[: header.start] = False
    if header.names is not None:
        rows.leave_out(_repeats(grid, rows.kept, header), "repeating the column names")
    if not rows.kept.any():
        raise Unreadable("has column names but no rows of data; save or export it again with its rows")
    work.check()
    totals, remarks = find_footer(grid, rows.indices(), header)
    rows.leave_out(totals, "of totals or other figures below the table")
    rows.leave_out(remarks, "of notes below the table")
    rows.leave_out(_comments(grid, rows.kept, header), "of comments")
    # Blank lines after the last row are no rows to anyone.
    rows.leave_out(
        np.flatnonzero(grid.filled[header.start : rows.indices()[-1]] == 0) + header.start, "with nothing in any cell"
    )
    if header.names is None:
        written = [""] * len(grid.columns)
        _note_uneven_rows(rows)
    else:
        written = _fit_names(_names(grid, header), header, rows)
    work.check()
    return _body(written, _take(grid, rows.indices(), work), header, rows.notes)


def _names(grid: Grid, header: Header) -> list[str]:
    assert header.names is not None
    names = [unicodedata.normalize("NFC", re.sub(r"\s*[\r\n]\s*|\xa0", " ", name)) for name in grid.row(header.names)]
    if not re.match(r"(?i)# ?of\b", names[0]):
        names[0] = re.sub(r"^(?:#{2,} ?|# )(?=.)", "", names[0])
    return names


def _repeats(grid: Grid, kept: np.ndarray, header: Header) -> np.ndarray:
    """Where exports that were pasted together give the names again."""
    assert header.names is not None
    named = [(column, name) for column, name in zip(grid.columns, grid.row(header.names), strict=True) if name]
    if len(named) == 1 and (header.looks == WORD).all():
        return np.array([], np.int64)
    rows = np.flatnonzero(kept & mask(pc.match_substring(named[0][0], named[0][1])))
    for column, name in named[:COMPARED_COLUMNS]:
        if len(rows):
            rows = rows[mask(pc.equal(trimmed(column.take(rows)), name))]
    return rows


def _comments(grid: Grid, kept: np.ndarray, header: Header) -> np.ndarray:
    lone = np.flatnonzero(kept & (grid.lengths == 1))
    if header.width == 1 or len(lone) in (0, kept.sum()):
        return lone[:0]
    return lone[matches(grid.columns[0].take(lone), r"^\s*(?:#|//)")]


def _fit_names(names: list[str], header: Header, rows: _Rows) -> list[str]:
    """Deals with rows that have more or fewer cells than there are names."""
    assert header.names is not None
    grid, length = rows.grid, int(rows.grid.lengths[header.names])
    overlong = np.zeros(len(grid), bool)
    for column in grid.columns[length:]:
        overlong |= mask(column.is_valid())
    overlong &= rows.kept
    total, extra = int(rows.kept.sum()), int(overlong.sum())
    if extra and extra <= max(MOST_OVERLONG_SHARE * total, 1) and extra < total and not _all_longer(rows, length):
        advice = "; put quotation marks around any cell that contains the separator"
        rows.leave_out(np.flatnonzero(overlong), "with more cells than there are column names", advice)
    elif extra and len(names) == length + 1 and _all_longer(rows, length) and _has_row_names(grid, rows.indices()):
        sentence = "The rows have one cell more than there are column names, so the first was read as a row label."
        rows.notes.append(Note(sentence, warning=True))
        return ["", *names[:-1]]
    else:
        # A row that only ends in an extra separator may have been shifted too, if few others do.
        overlong |= rows.kept & (grid.lengths > max(length, np.median(grid.lengths[rows.kept])))
    if extra := int((overlong & rows.kept).sum()):
        rows.notes.append(
            Note(
                f"There are more cells than column names in {wording.count(extra, 'row')} "
                f"({rows.describe(np.flatnonzero(overlong))}); check that the values stand under the right names.",
                warning=True,
            )
        )
    last_named = max(position for position, name in enumerate(names, 1) if name)
    if len(short := np.flatnonzero(rows.kept & (grid.lengths < last_named))):
        rows.notes.append(
            Note(
                f"There are fewer cells than column names in {wording.count(len(short), 'row')}, "
                f"so the last columns have gaps there ({rows.describe(short)})."
            )
        )
    return names


def _note_uneven_rows(rows: _Rows) -> None:
    lengths = rows.grid.lengths
    uneven = np.flatnonzero(rows.kept & (lengths != np.bincount(lengths[rows.kept]).argmax()))
    if len(uneven):
        sentence = f"The number of cells is unusual in {wording.count(len(uneven), 'row')} ({rows.describe(uneven)})"
        rows.notes.append(Note(f"{sentence}; check that the values stand in the right columns.", warning=True))


def _all_longer(rows: _Rows, length: int) -> bool:
    lengths = rows.grid.lengths[rows.kept]
    return bool(lengths.min() == lengths.max() > length)


def _has_row_names(grid: Grid, rows: np.ndarray) -> bool:
    """R writes a distinct label before each row, and no name above them."""
    return len(pc.unique(grid.columns[0].take(rows)).drop_null()) == len(rows)


def _take(grid: Grid, rows: np.ndarray, work: Work) -> list[pa.ChunkedArray]:
    if rows[-1] - rows[0] + 1 == len(rows):
        return [column.slice(int(rows[0]), len(rows)) for column in grid.columns]
    kept = np.zeros(len(grid), bool)
    kept[rows] = True
    flags = pa.array(kept)
    return work.map(lambda column: column.filter(flags), grid.columns)


def _body(written: list[str], columns: list[pa.ChunkedArray], header: Header, notes: list[Note]) -> Body:
    empty = [column.null_count == len(column) for column in columns]
    used = [position for position, name in enumerate(written) if name or not empty[position]]
    if skipped := used[-1] + 1 - len(used):
        notes.append(Note(f"The table was read without its {wording.count(skipped, 'empty, unnamed column')}."))
    names, renamed = distinct_names([written[position] for position in used])
    if header.names is None:
        renamed = [Note(f"The first row looks like data, not names, so the columns became {wording.names(names, 3)}.")]
    elif header.doubtful:
        sentence = f"Row {header.names + 1:,} was read as the column names although it is mostly numbers or dates"
        notes.append(Note(f"{sentence}; if it is data, add a row of names above it.", warning=True))
    if blank := [name for name, position in zip(names, used, strict=True) if empty[position]]:
        notes.append(Note(f"There are no values in {wording.names(blank)}.", tuple(blank)))
    return Body(names, [columns[position] for position in used], notes + renamed)
