"""A grid of values or classes behind the other layers."""

import math

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsItem

from desktop.plots.colours import STEPS, UNIT_SCALE, class_palette, image_of, ramp, rgb, scale_reading, steps_on
from desktop.plots.layers.stage import ON_BACKGROUND, PixelItem, Reaches, Readout, Stage, paint_grid
from desktop.plots.rulers import Reach, Ruler, Span, Viewport
from engine.core import wording
from engine.core.charts import Surface

FAINTEST_TINT, STRONGEST_TINT = 0.1, 0.45
# The cells of a coarser grid are results in their own right, and stay square.
COARSEST_SMOOTHED = 40
LOG_SAMPLES = 1024


def reach(layer: Surface) -> Reaches:
    return [Reach(layer.x_span, flush=True)], [Reach(layer.y_span, flush=True)]


def draw(layer: Surface, stage: Stage) -> list[QGraphicsItem]:
    if not layer.values.size:
        return []
    pixels = np.empty((*layer.values.shape, 4), np.uint8)
    drawn = ~np.isnan(layer.values)
    if layer.groups is None:
        scale = stage.chart.scale or UNIT_SCALE
        pixels[..., :3] = ramp(scale)[np.minimum(steps_on(scale, layer.values), STEPS - 1)]
    else:
        count = max(len(stage.chart.groups), int(layer.groups.max()) + 1, 2)
        # The likeliest of n classes has at least 1/n.
        certainty = np.clip((np.nan_to_num(layer.values) - 1 / count) / (1 - 1 / count), 0, 1)
        tint = (FAINTEST_TINT + (STRONGEST_TINT - FAINTEST_TINT) * certainty)[..., None]
        if stage.theme.greyscale:  # lightness cannot tell both the class and how certain it is
            tint = np.full_like(tint, STRONGEST_TINT)
        pixels[..., :3] = class_palette(stage.theme, count)[layer.groups] * tint + rgb(stage.theme.paper) * (1 - tint)
        if stage.theme.greyscale:
            across, up = (np.diff(layer.groups, axis=at, prepend=layer.groups.take([0], at)) != 0 for at in (1, 0))
            pixels[across | up, :3] = rgb(stage.theme.accent)
    pixels[..., 3] = 255 * drawn
    columns, x_span = _samples(stage.x, layer.x_span, pixels.shape[1], layer.even_as_drawn)
    rows, y_span = _samples(stage.y, layer.y_span, pixels.shape[0], layer.even_as_drawn)
    image, smooth = image_of(pixels[rows][:, columns]), min(layer.values.shape) >= COARSEST_SMOOTHED

    def paint(painter: QPainter, view: Viewport) -> None:
        paint_grid(painter, view, image, x_span, y_span, smooth)

    return [PixelItem(stage, paint)]


def read(layer: Surface, stage: Stage, pixel: QPointF) -> Readout | None:
    across, up = stage.viewport().place(pixel)
    x, y = stage.x.value(across), stage.y.value(up)
    rows, columns = layer.values.shape
    if layer.even_as_drawn:
        row = _cell(up, _places(stage.y, layer.y_span), rows)
        column = _cell(across, _places(stage.x, layer.x_span), columns)
    else:
        row, column = _cell(y, layer.y_span, rows), _cell(x, layer.x_span, columns)
    if not (0 <= row < rows and 0 <= column < columns) or np.isnan(value := layer.values[row, column]):
        return None
    if layer.groups is None:
        lines = [f"{layer.name}: {scale_reading(stage.chart.scale, value)}"]
    else:
        lines = [stage.group_line(int(layer.groups[row, column])), f"{layer.name}: {wording.percent(value)}"]
    return Readout(ON_BACKGROUND, [*lines, stage.x.describe(x, 4), stage.y.describe(y, 4)])


def _cell(value: float, span: Span, count: int) -> int:
    return math.floor((value - span[0]) / (span[1] - span[0]) * count) if abs(span[1] - span[0]) > 0 else -1


def _places(ruler: Ruler, span: Span) -> Span:
    first, last = map(float, ruler.place(span))
    return first, last


def _samples(ruler: Ruler, span: Span, count: int, even: bool) -> tuple[np.ndarray, Span]:
    """The cell to show at each of a row of evenly spaced places, and their span. Equal cells are uneven in logs."""
    first, last = _places(ruler, span)
    if even or not ruler.axis.log or not first < last:
        return np.arange(count), (first, last)
    places = first + (np.arange(LOG_SAMPLES) + 0.5) / LOG_SAMPLES * (last - first)
    return np.array([_cell(ruler.value(place), span, count) for place in places]), (first, last)
