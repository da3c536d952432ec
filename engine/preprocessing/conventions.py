"""A column of another file, read by that file's own conventions and then given the meaning that it had in training."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Note, sentence
from engine.preprocessing.inputs import Input
from engine.tables.cells.clock import are_minutes
from engine.tables.cells.spellings import Spellings, matches
from engine.tables.cells.units import FRACTION, PERCENT, conversion, is_currency, spelt_out, unit_in_name
from engine.tables.cells.words import NOT_TICKED, truth
from engine.tables.column import Column
from engine.tables.kinds import as_in_training, convert, read_again
from engine.tables.meanings.interpreting import with_blanks_as, with_blanks_as_gaps

# The wrong decimal mark puts a number a thousand times out.
FAR_FACTOR = 30
# With fewer empty cells than this, a column of ones may well have gaps.
USUALLY_UNTICKED = 0.25
NO_ANSWER_CODES = ("99", "999", "-9", "-99", "-999")

Read = tuple[Column, list[Note]]


class UnmatchedColumns(InputError):
    """A refusal that choosing a column for each of `names` would fix. They are `absent`, ambiguous or unfit."""

    def __init__(self, text: str, names: Sequence[str], absent: bool) -> None:
        super().__init__(text)
        self.names, self.absent = tuple(names), absent


class UnmatchedValues(UnmatchedColumns):
    """Nothing in the `column` is what the model `wanted`. Saying what its values stand for would fix that too."""

    def __init__(self, wanted: Input, column: Column, holds: str = "", had: str = "") -> None:
        example = column.text_at(int(np.argmin(column.gaps)))
        holds = holds or f"{'values' if column.continuous else 'labels'} such as {wording.quoted(example)}"
        had = had or (f"{wanted.kind}s" if wanted.continuous else wording.names(wanted.choices or wanted.levels, 4))
        self.wanted, self.column = wanted, column
        self.cause = f"{wording.quoted(wanted.name)} holds {holds}, but training had {had}"
        remedy = "map them on the Predict page, write them as in training, or say which column to use instead"
        super().__init__(f"{self.cause}; {remedy}.", [wanted.name], absent=False)


def read_like(wanted: Input, column: Column) -> Read:
    """Numbers come in the model's unit. Labels are still spelt as the file has them."""
    ticks = _stay_ticks(wanted, column)
    column = with_blanks_as_gaps(column) if column.style.blank else column
    column, notes = _with_gap_codes(wanted, column)
    column, more = as_in_training(column, wanted.style, wanted.levels)
    notes += more
    if column.gap_count < len(column) or wanted.style.blank:
        column, more = _as_values(wanted, column) if wanted.continuous else _as_labels(wanted, column)
        notes += more
    if ticks and not wanted.style.blank:
        notes.append(Note.of("input_blank_as_unticked", [column.name]))
    if blank := wanted.style.blank or (NOT_TICKED if ticks else ""):
        column = replace(with_blanks_as(column, blank), cells=None)
    return column, notes


def _is_flag(wanted: Input) -> bool:
    if wanted.continuous:
        return wanted.kind == "number" and wanted.span == (0, 1)
    return {True, False} <= set(map(truth, wanted.levels[:4])) and len(wanted.levels) <= 4


def _stay_ticks(wanted: Input, column: Column) -> bool:
    """A few rows of a count, or of yes and no with gaps, can look like ticks."""
    if not column.style.blank or column.style.separator or not _is_flag(wanted):
        return False
    if column.continuous:
        return not wanted.continuous or bool(np.mean(column.data == 0) >= USUALLY_UNTICKED)
    return not set(column.levels) & set(wanted.levels)


def _with_gap_codes(wanted: Input, column: Column) -> Read:
    """Training knows better than a few new rows whether 99 can be a value."""
    own = column.style
    if column.kind != "number":
        return column, []
    low, high = wanted.span or (-np.inf, np.inf)
    short_scale = wanted.kind == "number" and low in (0, 1) and high in (4, 5, 6, 7, 10)
    present = [code for code in NO_ANSWER_CODES if short_scale and (column.data == float(code)).any()]
    codes = [
        code
        for code in dict.fromkeys((*own.gap_codes, *present))
        if code in wanted.style.gap_marks
        or (code not in wanted.levels if wanted.levels else not low - 0.5 <= float(code) <= high + (high - low) / 4)
    ]
    if codes != list(own.gap_codes):
        marks = (*(mark for mark in own.gap_marks if mark not in own.gap_codes), *codes)
        column = read_again(column, replace(own, gap_marks=marks, gap_codes=()), "number")[0]
    note = Note.of("input_gap_codes", [column.name], codes=wording.listed(codes, last="or"))
    return column, [note] if codes and column.gap_count and column.cells is not None else []


def _as_labels(wanted: Input, column: Column) -> Read:
    if not column.continuous:
        return column, []
    if wanted.style.separator and column.cells is not None:  # 1,3 is two choices
        return read_again(column, column.style, "category")[0], []
    return convert(column, "category")


