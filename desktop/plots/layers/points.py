"""Points: markers while few enough are in view, otherwise an image of their density."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter, QPainterPath
from PySide6.QtWidgets import QGraphicsItem

from desktop.plots.colours import STEPS, UNIT_SCALE, class_palette, image_of, ramp, rgb, scale_reading, steps_on, stroke
from desktop.plots.greyscale import line_colour
from desktop.plots.layers.markers import Marker, paint_markers, shaped
from desktop.plots.layers.stage import HOVER_REACH, PixelItem, Reaches, Readout, Stage, paint_grid
from desktop.plots.rulers import Reach, Ruler, Span, Viewport
from engine.api.pictures import Cloud, Colouring, Raster, enclosed
from engine.core.charts import NO_GROUP, Boxes, Points, Surface

MOST_MARKERS = 20_000
MOST_MARKERS_IN_A_PANEL = 4_000
MOST_OUTLINED = 1_000
MOST_CELLS = 250_000
USUAL_AREA = 700 * 420
RING_CLEARANCE = 4.5
CAP = 5
SMALLEST_SIZED, LARGEST_SIZED = 3, 22


def reach(layer: Points) -> Reaches:
    x, y = layer.drawn_at or (layer.x, layer.y)
    heights = [Reach(values) for values in (y, layer.low, layer.high) if values is not None]
    return ([], []) if layer.latent else ([Reach(x)], heights)


def draw(layer: Points, stage: Stage) -> list[QGraphicsItem]:
    return [] if layer.latent else [*_whiskers(layer, stage), _item(layer, stage, _cloud(layer, stage))]


def _whiskers(layer: Points, stage: Stage) -> list[QGraphicsItem]:
    if layer.low is None or layer.high is None:
        return []
    x, low, high = stage.x.place(layer.x), stage.y.place(layer.low), stage.y.place(layer.high)
    drawn = np.isfinite(x + low + high)

    def paint(painter: QPainter, view: Viewport) -> None:
        path = QPainterPath()
        for at, bottom, top in zip(view.across(x[drawn]), view.down(low[drawn]), view.down(high[drawn]), strict=True):
            for start, end in (((at, bottom), (at, top)), *(((at - CAP, y), (at + CAP, y)) for y in (bottom, top))):
                path.moveTo(*start)
                path.lineTo(*end)
        painter.strokePath(path, stroke(line_colour(stage.theme, layer.colour), 1.5))

    return [PixelItem(stage, paint)]


def highlight(layer: Points, stage: Stage, selection: np.ndarray) -> list[QGraphicsItem]:
    """The points of the selected rows, to be drawn over the faded rest."""
    return [_item(layer, stage, _selected(layer, stage, selection), selected=True)]


def dots(layer: Points, stage: Stage) -> list[QGraphicsItem]:
    """Points that are no layer of the chart, but highlight another's marks."""
    cloud = Cloud(stage.x.place(layer.x), stage.y.place(layer.y), _colouring(layer, stage))
    return [_item(layer, stage, cloud, selected=True)]


def within(layer: Points, stage: Stage, outline: np.ndarray) -> np.ndarray:
    cloud = _cloud(layer, stage)
    (left, low), (right, high) = outline.min(axis=0), outline.max(axis=0)
    if set(map(tuple, outline.tolist())) == {(left, low), (left, high), (right, low), (right, high)}:
        return cloud.within((left, right), (low, high))
    return enclosed(cloud.x, cloud.y, outline)


def _item(layer: Points, stage: Stage, cloud: Cloud, selected: bool = False) -> QGraphicsItem:
    # A lasso repaints the view at each move of the mouse, with the points where they were.
    @lru_cache(maxsize=1)
    def contents(x: Span, y: Span, width: float, height: float) -> np.ndarray | Raster:
        x_spare, y_spare = HOVER_REACH * (x[1] - x[0]) / width, HOVER_REACH * (y[1] - y[0]) / height
        most = MOST_MARKERS_IN_A_PANEL if _is_small(layer, stage) else MOST_MARKERS
        seen = cloud.within((x[0] - x_spare, x[1] + x_spare), (y[0] - y_spare, y[1] + y_spare), most)
        if len(seen) <= most:
            return cloud.stacked(seen)
        cell = max(1, math.sqrt(width * height / MOST_CELLS / (4 if stage.for_export else 1)))
        return cloud.raster(x, y, math.ceil(width / cell), math.ceil(height / cell), dot=3)

    def paint(painter: QPainter, whole: Viewport) -> None:
        if (view := whole.part(stage.window) if stage.window else whole) is None:
            return
        shown = contents(view.x, view.y, view.area.width(), view.area.height())
        if isinstance(shown, Raster):
            # A solid image of rings would hide the very points that they mark out.
            painter.setOpacity(painter.opacity() * (0.35 if layer.rings else 1))
            paint_grid(painter, view, image_of(shown.pixels), shown.x_span, shown.y_span, smooth=False)
            return
        x, y = view.across(cloud.x[shown]), view.down(cloud.y[shown])
        marker = shaped(_marker(layer, stage, view, len(shown)), stage.theme, layer, len(cloud.colouring.palette))
        if selected and len(shown) <= MOST_OUTLINED:
            marker = replace(marker, opacity=1.0, outline=stage.theme.ink)
        if not layer.rings and any(isinstance(other, Surface) and other.groups is None for other in stage.chart.layers):
            # A scale runs from dark to light, so no single outline shows on all of it.
            marker = replace(marker, outline="black")
            halo = Marker(marker.diameter + 2.5, 0.75)
            paint_markers(painter, x, y, np.zeros(len(shown), np.intp), rgb("white")[None], halo)
        for some, sized in _by_size(layer, shown, marker):
            paint_markers(painter, x[some], y[some], cloud.colouring.codes[shown[some]], cloud.colouring.palette, sized)

    return PixelItem(stage, paint)


