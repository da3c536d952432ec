"""The rows of the Working sheet, which differ only in their numbers.

XlsxWriter would search each of their formulas for functions to rename, which takes most of a large model's time.
So it writes the workbook without them, and they are put in as that is copied.
"""

import re
import zipfile
from collections.abc import Sequence
from typing import BinaryIO
from xml.sax.saxutils import escape

from xlsxwriter.utility import xl_col_to_name

from engine.files.spreadsheet.book import ROW, SHEETS, WORKING
from engine.work import Work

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
