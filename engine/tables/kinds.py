"""Reading a column again as another kind."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.tables.cells.chosen import cells_to_read, read_chosen, with_limits_halved
from engine.tables.cells.dates import Dates, parse_dates
from engine.tables.cells.deciding import Habits, value_reading
from engine.tables.cells.gaps import gap_marks
from engine.tables.cells.labels import label_column, read_labels
from engine.tables.cells.notations import LIMIT
from engine.tables.cells.numbers import Numbers, parse_numbers
from engine.tables.cells.plain import plain_numbers
from engine.tables.cells.remarks import Remark, Topic, notes_of
from engine.tables.cells.spellings import Spellings, blanked, mask, matches
from engine.tables.column import Column, Kind, Style, check_kind
from engine.tables.source import ColumnOptions

_AS_IN_TRAINING = Topic("ambiguous_as_in_training")
_RESPELT = Topic("spellings_unified")


def convert(column: Column, kind: Kind, style: Style | None = None) -> tuple[Column, list[Note]]:
    """The column read from its spelling as `kind`. Cells that do not fit become gaps, with a note.

    `style` is how a model's training column was read. It settles only what the file leaves ambiguous.
    """
    check_kind(kind)
    if kind in ("category", "text"):
        converted, remarks = _to_labels(column, kind)
    elif kind == column.kind and (column.cells is None or _agrees(column, style)):
        return column, []
    else:
        converted, remarks = _to_values(column, kind, style)
    return converted, notes_of(remarks)


def as_in_training(column: Column, style: Style, levels: Collection[str]) -> tuple[Column, list[Note]]:
    """The column read with the choices that a model's column was read with. Its `levels` are no marks for a gap."""
    own = column.style
    marks = tuple(dict.fromkeys((*style.gap_marks, *(mark for mark in own.gap_marks if mark not in levels))))
    dated = column.kind == "date" and column.cells is not None
    if (
        set(marks) == set(own.gap_marks)
        and own.half_limits >= style.half_limits
        and own.literal >= style.literal
        and own.none_is_zero >= style.none_is_zero
        and (own.first_year == style.first_year or not dated)
    ):
        return column, []
    merged = replace(
        _settled(own, style) if column.cells is not None else own,
        gap_marks=marks,
        first_year=style.first_year,
        half_limits=own.half_limits or style.half_limits,
        literal=own.literal or style.literal,
        none_is_zero=own.none_is_zero or style.none_is_zero,
    )
    return read_again(column, merged, "category" if levels else column.kind if column.continuous else None)


def read_again(column: Column, style: Style, kind: Kind | None) -> tuple[Column, list[Note]]:
    """From its spelling, by this style's choices."""
    switches = {name: getattr(style, name) for name in ("first_year", "half_limits", "literal", "none_is_zero")}
    chosen = ColumnOptions(column.name, kind, gap_marks=style.gap_marks, **switches)
    reading = read_chosen(column.spelling().cast(pa.string()), chosen, Habits(style.decimal_mark, style.day_first))
    read = reading.column
    kept = replace(read.style, unit=read.style.unit or style.unit, own_mark=style.own_mark, own_order=style.own_order)
    notes = notes_of(replace(each, topic=replace(each.topic, advised=False)) for each in reading.remarks)
    return replace(read, style=kept), notes


def _settled(own: Style, trained: Style | None) -> Style:
    """A column's own style, with a model's decimal mark and order of dates wherever its file left those open."""
    if trained is None:
        return own
    return replace(
        own,
        decimal_mark=own.decimal_mark if own.own_mark else trained.decimal_mark,
        day_first=own.day_first if own.own_order else trained.day_first,
    )


def _agrees(column: Column, style: Style | None) -> bool:
    own, settled = column.style, _settled(column.style, style)
    return own.decimal_mark == settled.decimal_mark if column.kind == "number" else own.day_first == settled.day_first


def _to_values(column: Column, kind: Kind, style: Style | None) -> tuple[Column, list[Remark]]:
    cells, own = cells_to_read(column), column.style
    if kind == "number" and (plain := plain_numbers(column.name, cells)):
        converted, remarks = Column(column.name, kind, plain.values, cells=cells), plain.remarks
    else:
        spellings = Spellings.of(column.name, cells)
        parsed: Numbers | Dates
        if kind == "number":
            parsed = parse_numbers(spellings, _settled(own, style).decimal_mark, asked=True)
        else:
            day_first, first_year = (_settled(own, style).day_first, style.first_year) if style else (None, None)
            parsed = parse_dates(spellings, day_first, True, first_year=first_year)
        marked = gap_marks(spellings.texts)
        if kind != column.kind and np.isnan(parsed.values).all() and not marked.all():
            example = wording.quoted(spellings.texts[int(marked.argmin())].as_py())
            raise InputError(
                f"{wording.quoted(column.name)} cannot be read as {kind}s, because it holds only cells such as "
                f"{example}; correct the cells or choose another kind."
            )
        reading = value_reading(spellings, parsed, marked)
        converted, remarks = reading.column, reading.remarks
    kept = replace(
        converted.style,
        gap_marks=own.gap_marks,
        gap_codes=own.gap_codes,
        half_limits=own.half_limits,
        none_is_zero=own.none_is_zero,
        unit=converted.style.unit or own.unit,
        blank="0" if own.blank == "0" else "",
        own_mark=own.own_mark,
        own_order=own.own_order,
    )
    converted = replace(converted, cells=column.spelling().cast(pa.string()), style=kept)
    converted, remarks = with_limits_halved(converted, remarks)
    if kind != column.kind:
        return converted, remarks
    changed = (converted.data != column.data) & ~(converted.gaps & column.gaps)
    if not changed.any():
        return column, []
    return converted, [Remark(_AS_IN_TRAINING, column.name, int(changed.sum()), cells[int(changed.argmax())].as_py())]


def _to_labels(column: Column, kind: Kind) -> tuple[Column, list[Remark]]:
    if not column.continuous:
        return replace(column, kind=kind), []
    cells = column.spelling().cast(pa.string()) if column.cells is None else column.cells
    spellings = Spellings.of(column.name, cells_to_read(column))
    values = np.full(len(spellings.texts) + 1, np.nan)
    values[spellings.codes] = column.data
    values = values[:-1]
    if np.isnan(values).all():
        converted, remarks, _ = read_labels(spellings, kind=kind)
        return replace(converted, cells=cells, style=column.style), remarks
    # Words that were no numbers, such as ward 2B, come back as labels; marks for a gap and infinities do not.
    gaps = np.isnan(values) & (gap_marks(spellings.texts) | np.isinf(parse_numbers(spellings).values))
    chosen = _commonest_spelling(spellings, values)
    labels = spellings.texts.take(chosen)
    respelt = mask(pc.not_equal(labels, spellings.texts))
    converted = label_column(spellings, blanked(labels, gaps), kind)
    return replace(converted, cells=cells, style=column.style), spellings.remark(_RESPELT, respelt)


def _commonest_spelling(spellings: Spellings, values: np.ndarray) -> np.ndarray:
    """For each spelling, the commonest one of the same value, so that 1 and 1.0 are one class."""
    # Long IDs can differ in digits that a float does not hold, and <5 is not 5.
    values = np.where(matches(spellings.texts, rf"^-?\d{{16,}}$|{LIMIT}"), np.nan, values)
    order = np.argsort(-spellings.counts, kind="stable")
    order = order[~np.isnan(values[order])]
    _, first, group = np.unique(values[order], return_index=True, return_inverse=True)
    chosen = np.arange(len(values))
    chosen[order] = order[first[group]]
    return chosen
