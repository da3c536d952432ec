"""Orange's .tab files, which have a row of types and a row of roles under the names."""

import re
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from engine.core.work import Work
from engine.readers import delimited
from engine.readers.grid import Declared, Grid
from engine.tables.cells.spellings import blanked, decoded, mask
from engine.tables.column import Kind
from engine.tables.source import Source

_KINDS: dict[str, Kind | None] = {
    **dict.fromkeys(("continuous", "c", "numeric", "n"), "number"),
    **dict.fromkeys(("discrete", "d", "categorical"), "category"),
    **dict.fromkeys(("string", "s", "text"), "text"),
    **dict.fromkeys(("time", "t", ""), None),
}
_ROLES = re.compile(rb"(?:(?:class|meta|ignore|weight|[cmiw]|[^\s=]+=(?:\\ |\S)*)(?: +|$))*")
_GAPS = pa.array(["?", "~", "nan"])


def recognises(data: bytes, source: Source) -> bool:
    names, types, roles, *_ = (line.split(b"\t") for line in [*data[: 2**20].splitlines()[:3], b"", b"", b""])
    typed = [each.decode(errors="replace").strip() for each in types]
    known = b"class" in roles or any(each in _KINDS and each for each in typed)
    declares = known and all(each in _KINDS or " " in each for each in typed)
    plainly = any(len(each) > 1 and each in _KINDS for each in typed) or source.path.casefold().endswith(".tab")
    return 1 < len(names) == len(types) and declares and plainly and all(map(_ROLES.fullmatch, roles))


def read_grid(data: bytes, source: Source, work: Work, most_bytes: int | None) -> Grid:
    grid = delimited.read_grid(data, source.changed(separator="\t"), work, most_bytes)
    columns = [
        (name, blanked(cells[3:], mask(pc.is_in(cells[3:], value_set=_GAPS))), _declared(kind))
        for name, kind, cells in zip(grid.row(0), grid.row(1), map(decoded, grid.columns), strict=True)
    ]
    tidy = Grid.of_columns(columns, form="Orange", notes=grid.notes)
    return replace(tidy, encoding=grid.encoding, sample=grid.sample, partial=grid.partial)


def _declared(kind: str) -> Declared:
    """In place of a type there may be the labels, with spaces between them."""
    if kind in _KINDS:
        return Declared(_KINDS[kind])
    return Declared("category", levels=tuple(each.replace("\\ ", " ") for each in re.split(r"(?<!\\) +", kind)))
