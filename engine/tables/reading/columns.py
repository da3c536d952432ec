"""From the cells of a table to its columns, where those that are clear settle those that are not."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

from engine.notes import Note
from engine.tables.cells.deciding import Habits, Reading, read_cells
from engine.tables.cells.remarks import notes_of
from engine.tables.column import Column, Style
from engine.tables.reading.bounds import Body
from engine.work import Work

Habit = TypeVar("Habit")


def read_columns(body: Body, semicolons: bool, work: Work) -> tuple[list[Column], list[Note]]:
    unknown = Habits(semicolons=semicolons)
    positions = range(len(body.names))
    readings = work.part(0, 0.9).map(lambda at: read_cells(body.names[at], body.columns[at], unknown), positions)
    habits = Habits(
        _agreed(reading.shows.decimal_mark for reading in readings),
        _agreed(reading.shows.day_first for reading in readings),
        frozenset().union(*(reading.shows.gap_marks for reading in readings)),
        semicolons,
    )
    open_positions = [at for at in positions if readings[at].ambiguous and habits != unknown]
    settled = work.part(0.9, 1).map(lambda at: read_cells(body.names[at], body.columns[at], habits), open_positions)
    for at, reading in zip(open_positions, settled, strict=True):
        readings[at] = reading
    work.report(1)
    notes = notes_of(remark for reading in readings for remark in reading.remarks)
    return [_styled(reading, habits) for reading in readings], notes


def _styled(reading: Reading, habits: Habits) -> Column:
    """A column that shows no habit itself takes the file's, as the same column in a later file would."""
    column = reading.column
    if reading.ambiguous and column.continuous:
        return column
    mark = reading.shows.decimal_mark or habits.decimal_mark or column.style.decimal_mark
    orders = (reading.shows.day_first, habits.day_first, column.style.day_first)
    return replace(column, style=Style(mark, next(order for order in orders if order is not None)))


def _agreed(shown: Iterable[Habit | None]) -> Habit | None:
    distinct = set(shown) - {None}
    return distinct.pop() if len(distinct) == 1 else None
