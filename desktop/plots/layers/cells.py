"""A matrix of coloured cells, with their numbers where those fit."""

import itertools

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QGraphicsItem

from desktop.plots.colours import STEPS, UNIT_SCALE, faded, image_of, ramp, rgb, scale_reading, steps_on, stroke
from desktop.plots.layers.stage import ON_BACKGROUND, PixelItem, Reaches, Readout, Stage, paint_grid
from desktop.plots.lettering import MIDDLE, Face, Words
from desktop.plots.rulers import Reach, Viewport
from engine.api.pictures import enclosed
from engine.core.charts import Cells

MOST_SHAPES = 2_500
SMALLEST_TEXT = 8
VEIL = 0.7
SMALLEST_FRAMED = 16
OUTLINE_SAMPLES = 4_000
LUMINANCE = np.array([0.2126, 0.7152, 0.0722])


def reach(layer: Cells) -> Reaches:
    rows, columns = layer.values.shape
    return [Reach([-0.5, columns - 0.5], flush=True)], [Reach([-0.5, rows - 0.5], flush=True)]


def draw(layer: Cells, stage: Stage) -> list[QGraphicsItem]:
    return [_matrix(layer, stage, _colours(layer, stage))] if layer.values.size else []


def _matrix(layer: Cells, stage: Stage, colours: np.ndarray) -> QGraphicsItem:
    drawn = ~np.isnan(layer.values)
    image = image_of(np.dstack([colours, 255 * drawn]))
    x_edges = stage.x.place(np.arange(layer.values.shape[1] + 1) - 0.5)
    y_edges = stage.y.place(np.arange(layer.values.shape[0] + 1) - 0.5)

    def paint(painter: QPainter, view: Viewport) -> None:
        columns = np.flatnonzero((x_edges[1:] > view.x[0]) & (x_edges[:-1] < view.x[1]))
        rows = np.flatnonzero((y_edges[1:] > view.y[0]) & (y_edges[:-1] < view.y[1]))
        if len(columns) * len(rows) > MOST_SHAPES:
            paint_grid(painter, view, image, (x_edges[0], x_edges[-1]), (y_edges[0], y_edges[-1]), smooth=False)
            return
        x, y = np.rint(view.across(x_edges)), np.rint(view.down(y_edges))
        size = min(abs(x[1] - x[0]), abs(y[1] - y[0]))
        gap = 1 if size >= 12 else 0
        boxes = {
            (j, i): QRectF(QPointF(x[i], y[j]), QPointF(x[i + 1], y[j + 1])).normalized().adjusted(gap, 0, 0, -gap)
            for j, i in itertools.product(rows, columns)
            if drawn[j, i]
        }
        painter.setPen(Qt.PenStyle.NoPen)
        for cell, box in boxes.items():
            painter.setBrush(QColor(*colours[cell].tolist()))
            painter.drawRect(box)
        texts = {cell: _printed(layer, layer.values[cell]) for cell in boxes} if size > SMALLEST_TEXT else {}
        face = _fitting_face(max(texts.values(), key=len, default=""), abs(x[1] - x[0]), abs(y[1] - y[0]), stage)
        if face:
            light = (colours / 255) ** 2.2 @ LUMINANCE > 0.2
            for cell, text in texts.items():
                Words(text, boxes[cell].center(), face, MIDDLE).paint(painter, "black" if light[cell] else "white")

    return PixelItem(stage, paint)


def read(layer: Cells, stage: Stage, pixel: QPointF) -> Readout | None:
    x, y = stage.viewport().place(pixel)
    row, column = round(stage.y.value(y)), round(stage.x.value(x))
    rows, columns = layer.values.shape
    if not (0 <= row < rows and 0 <= column < columns) or np.isnan(value := layer.values[row, column]):
        return None
    lines = [stage.y.describe(row), stage.x.describe(column), f"{layer.name}: {_printed(layer, value)}"]
    if layer.shades is not None and (scale := stage.chart.scale) and scale.label != layer.name:
        lines.append(f"{scale.label}: {scale_reading(scale, layer.shades[row, column])}")
    return Readout(ON_BACKGROUND, lines, row * columns + column)


def within(layer: Cells, stage: Stage, outline: np.ndarray) -> np.ndarray:
    """The cells that the outline goes round or through."""
    rows, columns = layer.values.shape
    j, i = np.indices((rows, columns)).reshape(2, -1)
    closed = np.vstack([outline, outline[:1]])
    along = np.linspace(0, len(outline), OUTLINE_SAMPLES)
    x, y = (np.interp(along, np.arange(len(closed)), side) for side in closed.T)
    column, row = np.rint(x * stage.x.unit + stage.x.origin), np.rint(y * stage.y.unit + stage.y.origin)
    crossed = (row * columns + column)[(row >= 0) & (row < rows) & (column >= 0) & (column < columns)]
    return np.union1d(enclosed(stage.x.place(i), stage.y.place(j), outline), crossed.astype(np.intp))


def highlight(layer: Cells, stage: Stage, shares: np.ndarray) -> list[QGraphicsItem]:
    """The whole matrix again. Cells without a selected row fade; the others get a frame, and a bar for their share."""
    rows, columns = layer.values.shape
    shares = shares.reshape(rows, columns)
    veil = VEIL * (shares == 0)[..., None]
    colours = (_colours(layer, stage) * (1 - veil) + rgb(stage.theme.stripe) * veil).round().astype(np.uint8)
    x_edges = stage.x.place(np.arange(columns + 1) - 0.5)
    y_edges = stage.y.place(np.arange(rows + 1) - 0.5)

    def paint(painter: QPainter, view: Viewport) -> None:
        x, y = np.rint(view.across(x_edges)), np.rint(view.down(y_edges))
        if min(abs(x[1] - x[0]), abs(y[1] - y[0])) < SMALLEST_FRAMED:
            return
        for j, i in np.argwhere(shares):
            box = QRectF(QPointF(x[i], y[j]), QPointF(x[i + 1], y[j + 1])).normalized().adjusted(2, 1, -1, -2)
            painter.setPen(stroke(stage.theme.ink, 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(box)
            depth = min(box.height() / 6, 7)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(faded(stage.theme.ink, 1))
            painter.drawRect(QRectF(box.left(), box.bottom() - depth, max(box.width() * shares[j, i], 3), depth))

    return [_matrix(layer, stage, colours), PixelItem(stage, paint)]


def _printed(layer: Cells, value: float) -> str:
    """A value that rounds to nothing has no sign."""
    text, zero = layer.pattern.format(value), layer.pattern.format(0)
    return zero if text == f"-{zero}" else text


def _colours(layer: Cells, stage: Stage) -> np.ndarray:
    """Without a scale there is no colour bar to consult, so more is simply a stronger accent."""
    scale, paper = stage.chart.scale, rgb(stage.theme.stripe)
    palette = ramp(scale) if scale else np.linspace(paper, rgb(stage.theme.colour("accent")), STEPS).round()
    steps = steps_on(scale or UNIT_SCALE, layer.values if layer.shades is None else layer.shades)
    return np.vstack([palette, paper]).astype(np.uint8)[steps]


def _fitting_face(longest: str, width: float, height: float, stage: Stage) -> Face | None:
    for pixels in range(stage.faces.label.font.pixelSize() + 1, SMALLEST_TEXT - 1, -1):
        face = stage.faces.label.varied(pixels)
        if face.width(longest) + 4 <= width and pixels + 2 <= height:
            return face
    return None
