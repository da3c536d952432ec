"""Several tables, one under another, each after an empty row and with names of its own."""

from dataclasses import dataclass

import numpy as np

from engine.readers.excerpt import DATE, EMPTY, NUMBER, WORD, Excerpt
from engine.readers.grid import Grid

MOST_BREAKS = 60
EXAMINED_ROWS = 12
MOST_TITLES = 4
FAR_LARGER = 3


@dataclass(frozen=True)
class Stretch:
    """Rows of the grid from `start` up to `stop`. Its names are in the row `names`, if that is plain to see."""

    start: int
    stop: int
    names: int | None
    size: int


def find_tables(grid: Grid) -> list[Stretch]:
    """Empty unless there are at least two."""
    used = grid.filled > 0
    breaks = np.flatnonzero(used[1:] & ~used[:-1]) + 1
    if not 0 < len(breaks) <= MOST_BREAKS:
        return []
    rows = np.flatnonzero(used)
    headings: dict[int, int] = {}
    for place in sorted({0, *np.searchsorted(rows, breaks).tolist()}):
        names = _heading(grid, rows, place)
        if names is not None and all(grid.row(names) != grid.row(other) for other in headings):
            headings[names] = int(rows[place])
    if not headings:
        return []
    starts = list(headings.values())
    tables = [
        Stretch(start, stop, names, int(np.count_nonzero(grid.filled[names:stop] > 1)))
        for names, start, stop in zip(headings, starts, [*starts[1:], len(grid)], strict=True)
    ]
    # What stands above the first names is a table only if it outweighs it; otherwise it is a title and details.
    above = int(np.count_nonzero(grid.filled[: starts[0]] > 1))
    if above > tables[0].size and grid.filled[: starts[0]].max() > 2:
        tables.insert(0, Stretch(0, starts[0], None, above))
    else:
        tables[0] = Stretch(0, tables[0].stop, tables[0].names, tables[0].size)
    return tables if len(tables) > 1 else []


def main_table(tables: list[Stretch]) -> Stretch:
    largest = max(table.size for table in tables)
    return next(table for table in tables if table.size * FAR_LARGER >= largest)


def _heading(grid: Grid, rows: np.ndarray, place: int) -> int | None:
    """The row of names, if the filled rows from `place` on start a table."""
    wide = np.flatnonzero(grid.filled[rows[place : place + MOST_TITLES + 1]] > 1)
    if not len(wide):
        return None
    place += int(wide[0])
    first = max(place - EXAMINED_ROWS, 0)
    near, at = Excerpt.of(grid, rows[first : place + EXAMINED_ROWS]), place - first
    named, cells = near.looks[at] != EMPTY, near.cells(at)
    below = near.looks[at + 1 : at + 3]
    if len(below) < 2 or near.rows[at + 2] - near.rows[at] > 2 or (near.filled[at + 1 : at + 3] < 2).any():
        return None
    if (near.looks[at, named] != WORD).any() or len(set(cells)) < len(cells) or cells[0].endswith(":"):
        return None
    if (near.texts[:, named] == near.texts[at, named]).sum(axis=0).max() > 1 and _is_label(near, at, named):
        return None
    over_values = np.isin(below[:, named], (NUMBER, DATE)).all(axis=0).any()
    under_values = at > 2 and np.isin(near.looks[:at, named], (NUMBER, DATE)).mean(axis=0).max() > 0.5
    return int(near.rows[at]) if over_values or under_values else None


def _is_label(near: Excerpt, at: int, named: np.ndarray) -> bool:
    """Whether one of its words comes again in a row of data, and not merely among other names."""
    data = np.isin(near.looks, (NUMBER, DATE)).any(axis=1)
    return bool((near.texts[data][:, named] == near.texts[at, named]).any())
