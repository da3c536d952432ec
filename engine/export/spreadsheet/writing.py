"""Laying a plan out as an xlsx file."""

import io
import re
import zipfile
from collections.abc import Sequence
from typing import Any, BinaryIO
from xml.sax.saxutils import escape

from xlsxwriter.utility import xl_col_to_name

from engine.core import wording
from engine.core.work import Work
from engine.export.spreadsheet.about import Line
from engine.export.spreadsheet.book import ABOUT, PREDICT, ROW, SHEETS, TABLES, WEIGHTS, WORKING, Book
from engine.export.spreadsheet.plan import Plan
from engine.export.spreadsheet.reading import TYPED, Formula, shown
from engine.export.table_file import FIRST_SERIAL, MOST_COLUMNS, new_workbook, write_text
from engine.tables.cells.units import FRACTION

MEMBER = f"xl/worksheets/sheet{SHEETS.index(WORKING) + 1}.xml"
END_OF_ROWS = b"</sheetData>"
COMPRESSION_LEVEL = 3


def copy_with_rows(workbook: BinaryIO, file: BinaryIO, formulas: Sequence[str], rows: int, work: Work) -> None:
    """The sheet has its headings, and gains that many rows of these formulas."""
    # With no stored result, every program works a formula out on opening.
    cells = (f'<c r="{xl_col_to_name(at)}{ROW}"><f>{escape(each)}</f><v></v></c>' for at, each in enumerate(formulas))
    pieces, last = f'<row r="{ROW}">{"".join(cells)}</row>'.encode().split(ROW.encode()), b"%d" % (rows + 1)
    with (
        zipfile.ZipFile(workbook) as source,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=COMPRESSION_LEVEL) as copy,
    ):
        for name in source.namelist():
            work.check()
            if name != MEMBER:
                copy.writestr(name, source.read(name))
        start, end = source.read(MEMBER).split(END_OF_ROWS)
        start = re.sub(rb'(<dimension ref="A1:[A-Z]+)1"', lambda found: found[1] + last + b'"', start)
        size = len(start) + rows * len(last.join(pieces)) + len(END_OF_ROWS + end)
        with copy.open(MEMBER, "w", force_zip64=size > zipfile.ZIP64_LIMIT) as sheet:
            sheet.write(start)
            for row in range(rows):
                work.report(row / rows)
                sheet.write((b"%d" % (row + 2)).join(pieces))
            sheet.write(END_OF_ROWS + end)


# A pasted table may have this many columns that the model does not use.
SPARE_COLUMNS = 250
HEADING = {"bold": True, "text_wrap": True, "align": "center", "valign": "vcenter", "num_format": "@"}
ANSWER = {"bg_color": "#F2F2F2", "border": 1, "border_color": "#D9D9D9"}
LOOKS: dict[str, dict[str, Any]] = {
    "heading": HEADING,
    "input heading": HEADING | {"bg_color": "#0B62A4", "font_color": "#FFFFFF"},
    "answer heading": HEADING | {"bg_color": "#404040", "font_color": "#FFFFFF"},
    "prediction": ANSWER | {"bold": True, "align": "center"},
    "probability": ANSWER | {"num_format": "0.0%", "align": "center"},
    "interval": ANSWER | {"align": "center"},
    "note": ANSWER | {"font_color": "#8A4B00", "shrink": True},
    "number": {"align": "center"},
    "percentage": {"num_format": "0.0%", "align": "center"},
    "date": {"num_format": "yyyy-mm-dd", "align": "center"},
    # As text, so that 007, 1-2 and =high stay as they are typed.
    "category": {"num_format": "@", "align": "center"},
    "section": {"bold": True, "font_size": 13, "bottom": 1, "font_color": "#0B62A4"},
    "prose": {"text_wrap": True, "valign": "top", "align": "left"},
    "score": {"num_format": "#,##0.000", "valign": "top", "align": "left"},
}
RULES: dict[str, dict[str, Any]] = {
    "number": {"validate": "decimal", "criteria": ">=", "value": -1e300, "error_message": "Type a number."},
    "date": {
        "validate": "decimal",
        "criteria": ">=",
        "value": FIRST_SERIAL,
        "error_message": "Type a date after February 1900.",
    },
    "category": {
        "validate": "list",
        "error_type": "warning",
        "error_message": "The model never saw this label, so its prediction will be less sure.",
    },
}
INTERVAL_WIDTH, NOTE_WIDTH, ABOUT_WIDTHS = 15, 24, (28, 18, 80)
# With more columns of answers than this, the sheet opens scrolled to those that are filled in.
MOST_ANSWERS_IN_VIEW = 6
LINE_HEIGHT = 15
# Excel allows no taller row.
MOST_LINES = 27


def write_workbook(file: BinaryIO, plan: Plan, about: Sequence[Line], rows: int, work: Work) -> None:
    draft = io.BytesIO()
    with new_workbook(draft) as workbook:
        looks = {name: workbook.add_format(look) for name, look in LOOKS.items()}
        sheets = {name: _Sheet(workbook.add_worksheet(name), looks) for name in SHEETS}
        first = len(plan.answers)
        last = min(first + len(plan.columns) + SPARE_COLUMNS, MOST_COLUMNS) - 1
        workbook.define_name(TYPED, f"={PREDICT}!${xl_col_to_name(first)}:${xl_col_to_name(last)}")
        _write_predict(sheets[PREDICT], plan, rows, work.part(0, 0.1))
        _write_about(sheets[ABOUT], about)
        _head_working(sheets[WORKING], plan.book)
        _write_stored(sheets[WEIGHTS], sheets[TABLES], plan.book, work.part(0.1, 0.6))
    copy_with_rows(draft, file, [formula for _, formula in plan.book.steps], rows, work.part(0.7, 1))
    work.report(1)


