"""How a column serves a picture: as an axis, as groups, or as colour."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from engine.core import wording
from engine.core.charts import GAP_NAME, NO_GROUP, Axis, Chart, Colour, Points, Scale
from engine.core.errors import InputError
from engine.core.settings import Setting
from engine.core.views import pick
from engine.explore.interest import MOST_NUMBERS_AS_GROUPS, best_first
from engine.explore.raster import UNUSUAL_SEED
from engine.tables.column import Column
from engine.tables.summary import summary_of
from engine.tables.table import Table

MOST_GROUPS = 30
JITTER = 0.3


def continuous_columns(table: Table, fewest: int = 1) -> list[Column]:
    columns = [column for column in table.columns if column.continuous and column.gap_count < len(column)]
    if len(columns) < fewest:
        needs = "a column" if fewest == 1 else f"{fewest} columns"
        raise InputError(
            f"This picture needs {needs} of numbers or dates; a column's kind can be changed on the Data page."
        )
    return columns


def column_option(table: Table) -> Setting:
    columns = continuous_columns(table)
    return pick("column", "Column", "The column to look at.", [each.name for each in columns], best_first(columns)[0])


def number_option(table: Table, name: str) -> Setting:
    columns = [each for each in continuous_columns(table) if each.kind == "number"]
    if not columns:
        raise InputError("This picture needs a column of numbers; a column's kind can be changed on the Data page.")
    return pick(name, "Number", "The number to sum up.", [each.name for each in columns], best_first(columns)[0])


def grouping_option(table: Table, name: str, help: str, place: int = 0) -> Setting:
    """It starts at the column in that `place` among those with few values."""
    ranked = sorted(table.columns, key=lambda each: (not 1 < summary_of(each).distinct <= MOST_GROUPS, each.continuous))
    return pick(name, "Groups", help, table.names, ranked[: place + 1][-1].name)


def pair_options(names: Sequence[str], ranked: Sequence[str]) -> tuple[Setting, Setting]:
    """They start at the first two of `ranked`."""
    return (
        pick("x", "Across", "The column on the horizontal axis.", names, ranked[0]),
        pick("y", "Up", "The column on the vertical axis.", names, ranked[:2][-1]),
    )


def colour_option(table: Table, when: tuple[str, tuple[object, ...]] | None = None) -> Setting:
    help = "Gives each value of this column its own colour."
    return pick("colour", "Colour by", help, table.names, none="(nothing)", when=when)


def axis_of(column: Column) -> Axis:
    if column.continuous:
        return Axis(column.name, "date" if column.kind == "date" else "whole" if summary_of(column).whole else "number")
    return Axis(column.name, "category", groups_of(column)[1])


def nudges(count: int, seed: int) -> np.ndarray:
    """At random from -1 to 1, and always the same."""
    return np.random.default_rng([UNUSUAL_SEED, seed]).uniform(-1, 1, count)


def positions_of(column: Column, seed: int) -> np.ndarray:
    """Where each row lies on `axis_of(column)`. Rows of one category are spread a little, so that all show."""
    if column.continuous:
        return column.data
    codes = groups_of(column)[0]
    return np.where(codes == NO_GROUP, np.nan, codes + JITTER * nudges(len(codes), seed))


def groups_of(
    column: Column, sizes: np.ndarray | None = None, most: int = MOST_GROUPS
) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each row's group and the groups' names: labels, the few values of a number, or else its quarters.

    Past the `most`, the labels of the least `sizes` are gathered; by default, the rarest.
    """
    if column.continuous:
        if summary_of(column).distinct <= (most if summary_of(column).whole else MOST_NUMBERS_AS_GROUPS):
            edges = np.unique(column.data[~column.gaps])
            names = tuple(map(wording.date if column.kind == "date" else wording.exact, edges))
        else:
            edges, names = _quarters(column)
        return np.where(column.gaps, NO_GROUP, np.searchsorted(edges, column.data)), names
    if column.labels is None or column.level_count <= most:
        return column.data, column.levels
    kept = np.sort(np.argsort(-(column.label_counts() if sizes is None else sizes), kind="stable")[: most - 1])
    renumbered = np.append(np.full(column.level_count, len(kept)), NO_GROUP)
    renumbered[kept] = np.arange(len(kept))
    others = f"({column.level_count - len(kept):,} others)"
    return renumbered[column.data], (*column.labels.take(kept).to_pylist(), others)


def _quarters(column: Column) -> tuple[np.ndarray, tuple[str, ...]]:
    """The quartiles, and the names of the groups that they part. Ties may leave fewer than four."""
    statistics = summary_of(column).statistics
    edges = np.unique([statistics[name] for name in ("lower_quartile", "median", "upper_quartile")])
    texts = list(map(wording.date, edges)) if column.kind == "date" else wording.told_apart(edges.tolist())
    middle = (f"over {low}, up to {high}" for low, high in pairwise(texts))
    top = [f"over {texts[-1]}"] if edges[-1] < statistics["maximum"] else []
    return edges, (f"up to {texts[0]}", *middle, *top)


def groups_with_gaps(
    column: Column, sizes: np.ndarray | None = None, most: int = MOST_GROUPS
) -> tuple[np.ndarray, tuple[str, ...]]:
    """As `groups_of`, with any gaps as a last group."""
    codes, names = groups_of(column, sizes, most)
    return np.where(codes == NO_GROUP, len(names), codes), names + ((GAP_NAME,) if column.gap_count else ())


def split_by(table: Table, name: str | None) -> list[tuple[Colour, str, np.ndarray]]:
    """Each group's colour, its name and a mask of its rows; with no column, one group of all."""
    if name is None:
        return [("accent", "", np.ones(len(table), bool))]
    codes, names = groups_of(table[name])
    return [(code, label, codes == code) for code, label in (*enumerate(names), (NO_GROUP, GAP_NAME))]


def coloured(chart: Chart, points: Points, table: Table, name: str | None) -> Chart:
    """The chart with these points added, coloured by the named column's values in their rows."""
    column = None if name is None else table[name]
    if column is None or column.gap_count == len(column):
        return replace(chart, layers=(*chart.layers, points))
    if column.continuous and (summary := summary_of(column)).distinct > MOST_NUMBERS_AS_GROUPS:
        low, high = summary.statistics["minimum"], summary.statistics["maximum"]
        scale = Scale(column.name, low, high, dates=column.kind == "date")
        return replace(chart, layers=(*chart.layers, replace(points, shades=column.data[points.rows])), scale=scale)
    codes, names = groups_of(column)
    layers = (*chart.layers, replace(points, groups=codes[points.rows]))
    return replace(chart, layers=layers, groups=names, groups_label=column.name)


def titled(name: str, by: str | None) -> str:
    return name if by is None else f"{name} by {by}"


def left_out(count: int) -> str:
    """A caption's remark on the rows that gaps keep out of a picture."""
    return f" {wording.count(count, 'row')} with a gap {'is' if count == 1 else 'are'} not shown." if count else ""
