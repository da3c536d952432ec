"""Saving a table in a format that keeps its kinds, its order of labels and its descriptions: Parquet, SPSS or Stata."""

import re
import tempfile
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa

from engine.core.errors import InputError
from engine.core.work import Work, blocks
from engine.readers.apart import call_apart
from engine.readers.labelled import AFTER_NAME, OWN_FILE_LABEL
from engine.readers.limits import Unreadable
from engine.readers.parquet import DESCRIPTION, KIND
from engine.tables.column import DAY, Column
from engine.tables.table import unused_name

ROWS_AT_A_TIME = 200_000
# In bytes. A name leaves room for the suffix that tells it from a namesake.
LONGEST_NAME = {"sav": 58, "dta": 27}
LONGEST_LABEL = {"sav": 255, "dta": 240}
LONGEST_VALUE_LABEL, LONGEST_TEXT = 120, 32_767
_RESERVED = {
    "sav": re.compile(r"(?i)all|and|by|eq|ge|gt|le|lt|ne|not|or|to|with"),
    "dta": re.compile(r"byte|double|float|if|in|int|long|str\d+|strL|using|with"),
}


def write_parquet(columns: Sequence[Column], file: BinaryIO, work: Work) -> None:
    from pyarrow.parquet import ParquetWriter

    arrays = work.part(0, 0.3).map(_array, columns)
    fields = (
        pa.field(each.name, array.type, metadata={KIND: each.kind, DESCRIPTION: each.description})
        for each, array in zip(columns, arrays, strict=True)
    )
    table = pa.table(arrays, schema=pa.schema(fields))
    with ParquetWriter(file, table.schema) as writer:
        for block in blocks(len(table), ROWS_AT_A_TIME):
            work.report(0.3 + 0.7 * block.start / len(table))
            writer.write_table(table[block])


def _array(column: Column) -> pa.Array | pa.ChunkedArray:
    if column.kind == "category":
        codes = pa.array(column.data, mask=column.gaps)
        return pa.DictionaryArray.from_arrays(codes, column.labels, ordered=bool(column.style.scale))
    if column.kind == "text":
        return column.texts()
    values = pa.array(column.series(), from_pandas=True)
    if column.kind == "date":
        return values if _has_times(column) else values.cast(pa.date32())
    whole = not np.nansum(column.data % 1) and not (np.abs(column.data) > 2**53).any()
    return values.cast(pa.int64()) if whole else values


def _has_times(column: Column) -> bool:
    return bool(np.nansum(column.data % DAY))


def write_labelled(columns: Sequence[Column], extension: str, file: BinaryIO, work: Work) -> None:
    """In a child process, as the library can be neither stopped nor run beside the window."""
    for column in columns:
        if any(len(label.encode()) > LONGEST_TEXT for label in column.levels):
            raise InputError(f"“{column.name}” has a cell too long for this type of file; save as CSV or Parquet.")
    bare = [replace(column, cells=None) for column in columns]
    try:
        file.write(call_apart(_labelled, bare, extension, size=sum(each.nbytes for each in bare), work=work))
    except Unreadable as fault:
        raise InputError(f"This table does not fit in a .{extension} file; save it as CSV or Parquet.") from fault


def _labelled(columns: Sequence[Column], extension: str) -> bytes:
    import pyreadstat

    data: dict[str, Any] = {}
    labels, value_labels, measures = {}, {}, {}
    for column in columns:
        name = _variable_name(column.name, extension)
        name = unused_name(name, data) if name.casefold() in map(str.casefold, data) else name
        label = column.description if name == column.name else column.name + AFTER_NAME + column.description
        labels[name] = _cut(label.strip(), LONGEST_LABEL[extension]) or None
        measures[name] = "scale" if column.continuous else "ordinal" if column.style.scale else "nominal"
        if column.kind == "category" and all(len(each.encode()) <= LONGEST_VALUE_LABEL for each in column.levels):
            codes = _codes(column.levels)
            data[name] = np.array([*codes, np.nan])[column.data]
            value_labels[name] = dict(zip(codes, column.levels, strict=True))
        elif column.continuous:
            data[name] = (
                column.series().dt.date if column.kind == "date" and not _has_times(column) else column.series()
            )
        else:
            data[name] = column.texts().fill_null("").to_pandas()
    options = {"variable_measure": measures, "row_compress": True} if extension == "sav" else {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table")
        write = getattr(pyreadstat, f"write_{extension}")
        write(pd.DataFrame(data), path, OWN_FILE_LABEL, labels, variable_value_labels=value_labels, **options)
        return path.read_bytes()


def _variable_name(name: str, extension: str) -> str:
    """Letters, digits and underscores, from a letter on."""
    if extension == "dta":
        name = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    name = re.sub(r"\W+", "_", name).strip("_")
    legal = name[:1].isalpha() and not _RESERVED[extension].fullmatch(name)
    return _cut(name if legal else f"v_{name}", LONGEST_NAME[extension]).rstrip("_")


def _cut(text: str, most_bytes: int) -> str:
    return text.encode()[:most_bytes].decode(errors="ignore")


def _codes(levels: Sequence[str]) -> list[int]:
    """From 1 up, unless the labels are rising whole numbers themselves."""
    own = [int(label) for label in levels if re.fullmatch(r"0|-?[1-9][0-9]{0,8}", label)]
    return own if len(own) == len(levels) and own == sorted(own) else list(range(1, len(levels) + 1))