class _Sheet:
    def __init__(self, cells: Any, looks: dict[str, Any]) -> None:
        self.cells, self.looks = cells, looks

    def put(self, row: int, column: int, value: float | str, look: str = "") -> None:
        """Text stays text, whatever it starts with."""
        style = self.looks.get(look)
        if isinstance(value, Formula):
            # With no stored result, every program works it out on opening.
            self.cells.write_formula(row, column, value, style, "")
        elif not isinstance(value, str):
            self.cells.write_number(row, column, value, style)
        else:
            write_text(self.cells, row, column, value, style)


def _write_predict(sheet: _Sheet, plan: Plan, rows: int, work: Work) -> None:
    first = len(plan.answers)
    widths = {"probability": _width(["probability", *plan.classes]), "interval": INTERVAL_WIDTH, "note": NOTE_WIDTH}
    # This heading may state a threshold, and must be read whole.
    heading = next(iter(plan.answers))
    widths["prediction"] = max(widths["probability"], len(heading) // 2)
    sheet.cells.set_row(0, (3 if len(heading) > widths["prediction"] else 2) * LINE_HEIGHT + 2)
    looks = ["prediction", *["probability" if plan.classes else "interval"] * (first - 2), "note"]
    for place, (heading, look) in enumerate(zip(plan.answers, looks, strict=True)):
        sheet.cells.set_column(place, place, widths[look])
        sheet.put(0, place, heading, "answer heading")
    for place, column in enumerate(plan.columns, first):
        sheet.cells.set_column(
            place,
            place,
            _width([column.name, *column.levels, "yyyy-mm-dd" if column.kind == "date" else ""]),
            sheet.looks["percentage" if column.continuous and column.style.unit == FRACTION else column.kind],
        )
        sheet.put(0, place, column.name, "input heading")
        if column.continuous or column.name in plan.lists:
            source = {} if column.continuous else {"source": f"={plan.lists[column.name]}"}
            sheet.cells.data_validation(1, place, rows, place, RULES[column.kind] | source)
    sheet.cells.freeze_panes(1, 1, 1, 1 if first <= MOST_ANSWERS_IN_VIEW else first - 1)
    sheet.cells.set_selection(1, first, 1, first)
    formulas = [Formula(shown(cell, rows)) for cell in plan.answers.values()]
    for row in range(1, rows + 1):
        work.report(row / rows)
        for place, (formula, look) in enumerate(zip(formulas, looks, strict=True)):
            sheet.put(row, place, formula, look)
    sheet.put(rows + 1, 0, f"The formulas end here, after {wording.count(rows, 'row')}.")


def _width(texts: Sequence[str]) -> int:
    return min(max(*map(len, texts), 7) + 2, 32)


def _write_about(sheet: _Sheet, lines: Sequence[Line]) -> None:
    sheet.cells.hide_gridlines(2)
    for place, width in enumerate(ABOUT_WIDTHS):
        sheet.cells.set_column(place, place, width)
    for row, line in enumerate(lines):
        widths = (ABOUT_WIDTHS[0], sum(ABOUT_WIDTHS[1:])) if len(line) == 2 else ABOUT_WIDTHS
        # No program fits a row's height to merged cells.
        depth = max(len(each) // width + 1 for each, width in zip(line, widths, strict=False) if isinstance(each, str))
        sheet.cells.set_row(row, LINE_HEIGHT * (2 if len(line) == 1 else min(depth, MOST_LINES)))
        if len(line) < 3:
            sheet.cells.merge_range(
                row, len(line) - 1, row, 2, "", sheet.looks["section" if len(line) == 1 else "prose"]
            )
        for place, value in enumerate(line):
            sheet.put(
                row, place, value, "section" if len(line) == 1 else "prose" if isinstance(value, str) else "score"
            )


def _head_working(sheet: _Sheet, book: Book) -> None:
    sheet.cells.set_column(0, len(book.steps) - 1, 14)
    sheet.cells.freeze_panes(1, 0)
    for place, (title, _) in enumerate(book.steps):
        sheet.put(0, place, title, "heading")


def _write_stored(weights: _Sheet, tables: _Sheet, book: Book, work: Work) -> None:
    weights.cells.set_column(0, 0, 28)
    for row, (title, numbers) in enumerate(book.weight_rows):
        work.check()
        for place, value in enumerate([title, *numbers.tolist()]):
            weights.put(row, place, value)
    tables.cells.set_column(0, len(book.tables) - 1, 18)
    for place, (title, _) in enumerate(book.tables):
        tables.put(0, place, title, "heading")
    columns = [(place, values) for place, (_, values) in enumerate(book.tables)]
    longest = max(len(values) for _, values in columns)
    for row in range(longest):
        work.report(row / longest)
        columns = [(place, values) for place, values in columns if row < len(values)]
        for place, values in columns:
            tables.put(row + 1, place, values[row])
