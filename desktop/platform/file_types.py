"""The kinds of file that the operating system may hand to Fitscope."""

from typing import NamedTuple


class FileType(NamedTuple):
    extension: str
    name: str
    media_type: str


OWN_TYPES = (
    FileType("fsmodel", "Fitscope model", "application/x-fitscope-model"),
    FileType("fsproject", "Fitscope project", "application/x-fitscope-project"),
)
TABLE_TYPES = (
    FileType("csv", "CSV table", "text/csv"),
    FileType("tsv", "Tab-separated table", "text/tab-separated-values"),
    FileType("xlsx", "Excel workbook", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    FileType("xls", "Excel 97 workbook", "application/vnd.ms-excel"),
    FileType("ods", "OpenDocument spreadsheet", "application/vnd.oasis.opendocument.spreadsheet"),
)
