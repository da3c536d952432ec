"""A program that turns one sheet of a workbook into CSV.

It runs apart because the library cannot be stopped, and ends the process when a sheet outgrows the memory.
It imports little, so as to start quickly. The workbook comes on standard input. Standard output gets a line of JSON
and then the cells; standard error gets a byte for each hundredth of the rows.
"""

import csv
import io
import json
import posixpath
import re
import sys
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

Span = tuple[tuple[int, int], tuple[int, int]]

_FRONT_MATTER = re.compile(
    r"(?i)\W*(?:cover|(?:table.of.)?contents|index|notes?|read.?me|about|info(?:rmation)?|instructions|meta.?data"
    r"|intro(?:duction)?|guidance|definitions|key|legend|code.?book|title)(?:.?(?:sheet|page))?\W*"
)
_ERROR_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]* t="e"[^>]*>(?:<f[^>]*/>|<f[^>]*>[^<]*</f>)?<v>(#[^<]*)')
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_ODS_OF_INTEREST = re.compile(rb'number-rows-spanned="(?!1")|value-type="error"')
_COMMA_IN_NUMBER = re.compile(r"\d,\d")
_THREE_DECIMALS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def serve(request: str) -> None:
    """`request` is JSON: the `sheet` or null, the `most_cells` allowed, and whether to expect decimal `commas`."""
    asked, data = json.loads(request), sys.stdin.buffer.read()
    answer: dict[str, Any] = {"sheets": []}
    rows: list[list[Any]] = []
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        answer["sheets"] = [each.name for each in sheets]
        answer["visible"] = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
        if asked["sheet"] is None:
            sheet = _first_with_table(book, answer["visible"] or answer["sheets"])
        else:
            sheet = book.get_sheet_by_name(asked["sheet"]) if asked["sheet"] in answer["sheets"] else None
        if sheet is None:
            answer["fault"] = "absent"
        elif sheet.end and (sheet.end[0] + 1) * (sheet.end[1] + 1) > asked["most_cells"]:
            answer["fault"] = "vast"
        else:
            rows = sheet.to_python(skip_empty_area=False)
            _restore_from_xlsx(data, sheet.name, rows)
            spans = sheet.merged_cell_ranges or _restore_from_ods(data, sheet.name, rows)
            answer |= {"sheet": sheet.name, "merged": _fill_merged(spans, rows)}
    except PasswordError:
        answer["fault"] = "locked"
    with open(sys.stdout.fileno(), "w", encoding="utf-8", errors="replace", newline="", closefd=False) as out:
        out.write(json.dumps(answer) + "\n")
        _write(rows, out, asked["commas"])


def _first_with_table(book: CalamineWorkbook, names: list[str]) -> CalamineSheet | None:
    """Agencies put a cover, contents and notes before the figures."""
    best = None
    for name in sorted(names, key=lambda name: bool(_FRONT_MATTER.fullmatch(name))):
        sheet = book.get_sheet_by_name(name)
        if sheet.height > 1 and sheet.width > 1 and not _FRONT_MATTER.fullmatch(name):
            return sheet
        if best is None or (sheet.height > best.height and (best.height < 2 or not _FRONT_MATTER.fullmatch(name))):
            best = sheet
    return best


def _restore_from_xlsx(data: bytes, name: str, rows: list[list[Any]]) -> None:
    """The library gives #DIV/0! as an empty cell, and a postcode that the sheet shows as 01820 as 1820."""
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return
        sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).findall(".//{*}sheet")
        keys = [key for each in sheets if each.get("name") == name for tag, key in each.items() if tag.endswith("}id")]
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        paths = {posixpath.join("/xl", link.get("Target", ""))[1:] for link in links if link.get("Id") in keys}
        text = b"".join(archive.read(path) for path in paths.intersection(archive.namelist()))
        widths = _padding_styles(archive)
    for row, column, error in _cells(_ERROR_CELL, text if b' t="e"' in text else b"", rows):
        row[column] = error.decode()
    padded = re.compile(rb'<c r="([A-Z]+)(\d+)" s="(%b)"' % b"|".join(widths))
    for row, column, style in _cells(padded, text if widths else b"", rows):
        if type(value := row[column]) in (int, float) and 0 <= value < 1e15 and value % 1 == 0:
            row[column] = str(int(value)).zfill(widths[style])


