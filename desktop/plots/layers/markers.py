"""Round markers: stamped from a small image on screen, and drawn as circles in an export."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap

from desktop.plots.colours import faded
from desktop.plots.page import Paper

STAMPS_IN_A_ROW = 64


@dataclass(frozen=True)
class Marker:
    diameter: float
    opacity: float = 1.0
    outline: str | None = None
    hollow: bool = False

    def tools(self, colour: QColor) -> tuple[QPen, QColor]:
        if self.hollow:
            return QPen(faded(colour, self.opacity), 1.1), QColor(Qt.GlobalColor.transparent)
        outline = QPen(faded(self.outline, 0.8), min(self.diameter / 8, 0.8)) if self.outline else None
        return outline or QPen(Qt.PenStyle.NoPen), faded(colour, self.opacity)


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
            painter.drawEllipse(QPointF(across, down), marker.diameter / 2, marker.diameter / 2)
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
    side = math.ceil((marker.diameter + 2) * ratio) | 1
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
            middle = QPointF(column + 0.5, row + 0.5) * side / ratio
            painter.drawEllipse(middle, marker.diameter / 2, marker.diameter / 2)
    return stamps, side
