"""From the cells of a table to its columns, where those that are clear settle those that are not."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

from engine import wording
from engine.notes import Note
from engine.tables.cells.chosen import read_chosen
from engine.tables.cells.deciding import Habits, Reading
from engine.tables.cells.plain import seems_plain
from engine.tables.cells.remarks import notes_of
from engine.tables.column import Column
from engine.tables.copies import copy_notes
from engine.tables.reading.bounds import Body
from engine.tables.source import ColumnOptions, ReadOptions, Source
from engine.work import Work

Habit = TypeVar("Habit")


def read_columns(body: Body, semicolons: bool, source: Source, work: Work) -> tuple[list[Column], list[Note]]:
    unknown = Habits(semicolons=semicolons)
    chosen = _choices(body.names, source.options)
    positions = range(len(body.names))
    # A column of names takes as long as twenty of numbers. Left to the last, it would keep the other threads idle.
    order = sorted(positions, key=lambda at: (seems_plain(body.columns[at]), -body.columns[at].nbytes))
    read = work.part(0, 0.9).map(lambda at: (at, read_chosen(body.columns[at], chosen[at], unknown)), order)
    readings = [reading for _, reading in sorted(read, key=lambda pair: pair[0])]
    habits = Habits(
        _agreed(reading.shows.decimal_mark for reading in readings),
        _agreed(reading.shows.day_first for reading in readings),
        frozenset().union(*(reading.shows.gap_marks for reading in readings)),
        semicolons,
    )
    open_positions = [at for at in positions if readings[at].ambiguous and habits != unknown]
    settled = work.part(0.9, 1).map(lambda at: read_chosen(body.columns[at], chosen[at], habits), open_positions)
    for at, reading in zip(open_positions, settled, strict=True):
        readings[at] = reading
    work.report(1)
    notes = notes_of((remark for reading in readings for remark in reading.remarks), source)
    notes += copy_notes([reading.column for reading in readings])
    if absent := sorted({each.name for each in source.options.columns}.difference(body.names)):
        text = f"The choices for {wording.names(absent)} were not used, as no column has such a name."
        notes.insert(0, Note(text, warning=True))
    return [_styled(reading, choice, habits) for reading, choice in zip(readings, chosen, strict=True)], notes


def _choices(names: list[str], options: ReadOptions) -> list[ColumnOptions]:
    """Each column's own choices, laid over those for the file."""
    own = {each.name: each for each in options.columns}
    return [
        replace(
            each,
            decimal_mark=each.decimal_mark or options.decimal_mark,
            day_first=options.day_first if each.day_first is None else each.day_first,
            gap_marks=(*options.gap_marks, *each.gap_marks),
        )
        for each in (own.get(name) or ColumnOptions(name) for name in names)
    ]


def _styled(reading: Reading, chosen: ColumnOptions, habits: Habits) -> Column:
    """A column that shows no habit itself takes the file's, as the same column in a later file would."""
    column = reading.column
    if reading.ambiguous and column.continuous:
        return column
    mark = chosen.decimal_mark or reading.shows.decimal_mark or habits.decimal_mark or column.style.decimal_mark
    orders = (chosen.day_first, reading.shows.day_first, habits.day_first, column.style.day_first)
    day_first = next(order for order in orders if order is not None)
    return replace(column, style=replace(column.style, decimal_mark=mark, day_first=day_first))


def _agreed(shown: Iterable[Habit | None]) -> Habit | None:
    distinct = set(shown) - {None}
    return distinct.pop() if len(distinct) == 1 else None
