"""One chart in a pyqtgraph scene. The window and the exporters both draw through it."""

import itertools
from dataclasses import replace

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
    """Paints the frame itself, and holds the layers in a view box that pans and zooms."""

    def __init__(self, canvas: pg.GraphicsView, theme: Theme, finish: Finish | None = None) -> None:
        super().__init__()
        self._finish = finish
        self._arranging = True
        self._items: dict[Layer, list[QGraphicsItem]] = {}
        self._highlights: list[QGraphicsItem] = []
        self._references: list[QGraphicsItem] = []
        self._heights = itertools.count()
        self._entries: list[LegendEntry] = []
        # Some layers are as large as the view, whatever that is; an index would hold their old outlines.
        canvas.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        canvas.setCentralItem(self)
        self.box = pg.ViewBox(enableMenu=False, defaultPadding=0)
        # Given its parent any earlier, a view box never learns of the scene, and never updates its transform.
        self.box.setParentItem(self)
        self.box.disableAutoRange()
        self.box.setLimits(xMin=-FARTHEST, xMax=FARTHEST, yMin=-FARTHEST, yMax=FARTHEST)
        self.box.sigRangeChanged.connect(self._arrange)
        self.geometryChanged.connect(self._arrange)
        self.stage = Stage(BLANK, theme, *_rulers(BLANK), self.box, finish)
        self.draw(BLANK, theme)

    def clear(self) -> None:
        """Free the layers now. Left to the garbage collector, they would pile up while a slider is dragged."""
        for items in (*self._items.values(), self._highlights, self._references):
            self._remove(items)
        self._items = {}
        self.stage.made.clear()

    def draw(self, chart: Chart, theme: Theme, view_range: ViewRange | None = None) -> None:
        self._arranging = True
        self.clear()
        chart, theme = dressed(chart, theme)
        self.stage = stage = Stage(chart, theme, *_rulers(chart), self.box, self._finish)
        stage.faces = Faces.of(family=stage.font)  # for panels, which copy the stage before it is arranged
        self._entries = entries_of(chart)
        for layer, own in parts_of(stage):
            self._items.setdefault(layer, []).extend(self._add(kind_of(layer).draw(layer, own)))
        self._references = self._add(references.draw(stage, parts_of(stage)))
        self.select(chart.selection)
        self.box.invertX(chart.x.reverse)
        self.box.invertY(chart.y.reverse)
        self.box.setAspectLocked(chart.equal_axes)
        self.box.setLimits(minXRange=stage.x.narrowest, minYRange=stage.y.narrowest)
        self.look_at(view_range)

    def select(self, selection: np.ndarray | None) -> None:
        """Highlights these rows, and fades the rest."""
        self.stage.chart = replace(self.stage.chart, selection=selection)
        self._remove(self._highlights)
        for layer, own in parts_of(self.stage):
            opacity, items = (1.0, []) if selection is None else linking.highlight(layer, own, selection)
            self._highlights += self._add(items)
            for item in self._items[layer]:
                item.setOpacity(opacity)

    def _add(self, items: list[QGraphicsItem]) -> list[QGraphicsItem]:
        for item in items:
            item.setZValue(next(self._heights))
            self.box.addItem(item, ignoreBounds=True)
        return items

    def _remove(self, items: list[QGraphicsItem]) -> None:
        for item in items:
            self.box.removeItem(item)
            shiboken6.delete(item)
        items.clear()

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
            self._arrange()

    def view_range(self) -> ViewRange:
        view, x, y = self.viewport(), self.stage.x, self.stage.y
        return (x.value(view.x[0]), x.value(view.x[1])), (y.value(view.y[0]), y.value(view.y[1]))

    def viewport(self) -> Viewport:
        return self.stage.viewport()

    def words(self) -> list[Words]:
        return self._frame.words(self.viewport())

    def read_out(self, pixel: QPointF) -> str:
        """What is under the pointer: the nearest mark, or all that tie, or the whole of a shortened name."""
        view = self.viewport()
        if not view.area.contains(pixel):
            return next((words.full for words in self.words() if words.full and words.covers(pixel)), "")
        hits = linking.hits(self.stage, pixel)
        lines = [line for hit in hits for line in (*hit.reading.lines, *linking.details(hit)) if line]
        return "\n".join(dict.fromkeys(map(one_line, lines)))

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._frame.paint(painter, self.viewport())

    def _arrange(self, *_: object) -> None:
        if self._arranging:
            return
        self._arranging = True
        try:
            x, y = self.box.viewRange()
            whole = QRectF(0, 0, max(self.width(), 100), max(self.height(), 100))
            self._frame = Frame(self.stage, self._entries, whole, (tuple(x), tuple(y)))
            self.stage.faces = self._frame.faces
            self.box.setGeometry(self._frame.area)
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
