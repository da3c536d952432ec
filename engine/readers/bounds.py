"""The table inside a grid: its names, and the rows and columns that hold data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core import wording
from engine.core.notes import Note, QuickFix, sentence
from engine.core.work import Work
from engine.readers.excerpt import WORD
from engine.readers.footer import find_footer
from engine.readers.grid import UNDECLARED, Declared, Draw, Grid
from engine.readers.header import Header, find_header
from engine.readers.headings import cleaned, grouped, with_parts
from engine.readers.limits import Unreadable
from engine.readers.overlong import mended
from engine.readers.stacked import find_tables, main_table
from engine.tables.cells.names import distinct_names, grid_names
from engine.tables.cells.spellings import decoded, distinct_cells, mask, matches, tested, trimmed
from engine.tables.source import NO_HEADER, SAMPLED, ReadAgain, Rows, Source

MOST_OVERLONG_SHARE = 0.2
COMPARED_COLUMNS = 12
MOST_TABLE_FIXES = 2

_NO_ROWS = "has column names but no rows of data; save or export it again with its rows"
_COMMENT = r"^\s*(?:#|//)"
_PAGE_FURNITURE = r"(?i)^\s*(?:page \d+(?: ?(?:of|/) ?\d+)?|[-=_]*\+[-=_+]{5,}|[-=_+]{8,}|\(?continued\)?)\s*$"


@dataclass(frozen=True, eq=False)
class Body:
    """`rows` are those of the grid that the table has."""

    names: list[str]
    columns: list[pa.ChunkedArray]
    notes: list[Note]
    header_row: int
    rows: np.ndarray
    declared: list[Declared]


class _Rows:
    """The rows that are still taken for data, and a note on each group that was left out."""

    def __init__(self, grid: Grid, source: Source) -> None:
        self.grid, self.source, self.kept = grid, source, grid.filled > 0
        self.notes: list[Note] = []

    def indices(self) -> np.ndarray:
        return np.flatnonzero(self.kept)

    def note(self, code: str, rows: np.ndarray, **more: Any) -> None:
        """On some rows, of which it shows the first."""
        example = sentence("one_example", examples=[line]) if (line := self.grid.line(int(rows[0]))) else ""
        self.notes.append(Note.of(code, rows=len(rows), first=self.grid.number(rows[0]), example=example, **more))

    def fix(self, label: str, **changes: object) -> QuickFix:
        return ReadAgain(label, self.source.changed(**changes))

    def fix_as_names(self, row: int, label: str = "") -> QuickFix:
        """The columns would have other names, so the choices for them lapse."""
        return self.fix(label or f"Use row {row + 1:,} as names", header_row=row + 1, columns=())

    def leave_out(
        self,
        which: np.ndarray | Sequence[int],
        code: str,
        sort: Rows | None = None,
        fixes: tuple[QuickFix, ...] = (),
        **more: Any,
    ) -> None:
        """Unless the user has chosen to keep rows of this `sort`."""
        rows, keep = np.asarray(which, np.int64), self.source.options.keep
        if len(rows) and sort not in keep:
            if sort:
                fixes = (self.fix("Put it back" if len(rows) == 1 else "Put them back", keep=(*keep, sort)), *fixes)
            self.kept[rows] = False
            self.note(code, rows, fixes=fixes, **more)


def find_body(grid: Grid, source: Source, work: Work, totals: Sequence[int] | np.ndarray = ()) -> Body:
    """`totals` are rows that the values of an earlier reading gave away."""
    rows, chosen = _Rows(grid, source), source.options.header_row
    if not rows.kept.any():
        raise Unreadable("has only empty cells; save or export the table again", sheets=grid.sheets)
    if grid.tidy:
        return _tidy_body(rows, work)
    if chosen and not (chosen <= len(grid) and rows.kept[chosen - 1]):
        raise Unreadable(f"has no column names in row {chosen:,}; choose a row with something in it", True)
    _choose_table(rows)
    below = rows.indices()
    below = below[below >= chosen - 1] if chosen else below
    if not len(below):
        raise Unreadable("has nothing to read up to the chosen last row; choose a later one", True)
    header = find_header(grid, below, None if chosen is None else chosen != NO_HEADER)
    top = header.start if header.names is None else header.names
    names = [""] * len(grid.columns) if header.names is None else cleaned(grid.row(header.names))
    if header.parts is not None:
        names = with_parts(names, cleaned(grid.row(header.parts)))
    elif header.names is not None and top and rows.kept[top - 1] and (joined := grouped(grid.row(top - 1), names)):
        names, rows.kept[top - 1] = joined, False
        example = next(name for name in reversed(names) if name)
        rows.notes.append(Note.of("headings_joined", upper=top, lower=top + 1, example=example))
    titles = np.flatnonzero(rows.kept[:top])
    full = [int(row) for row in titles[-10:] if grid.filled[row] * 2 > header.width and not chosen]
    rows.leave_out(titles, "rows_above_table", fixes=tuple(map(rows.fix_as_names, full[-1:])))
    as_names = tuple(map(rows.fix_as_names, header.below[:1]))
    rows.leave_out(header.below, "subheading_rows", "headings", fixes=as_names)
    if header.names is not None:
        rows.kept[header.names] = False
        rows.leave_out(_repeats(grid, rows.kept, header), "repeated_header_rows", "repeats")
    if not rows.kept.any():
        raise Unreadable(_NO_ROWS, True)
    work.check()
    figures, remarks = find_footer(grid, rows.indices(), header)
    rows.leave_out(totals, "total_rows", "totals")
    rows.leave_out(figures, "footer_totals", "totals")
    rows.leave_out(remarks, "footer_notes", "notes")
    rows.leave_out(_comments(grid, rows.kept, header, titles), "comment_rows", "notes")
    # Blank lines after the last row are no rows to anyone.
    rows.leave_out(np.flatnonzero(grid.filled[header.start : rows.indices()[-1]] == 0) + header.start, "blank_rows")
    if header.names is None:
        _note_uneven_rows(rows)
    else:
        names = _fit_names(names, header, rows)
    work.check()
    _keep_sample(rows)
    return _body(names, _take(rows.grid, rows.indices(), work), header, rows)


def _tidy_body(rows: _Rows, work: Work) -> Body:
    grid, last = rows.grid, rows.source.options.last_row
    rows.kept = np.arange(len(grid)) > 0
    rows.leave_out(np.arange(last or len(grid), len(grid)), "rows_after_last")
    if not rows.kept.any():
        raise Unreadable(_NO_ROWS, sheets=grid.sheets)
    _keep_sample(rows)
    header = Header(0, [], 1, np.zeros(0), len(grid.columns))
    return _body(grid.row(0), _take(grid, rows.indices(), work), header, rows)


def _keep_sample(rows: _Rows) -> None:
    """The rows with the least keys, in the file's order. A preview of the first rows shows them all."""
    grid, options = rows.grid, rows.source.options
    if options.sample_rows is None or grid.partial:
        return
    draw, data = grid.draw or Draw.of_all(len(grid), options.sample_seed), rows.indices()
    if len(data) > options.sample_rows:
        rows.kept[data[np.argpartition(draw.keys[data], options.sample_rows)[options.sample_rows :]]] = False
    if (among := len(data) + draw.skipped) > (kept := min(len(data), options.sample_rows)):
        fix = ReadAgain("Change the sample…", rows.source, review=True)
        rows.notes.insert(0, Note.of(SAMPLED, warning=True, fixes=[fix], rows=kept, among=among))


