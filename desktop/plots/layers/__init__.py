"""A module for each kind of layer: how far it reaches, how it is drawn, and what it says under the pointer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QGraphicsItem

from desktop.plots.layers import bars, boxes, branches, cells, gallery, labels, line, panel, points, surface
from desktop.plots.layers.stage import Reaches, Readout, Stage
from engine.core.charts import Bars, Boxes, Branches, Cells, Gallery, Labels, Layer, Line, Panel, Points, Surface


@dataclass(frozen=True)
class Kind:
    reach: Callable[[Any], Reaches]
    draw: Callable[[Any, Stage], list[QGraphicsItem]]
    read: Callable[[Any, Stage, QPointF], Readout | None]


KINDS = {
    Points: Kind(points.reach, points.draw, points.read),
    Line: Kind(line.reach, line.draw, line.read),
    Bars: Kind(bars.reach, bars.draw, bars.read),
    Boxes: Kind(boxes.reach, boxes.draw, boxes.read),
    Panel: Kind(panel.reach, panel.draw, panel.read),
    Surface: Kind(surface.reach, surface.draw, surface.read),
    Cells: Kind(cells.reach, cells.draw, cells.read),
    Labels: Kind(labels.reach, labels.draw, labels.read),
    Gallery: Kind(gallery.reach, gallery.draw, gallery.read),
    Branches: Kind(branches.reach, branches.draw, branches.read),
}


def kind_of(layer: Layer) -> Kind:
    return KINDS[type(layer)]


def parts_of(stage: Stage) -> list[tuple[Layer, Stage]]:
    """Every layer, those in panels too, with the stage on which it stands; the hindmost first."""
    layers = sorted(stage.chart.layers, key=lambda layer: not isinstance(layer, Surface))
    inner = [(layer.layer, panel.inner_stage(layer, stage)) for layer in layers if isinstance(layer, Panel)]
    return [*((layer, stage) for layer in layers), *inner]
