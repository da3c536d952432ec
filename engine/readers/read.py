"""Reading a file: bytes, then a grid of text cells, then the table's header and bounds, then columns."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from engine.core.errors import InputError
from engine.core.work import Work
from engine.readers import delimited
from engine.readers.bounds import Body, find_body
from engine.readers.columns import read_columns
from engine.readers.contents import load
from engine.readers.grid import Grid
from engine.readers.limits import Unreadable
from engine.readers.registry import READERS
from engine.tables.source import ReadAgain, ReadOptions, Source
from engine.tables.table import Table

__all__ = ["read_source", "read_table"]


def read_table(
    path: str | os.PathLike, options: ReadOptions | None = None, *, work: Work | None = None, **changes: Any
) -> Table:
    """The table in a file of any kind in `READERS`. Its notes say what was assumed or left out.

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
    if not source.path:
        return delimited.read_grid(source.text.encode(errors="replace"), source, work, most_bytes)
    data = load(Path(source.path), work.part(0, 0.05))
    reader = next(each.module for each in reversed(READERS) if each.module.recognises(data, source))
    return reader.read_grid(data, source, work.part(0.05, 1), most_bytes)


def table_of(grid: Grid, body: Body, source: Source, work: Work) -> Table:
    columns, notes = read_columns(grid, body, source, work)
    name = f"{source.name} ({grid.sheet})" if source.options.sheet and len(grid.sheets) > 1 else source.name
    return Table(tuple(columns), (*grid.notes, *body.notes, *notes), name, source)
