"""Rows that were entered twice."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.core.notes import Note
from engine.tables.cells.suspects import ID_NAME
from engine.tables.column import Column

COPIED_ROWS = "copied_rows"
PROBED_ROWS = 1_000
LEAST_DISTINCT_SHARE = 0.9


def copy_notes(columns: Sequence[Column]) -> list[Note]:
    """Measurements may agree by chance, so only a table with a column that tells its rows apart is searched."""
    key = next(filter(_identifies, columns), None)
    if key is None or len(columns) < 2:
        return []
    rows = np.flatnonzero(_shared(key))
    if not len(rows):
        return []
    again = rows[pd.DataFrame(np.column_stack([each.data[rows] for each in columns])).duplicated().to_numpy()]
    if not len(again):
        return []
    return [Note.of(COPIED_ROWS, warning=True, rows=len(again), key=key.name, value=key.text_at(again[0]))]


def is_about_copies(note: Note) -> bool:
    return note.code == COPIED_ROWS


def _identifies(column: Column) -> bool:
    if column.kind != "text" and not (column.kind == "number" and ID_NAME.search(column.name)):
        return False
    head = column.data[:PROBED_ROWS]
    return len(np.unique(head)) >= LEAST_DISTINCT_SHARE * len(head) - 1 and column.gap_count * 2 < len(column)


def _shared(key: Column) -> np.ndarray:
    """The rows whose key another row has too."""
    if not key.continuous:
        return np.append(key.label_counts() > 1, False)[key.data]
    ordered = np.sort(key.data)
    return np.isin(key.data, ordered[1:][ordered[1:] == ordered[:-1]])