def _as_values(wanted: Input, column: Column) -> Read:
    if wanted.kind == "number" and not column.continuous and (wanted.span is None or _is_flag(wanted)):
        flags = np.array([*map(truth, column.levels[:100]), None], float)
        if column.level_count <= 100 and 2 * np.isnan(flags[:-1]) @ column.label_counts() < (~column.gaps).sum():
            return _as_flags(column, flags)
    if not column.continuous and (unit := wanted.style.unit or unit_in_name(wanted.name)):
        spellings = Spellings.of(column.name, column.spelling().cast(pa.string()))
        texts = pa.array([*(spelt_out(text, unit) for text in spellings.texts.to_pylist()), None], pa.string())
        column = replace(column, cells=pa.chunked_array([texts.take(spellings.codes)]))
    try:
        read, notes = convert(column, wanted.kind, wanted.style)
    except InputError:
        raise UnmatchedValues(wanted, column) from None
    if wanted.kind != "number" or read.gap_count == len(read):
        return read, notes
    if not column.style.own_mark and _is_far(wanted, read):
        style = replace(wanted.style, decimal_mark="," if wanted.style.decimal_mark == "." else ".")
        other = convert(column, "number", style)[0]
        if not _is_far(wanted, other):
            read, notes = other, [Note.of("input_decimal_mark", [column.name])]
    read, more = _in_unit(wanted, _as_minutes_if_far(wanted, read))
    return read, notes + more


def _as_flags(column: Column, flags: np.ndarray) -> Read:
    others = [label for label in column.levels if truth(label) is None]
    pairs = [
        sentence("label_as_flag", label=label, flag=truth(label)) for label in column.levels if label not in others
    ]
    notes = [Note.of("labels_read_as", [column.name], pairs=pairs)]
    if others:
        notes.append(Note.of("neither_yes_nor_no", [column.name], warning=True, labels=others))
    return Column(column.name, "number", flags[column.data]), notes


def _is_far(wanted: Input, column: Column) -> bool:
    if wanted.span is None:
        return False
    factor, offset = conversion(column.style.unit, wanted.style.unit) or (1, 0)
    size, (low, high) = float(np.nanmedian(np.abs(column.data * factor + offset))), wanted.span
    return size > FAR_FACTOR * max(-low, high) or size < low / FAR_FACTOR


def _as_minutes_if_far(wanted: Input, column: Column) -> Column:
    """A few rows such as 52:10 cannot show that they are minutes, but training's times of about an hour can."""
    if not (wanted.style.unit == column.style.unit == "h" and wanted.span and column.cells is not None):
        return column
    short = matches(column.cells, r"^\s*\d\d?:\d\d(?:[.,]\d+)?\s*$")
    if not short.any() or not are_minutes(column.data[short], np.array(wanted.span[1:])):
        return column
    return replace(column, data=np.where(short, column.data / 60, column.data))


def _in_unit(wanted: Input, column: Column) -> Read:
    written = [unit.removesuffix("°") for unit in (column.style.unit, wanted.style.unit)]
    given, meant = written[0] or unit_in_name(column.name), written[1] or unit_in_name(wanted.name)
    if not (given and meant):
        given, meant = _as_shares(given, meant, column.data, wanted.span)
    way = conversion(given, meant)
    if way is None and (all(written) or (is_currency(given) and is_currency(meant))):
        raise UnmatchedValues(
            wanted, replace(column, style=replace(column.style, unit=given)), *map(_of, (given, meant))
        )
    if way is None or way == (1, 0):
        return column, []
    exact = np.where(_bare_among_units(column), column.data, column.data * way[0] + way[1])
    # Rounded, or 0.07 would become 7.000000000000001 and pass a threshold of 7.
    scale = 10.0 ** np.clip(12 - np.ceil(np.log10(np.abs(np.nan_to_num(exact)) + 1e-300)), 0, 22)
    converted = Column(column.name, "number", np.round(exact * scale) / scale, style=replace(column.style, unit=meant))
    row = int(np.nanargmax(np.abs(exact - column.data)))
    before, after = (wording.number(each.data[row], 6) for each in (column, converted))
    note = Note.of(
        "input_unit_converted", [column.name], given=_of(given), meant=_of(meant), before=before, after=after
    )
    return converted, [note]


def _bare_among_units(column: Column) -> np.ndarray | bool:
    """Where only a few cells name a unit, they do so because the rest are in the usual one."""
    if column.cells is None or unit_in_name(column.name) == column.style.unit:
        return False
    bare = matches(column.cells, r"^[-+\d.,eE ]+$")
    named = np.count_nonzero(~bare & ~column.gaps)
    return bare if 0 < named <= np.count_nonzero(bare) else False


def _of(unit: str) -> str:
    return {PERCENT: "percentages", FRACTION: "fractions of 1"}.get(unit, f"amounts in {unit}")


def _as_shares(given: str, meant: str, values: np.ndarray, span: tuple[float, float] | None) -> tuple[str, str]:
    """Where only one side says that its numbers are shares, their size tells whether the other has 45 or 0.45."""
    if span is not None:
        top, size = float(np.nanmax(np.abs(values))), max(-span[0], span[1])
        if (given, meant) in ((PERCENT, ""), ("", FRACTION)) and size <= 2 and max(1, 2 * size) < top <= 200 * size:
            return PERCENT, FRACTION
        plainly = top <= 1 and (0 < top < span[0] or len(np.unique(values[values % 1 > 0])) > 2)
        if size > 5 and 50 * top <= size and ((given, meant) == (FRACTION, "") or (meant == PERCENT and plainly)):
            return FRACTION, PERCENT
    return "", ""
