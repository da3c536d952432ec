"""One chart in a pyqtgraph scene. The window and the exporters both draw through it."""

import itertools
from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg
import shiboken6
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsItem, QGraphicsScene

from desktop.plots import linking
from desktop.plots.finish import Finish
from desktop.plots.frame import Frame
from desktop.plots.greyscale import dressed
from desktop.plots.layers import kind_of, parts_of, references
from desktop.plots.layers.stage import Stage
from desktop.plots.legend import LegendEntry, entries_of
from desktop.plots.lettering import Faces, Words, one_line
from desktop.plots.rulers import Ruler, Viewport, ViewRange
from desktop.services.theme import Theme
from engine.core.charts import Axis, Chart, Layer

BLANK = Chart("", Axis(kind="hidden"), Axis(kind="hidden"), ())
# How many first views the user may wander from the data.
FARTHEST = 25


class Figure(pg.GraphicsWidget):
    """Paints the frame itself, and holds the layers in a view box for each panel. These pan and zoom together.

    `stage` has the whole chart and the first `box`. Each of `stages` has one panel's layers.
    """

    def __init__(self, canvas: pg.GraphicsView, theme: Theme, finish: Finish | None = None) -> None:
        super().__init__()
        self._finish = finish
        self._arranging = True
        self._items: dict[tuple[Layer | None, pg.ViewBox], list[QGraphicsItem]] = {}
        self._highlights: list[tuple[pg.ViewBox, QGraphicsItem]] = []
        self._boxes: list[pg.ViewBox] = []
        self.stages: list[Stage] = []
        self._heights = itertools.count()
        self._entries: list[LegendEntry] = []
        # Some layers are as large as the view, whatever that is; an index would hold their old outlines.
        canvas.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        canvas.setCentralItem(self)
        self.box = self._new_box()
        self.geometryChanged.connect(self._arrange)
        self.stage = Stage(BLANK, theme, *_rulers(BLANK), self.box, finish)
        self.draw(BLANK, theme)

    def _new_box(self) -> pg.ViewBox:
        box = pg.ViewBox(enableMenu=False, defaultPadding=0)
        # Given its parent any earlier, a view box never learns of the scene, and never updates its transform.
        box.setParentItem(self)
        box.disableAutoRange()
        box.setLimits(xMin=-FARTHEST, xMax=FARTHEST, yMin=-FARTHEST, yMax=FARTHEST)
        box.sigRangeChanged.connect(self._follow)
        if self._boxes:
            box.sigRangeChangedManually.connect(self.box.sigRangeChangedManually)
        self._boxes.append(box)
        return box

    def clear(self) -> None:
        """Free the layers now. Left to the garbage collector, they would pile up while a slider is dragged."""
        self._remove([(box, item) for (_, box), items in self._items.items() for item in items] + self._highlights)
        self._items, self._highlights = {}, []
        self.stage.made.clear()

    def draw(self, chart: Chart, theme: Theme, view_range: ViewRange | None = None) -> None:
        self._arranging = True
        self.clear()
        chart, theme = dressed(chart, theme)
        self.stage = stage = Stage(chart, theme, *_rulers(chart), self.box, self._finish)
        stage.faces = Faces.of(family=stage.font)  # for panels, which copy the stage before it is arranged
        self._entries = entries_of(chart)
        self.stages = self._panel_stages(stage)
        for layer, own in self._parts():
            self._items.setdefault((layer, own.box), []).extend(self._add(own.box, kind_of(layer).draw(layer, own)))
        self._items |= {(None, own.box): self._add(own.box, references.draw(own)) for own in self.stages}
        self.select(chart.selection)
        for place, box in enumerate(self._boxes):
            box.setVisible(place < len(self.stages))
            box.invertX(chart.x.reverse)
            box.invertY(chart.y.reverse)
            box.setAspectLocked(chart.equal_axes)
            box.setLimits(minXRange=stage.x.narrowest, minYRange=stage.y.narrowest)
        self.look_at(view_range)

    def _panel_stages(self, whole: Stage) -> list[Stage]:
        chart, stages = whole.chart, []
        if chart.facets is None:
            return [whole]
        for panel in range(len(chart.facets.titles)):
            box = self._boxes[panel] if panel < len(self._boxes) else self._new_box()
            placed = itertools.zip_longest(chart.layers, chart.facets.panels, fillvalue=panel)
            layers: Any = tuple(layer for layer, place in placed if place == panel)
            stages.append(replace(whole, chart=replace(chart, layers=layers), box=box))
        return stages

    def _parts(self) -> list[tuple[Layer, Stage]]:
        return [part for stage in self.stages for part in parts_of(stage)]

    def stage_at(self, pixel: QPointF) -> Stage | None:
        return next((stage for stage in self.stages if stage.covers(pixel)), None)

    def select(self, selection: np.ndarray | None) -> None:
        """Highlights these rows, and fades the rest."""
        for stage in (self.stage, *self.stages):
            stage.chart = replace(stage.chart, selection=selection)
        self._remove(self._highlights)
        self._highlights = []
        for layer, own in self._parts():
            opacity, items = (1.0, []) if selection is None else linking.highlight(layer, own, selection)
            self._highlights += [(own.box, item) for item in self._add(own.box, items)]
            for item in self._items[layer, own.box]:
                item.setOpacity(opacity)

    def _add(self, box: pg.ViewBox, items: list[QGraphicsItem]) -> list[QGraphicsItem]:
        for item in items:
            item.setZValue(next(self._heights))
            box.addItem(item, ignoreBounds=True)
        return items

    def _remove(self, items: list[tuple[pg.ViewBox, QGraphicsItem]]) -> None:
        for box, item in items:
            box.removeItem(item)
            shiboken6.delete(item)

    def look_at(self, view_range: ViewRange | None) -> None:
        """Show that range of values, or with None the chart's first view."""
        spans = []
        for ruler, values in zip((self.stage.x, self.stage.y), view_range or (None, None), strict=True):
            low, high = ruler.place(values) if values else (np.nan, np.nan)
            spans.append((float(low), float(high)) if low < high else (0.0, ruler.length))
        # With equal axes the range depends on the plot's shape, and that on the ticks of the range.
        for _ in range(2 if self.stage.chart.equal_axes else 1):
            self._arranging = True
            self.box.setRange(xRange=spans[0], yRange=spans[1], padding=0)
            self._arranging = False
            self._follow(self.box)

    def view_range(self) -> ViewRange:
        view, x, y = self.viewport(), self.stage.x, self.stage.y
        return (x.value(view.x[0]), x.value(view.x[1])), (y.value(view.y[0]), y.value(view.y[1]))

    def viewport(self) -> Viewport:
        return self.stage.viewport()

    def words(self) -> list[Words]:
        return self._frame.words(self.viewport())

    def read_out(self, pixel: QPointF) -> str:
        """What is under the pointer: the nearest mark, or all that tie, or the whole of a shortened name."""
        if (stage := self.stage_at(pixel)) is None:
            return next((words.full for words in self.words() if words.full and words.covers(pixel)), "")
        hits = linking.hits(stage, pixel)
        lines = [line for hit in hits for line in (*hit.reading.lines, *linking.details(hit)) if line]
        return "\n".join(dict.fromkeys(map(one_line, lines)))

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._frame.paint(painter, self.viewport())

    def _follow(self, moved: pg.ViewBox, *_: object) -> None:
        if self._arranging:
            return
        self._arranging = True
        for box in (stage.box for stage in self.stages if stage.box is not moved):
            box.setRange(xRange=moved.viewRange()[0], yRange=moved.viewRange()[1], padding=0)
        self._arranging = False
        self._arrange()

    def _arrange(self, *_: object) -> None:
        if self._arranging:
            return
        self._arranging = True
        try:
            x, y = self.box.viewRange()
            whole = QRectF(0, 0, max(self.width(), 100), max(self.height(), 100))
            self._frame = Frame(self.stage, self._entries, whole, (tuple(x), tuple(y)))
            self.stage.faces = self._frame.faces
            for stage, area in zip(self.stages, self._frame.panels, strict=True):
                stage.faces = self._frame.faces
                stage.box.setGeometry(area)
        finally:
            self._arranging = False
        self.update()


def _rulers(chart: Chart) -> tuple[Ruler, Ruler]:
    reaches = [kind_of(layer).reach(layer) for layer in chart.layers]
    x = Ruler.covering(chart.x, [reach for across, _ in reaches for reach in across])
    y = Ruler.covering(chart.y, [reach for _, up in reaches for reach in up])
    if chart.equal_axes:
        unit = max(x.unit, y.unit)
        return x.with_unit(unit), y.with_unit(unit)
    return x, y
