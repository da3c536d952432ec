"""Bars for each category: how many rows it has, or the total of a number."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from engine.core import wording
from engine.core.charts import NO_GROUP, Axis, Bars, Chart, Colour, Members
from engine.core.errors import InputError
from engine.core.settings import Setting, Values, choices
from engine.core.views import View, pick
from engine.core.work import Work
from engine.edits.pivots.measures import usual_aggregate
from engine.explore.columns import (
    MOST_GROUPS,
    best_first,
    colour_option,
    grouping_option,
    left_out,
    number_option,
    titled,
)
from engine.explore.multiples import SUMMARIES, Multiples, Plotted, split_option, summarised, summary_option
from engine.explore.ratings import tones_of
from engine.explore.scales import drawable
from engine.preprocessing.inputs import Input
from engine.tables.cells.words import NONE_CHOSEN
from engine.tables.column import Column
from engine.tables.table import Table

WIDTH = 0.75
# The tones of a scale are made of the colours before this one.
FIRST_OFF_SCALE = 6

_ORDER = Setting(
    "order",
    "Order",
    "The order of the bars. Automatic keeps a scale in order, and otherwise starts with the longest.",
    kind="choice",
    default="automatic",
    choices=choices(automatic="Automatic", count="Longest first", name="By name or value"),
    advanced=True,
)
_BESIDE = Setting("beside", "Side by side", "Gives each colour a bar of its own.", kind="flag", default=False)


def adds_up(column: Column) -> bool:
    return usual_aggregate(column) == "sum"


def _options(length: str, table: Table) -> tuple[Setting, ...]:
    ranked = best_first([column for column in table.columns if not column.continuous] or list(table.columns))
    colour = colour_option(table)
    shown = choices(count="Number of rows", share="Share of all rows", within="Share of each bar")
    return (
        pick("column", "Column", "The column whose values are counted.", table.names, ranked[0]),
        replace(colour, default=ranked[:2][-1]) if length == "within" else colour,
        split_option(table),
        Setting(
            "length", "Show", "Shares within each bar compare how the colours divide.", "choice", length, choices=shown
        ),
        _ORDER,
    )


def _total_options(table: Table) -> tuple[Setting, ...]:
    return (
        grouping_option(table, "column", "Each value of this column gets a bar."),
        number_option(table, "value"),
        colour_option(table),
        split_option(table),
        summary_option("bar", "sum"),
        _ORDER,
    )


def _further(table: Table, chosen: Values) -> tuple[Setting, ...]:
    """Only counts and totals can be stacked."""
    stackable = chosen["colour"] is not None and chosen.get("summary", "sum") == "sum"
    whole = Setting("whole", "To 100%", "Shows each colour's share of its bar.", kind="flag", default=False)
    return ((_BESIDE, whole) if "summary" in chosen else (_BESIDE,)) if stackable else ()


def _choices(column: Column) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """A row counts once for each of its choices. Gives those rows, the choice of each, and the names."""
    each = Input.of(column)
    masks = np.append(each.masks, 0)[column.data]
    members = [np.flatnonzero(masks >> bit & 1) for bit in range(len(each.choices))] + [np.flatnonzero(masks == 0)]
    used = {name: rows for name, rows in zip((*each.choices, NONE_CHOSEN), members, strict=True) if len(rows)}
    codes = np.repeat(np.arange(len(used)), list(map(len, used.values())))
    return np.concatenate(list(used.values())), codes, list(used)


def _categories(
    column: Column, plotted: Plotted, order: str
) -> tuple[Plotted, np.ndarray, list[str], tuple[str, float]]:
    """The rows again, the bar of each, the bars' names, and the name and size of the longest single one."""
    if column.style.separator and column.levels and plotted.values is None:
        rows, codes, names = _choices(column)
        plotted, ranked = Plotted(rows), len(names)
    else:
        codes, colours, names = plotted.groups(column)
        # Gaps, and the gathered rest, stay at the end.
        last = (NO_GROUP, MOST_GROUPS - 1) if column.level_count > MOST_GROUPS else (NO_GROUP,)
        ranked = sum(colour not in last for colour in colours)
    sizes, places = summarised(plotted.amounts, codes, len(names), plotted.summary), np.arange(len(names))
    if not column.continuous and (order == "count" or (order == "automatic" and not column.style.scale)):
        places[:ranked] = np.argsort(-sizes[:ranked], kind="stable")
    top = int(sizes[: ranked or None].argmax())
    return plotted, np.argsort(places)[codes], [names[place] for place in places], (names[top], sizes[top])