def _choose_table(rows: _Rows) -> None:
    """Leaves out what follows the chosen last row or, with no such choice, any other tables."""
    options = rows.source.options
    if options.last_row is not None:
        after = np.flatnonzero(rows.kept[options.last_row :]) + options.last_row
        rows.leave_out(after, "rows_after_last")
        return
    if not (tables := find_tables(rows.grid)):
        return
    chosen = options.header_row
    table = next(each for each in tables if chosen <= each.stop) if chosen else main_table(tables)
    fixes = [
        rows.fix_as_names(row, f"Read the table at row {row + 1:,}")
        if (row := each.names) is not None
        else rows.fix("Read the first table", header_row=None, last_row=each.stop, columns=())
        for each in tables
        if each is not table
    ]
    others = rows.indices()
    others = others[(others < table.start) | (others >= table.stop)]
    code = "another_table" if len(tables) == 2 else "other_tables"
    first = None if tables[0].names is None else tables[0].names + 1
    whole = rows.fix("Read all as one", header_row=first, last_row=rows.grid.number(len(rows.grid) - 1))
    rows.leave_out(others, code, fixes=(*fixes[:MOST_TABLE_FIXES], whole), warning=True, tables=len(tables) - 1)


def _repeats(grid: Grid, kept: np.ndarray, header: Header) -> np.ndarray:
    """Where exports that were pasted together give the names again."""
    assert header.names is not None
    named = [(column, name) for column, name in zip(grid.columns, grid.row(header.names), strict=True) if name]
    if len(named) == 1 and (header.looks == WORD).all():
        return np.array([], np.int64)
    rows = np.flatnonzero(kept & tested(named[0][0], lambda texts: pc.match_substring(texts, named[0][1])))
    for column, name in named[:COMPARED_COLUMNS]:
        if len(rows):
            rows = rows[mask(pc.equal(trimmed(decoded(column.take(rows))), name))]
    return rows