def _is_small(layer: Points, stage: Stage) -> bool:
    return bool(stage.window or (stage.chart.facets and layer.sizes is None))


def _by_size(layer: Points, shown: np.ndarray, marker: Marker) -> list[tuple[np.ndarray | slice, Marker]]:
    """The largest first, so that none hides a smaller."""
    if layer.sizes is None:
        return [(slice(None), marker)]
    diameters = np.maximum(np.round(LARGEST_SIZED * np.sqrt(layer.sizes[shown].clip(0, 1))), SMALLEST_SIZED)
    faint = replace(marker, opacity=min(marker.opacity, 0.6))
    return [(diameters == each, replace(faint, diameter=each)) for each in np.unique(diameters)[::-1].tolist()]


def read(layer: Points, stage: Stage, pixel: QPointF) -> Readout | None:
    if not layer.latent:
        cloud = _cloud(layer, stage)
    elif stage.chart.selection is not None:
        cloud = _selected(layer, stage, stage.chart.selection)
    else:
        return None
    view = stage.viewport()
    found = cloud.nearest(*view.place(pixel), HOVER_REACH / abs(view.x_scale), HOVER_REACH / abs(view.y_scale))
    if found is None:
        return None
    index, distance = found
    lines = [f"Row {int(layer.rows[index]) + 1:,}" if layer.rows is not None else ""]
    lines += [stage.x.describe(layer.x[index]), stage.y.describe(layer.y[index])]
    if layer.low is not None and layer.high is not None and np.isfinite(layer.low[index]):
        lines.append(f"Whiskers: {stage.y.reading(layer.low[index], 4)} to {stage.y.reading(layer.high[index], 4)}")
    if layer.groups is not None:
        lines.append(stage.group_line(int(layer.groups[index])))
    elif layer.shades is not None:
        scale = stage.chart.scale or UNIT_SCALE
        lines.append(f"{scale.label or 'Colour'}: {scale_reading(scale, layer.shades[index])}")
    return Readout(distance * HOVER_REACH, [*lines, stage.series_name(layer.name, layer.colour)], index)


def _cloud(layer: Points, stage: Stage) -> Cloud:
    """Each part is worked out once: the panels of a matrix have their colours and their axes in common."""

    def placed(ruler: Ruler, values: np.ndarray) -> np.ndarray:
        return stage.once((id(values), ruler), lambda: ruler.place(values))

    x, y = layer.drawn_at or (layer.x, layer.y)
    look = id(layer.groups), id(layer.shades), layer.colour, len(x)
    return Cloud(placed(stage.x, x), placed(stage.y, y), stage.once(look, lambda: _colouring(layer, stage)))


def _selected(layer: Points, stage: Stage, selection: np.ndarray) -> Cloud:
    return replace(_cloud(layer, stage), shown=selection[layer.rows])


def _colouring(layer: Points, stage: Stage) -> Colouring:
    if layer.groups is not None:
        codes = layer.groups.astype(np.int32)
        palette = class_palette(stage.theme, int(codes.max(initial=0)) + 1)
        codes[codes < 0] = len(palette) - 1
        return Colouring(codes, palette)
    if layer.shades is not None:
        scale = stage.chart.scale or UNIT_SCALE
        palette = np.vstack([ramp(scale), rgb(stage.theme.colour(NO_GROUP))])
        return Colouring(steps_on(scale, layer.shades), palette, STEPS)
    return Colouring(np.zeros(len(layer.x), np.int32), rgb(stage.theme.colour(layer.colour))[None])


def _marker(layer: Points, stage: Stage, view: Viewport, count: int) -> Marker:
    """Smaller and fainter the more there are to the pixel."""
    room = min(max(view.area.width() * view.area.height() / USUAL_AREA, 0.3), 3)
    crowding = math.log10(max(count, 1) / room)
    diameter = round(2 * np.interp(crowding, (1.5, 2.5, 3.3, 4.3), (8.5, 7, 5, 3))) / 2
    opacity = round(float(np.interp(crowding, (2, 3, 4.3), (0.9, 0.75, 0.45))), 1)
    if ((stage.window or stage.chart.facets) and layer.members is None) or any(
        isinstance(other, Boxes) for other in stage.chart.layers
    ):
        diameter = max(diameter - 2, 3)
    if layer.rings:
        return Marker(diameter + RING_CLEARANCE, opacity, hollow=True)
    if any(isinstance(other, Surface) for other in stage.chart.layers):
        return Marker(max(diameter, 4), outline=stage.theme.ink)
    if layer.shades is not None and crowding < 3.6:
        # One end of every scale is close to the paper's colour.
        return Marker(diameter, max(opacity, 0.9), stage.theme.neutral)
    return Marker(diameter, opacity, stage.theme.paper if crowding < 3 else None)
