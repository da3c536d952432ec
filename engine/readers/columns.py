"""From the cells of a table to its columns, where those that are clear settle those that are not."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from operator import itemgetter
from typing import TypeVar

import pyarrow as pa

from engine.core.notes import Note
from engine.core.work import Result, Work
from engine.readers.bounds import Body
from engine.readers.grid import UNDECLARED, Declared, Grid
from engine.tables.cells import dates, numbers
from engine.tables.cells.chosen import read_chosen
from engine.tables.cells.deciding import Habits, Reading
from engine.tables.cells.gaps import READ_AS_GAPS
from engine.tables.cells.plain import seems_plain
from engine.tables.cells.remarks import Remark, notes_of
from engine.tables.cells.spellings import is_coded, matches
from engine.tables.cells.suspects import suspect_values
from engine.tables.column import Column, Kind, Style, loose_name
from engine.tables.copies import copy_notes
from engine.tables.meanings.interpreting import annotate, in_order, interpret
from engine.tables.source import ColumnOptions, ReadOptions, Source

Habit = TypeVar("Habit")

# Short columns are mostly Python's work, which threads only slow.
FEWEST_ROWS_FOR_THREADS = 10_000
FEWEST_CELLS_FOR_KERNELS = 1_000_000
COLUMNS_PER_REPORT = 10


def read_columns(grid: Grid, body: Body, source: Source, work: Work) -> tuple[list[Column], list[Note]]:
    unknown = Habits(
        semicolons=grid.separator == ";", large=len(body.rows) * len(body.names) >= FEWEST_CELLS_FOR_KERNELS
    )
    chosen = _choices(body, source.options)
    literal = {each.name for each in source.options.columns if each.literal}
    positions = range(len(body.names))
    long = len(body.rows) >= FEWEST_ROWS_FOR_THREADS

    def each_column(step: Callable[[int], Result], order: Sequence[int], work: Work) -> list[Result]:
        if not long:
            return [step(at) for at in _reported(order, work)]
        return [result for _, result in sorted(zip(order, work.map(step, order), strict=True), key=itemgetter(0))]

    # A column of names takes as long as twenty of numbers. Left to the last, it would keep the other threads idle.
    order = sorted(positions, key=lambda at: _ease(body.columns[at])) if long else positions
    readings = each_column(lambda at: read_chosen(body.columns[at], chosen[at], unknown), order, work.part(0, 0.7))
    habits = replace(
        unknown,
        decimal_mark=_agreed(reading.shows.decimal_mark for reading in readings),
        day_first=_agreed(reading.shows.day_first for reading in readings),
        gap_marks=frozenset().union(*(reading.shows.gap_marks for reading in readings)),
    )
    open_positions = [at for at in positions if readings[at].ambiguous and habits != unknown]
    settled = work.part(0.7, 0.8).map(lambda at: read_chosen(body.columns[at], chosen[at], habits), open_positions)
    for at, reading in zip(open_positions, settled, strict=True):
        shown = habits.decimal_mark if reading.column.kind == "number" else habits.day_first
        readings[at] = reading if shown is None else replace(reading, remarks=list(map(_as_settled, reading.remarks)))

    def finish(at: int) -> tuple[Column, list[Remark]]:
        column = _as_declared(_styled(readings[at], chosen[at], habits), body.declared[at], grid.true_numbers)
        meant, remarks = _meant(column, chosen[at].kind, column.name in literal)
        retyped = meant.continuous != column.continuous
        return meant, [each for each in readings[at].remarks if not retyped or each.topic is READ_AS_GAPS] + remarks

    finished = each_column(finish, positions, work.part(0.8, 1))
    work.report(1)
    columns = [column for column, _ in finished]
    notes = notes_of((remark for _, remarks in finished for remark in remarks), source) + copy_notes(columns)
    if absent := sorted({each.name for each in source.options.columns}.difference(body.names)):
        notes.insert(0, Note.of("unused_column_options", warning=True, names=absent))
    return columns, notes


def _reported(positions: Sequence[int], work: Work) -> Iterator[int]:
    for done, at in enumerate(positions):
        work.report(done / len(positions)) if done % COLUMNS_PER_REPORT == 0 else work.check()
        yield at


def _ease(cells: pa.ChunkedArray) -> tuple[bool, int]:
    return is_coded(cells) or seems_plain(cells), -cells.nbytes


def _as_settled(remark: Remark) -> Remark:
    """What the other columns show is no guess."""
    topic = remark.topic
    if topic not in (*numbers.GUESSES.values(), *dates.GUESSES.values()):
        return remark
    return replace(remark, topic=replace(topic, code=f"{topic.code}_as_elsewhere", warning=False))


def _meant(column: Column, kind: Kind | None, literal: bool) -> tuple[Column, list[Remark]]:
    """What the user chose outranks what the values suggest."""
    remarks: list[Remark] = []
    if not literal and kind in (None, "category", "date"):
        column, remarks = annotate(column) if kind else interpret(column)
    return column, remarks + (suspect_values(column) if kind is None and not literal else [])


def _as_declared(column: Column, declared: Declared, true_numbers: bool) -> Column:
    """A workbook stores `true_numbers`, so its 1.234 is never a thousand."""
    if declared is UNDECLARED and not true_numbers:
        return column
    style = column.style
    if column.kind == "number" and column.cells is not None:
        sure = style.own_mark or (true_numbers and not matches(column.cells, ",").any())
        style = replace(style, own_mark=sure, unit=style.unit or declared.unit)
    elif column.kind == "category" and declared.levels:
        column = in_order(column, declared.levels)
        style = replace(style, scale=declared.levels) if declared.ordered else style
    words = (loose_name(each).replace(" ", "") for each in (declared.description, column.name))
    said = bool(declared.description) and len(set(words)) > 1
    return replace(column, style=style, description=declared.description * said)


def _choices(body: Body, options: ReadOptions) -> list[ColumnOptions]:
    """Each column's own choices, laid over what the file declares, and then over the choices for the file."""
    own = {each.name: each for each in options.columns}
    return [
        replace(
            each,
            kind=each.kind or (None if declared.kind == "number" else declared.kind),
            literal=each.literal or (declared.kind in ("category", "text") and not each.kind),
            decimal_mark=each.decimal_mark or ("." if declared.kind == "number" else options.decimal_mark),
            day_first=options.day_first if each.day_first is None else each.day_first,
            gap_marks=(*options.gap_marks, *each.gap_marks),
        )
        for each, declared in zip(
            (own.get(name) or ColumnOptions(name) for name in body.names), body.declared, strict=True
        )
    ]


def _styled(reading: Reading, chosen: ColumnOptions, habits: Habits) -> Column:
    """A column that shows no habit itself takes the file's, as the same column in a later file would."""
    column = reading.column
    mark = chosen.decimal_mark or reading.shows.decimal_mark or habits.decimal_mark
    orders = (chosen.day_first, reading.shows.day_first, habits.day_first)
    day_first = next((order for order in orders if order is not None), None)
    return replace(column, style=_with_habits(column.style, mark, day_first, reading.ambiguous and column.continuous))


@lru_cache(64)  # thousands of columns mostly share a few
def _with_habits(style: Style, mark: str | None, day_first: bool | None, guessed: bool) -> Style:
    return replace(
        style,
        decimal_mark=style.decimal_mark if guessed or mark is None else mark,
        day_first=style.day_first if guessed or day_first is None else day_first,
        own_mark=mark is not None,
        own_order=day_first is not None,
    )


def _agreed(shown: Iterable[Habit | None]) -> Habit | None:
    distinct = set(shown) - {None}
    return distinct.pop() if len(distinct) == 1 else None
