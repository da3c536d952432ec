"""Drawing a built chart, for all of a table's rows or for some."""

from dataclasses import dataclass, replace

import numpy as np

from engine.core import wording
from engine.core.charts import Chart, Layer, Members, Panel, Points
from engine.core.views import Drawing
from engine.core.work import Work
from engine.explore import raster
from engine.explore.builder.choosing import bound_options, suited, view_of
from engine.explore.builder.spec import SLOTS, ChartSpec
from engine.explore.views import TABLE_VIEWS
from engine.tables.table import Table

FEWEST_RASTERED = 4_000


@dataclass(frozen=True, eq=False)
class Built:
    """`view` is the key of the one that drew it. The drawing's options are those that no slot decides."""

    view: str
    suited: list[str]
    drawing: Drawing
    unused: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Subset:
    """The `table` of those `rows` of the `whole`. It keeps every label, so that each keeps its colour."""

    whole: Table
    table: Table
    rows: np.ndarray | None = None

    @classmethod
    def of(cls, whole: Table, kept: np.ndarray | None, work: Work) -> "Subset":
        if kept is None or kept.all():
            return cls(whole, whole)
        rows = np.flatnonzero(kept)
        columns = work.map(lambda column: replace(column, data=column.data[rows], cells=None), whole.columns)
        return cls(whole, Table(tuple(columns), name=whole.name), rows)


def build(subset: Subset, spec: ChartSpec, work: Work) -> Built:
    table = subset.table
    if absent := [name for name in spec.columns if name not in table]:
        return Built(
            spec.view, [], Drawing((), {}, f"The table has no {wording.names(absent)} now; choose another column.")
        )
    keys, key = suited(subset.whole, spec), view_of(subset.whole, spec)
    if not key:
        return Built("", keys, Drawing((), {}, _why_not(table, spec)))
    bound = bound_options(subset.whole, spec, key)
    drawing = TABLE_VIEWS[key].attempt(table, {**spec.options, **bound}, work)
    shown = {
        each
        for name, value in drawing.values.items()
        if name in bound
        for each in (value if isinstance(value, tuple) else [value])
    }
    unused = tuple(slot for slot in SLOTS if drawing.values and getattr(spec, slot) not in (None, *shown))
    if isinstance(chart := drawing.picture, Chart):
        if len(table) > FEWEST_RASTERED:
            raster.warm_up()
        if (rows := subset.rows) is not None:
            chart = replace(chart, layers=tuple(_renumbered(layer, rows) for layer in chart.layers), fixes=())
        drawing = replace(drawing, picture=replace(chart, rows_of=subset.whole))
    return Built(
        key, keys, replace(drawing, options=tuple(each for each in drawing.options if each.name not in bound)), unused
    )


def _why_not(table: Table, spec: ChartSpec) -> str:
    """A view that the user asked for can say what the table lacks."""
    if spec.view in TABLE_VIEWS and isinstance(said := TABLE_VIEWS[spec.view].attempt(table, {}, Work()).picture, str):
        return said
    if spec.x is None and spec.y is None:
        return "Choose a column for X, or drag one there from the list."
    if empty := [name for name in (spec.x, spec.y) if name and table[name].gap_count == len(table)]:
        return f"There are no values in {wording.names(empty)}; choose another column."
    return "No chart shows these columns together; choose fewer, or ones of the same kind."


def _renumbered(layer: Layer, rows: np.ndarray) -> Layer:
    if isinstance(layer, Panel):
        return replace(layer, layer=_renumbered(layer.layer, rows))  # type: ignore[arg-type]
    if isinstance(layer, Points) and layer.rows is not None:
        return replace(layer, rows=rows[layer.rows])
    if (members := getattr(layer, "members", None)) is not None:
        return replace(layer, members=Members(rows[members.rows], members.marks))  # type: ignore[arg-type]
    return layer
