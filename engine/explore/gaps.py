"""Which columns have gaps, and the quick fix that fills them."""

import numpy as np

from engine.algorithms.trees.fill_gaps import GuessGaps, fillable, why_unfillable
from engine.core import wording
from engine.core.charts import Axis, Bars, Chart, Colour, Members
from engine.core.errors import InputError
from engine.core.settings import Setting, Values
from engine.core.views import View, pick
from engine.core.work import Work
from engine.preprocessing.screening import usable_inputs
from engine.preprocessing.targets import likely_target
from engine.tables.column import Column
from engine.tables.table import ApplyStep, Table

MOST_BARS = 20


def gappy_columns(table: Table) -> list[Column]:
    """Those with most gaps first. A table without any is refused."""
    if not any(column.gap_count for column in table.columns):
        raise InputError(f"{table.name} has no gaps: every cell is filled.")
    return sorted((column for column in table.columns if column.gap_count), key=lambda column: -column.gap_count)


def _options(table: Table) -> tuple[Setting, ...]:
    gappy_columns(table)
    help = "This column is neither filled nor used to fill others, which would give its answers away."
    return (pick("target", "Column to predict", help, table.names, likely_target(table), none="(none)"),)


def _picture(table: Table, chosen: Values, work: Work) -> Chart:
    gappy = gappy_columns(table)
    without = () if chosen["target"] is None else (chosen["target"],)
    incomplete = np.zeros(len(table), bool)
    for column in gappy:
        work.check()
        incomplete |= column.gaps
    names = fillable(table, without) if len(usable_inputs(table, without)[0]) > 1 else ()

    shown = gappy[:MOST_BARS]
    shares = np.array([100 * column.gap_count / len(table) for column in shown])
    can_fill = np.array([column.name in names for column in shown])
    kinds: tuple[tuple[np.ndarray, str, Colour], ...] = (
        (can_fill, "Can be filled", "accent"),
        (~can_fill, "Left as it is", "neutral"),
    )

    def members(which: np.ndarray) -> Members:
        rows = [np.flatnonzero(shown[place].gaps) for place in np.flatnonzero(which)]
        return Members(np.concatenate(rows), np.repeat(np.arange(len(rows), dtype=np.int16), list(map(len, rows))))

    layers = tuple(
        Bars(np.flatnonzero(which) * 1.0, shares[which], 0.7, name, colour, horizontal=True, members=members(which))
        for which, name, colour in kinds
        if which.any()
    )
    caption = (
        f"Gaps are in {incomplete.sum():,} of {wording.count(len(table), 'row')} and {len(gappy):,} of "
        f"{wording.count(len(table.columns), 'column')}. Models cope with gaps by themselves, so fill them only if you "
        "need a complete table."
    )
    reasons = [
        f"{wording.quoted(column.name)} "
        + ("is to be predicted" if column.name in without else why_unfillable(column) or "has no column to help it")
        for column in gappy
        if column.name not in names
    ]
    if reasons:
        caption += f" Not filled: {wording.listed(reasons, 3)}."
    if len(shown) < len(gappy):
        caption += f" The {len(shown)} columns with the most are shown."
    count = wording.count(sum(table[name].gap_count for name in names), "gap")
    return Chart(
        f"Gaps in {table.name}",
        Axis("Share of rows with a gap (%)"),
        Axis("Column", "category", tuple(f"{each.name} ({each.gap_count:,})" for each in shown), reverse=True),
        layers,
        caption,
        fixes=(ApplyStep(f"Fill {count} with forests' guesses", GuessGaps(names, without)),) if names else (),
    )


GAPS = View("gaps", "Gaps", "Which columns have empty cells, and a way to fill them.", _picture, _options)
