"""The numbers at risk under a survival plot. They are counted for whichever ticks its axis has."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from desktop.plots.axes import AxisMarks
from desktop.plots.legend import Legend, LegendEntry
from desktop.plots.lettering import MIDDLE, Face, Words
from desktop.services.theme import Theme
from engine.core.charts import Chart, Line

NAME_GAP = 10
MOST_WIDTH, MOST_HEIGHT = 0.28, 0.4


class AtRisk:
    """It takes no room unless some line has `exits`. The names reach `indent` to the left of the plot."""

    def __init__(self, chart: Chart, face: Face, figure: QRectF) -> None:
        curves = [(each, each.exits) for each in chart.layers if isinstance(each, Line) and each.exits is not None]
        shown = curves[: max(int(figure.height() * MOST_HEIGHT / face.height) - 1, 1)]
        some = f" (room for {len(shown)} of {len(curves)} groups)" if len(shown) < len(curves) else ""
        self._face, self._heading = face, f"Number at risk{some}"
        self._exits = [exits.ravel() for _, exits in shown]
        # A group named 1 would be read as the first of its numbers.
        label = f"{chart.groups_label} " if all(line.name[:1].isdigit() for line, _ in shown) else ""
        entries = [LegendEntry(label + line.name, line.colour, "line") for line, _ in shown]
        self._names = Legend(entries, "", face, figure.width() * MOST_WIDTH, len(shown) * face.height + 1)
        self.widest = max((face.width(f"{len(exits):,}") for exits in self._exits), default=0.0)
        self.indent = self._names.width + NAME_GAP + self.widest / 2 if shown else 0.0
        self.height = face.height + self._names.height if shown else 0.0

    def words(self, corner: QPointF, ticks: AxisMarks) -> list[Words]:
        if not self._exits:
            return []
        face = self._face
        found = [Words(self._heading, corner + QPointF(0, face.height / 2), face.varied(bold=True))]
        # A tick at 0.1 + 0.2 must still count a row that left at 0.3.
        times = np.array(ticks.values) * (1 - 1e-12)
        for line, exits in enumerate(self._exits):
            y, counts = corner.y() + (line + 1.5) * face.height, len(exits) - np.searchsorted(exits, times)
            found += [
                Words(f"{count:,}", QPointF(x, y), face, MIDDLE)
                for time, x, count in zip(times, ticks.pixels, counts, strict=True)
                if time >= 0
            ]
        return found + self._names.words(corner + QPointF(0, face.height))

    def paint_swatches(self, painter: QPainter, corner: QPointF, theme: Theme) -> None:
        self._names.paint_swatches(painter, corner + QPointF(0, self._face.height), theme)
