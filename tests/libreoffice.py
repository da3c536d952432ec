"""Types into an exported workbook, and has LibreOffice work it out."""

import shutil
import subprocess
import zipfile
from xml.etree import ElementTree

import pytest
from python_calamine import CalamineWorkbook
from xlsxwriter.utility import xl_rowcol_to_cell

MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
FIRST_SHEET = "xl/worksheets/sheet1.xml"
needs_libreoffice = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice (soffice) is not installed")


def read(path, sheet=0):
    return CalamineWorkbook.from_path(path).get_sheet_by_index(sheet).to_python()


def cells_of(table):
    """With its headings, as a spreadsheet holds it: dates are days since 1900."""

    def cells(column):
        if not column.continuous:
            return column.texts().to_pylist()
        values = column.data / 86_400 + 25_569 if column.kind == "date" else column.data
        return [None if value != value else value for value in values.tolist()]

    return [list(table.names), *map(list, zip(*map(cells, table.columns), strict=True))]


def paste(path, rows):
    """Over the first input heading, which follows the note's."""
    first = next(place for place, heading in enumerate(read(path)[0]) if heading in ("note", "note_2")) + 1
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    sheet = ElementTree.fromstring(members[FIRST_SHEET])
    lines = sheet.find(f"{MAIN}sheetData")
    assert len(rows) < len(lines)
    for number, (line, values) in enumerate(zip(lines, rows, strict=False)):
        del line[first:]
        for place, value in enumerate(values, first):
            if value is not None:
                _put(ElementTree.SubElement(line, f"{MAIN}c", r=xl_rowcol_to_cell(number, place)), value)
    members[FIRST_SHEET] = ElementTree.tostring(sheet)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def _put(cell, value):
    if isinstance(value, str) and value != "#N/A":
        cell.set("t", "inlineStr")
        text = ElementTree.SubElement(ElementTree.SubElement(cell, f"{MAIN}is"), f"{MAIN}t")
        text.text = value
        text.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
    else:
        cell.set("t", {bool: "b", str: "e"}.get(type(value), "n"))
        ElementTree.SubElement(cell, f"{MAIN}v").text = str(int(value) if isinstance(value, bool) else value)


def recalculated(paths, folder):
    """The copies that LibreOffice saves. It takes seconds to start, so it is given them all at once."""
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", folder / "recalculated", *paths]
    subprocess.run(command, check=True, capture_output=True)
    return [folder / "recalculated" / path.name for path in paths]


def answers(path, rows):
    """The predictions, the probabilities or intervals or None, and the notes."""
    headings, *lines = read(path)
    note = next(place for place, heading in enumerate(headings) if heading in ("note", "note_2"))
    lines = lines[:rows]
    return (
        [line[0] for line in lines],
        [line[1:note] for line in lines] if note > 1 else None,
        [line[note] for line in lines],
    )
