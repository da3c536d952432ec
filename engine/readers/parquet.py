"""Parquet files."""

import json
from dataclasses import replace

import pandas as pd
import pyarrow as pa

from engine.core.notes import Note
from engine.core.work import Work
from engine.readers import limits
from engine.readers.apart import call_apart
from engine.readers.grid import Grid
from engine.readers.typed import cells_of
from engine.tables.source import Source

# Keys of a field's metadata, under which Fitscope saves what Parquet has no type for.
DESCRIPTION, KIND = b"description", b"fitscope.kind"
BYTES_PER_CELL = 16


def recognises(data: bytes, source: Source) -> bool:
    return data.startswith(b"PAR1\x15") or (data.startswith(b"PAR1") and data.endswith(b"PAR1"))


def read_grid(data: bytes, source: Source, work: Work, most_bytes: int | None) -> Grid:
    return call_apart(_read, data, size=len(data), work=work)


def _read(data: bytes) -> Grid:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(pa.BufferReader(data))
    rows, width = file.metadata.num_rows, file.metadata.num_columns
    limits.check_shape(rows, width, rows * width)
    limits.check_packing(len(data), rows * width * BYTES_PER_CELL)
    limits.check_memory(rows * width * 2 * BYTES_PER_CELL, "save fewer rows or columns")
    table = file.read()
    while any(pa.types.is_struct(each.type) for each in table.schema):
        table = table.flatten()
    columns, unread, zoned = [], [], []
    for field, values in zip(table.schema, table.columns, strict=True):
        if field.name.startswith("__index_level_") and pa.types.is_integer(field.type):
            continue  # pandas's row numbers
        try:
            texts, declared = cells_of(_periods_as_dates(field, values))
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
            unread.append(field.name)
            continue
        noted = field.metadata or {}
        declared = replace(declared, description=noted.get(DESCRIPTION, b"").decode(errors="replace"))
        columns.append((field.name, texts, replace(declared, kind="text") if noted.get(KIND) == b"text" else declared))
        zoned += [field.name] * (getattr(field.type, "tz", None) not in (None, "UTC"))
    groups = {"columns_without_text": unread, "zoned_columns": zoned}
    notes = tuple(Note.of(code, names=names) for code, names in groups.items() if names)
    return Grid.of_columns(columns, form="Parquet", notes=notes)


def _periods_as_dates(field: pa.Field, values: pa.ChunkedArray) -> pa.ChunkedArray:
    """pandas stores a month or a quarter as a count from 1970."""
    noted = field.metadata or {}
    if noted.get(b"ARROW:extension:name") != b"pandas.period":
        return values
    counts = values.fill_null(pd.NaT.value).to_numpy()
    periods = pd.PeriodIndex.from_ordinals(counts, freq=json.loads(noted[b"ARROW:extension:metadata"])["freq"])
    return pa.chunked_array([pa.array(periods.to_timestamp())])
