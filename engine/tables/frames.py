"""Columns from a pandas DataFrame."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.errors import InputError
from engine.core.notes import Note
from engine.tables.cells.labels import label_kind
from engine.tables.cells.names import distinct_names
from engine.tables.cells.numbers import INFINITE
from engine.tables.cells.remarks import Remark, Topic, notes_of
from engine.tables.cells.spellings import blanked, mask
from engine.tables.column import GAP_CODE, Column, Style
from engine.tables.meanings.interpreting import annotate, in_order

LARGEST_EXACT_WHOLE = 2**53

_ROUNDED = Topic("long_integers_rounded")
_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_DATES = {"datetime64", "datetime", "date"}


def columns_of_frame(frame: pd.DataFrame) -> tuple[list[Column], list[Note]]:
    """Kinds follow the dtypes. Nothing is shared with the frame, and its index is ignored."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"A table is made from a pandas DataFrame, not from {type(frame).__name__}; convert it first.")
    if frame.empty:
        raise InputError("The DataFrame is empty; give one with at least one row and one column.")
    names, notes = distinct_names([_name(label) for label in frame.columns])
    remarks: list[Remark] = []
    columns = [_column(name, series, remarks) for name, (_, series) in zip(names, frame.items(), strict=True)]
    annotated = list(map(annotate, columns))
    remarks += (remark for _, found in annotated for remark in found)
    return [column for column, _ in annotated], notes + notes_of(remarks)


def _name(label: object) -> str:
    return " ".join(map(str, label)).strip() if isinstance(label, tuple) else "" if label is None else str(label)


def _column(name: str, series: pd.Series, remarks: list[Remark]) -> Column:
    if isinstance(series.dtype, pd.CategoricalDtype):
        return _categories(name, series)
    holds = pd.api.types.infer_dtype(series)
    if holds == "boolean":
        return _categories(name, series.astype("category"))
    if holds in _NUMBERS:
        return _numbers(name, series, remarks)
    if holds in _DATES:
        moments = pd.to_datetime(series, utc=True).dt.tz_localize(None).to_numpy("datetime64[us]")
        return Column(name, "date", np.where(np.isnat(moments), np.nan, moments.view(np.int64) / 1e6))
    if series.dtype.kind == "m":
        return _numbers(name, series.dt.total_seconds(), remarks)
    column = Column.from_labels(name, "category", _strings(series))
    return replace(column, kind=label_kind(column.level_count, len(column) - column.gap_count))


def _numbers(name: str, series: pd.Series, remarks: list[Remark]) -> Column:
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "iuf":
        values = np.array(series.to_numpy(), np.float64)
    else:
        values = series.to_numpy(np.float64, copy=True, na_value=np.nan)
    whole = series.dtype.kind in "iu"
    odd = np.abs(values) > LARGEST_EXACT_WHOLE if whole else np.isinf(values)
    if odd.any():
        remarks.append(Remark(_ROUNDED if whole else INFINITE, name, int(odd.sum()), str(series.iloc[odd.argmax()])))
        values = values if whole else np.where(odd, np.nan, values)
    return Column(name, "number", values)


def _categories(name: str, series: pd.Series) -> Column:
    used = series.cat.remove_unused_categories().cat
    distinct = Column.from_labels(name, "category", _strings(pd.Series(used.categories)))
    column = replace(distinct, data=np.append(distinct.data, np.int32(GAP_CODE))[used.codes.to_numpy()])
    scale = tuple(distinct.levels[code] for code in distinct.data if code != GAP_CODE) if used.ordered else ()
    return in_order(replace(column, style=Style(scale=scale)), scale) if scale else column


def _strings(series: pd.Series) -> pa.Array | pa.ChunkedArray:
    texts = pa.array(series.astype("str"), from_pandas=True).cast(pa.string())
    return blanked(texts, mask(pc.equal(texts, "")))
