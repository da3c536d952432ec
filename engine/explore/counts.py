"""How many rows each category has."""

from typing import Any

import numpy as np

from engine.core import wording
from engine.core.charts import Axis, Bars, Chart, Members
from engine.core.settings import Setting, Values, choices
from engine.core.views import View, pick
from engine.core.work import Work
from engine.explore.columns import best_first, colour_option, groups_with_gaps, split_by, titled
from engine.preprocessing.inputs import Input
from engine.tables.column import Column
from engine.tables.meanings.words import NONE_CHOSEN
from engine.tables.table import Table


def _options(table: Table) -> tuple[Setting, ...]:
    first = best_first([column for column in table.columns if not column.continuous] or list(table.columns))[0]
    return (
        pick("column", "Column", "The column whose values are counted.", table.names, first),
        colour_option(table),
        Setting(
            "length",
            "Show",
            "Shares within each bar make it easy to compare how the colours divide.",
            kind="choice",
            default="count",
            choices=choices(count="Number of rows", share="Share of all rows", within="Share of each bar"),
        ),
        Setting(
            "order",
            "Order",
            "The order of the bars. Automatic keeps a scale in order, and otherwise starts with the commonest.",
            kind="choice",
            default="automatic",
            choices=choices(automatic="Automatic", count="Commonest first", name="By name or value"),
        ),
    )


def _choices(column: Column) -> tuple[np.ndarray, np.ndarray, tuple[str, ...]]:
    """A row counts once for each of its choices. Gives those rows, the choice of each, and the names."""
    each = Input.of(column)
    masks = np.append(each.masks, 0)[column.data]
    members = [np.flatnonzero(masks >> bit & 1) for bit in range(len(each.choices))] + [np.flatnonzero(masks == 0)]
    codes = np.repeat(np.arange(len(members)), list(map(len, members)))
    return np.concatenate(members), codes, (*each.choices, NONE_CHOSEN)


def _counts(table: Table, chosen: Values, work: Work) -> Chart:
    column = table[chosen["column"]]
    rows, codes, names = (
        _choices(column)
        if column.style.separator and column.levels
        else (np.arange(len(table)), *groups_with_gaps(column))
    )
    totals, order = np.bincount(codes, minlength=len(names)), np.arange(len(names))
    by_count = chosen["order"] == "count" or (chosen["order"] == "automatic" and not column.style.scale)
    if by_count and not column.continuous:
        filled = slice(len(names) - bool(column.gap_count))
        order[filled] = np.argsort(-totals[filled], kind="stable")
    order = order[totals[order] > 0]
    units: dict[str, Any] = {"count": 1, "share": len(table) / 100, "within": totals[order] / 100}
    unit = units[chosen["length"]]
    bar_of = np.zeros(len(names), np.intp)
    bar_of[order] = np.arange(len(order))
    layers, reached = [], np.zeros(len(order))
    for colour, name, members in split_by(table, chosen["colour"]):
        if (members := members[rows]).any():
            lengths = np.bincount(codes[members], minlength=len(names))[order] / unit
            positions = np.arange(len(order), dtype=float)
            own = Members(rows[members], bar_of[codes[members]])
            layers.append(Bars(positions, lengths, 0.75, name, colour, True, bases=reached, members=own))
            reached = reached + lengths
    top = int(totals.argmax())
    return Chart(
        titled(column.name, chosen["colour"]),
        Axis("Rows", "whole") if chosen["length"] == "count" else Axis("Share of rows (%)"),
        Axis(column.name, "category", tuple(names[place] for place in order), reverse=True),
        tuple(layers),
        f"The commonest is {wording.quoted(names[top])}, in {totals[top]:,} of {wording.count(len(table), 'row')} "
        f"({wording.percent(totals[top] / len(table))}).",
        groups_label=chosen["colour"] or "",
    )


COUNTS = View("counts", "Counts", "How many rows each category has.", _counts, _options)
