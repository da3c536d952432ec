"""A small plot in one cell of a larger one."""

from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsItem

from desktop.plots.colours import stroke
from desktop.plots.layers.stage import PixelItem, Reaches, Stage
from desktop.plots.rulers import Ruler, Span, Viewport
from engine.core.charts import Axis, Panel

HALF = 0.48


def reach(layer: Panel) -> Reaches:
    return [], []


def draw(layer: Panel, stage: Stage) -> list[QGraphicsItem]:
    x, y = _window(layer, stage)

    def paint(painter: QPainter, view: Viewport) -> None:
        painter.setPen(stroke(stage.theme.line))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(QRectF(view.pixel(x[0], y[0]), view.pixel(x[1], y[1])).normalized())

    return [PixelItem(stage, paint)]


def read(layer: Panel, stage: Stage, pixel: QPointF) -> None:
    return None


def inner_stage(layer: Panel, stage: Stage) -> Stage:
    """Its rulers put the panel's own values in its cell, so that the layer in it is drawn like any other."""
    x, y = _window(layer, stage)
    inner_y = _ruler(layer.y, (y[1], y[0]) if stage.y.axis.reverse else y)
    return replace(stage, x=_ruler(layer.x, x), y=inner_y, window=(x, y))


def _window(layer: Panel, stage: Stage) -> tuple[Span, Span]:
    left, right = stage.x.place([layer.column - HALF, layer.column + HALF]).tolist()
    first, last = stage.y.place([layer.line - HALF, layer.line + HALF]).tolist()
    return (left, right), (first, last)


def _ruler(axis: Axis, places: Span) -> Ruler:
    whole = Ruler.covering(axis, [])
    unit = whole.unit / (places[1] - places[0])
    return Ruler(axis, whole.origin - places[0] * unit, unit)
