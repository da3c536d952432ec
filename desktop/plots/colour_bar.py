"""The colour bar of a chart's scale."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from desktop.plots.colours import STEPS, image_of, ramp, scale_reading, steps_on
from desktop.plots.lettering import MIDDLE, Faces, Words, fitted
from desktop.plots.ticks import ticks
from engine.core.charts import Axis, Scale

BAR_WIDTH = 12
GAP = 5
TALLEST = 560


class ColourBar:
    def __init__(self, scale: Scale, faces: Faces, most_height: float) -> None:
        self._scale, self._faces = scale, faces
        self.height = min(most_height, TALLEST)
        axis = Axis(kind="date" if scale.dates else "number")
        found = ticks(axis, scale.low, scale.high, min(max(int(self.height / 30), 2), 7))
        if len(found) < 2:
            found = [(end, scale_reading(scale, end)) for end in {scale.low, scale.high} if np.isfinite(end)]
        self._ticks = found
        self._ticks_width = max((faces.small.width(text) for _, text in found), default=0)
        self.width = BAR_WIDTH + GAP + self._ticks_width + (GAP + faces.label.height if scale.label else 0)

    def words(self, corner: QPointF) -> list[Words]:
        shares = steps_on(self._scale, np.array([value for value, _ in self._ticks])) / (STEPS - 1)
        found = [
            Words(text, corner + QPointF(BAR_WIDTH + GAP, (1 - share) * self.height), self._faces.small)
            for share, (_, text) in zip(shares, self._ticks, strict=True)
        ]
        at = corner + QPointF(self.width - self._faces.label.height / 2, self.height / 2)
        return [*found, fitted(self._scale.label, self.height + 20, at, self._faces.label, MIDDLE, -90)]

    def paint_bar(self, painter: QPainter, corner: QPointF) -> None:
        pixels = np.full((STEPS, 1, 4), 255, np.uint8)
        pixels[::-1, 0, :3] = ramp(self._scale.diverging)
        painter.drawImage(QRectF(corner.x(), corner.y(), BAR_WIDTH, self.height), image_of(pixels))
