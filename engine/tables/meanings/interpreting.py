"""Giving a column the meaning that its values show, with a remark that offers the way back."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from engine.core import wording
from engine.tables.cells.labels import label_kind
from engine.tables.cells.remarks import Other, Remark, Topic
from engine.tables.cells.spellings import any_starts_with
from engine.tables.cells.words import NONE_CHOSEN, NOT_TICKED, truth
from engine.tables.column import DAY, GAP_CODE, Column
from engine.tables.kinds import convert
from engine.tables.meanings.choices import MOST_CHOICES, choices_of, separator_of
from engine.tables.meanings.codes import are_labels, gap_codes
from engine.tables.meanings.scales import MOST_LABELS, cycle_of, scale_of

FEWEST_ROWS_FOR_TICKS = 8
FEWEST_ROWS_FOR_BANDS = 20
MOST_TICK_SPELLINGS = 3
PROBED_DATES = 1_000
# The first bytes of <, >, ≤ and ≥.
LIMIT_BYTES = b"<>\xe2"

Interpreted = tuple[Column, list[Remark]]


def _topic(code: str, way_back: str) -> Topic:
    return Topic(code, others=(Other(way_back, {"literal": True}),), most_separate=1)


TICKS = _topic("blanks_as_unticked", "Read as gaps")
GAP_CODES = _topic("gap_codes", "Keep as numbers")
CODES = Topic("numbers_as_codes", others=(Other("Read as amounts", {"kind": "number"}),))
CHOICES = _topic("multiple_choices", "Read each cell as one label")
MANY_CHOICES = replace(CHOICES, code="many_choices", params=(("most", MOST_CHOICES),))
_SCALE = _topic("ordered_labels", "Read with no order")
HOURS = _topic("hour_of_day", "Ignore the hour")


def interpret(column: Column) -> Interpreted:
    if column.gap_count == len(column):
        return column, []
    if column.kind == "number":
        return _of_numbers(column)
    return _of_ticks(column) if _holds_ticks(column) else annotate(column)


def annotate(column: Column) -> Interpreted:
    """Only those meanings that leave every value as it is."""
    if column.kind == "number" or column.style.scale:
        return column, []
    if column.kind == "date":
        return _of_dates(column)
    if column.level_count <= MOST_LABELS and (scale := scale_of(column.levels) or cycle_of(column.levels)):
        topic = replace(_SCALE, params=(("lowest", scale[0]), ("highest", scale[-1])))
        style = replace(column.style, scale=scale, unranked=not scale_of(column.levels))
        ordered = in_order(replace(column, kind="category", style=style), scale)
        return ordered, [Remark(topic, column.name, len(column) - column.gap_count, "")]
    if separator := separator_of(column):
        example = next(label for label in column.levels if separator in label)
        listed = replace(column, kind="category", style=replace(column.style, separator=separator, blank=NONE_CHOSEN))
        topic = CHOICES if len(choices_of(listed)) < MOST_CHOICES else MANY_CHOICES
        return with_blanks_as(listed, NONE_CHOSEN), [
            Remark(topic, column.name, len(column) - column.gap_count, example)
        ]
    return column, []


def _of_dates(column: Column) -> Interpreted:
    head = column.data[:PROBED_DATES]
    # The first rows mostly show it, and the remainder of a float is slow.
    seconds = head % DAY if _spans_hours(head % DAY) else column.data - np.floor(column.data / DAY) * DAY
    if not _spans_hours(seconds):
        return column, []
    example = column.text_at(int(np.argmax(seconds > 0)))
    return replace(column, style=replace(column.style, hourly=True)), [
        Remark(HOURS, column.name, len(column) - column.gap_count, example)
    ]


def _spans_hours(seconds: np.ndarray) -> bool:
    return bool(len(seconds) and np.fmin.reduce(seconds) // 3_600 < np.fmax.reduce(seconds) // 3_600)


def _of_numbers(column: Column) -> Interpreted:
    least, most = column.extremes
    if least == most == 1 and column.gap_count and len(column) >= FEWEST_ROWS_FOR_TICKS and not column.style.unit:
        return _of_ticks(column)
    if banded := _as_bands(column):
        return banded
    if are_labels(column, least, most):
        labels, filled = convert(column, "category")[0], len(column) - column.gap_count
        remark = Remark(CODES, column.name, filled, labels.levels[0])
        return replace(labels, kind=label_kind(labels.level_count, filled)), [remark]
    if codes := gap_codes(column, least, most):
        marks, coded = tuple(map(wording.exact, codes)), np.isin(column.data, codes)
        style = replace(column.style, gap_marks=(*column.style.gap_marks, *marks), gap_codes=marks)
        remarks = [
            Remark(GAP_CODES, column.name, int(np.count_nonzero(column.data == code)), mark)
            for code, mark in zip(codes, marks, strict=True)
        ]
        whole = replace(remarks[0], cells=int(coded.sum()), example=max(remarks, key=lambda each: each.cells).example)
        return replace(column, data=np.where(coded, np.nan, column.data), style=style), [whole]
    return column, []


def _as_bands(column: Column) -> Interpreted | None:
    """Among a few numbers, “5 or more” or “>4” is the top of a scale."""
    cells = column.cells
    if cells is None or len(column) < FEWEST_ROWS_FOR_BANDS:
        return None
    if column.data[0] % 1 > 0 or len(some := np.unique(column.data[:1_000])) > MOST_LABELS or np.nansum(some % 1):
        return None
    if column.gap_count <= cells.null_count and not any_starts_with(cells, LIMIT_BYTES):
        return None
    labels, remarks = annotate(convert(column, "category")[0])
    return (labels, remarks) if labels.style.scale else None


def _holds_ticks(column: Column) -> bool:
    """A lone initial, such as the S of small, is too little to go by."""
    few = column.gap_count and 0 < column.level_count <= MOST_TICK_SPELLINGS and len(column) >= FEWEST_ROWS_FOR_TICKS
    return bool(few) and all(truth(label) and label.casefold() not in "sot" for label in column.levels)


def _of_ticks(column: Column) -> Interpreted:
    blank = "0" if column.continuous else NOT_TICKED
    remark = Remark(TICKS, column.name, column.gap_count, "")
    if column.labels is not None:  # x and X are one tick
        tick = column.labels.take([int(column.label_counts().argmax())])
        column = replace(column, labels=tick, data=np.minimum(column.data, 0))
    return with_blanks_as(replace(column, style=replace(column.style, blank=blank)), blank), [remark]


def with_blanks_as(column: Column, blank: str) -> Column:
    if not column.gap_count:
        return column
    if column.labels is None:
        return replace(column, data=np.nan_to_num(column.data, nan=0.0))
    if blank in column.levels:
        return replace(column, data=np.where(column.gaps, column.levels.index(blank), column.data).astype(np.int32))
    labels = pa.concat_arrays([pa.array([blank], column.labels.type), column.labels])
    return replace(column, labels=labels, data=column.data + 1)


def with_blanks_as_gaps(column: Column) -> Column:
    """As it was before its empty cells were given a meaning."""
    blank, plain = column.style.blank, replace(column.style, blank="")
    if column.labels is None:
        return replace(column, data=np.where(column.data == 0, np.nan, column.data), style=plain)
    gaps = np.array([*(label == blank for label in column.levels), True])[column.data]
    emptied = replace(column, data=np.where(gaps, GAP_CODE, column.data).astype(np.int32), style=plain)
    return emptied.take(np.arange(len(column)))


def in_scale_order(column: Column) -> Column:
    """After an edit, which may have brought in another of its scale's answers."""
    scale = column.style.scale
    if not scale or column.labels is None:
        return column
    if column.level_count <= MOST_LABELS and not set(column.levels) <= set(scale):
        wider = scale_of(column.levels) or cycle_of(column.levels)
        if set(wider) - set(scale) and [each for each in wider if each in scale] == [
            each for each in scale if each in wider
        ]:
            column = replace(column, style=replace(column.style, scale=wider))
    return in_order(column, column.style.scale)


def in_order(column: Column, levels: Sequence[str]) -> Column:
    """Labels that are not among these come last."""
    places = {label: place for place, label in enumerate(levels)}
    order = np.argsort([places.get(label, len(places)) for label in column.levels], kind="stable")
    if (np.diff(order) == 1).all():
        return column
    assert column.labels is not None
    codes = np.append(np.argsort(order), GAP_CODE).astype(np.int32)
    return replace(column, labels=column.labels.take(order), data=codes[column.data])
