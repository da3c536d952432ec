"""What the workbook library leaves out of a sheet, fetched from the file itself.

It gives #DIV/0! as an empty cell and a postcode that shows as 01820 as 1820, and knows no merged cells in an `.ods`.
Nor does it say that 0.45 shows as 45%. It makes -0:30 and every date before 1900 a time of day, and 24:00 a date.
"""

import io
import posixpath
import re
import zipfile
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from xml.etree import ElementTree

import xlrd

Place = tuple[int, int]
Span = tuple[Place, Place]

_PADDING = re.compile("0{3,30}")
# A number format that may show a unit.
_WITH_UNIT = re.compile(r'[#0].*[%"\\$€£¥]|["\\$€£¥].*[#0]')
_BUILT_IN = {"9": "0%", "10": "0.00%"} | {
    str(number): code
    for code, numbers in {"y": (14, 15, 16, 17, 22), "h": (18, 19, 20, 21, 45, 47)}.items()
    for number in numbers
}
# From here on, the library reads a count of days rightly.
FIRST_SOUND_SERIAL = 61
_XLSX_NUMBER = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)\d+"(?: s="(\d+)")?(?: t="n")?>')
FORMATS_SAMPLED_BYTES = 2**21
# Signs of an error, and of a formula with an empty result or none.
_XLSX_OF_INTEREST = (b't="e"', b"t='e'", b"v/>", b"v />", b"v></v>", b":v></x:v>", b"f></")
_FORMULA_RESULT = re.compile(rb"(?:f>|<f [^>]*/>)<(?:\w+:)?v>([^<]*)<")
_ODS_OF_INTEREST = re.compile(
    rb'number-rows-spanned="(?!1")|value-type="(?:error|percentage|currency)"|<text:p>0\d{2,}<'
)
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


@dataclass
class SheetLosses:
    """By row and column, from 0: the true `values` of errors and times, the `digits` that zeros fill a number up to,
    and formulas with no result. `part` is the sheet's name in the archive. `merged` is None where the library
    knows the merged cells.

    `formats` counts the numbers of each column that have each format. Unless `known`, the file could not be
    searched for them.
    """

    values: dict[Place, object] = field(default_factory=dict)
    digits: dict[Place, int] = field(default_factory=dict)
    uncalculated: list[Place] = field(default_factory=list)
    merged: list[Span] | None = None
    formats: Counter[tuple[int, str]] = field(default_factory=Counter)
    known: bool = True
    part: str = ""


def find_losses(data: bytes, sheet: str, height: int, width: int) -> SheetLosses:
    if not data.startswith(b"PK"):
        return _of_xls(data, sheet)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" in archive.namelist():
            part, book = _sheet_part(archive, sheet), archive.read("xl/workbook.xml")
            losses = _of_xlsx(archive.read(part) if part else b"", _number_formats(archive), book)
            losses.part = part
            return losses
        if "content.xml" in archive.namelist():
            return _of_ods(archive.read("content.xml"), sheet, height, width)
    return SheetLosses(known=False)


def _true_time(days: float, code: str, from_1904: bool) -> object:
    """What a cell of this format holds, or None if the library has it right."""
    letters = re.sub(r'"[^"]*"|\\.|\[[^\]]*\]|am/pm', "", code.partition(";")[0].lower())
    dated = "y" in letters or "d" in letters
    if days >= FIRST_SOUND_SERIAL or not (dated or re.search("[hs]", letters)):
        return None
    if not dated:
        return None if 0 <= days < 1 else timedelta(seconds=round(days * 86_400, 3))
    if days == 0 and not from_1904 and "h" not in letters:
        return "00/01/1900"  # as Excel shows a formula that fetched an empty cell
    start = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30)
    return start + timedelta(seconds=round(days * 86_400)) if -650_000 < days < 0 or (from_1904 and days == 0) else None


def _of_xls(data: bytes, name: str) -> SheetLosses:
    try:
        book = xlrd.open_workbook(file_contents=data, logfile=io.StringIO(), formatting_info=True, on_demand=True)
        sheet = book.sheet_by_name(name)
        codes = [book.format_map[style.format_key].format_str or "" for style in book.xf_list]
    except Exception:  # it is stricter than the library that read the cells, and fails in many ways
        return SheetLosses(known=False)
    losses, widths = SheetLosses(), {style: len(code) for style, code in enumerate(codes) if _PADDING.fullmatch(code)}
    for row in range(sheet.nrows):
        for column, kind in enumerate(sheet.row_types(row)):
            if kind == xlrd.XL_CELL_ERROR:
                losses.values[row, column] = xlrd.error_text_from_code.get(sheet.cell_value(row, column), "#N/A")
            elif kind == xlrd.XL_CELL_DATE:
                code = codes[sheet.cell_xf_index(row, column)]
                if (time := _true_time(sheet.cell_value(row, column), code, book.datemode == 1)) is not None:
                    losses.values[row, column] = time
            elif widths and (style := sheet.cell_xf_index(row, column)) in widths:
                losses.digits[row, column] = widths[style]
            elif kind == xlrd.XL_CELL_NUMBER:
                losses.formats[column, codes[sheet.cell_xf_index(row, column)]] += 1
    return losses


def _sheet_part(archive: zipfile.ZipFile, name: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).findall(".//{*}sheet")
    keys = [key for each in sheets if each.get("name") == name for tag, key in each.items() if tag.endswith("}id")]
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    paths = {posixpath.join("/xl", link.get("Target", ""))[1:] for link in links if link.get("Id") in keys}
    return min(paths.intersection(archive.namelist()), default="")


