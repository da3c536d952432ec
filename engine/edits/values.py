"""Values that the user types, and writing them into a column."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import sentence
from engine.tables.cells.dates import parse_dates
from engine.tables.cells.numbers import parse_numbers
from engine.tables.cells.spellings import Spellings
from engine.tables.column import GAP_CODE, Column, Kind, code_counts


def typed_value(text: str, kind: Kind) -> float:
    """A number or a date. What could be read in two ways is refused, not guessed."""
    spellings = Spellings.of("", pa.chunked_array([[text]], pa.string()))
    if kind == "date":
        dates = parse_dates(spellings)
        value, ambiguous, example = dates.values[0], dates.ambiguous, "2024-01-31, with the year first"
    else:
        numbers = parse_numbers(spellings, ".")
        value, ambiguous, example = numbers.values[0], numbers.ambiguous and "," in text, "1250 or 1.25"
    if not text.strip():
        raise InputError(f"A {kind} is needed; type one such as {example}.")
    if not np.isfinite(value):
        raise InputError(f"{wording.quoted(text)} is not a {kind}; type one such as {example}.")
    if ambiguous:
        raise InputError(f"{wording.quoted(text)} can be read in two ways; type it like {example}.")
    return float(value)


def value_text(value: float, kind: Kind) -> str:
    return wording.date(value) if kind == "date" else wording.exact(value)


def shown_cell(text: str) -> str:
    return wording.quoted(text) if text else sentence("a_gap")


def overwritten(column: Column, rows: np.ndarray, text: str) -> Column:
    """With `text` in the rows of this mask. Empty text is a gap."""
    text = text.strip()
    if column.labels is not None:
        labels = pa.concat_arrays([column.labels, pa.array([text or None], column.labels.type)])
        return relabelled(column, labels, np.where(rows, column.level_count, column.data))
    value = typed_value(text, column.kind) if text else np.nan
    cells = None if column.cells is None else column.spelling()
    if cells is not None:  # or a later change of kind would bring back the old cell
        mark = column.style.decimal_mark if column.kind == "number" else "."
        spelt = value_text(value, column.kind).replace(".", mark) if text else None
        cells = pc.if_else(pa.array(rows), pa.scalar(spelt, cells.type), cells)
    return replace(column, data=np.where(rows, value, column.data), cells=cells)


def relabelled(column: Column, labels: pa.Array, codes: np.ndarray) -> Column:
    """Each row has the label at its code. Labels may repeat, be null for a gap, or go unused."""
    unused = code_counts(codes, len(labels)) == 0
    labels = pc.if_else(pa.array(unused), pa.scalar(None, labels.type), labels)
    distinct = Column.from_labels(column.name, column.kind, labels)
    return replace(distinct, data=np.append(distinct.data, GAP_CODE).astype(np.int32)[codes], style=column.style)
