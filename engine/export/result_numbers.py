"""The result of an analysis for a spreadsheet."""

import math
from collections.abc import Sequence
from typing import Any, BinaryIO

import pyarrow as pa

from engine.analyses.analysis import Result
from engine.core import wording
from engine.export.csv_file import write_csv
from engine.export.table_file import new_workbook, write_text
from engine.storage.destinations import RESULT_NUMBERS, RESULT_SHEETS, AnyPath, write_whole

# In letters.
WIDEST_COLUMN, PROSE_WIDTH = 45, 110


def save_estimates(result: Result, path: AnyPath, *, replace: bool = False) -> None:
    """A CSV file holds the estimates, unrounded. A workbook has the words and the tables for reading too."""
    if RESULT_NUMBERS.check(path, replace) == "csv":
        write_csv(path, [(name, pa.array(values, from_pandas=True)) for name, values in result.estimates.items()])
    else:
        write_whole(path, lambda file: _write_workbook(result, file))


def _write_workbook(result: Result, file: BinaryIO) -> None:
    notes = [f"{'Warning' if note.warning else 'Note'}: {note.statement}" for note in result.notes]
    with new_workbook(file) as book:
        answer, estimates = map(book.add_worksheet, RESULT_SHEETS)
        bold, wrapped = book.add_format({"bold": True}), book.add_format({"text_wrap": True})
        answer.set_column(0, 0, PROSE_WIDTH)
        for row, text in enumerate((result.title, result.summary, *notes, result.methods)):
            write_text(answer, row, 0, text, wrapped if row else bold)
        _write_rows(estimates, 0, [list(result.estimates), *result.estimates.to_numpy(object).tolist()], bold)
        for number, table in enumerate(result.tables, 1):
            sheet = book.add_worksheet(f"Table {number}")
            write_text(sheet, 0, 0, table.title, bold)
            _write_rows(sheet, 1, [table.headings, *table.rows], bold)
            write_text(sheet, len(table.rows) + 3, 0, table.caption)


def _write_rows(sheet: Any, first: int, rows: Sequence[Sequence[Any]], bold: Any) -> None:
    for place, column in enumerate(zip(*rows, strict=True)):
        sheet.set_column(place, place, min(max(len(str(cell)) for cell in column) + 2, WIDEST_COLUMN))
    for row, cells in enumerate(rows, first):
        for place, cell in enumerate(cells):
            if not isinstance(cell, int | float):
                write_text(sheet, row, place, "" if cell is None else str(cell), bold if row == first else None)
            elif math.isfinite(cell):
                sheet.write_number(row, place, cell)
            elif not math.isnan(cell):
                write_text(sheet, row, place, wording.exact(cell))
