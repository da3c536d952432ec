"""From bytes to UTF-8 text, and how other encodings would spell it."""

import codecs
import io
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa

from engine.core.notes import Note, sentence
from engine.core.work import Work, blocks
from engine.readers.limits import Unreadable
from engine.tables.source import ReadAgain, Source

PIECE = 2 * 2**20
SNIFFED_BYTES = 65_536
SAMPLE_BYTES = 600
WORDS_SHOWN = 4
MOST_CONTROL_SHARE = 0.05

# By Python's own name for each.
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "cp1252": "Western European (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "gb18030": "Simplified Chinese (GB)",
    "cp950": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp1258": "Vietnamese",
    "cp874": "Thai",
    "mac-roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "iso8859-2": "Central European (ISO)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "euc_jp": "Japanese (EUC)",
    "utf-16-le": "Unicode (UTF-16)",
    "utf-16-be": "Unicode (UTF-16, big-endian)",
}

_LETTER_START = re.compile(rb"[^\x80-\xbf]")
_CONTROLS = bytes([*range(9), *range(14, 26), *range(28, 32)])
_NOT_TEXT = (
    "is not text in a usual encoding, or is damaged; choose its encoding in the import options, or save the table as "
    "“CSV UTF-8” and open that"
)


@dataclass(frozen=True)
class Decoded:
    """`sample` holds bytes of the file by which to tell its encoding, unless that is plainly UTF-8."""

    utf8: bytes
    encoding: str = ""
    notes: tuple[Note, ...] = ()
    sample: bytes = b""


def decode(data: bytes, source: Source, declared: str | None = None, work: Work | None = None) -> Decoded:
    """Without the marks that are no part of the text. A web page may have `declared` its encoding."""
    work = work or Work()
    utf8 = data.removeprefix(codecs.BOM_UTF8)
    if not source.options.encoding and all(work.map(lambda span: _is_clean(utf8, span), _spans(utf8))):
        encoding, start, nuls = "utf-8", utf8[:SNIFFED_BYTES], 0
    else:
        encoding, start, utf8, nuls = _recoded(data, source.options.encoding, declared, work)
    if len(start) - len(start.translate(None, _CONTROLS)) > max(MOST_CONTROL_SHARE * len(start), 2):
        raise Unreadable(_NOT_TEXT, True, sample=_sample(data))
    notes, sample = [], b""
    if encoding != "utf-8":
        sample, fix = _sample(data), ReadAgain("Other encodings…", source.changed(), review=True)
        words = [] if encoding.startswith("utf") else _telling_words(sample.decode(encoding, "ignore"))[:1]
        example = sentence("as_in", word=words[0]) if words else ""
        notes.append(Note.of("encoding_used", fixes=[fix], encoding=encoding_name(encoding), example=example))
    if nuls:
        notes.append(Note.of("nul_characters", count=nuls))
    return Decoded(utf8.removesuffix(b"\x1a"), encoding, tuple(notes), sample)


def _spans(data: bytes) -> list[slice]:
    """Pieces, so that other threads can run between them. None starts inside a letter of UTF-8."""
    cuts = [found.start() for at in range(PIECE, len(data), PIECE) if (found := _LETTER_START.search(data, at, at + 4))]
    return [slice(start, stop) for start, stop in pairwise([0, *cuts, len(data)])]


def _is_clean(data: bytes, span: slice) -> bool:
    """Whether it is UTF-8 with no byte-order mark or NUL, and so can be read as it is."""
    raw = np.frombuffer(data, np.uint8)[span]
    if raw.view(np.int8).min(initial=1) > 0:
        return True
    try:
        buffers = [None, pa.py_buffer(np.array([0, len(raw)], np.int64)), pa.py_buffer(raw)]
        pa.Array.from_buffers(pa.large_binary(), 1, buffers).cast(pa.large_string())
    except pa.ArrowInvalid:
        return False
    marks = np.flatnonzero(raw[:-2] == codecs.BOM_UTF8[0])
    return (
        bool(raw.min()) and not ((raw[marks + 1] == codecs.BOM_UTF8[1]) & (raw[marks + 2] == codecs.BOM_UTF8[2])).any()
    )


def _recoded(data: bytes, chosen: str | None, declared: str | None, work: Work) -> tuple[str, bytes, bytes, int]:
    """The encoding, and what `_cleaned` gives."""
    if chosen:
        try:
            text, encoding = data.decode(chosen), chosen
        except UnicodeError:
            raise Unreadable("is not text in the chosen encoding; choose another", True, sample=_sample(data)) from None
    else:
        from bs4 import UnicodeDammit  # slow to import

        found = UnicodeDammit(data, user_encodings=["utf-8", *filter(None, [declared]), "cp1252"])
        text, encoding = found.unicode_markup or "", found.original_encoding or "utf-8"
        if found.contains_replacement_characters:
            raise Unreadable(_NOT_TEXT, True, sample=_sample(data))
    return codecs.lookup(encoding).name, *_cleaned(text, work)


def _cleaned(whole_text: str, work: Work) -> tuple[bytes, bytes, int]:
    """In UTF-8: the start as it is, and the whole without byte-order marks and NULs, of which it gives the count."""
    start, whole, nuls = b"", io.BytesIO(), 0
    for span in blocks(len(whole_text), PIECE):
        work.report(span.start / len(whole_text))
        text = whole_text[span]
        start = start or text[:SNIFFED_BYTES].encode(errors="replace")[:SNIFFED_BYTES]
        if "\0" in text:
            text, nuls = text.replace("\0", ""), nuls + text.count("\0")
        whole.write(text.replace("\ufeff", "").encode(errors="replace"))  # files that were joined have one at each seam
    return start, whole.getvalue(), nuls


def opening(data: bytes) -> bytes:
    """The start of a file without a byte-order mark or the zeros of UTF-16, by which to recognise its type."""
    return data[:SNIFFED_BYTES].lstrip(b"\xef\xbb\xbf\xfe\xff").replace(b"\0", b"")


def encoding_name(encoding: str) -> str:
    return ENCODINGS.get(encoding, encoding.upper())


def _sample(data: bytes) -> bytes:
    """From the start of the first line that is not plain ASCII."""
    signed = np.frombuffer(data, np.int8)
    span = next((span for span in blocks(len(data), PIECE) if signed[span].min() < 0), None)
    first = 0 if span is None or b"\0" in data[:SAMPLE_BYTES] else span.start + int((signed[span] < 0).argmax())
    start = max(data.rfind(b"\n", 0, first) + 1, first - SAMPLE_BYTES // 4)
    return data[start : start + SAMPLE_BYTES]


def _telling_words(text: str) -> list[str]:
    cells = dict.fromkeys(cell.strip()[:30] for cell in re.split(r'[,;|"\t\r\n<>\ufeff]', text))
    return ([cell for cell in cells if not cell.isascii()] or list(filter(None, cells)))[:WORDS_SHOWN]


def spellings_of(sample: bytes) -> dict[str, str]:
    """Some words in each encoding that can read them. Few people know theirs, but anyone can see which is right."""
    found = {}
    for encoding in ENCODINGS if sample else ():
        with suppress(UnicodeError):
            text = codecs.getincrementaldecoder(encoding)().decode(sample)
            if ("16" in encoding) == (b"\0" in sample):
                found[encoding] = ", ".join(_telling_words(text))
    return found
