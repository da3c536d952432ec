"""Pictures kept for the report."""

import hashlib
from dataclasses import dataclass, replace

from engine.charts import Chart, Picture
from engine.tables.table import Table

Zoom = tuple[tuple[float, float], tuple[float, float]]


@dataclass(frozen=True, eq=False)
class Pin:
    """`origin` names the run or the table that the picture is of, as it may be gone by the time of the report.

    `zoom` holds the values in view across and up, if the user moved the picture.
    `lineage` is its table's, if that is known, and `view` is the key of the view that drew it.
    """

    picture: Picture
    caption: str
    origin: str = ""
    zoom: Zoom | None = None
    lineage: str = ""
    view: str = ""


def pinned(
    picture: Picture, caption: str, origin: str, zoom: Zoom | None = None, lineage: str = "", view: str = ""
) -> Pin:
    """Without the offers and the table that make a picture interactive, a pin is plain data."""
    picture = replace(picture, offers=())
    plain = replace(picture, rows_of=None) if isinstance(picture, Chart) else picture
    return Pin(plain, caption, origin, zoom, lineage, view)


def lineage_of(table: Table) -> str:
    """The same for every version of a table, and different for another file's, even one of the same name."""
    source = table.source
    read_from = source and (source.path, source.text, source.options.sheet)
    return hashlib.sha256(ascii((table.name, read_from)).encode()).hexdigest()
