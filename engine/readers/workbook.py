"""From a workbook (xlsx, xls or ods) to the grid of one sheet."""

import io
import re
import zipfile
from dataclasses import replace

from engine.core import wording
from engine.core.notes import Note
from engine.core.work import Work
from engine.readers import limits
from engine.readers.apart import call_apart
from engine.readers.delimited import split_cells
from engine.readers.grid import Declared, Grid
from engine.readers.limits import Unreadable
from engine.readers.sheet_cells import SheetCells, read_sheet
from engine.readers.sheets import chosen_sheet, other_sheets
from engine.tables.cells.units import unit_in_format
from engine.tables.source import Source

_MAIN_PART = re.compile(rb"xl/workbook\.|opendocument\.spreadsheet")


def recognises(data: bytes, source: Source) -> bool:
    """By its contents, as many a file named .xls is text. An archive that holds a workbook is none itself."""
    if not data.startswith(b"PK\x03\x04"):
        return data.startswith(b"\xd0\xcf\x11\xe0")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = " ".join(name for name in archive.namelist() if name.startswith("xl/")).encode()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False
    return bool(_MAIN_PART.search(parts + data[:200]))


def read_grid(data: bytes, source: Source, work: Work, most_bytes: int | None) -> Grid:
    _check_unpacked_size(data)
    options = source.options
    asked = (options.sheet, limits.MOST_SHEET_CELLS, options.expects_commas)
    cells = call_apart(read_sheet, data, *asked, size=len(data), work=work.part(0, 0.9))
    chosen_sheet(cells.sheets, source, "sheet")
    if not cells.text.strip(b',"\r\n'):
        raise Unreadable(f"has nothing on the sheet {wording.quoted(cells.sheet)}; choose another", sheets=cells.sheets)
    return replace(
        split_cells(cells.text, work.part(0.9, 1), ","),
        separator="",
        form="workbook",
        notes=(*other_sheets(cells.sheet, cells.visible, source, "sheet"), *_notes(cells)),
        sheet=cells.sheet,
        sheets=cells.sheets,
        true_numbers=True,
        declared={column: Declared(unit=unit_in_format(code)) for column, code in cells.formats.items()},
    )


def _check_unpacked_size(data: bytes) -> None:
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        limits.check_size(size, " when unpacked")
        limits.check_packing(len(data), size)


def _notes(cells: SheetCells) -> list[Note]:
    notes = []
    if cells.merged:
        row, column, _, example = cells.merged[0]
        count, letters = sum(each[2] for each in cells.merged), column_letters(column)
        notes.append(Note.of("merged_cells", cells=count, example=example, column=letters, row=row + 1))
    for code, places in {"uncalculated_formulas": cells.uncalculated, "stray_cells": cells.strays}.items():
        if places:
            row, column = places[0]
            notes.append(Note.of(code, warning=True, count=len(places), cell=f"{column_letters(column)}{row + 1}"))
    if not cells.errors_known:
        notes.append(Note.of("sheet_errors_unknown"))
    return notes


def column_letters(position: int) -> str:
    """A, B, ... Z, AA, as a spreadsheet heads its columns."""
    return (column_letters(position // 26 - 1) if position >= 26 else "") + chr(ord("A") + position % 26)
