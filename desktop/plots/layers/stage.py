"""What every kind of layer is given to draw with."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QTransform
from PySide6.QtWidgets import QGraphicsItem

from desktop.plots.colours import stroke
from desktop.plots.finish import Finish
from desktop.plots.lettering import Faces
from desktop.plots.rulers import Reach, Ruler, Span, Viewport, ViewRange
from desktop.services.theme import Theme
from engine.core.charts import Chart, Colour

Made = TypeVar("Made")
Reaches = tuple[list[Reach], list[Reach]]

# In pixels. The pointer is "on" an area at a greater distance than any mark, so a mark is read first.
HOVER_REACH = 8.0
ON_BAR = HOVER_REACH + 1
ON_BACKGROUND = HOVER_REACH + 2
SHORTEST_TARGET = 3


@dataclass(frozen=True)
class Readout:
    """`mark` is the index of the point, bar, box or cell that is read."""

    distance: float
    lines: list[str]
    mark: int | None = None


@dataclass
class Stage:
    """An export has its `finish`, and a panel its `window`."""

    chart: Chart
    theme: Theme
    x: Ruler
    y: Ruler
    box: pg.ViewBox
    finish: Finish | None
    faces: Faces = field(default_factory=Faces.of)
    made: dict[Hashable, Any] = field(default_factory=dict)
    window: ViewRange | None = None

    @property
    def for_export(self) -> bool:
        return self.finish is not None

    @property
    def font(self) -> str:
        return self.finish.font if self.finish else ""

    def once(self, key: Hashable, make: Callable[[], Made]) -> Made:
        """Kept for as long as the chart is, which lets a key hold the `id` of one of its arrays."""
        if key not in self.made:
            self.made[key] = make()
        return self.made[key]

    def viewport(self) -> Viewport:
        x, y = self.box.viewRange()
        return Viewport(self.box.geometry(), tuple(x), tuple(y), self.chart.x.reverse, self.chart.y.reverse)

    def covers(self, pixel: QPointF) -> bool:
        view = self.viewport().part(self.window) if self.window else self.viewport()
        return view is not None and view.area.contains(pixel)

    def overlap(self, places: np.ndarray) -> float:
        """How much of the window the box around these places covers."""
        low, high = np.array(self.window).T
        return float((np.clip(places.max(axis=0), low, high) - np.clip(places.min(axis=0), low, high)).prod())

    def pen(self, colour: QColor | str, width: float) -> QPen:
        """For items drawn in places. It keeps its width under zoom, which Qt then counts in the screen's own dots."""
        pen = stroke(colour, width * (1 if self.for_export else self.box.getViewWidget().devicePixelRatioF()))
        pen.setCosmetic(True)
        return pen

    def group_line(self, group: int) -> str:
        name = self.chart.groups[group] if 0 <= group < len(self.chart.groups) else self.chart.gap_name
        return f"{self.chart.groups_label}: {name}" if self.chart.groups_label else name

    def series_name(self, name: str, colour: Colour) -> str:
        """A layer without a name of its own stands for the group whose colour it has."""
        return self.group_line(colour) if not name and isinstance(colour, int) and self.chart.groups else name


class PixelItem(QGraphicsItem):
    """Fills the view and paints in pixels, for marks and words whose size must not follow the zoom."""

    def __init__(self, stage: Stage, paint: Callable[[QPainter, Viewport], None]) -> None:
        super().__init__()
        self._stage, self._paint = stage, paint

    def boundingRect(self) -> QRectF:
        return self._stage.box.viewRect()

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.save()
        painter.setWorldTransform(QTransform())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._paint(painter, self._stage.viewport())
        painter.restore()


def paint_grid(painter: QPainter, view: Viewport, image: QImage, x_span: Span, y_span: Span, smooth: bool) -> None:
    """Stretch an image, whose first row is the lowest, over those places."""
    columns, x_span = _in_view(image.width(), x_span, view.x)
    rows, y_span = _in_view(image.height(), y_span, view.y)
    if not columns or not rows:
        return
    first, last = view.pixel(x_span[0], y_span[0]), view.pixel(x_span[1], y_span[1])
    part = image.copy(columns.start, rows.start, len(columns), len(rows))
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
    painter.translate(first)
    painter.scale(math.copysign(1, last.x() - first.x()), math.copysign(1, last.y() - first.y()))
    painter.drawImage(QRectF(0, 0, abs(last.x() - first.x()), abs(last.y() - first.y())), part)
    painter.restore()


def _in_view(count: int, span: Span, seen: Span) -> tuple[range, Span]:
    """The cells in view with one to spare, and their span. Qt misplaces an image far larger than the window."""
    size = (span[1] - span[0]) / count if count else 0
    if not size or math.isnan(size):
        return range(0), span
    low, high = sorted((end - span[0]) / size for end in seen)
    cells = range(max(math.floor(low) - 1, 0), min(math.ceil(high) + 1, count))
    return cells, (span[0] + cells.start * size, span[0] + cells.stop * size)
