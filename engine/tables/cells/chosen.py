"""Reading a column as the user chose, and as its own cells suggest wherever nothing was chosen."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.cells.dates import parse_dates
from engine.tables.cells.deciding import Habits, Reading, read_cells, value_reading
from engine.tables.cells.gaps import NONE, gap_marks
from engine.tables.cells.labels import read_labels
from engine.tables.cells.notations import AT_LIMITS
from engine.tables.cells.numbers import parse_numbers
from engine.tables.cells.remarks import Remark, Topic
from engine.tables.cells.spellings import Spellings, blanked, decoded, is_coded, mask, matches, trimmed
from engine.tables.column import Column, Style
from engine.tables.source import ColumnOptions

_CHOSEN_GAPS = Topic("chosen_gap_marks")
_HALVED = Topic("limits_halved")
_ZEROS = Topic("words_as_zero")


def read_chosen(cells: pa.ChunkedArray, chosen: ColumnOptions, habits: Habits) -> Reading:
    name = chosen.name
    kept, remarks = prepared(name, cells, chosen)
    if chosen.any_made:
        habits = replace(
            habits,
            decimal_mark=chosen.decimal_mark or habits.decimal_mark,
            day_first=habits.day_first if chosen.day_first is None else chosen.day_first,
            chosen=chosen,
        )
    if chosen.kind is None:
        reading = read_cells(name, kept, habits)
    else:
        reading = _read_as_kind(Spellings.of(name, kept), chosen, habits)
    if reading.column.cells is cells and not chosen.any_made:
        return reading
    style = replace(
        reading.column.style,
        gap_marks=(*chosen.gap_marks, *reading.column.style.gap_marks),
        half_limits=chosen.half_limits,
        literal=chosen.literal,
        none_is_zero=chosen.none_is_zero,
    )
    column, remarks = with_limits_halved(replace(reading.column, cells=cells, style=style), reading.remarks + remarks)
    return replace(reading, column=column, remarks=remarks)


def with_limits_halved(column: Column, remarks: list[Remark]) -> tuple[Column, list[Remark]]:
    """If its style asks for that, as laboratories often do."""
    if not column.style.half_limits or column.kind != "number":
        return column, remarks
    below = matches(column.spelling(), r"^\s*[<≤＜]")
    remarks = [replace(each, topic=_HALVED) if each.topic is AT_LIMITS else each for each in remarks]
    return replace(column, data=np.where(below, column.data / 2, column.data)), remarks


def _read_as_kind(spellings: Spellings, chosen: ColumnOptions, habits: Habits) -> Reading:
    if chosen.kind == "number":
        numbers = parse_numbers(spellings, habits.decimal_mark, habits.semicolons, habits.firm_mark, asked=True)
        return value_reading(spellings, numbers, gap_marks(spellings.texts))
    if chosen.kind == "date":
        dates = parse_dates(spellings, habits.day_first, True, habits.firm_order, chosen.first_year)
        return value_reading(spellings, dates, gap_marks(spellings.texts))
    column, remarks, ambiguous = read_labels(spellings, habits.gap_marks, chosen.kind, chosen.literal)
    return Reading(column, remarks, ambiguous=ambiguous)


def cells_to_read(column: Column) -> pa.ChunkedArray:
    """A column's spelling, with the choices that it was read by."""
    cells = column.texts() if column.style.blank or column.cells is None else column.cells
    cells = cells if is_coded(cells) else cells.cast(pa.string())
    return prepared(column.name, cells, column.style)[0]


def prepared(name: str, cells: pa.ChunkedArray, chosen: ColumnOptions | Style) -> tuple[pa.ChunkedArray, list[Remark]]:
    """The cells without the chosen marks for a gap and, if asked, with “none” as 0."""
    remarks = []
    if marks := chosen.gap_marks:
        texts = trimmed(cells := decoded(cells))
        marked = mask(pc.is_in(texts, value_set=pa.array(marks, pa.string())))
        if numbers := [pattern for mark in marks if (pattern := _number_pattern(mark))]:
            marked |= matches(texts, f"^(?:{'|'.join(numbers)})$")
        if marked.any():
            remarks.append(Remark(_CHOSEN_GAPS, name, int(marked.sum()), texts[int(marked.argmax())].as_py()))
            cells = blanked(cells, marked)
    if chosen.none_is_zero and (zeros := matches(cells, NONE)).any():
        remarks.append(Remark(_ZEROS, name, int(zeros.sum()), cells[int(zeros.argmax())].as_py()))
        cells = pc.replace_substring_regex(decoded(cells), NONE, "0")
    return cells, remarks


def _number_pattern(mark: str) -> str:
    """The mark 9999 also stands for 9999.0 and 9999,00, but 99 does not stand for 99,000."""
    parts = re.fullmatch(r"(-?[0-9]+)(?:[.,]([0-9]*?)0*)?", mark)
    if parts is None:
        return ""
    whole, fraction = parts.groups()
    if fraction:
        return f"{whole}[.,]{fraction}0*"
    return rf"{whole}(?:\.0*|,0{{1,2}}|,0{{4,}})?"
