"""A few cells far from the rest of a sheet. The workbook library would fill the space between with empty cells."""

import html
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from engine.readers.sheet_losses import Place, column_number

FAR_ROWS, FAR_COLUMNS = 1_000, 50
MOST_STRAYS = 20
FREE_AREA = 200_000
# Such a sheet has this many places for each filled one.
SPARSE = 5

_EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="(?:[A-Z]+\d+:)?([A-Z]+)(\d+)"')
_XLSX_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*+(?<!/)>.*?</(?:\w+:)?c>', re.DOTALL)
_ODS_GAP = re.compile(rb'columns-repeated="(?:\d{3,}|[5-9]\d)"/><table:table-cell [^>]*value-type=')
_ODS_PART = re.compile(
    rb"<table:(table|table-row)(?=[ >])([^>]*+)>"
    rb"|<table:((?:covered-)?table-cell)([^>]*+)(?:(?<=/)>|>.*?</table:\3>)",
    re.DOTALL,
)


class _Cell(NamedTuple):
    sheet: str
    row: int
    column: int
    span: tuple[int, int]


def without_strays(data: bytes) -> tuple[bytes, dict[str, list[Place]]]:
    """The workbook without them, and their places by the sheet's part of the archive, or in an `.ods` by its name."""
    changed: dict[str, bytes] = {}
    places: dict[str, list[Place]] = {}
    if not data.startswith(b"PK"):
        return data, places
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for member in archive.infolist():
            if not (text := _if_sparse(archive, member)):
                continue
            ods = member.filename == "content.xml"
            strays = _strays(list(_ods_cells(text) if ods else _xlsx_cells(text, member.filename)))
            for cell in reversed(strays):
                places.setdefault(cell.sheet, []).insert(0, (cell.row, cell.column))
                text = changed[member.filename] = (
                    text[: cell.span[0]] + b"<table:table-cell/>" * ods + text[cell.span[1] :]
                )
        if not changed:
            return data, places
        with zipfile.ZipFile(rebuilt := io.BytesIO(), "w") as copy:
            for name in archive.namelist():
                copy.writestr(name, changed.get(name) or archive.read(name))
    return rebuilt.getvalue(), places


def remove_strays(rows: list[list[Any]]) -> list[Place]:
    """The same for the cells of an `.xls`, which is small enough to load whole. The rows are cut to what is left."""
    width = len(rows[0]) if rows else 0
    if len(rows) * width <= FREE_AREA:
        return []
    filled = [width - row.count("") for row in rows]
    if sum(filled) * SPARSE > len(rows) * width:
        return []
    places = [(at, column) for at, row in enumerate(rows) if filled[at] for column in range(width) if row[column] != ""]
    strays = [(cell.row, cell.column) for cell in _strays([_Cell("", *place, (0, 0)) for place in places])]
    if strays:
        last_row, last_column = map(max, zip(*set(places).difference(strays), strict=True))
        rows[:] = [row[: last_column + 1] for row in rows[: last_row + 1]]
    return strays


def _if_sparse(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """The member's XML, if a quick look leaves it open that it has any."""
    if member.filename == "content.xml":
        text = archive.read(member)
        sheets = (re.split(rb'rows-repeated="\d{4,}"', each, maxsplit=1) for each in text.split(b"</table:table>"))
        return (
            text
            if _ODS_GAP.search(text) or any(b"value-type=" in rest for _, *after in sheets for rest in after)
            else b""
        )
    if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename):
        return b""
    with archive.open(member) as stream:
        extent = _EXTENT.search(stream.read(4_096))
    area = (column_number(extent[1].decode()) + 1) * int(extent[2]) if extent else 1
    # Some programs state no extent, or A1. A true cell takes many bytes.
    unknown = area == 1 and member.file_size < 100 * FREE_AREA
    return archive.read(member) if unknown or area > max(FREE_AREA, member.file_size) else b""


def _xlsx_cells(text: bytes, sheet: str) -> Iterator[_Cell]:
    for found in _XLSX_CELL.finditer(text):
        yield _Cell(sheet, int(found[2]) - 1, column_number(found[1].decode()), found.span())


def _ods_cells(text: bytes) -> Iterator[_Cell]:
    sheet, row, next_row, column = "", 0, 0, 0
    for found in _ODS_PART.finditer(text):
        tag, attributes = (each for each in found.groups() if each is not None)
        times = int(repeated[1]) if (repeated := re.search(rb'-repeated="(\d+)"', attributes)) else 1
        if tag == b"table" and (name := re.search(rb'table:name="([^"]*)"', attributes)):
            sheet, next_row = html.unescape(name[1].decode()), 0
        elif tag == b"table-row":
            row, next_row, column = next_row, next_row + times, 0
        elif tag.endswith(b"cell"):
            if b"value-type=" in attributes:
                yield _Cell(sheet, row, column, found.span())
            column += times


def _strays(cells: Sequence[_Cell]) -> list[_Cell]:
    found = []
    for sheet in dict.fromkeys(cell.sheet for cell in cells):
        own = [cell for cell in cells if cell.sheet == sheet]
        last_row = _last_near([cell.row for cell in own], FAR_ROWS)
        last_column = _last_near([cell.column for cell in own], FAR_COLUMNS)
        found += [cell for cell in own if cell.row > last_row or cell.column > last_column]
    return found


def _last_near(places: list[int], far: int) -> int:
    places.sort()
    first = max(len(places) - MOST_STRAYS, len(places) * 3 // 4, 1)
    return next((places[at - 1] for at in range(first, len(places)) if places[at] - places[at - 1] > far), places[-1])
