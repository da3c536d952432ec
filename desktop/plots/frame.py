"""Everything around the data: title, axes, grid, legend and colour bar, and the room that is left for the plot."""

import math
from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath

from desktop.plots.at_risk import AtRisk
from desktop.plots.axes import TICK_LENGTH, BottomAxis, LeftAxis
from desktop.plots.colours import faded, stroke
from desktop.plots.layers.stage import Stage
from desktop.plots.legend import ColourBar, Legend, LegendEntry
from desktop.plots.lettering import Faces, Words, fitted
from desktop.plots.rulers import Viewport, ViewRange
from engine.core.charts import Cells, Surface

MARGIN = 8
KEY_GAP = 14
SMALLEST_PLOT = 20
PANEL_GAP = 14
# Panels are arranged to come near this shape.
PANEL_SHAPE = 1.4
# An export as narrow as a journal's column has no room beside the plot, so a short legend goes above it.
NARROW, MOST_LINES_ABOVE = 500, 3


class Frame:
    """The arrangement for one size of figure and one view. `area` holds the `panels`, or is the only one."""

    def __init__(self, stage: Stage, entries: list[LegendEntry], figure: QRectF, places: ViewRange) -> None:
        chart = stage.chart
        self._stage = stage
        faces = Faces.of(family=stage.font) if stage.finish else Faces.suiting(figure.width(), figure.height())
        self.faces = faces
        self._title = faces.title.wrapped(chart.title, figure.width() - 2 * MARGIN)
        self._title_height = len(self._title) * faces.title.height
        top = MARGIN + self._title_height + 6
        above = _legend_above(stage, entries, faces, figure)
        self._legend_top = top if above else None
        top += above.height + 4 if above else 0
        self._at_risk = at_risk = AtRisk(chart, faces.small, figure)
        usual_height = max(figure.height() - top - 3 * faces.label.height - at_risk.height, SMALLEST_PLOT)

        legend_height = usual_height * 0.4 if chart.scale else figure.height() - top - MARGIN - faces.label.height * 2
        heading = chart.groups_label if entries else ""
        self._legend = above or Legend(entries, heading, faces.small, min(figure.width() * 0.32, 440), legend_height)
        self._above_bar = self._legend.height + KEY_GAP if entries else 0
        self._bar = ColourBar(chart.scale, faces, usual_height - self._above_bar) if chart.scale else None
        key_width = 0 if above else max(self._legend.width, self._bar.width if self._bar else 0)
        right = figure.width() - MARGIN - max(key_width + KEY_GAP if key_width else 10, at_risk.widest / 2)

        # Each axis takes room from the other's length, so the second round settles what the first one guessed.
        self.area = QRectF(0, top, right, usual_height)
        self._titles = chart.facets.titles if chart.facets else ()
        count = len(self._titles) or 1
        self._columns = max(
            range(1, count + 1),
            key=lambda each: min(right / each / PANEL_SHAPE, usual_height / math.ceil(count / each)),
        )
        self._lines, self._heading = math.ceil(count / self._columns), (faces.small.height + 6) * bool(self._titles)
        for _ in range(2):
            self._left = LeftAxis(stage.y, places[1], self._panel(0).height(), faces, figure, self._lines)
            left = round(MARGIN + max(self._left.thickness, at_risk.indent))
            free_width = max(round(right - left), SMALLEST_PLOT)
            width = min(free_width, self.area.width()) if self._keeps_shape else free_width
            self._bottom = BottomAxis(stage.x, places[0], self._panel_width(width), faces, figure, at_risk.widest)
            height = max(round(figure.height() - MARGIN - self._bottom.thickness - at_risk.height - top), SMALLEST_PLOT)
            self.area = self._shaped(QRectF(left, round(top), free_width, height))
        if chart.scale:
            self._bar = ColourBar(chart.scale, faces, max(self.area.height() - self._above_bar, SMALLEST_PLOT))
        self._figure = figure
        self.panels = [self._panel(place) for place in range(count)]
        self._painted: tuple[ViewRange, list[tuple[QPainterPath, QPainterPath]], list[Words]] | None = None

    def _panel_width(self, whole: float) -> float:
        return max((whole + PANEL_GAP) / self._columns - PANEL_GAP, 1)

    def _panel(self, place: int) -> QRectF:
        """They fill the lines from the last, so that the bottom axis runs under a whole line."""
        if not self._titles:
            return self.area
        short = -len(self._titles) % self._columns
        line, column = divmod(place + short * (place >= self._columns - short), self._columns)
        width, pitch = self._panel_width(self.area.width()), self.area.height() / self._lines
        left, top = self.area.left() + column * (width + PANEL_GAP), self.area.top() + line * pitch + self._heading
        return QRectF(round(left), round(top), round(width), max(round(pitch - self._heading), 1))

    @property
    def _keeps_shape(self) -> bool:
        """With equal axes the view widens to fill the pane, unless that would only show what lies out of bounds."""
        chart = self._stage.chart
        bounded = (chart.x.span and chart.y.span) or any(isinstance(layer, Surface | Cells) for layer in chart.layers)
        return bool(chart.equal_axes and bounded)

    def _shaped(self, free: QRectF) -> QRectF:
        if not self._keeps_shape:
            return free
        shape = min(max(self._stage.x.length / self._stage.y.length, 0.25), 4)
        width = min(free.width(), free.height() * shape)
        return QRectF(free.left() + (free.width() - width) // 2, free.top(), width, width / shape)

    def paint(self, painter: QPainter, view: Viewport) -> None:
        theme = self._stage.theme
        if self._painted is None or self._painted[0] != (view.x, view.y):  # a selection repaints the same frame
            lines = [self._lines_of(replace(view, area=area)) for area in self.panels]
            self._painted = (view.x, view.y), lines, self.words(view)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for paths in self._painted[1]:
            for path, colour in zip(paths, (faded(theme.line, 0.5), faded(theme.faint_ink, 1)), strict=True):
                painter.setPen(stroke(colour))
                painter.drawPath(path)
        self._legend.paint_swatches(painter, self._legend_corner, theme)
        self._at_risk.paint_swatches(painter, self._at_risk_corner, theme)
        if self._bar:
            self._bar.paint_bar(painter, self._bar_corner)
        for words in self._painted[2]:
            words.paint(painter, theme.ink)

    def _lines_of(self, view: Viewport) -> tuple[QPainterPath, QPainterPath]:
        """A panel's grid, and its axes with their ticks."""
        chart, area = self._stage.chart, view.area
        left, bottom = self._left.marks(view), self._bottom.marks(view)
        grid, spines = QPainterPath(), QPainterPath()
        x_edge, y_edge = area.left() - 0.5, area.bottom() + 0.5
        for y in (self._tick_place(pixel, y_edge) for pixel in left.pixels):
            _add_line(spines, x_edge - TICK_LENGTH, y, x_edge, y)
            if chart.y.kind != "category":
                _add_line(grid, area.left(), y, area.right(), y)
        for x in (self._tick_place(pixel, x_edge) for pixel in bottom.pixels):
            _add_line(spines, x, y_edge, x, y_edge + TICK_LENGTH)
            if chart.x.kind != "category":
                _add_line(grid, x, area.top(), x, area.bottom())
        if chart.y.kind != "hidden":
            _add_line(spines, x_edge, area.top(), x_edge, y_edge + 0.5)
        if chart.x.kind != "hidden":
            _add_line(spines, x_edge - 0.5, y_edge, area.right(), y_edge)
        if self._stage.finish and not self._stage.finish.grid:
            grid.clear()
        return grid, spines

    def _tick_place(self, pixel: float, other_axis: float) -> float:
        """On screen, a line is sharp only in the middle of a pixel. A tick at the corner continues the other axis."""
        if abs(pixel - other_axis) < 0.6:
            return other_axis
        return pixel if self._stage.for_export else pixel // 1 + 0.5

    def words(self, view: Viewport) -> list[Words]:
        whole = replace(view, area=self.area)
        found = [*self._title_words(), *self._left.marks(whole).label, *self._bottom.marks(whole).label]
        for area in self.panels:
            own = replace(view, area=area)
            found += self._left.marks(own).words if area.left() < self.area.left() + 1 else []
            below = self._bottom.marks(own).words if area.bottom() > self.area.bottom() - 2 else []
            found += [each for each in below if area.right() > self.area.right() - 2 or _stays_under(each, area)]
        face = self.faces.small.varied(bold=True)
        for title, area in zip(self._titles, self.panels, strict=False):
            found.append(fitted(title, area.width(), area.topLeft() - QPointF(0, face.height / 2), face))
        found += self._legend.words(self._legend_corner)
        found += self._at_risk.words(self._at_risk_corner, self._bottom.marks(whole))
        return found + (self._bar.words(self._bar_corner) if self._bar else [])

    def _title_words(self) -> list[Words]:
        face = self.faces.title
        widest = max(map(face.width, self._title), default=0)
        x = max(min(self.area.left(), self._figure.right() - MARGIN - widest), MARGIN)
        full = self._stage.chart.title
        return [
            Words(line, QPointF(x, MARGIN - 2 + (index + 0.5) * face.height), face, full=full if "…" in line else "")
            for index, line in enumerate(self._title)
        ]

    @property
    def _legend_corner(self) -> QPointF:
        if self._legend_top is not None:
            return QPointF(min(self.area.left(), self._figure.right() - MARGIN - self._legend.width), self._legend_top)
        return self.area.topRight() + QPointF(KEY_GAP, 0)

    @property
    def _at_risk_corner(self) -> QPointF:
        return self.area.bottomLeft() + QPointF(-self._at_risk.indent, self._bottom.thickness)

    @property
    def _bar_corner(self) -> QPointF:
        return self._legend_corner + QPointF(0, self._above_bar)


def _stays_under(words: Words, panel: QRectF) -> bool:
    """A tick's words that reach further would meet those of the next panel."""
    return bool(words.angle) or words.box.right() <= panel.right() + 1


def _legend_above(stage: Stage, entries: list[LegendEntry], faces: Faces, figure: QRectF) -> Legend | None:
    if not stage.for_export or not entries or stage.chart.scale or figure.width() >= NARROW:
        return None
    heading, width = stage.chart.groups_label, figure.width() - 2 * MARGIN
    heights = (lines * faces.small.height + 2 for lines in range(1, MOST_LINES_ABOVE + 1))
    legends = (Legend(entries, heading, faces.small, width, height) for height in heights)
    return next((legend for legend in legends if legend.complete), None)


def _add_line(path: QPainterPath, x0: float, y0: float, x1: float, y1: float) -> None:
    path.moveTo(x0, y0)
    path.lineTo(x1, y1)