def _comments(grid: Grid, kept: np.ndarray, header: Header, titles: np.ndarray) -> np.ndarray:
    """Lone cells that are comments, page numbers, ruled lines, or the title again on a new page."""
    lone = np.flatnonzero(kept & (grid.filled == 1))
    if header.width == 1 or len(lone) in (0, kept.sum()):
        return lone[:0]
    cells = decoded(grid.columns[0].take(lone))
    repeated = mask(pc.is_in(cells, value_set=distinct_cells(grid.columns[0].take(titles))))
    return lone[(matches(cells, _COMMENT) & (grid.lengths[lone] == 1)) | matches(cells, _PAGE_FURNITURE) | repeated]


def _fit_names(names: list[str], header: Header, rows: _Rows) -> list[str]:
    """Deals with rows that have more or fewer cells than there are names."""
    assert header.names is not None
    grid, length = rows.grid, int(rows.grid.lengths[header.names])
    overlong = np.zeros(len(grid), bool)
    for column in grid.columns[length:]:
        overlong |= mask(column.is_valid())
    overlong &= rows.kept
    total, extra = int(rows.kept.sum()), int(overlong.sum())
    few = extra and extra <= max(MOST_OVERLONG_SHARE * total, 1) and extra < total and not _all_longer(rows, length)
    if few and "overlong" not in rows.source.options.keep:
        _mend(np.flatnonzero(overlong), header, length, rows)
        names, overlong = names[:length], np.zeros(len(grid), bool)
    elif extra and len(names) == length + 1 and names[0] and _all_longer(rows, length) and _has_row_names(rows):
        rows.notes.append(Note.of("row_labels", warning=True))
        return ["", *names[:-1]]
    elif grid.lengths.max() > length:
        # A row that only ends in an extra separator may have been shifted too, if few others do.
        overlong |= rows.kept & (grid.lengths > max(length, np.median(grid.lengths[rows.kept])))
    if (overlong & rows.kept).any():
        rows.note("overlong_rows_kept", np.flatnonzero(overlong), warning=True, shown=np.flatnonzero(overlong))
    last_named = max(position for position, name in enumerate(names, 1) if name)
    if len(short := np.flatnonzero(rows.kept & (grid.lengths < last_named))):
        rows.note("short_rows", short)
    return names


def _mend(overlong: np.ndarray, header: Header, length: int, rows: _Rows) -> None:
    grid, joined = mended(rows.grid, overlong, np.setdiff1d(rows.indices(), overlong), header.looks, length)
    fix = rows.fix("Keep the cells apart", keep=(*rows.source.options.keep, "overlong"))
    for code, which in {"overlong_rows_joined": joined, "overlong_rows_cut": np.setdiff1d(overlong, joined)}.items():
        if len(which):
            rows.note(code, which, warning=True, fixes=[fix], shown=which)
    rows.grid = grid


def _note_uneven_rows(rows: _Rows) -> None:
    lengths = rows.grid.lengths
    uneven = np.flatnonzero(rows.kept & (lengths != np.bincount(lengths[rows.kept]).argmax()))
    if len(uneven):
        rows.note("uneven_rows", uneven, warning=True)


