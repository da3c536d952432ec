"""The share of rows with each value (PMF), and at or below each value (ECDF)."""

from dataclasses import replace

import numpy as np

from engine.core import wording
from engine.core.charts import Axis, Bars, Chart, Colour, Layer, Line, Points
from engine.core.errors import InputError
from engine.core.settings import Setting, Values
from engine.core.views import View, pick
from engine.core.work import Work
from engine.explore.columns import (
    MOST_GROUPS,
    axis_of,
    best_first,
    colour_option,
    column_option,
    groups_of,
    left_out,
    split_by,
    titled,
)
from engine.explore.distributions.tally import Tally
from engine.explore.histogram import MARGIN
from engine.explore.scales import refuse_if_too_large
from engine.tables.column import Column
from engine.tables.summary import summary_of
from engine.tables.table import Table

MOST_BARS_ACROSS = 400


def _group_tallies(table: Table, column: Column, by: str | None, work: Work) -> list[tuple[str, Colour, Tally]]:
    groups: list[tuple[str, Colour, Tally]] = []
    for colour, name, members in split_by(table, by):
        work.check()
        if (tally := Tally.of(column, members)).rows:
            groups.append((name, colour, tally))
    return groups


def _pmf_options(table: Table) -> tuple[Setting, ...]:
    few = [each for each in table.columns if each.kind == "number" and 1 < summary_of(each).distinct <= MOST_GROUPS]
    first = best_first(few or list(table.columns))[0]
    return pick("column", "Column", "The column whose values are counted.", table.names, first), colour_option(table)


def _placed(column: Column, tally: Tally) -> tuple[Column, Axis]:
    """Where each row lies along the axis. A few numbers that are not small counts are set side by side, as labels."""
    axis = axis_of(column)
    if not column.continuous:
        return replace(column, data=groups_of(column)[0]), axis
    if len(tally.values) > MOST_GROUPS or (axis.kind == "whole" and np.ptp(tally.values) < 2 * MOST_GROUPS):
        return column, axis
    places = np.where(column.gaps, np.nan, np.searchsorted(tally.values, column.data))
    return replace(column, data=places), Axis(column.name, "category", tuple(map(tally.name_of, tally.values)))


def _pmf(table: Table, chosen: Values, work: Work) -> Chart:
    refuse_if_too_large(column := table[chosen["column"]])
    everyone = Tally.of(column)
    if not everyone.rows:
        raise InputError(f"{wording.quoted(column.name)} is empty; choose a column with values.")
    top = int(everyone.counts.argmax())
    caption = (
        f"{wording.count(len(everyone.values), 'different value')} in {wording.count(everyone.rows, 'row')}. "
        f"The commonest is {wording.quoted(everyone.name_of(everyone.values[top]))}, "
        f"in {wording.percent(everyone.shares[top])} of them."
    )
    if column.continuous and len(everyone.values) > max(everyone.rows / 3, MOST_GROUPS):
        caption += " Few values repeat, so the histogram will show more."
    if chosen["colour"] is not None:
        caption += " Each colour adds up to 100%."
    placed, axis = _placed(column, everyone)
    groups = _group_tallies(table, placed, chosen["colour"], work)
    width = 0.8 / len(groups)
    # A bar stands for one value only where values are a whole step apart. Elsewhere it would read as a range.
    as_bars = axis.kind == "category" or (axis.kind == "whole" and np.ptp(everyone.values) < MOST_BARS_ACROSS * width)
    layers: list[Layer] = []
    for place, (name, colour, tally) in enumerate(groups):
        if not as_bars:
            layers.append(Points(tally.values, tally.shares * 100, name, colour, members=tally.members()))
        else:
            beside = (place - (len(groups) - 1) / 2) * width
            layers.append(Bars(tally.values + beside, tally.shares * 100, width, name, colour, members=tally.members()))
    tallest = 100 * max(tally.shares.max() for _, _, tally in groups)
    return Chart(
        f"{titled(column.name, chosen['colour'])}: share with each value (PMF)",
        axis,
        Axis("Share of rows (%)", span=(0, tallest * (1 + MARGIN))),
        tuple(layers),
        caption + left_out(column.gap_count),
        groups_label=chosen["colour"] or "",
    )


def _ecdf(table: Table, chosen: Values, work: Work) -> Chart:
    refuse_if_too_large(column := table[chosen["column"]])
    groups = _group_tallies(table, column, chosen["colour"], work)
    everyone = groups[0][2] if len(groups) == 1 else Tally.of(column)
    low, high = everyone.values[[0, -1]]
    room = (high - low) * MARGIN or max(abs(low) * MARGIN, 1)
    lines = tuple(
        Line(
            np.r_[low - room, tally.values, high + room],
            np.r_[0, tally.cumulative, 1] * 100,
            name,
            colour,
            steps=True,
            members=tally.members(1),
        )
        for name, colour, tally in groups
    )
    years = wording.are_years(np.nanmin(column.data), np.nanmax(column.data), column.name)
    show = wording.date if column.kind == "date" else lambda value: wording.number(value, 6, years)
    half, most = map(show, everyone.quantile(np.array([0.5, 0.9])))
    return Chart(
        f"{titled(column.name, chosen['colour'])}: cumulative share (ECDF)",
        replace(axis_of(column), span=(low - room, high + room)),
        Axis("Share of rows at or below (%)", span=(-2, 102)),
        lines,
        f"The line is steep where values are common. Of {wording.count(everyone.rows, 'row')}, at least half are at "
        f"or below {half}, and at least 9 in 10 at or below {most}.{left_out(column.gap_count)}",
        groups_label=chosen["colour"] or "",
    )


PMF = View("pmf", "Shares (PMF)", "The share of rows with each value.", _pmf, _pmf_options)
ECDF = View(
    "ecdf",
    "Cumulative",
    "The share of rows at or below each value (ECDF).",
    _ecdf,
    lambda table: (column_option(table), colour_option(table)),
)
