"""One sheet of a workbook as CSV. It runs in a child process, and imports little so as to start quickly."""

import csv
import io
import re
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from engine.readers.limits import Unreadable
from engine.readers.sheet_losses import Place, SheetLosses, Span, find_losses
from engine.readers.sheet_strays import remove_strays, without_strays

_FRONT_MATTER = re.compile(
    r"(?i)\W*(?:cover|(?:table.of.)?contents|index|notes?|read.?me|about|info(?:rmation)?|instructions|meta.?data"
    r"|intro(?:duction)?|guidance|definitions|key|legend|code.?book|title)(?:.?(?:sheet|page))?\W*"
)
_COMMA_IN_NUMBER = re.compile(r"\d,\d")
_PERCENTAGE = re.compile(r" *-?[\d.,]+ ?% *")
_THREE_DECIMALS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_ISO_DURATION = re.compile(r"(-?)PT(\d+)H(\d\d)M([\d.]+)S")


@dataclass
class SheetCells:
    """`merged` has the row, column, added cells and text of each cell that was repeated downwards."""

    sheets: tuple[str, ...]
    visible: tuple[str, ...]
    sheet: str = ""
    text: bytes = b""
    formats: dict[int, str] = field(default_factory=dict)
    merged: list[tuple[int, int, int, str]] = field(default_factory=list)
    uncalculated: list[Place] = field(default_factory=list)
    strays: list[Place] = field(default_factory=list)
    errors_known: bool = True


def read_sheet(data: bytes, name: str | None, most_cells: int, commas: bool) -> SheetCells:
    """The one with that `name`, or else the first with a table. `commas` says that decimal commas are expected."""
    data, strays = without_strays(data)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError:
        raise Unreadable("is protected by a password; save a copy without one and open that") from None
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    names = tuple(each.name for each in sheets)
    visible = tuple(each.name for each in sheets if each.visible == SheetVisibleEnum.Visible)
    sheet = (
        _first_with_table(book, visible or names) if name is None else name in names and book.get_sheet_by_name(name)
    )
    if not isinstance(sheet, CalamineSheet):
        return SheetCells(names, visible)
    if sheet.end and (sheet.end[0] + 1) * (sheet.end[1] + 1) > most_cells:
        fault = f"has a sheet that spans more than the limit of {most_cells:,} cells; save the table as CSV"
        raise Unreadable(fault, sheets=names)
    rows = sheet.to_python(skip_empty_area=False)
    far = [] if data.startswith(b"PK") else remove_strays(rows)
    losses = find_losses(data, sheet.name, len(rows), len(rows[0]) if rows else 0)
    _restore(rows, losses)
    spans = sheet.merged_cell_ranges if losses.merged is None else losses.merged
    merged, formats = _fill_merged(spans or [], rows), _usual_formats(rows, losses)
    far += strays.get(losses.part or sheet.name, [])
    text = _as_csv(rows, commas)
    return SheetCells(names, visible, sheet.name, text, formats, merged, losses.uncalculated, far, losses.known)


def _first_with_table(book: CalamineWorkbook, names: tuple[str, ...]) -> CalamineSheet | None:
    """Agencies put a cover, contents and notes before the figures."""
    best = None
    for name in sorted(names, key=lambda name: bool(_FRONT_MATTER.fullmatch(name))):
        sheet = book.get_sheet_by_name(name)
        if sheet.height > 1 and sheet.width > 1 and not _FRONT_MATTER.fullmatch(name):
            return sheet
        if best is None or (sheet.height > best.height and (best.height < 2 or not _FRONT_MATTER.fullmatch(name))):
            best = sheet
    return best


def _restore(rows: list[list[Any]], losses: SheetLosses) -> None:
    for (row, column), value in (losses.values | dict.fromkeys(losses.uncalculated, "")).items():
        if row < len(rows) and column < len(rows[row]):
            rows[row][column] = value
    for (row, column), digits in losses.digits.items():
        value = rows[row][column] if row < len(rows) and column < len(rows[row]) else ""
        if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 1e15 and value % 1 == 0:
            rows[row][column] = str(int(value)).zfill(digits)


def _usual_formats(rows: list[list[Any]], losses: SheetLosses) -> dict[int, str]:
    """Each column's commonest. Where some percentages were typed as text, the rest are written like them."""
    formats = {column: code for (column, code), _ in reversed(losses.formats.most_common())}
    for column in (column for column, code in formats.items() if code.endswith("%") and column < len(rows[0])):
        if any(type(row[column]) is str and _PERCENTAGE.fullmatch(row[column]) for row in rows):
            for row in rows:
                row[column] = f"{100 * row[column]:.12g}%" if type(row[column]) in (int, float) else row[column]
    return formats


def _fill_merged(spans: list[Span], rows: list[list[Any]]) -> list[tuple[int, int, int, str]]:
    """A cell merged down a column holds for each of its rows."""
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


def _as_csv(rows: list[list[Any]], commas: bool) -> bytes:
    # Beside text such as 1,5, a true 1.234 could pass for a thousand. Written 1.2340, it cannot.
    commas = commas or any(type(cell) is str and _COMMA_IN_NUMBER.search(cell) for row in rows for cell in row)
    out = io.TextIOWrapper(text := io.BytesIO(), "utf-8", "replace", "", write_through=True)
    writer, step = csv.writer(out), len(rows) // 100 + 1
    for start in range(0, len(rows), step):
        writer.writerows([_text(cell, commas) for cell in row] for row in rows[start : start + step])
        print(end=".", file=sys.stderr, flush=True)
    return text.getvalue()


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
    if kind is str and cell.endswith("S") and (parts := _ISO_DURATION.fullmatch(cell)):  # 24:00 or -0:30 in an .ods
        return "{}{}:{}:{}".format(*parts.groups())
    return str(cell)