def _all_longer(rows: _Rows, length: int) -> bool:
    lengths = rows.grid.lengths[rows.kept]
    return bool(lengths.min() == lengths.max() > length)


def _has_row_names(rows: _Rows) -> bool:
    """R writes a distinct label before each row, and no name above them."""
    labels = rows.grid.columns[0].take(rows.indices())
    return len(distinct_cells(labels)) == len(labels)


def _take(grid: Grid, rows: np.ndarray, work: Work) -> list[pa.ChunkedArray]:
    if rows[-1] - rows[0] + 1 == len(rows):
        return [column.slice(int(rows[0]), len(rows)) for column in grid.columns]
    kept = np.zeros(len(grid), bool)
    kept[rows] = True
    flags = pa.array(kept)
    return work.map(lambda column: column.filter(flags), grid.columns)


def _body(written: list[str], columns: list[pa.ChunkedArray], header: Header, rows: _Rows) -> Body:
    kept = rows.indices()
    notes = [_with_places(note, kept) for note in rows.notes]
    empty = [column.null_count == len(column) for column in columns]
    used = [position for position, name in enumerate(written) if name or not empty[position]]
    if skipped := used[-1] + 1 - len(used):
        notes.append(Note.of("blank_columns_skipped", count=skipped))
    names, renamed = distinct_names([written[position] for position in used])
    if header.names is None:
        note = Note.of("no_header", fixes=[rows.fix_as_names(header.start)], names=wording.names(names, 3))
        renamed = [note] if rows.source.options.header_row is None else []
    elif header.ambiguity:
        as_data = rows.fix("Read it as data", header_row=NO_HEADER, columns=())
        notes.append(Note.of(header.ambiguity, warning=True, fixes=[as_data], row=header.names + 1))
    whole, short = names, _shorter_names(names, header, rows, notes)
    names = [short.get(name, name) for name in whole]
    notes += _side_by_side(names, used, columns)
    if blank := [name for name, position in zip(names, used, strict=True) if empty[position]]:
        notes.append(Note.of("empty_columns", blank))
    header_row = NO_HEADER if header.names is None else header.names + 1
    declared = [rows.grid.declared.get(position, UNDECLARED) for position in used]
    declared = [
        replace(each, description=name) if name in short else each for each, name in zip(declared, whole, strict=True)
    ]
    if header.wording is not None:
        wording_row = cleaned(rows.grid.row(header.wording))
        declared = [replace(each, description=wording_row[at]) for each, at in zip(declared, used, strict=True)]
    return Body(names, [columns[position] for position in used], notes + renamed, header_row, kept, declared)


def _shorter_names(names: list[str], header: Header, rows: _Rows, notes: list[Note]) -> dict[str, str]:
    """A question that starts many names would be all that a list or a sentence has room for."""
    options, short = rows.source.options, grid_names(names)
    if not short or rows.grid.tidy or "headings" in options.keep or any(each.name in short for each in options.columns):
        return {}
    keep = rows.fix("Keep them whole", keep=(*options.keep, "headings"), columns=())
    fixes = [] if header.below else [keep]  # it would also put those rows back
    notes.append(Note.of("grid_headings", short.values(), fixes=fixes, count=len(short)))
    return short


def _with_places(note: Note, kept: np.ndarray) -> Note:
    """The rows that it can show, as the table numbers them."""
    if "shown" not in note.params:
        return note
    return replace(note, params={**note.params, "shown": np.flatnonzero(np.isin(kept, note.params["shown"]))})


def _side_by_side(names: list[str], used: list[int], columns: list[pa.ChunkedArray]) -> list[Note]:
    """Columns beyond an empty one that end far sooner than the rest are likely a key or a summary."""
    apart = next((at for at in range(1, len(used)) if used[at] > used[at - 1] + 1), None)
    if apart is None or not all(_ends_early(columns[position]) for position in used[apart:]):
        return []
    return [Note.of("side_table", names[apart:], warning=True)]


def _ends_early(column: pa.ChunkedArray) -> bool:
    lower = column.slice(len(column) * 2 // 3)
    return lower.null_count == len(lower)
