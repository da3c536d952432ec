"""Rows that are stretches of one follow-up. Read as whole ones, they credit a treatment with the time spent waiting."""

import numpy as np

from engine.core import wording
from engine.core.errors import InputError
from engine.tables.column import Column
from engine.tables.table import Table

FEWEST_JOINS = 5


def refuse_stretches(table: Table, time: Column) -> None:
    """They show by a column of starts, each either the earliest or the end of the row above."""
    ends = time.data
    for column in (each for each in table.columns if each.kind == "number" and each is not time):
        starts = column.data
        if column.gap_count or (starts > ends).any():
            continue
        later = np.flatnonzero(starts > starts.min())
        if len(later) >= FEWEST_JOINS and (starts[later] == ends[later - 1]).mean() > 0.9:
            raise InputError(
                f"The rows are stretches of follow-up, from {wording.quoted(column.name)} to "
                f"{wording.quoted(time.name)}, which would give a false answer here; use a table with one row for each "
                "subject, holding what was known at the start."
            )