def _number_formats(archive: zipfile.ZipFile) -> dict[str, str]:
    """That of each style."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = _BUILT_IN | {
        each.get("numFmtId", ""): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/*")
    }
    used = (codes.get(each.get("numFmtId", ""), "") for each in styles.iterfind("{*}cellXfs/*"))
    return {str(style): code for style, code in enumerate(used)}


def _of_xlsx(text: bytes, codes: dict[str, str], book: bytes) -> SheetLosses:
    losses, row = SheetLosses(known=bool(text)), -1
    widths = {style: len(code) for style, code in codes.items() if _PADDING.fullmatch(code)}
    if any(map(_WITH_UNIT.search, codes.values())):
        for (letters, style_id), cells in Counter(_XLSX_NUMBER.findall(text, 0, FORMATS_SAMPLED_BYTES)).items():
            losses.formats[column_number(letters.decode()), codes.get(style_id.decode(), "")] += cells
    from_1904 = re.search(rb'date1904="(?:1|true)"', book) is not None
    timed = {style for style, code in codes.items() if _true_time(-1, code, False) is not None}
    # A program that cannot calculate writes 0 for every formula, and asks the next one to do it.
    zeros = re.search(rb'fullCalcOnLoad="(?:1|true)"', book) and set(_FORMULA_RESULT.findall(text)) == {b"0"}
    marks = [*map(re.escape, _XLSX_OF_INTEREST), *(f' s="{style}"'.encode() for style in widths)]
    marks += [_FORMULA_RESULT.pattern] if zeros else []
    if timed:
        marks.append(rf' s="(?:{"|".join(timed)})"[^>]*>(?:<f.*?f>)??<(?:\w+:)?v>(?:-|0<|[1-9]\d?(?:\.\d+)?<)'.encode())
    patterns = [pattern for pattern in map(re.compile, marks) if pattern.search(text)]
    if not patterns:
        return losses
    for _, element in ElementTree.iterparse(io.BytesIO(_only_marked_rows(text, patterns))):
        if not element.tag.endswith("}row"):
            continue
        # A row or cell that does not give its place follows the one before.
        row, space = int(element.get("r", row + 2)) - 1, element.tag.removesuffix("row")
        named, beyond = "", 0
        for cell in element:
            named, beyond = (cell.attrib["r"], 0) if "r" in cell.attrib else (named, beyond + 1)
            place, value, style = (row, column_number(named) + beyond), cell.findtext(f"{space}v"), cell.get("s", "")
            numeric = cell.get("t", "n") == "n"
            if cell.get("t") == "e":
                losses.values[place] = value or "#N/A"
            elif numeric and cell.find(f"{space}f") is not None and (zeros or not value):
                losses.uncalculated.append(place)
            elif style in widths:
                losses.digits[place] = widths[style]
            elif numeric and value and style in timed and (time := _true_time(float(value), codes[style], from_1904)):
                losses.values[place] = time
        element.clear()
    return losses


def _only_marked_rows(text: bytes, marks: list[re.Pattern[bytes]]) -> bytes:
    """The other rows are emptied, as parsing them would take longer than reading the whole sheet did."""
    rows = text.split(b"</row>")
    for place in range(1, len(rows) - 1):
        if rows[place].count(b"<row") == 1 and not any(mark.search(rows[place]) for mark in marks):
            rows[place] = b"<row>"
    return b"</row>".join(rows)


def column_number(cell: str) -> int:
    """0 for A7, 26 for AA7, and -1 for no name."""
    letters = cell.rstrip("0123456789")[::-1]
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(letters)) - 1


def _of_ods(content: bytes, name: str, height: int, width: int) -> SheetLosses:
    merged: list[Span] = []
    losses, inside, top = SheetLosses(merged=merged), False, 0
    if not _ODS_OF_INTEREST.search(content):
        return losses
    for event, element in ElementTree.iterparse(io.BytesIO(content), ("start", "end")):
        if event == "start" and element.tag == f"{_ODS}table":
            inside = element.get(f"{_ODS}name") == name
        elif event == "end" and element.tag == f"{_ODS}table-row":
            left, bottom = 0, top + _times(element, "rows-repeated") * inside
            for cell in element if inside else ():
                right = left + _times(cell, "columns-repeated")
                if (tall := _times(cell, "rows-spanned")) > 1:
                    merged.append(((top, left), (top + tall - 1, left + _times(cell, "columns-spanned") - 1)))
                _note_ods_cell(cell, range(top, min(bottom, height)), range(left, min(right, width)), losses)
                left = right
            top = bottom
            element.clear()
    return losses


def _note_ods_cell(cell: ElementTree.Element, rows: range, columns: range, losses: SheetLosses) -> None:
    shown = "".join(line.text or "" for line in cell.iterfind("{*}p"))
    places = ((row, column) for row in rows for column in columns)
    kinds = {value for key, value in cell.items() if key.endswith("}value-type")}
    if kinds & {"float", "percentage", "currency"}:
        code = "0%" if "percentage" in kinds else '0"{}"'.format(shown.strip("0123456789.,-− \u00a0\u202f"))
        losses.formats.update({(column, code): len(rows) for column in columns})
    if "error" in kinds:
        losses.values.update(dict.fromkeys(places, shown or "#N/A"))
    elif re.fullmatch(r"0\d{2,29}", shown):
        losses.digits.update(dict.fromkeys(places, len(shown)))


def _times(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_ODS}number-{what}", 1))
