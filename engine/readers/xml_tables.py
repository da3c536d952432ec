"""XML: Excel's “XML Spreadsheet 2003”, or any list of records."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from engine.core.work import Work
from engine.readers import limits
from engine.readers.apart import call_apart
from engine.readers.grid import Declared, Grid
from engine.readers.limits import Unreadable
from engine.readers.records import grid_of_records
from engine.readers.sheets import chosen_sheet, other_sheets
from engine.readers.text import decode, opening
from engine.readers.web_tables import Cell, SpannedTable
from engine.tables.source import Source

_SHEET = "{urn:schemas-microsoft-com:office:spreadsheet}"
_FIELDS = ("field", "Field", "column", "Column")


def recognises(data: bytes, source: Source) -> bool:
    return re.match(rb"\s*<(?:\?xml|\?mso|[\w:]+[^<>,;\t]*>\s*<\w)", opening(data)) is not None


def read_grid(data: bytes, source: Source, work: Work, most_bytes: int | None) -> Grid:
    return call_apart(_read, data, source, size=len(data), work=work)


def _read(data: bytes, source: Source) -> Grid:
    from bs4.dammit import EncodingDetector  # slow to import, and this module is asked about every file

    text = decode(data, source, EncodingDetector.find_declared_encoding(data))
    if b"<!ENTITY" in text.utf8:
        raise Unreadable("is XML that defines entities, which are not read; export the table again as CSV")
    try:
        root = ElementTree.fromstring(text.utf8.decode().lstrip())
    except ElementTree.ParseError as error:
        raise Unreadable(
            f"is XML that is damaged or cut short in line {error.position[0]:,}; export it again"
        ) from None
    grid = _of_workbook(root, source) if root.tag == f"{_SHEET}Workbook" else _of_records(root)
    return replace(grid, form="XML", encoding=text.encoding, sample=text.sample, notes=(*text.notes, *grid.notes))


def _of_workbook(root: Element, source: Source) -> Grid:
    sheets = {_attribute(each, "Name") or "Sheet": each for each in root.iter(f"{_SHEET}Worksheet")}
    names = sorted(sheets, key=lambda name: len(sheets[name].findall(f".//{_SHEET}Row")) < 2)
    name, table = chosen_sheet(names, source, "sheet"), SpannedTable()
    for row in sheets[name].iter(f"{_SHEET}Row"):
        number = int(_attribute(row, "Index") or 0)
        limits.check_shape(number, 1, 0)
        table.cells += [[] for _ in range(number - 1 - len(table.cells))]
        table.cells.append(list(map(_cell, row.iterfind(f"{_SHEET}Cell"))))
    rows = table.rows()
    # A true number always has a dot, so 1.234 is no thousand, unless text such as 1,5 stands in its column too.
    commas = {place for row in rows for place, cell in enumerate(row) if re.search(r"\d,\d", cell)}
    typed = any(_attribute(each, "Type") == "Number" for each in sheets[name].iter(f"{_SHEET}Data"))
    declared = {place: Declared("number") for place in range(len(rows[0]) if typed else 0) if place not in commas}
    notes = other_sheets(name, names, source, "sheet")
    return Grid.of_rows(rows, sheet=name, sheets=tuple(names), declared=declared, notes=notes)


def _attribute(element: Element, name: str) -> str | None:
    return element.get(_SHEET + name, element.get(name))


def _cell(cell: Element) -> Cell:
    across, down, place = (int(_attribute(cell, name) or 0) for name in ("MergeAcross", "MergeDown", "Index"))
    data = cell.find(f"{_SHEET}Data")
    text, kind = ("", "") if data is None else ("".join(data.itertext()), _attribute(data, "Type"))
    if kind == "Boolean":
        text = "TRUE" if text == "1" else "FALSE"
    # Excel's day zero is a time with no date.
    return Cell(across + 1, down + 1, place - 1, [text.removeprefix("1899-12-31T") if kind == "DateTime" else text])


def _of_records(root: Element) -> Grid:
    """The records are the longest run of like elements that have fields."""
    for each in root.iter():
        if each.tag in _FIELDS and not len(each) and each.get("name"):  # <field name="age">30</field>
            each.tag, each.text = each.attrib["name"], each.text or each.get("value")
            each.attrib.clear()
    runs = (
        (count, parent, tag)
        for parent in root.iter()
        for tag, count in Counter(each.tag for each in parent if len(each) or each.attrib).most_common(1)
    )
    count, parent, tag = max(runs, key=lambda run: run[0], default=(0, root, ""))
    if count < 2 and not (len(root) == 1 and len(root[0]) > 1):
        raise Unreadable("is XML with no list of records in it; export the table again as CSV")
    groups = [each for each in root.iter(parent.tag) if any(child.tag == tag for child in each)]
    records = []
    for group in groups:
        # Where they come in several groups, each record takes its group's own fields too.
        own = _record(group, skipped=tag) if len(groups) > 1 else {}
        records += [{group.tag.rpartition("}")[2]: own, **_record(each)} for each in group if each.tag == tag]
    return grid_of_records(records)


def _record(element: Element, skipped: str = "") -> dict[str, Any]:
    fields: dict[str, list[Any]] = {name: [value] for name, value in element.attrib.items()}
    for each in (each for each in element if each.tag != skipped):
        fields.setdefault(each.tag, []).append(_record(each) if len(each) or each.attrib else each.text or "")
    if (element.text or "").strip():
        fields["text"] = [element.text]
    return {name.rpartition("}")[2]: values[0] if len(values) == 1 else values for name, values in fields.items()}
