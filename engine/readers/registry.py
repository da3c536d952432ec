"""Every kind of file that holds a table. The window lists them as it starts, so readers load on first use."""

import importlib
from dataclasses import dataclass
from types import ModuleType
from typing import Any


@dataclass(frozen=True)
class Suffix:
    """One with a `label` and a `media_type` is also made known to the operating system."""

    text: str
    label: str = ""
    media_type: str = ""


class Reader:
    """Its module has `recognises(data, source) -> bool` and `read_grid(data, source, work, most_bytes) -> Grid`.

    `data` is the whole file, unpacked if gzipped. With `most_bytes`, a grid of about that much of it is enough.
    """

    def __init__(self, module: str, *suffixes: Suffix) -> None:
        self._module, self.suffixes = module, suffixes

    @property
    def module(self) -> ModuleType:
        return importlib.import_module(self._module)


# A file goes to the last that recognises it. Suffixes only choose what file dialogs show.
READERS = [
    Reader(
        "engine.readers.delimited",
        Suffix("csv", "CSV table", "text/csv"),
        Suffix("tsv", "Tab-separated table", "text/tab-separated-values"),
        *map(Suffix, ("txt", "dat", "gz")),
    ),
    Reader("engine.readers.orange", Suffix("tab")),
    Reader("engine.readers.arff", Suffix("arff")),
    Reader("engine.readers.records", *map(Suffix, ("json", "jsonl", "ndjson"))),
    Reader("engine.readers.xml_tables", Suffix("xml")),
    Reader("engine.readers.web_tables", *map(Suffix, ("html", "htm"))),
    Reader("engine.readers.labelled", *map(Suffix, ("sav", "zsav", "por", "dta", "sas7bdat", "xpt"))),
    Reader("engine.readers.parquet", Suffix("parquet")),
    Reader("engine.readers.database", *map(Suffix, ("sqlite", "sqlite3", "db"))),
    Reader("engine.readers.archive", Suffix("zip")),
    Reader(
        "engine.readers.workbook",
        Suffix("xlsx", "Excel workbook", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
        *map(Suffix, ("xlsm", "xlsb")),
        Suffix("xls", "Excel 97 workbook", "application/vnd.ms-excel"),
        Suffix("ods", "OpenDocument spreadsheet", "application/vnd.oasis.opendocument.spreadsheet"),
    ),
]


def reader_for(data: bytes, source: Any) -> ModuleType:
    return next(each.module for each in reversed(READERS) if each.module.recognises(data, source))


def table_suffixes() -> list[Suffix]:
    return [suffix for reader in READERS for suffix in reader.suffixes]
