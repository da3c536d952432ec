"""Reading a file: bytes, then a grid of text cells, then the table's header and bounds, then columns."""

import os
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from engine.errors import InputError
from engine.tables.reading.bounds import find_body
from engine.tables.reading.columns import read_columns
from engine.tables.reading.delimited import split_cells
from engine.tables.reading.grid import Grid
from engine.tables.reading.limits import Unreadable
from engine.tables.reading.source import decode, load
from engine.tables.table import Table
from engine.work import Work

__all__ = ["read_table"]


def read_table(path: str | os.PathLike, *, work: Work | None = None) -> Table:
    """The table in a file of delimited text, which may be gzipped. Its notes say what was assumed or left out."""
    work, file = work or Work(), Path(path)
    name = file.name or str(file)
    try:
        grid = _read_grid(file, work.part(0, 0.55, f"Reading {name}"))
        body = find_body(grid, work.part(0.55, 0.6, "Finding the table"))
        columns, notes = read_columns(body, grid.separator == ";", work.part(0.6, 1, "Reading the columns"))
    except Unreadable as fault:
        raise InputError(f"{name} {fault}.") from None
    except (MemoryError, pa.ArrowCapacityError):
        raise InputError(f"{name} does not fit in this computer's memory; save fewer rows or columns.") from None
    return Table(tuple(columns), (*grid.notes, *body.notes, *notes), name)


def _read_grid(file: Path, work: Work) -> Grid:
    text, notes = decode(load(file, work.part(0, 0.1)))
    grid = split_cells(text, work.part(0.25, 1))
    return replace(grid, notes=(*notes, *grid.notes))
