"""Reading a file: bytes, then a grid of text cells, then the table's header and bounds, then columns."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.work import Work
from engine.readers.bounds import Body, find_body
from engine.readers.columns import read_columns
from engine.readers.contents import decode, load, refuse_other_formats
from engine.readers.delimited import split_cells
from engine.readers.grid import Grid
from engine.readers.limits import Unreadable
from engine.readers.workbook import is_workbook, read_sheet
from engine.tables.source import ReadAgain, ReadOptions, Source
from engine.tables.table import Table

__all__ = ["read_source", "read_table"]


def read_table(
    path: str | os.PathLike, options: ReadOptions | None = None, *, work: Work | None = None, **changes: Any
) -> Table:
    """The table in a text file or a workbook. Its notes say what was assumed or left out.

    `changes` are fields of `ReadOptions`, or `kinds`: `read_table(path, gap_marks=[9999], kinds={"ward": "category"})`.
    """
    return read_source(Source(str(Path(path).absolute()), (options or ReadOptions()).changed(**changes)), work)


def read_source(source: Source, work: Work | None = None) -> Table:
    work = work or Work()
    with refusing(source):
        grid = read_grid(source, work.part(0, 0.55, f"Reading {source.name}"))
        body = find_body(grid, source, work.part(0.55, 0.6, "Finding the table"))
        return table_of(grid, body, source, work.part(0.6, 1, "Reading the columns"))


@contextmanager
def refusing(source: Source) -> Iterator[None]:
    try:
        yield
    except Unreadable as fault:
        fixes = (ReadAgain("Import options…", source, review=True),) if fault.fixable else ()
        raise InputError(f"{source.name if source.path else 'The pasted text'} {fault}.", fixes) from fault
    except (MemoryError, pa.ArrowCapacityError):
        raise InputError(f"{source.name} does not fit in this computer's memory; save fewer rows or columns.") from None


def read_grid(source: Source, work: Work, most_bytes: int | None = None) -> Grid:
    """With `most_bytes`, only about so much of a text is split into cells."""
    if source.path:
        data = load(Path(source.path), work.part(0, 0.05))
        if is_workbook(data):
            return read_sheet(data, source, work.part(0.05, 1))
        refuse_other_formats(data)
        text, encoding, notes = decode(data, source)
    else:
        text, encoding, notes = source.text.encode(errors="replace"), "", []
    if source.options.sheet is not None:
        notes.append(Note.of("unused_sheet_option", warning=True, sheet=source.options.sheet))
    end = text.find(b"\n", most_bytes) + 1 if most_bytes else 0
    grid = split_cells(text[:end] if end else text, work.part(0.25, 1), source.options.separator, source)
    return replace(grid, notes=(*notes, *grid.notes), encoding=encoding, partial=0 < end < len(text))


def table_of(grid: Grid, body: Body, source: Source, work: Work) -> Table:
    columns, notes = read_columns(grid, body, source, work)
    name = f"{source.name} ({grid.sheet})" if source.options.sheet and len(grid.sheets) > 1 else source.name
    return Table(tuple(columns), (*grid.notes, *body.notes, *notes), name, source)
