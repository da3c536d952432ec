"""What the workbook library leaves out of a sheet, fetched from the file itself.

It gives #DIV/0! as an empty cell and a postcode that shows as 01820 as 1820, and knows no merged cells in an `.ods`.
Nor does it say that 0.45 shows as 45%.
"""

import io
import posixpath
import re
import zipfile
from collections import Counter
from dataclasses import dataclass, field
from xml.etree import ElementTree

import xlrd

Place = tuple[int, int]
Span = tuple[Place, Place]

_PADDING = re.compile("0{3,30}")
# A number format that may show a unit.
_WITH_UNIT = re.compile(r'[#0].*[%"\\$€£¥]|["\\$€£¥].*[#0]')
_BUILT_IN = {"9": "0%", "10": "0.00%"}
_XLSX_NUMBER = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)\d+"(?: s="(\d+)")?(?: t="n")?>')
FORMATS_SAMPLED_BYTES = 2**21
# Signs of an error, and of a formula with an empty result or none.
_XLSX_OF_INTEREST = (b't="e"', b"t='e'", b"v/>", b"v />", b"v></v>", b":v></x:v>", b"f></")
_ODS_OF_INTEREST = re.compile(
    rb'number-rows-spanned="(?!1")|value-type="(?:error|percentage|currency)"|<text:p>0\d{2,}<'
)
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


@dataclass
class SheetLosses:
    """By row and column, from 0: error cells, the `digits` that zeros fill a number up to, and formulas with no result.

    `formats` counts the numbers of each column that have each format. Unless `known`, the file could not be
    searched for them.
    """

    errors: dict[Place, str] = field(default_factory=dict)
    digits: dict[Place, int] = field(default_factory=dict)
    uncalculated: list[Place] = field(default_factory=list)
    merged: list[Span] = field(default_factory=list)
    formats: Counter[tuple[int, str]] = field(default_factory=Counter)
    known: bool = True


def find_losses(data: bytes, sheet: str, height: int, width: int) -> SheetLosses:
    if not data.startswith(b"PK"):
        return _of_xls(data, sheet)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" in archive.namelist():
            return _of_xlsx(_sheet_xml(archive, sheet), _number_formats(archive))
        if "content.xml" in archive.namelist():
            return _of_ods(archive.read("content.xml"), sheet, height, width)
    return SheetLosses(known=False)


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
                losses.errors[row, column] = xlrd.error_text_from_code.get(sheet.cell_value(row, column), "#N/A")
            elif widths and (style := sheet.cell_xf_index(row, column)) in widths:
                losses.digits[row, column] = widths[style]
            elif kind == xlrd.XL_CELL_NUMBER:
                losses.formats[column, codes[sheet.cell_xf_index(row, column)]] += 1
    return losses


def _sheet_xml(archive: zipfile.ZipFile, name: str) -> bytes:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).findall(".//{*}sheet")
    keys = [key for each in sheets if each.get("name") == name for tag, key in each.items() if tag.endswith("}id")]
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    paths = {posixpath.join("/xl", link.get("Target", ""))[1:] for link in links if link.get("Id") in keys}
    return b"".join(archive.read(path) for path in paths.intersection(archive.namelist()))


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


def _of_xlsx(text: bytes, codes: dict[str, str]) -> SheetLosses:
    losses, row = SheetLosses(known=bool(text)), -1
    widths = {style: len(code) for style, code in codes.items() if _PADDING.fullmatch(code)}
    if any(map(_WITH_UNIT.search, codes.values())):
        for (letters, style_id), cells in Counter(_XLSX_NUMBER.findall(text, 0, FORMATS_SAMPLED_BYTES)).items():
            losses.formats[_column(letters.decode()), codes.get(style_id.decode(), "")] += cells
    marks = [*_XLSX_OF_INTEREST, *(f' s="{style}"'.encode() for style in widths)]
    if not any(mark in text for mark in marks):
        return losses
    for _, element in ElementTree.iterparse(io.BytesIO(_only_marked_rows(text, marks))):
        if not element.tag.endswith("}row"):
            continue
        # A row or cell that does not give its place follows the one before.
        row, space = int(element.get("r", row + 2)) - 1, element.tag.removesuffix("row")
        named, beyond = "", 0
        for cell in element:
            named, beyond = (cell.attrib["r"], 0) if "r" in cell.attrib else (named, beyond + 1)
            if cell.get("t") == "e":
                losses.errors[row, _column(named) + beyond] = cell.findtext(f"{space}v") or "#N/A"
            elif cell.get("t", "n") == "n" and cell.find(f"{space}f") is not None and not cell.findtext(f"{space}v"):
                losses.uncalculated.append((row, _column(named) + beyond))
            elif (style := cell.get("s")) in widths:
                losses.digits[row, _column(named) + beyond] = widths[style]
        element.clear()
    return losses


def _only_marked_rows(text: bytes, marks: list[bytes]) -> bytes:
    """The other rows are emptied, as parsing them would take longer than reading the whole sheet did."""
    rows = text.split(b"</row>")
    for place in range(1, len(rows) - 1):
        if rows[place].count(b"<row") == 1 and not any(mark in rows[place] for mark in marks):
            rows[place] = b"<row>"
    return b"</row>".join(rows)


def _column(cell: str) -> int:
    """0 for A7, 26 for AA7, and -1 for no name."""
    letters = cell.rstrip("0123456789")[::-1]
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(letters)) - 1


def _of_ods(content: bytes, name: str, height: int, width: int) -> SheetLosses:
    losses, inside, top = SheetLosses(), False, 0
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
                    losses.merged.append(((top, left), (top + tall - 1, left + _times(cell, "columns-spanned") - 1)))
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
        losses.errors.update(dict.fromkeys(places, shown or "#N/A"))
    elif re.fullmatch(r"0\d{2,29}", shown):
        losses.digits.update(dict.fromkeys(places, len(shown)))


def _times(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_ODS}number-{what}", 1))
