"""A chart's keys: the legend of its groups, and the bar of its colour scale."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath

from desktop.plots.colours import STEPS, faded, image_of, ramp, scale_reading, steps_on, stroke
from desktop.plots.finish import CURVE_PIXELS
from desktop.plots.greyscale import corners_of, dashes_of, line_colour, paint_hatching, shape_of, shape_path
from desktop.plots.lettering import MIDDLE, Face, Faces, Words, fitted
from desktop.plots.ticks import ticks
from desktop.services.theme import Theme
from engine.core.charts import (
    NO_GROUP,
    Axis,
    Bars,
    Boxes,
    Branches,
    Chart,
    Colour,
    Layer,
    Line,
    Panel,
    Points,
    Scale,
    Surface,
)

Swatch = Literal["dot", "ring", "line", "dashes", "block", "pale block"]

COLUMN_GAP = 10
NARROWEST_COLUMN = 84
MOST_LISTED_ON_HOVER = 30
BAR_WIDTH = 12
GAP = 5
TALLEST = 560


@dataclass(frozen=True)
class LegendEntry:
    name: str
    colour: Colour
    swatch: Swatch


def entries_of(chart: Chart) -> list[LegendEntry]:
    """The groups, a gap if any point has one, then the named layers that do not merely repeat a group."""
    inner = [layer.layer for layer in chart.layers if isinstance(layer, Panel)]
    points = [layer for layer in (*chart.layers, *inner) if isinstance(layer, Points)]
    grouped = [layer.groups for layer in points if layer.groups is not None]
    swatches: dict[Colour, Swatch] = {
        layer.colour: _swatch(layer) for layer in reversed(chart.layers) if isinstance(layer, Points | Line | Bars)
    }
    regions = any(isinstance(layer, Surface | Branches) for layer in chart.layers)
    entries = [
        LegendEntry(name, index, "dot" if grouped else swatches.get(index, "block" if regions else "dot"))
        for index, name in enumerate(chart.groups)
    ]
    if any((groups == NO_GROUP).any() for groups in grouped) or any(
        layer.shades is not None and np.isnan(layer.shades).any() for layer in points
    ):
        entries.append(LegendEntry(chart.gap_name, NO_GROUP, "dot"))
    listed = {(entry.name, entry.colour) for entry in entries}
    for layer in chart.layers:
        plain_points = isinstance(layer, Points) and layer.groups is None and layer.shades is None
        if not isinstance(layer, Points | Line | Bars | Boxes) or (isinstance(layer, Points) and not plain_points):
            continue
        if layer.name and (layer.name, layer.colour) not in listed:
            listed.add((layer.name, layer.colour))
            entries.append(LegendEntry(layer.name, layer.colour, _swatch(layer)))
    return entries


def _swatch(layer: Layer) -> Swatch:
    if isinstance(layer, Boxes):
        return "pale block"
    if isinstance(layer, Line):
        return "dashes" if layer.dashed else "line"
    if isinstance(layer, Bars):
        return "pale block" if layer.translucent else "block"
    return "ring" if isinstance(layer, Points) and layer.rings else "dot"


class Legend:
    """Fitted into `most_width` by `most_height`. Entries for which there is no room are counted in a last line."""

    def __init__(
        self, entries: list[LegendEntry], heading: str, face: Face, most_width: float, most_height: float
    ) -> None:
        self._face, self._heading = face, heading
        self._bold = face.varied(bold=True)
        self._swatch_width = 26 if any(entry.swatch in ("line", "dashes") for entry in entries) else 12
        roomy = (len(entries) + 1) * (face.height + 4) <= most_height
        self._pitch = face.height + (4 if roomy else 0)
        self._head = self._pitch + 1 if heading else 0
        most_rows = max(int((most_height - self._head) / self._pitch), 1)
        widest = max((face.width(entry.name) for entry in entries[:200]), default=0)
        natural = self._swatch_width + 5 + widest + COLUMN_GAP
        most_columns = max(int((most_width + COLUMN_GAP) / min(natural, NARROWEST_COLUMN)), 1)
        columns = max(min(math.ceil(len(entries) / most_rows), most_columns), 1)
        shown = len(entries) if len(entries) <= columns * most_rows else columns * most_rows - 1
        self._shown, self._left_out = entries[:shown], entries[shown:]
        self._rows = max(math.ceil((shown + bool(self._left_out)) / columns), 1)
        if self._left_out:
            natural = max(natural, face.width(f"+{len(self._left_out):,} more") + COLUMN_GAP)
        self._column_width = min(natural, (most_width + COLUMN_GAP) / columns)
        self.complete = not self._left_out and self._column_width >= natural
        wanted = max(columns * self._column_width - COLUMN_GAP, min(self._bold.width(heading), most_width, 160))
        self.width = wanted if entries else 0.0
        self.height = self._head + self._rows * self._pitch if entries else 0.0

    def words(self, corner: QPointF) -> list[Words]:
        indent, room = self._swatch_width + 5, self._column_width - COLUMN_GAP
        cut = self._face.best_cut([entry.name for entry in self._shown], room - indent)
        found = [
            fitted(entry.name, room - indent, self._slot(corner, index) + QPointF(indent, 0), self._face, cut=cut)
            for index, entry in enumerate(self._shown)
        ]
        if self._left_out:
            names = [entry.name for entry in self._left_out[:MOST_LISTED_ON_HOVER]]
            full = "\n".join(names + (["…"] if len(names) < len(self._left_out) else []))
            at = self._slot(corner, len(self._shown))
            found.append(Words(f"+{len(self._left_out):,} more", at, self._face, full=full))
        if self._heading and self.width:
            found.append(fitted(self._heading, self.width, corner + QPointF(0, self._pitch / 2), self._bold))
        return found

    def paint_swatches(self, painter: QPainter, corner: QPointF, theme: Theme) -> None:
        for index, entry in enumerate(self._shown):
            middle = self._slot(corner, index) + QPointF(self._swatch_width / 2, 0)
            colour, path = theme.colour(entry.colour), QPainterPath()
            if entry.swatch in ("line", "dashes"):
                pen = stroke(line_colour(theme, entry.colour), CURVE_PIXELS)
                if dashes := dashes_of(theme, entry.colour, entry.swatch == "dashes"):
                    pen.setWidthF(CURVE_PIXELS * (0.75 if entry.swatch == "dashes" else 1))
                    pen.setDashPattern(dashes)
                path.moveTo(middle - QPointF(self._swatch_width / 2, 0))
                path.lineTo(middle + QPointF(self._swatch_width / 2, 0))
            elif entry.swatch in ("dot", "ring"):
                pen = stroke(theme.ink, 0.7) if theme.greyscale and entry.swatch == "dot" else stroke(colour, 1.2)
                path = shape_path(shape_of(theme, entry.colour), 8).translated(middle)
            else:
                pen, half = (stroke(theme.ink, 0.8), 6) if theme.greyscale else (stroke(colour), 5)
                path.addRect(QRectF(middle.x() - half, middle.y() - half, 2 * half, 2 * half))
            painter.setPen(pen)
            filled = entry.swatch in ("dot", "block", "pale block")
            painter.setBrush(
                faded(colour, 0.45 if entry.swatch == "pale block" else 1) if filled else Qt.BrushStyle.NoBrush
            )
            painter.drawPath(path)
            if entry.swatch in ("block", "pale block"):
                box = path.boundingRect()
                corners = corners_of(box.left(), box.right(), box.top(), box.bottom())
                paint_hatching(painter, *corners, box, theme, entry.colour, entry.swatch == "pale block")

    def _slot(self, corner: QPointF, index: int) -> QPointF:
        column, row = divmod(index, self._rows)
        return corner + QPointF(column * self._column_width, self._head + (row + 0.5) * self._pitch)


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
        pixels[::-1, 0, :3] = ramp(self._scale)
        painter.drawImage(QRectF(corner.x(), corner.y(), BAR_WIDTH, self.height), image_of(pixels))
