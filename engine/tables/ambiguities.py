"""The cells that a note is about, found again in a table that may have been edited since."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa

from engine.core.notes import Note
from engine.tables.cells.alike import ALIKE, alike_rows
from engine.tables.cells.chosen import cells_to_read
from engine.tables.cells.deciding import OTHER_ORDER, STRAYS
from engine.tables.cells.gaps import MAYBE_ZERO, NONE, gap_marks
from engine.tables.cells.labels import TOTAL, TOTALS
from engine.tables.cells.numbers import INFINITE, INFINITY, MIXED_MARKS, parse_numbers
from engine.tables.cells.remarks import Remark, Topic, notes_of
from engine.tables.cells.spellings import Spellings, matches, trimmed
from engine.tables.cells.suspects import LONE, lone_rows
from engine.tables.column import Column
from engine.tables.copies import copy_notes, is_about_copies
from engine.tables.table import Table


def _lost(column: Column, which: Callable[[pa.Array], np.ndarray]) -> np.ndarray:
    """The gaps at which the file has one of these texts."""
    rows = np.zeros(len(column), bool)
    if column.continuous and column.cells is not None and column.gap_count:
        gaps = np.flatnonzero(column.gaps)
        spellings = Spellings.of(column.name, cells_to_read(column.take(gaps)))
        if len(spellings.texts):
            rows[gaps] = spellings.spread(which(spellings.texts), False)
    return rows


def _strays(column: Column) -> np.ndarray:
    return _lost(column, lambda texts: ~gap_marks(texts) & ~matches(texts, INFINITY))


def _other_marks(column: Column) -> np.ndarray:
    if column.kind != "number":
        return np.zeros(len(column), bool)
    spellings = Spellings.of(column.name, cells_to_read(column))
    other = parse_numbers(spellings, column.style.decimal_mark, firm=True).other_mark
    return np.zeros(len(column), bool) if other is None else spellings.spread(other, False)


_ROWS: dict[Topic, Callable[[Column], np.ndarray]] = {
    **dict.fromkeys((*STRAYS.values(), OTHER_ORDER), _strays),
    MAYBE_ZERO: lambda column: _lost(column, lambda texts: matches(texts, NONE)),
    INFINITE: lambda column: _lost(column, lambda texts: matches(texts, INFINITY)),
    MIXED_MARKS: _other_marks,
    LONE: lone_rows,
    ALIKE: alike_rows,
    TOTALS: lambda column: np.isin(column.data, [at for at, each in enumerate(column.levels) if TOTAL.fullmatch(each)]),
}


def topic_of(note: Note) -> Topic | None:
    """If its cells can be found."""
    return next((topic for topic in _ROWS if topic.code == note.code), None)


def ambiguous_cells(note: Note, table: Table) -> dict[str, np.ndarray]:
    """A mask of rows for each column that still has such cells."""
    topic = topic_of(note)
    found = {name: _ROWS[topic](table[name]) for name in note.columns if name in table} if topic else {}
    return {name: rows for name, rows in found.items() if rows.any()}


def rechecked(before: Table, after: Table) -> tuple[Note, ...]:
    """The notes after an edit: one on ambiguous cells counts those that are left, and goes with the last of them."""
    # A step drops the notes on a column that it replaces, although it may have corrected only some of the cells.
    dropped = [
        note
        for note in before.notes
        if topic_of(note)
        and all(name in after for name in note.columns)
        and not any(each.code == note.code for each in after.notes if each.columns == note.columns)
    ]
    return tuple(fresh for note in (*after.notes, *dropped) for fresh in _rechecked(note, before, after))


def _rechecked(note: Note, before: Table, after: Table) -> Iterable[Note]:
    if is_about_copies(note):
        return copy_notes(after.columns)
    topic = topic_of(note)
    if topic is None or all(name in before and name in after and before[name] is after[name] for name in note.columns):
        return [note]
    remarks = [
        Remark(topic, name, int(rows.sum()), trimmed(after[name].spelling().take([rows.argmax()]))[0].as_py())
        for name, rows in ambiguous_cells(note, after).items()
    ]
    return [replace(each, fixes=note.fixes * (each.columns == note.columns)) for each in notes_of(remarks)]
