"""JSON: a list of records, one record on each line, or an object of columns."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from engine.core.work import Work
from engine.readers import limits
from engine.readers.apart import call_apart
from engine.readers.grid import Grid
from engine.readers.limits import Unreadable
from engine.readers.sheets import chosen_sheet, other_sheets
from engine.readers.text import decode, opening
from engine.readers.typed import cells_of_objects
from engine.tables.source import Source

Record = Mapping[str, Any]

DEEPEST_SOUGHT = 4
MOST_WRAPPED = 20
_SPACE = re.compile(r"\s*")


def recognises(data: bytes, source: Source) -> bool:
    return re.match(rb'[\s\[]*\{\s*"[^"]*"\s*:|\s*\[\s*\[\s*"[^"]*"\s*,', opening(data)) is not None


def read_grid(data: bytes, source: Source, work: Work, most_bytes: int | None) -> Grid:
    return call_apart(_read, data, source, size=len(data), work=work)


def _read(data: bytes, source: Source) -> Grid:
    text = decode(data, source)
    documents = list(_documents(text.utf8.decode()))
    found = dict(_tables(documents if len(documents) > 1 else documents[0], ""))
    tables = found or {"": documents}
    names = sorted(tables, key=lambda name: (name.startswith(("schema.", "meta.")), -len(tables[name])))
    name = chosen_sheet(names, source, "list")
    grid = replace(grid_of_records(tables[name]), form="JSON", encoding=text.encoding, sample=text.sample)
    notes = (*text.notes, *other_sheets(name, names, source, "list"))
    return replace(grid, sheet=name, sheets=tuple(filter(None, names)), notes=notes)


def _documents(text: str) -> Iterator[Any]:
    decoder, place = json.JSONDecoder(strict=False), 0
    while (space := _SPACE.match(text, place)) and space.end() < len(text):
        try:
            document, place = decoder.raw_decode(text, space.end())
        except json.JSONDecodeError as error:
            raise Unreadable(
                f"is JSON that is damaged or cut short in line {error.lineno:,}; export it again"
            ) from None
        yield document


def _tables(value: Any, path: str) -> Iterator[tuple[str, Sequence[Record]]]:
    """Each list of records, by the keys that lead to it."""
    if isinstance(value, list) and value and all(isinstance(each, dict | None) for each in value):
        yield path, [each or {} for each in value]
    elif (
        isinstance(value, list) and len(value) > 1 and _are_rows(value) and all(type(each) is str for each in value[0])
    ):
        yield path, _zipped(value[0], value[1:])
    elif isinstance(value, list) and len(value) <= MOST_WRAPPED and path.count(".") < DEEPEST_SOUGHT:
        for place, inner in enumerate(value, 1):  # such as a heading, and then the records
            yield from _tables(inner, f"{path}.{place}".lstrip(".")) if isinstance(inner, list) else ()
    elif isinstance(value, dict) and (records := _of_object(value)):
        yield path, records
    elif isinstance(value, dict) and path.count(".") < DEEPEST_SOUGHT:
        for name, inner in value.items():
            yield from _tables(inner, f"{path}.{name}" if path else name)


def _are_rows(rows: Any) -> bool:
    """Whether they are lists of equally many plain values."""
    plain = isinstance(rows, list) and all(isinstance(row, list) and not any(map(_is_nested, row)) for row in rows)
    return plain and len(set(map(len, rows))) == 1


def _is_nested(value: Any) -> bool:
    return isinstance(value, dict | list)


def _zipped(names: Sequence[Any], rows: Any) -> list[Record]:
    if len(set(names)) < len(names):
        names = [f"{name} ({place + 1})" if name in names[:place] else name for place, name in enumerate(names)]
    return [dict(zip(map(str, names), row, strict=True)) for row in rows]


def _of_object(value: Record) -> Sequence[Record]:
    """The layouts that pandas and R write, and records that are known by their keys."""
    parts = list(value.values())
    if isinstance(value.get("data"), list) and _are_rows([value.get("columns"), *value["data"]]):
        return _zipped(value["columns"], value["data"])
    if _are_rows(parts):
        return _zipped(list(value), zip(*parts, strict=True))
    if not parts or not all(isinstance(each, dict) and not any(map(_is_nested, each.values())) for each in parts):
        return []
    inner = list(dict.fromkeys(name for each in parts for name in each))
    if all(map(str.isdecimal, inner)):
        limits.check_shape(len(inner), len(parts), sum(map(len, parts)))
        return [{name: column.get(row) for name, column in value.items()} for row in inner]
    return [{"key": name, **record} for name, record in value.items()] if len(parts) > 1 else []


def grid_of_records(records: Sequence[Record]) -> Grid:
    """A field inside a field becomes a column such as address.town."""
    flat = [dict(_fields(record, "")) for record in records]
    names = dict.fromkeys(name for record in flat for name in record)
    limits.check_shape(len(flat), len(names), sum(map(len, flat)))
    return Grid.of_columns([(name, *cells_of_objects([record.get(name) for record in flat])) for name in names])


def _fields(record: Record, prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{name}.")
        elif isinstance(value, list):
            nested = any(map(_is_nested, value))
            yield prefix + name, json.dumps(value, ensure_ascii=False) if nested else "; ".join(map(str, value))
        else:
            yield prefix + name, value
