"""The kinds of file that the operating system may hand to Fitscope."""

from typing import NamedTuple

from engine.api.registries import table_suffixes


class FileType(NamedTuple):
    extension: str
    name: str
    media_type: str


OWN_TYPES = (
    FileType("fsmodel", "Fitscope model", "application/x-fitscope-model"),
    FileType("fsproject", "Fitscope project", "application/x-fitscope-project"),
)
TABLE_TYPES = tuple(FileType(each.text, each.label, each.media_type) for each in table_suffixes() if each.media_type)
