"""Columns whose type a file states, as the text cells and declarations of a grid."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.readers import limits
from engine.readers.grid import Declared
from engine.tables.cells.spellings import blanked, mask, trimmed
from engine.tables.column import Column

_TEXTS = (pa.types.is_string, pa.types.is_large_string, pa.types.is_string_view, pa.types.is_null)


def cells_of(values: pa.ChunkedArray) -> tuple[pa.ChunkedArray, Declared]:
    """Text declares nothing, as it often holds dates or numbers. Arrow raises its own errors for what has no text."""
    kind = values.type
    if pa.types.is_dictionary(kind):
        texts, inner = cells_of(values.cast(kind.value_type))
        chunks = values.unify_dictionaries().chunks[:1] if kind.ordered else []
        levels = [label for chunk in chunks for label in cells_of(pa.chunked_array([chunk.dictionary]))[0].to_pylist()]
        return texts, inner if inner.kind == "date" else Declared("category", "", tuple(levels), kind.ordered)
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return cells_of(pc.binary_join(values.cast(pa.list_(pa.string())), "; "))
    if pa.types.is_duration(kind):
        seconds = values.cast(pa.int64()).to_numpy() / {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}[kind.unit]
        return number_cells(seconds), Declared("number", unit="s")
    if pa.types.is_float64(kind):
        return number_cells(values.to_numpy()), Declared("number")
    if pa.types.is_floating(kind):
        values = pc.if_else(pc.is_nan(values), None, values)
    if pa.types.is_timestamp(kind):
        values = values.cast(pa.timestamp("us"), safe=False)
    texts = values.cast(pa.string())
    if any(test(kind) for test in _TEXTS) or pa.types.is_binary(kind):
        limits.check_cell(pc.max(pc.utf8_length(texts)).as_py() or 0)
        return blanked(texts, mask(pc.equal(trimmed(texts), ""))), Declared()
    if pa.types.is_boolean(kind):
        return texts, Declared("category")
    numeric = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    return texts, Declared("number" if numeric else None)


def number_cells(values: np.ndarray) -> pa.ChunkedArray:
    return Column("", "number", np.array(values, float)).texts()


def cells_of_objects(values: Sequence[object]) -> tuple[pa.ChunkedArray, Declared]:
    """For a column that may mix numbers and text, as JSON and SQLite allow."""
    numeric = all(value is None or type(value) in (int, float) for value in values)
    texts = [None if value is None or value != value else _text(value) for value in values]
    if not numeric and any(type(value) is float for value in values):
        # Beside text such as 1,5, a true 1.234 could pass for a thousand. Written 1.2340, it cannot.
        commas = any(type(value) is str and re.fullmatch(r"-?[\d.]+,\d+", value) for value in values)
        for at, value in enumerate(values if commas else ()):
            texts[at] = f"{value}0" if type(value) is float and str(value)[-4:-3] == "." else texts[at]
    return cells_of(pa.chunked_array([texts], pa.string()))[0], Declared("number" if numeric else None)


def _text(value: object) -> str:
    if isinstance(value, bytes):
        return f"({len(value):,} bytes)"
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value).encode(errors="replace").decode()
