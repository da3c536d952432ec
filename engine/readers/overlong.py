"""Rows with more cells than there are names, which an unquoted separator inside one cell leaves."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.readers.excerpt import DATE, EMPTY, GAP, MOST_COLUMNS, NUMBER, WORD, Excerpt
from engine.readers.grid import Grid
from engine.tables.cells.spellings import decoded

MOST_MENDED = 20_000
KNOWN_ROWS = 400

_ONE_VALUE = {NUMBER: re.compile(r"\D{0,3}[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?"), DATE: re.compile(r"\D+ \d\d?, \d{4}.*")}


def mended(grid: Grid, rows: np.ndarray, sound: np.ndarray, looks: np.ndarray, length: int) -> tuple[Grid, np.ndarray]:
    """The grid cut to `length` columns, and those `rows` in which only one join of cells makes the rest fit.

    `looks` are those of the columns, and `sound` the other rows of data.
    """
    columns, joined = grid.columns[:length], {}
    if len(grid.columns) <= MOST_COLUMNS:
        known = [set(cells) for cells in Excerpt.of(grid, sound[:KNOWN_ROWS]).texts.T]
        odd = Excerpt.of(grid, rows[:MOST_MENDED])
        written = zip(
            *(decoded(column.take(odd.rows)).fill_null("").to_pylist() for column in grid.columns), strict=True
        )
        for row, cells, seen in zip(odd.rows.tolist(), written, odd.looks, strict=True):
            count = min(int(grid.lengths[row]), len(cells))
            if fitted := _joined(cells[:count], seen[:count], looks[:length], known, grid.separator):
                joined[row] = fitted
    if joined:
        which = pa.array(np.isin(np.arange(len(grid)), list(joined)))
        columns = [
            pa.chunked_array(
                [pc.replace_with_mask(decoded(column).combine_chunks(), which, pa.array(cells, pa.string()))]
            )
            for column, cells in zip(columns, zip(*joined.values(), strict=True), strict=True)
        ]
    return replace(grid, columns=columns, lengths=np.minimum(grid.lengths, length)), np.array(list(joined), int)


def _joined(
    cells: Sequence[str], seen: np.ndarray, looks: np.ndarray, known: Sequence[set[str]], separator: str
) -> list[str | None] | None:
    extra = len(cells) - len(looks)
    fit_before, fit_after = ((each == looks) | np.isin(each, (EMPTY, GAP)) for each in (seen[:-extra], seen[extra:]))
    merits = {}
    for place in range(len(looks)):
        text = separator.join(cells[place : place + extra + 1])
        one = looks[place] == WORD or _ONE_VALUE[looks[place]].fullmatch(text.strip())
        if one and fit_before[:place].all() and fit_after[place + 1 :].all():
            row = (*cells[:place], text, *cells[place + extra + 1 :])
            familiar = sum(cell.strip() in usual for cell, usual in zip(row, known, strict=False))
            # A word before the separator and a space after it are a name or a sentence; a lone number is a surplus.
            spaced = cells[place + 1].startswith(" ")
            if looks[place] != WORD or spaced or NUMBER not in seen[place : place + extra + 1]:
                merits[row] = spaced, familiar
    best = [row for row, merit in merits.items() if merit == max(merits.values())]
    return [cell if cell.strip() else None for cell in best[0]] if len(best) == 1 else None
