"""Markers: stamped from a small image on screen, and drawn as shapes in an export."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap

from desktop.plots.colours import faded
from desktop.plots.greyscale import WIDEST_SHAPE, shape_of, shape_path
from desktop.plots.page import Paper
from desktop.services.theme import Theme
from engine.core.charts import NO_GROUP, Colour, Line, Points

STAMPS_IN_A_ROW = 64
# Any smaller, shapes are all alike, and an outline would hide their grey.
SMALLEST_SHAPE = 4.5


@dataclass(frozen=True)
class Marker:
    """Round, unless `shapes` has one for each colour of the palette."""

    diameter: float
    opacity: float = 1.0
    outline: str | None = None
    hollow: bool = False
    shapes: tuple[str, ...] = ()

    def tools(self, colour: QColor) -> tuple[QPen, QColor]:
        if self.hollow:
            return QPen(faded(colour, self.opacity), 1.1), QColor(Qt.GlobalColor.transparent)
        outline = QPen(faded(self.outline, 0.8), min(self.diameter / 8, 0.8)) if self.outline else None
        return outline or QPen(Qt.PenStyle.NoPen), faded(colour, self.opacity)

    def draw(self, painter: QPainter, middle: QPointF, code: int) -> None:
        if self.shapes and self.shapes[code] != "circle":
            painter.drawPath(shape_path(self.shapes[code], self.diameter).translated(middle))
        else:
            painter.drawEllipse(middle, self.diameter / 2, self.diameter / 2)


def shaped(marker: Marker, theme: Theme, layer: Points | Line, colours: int = 1) -> Marker:
    """In greyscale, with a shape for each of the layer's `colours`, of which the last is for gaps if it has several."""
    if not theme.greyscale or marker.hollow:
        return marker
    own: list[Colour] = [layer.colour]
    if isinstance(layer, Points) and layer.groups is not None:
        own = [*range(colours - 1), NO_GROUP]
    elif isinstance(layer, Points) and layer.shades is not None:
        own = [*[0] * (colours - 1), NO_GROUP]
    outline = theme.ink if marker.diameter >= SMALLEST_SHAPE else marker.outline
    return replace(marker, shapes=tuple(shape_of(theme, colour) for colour in own), outline=outline)


def paint_markers(
    painter: QPainter, x: np.ndarray, y: np.ndarray, codes: np.ndarray, palette: np.ndarray, marker: Marker
) -> None:
    """At pixels `x` and `y`, in the colours of `palette[codes]`, first to last."""
    if not len(x):
        return
    if isinstance(page := painter.device(), Paper):
        painter = page.direct()
        tools = [marker.tools(QColor(*colour)) for colour in palette.tolist()]
        in_hand = None
        for across, down, code in zip(x.tolist(), y.tolist(), codes.tolist(), strict=True):
            if code != in_hand:
                in_hand = code
                painter.setPen(tools[code][0])
                painter.setBrush(Qt.BrushStyle.NoBrush if marker.hollow else tools[code][1])
            marker.draw(painter, QPointF(across, down), code)
        return
    ratio = painter.device().devicePixelRatioF()
    stamps, side = _stamps(palette.tobytes(), marker, ratio)
    fragments = PrimitiveArray(QPainter.PixmapFragment, 10)
    fragments.resize(len(x))
    fields = fragments.ndarray()
    # Centre, source corner, source size, scale, rotation, opacity. Stamps are sharp only on whole device pixels.
    fields[:, 0], fields[:, 1] = (np.floor(x * ratio) + 0.5) / ratio, (np.floor(y * ratio) + 0.5) / ratio
    fields[:, 2], fields[:, 3] = codes % STAMPS_IN_A_ROW * side, codes // STAMPS_IN_A_ROW * side
    fields[:, 4:] = side, side, 1 / ratio, 1 / ratio, 0, 1
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.drawPixmapFragments(*fragments.drawargs(), stamps)  # type: ignore[call-arg]


@lru_cache(maxsize=32)
def _stamps(palette: bytes, marker: Marker, ratio: float) -> tuple[QPixmap, int]:
    colours = np.frombuffer(palette, np.uint8).reshape(-1, 3).tolist()
    side = math.ceil((marker.diameter * (WIDEST_SHAPE if marker.shapes else 1) + 2) * ratio) | 1
    stamps = QPixmap(side * min(len(colours), STAMPS_IN_A_ROW), side * math.ceil(len(colours) / STAMPS_IN_A_ROW))
    stamps.fill(Qt.GlobalColor.transparent)
    with QPainter(stamps) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(ratio, ratio)
        for code, colour in enumerate(colours):
            row, column = divmod(code, STAMPS_IN_A_ROW)
            pen, fill = marker.tools(QColor(*colour))
            painter.setPen(pen)
            painter.setBrush(fill)
            marker.draw(painter, QPointF(column + 0.5, row + 0.5) * side / ratio, code)
    return stamps, side
