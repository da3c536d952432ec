"""Weka's ARFF files."""

import re
from dataclasses import replace

from engine.core.work import Work
from engine.readers import limits
from engine.readers.apart import call_apart
from engine.readers.grid import Declared, Grid
from engine.readers.limits import Unreadable
from engine.readers.text import decode
from engine.tables.source import Source

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_VALUE = re.compile(rf"{_QUOTED}|[^,\s%{{}}]++(?: ++[^,\s%{{}}]++)*+|[,%{{}}]")
_SPARSE = re.compile(rf"(\d+)\s+({_QUOTED}|[^,\s}}]+)")
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)")


def recognises(data: bytes, source: Source) -> bool:
    return re.match(rb"(?i)(?:\xef\xbb\xbf)?(?:\s++|%[^\r\n]*+)*+@relation\b", data) is not None


def read_grid(data: bytes, source: Source, work: Work, most_bytes: int | None) -> Grid:
    return call_apart(_read, data, source, size=len(data), work=work)


def _read(data: bytes, source: Source) -> Grid:
    text = decode(data, source)
    lines = (
        (number, line.strip())
        for number, line in enumerate(re.split(r"\r\n?|\n", text.utf8.decode()), 1)
        if line.strip() and not line.lstrip().startswith("%")
    )
    names, declared = [], []
    for _, line in lines:
        if line.lower().startswith("@data"):
            break
        if attribute := _ATTRIBUTE.match(line):
            names.append(_unquoted(attribute[1]))
            declared.append(_declared(attribute[2]))
    limits.check_shape(text.utf8.count(b"\n"), len(names), len(data))
    zeros, rows = [each.levels[0] if each.levels else "0" for each in declared], [names]
    for number, line in lines:
        rows.append(_sparse(line, zeros) if line.startswith("{") else _values(line))
        if len(rows[-1]) != len(names):
            counts = f"{len(rows[-1]):,} values in line {number:,}, but {len(names):,} attributes"
            raise Unreadable(f"has {counts}; correct that line")
    grid = Grid.of_rows(rows, form="ARFF", tidy=True, declared=dict(enumerate(declared)))
    return replace(grid, notes=text.notes, encoding=text.encoding, sample=text.sample)


def _declared(kind: str) -> Declared:
    if kind.startswith("{"):
        return Declared("category", levels=tuple(_values(kind[1:])))
    if kind.lower().startswith("relational"):
        raise Unreadable("has tables inside its cells; convert it to a plain table in Weka")
    return Declared("number" if re.match("(?i)numeric|real|integer", kind) else None)


def _unquoted(value: str) -> str:
    if value[0] not in "'\"":
        return "" if value == "?" else value
    return re.sub(r"\\(.)", lambda escape: {"n": "\n", "t": "\t", "r": "\r"}.get(escape[1], escape[1]), value[1:-1])


def _values(line: str) -> list[str]:
    """Up to any comment, or the weight in braces that may end a row."""
    values = []
    for value in _VALUE.findall(line):
        if value in "%{}":
            break
        values += [] if value == "," else [_unquoted(value)]
    return values


def _sparse(line: str, zeros: list[str]) -> list[str]:
    given = {int(place): _unquoted(value) for place, value in _SPARSE.findall(line)}
    return [given.pop(place, zero) for place, zero in enumerate(zeros)] + list(given.values())
