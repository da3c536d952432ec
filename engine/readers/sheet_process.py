"""A program that turns one sheet of a workbook into CSV.

It runs apart because the library cannot be stopped, and ends the process when a sheet outgrows the memory.
It imports little, so as to start quickly. The workbook comes on standard input. Standard output gets a line of JSON
and then the cells; standard error gets a byte for each hundredth of the rows.
"""

import csv
import io
import json
import re
import sys
from collections import defaultdict
from datetime import timedelta
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from engine.readers.sheet_losses import SheetLosses, Span, find_losses

_FRONT_MATTER = re.compile(
    r"(?i)\W*(?:cover|(?:table.of.)?contents|index|notes?|read.?me|about|info(?:rmation)?|instructions|meta.?data"
    r"|intro(?:duction)?|guidance|definitions|key|legend|code.?book|title)(?:.?(?:sheet|page))?\W*"
)
_COMMA_IN_NUMBER = re.compile(r"\d,\d")
_PERCENTAGE = re.compile(r" *-?[\d.,]+ ?% *")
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
            losses = find_losses(data, sheet.name, len(rows), len(rows[0]) if rows else 0)
            _restore(rows, losses)
            merged = _fill_merged(sheet.merged_cell_ranges or losses.merged, rows)
            answer |= {"sheet": sheet.name, "merged": merged, "uncalculated": losses.uncalculated}
            answer |= {"errors_known": losses.known, "formats": _usual_formats(rows, losses)}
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


def _restore(rows: list[list[Any]], losses: SheetLosses) -> None:
    for (row, column), error in losses.errors.items():
        if row < len(rows) and column < len(rows[row]):
            rows[row][column] = error
    for (row, column), digits in losses.digits.items():
        value = rows[row][column] if row < len(rows) and column < len(rows[row]) else ""
        if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 1e15 and value % 1 == 0:
            rows[row][column] = str(int(value)).zfill(digits)


def _usual_formats(rows: list[list[Any]], losses: SheetLosses) -> list[tuple[int, str]]:
    """Each column's commonest. Where some percentages were typed as text, the rest are written like them."""
    formats = {column: code for (column, code), _ in reversed(losses.formats.most_common())}
    for column in (column for column, code in formats.items() if code.endswith("%") and column < len(rows[0])):
        if any(type(row[column]) is str and _PERCENTAGE.fullmatch(row[column]) for row in rows):
            for row in rows:
                row[column] = f"{100 * row[column]:.12g}%" if type(row[column]) in (int, float) else row[column]
    return list(formats.items())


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
