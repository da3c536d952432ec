"""From marks to the table's rows and back: which rows the pointer picks, and how selected ones stand out."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QGraphicsItem

from desktop.plots.layers import bars, cells, kind_of, line, parts_of, points
from desktop.plots.layers.stage import Readout, Stage
from engine.core import wording
from engine.core.charts import GAP_NAME, Bars, Boxes, Cells, Chart, Layer, Line, Members, Panel, Points

MOST_DETAILS = 12
LONGEST_DETAIL = 60


@dataclass(frozen=True)
class Hit:
    layer: Layer
    stage: Stage
    reading: Readout


def has_rows(layer: Layer) -> bool:
    if isinstance(layer, Panel):
        return has_rows(layer.layer)
    return _members(layer) is not None or (isinstance(layer, Points) and layer.rows is not None)


def selectable(chart: Chart) -> bool:
    return any(map(has_rows, chart.layers))


def hits(stage: Stage, pixel: QPointF, with_rows: bool = False) -> list[Hit]:
    """The nearest mark, or all that tie."""
    found = [
        Hit(layer, own, reading)
        for layer, own in parts_of(stage)
        if (has_rows(layer) or not with_rows) and own.covers(pixel)
        if (reading := kind_of(layer).read(layer, own, pixel)) and (reading.mark is not None or not with_rows)
    ]
    # A trend line runs through the very points that people want to read.
    found = [hit for hit in found if isinstance(hit.layer, Points) and has_rows(hit.layer)] or found
    nearest = min((hit.reading.distance for hit in found), default=0)
    return [hit for hit in found if hit.reading.distance <= nearest + 1e-6]


def rows_at(stage: Stage, pixel: QPointF) -> np.ndarray:
    return _joined([_rows(hit.layer, np.array([hit.reading.mark])) for hit in hits(stage, pixel, with_rows=True)])


def rows_within(stage: Stage, outline: list[QPointF]) -> np.ndarray:
    """Those of the points that the outline goes round, and of the bars and cells that it touches."""
    view = stage.viewport()
    places = np.array([view.place(pixel) for pixel in outline])
    finders = {Points: points.within, Line: line.within, Bars: bars.within, Cells: cells.within}
    parts = [(layer, own) for layer, own in parts_of(stage) if has_rows(layer) and type(layer) in finders]
    if panels := [(layer, own) for layer, own in parts if own.window]:
        # An outline that strays into the next panel is still meant for the one that holds most of it.
        parts = [max(panels, key=lambda part: part[1].overlap(places))]
    return _joined([_rows(layer, finders[type(layer)](layer, own, places)) for layer, own in parts])  # type: ignore[operator]


def highlight(layer: Layer, stage: Stage, selection: np.ndarray) -> tuple[float, list[QGraphicsItem]]:
    """How strongly the layer itself is still drawn, and what to draw over it."""
    if isinstance(layer, Panel) or not has_rows(layer):
        return 1.0, []
    if isinstance(layer, Boxes):  # their rows are latent points
        return 0.6, []
    if (members := _members(layer)) is None:
        assert isinstance(layer, Points) and layer.rows is not None
        return 0.22, [] if layer.rings else points.highlight(layer, stage, selection)
    if isinstance(layer, Cells):
        return 0.0, cells.highlight(layer, stage, _shares(members, layer.values.size, stage, selection))
    if isinstance(layer, Bars):
        return 0.3, bars.highlight(layer, stage, _shares(members, len(layer.lengths), stage, selection))
    assert isinstance(layer, Line | Points)
    some = members.tally(len(layer.x), selection) > 0
    return 0.35, points.dots(Points(layer.x[some], layer.y[some], colour=layer.colour), stage)


def details(hit: Hit) -> list[str]:
    """The rest of a point's row, or how many rows a larger mark stands for."""
    chart, layer, mark = hit.stage.chart, hit.layer, hit.reading.mark
    if mark is None or chart.rows_of is None or not has_rows(layer):
        return []
    rows = _rows(layer, np.array([mark]))
    if _members(layer) is not None:
        if chart.selection is not None:
            return [f"Selected: {np.count_nonzero(chart.selection[rows]):,} of {wording.count(len(rows), 'row')}"]
        return [f"Rows: {len(rows):,}"] if isinstance(layer, Boxes | Points) else []
    said = tuple(hit.reading.lines)
    others = [
        column
        for column in chart.rows_of.columns[: MOST_DETAILS + len(said)]
        if not any(text.startswith(f"{column.name}: ") for text in said)
    ][:MOST_DETAILS]
    lines = [f"{each.name}: {wording.shortened(each.shown_at(rows[0]) or GAP_NAME, LONGEST_DETAIL)}" for each in others]
    more = len(others) == MOST_DETAILS and others[-1] is not chart.rows_of.columns[-1]
    return [*lines, "…"] if more else lines


def _members(layer: Layer) -> Members | None:
    return getattr(layer, "members", None)


def _shares(members: Members, count: int, stage: Stage, selection: np.ndarray) -> np.ndarray:
    return members.tally(count, selection) / stage.once(members, lambda: np.maximum(members.tally(count), 1))


def _rows(layer: Layer, marks: np.ndarray) -> np.ndarray:
    if (members := _members(layer)) is not None:
        return members.rows_in(marks)
    assert isinstance(layer, Points) and layer.rows is not None
    return layer.rows[marks]


def _joined(parts: list[np.ndarray]) -> np.ndarray:
    return np.concatenate([np.empty(0, np.intp), *parts])
