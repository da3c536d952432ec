"""From the cells of a table to its columns, where those that are clear settle those that are not."""

from collections.abc import Iterable
from typing import TypeVar

from engine.notes import Note
from engine.tables.cells.deciding import Habits, read_cells
from engine.tables.cells.remarks import notes_of
from engine.tables.column import Column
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
    return [reading.column for reading in readings], notes


def _agreed(shown: Iterable[Habit | None]) -> Habit | None:
    distinct = set(shown) - {None}
    return distinct.pop() if len(distinct) == 1 else None
