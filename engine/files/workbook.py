"""What every xlsx file has in common: Excel's limits, and text that stays text."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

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
