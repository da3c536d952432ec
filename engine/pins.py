"""Pictures kept for the report."""

from dataclasses import dataclass, replace

from engine.charts import Chart, Picture

Zoom = tuple[tuple[float, float], tuple[float, float]]


@dataclass(frozen=True, eq=False)
class Pin:
    """`origin` names the run or the table that the picture is of, as it may be gone by the time of the report.

    `zoom` holds the values in view across and up, if the user moved the picture.
    """

    picture: Picture
    caption: str
    origin: str = ""
    zoom: Zoom | None = None


def pinned(picture: Picture, caption: str, origin: str, zoom: Zoom | None = None) -> Pin:
    """Without the offers and the table that make a picture interactive, a pin is plain data."""
    picture = replace(picture, offers=())
    return Pin(replace(picture, rows_of=None) if isinstance(picture, Chart) else picture, caption, origin, zoom)
