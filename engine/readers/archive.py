"""A table inside a zip archive."""

import io
import posixpath
import re
import zipfile
import zlib
from dataclasses import replace

from engine.core.work import Work
from engine.readers import limits
from engine.readers.contents import PIECE
from engine.readers.grid import Grid
from engine.readers.limits import Unreadable
from engine.readers.registry import reader_for, table_suffixes
from engine.readers.sheets import chosen_sheet, other_sheets
from engine.tables.source import Source

_BESIDE_THE_DATA = re.compile(r"(?i)read.?me|licen[cs]e|meta.?data|code.?book|dictionary|notes")
_NO_ARCHIVES = {
    "contents.json": (
        "is a Fitscope model or project, not a table; open it in the window, under a name that ends in .fsmodel or "
        ".fsproject"
    ),
    **dict.fromkeys(
        ("[Content_Types].xml", "mimetype", "Index/Document.iwa"),
        "is not a workbook that can be read; save the table as “CSV UTF-8” and open that",
    ),
}


def recognises(data: bytes, source: Source) -> bool:
    return data.startswith(b"PK\x03\x04")


def read_grid(data: bytes, source: Source, work: Work, most_bytes: int | None) -> Grid:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = _tables(archive)
            name = chosen_sheet(names, source, "file")
            inner = _unpacked(archive, archive.getinfo(name), work.part(0, 0.2))
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OSError):
        raise Unreadable("is damaged or incomplete and cannot be unpacked; get a new copy") from None
    reader = reader_for(inner, source)
    if reader.__name__ == __name__:
        raise Unreadable("holds another archive; unpack it and open the table inside")
    try:
        grid = reader.read_grid(inner, source.changed(sheet=None), work.part(0.2, 1), most_bytes)
    except Unreadable as fault:
        raise Unreadable(f"holds a file that {fault}", fault.fixable, tuple(names), fault.sample) from None
    # A sheet of the inner file cannot be chosen too, so its note offers none.
    notes = [replace(note, fixes=_within(note.fixes, source) * (note.code != "other_sheets")) for note in grid.notes]
    return replace(grid, sheet=name, sheets=tuple(names), notes=(*other_sheets(name, names, source, "file"), *notes))


def _within(fixes: tuple, source: Source) -> tuple:
    return tuple(replace(fix, source=fix.source.changed(sheet=source.options.sheet)) for fix in fixes)


def _tables(archive: zipfile.ZipFile) -> list[str]:
    """The likeliest first."""
    for name, fault in _NO_ARCHIVES.items():
        if name in archive.namelist():
            raise Unreadable(fault)
    suffixes = tuple(f".{each.text}" for each in table_suffixes() if each.text not in ("zip", "gz"))
    members = [
        each
        for each in archive.infolist()
        if each.filename.casefold().endswith(suffixes) and not posixpath.basename(each.filename).startswith(".")
    ]
    members.sort(key=lambda each: (bool(_BESIDE_THE_DATA.search(each.filename)), -each.file_size))
    return [each.filename for each in members]


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo, work: Work) -> bytes:
    if member.flag_bits & 1:
        raise Unreadable("is protected by a password; unpack it and open the table inside")
    # Only with these two does unpacking keep to the size that the archive states.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable("is packed in an unusual way; unpack it and open the table inside")
    limits.check_size(member.file_size, " when unpacked")
    limits.check_packing(member.compress_size, member.file_size)
    limits.check_memory(limits.BYTES_PER_BYTE * member.file_size, "unpack it, so that a random sample can be read")
    unpacked = io.BytesIO()
    with archive.open(member) as stream:
        while piece := stream.read(PIECE):
            unpacked.write(piece)
            work.report(unpacked.tell() / member.file_size)
    return unpacked.getvalue()
