"""The numbers behind a picture as one tidy table: a row for each mark, headed in the picture's own words."""

import math
import os
from collections.abc import Callable
from dataclasses import replace
from enum import IntEnum, auto
from typing import Any

import numpy as np
import pyarrow as pa

from engine.core import wording
from engine.core.charts import (
    FIVE_NUMBERS,
    Axis,
    Bars,
    Boxes,
    Branches,
    Cells,
    Chart,
    Gallery,
    Labels,
    Layer,
    Line,
    Panel,
    Picture,
    Points,
    Sheet,
    Surface,
)
from engine.core.work import Work
from engine.export.csv_file import write_csv
from engine.tables.column import DAY

# The years 1 and 9999, in Unix seconds.
EARLIEST, LATEST = -62_135_596_800, 253_402_300_799


class Role(IntEnum):
    """Columns stand in this order. Layers share a column where both its role and its heading agree."""

    PANEL = auto()
    SERIES = auto()
    ROW = auto()
    NAME = auto()
    POSITION = auto()
    MEASURE = auto()
    RANGE = auto()
    GROUP = auto()
    VALUE = auto()
    SHADE = auto()


Columns = dict[tuple[Role, str], pa.Array]


def save_numbers(picture: Picture, path: str | os.PathLike[str], work: Work | None = None) -> None:
    write_csv(path, _sheet_columns(picture) if isinstance(picture, Sheet) else _chart_columns(picture), work)


def _sheet_columns(sheet: Sheet) -> list[tuple[str, pa.Array]]:
    def text(cell: str | int | float) -> str | None:
        if isinstance(cell, str | int | np.integer):
            return str(cell)
        return None if math.isnan(cell) else wording.exact(cell)

    return [
        (heading, pa.array([text(row[index]) for row in sheet.rows], pa.string()))
        for index, heading in enumerate(sheet.headings)
    ]


def _chart_columns(chart: Chart) -> list[tuple[str, pa.Array]]:
    if panels := [layer for layer in chart.layers if isinstance(layer, Panel)]:
        return _panel_columns(panels, chart)
    titles = (
        {layer: chart.facets.titles[at] for layer, at in zip(chart.layers, chart.facets.panels, strict=False)}
        if chart.facets
        else {}
    )
    told = (layer for layer in chart.layers if not (getattr(layer, "latent", False) or getattr(layer, "guide", False)))
    # The thousands of cells of a background would bury the rows that people look for.
    chart = replace(chart, layers=tuple(sorted(told, key=lambda layer: isinstance(layer, Surface))))
    parts = [TABULATORS[type(layer)](layer, chart) for layer in chart.layers]
    if not parts:
        return [(heading, pa.array([], pa.string())) for heading in _headings(chart)]
    lengths = [len(next(iter(part.values()))) for part in parts]
    names = _series_names(chart, titles)
    for part, layer, length in zip(parts, chart.layers, lengths, strict=True):
        if chart.facets and layer in titles:
            part[Role.PANEL, chart.facets.label] = pa.repeat(titles[layer], length)
    if len(parts) > 1 or (isinstance(chart.layers[0], Points | Line | Bars) and chart.layers[0].name):
        for part, name, length in zip(parts, names, lengths, strict=True):
            part[Role.SERIES, "Series"] = pa.repeat(name, length)
    columns: Columns = {}
    for key in dict.fromkeys(key for part in parts for key in part):
        kind = next(part[key].type for part in parts if key in part)
        chunks = [part.get(key, pa.nulls(length, kind)) for part, length in zip(parts, lengths, strict=True)]
        columns[key] = pa.chunked_array(chunks)
    return _in_order(columns)


def _panel_columns(panels: list[Panel], chart: Chart) -> list[tuple[str, pa.Array]]:
    """The panels' points are all the same rows, so each axis is one column."""
    columns: Columns = {}
    for panel in panels:
        if isinstance(layer := panel.layer, Points):
            for axis, values in ((panel.x, layer.x), (panel.y, layer.y)):
                columns[Role.POSITION, axis.label] = _along(axis, values)
            columns |= _point_facts(layer, chart)
    return _in_order(columns)


def _in_order(columns: Columns) -> list[tuple[str, pa.Array]]:
    """By role, under headings that all differ."""
    found: list[tuple[str, pa.Array]] = []
    for key in sorted(columns, key=lambda key: key[0]):
        found.append((_unused(key[1], {heading for heading, _ in found}), columns[key]))
    return found


def _series_names(chart: Chart, panels: dict[Layer, str]) -> list[str]:
    """A layer without a name goes by the group whose colour it has, or else by its kind."""
    names: list[str] = []
    for layer in chart.layers:
        name, colour = getattr(layer, "name", ""), getattr(layer, "colour", None)
        if not name and isinstance(colour, int) and 0 <= colour < len(chart.groups):
            name = chart.groups[colour]
        taken = {
            each for each, other in zip(names, chart.layers, strict=False) if panels.get(other) == panels.get(layer)
        }
        names.append(_unused(name or type(layer).__name__, taken))
    return names


