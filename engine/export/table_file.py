"""Saving a table in any format, and what every xlsx file has in common."""

import os
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from engine.core import wording
from engine.core.errors import InputError
from engine.core.work import Work, blocks
from engine.export.csv_file import write_csv
from engine.export.typed_files import write_labelled, write_parquet
from engine.storage.destinations import TABLE, write_whole
from engine.tables.cells.dates import SERIAL_OF_1970
from engine.tables.column import DAY, Column
from engine.tables.table import Table

MOST_COLUMNS, MOST_ROWS, LONGEST_FORMULA, LONGEST_TEXT = 16_384, 1_048_576, 8_192, 32_767
# Excel's calendar is wrong before this day, 1 March 1900.
FIRST_SERIAL = 61


@contextmanager
def new_workbook(file: BinaryIO) -> Iterator[Workbook]:
    """Each sheet must be filled from the top down, since finished rows wait on the disk and not in memory."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        workbook = Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        try:
            yield workbook
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None
        finally:
            for sheet in workbook.worksheets():  # Windows cannot delete a file that is open
                sheet.row_data_fh.close()


def write_text(sheet: Any, row: int, column: int, text: str, look: Any = None) -> None:
    """Never as a formula, a link or a number, whatever it looks like."""
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *filter(None, [look]))
    else:
        sheet.write_string(row, column, text, look)


Cell = float | str | None

CELLS_AT_A_TIME = 10_000
# Not 007, which is a code.
PLAIN_NUMBER = re.compile(r"[-+]?(?!0\d)[\d.,\s]+([eE][-+]?\d+)?")
# Excel keeps 15 digits, which would change a longer ID.
FIRST_ROUNDED = 1e15


def save_table(table: Table, path: str | os.PathLike[str], *, replace: bool = False, work: Work | None = None) -> None:
    """Values are written as they were understood: a dot for decimals, dates with the year first, and gaps empty.

    The table's own file, or a file of another kind, is kept unless `replace`.
    """
    work = work or Work()
    extension = TABLE.check(path, replace, table.source.paths if table.source else ())
    if extension == "csv":
        texts = work.part(0, 0.5).map(Column.texts, table.columns)
        write_csv(path, list(zip(table.names, texts, strict=True)), work.part(0.5, 1))
    elif extension == "xlsx":
        write_xlsx(path, table.columns, work)
    elif extension == "parquet":
        write_whole(path, lambda file: write_parquet(table.columns, file, work))
    else:
        write_whole(path, lambda file: write_labelled(table.columns, extension, file, work))


def write_xlsx(path: str | os.PathLike[str], columns: Sequence[Column], work: Work, as_spelt: bool = False) -> None:
    """With `as_spelt`, a cell that said more than a number or a date, such as <5 or 110 lb, stays that text."""
    if len(columns[0]) >= MOST_ROWS or len(columns) > MOST_COLUMNS:
        raise InputError(f"A workbook holds {MOST_ROWS - 1:,} rows and {MOST_COLUMNS:,} columns at most; save as CSV.")
    write_whole(path, lambda file: _write_workbook(columns, _spelt_values if as_spelt else _values, file, work))


def _write_workbook(
    columns: Sequence[Column], values: Callable[[Column, slice], list[Cell]], file: BinaryIO, work: Work
) -> None:
    with new_workbook(file) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        days, moments = (book.add_format({"num_format": f"yyyy-mm-dd{time}"}) for time in ("", " hh:mm:ss"))
        looks, rows = {}, len(columns[0])
        for place, column in enumerate(columns):
            if column.kind == "date":
                looks[place] = moments if (column.data[~column.gaps] % DAY).any() else days
            sheet.set_column(place, place, 19 if place in looks else min(max(len(column.name) + 2, 10), 40))
            _write_text(sheet, 0, place, column.name, bold)
        for block in blocks(rows, CELLS_AT_A_TIME // len(columns)):
            work.report(0.95 * block.start / rows)
            for row, cells in enumerate(zip(*(values(each, block) for each in columns), strict=True)):
                for place, cell in enumerate(cells):
                    if isinstance(cell, str):
                        _write_text(sheet, block.start + row + 1, place, cell)
                    elif cell is not None:
                        sheet.write_number(block.start + row + 1, place, cell, looks.get(place))


def _values(column: Column, block: slice) -> list[Cell]:
    data = column.data[block].tolist()
    if not column.continuous:
        return [column.levels[code] if code >= 0 else None for code in data]
    convert = _excel_date if column.kind == "date" else float
    return [convert(value) if value == value else None for value in data]


def _spelt_values(column: Column, block: slice) -> list[Cell]:
    values = _values(column, block)
    if column.cells is None:
        return values
    return [
        value if text and isinstance(value, float) and (column.kind == "date" or _is_plain(text, value)) else text
        for value, text in zip(values, column.cells[block].to_pylist(), strict=True)
    ]


def _is_plain(text: str, value: float) -> bool:
    return abs(value) < FIRST_ROUNDED and PLAIN_NUMBER.fullmatch(text.strip()) is not None


def _excel_date(seconds: float) -> float | str:
    days = seconds / DAY + SERIAL_OF_1970
    return days if days >= FIRST_SERIAL else wording.date(seconds)


def _write_text(sheet: Any, row: int, place: int, text: str, look: Any = None) -> None:
    if len(text) > LONGEST_TEXT:
        raise InputError(f"Row {row:,} has a cell of over {LONGEST_TEXT:,} letters, too long for Excel; save as CSV.")
    write_text(sheet, row, place, text, look)
