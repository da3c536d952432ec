"""Which group each row belongs to, and its place in time, as the columns that are named for that say."""

import re

import numpy as np

from engine.core import wording
from engine.core.errors import InputError
from engine.core.sampling import fingerprints, sample_rows
from engine.core.work import Work
from engine.preprocessing.ties import codes_of, tally
from engine.tables.column import Column
from engine.validation.dataset import Dataset


def group_numbers(dataset: Dataset, names: tuple[str, ...]) -> np.ndarray:
    """Shared by rows that agree in these columns. A row with none of them filled in is a group of its own."""
    columns = [dataset.table[name] for name in names]
    values = [each.data[dataset.rows] for each in columns]
    groups = codes_of(values[0] if len(values) == 1 else fingerprints(values, Work()))
    blank = np.logical_and.reduce([each.gaps[dataset.rows] for each in columns])
    return np.unique(np.where(blank, -1 - dataset.rows, groups), return_inverse=True)[1] if blank.any() else groups


def names_periods(column: Column) -> bool:
    """Labels such as 2021-03 or 2021 Q1, which begin with the year and so are listed in the order of time."""
    if column.labels is None or column.level_count < 3:
        return False
    some = column.labels.take(sample_rows(column.level_count, 50, 0)).to_pylist()
    return all(
        re.fullmatch(r"(19|20)\d\d[-/. ]?[-/.QWMqwm]\d\d?([-/.]\d\d?([ T][\d:.]+Z?)?)?", label) for label in some
    )


def orders_rows(column: Column) -> bool:
    return column.continuous or bool(column.style.scale) or names_periods(column)


def moments(dataset: Dataset, names: tuple[str, ...]) -> np.ndarray:
    """Numbers in the order of these columns, or of the file. A row with no time comes before all others."""
    times = np.zeros(len(dataset.rows)) if names else dataset.rows.astype(float)
    for column in map(dataset.table.__getitem__, names):
        if not orders_rows(column):
            raise InputError(
                f"{wording.quoted(column.name)} cannot order the rows, as it holds neither dates nor numbers; "
                "choose another column, or the order of the file."
            )
        places, counts = tally(column.data[dataset.rows])
        times = np.where(column.gaps[dataset.rows], -np.inf, times * len(counts) + places)
    return times
