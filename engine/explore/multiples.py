"""Rows divided into colours and panels, and the small multiples that are drawn from them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.core.charts import GAP_NAME, NO_GROUP, Chart, Colour, Facets, Layer
from engine.core.settings import Setting, Values, choices
from engine.core.views import pick
from engine.explore.columns import MOST_GROUPS, groups_with_gaps
from engine.explore.interest import MOST_NUMBERS_AS_GROUPS
from engine.explore.periods import PERIODS, period_groups
from engine.tables.column import Column
from engine.tables.summary import summary_of
from engine.tables.table import Table

MOST_PANELS = 16
SUMMARIES = {"mean": "Mean", "median": "Median", "sum": "Total", "min": "Lowest", "max": "Highest"}


def split_option(table: Table) -> Setting:
    return pick("split", "Split", "Gives each value of this column a panel of its own.", table.names, none="(nothing)")


def summary_option(mark: str, default: str) -> Setting:
    help = f"How the rows of one {mark} are put together."
    return Setting("summary", "Show", help, "choice", default, choices=choices(**SUMMARIES))


def summarised(values: np.ndarray, codes: np.ndarray, count: int, summary: str) -> np.ndarray:
    """One of `SUMMARIES` for each of `count` groups, and NaN for an empty one."""
    return pd.Series(values).groupby(codes).agg(summary).reindex(range(count)).to_numpy(float)


def _spans_few_years(dates: Column, most: int) -> bool:
    """Whether it has too many dates for a group each, but not too many years."""
    summary = summary_of(dates)
    extent = summary.statistics.get("maximum", 0) - summary.statistics.get("minimum", 0)
    return summary.distinct > MOST_NUMBERS_AS_GROUPS and extent < (most - 2) * PERIODS["year"]


def _by_period(dates: np.ndarray, most: int) -> tuple[np.ndarray, list[int], list[str]]:
    filled, places, names = ~np.isnan(dates), np.zeros(len(dates), np.intp), list[str]()
    if filled.any():
        places[filled], names = period_groups(dates[filled], most)
    places[~filled], gaps = len(names), not filled.all()
    return places, [*range(len(names)), *[NO_GROUP] * gaps], names + [GAP_NAME] * gaps


@dataclass(frozen=True, eq=False)
class Plotted:
    """The `rows` in a picture and, unless they are only counted, the `summary` of their `values` that it shows."""

    rows: np.ndarray
    values: np.ndarray | None = None
    summary: str = "sum"

    @property
    def amounts(self) -> np.ndarray:
        return np.ones(len(self.rows)) if self.values is None else self.values

    def groups(self, column: Column, most: int = MOST_GROUPS) -> tuple[np.ndarray, list[int], list[str]]:
        """Each row's place among the groups that these rows have, gaps last; and those groups' colours and names.

        Past the `most`, those that would be drawn smallest are gathered.
        """
        if column.kind == "date" and _spans_few_years(column, most):
            return _by_period(column.data[self.rows], most - 2)
        sizes = None
        if column.level_count > most:
            codes, count = column.data[self.rows] + 1, column.level_count + 1
            sizes = np.nan_to_num(np.abs(summarised(self.amounts, codes, count, self.summary)[1:]), nan=-1)
        codes, names = groups_with_gaps(column, sizes, most)
        codes = codes[self.rows]
        present = np.bincount(codes, minlength=len(names)) > 0
        gap, used = len(names) - 1 if column.gap_count else None, np.flatnonzero(present).tolist()
        colours = [NO_GROUP if code == gap else code for code in used]
        return (np.cumsum(present) - 1)[codes], colours, [names[code] for code in used]


@dataclass(frozen=True, eq=False)
class Series:
    """The rows of one colour in one panel, as places `own` among the plotted. `shade` counts the colours in use."""

    panel: int
    shade: int
    colour: Colour
    name: str
    own: np.ndarray


class Multiples:
    """It follows the options `colour` and `split`, and gathers the layers of every panel."""

    def __init__(self, table: Table, chosen: Values, plotted: Plotted) -> None:
        self._colour, self._split = chosen.get("colour"), chosen.get("split")
        one: tuple[np.ndarray, list[int], list[str]] = np.zeros(len(plotted.rows), np.intp), [NO_GROUP], [""]
        self._shades, self._colours, self._names = plotted.groups(table[self._colour]) if self._colour else one
        self.panels, codes, self.titles = plotted.groups(table[self._split], MOST_PANELS) if self._split else one
        gathered = self._split and table[self._split].level_count > MOST_PANELS and MOST_PANELS - 1 in codes
        self._rest = codes.index(MOST_PANELS - 1) if gathered else None
        self._layers: list[tuple[int, Layer]] = []

    @property
    def colour_count(self) -> int:
        return len(self._colours)

    def __iter__(self) -> Iterator[Series]:
        """Colour by colour, which is the legend's order."""
        if self._colour or self._split:
            keys = self._shades.astype(np.uint16) * len(self.titles) + self.panels.astype(np.uint16)
            ends = np.cumsum(np.bincount(keys))
            parts = np.split(np.argsort(keys, kind="stable"), ends[:-1])
        else:
            parts = [np.arange(len(self.panels))]
        for key, own in enumerate(parts):
            shade, panel = divmod(key, len(self.titles))
            if len(own):
                yield Series(panel, shade, self._colours[shade] if self._colour else "accent", self._names[shade], own)

    def add(self, panel: int, *layers: Layer) -> None:
        self._layers += [(panel, layer) for layer in layers]

    def chart(self, chart: Chart, order: tuple[type, ...] = ()) -> Chart:
        """With the layers, of which the kinds in `order` are drawn last."""
        placed = sorted(self._layers, key=lambda each: order.index(type(each[1])) if type(each[1]) in order else -1)
        chart = replace(chart, layers=tuple(layer for _, layer in placed))
        chart = replace(chart, groups_label=self._colour) if self._colour else chart
        if not self._split:
            return chart
        shown = [panel for panel in range(len(self.titles)) if panel != self._rest]
        if self._rest is not None:  # taken together they would flatten every other panel
            placed = [each for each in placed if each[0] != self._rest]
            remark = (
                f"Only the largest values of {self._split} have a panel; the rest {self.titles[self._rest]} do not."
            )
            chart = replace(chart, footnote=f"{chart.footnote} {remark}".strip())
        facets = Facets(self._split, tuple(self.titles[at] for at in shown), tuple(shown.index(at) for at, _ in placed))
        layers = tuple(layer for _, layer in placed)
        return replace(chart, title=f"{chart.title}, for each {self._split}", layers=layers, facets=facets)