def _padding_styles(archive: zipfile.ZipFile) -> dict[bytes, int]:
    """The styles that fill a whole number up with zeros, and to how many digits."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/*")}
    used = (codes.get(each.get("numFmtId"), "") for each in styles.iterfind("{*}cellXfs/*"))
    return {b"%d" % style: len(code) for style, code in enumerate(used) if re.fullmatch("0{3,30}", code)}


def _cells(pattern: re.Pattern[bytes], text: bytes, rows: list[list[Any]]) -> Iterator[tuple[list[Any], int, bytes]]:
    """For each cell of a sheet's XML that the pattern finds: its row, its place there, and the last group."""
    for letters, row, found in pattern.findall(text):
        column = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1])) - 1
        if 0 < int(row) <= len(rows) and column < len(rows[0]):
            yield rows[int(row) - 1], column, found


def _restore_from_ods(data: bytes, name: str, rows: list[list[Any]]) -> list[Span]:
    """Puts back the error cells of an OpenDocument sheet, and gives its merged cells. The library tells of neither."""
    if b"opendocument.spreadsheet" not in data[:200]:
        return []
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        content = archive.read("content.xml")
    if not _ODS_OF_INTEREST.search(content):
        return []
    spans, inside, top = [], False, 0
    for event, element in ElementTree.iterparse(io.BytesIO(content), ("start", "end")):
        if event == "start" and element.tag == f"{_ODS}table":
            inside = element.get(f"{_ODS}name") == name
        elif event == "end" and element.tag == f"{_ODS}table-row":
            left, height = 0, _times(element, "rows-repeated") * inside
            for cell in element if inside else ():
                right = left + _times(cell, "columns-repeated")
                if (tall := _times(cell, "rows-spanned")) > 1:
                    spans.append(((top, left), (top + tall - 1, left + _times(cell, "columns-spanned") - 1)))
                if cell.get(_ODS_TYPE) == "error":
                    for row in rows[top : top + height]:
                        row[left:right] = ["".join(cell.itertext())] * len(row[left:right])
                left = right
            top += height
            element.clear()
    return spans


def _times(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_ODS}number-{what}", 1))


def _fill_merged(spans: list[Span], rows: list[list[Any]]) -> list[tuple[int, int, int, str]]:
    """A cell merged down a column holds for each of its rows. Gives the row, column, added cells and text of each."""
    merged = []
    tall = defaultdict(list)
    for (top, left), (bottom, right) in spans:
        if left == right and top < min(bottom, len(rows) - 1) and left < len(rows[0]) and rows[top][left] != "":
            tall[left].append((top, min(bottom, len(rows) - 1)))
    for column, stretches in sorted(tall.items()):
        for top, bottom in sorted(stretches):
            for row in rows[top + 1 : bottom + 1]:
                row[column] = rows[top][column]
            merged.append((top, column, bottom - top, _text(rows[top][column])))
    return merged


def _write(rows: list[list[Any]], out: io.TextIOWrapper, commas: bool) -> None:
    # Beside text such as 1,5, a true 1.234 could pass for a thousand. Written 1.2340, it cannot.
    commas = commas or any(type(cell) is str and _COMMA_IN_NUMBER.search(cell) for row in rows for cell in row)
    writer, step = csv.writer(out), len(rows) // 100 + 1
    for start in range(0, len(rows), step):
        writer.writerows([_text(cell, commas) for cell in row] for row in rows[start : start + step])
        print(end=".", file=sys.stderr, flush=True)


def _text(cell: Any, commas: bool = False) -> str:
    kind = type(cell)
    if kind is float:
        text = str(int(cell)) if cell.is_integer() and abs(cell) < 1e18 else repr(cell)
        return text + "0" if commas and _THREE_DECIMALS.fullmatch(text) else text
    if kind is bool:
        return "TRUE" if cell else "FALSE"
    if kind is timedelta:
        minutes, seconds = divmod(abs(cell.total_seconds()), 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
        return f"-{clock}" if cell.days < 0 else clock
    return str(cell)


if __name__ == "__main__":
    serve(sys.argv[1])
