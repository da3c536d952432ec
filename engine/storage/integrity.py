"""That a stored run's parts belong together, and that a stored picture can be drawn."""

import re
from collections.abc import Callable, Sized
from typing import Any

import numpy as np

from engine.core.charts import (
    NO_GROUP,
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
from engine.core.integrity import require, require_array, require_within
from engine.core.tasks import Task
from engine.explore.multiples import MOST_PANELS
from engine.training.planning import SEED
from engine.training.run import Run
from engine.validation.dataset import Dataset
from engine.validation.metrics import SCORES
from engine.validation.out_of_fold import OutOfFold
from engine.validation.splitters import Automatic


def verify_dataset(dataset: Dataset) -> None:
    answers, rows = dataset.answer_column, len(dataset.rows)
    require(dataset.columns and len(answers) == rows and not answers.gap_count and np.isfinite(answers.data).all())
    require(answers.continuous == (dataset.task != Task.CLASSIFICATION))
    require(not dataset.task.supervised or dataset.target in dataset.table)
    require((dataset.events is not None) == (dataset.task == Task.SURVIVAL) == bool(dataset.event))
    if (groups := dataset.structure.groups) is not None:
        _require_indices(groups, len(dataset.table), rows)
    if dataset.structure.times is not None:
        require_array(dataset.structure.times, np.float64, len(dataset.table))
    if dataset.events is not None:
        require_array(dataset.events, np.float64, rows)
        require(dataset.event in dataset.table and np.isin(dataset.events, (0, 1)).all())


def verify_run(run: Run) -> None:
    model, dataset = run.model, run.dataset
    require((model.task, model.target, model.positive) == (dataset.task, dataset.target, dataset.positive))
    require(not model.task.supervised or model.classes == dataset.classes)
    require(model.inputs == dataset.inputs and model.training_rows == len(dataset.rows))
    require(not isinstance(run.validation, Automatic))
    require(run.costs is None or (run.held_out is not None and len(model.classes) == 2))
    SEED.check(model.seed)
    for scores in (model.scores, run.baseline_scores, run.validation_scores, run.spreads):
        require(scores.keys() <= SCORES.keys())
    require((run.held_out is None) == (run.validation is None) == (run.baseline is None))
    for tested in (run.held_out, run.baseline):
        _verify_held_out(tested, run, len(run.tested_table))
    for own in (run.validated, run.trained):
        _verify_held_out(own, run, len(dataset.table))
    if run.held_out is not None and run.baseline is not None:
        require(np.array_equal(run.held_out.rows, run.baseline.rows) and run.held_out.classes == run.baseline.classes)


def _verify_held_out(held_out: OutOfFold | None, run: Run, table_rows: int) -> None:
    if held_out is None:
        return
    classes, rows, own = held_out.classes, len(held_out), run.model.classes
    # A test file may hold labels that training lacked, which are pooled in one more class.
    require(rows and run.task.supervised and own in (classes, classes[:-1]) and bool(own) == bool(classes))
    require(held_out.cut in (None, run.model.cut))
    require_array(held_out.outputs, np.float64, rows, max(len(classes), 1))
    _require_indices(held_out.rows, rows, table_rows)
    _require_indices(held_out.folds, rows, rows)
    if held_out.groups is not None:
        _require_indices(held_out.groups, len(held_out.groups), len(run.dataset.rows))
        require(len(held_out.groups) == rows)
    if classes:
        _require_indices(held_out.actual, rows, len(classes))
    else:
        require_array(held_out.actual, np.float64, rows, *([2] if run.task == Task.SURVIVAL else []))


def _require_indices(indices: np.ndarray, length: int, end: int) -> None:
    require(indices.dtype in (np.int32, np.int64) and indices.shape == (length,))
    require_within(indices, 0, end)


# Patterns go to `str.format`, which would otherwise look up attributes or pad to any width.
NUMBER_PATTERN = re.compile(r"[^{}]*\{(:[+z,]*(\.\d\d?)?[efg%]?)?\}[^{}]*")
TEXT_PATTERN = re.compile(r"[^{}]*(\{\}[^{}]*)?")


def verify_picture(picture: Picture) -> None:
    if isinstance(picture, Sheet):
        require(all(len(row) == len(picture.headings) for row in picture.rows))
        require(all(isinstance(cell, str | int | float) for row in picture.rows for cell in row))
        return
    if picture.selection is not None:
        require_array(picture.selection, np.bool_, None)
    if facets := picture.facets:
        require(len(facets.panels) <= len(picture.layers) and 0 < len(facets.titles) <= MOST_PANELS + 1)
        require(all(0 <= panel < len(facets.titles) for panel in facets.panels))
    for layer in picture.layers:
        _verify_layer(layer, picture)


def _verify_layer(layer: Layer, chart: Chart) -> None:
    marks = CHECKS[type(layer)](layer, chart)
    if (members := getattr(layer, "members", None)) is not None:
        _alike(members.rows, members.marks)
        _indices(members.marks, 0, marks)
        _table_rows(members.rows, chart)


def _alike(first: np.ndarray, *others: Any, dimensions: int = 1) -> int:
    """Their common size. Those that are None are passed over."""
    require(first.ndim == dimensions)
    require(all(np.shape(each) == first.shape for each in others if each is not None))
    return first.size


def _as_many(count: int, *others: Sized) -> None:
    require(all(len(each) == count for each in others))


def _indices(indices: np.ndarray | None, low: int, end: int) -> None:
    if indices is not None:
        require(indices.dtype.kind in "iu")
        require_within(indices, low, end)


def _table_rows(rows: np.ndarray | None, chart: Chart) -> None:
    _indices(rows, 0, np.iinfo(np.int32).max if chart.selection is None else len(chart.selection))


def _points(layer: Points, chart: Chart) -> int:
    _indices(layer.groups, NO_GROUP, len(chart.groups))
    _table_rows(layer.rows, chart)
    require(layer.shades is None or chart.scale is not None)
    return _alike(
        layer.x,
        layer.y,
        layer.groups,
        layer.shades,
        layer.rows,
        layer.sizes,
        layer.low,
        layer.high,
        *(layer.drawn_at or ()),
    )


def _line(layer: Line, chart: Chart) -> int:
    _alike(np.empty(0) if layer.censored is None else layer.censored)
    _alike(np.empty(0) if layer.exits is None else layer.exits)
    return _alike(layer.x, layer.y, layer.low, layer.high)


def _bars(layer: Bars, chart: Chart) -> int:
    return _alike(layer.positions, layer.lengths, layer.bases, layer.low, layer.high, *layer.sides)


def _boxes(layer: Boxes, chart: Chart) -> int:
    count = _alike(layer.positions)
    require(layer.five.shape == (count, 5) and len(layer.outlines) in (0, count))
    for outline in layer.outlines:
        _alike(*outline)
    return count


def _surface(layer: Surface, chart: Chart) -> int:
    _indices(layer.groups, NO_GROUP, len(chart.groups))
    require(layer.groups is not None or chart.scale is not None)
    return _alike(layer.values, layer.groups, dimensions=2)


def _cells(layer: Cells, chart: Chart) -> int:
    require(layer.values.shape == (len(chart.y.ticks), len(chart.x.ticks)))
    require(NUMBER_PATTERN.fullmatch(layer.pattern))
    return _alike(layer.values, layer.shades, dimensions=2)


def _labels(layer: Labels, chart: Chart) -> int:
    _as_many(len(layer.texts), layer.x)
    return _alike(layer.x, layer.y)


def _gallery(layer: Gallery, chart: Chart) -> int:
    _alike(layer.values, dimensions=4)
    _as_many(len(layer.values), layer.texts)
    _as_many(len(layer.headings), *layer.texts)
    require(all(TEXT_PATTERN.fullmatch(pattern) for pattern in layer.patterns))
    return len(layer.values)


def _branches(layer: Branches, chart: Chart) -> int:
    count = _alike(layer.parents, layer.rows, layer.leaves)
    _as_many(count, layer.questions, layer.replies, layer.answers, layer.remarks, layer.details, layer.values)
    _indices(layer.parents[1:], 0, count)
    require(count and layer.parents[0] == -1 and (layer.parents < np.arange(count)).all() and layer.values.ndim == 2)
    require(all(0 <= box < count for box in layer.folded or ()))
    return count


def _panel(layer: Panel, chart: Chart) -> int:
    require(layer.x.span and layer.y.span)
    _verify_layer(layer.layer, chart)
    return 0


# Each gives the number of marks in the layer.
CHECKS: dict[type, Callable[[Any, Chart], int]] = {
    Points: _points,
    Line: _line,
    Bars: _bars,
    Boxes: _boxes,
    Surface: _surface,
    Cells: _cells,
    Labels: _labels,
    Gallery: _gallery,
    Branches: _branches,
    Panel: _panel,
}
