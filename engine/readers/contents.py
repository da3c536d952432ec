"""From a path to UTF-8 text."""

import codecs
import gzip
import io
import re
import stat
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np
from charset_normalizer import from_bytes

from engine.core.notes import Note
from engine.core.work import Work
from engine.readers import limits
from engine.readers.limits import Unreadable
from engine.tables.source import ReadAgain, Source

PIECE = 16 * 2**20
SNIFFED_BYTES = 65_536
MOST_CONTROL_SHARE = 0.05

_SAVE_AS_CSV = "save the table as “CSV UTF-8” and open that"
_NOT_TEXT = (
    "is not text in a usual encoding, or is damaged; choose its language as the encoding in the import options, "
    f"or {_SAVE_AS_CSV}"
)
_OTHER_FORMATS = {
    rb"PK\x03\x04.{26}contents\.json": (
        "is a Fitscope model or project, not a table; open it in the window, under a name that ends in .fsmodel or "
        ".fsproject"
    ),
    rb"PK\x03\x04.*(?:\[Content_Types\]|opendocument\.|Index/)": f"is not a workbook that can be read; {_SAVE_AS_CSV}",
    rb"PK\x03\x04|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar[\x00 ]": (
        "is an archive; unpack it and open the table inside"
    ),
    rb"%PDF-|\{\\rtf": f"is a document, not a table; {_SAVE_AS_CSV}",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|PAR1\x15|SQLite format|\x93NUMPY": f"is not a text file; {_SAVE_AS_CSV}",
    rb"(?i:(?:\xef\xbb\xbf)?\s*<(?:!doctype|html|table|\?xml))": f"is a web page or XML, not CSV; {_SAVE_AS_CSV}",
    rb'(?:\xef\xbb\xbf)?[\s\[]*\{\s*"[^"]*"\s*:': f"is JSON, not CSV; {_SAVE_AS_CSV}",
}
_BETWEEN_WORDS = rb'[\s,;|"]'
_CONTROLS = bytes([*range(9), *range(14, 26), *range(28, 32)])


def load(file: Path, work: Work) -> bytes:
    """The file's bytes, unpacked if gzipped."""
    try:
        status = file.stat()
        if stat.S_ISDIR(status.st_mode):
            raise Unreadable("is a folder; choose a file inside it")
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("is not an ordinary file; save the table to a file and open that")
        limits.check_size(status.st_size)
        data = file.read_bytes()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise Unreadable("was not found; check its name and folder") from None
    except OSError:
        raise Unreadable("could not be opened; close it in other programs and check that you may read it") from None
    return _unpack(data, work) if data.startswith(b"\x1f\x8b") else data


def refuse_other_formats(data: bytes) -> None:
    for signature, fault in _OTHER_FORMATS.items():
        if re.match(signature, data[:SNIFFED_BYTES], re.DOTALL):
            raise Unreadable(fault)


def _unpack(packed: bytes, work: Work) -> bytes:
    source, unpacked = io.BytesIO(packed), io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=source) as stream:
            while piece := stream.read(PIECE):
                limits.check_size(unpacked.tell() + len(piece), " when unpacked")
                unpacked.write(piece)
                done = source.tell() / len(packed)
                if unpacked.tell() >= 8 * PIECE:
                    # At this rate it would far exceed the limit: say so before filling the memory.
                    limits.check_size(int(unpacked.tell() / done / 2), " when unpacked")
                work.report(done)
    except (OSError, EOFError, zlib.error):
        raise Unreadable("is damaged or incomplete and cannot be unpacked; get a new copy") from None
    return unpacked.getvalue()


def _first_accented(data: bytes) -> bytes:
    """The first word that is not plain ASCII, or nothing."""
    if data.isascii():
        return b""
    at = int((np.frombuffer(data, np.int8) < 0).argmax())
    before, after = re.split(_BETWEEN_WORDS, data[max(at - 30, 0) : at]), re.split(_BETWEEN_WORDS, data[at : at + 30])
    return before[-1] + after[0]


def telling_word(file: Path, most_bytes: int) -> bytes:
    """A word near the start of a text file that each encoding spells differently, for the user to choose by."""
    with suppress(OSError, ValueError):
        if file.is_file():
            with file.open("rb") as stream:
                start = stream.read(most_bytes).removeprefix(codecs.BOM_UTF8)
            return b"" if b"\0" in start else _first_accented(start)
    return b""


def decode(data: bytes, source: Source) -> tuple[bytes, str, list[Note]]:
    """The text as UTF-8, without the marks that are no part of it, and the encoding that it had."""
    encoding, notes = source.options.encoding or _recognised(data), []
    try:
        text = data if encoding == "utf_8" and not source.options.encoding else data.decode(encoding).encode()
    except UnicodeError:
        raise Unreadable("is not text in the chosen encoding; choose another", True) from None
    start = text[:SNIFFED_BYTES]
    if len(start) - len(start.translate(None, _CONTROLS)) > max(MOST_CONTROL_SHARE * len(start), 2):
        raise Unreadable(_NOT_TEXT, True)
    if not text.isascii():
        # Files that were joined have a byte-order mark at each seam.
        text = text.replace(codecs.BOM_UTF8, b"")
        if encoding == "cp1252" and not source.options.encoding:
            fix = ReadAgain("Other encodings…", source.changed(), review=True)
            notes.append(Note.of("guessed_encoding", fixes=[fix], word=_first_accented(data).decode(encoding)))
    if b"\0" in text:
        notes.append(Note.of("nul_characters", count=text.count(b"\0")))
        text = text.replace(b"\0", b"")
    return text.removesuffix(b"\x1a"), encoding, notes


def _recognised(data: bytes) -> str:
    # The rest of a file that is all ASCII has nothing more to tell.
    sample = data[:SNIFFED_BYTES] if data.isascii() and b"\0" not in data else data
    if b"\0" not in sample:  # the detector takes UTF-8 whose only sign is € or ✓ for Western European
        with suppress(UnicodeError):
            sample.decode()
            return "utf_8"
    match = from_bytes(sample, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None:
        raise Unreadable(_NOT_TEXT, True)
    return match.encoding
