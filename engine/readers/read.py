"""Reading a file: bytes, then a grid of text cells, then the table's header and bounds, then columns."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from engine.core import wording
from engine.core.errors import InputError
from engine.core.work import Work
from engine.readers import delimited
from engine.readers.bounds import Body, find_body
from engine.readers.columns import read_columns
from engine.readers.contents import load
from engine.readers.grid import Grid
from engine.readers.limits import TooLarge, Unreadable
from engine.readers.registry import reader_for
from engine.readers.sampling import drawn_rows, with_draw
from engine.readers.several import Part, joined
from engine.readers.sizing import is_delimited, plan_reading, start_of_long_text
from engine.readers.text import encoding_name
from engine.readers.totals import find_totals
from engine.tables.source import NO_HEADER, SEPARATOR_NAMES, ReadAgain, ReadOptions, Source
from engine.tables.table import Table

__all__ = ["read_source", "read_table"]

AnyPath = str | os.PathLike


def read_table(
    path: AnyPath | Sequence[AnyPath], options: ReadOptions | None = None, *, work: Work | None = None, **changes: Any
) -> Table:
    """The table in a file of any kind in `READERS`, or in several alike. Its notes say what was assumed or left out.

    `changes` are fields of `ReadOptions`, or `kinds`: `read_table(path, gap_marks=[9999], kinds={"ward": "category"})`.
    """
    source = Source.of_files([path] if isinstance(path, str | os.PathLike) else path)
    return read_source(replace(source, options=(options or ReadOptions()).changed(**changes)), work)


def read_source(source: Source, work: Work | None = None) -> Table:
    work = work or Work()
    with refusing(source):
        samples = plan_reading(source, work.quiet())
        if not source.more:
            return _read_one(source, work, "Drawing the sample" if source.options.sample_rows else "Finding the cells")[
                2
            ]
    parts, count = [], len(source.paths)
    for place, (path, sample_rows) in enumerate(zip(source.paths, samples, strict=True)):
        alone = Source(path, replace(source.options, sample_rows=sample_rows))
        with refusing(alone):
            share = work.part(0.7 * place / count, 0.7 * (place + 1) / count)
            grid, body, table = _read_one(alone, share, f"Reading {alone.name}")
        parts.append(Part(alone, grid.separator, table.columns, body.declared, (*grid.notes, *body.notes)))
    with refusing(source):
        grid = joined(parts, source)
        body = find_body(grid, source.changed(header_row=None, last_row=None, sample_rows=None), work.quiet())
        return _table(grid, body, source, work.part(0.7, 1, "Reading the columns"))


def _read_one(source: Source, work: Work, stage: str) -> tuple[Grid, Body, Table]:
    grid = read_grid(source, work.part(0, 0.55, stage))
    return grid, *table_in(grid, source, work.part(0.55, 1))


@contextmanager
def refusing(source: Source) -> Iterator[None]:
    try:
        yield
    except Unreadable as fault:
        fixes = [ReadAgain("Import options…", source, review=True)] if fault.fixable else []
        if isinstance(fault, TooLarge):
            label = f"Read a random sample of {wording.count(fault.sample_rows, 'row')}"
            fixes.append(ReadAgain(label, source.changed(sample_rows=fault.sample_rows)))
        raise InputError(f"{source.name if source.path else 'The pasted text'} {fault}.", tuple(fixes)) from fault
    except (MemoryError, pa.ArrowCapacityError):
        raise InputError(
            f"{source.name} does not fit in this computer's memory; choose a sample in the import options, or save "
            "fewer rows or columns.",
            (ReadAgain("Import options…", source, review=True),),
        ) from None


def read_grid(source: Source, work: Work, most_bytes: int | None = None) -> Grid:
    """With `most_bytes`, only about so much of a text is split into cells."""
    if not source.path:
        return delimited.read_grid(source.text.encode(errors="replace"), source, work, most_bytes)
    if most_bytes and (start := start_of_long_text(source, most_bytes)):
        return replace(delimited.read_grid(start, source, work, None), partial=True)
    if source.options.sample_rows and not most_bytes and is_delimited(source):
        text, draw = drawn_rows(source, work.part(0, 0.8))
        return with_draw(delimited.read_grid(text, source, work.part(0.8, 1), None), draw)
    loaded = [load(Path(source.path), work.part(0, 0.15))]  # handed over, so that the reader can free it
    return reader_for(loaded[0], source).read_grid(loaded.pop(), source, work.part(0.15, 1), most_bytes)


def table_in(grid: Grid, source: Source, work: Work) -> tuple[Body, Table]:
    body = find_body(grid, source, work.part(0, 0.1, "Finding the table"))
    table = _table(grid, body, source, work.part(0.1, 1, "Reading the columns"))
    # Totals show only in the values, and without them a column may be of another kind.
    if not grid.tidy and "totals" not in source.options.keep and len(totals := find_totals(table.columns)):
        body = find_body(grid, source, work.quiet(), body.rows[totals])
        table = _table(grid, body, source, work.quiet())
    return body, table


def _table(grid: Grid, body: Body, source: Source, work: Work) -> Table:
    columns, notes = read_columns(grid, body, source, work)
    name = f"{source.name} ({grid.sheet})" if source.options.sheet and len(grid.sheets) > 1 else source.name
    source = replace(source, summary=_summary(grid, body, source.options))
    return Table(tuple(columns), (*grid.notes, *body.notes, *notes), name, source)


def _summary(grid: Grid, body: Body, options: ReadOptions) -> str:
    separator = next((name for name, mark in SEPARATOR_NAMES.items() if mark == grid.separator), grid.separator)
    parts = (
        grid.form or f"separator: {separator}",
        len(grid.sheets) > 1 and wording.quoted(grid.sheet),
        grid.encoding and encoding_name(grid.encoding),
        not grid.tidy and ("no names" if body.header_row == NO_HEADER else f"names in row {body.header_row:,}"),
        options.last_row and f"up to row {options.last_row:,}",
        options.sample_rows and f"a random sample of up to {wording.count(options.sample_rows, 'row')}",
        options.sample_rows and options.sample_seed and f"seed {options.sample_seed}",
        options.decimal_mark and f"decimal mark {wording.quoted(options.decimal_mark)}",
        options.day_first is not None and ("day first" if options.day_first else "month first"),
        options.gap_marks and f"gaps also {wording.names(options.gap_marks, 3)}",
        options.columns and f"choices for {wording.names([each.name for each in options.columns], 2)}",
    )
    text = ", ".join(part for part in parts if isinstance(part, str) and part)
    return text[0].upper() + text[1:]
