"""Small images or signals in rows, each with its words beneath. The rows are as long as suits the plot's shape."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QGraphicsItem

from desktop.plots.colours import STEPS, image_of, ramp, scale_reading, steps_on, stroke
from desktop.plots.greyscale import dashes_of
from desktop.plots.layers.stage import ON_BACKGROUND, PixelItem, Reaches, Readout, Stage
from desktop.plots.lettering import MIDDLE, Face, fitted
from desktop.plots.rulers import Reach, Viewport
from desktop.services.theme import Theme
from engine.core.charts import Gallery, Scale

GAP = 6
FILLED = 0.86
SIGNAL_SHAPE = 2.0
SMALLEST_WITH_WORDS = 24


@dataclass(frozen=True)
class Tiling:
    """Each picture's box. Its words have `room` across, and as many `lines` of them as fit."""

    boxes: list[QRectF]
    room: float
    lines: int


def tile(layer: Gallery, area: QRectF, face: Face, zoomed: QRectF | None = None) -> Tiling:
    """The rows are chosen for `area`, and stay the same when that is `zoomed` to another size."""
    count, height, width, _ = layer.values.shape
    shape = SIGNAL_SHAPE if layer.signals else width / height

    def picture_width(columns: int, lines: int, whole: QRectF) -> float:
        across = whole.width() / columns
        tallest = whole.height() / math.ceil(count / columns) - GAP - lines * face.height
        return max(min(across - GAP, across * FILLED, tallest * shape), 1)

    whole, wanted = zoomed or area, len(layer.patterns)
    columns = max(range(1, count + 1), key=lambda columns: picture_width(columns, wanted, area), default=1)
    if picture_width(columns, wanted, area) < SMALLEST_WITH_WORDS:
        columns = max(range(1, count + 1), key=lambda columns: picture_width(columns, 0, area), default=1)
    lines = next((n for n in range(wanted, 0, -1) if picture_width(columns, n, whole) >= SMALLEST_WITH_WORDS), 0)
    across, down = whole.width() / columns, whole.height() / math.ceil(count / columns)
    size = picture_width(columns, lines, whole)
    margin = (down - size / shape - lines * face.height) / 2
    corners = (
        (place % columns * across + (across - size) / 2, place // columns * down + margin) for place in range(count)
    )
    boxes = [
        QRectF(round(whole.left() + x), round(whole.top() + y), round(size), max(round(size / shape), 1))
        for x, y in corners
    ]
    return Tiling(boxes, across - 2, lines)


def images_of(layer: Gallery, scale: Scale | None) -> list[QImage]:
    """Gaps are left clear. Channels that are not red, green and blue are averaged."""
    if layer.signals:
        return []
    values = layer.values if layer.values.shape[-1] == 3 else layer.values.mean(axis=-1, keepdims=True)
    steps = np.minimum(steps_on(scale or Scale("", *layer.span), values), STEPS - 1)
    pixels = np.empty((*values.shape[:-1], 4), np.uint8)
    pixels[..., :3] = ramp(scale)[steps[..., 0]] if scale else steps
    pixels[..., 3] = 255 * ~np.isnan(values).any(axis=-1)
    return [image_of(each) for each in pixels]


def paint_gallery(
    painter: QPainter, layer: Gallery, images: list[QImage], tiling: Tiling, face: Face, theme: Theme, seen: QRectF
) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for place, box in enumerate(tiling.boxes):
        for line, text in enumerate(layer.texts[place][: tiling.lines]):
            at = QPointF(box.center().x(), box.bottom() + 2 + (line + 0.5) * face.height)
            fitted(layer.patterns[line].format(text), tiling.room, at, face, MIDDLE).paint(
                painter, theme.faint_ink if line == 2 else theme.ink
            )
        if not box.intersects(seen):
            continue
        if layer.signals:
            _paint_signal(painter, layer.values[place, 0], layer.span, box, theme)
        else:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, box.width() < images[place].width())
            painter.drawImage(box, images[place])
        painter.setPen(stroke(theme.line))
        painter.drawRect(box.adjusted(-0.5, -0.5, 0.5, 0.5))


def _paint_signal(painter: QPainter, signal: np.ndarray, span: tuple[float, float], box: QRectF, theme: Theme) -> None:
    steps, channels = signal.shape
    x = box.left() + (np.arange(steps) + 0.5) / steps * box.width()
    y = box.bottom() - (0.05 + 0.9 * (signal - span[0]) / (span[1] - span[0])) * box.height()
    for channel in range(channels):
        # Qt is slow to draw a long, jagged line that is wider than a pixel.
        pen = stroke(theme.colour(channel if channels > 1 else "accent"), 1.5 if steps < 200 else 1)
        pen.setDashPattern(dashes_of(theme, channel, dashed=False))
        painter.setPen(pen)
        painter.drawPath(pg.arrayToQPath(x, y[:, channel], connect="finite"))


def reach(layer: Gallery) -> Reaches:
    return [Reach([0, 1], flush=True)], [Reach([0, 1], flush=True)]


def _tiling(layer: Gallery, stage: Stage, view: Viewport) -> Tiling:
    return tile(layer, view.area, stage.faces.small, QRectF(view.pixel(0, 1), view.pixel(1, 0)))


def draw(layer: Gallery, stage: Stage) -> list[QGraphicsItem]:
    if not layer.values.size:
        return []
    if stage.theme.greyscale and not layer.signals:
        layer = replace(layer, values=layer.values.mean(axis=-1, keepdims=True))
    images = images_of(layer, stage.chart.scale)

    def paint(painter: QPainter, view: Viewport) -> None:
        paint_gallery(painter, layer, images, _tiling(layer, stage, view), stage.faces.small, stage.theme, view.area)

    return [PixelItem(stage, paint)]


def read(layer: Gallery, stage: Stage, pixel: QPointF) -> Readout | None:
    boxes = _tiling(layer, stage, stage.viewport()).boxes if layer.values.size else []
    for picture, texts, box in zip(layer.values, layer.texts, boxes, strict=False):
        if box.contains(pixel):
            height, width, _ = picture.shape
            x = min(int((pixel.x() - box.left()) / box.width() * width), width - 1)
            y = min(int((pixel.y() - box.top()) / box.height() * height), height - 1)
            where = f"step {x + 1:,}" if layer.signals else f"{x + 1:,} across, {y + 1:,} down"
            values = ", ".join(scale_reading(None, value) for value in picture[y, x])
            lines = [f"{heading}: {text}" for heading, text in zip(layer.headings, texts, strict=True)]
            return Readout(ON_BACKGROUND, [*lines, f"{layer.name} at {where}: {values}"])
    return None