def _graded(column: Column) -> dict[str, Colour]:
    """The colours of ordered labels, by name. Empty if they have no order, or are only two."""
    scale = column.style.scale
    if column.style.unranked or len(scale) < 3 or column.level_count > MOST_GROUPS:
        return {}
    off = (label for label in column.levels if label not in scale)
    others: dict[str, Colour] = {label: at for at, label in enumerate(off, max(len(scale), FIRST_OFF_SCALE))}
    return others | dict(zip(scale, tones_of(scale), strict=True))


def _drawn(table: Table, chosen: Values, plotted: Plotted, marks: np.ndarray, count: int, length: str) -> Multiples:
    multiples, values, stackable = Multiples(table, chosen, plotted), plotted.amounts, plotted.summary == "sum"
    wholes = np.bincount(multiples.panels * count + marks, values, len(multiples.titles) * count).reshape(-1, count)
    sizes: Any = {"count": 100, "share": len(table), "within": np.where(wholes, wholes, 1)}[length]
    units = np.broadcast_to(sizes, wholes.shape) / 100
    beside = 1 if stackable and not chosen.get("beside") else multiples.colour_count
    places, reached = np.arange(count), np.zeros((2, *wholes.shape))  # upwards and downwards
    graded = _graded(table[chosen["colour"]]) if chosen["colour"] else {}
    for series in multiples:
        own, offset = series.own, (series.shade - (beside - 1) / 2) * WIDTH / beside * (beside > 1)
        lengths = summarised(values[own], marks[own], count, plotted.summary) / units[series.panel]
        lengths = np.nan_to_num(lengths) if stackable else lengths
        stack, members = (1 * (lengths < 0), series.panel, places), Members(plotted.rows[own], marks[own])
        colour = graded.get(series.name, series.colour)
        bars = Bars(places + offset, lengths, WIDTH / beside, series.name, colour, True, members=members)
        multiples.add(series.panel, replace(bars, bases=reached[stack]) if beside == 1 else bars)
        reached[stack] += np.nan_to_num(lengths)
    return multiples


def _counts(table: Table, chosen: Values, work: Work) -> Chart:
    column, length = table[chosen["column"]], chosen["length"]
    plotted, marks, names, (top, size) = _categories(column, Plotted(np.arange(len(table))), chosen["order"])
    chart = Chart(
        titled(column.name, chosen["colour"]),
        Axis("Rows", "whole") if length == "count" else Axis("Share of rows (%)"),
        Axis(column.name, "category", tuple(names), reverse=True),
        (),
        f"The commonest is {wording.quoted(top)}, in {size:,.0f} of {wording.count(len(table), 'row')} "
        f"({wording.percent(size / len(table))}).",
    )
    return _drawn(table, chosen, plotted, marks, len(names), length).chart(chart)


def _totals(table: Table, chosen: Values, work: Work) -> Chart:
    column, value, word = table[chosen["column"]], table[chosen["value"]], SUMMARIES[chosen["summary"]].lower()
    rows, gaps, _ = drawable((value, False))
    plotted = Plotted(rows, value.data[rows], chosen["summary"])
    if (shares := chosen.get("whole")) and (plotted.amounts < 0).any():
        raise InputError(f"{wording.quoted(value.name)} has negative values, which have no share; untick To 100%.")
    plotted, marks, names, (top, size) = _categories(column, plotted, chosen["order"])
    caption = f"The greatest {word} is that of {wording.quoted(top)}: {wording.number(size)}."
    if plotted.summary == "sum" and column.kind != "date":  # a group may lead only by having more rows
        best, mean = _categories(column, replace(plotted, summary="mean"), chosen["order"])[3]
        caption += f" Per row, {wording.quoted(best)} has the most: {wording.number(mean)}." * (best != top)
    extent = ""
    if column.kind == "date":  # the first and last periods may be incomplete
        first, last = (wording.date(each)[:10] for each in column.extremes)
        extent = f"The rows run from {first} to {last}."
    chart = Chart(
        titled(value.name, column.name),
        Axis(f"{value.name} ({'% of the bar' if shares else word})"),
        Axis(column.name, "category", tuple(names), reverse=True),
        (),
        caption,
        footnote=(extent + left_out(gaps)).strip(),
    )
    return _drawn(table, chosen, plotted, marks, len(names), "within" if shares else "count").chart(chart)


COUNTS = View("counts", "Counts", "How many rows each category has.", _counts, partial(_options, "count"), _further)
SHARES = View(
    "shares",
    "100% bars",
    "How each category divides among the colours.",
    _counts,
    partial(_options, "within"),
    _further,
)
TOTALS = View(
    "totals", "Totals", "A bar for the total of a number in each category.", _totals, _total_options, _further
)