def _unused(name: str, taken: set[str]) -> str:
    candidates = (name, *(f"{name} ({number})" for number in range(2, len(taken) + 2)))
    return next(candidate for candidate in candidates if candidate not in taken)


def _headings(chart: Chart) -> tuple[str, str]:
    x, y = chart.x, chart.y
    if x.kind == y.kind == "category":
        return x.label or "Column", y.label or "Row"
    return x.label or ("Name" if x.kind == "category" else "x"), y.label or ("Name" if y.kind == "category" else "y")


def _named(indices: np.ndarray, names: tuple[str, ...]) -> pa.Array:
    known = (indices >= 0) & (indices < len(names))
    return pa.array(names, pa.string()).take(pa.array(np.where(known, indices, 0).astype(np.int64), mask=~known))


def _numbers(values: np.ndarray) -> pa.Array:
    return pa.array(np.asarray(values, float))


def _dates(seconds: np.ndarray) -> pa.Array:
    """With the time of day, and then with fractions of a second, only where some value needs them."""
    known = (seconds >= EARLIEST) & (seconds <= LATEST)
    seconds = np.where(known, seconds, 0).astype(float)
    if not (seconds % DAY).any():
        return pa.array((seconds // DAY).astype(np.int32), pa.date32(), mask=~known).cast(pa.string())
    unit, per_second = ("us", 1e6) if (seconds % 1).any() else ("s", 1)
    return pa.array(np.rint(seconds * per_second).astype(np.int64), pa.timestamp(unit), mask=~known).cast(pa.string())


def _along(axis: Axis, values: np.ndarray) -> pa.Array:
    if axis.kind == "category":
        return _named(np.rint(values), axis.ticks)
    return _dates(values) if axis.kind == "date" else _numbers(values)


def _on_scale(chart: Chart, values: np.ndarray) -> pa.Array:
    return _dates(values) if chart.scale and chart.scale.dates else _numbers(values)


def _x_key(chart: Chart, suffix: str = "") -> tuple[Role, str]:
    return Role.MEASURE if _lies_down(chart) else Role.POSITION, _headings(chart)[0] + suffix


def _y_key(chart: Chart, suffix: str = "") -> tuple[Role, str]:
    return Role.POSITION if _lies_down(chart) else Role.MEASURE, _headings(chart)[1] + suffix


def _lies_down(chart: Chart) -> bool:
    """Names come before their numbers, whichever axis they are on."""
    return chart.y.kind == "category"


def _positions(chart: Chart, x: np.ndarray, y: np.ndarray) -> Columns:
    return {_x_key(chart): _along(chart.x, x), _y_key(chart): _along(chart.y, y)}


def _group_column(chart: Chart, groups: np.ndarray) -> Columns:
    return {(Role.GROUP, chart.groups_label or "Group"): _named(groups, chart.groups)}


def _shade_column(chart: Chart, shades: np.ndarray) -> Columns:
    return {(Role.SHADE, (chart.scale and chart.scale.label) or "Colour"): _on_scale(chart, shades)}


def _drawn_only(columns: Columns, *values: np.ndarray) -> Columns:
    drawn = pa.array(~np.isnan(values).any(axis=0))
    return {key: column.filter(drawn) for key, column in columns.items()}


def _points(layer: Points, chart: Chart) -> Columns:
    columns = _positions(chart, layer.x, layer.y)
    if (chart.x.kind == "hidden") != (chart.y.kind == "hidden"):
        # Along a hidden axis, points are only spread out to be seen.
        del columns[_x_key(chart) if chart.x.kind == "hidden" else _y_key(chart)]
    columns |= _range_columns(_headings(chart)[1], chart.y, layer.low, layer.high)
    return _drawn_only(columns | _point_facts(layer, chart), layer.x, layer.y)


def _point_facts(layer: Points, chart: Chart) -> Columns:
    columns: Columns = {}
    if layer.rows is not None:
        columns[Role.ROW, "Table row"] = pa.array(layer.rows.astype(np.int64) + 1)
    if layer.groups is not None:
        columns |= _group_column(chart, layer.groups)
    if layer.shades is not None:
        columns |= _shade_column(chart, layer.shades)
    return columns


def _range_columns(heading: str, axis: Axis, low: np.ndarray | None, high: np.ndarray | None) -> Columns:
    ends = {"low": low, "high": high}
    return {(Role.RANGE, f"{heading} ({end})"): _along(axis, at) for end, at in ends.items() if at is not None}


def _line(layer: Line, chart: Chart) -> Columns:
    band = _range_columns(_headings(chart)[1], chart.y, layer.low, layer.high)
    if layer.exits is not None:
        band[Role.VALUE, "Number at risk"] = pa.array(layer.exits.size - np.searchsorted(layer.exits.ravel(), layer.x))
    return _drawn_only(_positions(chart, layer.x, layer.y) | band, layer.x, layer.y)


def _bars(layer: Bars, chart: Chart) -> Columns:
    side, length = (chart.y, chart.x) if layer.horizontal else (chart.x, chart.y)
    side_key, length_key = (_y_key, _x_key) if layer.horizontal else (_x_key, _y_key)
    if side.kind == "category":
        columns = {side_key(chart): _along(side, layer.positions)}
    elif side.kind == "whole" and layer.width <= 1 and layer.edges is None:
        columns = {side_key(chart): _numbers(np.rint(layer.positions))}
    else:
        columns = {
            side_key(chart, " (from)"): _along(side, layer.sides[0]),
            side_key(chart, " (to)"): _along(side, layer.sides[1]),
        }
    heading = length_key(chart)[1]
    if layer.bases is None or length.kind != "date":
        columns[length_key(chart)] = _along(length, layer.lengths)
    if layer.bases is not None:
        columns[Role.RANGE, f"{heading} (bar starts)"] = _along(length, layer.bases)
        columns[Role.RANGE, f"{heading} (bar ends)"] = _along(length, layer.bases + layer.lengths)
    return columns | _range_columns(heading, length, layer.low, layer.high)


def _boxes(layer: Boxes, chart: Chart) -> Columns:
    return {
        _x_key(chart): _along(chart.x, layer.positions),
        (Role.RANGE, "Rows"): pa.array(layer.members.tally(len(layer.positions))),
    } | {(Role.RANGE, name): _along(chart.y, at) for name, at in zip(FIVE_NUMBERS, layer.five.T, strict=True)}


def _surface(layer: Surface, chart: Chart) -> Columns:
    def middles(axis: Axis, span: tuple[float, float], count: int) -> np.ndarray:
        if axis.log and layer.even_as_drawn:
            return np.geomspace(*span, 2 * count + 1)[1::2]
        return span[0] + (np.arange(count) + 0.5) * (span[1] - span[0]) / max(count, 1)

    x, y = np.meshgrid(
        middles(chart.x, layer.x_span, layer.values.shape[1]), middles(chart.y, layer.y_span, layer.values.shape[0])
    )
    columns, values = _positions(chart, x.ravel(), y.ravel()), layer.values.ravel()
    columns[Role.VALUE, layer.name] = _on_scale(chart, values) if layer.groups is None else _numbers(values)
    return columns if layer.groups is None else columns | _group_column(chart, layer.groups.ravel())


def _cells(layer: Cells, chart: Chart) -> Columns:
    y, x = np.indices(layer.values.shape).reshape(2, -1)
    columns = _positions(chart, x, y) | {(Role.VALUE, layer.name): _numbers(layer.values.ravel())}
    # Shades with no colour bar have no name that a reader could make sense of.
    return columns | _shade_column(chart, layer.shades.ravel()) if layer.shades is not None and chart.scale else columns


def _labels(layer: Labels, chart: Chart) -> Columns:
    return {(Role.NAME, "Label"): pa.array(layer.texts, pa.string())} | _positions(chart, layer.x, layer.y)


def _gallery(layer: Gallery, chart: Chart) -> Columns:
    picture, y, x, channel = np.indices(layer.values.shape).reshape(4, -1)
    places = {"Step": x} if layer.signals else {"Pixels down": y, "Pixels across": x}
    places |= {"Channel": channel} if layer.values.shape[-1] > 1 else {}
    return (
        {
            (Role.NAME, heading): _named(picture, tuple(texts[place] for texts in layer.texts))
            for place, heading in enumerate(layer.headings)
        }
        | {(Role.POSITION, heading): pa.array(at + 1) for heading, at in places.items()}
        | {(Role.VALUE, layer.name): _numbers(layer.values.ravel())}
    )


def _branches(layer: Branches, chart: Chart) -> Columns:
    """Every box, folded or not."""
    conditions = [" ".join(parts).strip() for parts in zip(layer.questions, layer.replies, strict=True)]
    headings = [f"Share of {group}" for group in chart.groups] or ["Value"]
    return {
        (Role.ROW, "Box"): pa.array(np.arange(len(conditions)) + 1),
        (Role.ROW, "From box"): pa.array(layer.parents + 1, mask=layer.parents < 0),
        (Role.NAME, "Condition"): pa.array(conditions, pa.string()),
        (Role.NAME, "Answer"): pa.array(layer.answers, pa.string()),
        (Role.MEASURE, "Rows"): _numbers(layer.rows),
        (Role.MEASURE, "Leaves"): pa.array(layer.leaves),
    } | {(Role.VALUE, heading): _numbers(column) for heading, column in zip(headings, layer.values.T, strict=True)}


TABULATORS: dict[type, Callable[[Any, Chart], Columns]] = {
    Points: _points,
    Line: _line,
    Bars: _bars,
    Boxes: _boxes,
    Surface: _surface,
    Cells: _cells,
    Labels: _labels,
    Gallery: _gallery,
    Branches: _branches,
}
