"""A quick look at how a file would be read, for trying out options."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from engine.core.errors import InputError
from engine.core.work import Work
from engine.readers.grid import Grid
from engine.readers.limits import Unreadable
from engine.readers.read import read_grid, refusing, table_in
from engine.readers.text import spellings_of
from engine.readers.workbook import column_letters
from engine.tables.cells.spellings import decoded
from engine.tables.column import Column
from engine.tables.source import ReadOptions, Source
from engine.tables.table import Table

PREVIEWED_BYTES = 2 * 2**20
PREVIEWED_ROWS = 20_000
RAW_ROWS, RAW_COLUMNS = 1_000, 100


@dataclass(frozen=True, eq=False)
class Preview:
    """As much as could be read: the `raw` cells, then the `table`, or else a `refusal`.

    `found` holds what the reader chose. `rows` are those of the file that the table has. `partial` says that the
    file has more. `spellings` has some of its words in each encoding, unless it is plainly UTF-8.
    """

    source: Source
    grid: Grid | None = None
    raw: tuple[Column, ...] = ()
    table: Table | None = None
    refusal: str = ""
    found: ReadOptions = field(default_factory=ReadOptions)
    sheets: tuple[str, ...] = ()
    rows: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    spellings: Mapping[str, str] = field(default_factory=dict)

    @property
    def partial(self) -> bool:
        return self.grid is not None and self.grid.partial


def preview(source: Source, work: Work, earlier: Preview | None = None) -> Preview:
    """An `earlier` preview spares opening the file again, where the cells would be the same.

    Of several files, it shows the first.
    """
    grid, table, refusal, header_row, rows = None, None, "", None, np.zeros(0, int)
    sheets, sample = earlier.sheets if earlier else (), b""
    try:
        with refusing(source):
            if earlier and earlier.grid and _splitting(earlier.source) == _splitting(source):
                grid = earlier.grid
            else:
                grid = _shortened(read_grid(source, work, PREVIEWED_BYTES))
            body, table = table_in(grid, source, work)
            header_row, rows = body.header_row, body.rows
    except InputError as error:
        refusal = str(error)
        if isinstance(fault := error.__cause__, Unreadable):
            sheets, sample = fault.sheets or sheets, fault.sample
    spellings = spellings_of(grid.sample if grid else sample) or (earlier.spellings if earlier else {})
    if grid is None:
        return Preview(source, refusal=refusal, sheets=sheets, spellings=spellings)
    found = ReadOptions(grid.encoding or None, grid.separator or None, header_row=header_row, sheet=grid.sheet or None)
    raw = tuple(
        Column.from_labels(column_letters(position), "text", decoded(cells.slice(0, RAW_ROWS)))
        for position, cells in enumerate(grid.columns[:RAW_COLUMNS])
    )
    return Preview(source, grid, raw, table, refusal, found, grid.sheets, rows, spellings)


def _splitting(source: Source) -> tuple[object, ...]:
    options = source.options
    coded = {each.name for each in options.columns if each.kind == "number"}  # these lose their value labels
    return source.path, options.encoding, options.separator, options.sheet, options.expects_commas, coded


def _shortened(grid: Grid) -> Grid:
    if len(grid) <= PREVIEWED_ROWS:
        return grid
    columns = [column.slice(0, PREVIEWED_ROWS) for column in grid.columns]
    return replace(grid, columns=columns, lengths=grid.lengths[:PREVIEWED_ROWS], partial=True)
