"""Making quotation marks regular, so that a stray one cannot swallow the rows after it."""

import re
from codecs import BOM_UTF8

import numpy as np

from engine.core.notes import Note
from engine.core.work import Work
from engine.readers import limits

_QUOTED = r'"[^"]*+(?:""[^"]*+)*+"'
# A quoted cell, whichever the separator is.
QUOTED_FIELD = re.compile(rf"(?<![^,;|\s]){_QUOTED}(?![^,;|\s])")


def is_regular(block: np.ndarray, separator: str) -> bool:
    """Whether every quotation mark among these bytes opens a cell, closes it, or is doubled inside it."""
    marks = np.flatnonzero(block == ord('"'))
    allowed = np.zeros(256, bool)
    allowed[list(f'"\r\n{separator}'.encode())] = True
    # At either end of the block, clipping makes a mark its own neighbour.
    neighbours = block.take(marks[::2] - 1, mode="clip"), block.take(marks[1::2] + 1, mode="clip")
    return len(marks) % 2 == 0 and all(allowed.take(each).all() for each in neighbours)


def make_regular(text: bytes, separator: str, work: Work) -> tuple[bytes, list[Note]]:
    """Drops spaces outside quotes, accepts \\" inside them, and takes any other odd mark as part of its cell."""
    ends = rf"\x{ord(separator):02x}\r\n"
    regular_cells = re.compile(rf'(?:(?:{_QUOTED}|[^"{ends}]*+)(?:[{ends}]|\Z)){{0,5000}}+'.encode())
    odd_cell = re.compile(
        rf'(?: *+(?P<padded>{_QUOTED}) *+| *+"(?P<escaped>(?:[^"\\\r\n]|\\.)*+)" *+|(?P<literal>[^{ends}]*+))'
        rf"(?P<end>[{ends}]|\Z)".encode()
    )
    pieces, unclosed, position = [], [], 0
    while position < len(text):
        work.check()
        if (run := regular_cells.match(text, position)) and run[0]:
            pieces.append(run[0])
            position = run.end()
        elif odd := odd_cell.match(text, position):
            if odd["escaped"] is not None:
                cell = _quote(odd["escaped"].replace(b'\\"', b'"'))
            elif odd["padded"] is None:
                cell = _quote(odd["literal"])
                if odd["literal"].lstrip().startswith(b'"'):
                    unclosed.append(odd["literal"])
            else:
                cell = odd["padded"]
            pieces += [cell, odd["end"]]
            position = odd.end()
    if not unclosed:
        return b"".join(pieces), []
    example = unclosed[0].decode(errors="replace")
    return b"".join(pieces), [Note.of("stray_quotes", warning=True, cells=len(unclosed), example=example)]


def _quote(cell: bytes) -> bytes:
    return b'"' + cell.replace(b'"', b'""') + b'"'


def row_ends(raw: np.ndarray, separator: str, final: bool) -> np.ndarray:
    """The place after each row. Unless the text is `final`, only those that are sure whatever follows."""
    newlines, returns = raw == ord("\n"), raw == ord("\r")
    returns[:-1] &= ~newlines[1:]
    returns[-1:] &= final
    ends, marks = np.flatnonzero(newlines | returns) + 1, np.flatnonzero(raw == ord('"'))
    if not len(marks):
        return ends
    outside = ends[np.searchsorted(marks, ends) % 2 == 0]
    sure = len(raw) if final else len(raw) - limits.LONGEST_CELL
    if len(outside) and outside[-1] >= sure and is_regular(raw[: outside[-1]], separator):
        return outside
    # As in `make_regular`, only a quoted cell that is whole can hold a line break.
    cell = re.compile(rf"{_QUOTED} *+(?![^\x{ord(separator):02x}\r\n])".encode())
    text, before, spans = raw.tobytes(), f"\r\n{separator}".encode(), [0, 0]
    for mark in marks.tolist():
        if mark >= spans[-1] and _opens_cell(text, mark, before) and (found := cell.match(text, mark)):
            spans += found.span()
    return ends[(np.searchsorted(spans, ends) % 2 == 0) & (ends <= sure)]


def _opens_cell(text: bytes, mark: int, before: bytes) -> bool:
    while mark and text[mark - 1] not in before and text[mark - 1] == ord(" "):
        mark -= 1
    return text[mark - 1] in before or (mark <= len(BOM_UTF8) and text[:mark] in (b"", BOM_UTF8, b"\xff"))
