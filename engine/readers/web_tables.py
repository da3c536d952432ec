"""The tables of a web page, which many programs export under the name .xls. Nothing that it links to is fetched."""

import email
import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

from engine.core.work import Work
from engine.readers import limits
from engine.readers.apart import call_apart
from engine.readers.grid import Grid
from engine.readers.limits import Unreadable
from engine.readers.sheets import chosen_sheet, other_sheets
from engine.readers.text import decode, opening
from engine.tables.source import Source

# Its styles may come first and be long. A mere piece of a page starts with any tag.
_PAGE = (
    rb"(?is)\s*+(?:(?:<[?!][^>]*>\s*)*<(?:!doctype html|html|head|body|meta|style)[\s>]|<(?>.*?<tr[\s>]).*?<t[dh][\s>])"
)
_ARCHIVE = rb"(?is)\s*MIME-Version:(?>.*?multipart/related).*?text/html"
_HIDDEN = re.compile(r"(?i)display: *none")


def recognises(data: bytes, source: Source) -> bool:
    return any(re.match(each, opening(data)) for each in (_PAGE, _ARCHIVE))


def read_grid(data: bytes, source: Source, work: Work, most_bytes: int | None) -> Grid:
    return call_apart(_read, data, source, size=len(data), work=work)


def _read(data: bytes, source: Source) -> Grid:
    from bs4.dammit import EncodingDetector  # slow to import, and this module is asked about every file

    data, declared = _unwrapped(data)
    text, page = decode(data, source, declared or EncodingDetector.find_declared_encoding(data, is_html=True)), _Page()
    page.feed(text.utf8.decode())
    page.close()
    if page.in_table and not re.search(rb"(?i)</(?:tr|tbody|body|html)>\s*$", text.utf8[-1_000:]):
        raise Unreadable("is a web page that is cut short inside a table; export it again")
    tables = {f"Table {number}": each.rows() for number, each in enumerate(page.tables, 1) if any(each.cells)}
    names = sorted(tables, key=lambda name: -sum(bool(cell) for row in tables[name] for cell in row))
    name = chosen_sheet(names, source, "table")
    notes = (*text.notes, *other_sheets(name, names, source, "table"))
    found = {"encoding": text.encoding, "sample": text.sample, "sheet": name, "sheets": tuple(names)}
    return Grid.of_rows(tables[name], form="web page", notes=notes, **found)


def _unwrapped(data: bytes) -> tuple[bytes, str | None]:
    """The pages inside a “single file web page”, and the encoding that they state."""
    if not re.match(_ARCHIVE, opening(data)):
        return data, None
    pages = [each for each in email.message_from_bytes(data.lstrip()).walk() if each.get_content_type() == "text/html"]
    contents = (each.get_payload(decode=True) for each in pages)
    return b"".join(each for each in contents if isinstance(each, bytes)), pages[0].get_content_charset()


@dataclass
class Cell:
    """It starts at the column `place`, if it says so, and else after the cell before."""

    across: int = 1
    down: int = 1
    place: int = 0
    pieces: list[str] = field(default_factory=list)


@dataclass
class SpannedTable:
    cells: list[list[Cell]] = field(default_factory=list)

    def rows(self) -> list[list[str]]:
        """A cell that spans rows is repeated in each, as in a workbook."""
        rows: list[list[str]] = []
        reaching: dict[int, tuple[int, str]] = {}
        for number, cells in enumerate(self.cells):
            reaching = {place: each for place, each in reaching.items() if each[0] > number}
            row, place = {place: text for place, (_, text) in reaching.items()}, 0
            for cell in cells:
                place = max(place, cell.place)
                while place in reaching:
                    place += 1
                limits.check_shape(1, place + cell.across, limits.MOST_COLUMNS)
                row[place] = re.sub(r"[ \t\r\n]+", " ", "".join(cell.pieces)).strip()
                if cell.down > 1:
                    reaching |= {
                        place + each: (number + cell.down, row[place] * (each == 0)) for each in range(cell.across)
                    }
                place += cell.across
            rows.append([row.get(place, "") for place in range(max(row, default=-1) + 1)])
        width = max(map(len, rows), default=0)
        limits.check_shape(len(rows), width, sum(map(len, self.cells)))
        return [row + [""] * (width - len(row)) for row in rows]


class _Page(HTMLParser):
    """Rows and cells are often left unclosed, so each simply ends the one before."""

    def __init__(self) -> None:
        super().__init__()
        self.tables: list[SpannedTable] = []
        self._open: list[SpannedTable] = []
        self._cell: Cell | None = None
        self._hiding = ""

    @property
    def in_table(self) -> bool:
        return bool(self._open)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "table":
            self.tables.append(SpannedTable())
            self._open.append(self.tables[-1])
            self._cell = None
        elif self._open and tag in ("tr", "td", "th"):
            rows = self._open[-1].cells
            if tag == "tr" or not rows:
                rows.append([])
            across, down = (_span(dict(attrs).get(each)) for each in ("colspan", "rowspan"))
            self._cell = None if tag == "tr" else Cell(across, down)
            rows[-1].extend(filter(None, [self._cell]))
            self._hiding = ""
        elif tag == "span" and _HIDDEN.search(dict(attrs).get("style") or ""):  # a key to sort by
            self._hiding = tag
        elif tag == "sup" and self._cell and "".join(self._cell.pieces)[-1:].isdigit():
            self.handle_data("^")  # or 12 with a footnote 1 would be 121
        elif tag in ("br", "p", "div", "li"):
            self.handle_data(" ")

    def handle_endtag(self, tag: str) -> None:
        if tag in ("td", "th", "tr", "table"):
            self._cell = None
        if tag == self._hiding:
            self._hiding = ""
        if tag == "table":
            del self._open[-1:]

    def handle_data(self, data: str) -> None:
        if self._cell and not self._hiding and not self.cdata_elem:  # not a script or a style
            self._cell.pieces.append(data)


def _span(text: str | None) -> int:
    return max(int(text), 1) if text and re.fullmatch("[0-9]{1,5}", text) else 1
