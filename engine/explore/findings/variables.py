"""Columns as the search sees them: ranks and bins, which neither skew nor a wild value can mislead."""

from dataclasses import dataclass

import numpy as np

from engine.core import wording
from engine.core.sampling import sample_rows
from engine.core.work import Work
from engine.explore.columns import MOST_GROUPS
from engine.explore.interest import MOST_NUMBERS_AS_GROUPS
from engine.preprocessing.screening import unsuitable
from engine.tables.column import GAP_CODE, Column, code_counts
from engine.tables.table import Table

BINS = 128
FEWEST_ROWS = 12
FEWEST_IN_LEVEL = 3
SMALL_GROUP = 5
MOST_LEVELS = 1_000
MOST_ROWS = 100_000
MOST_CELLS = 10_000_000


@dataclass(frozen=True, eq=False)
class Variable:
    """`codes` are levels, or bins of about equal counts, below `size`. `labels` name them, if they are groups.

    `ranks` run from 0 to 1, with NaN gaps. Only numbers, dates, scales and columns of two values have them.
    """

    column: Column
    values: np.ndarray
    codes: np.ndarray
    size: int
    ranks: np.ndarray | None
    labels: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def quoted(self) -> str:
        return wording.quoted(self.column.name)

    @property
    def graded(self) -> bool:
        """It has an order, and more than two steps."""
        return self.ranks is not None and self.size > 2

    @property
    def measured(self) -> bool:
        return self.graded and self.column.continuous

    @property
    def dated(self) -> bool:
        return self.graded and self.column.kind == "date"

    @property
    def order(self) -> np.ndarray:
        """The ranks of a variable that is known to have them."""
        assert self.ranks is not None
        return self.ranks

    @property
    def spread(self) -> np.ndarray:
        """How far each row is from the middle one."""
        return np.abs(self.order - 0.5)

    def counts(self) -> np.ndarray:
        return code_counts(self.codes, self.size)

    def show(self, value: float) -> str:
        return shown(self.column, value)


def shown(column: Column, value: float, digits: int = 3) -> str:
    if column.kind == "date":
        return wording.date(np.floor(value))[:10]
    return wording.number(float(value), digits) if column.continuous else column.levels[round(value)]


def variables_of(table: Table, work: Work) -> list[Variable]:
    """Without IDs, free text and constants. A large table is sampled."""
    most = min(MOST_ROWS, max(MOST_CELLS // len(table.columns), 1_000))
    rows = slice(None) if len(table) <= most else sample_rows(len(table), most, 0)

    def prepare(column: Column) -> Variable | None:
        if unsuitable(column) or _names_small_groups(column):
            return None
        made = (_of_numbers if column.continuous else _of_labels)(column, column.data[rows])
        counts = made.counts()
        return made if counts.sum() >= FEWEST_ROWS and np.count_nonzero(counts) > 1 else None

    return [each for each in work.map(prepare, table.columns) if each is not None]


def _names_small_groups(column: Column) -> bool:
    """As a receipt's number does. That the few rows of each share a date is no news."""
    return column.level_count > MOST_GROUPS and len(column) - column.gap_count < SMALL_GROUP * column.level_count


def mid_ranks(counts: np.ndarray) -> np.ndarray:
    """Of bins in order, from 0 to 1."""
    return (np.cumsum(counts) - counts / 2) / max(counts.sum(), 1)


def _of_numbers(column: Column, values: np.ndarray) -> Variable:
    filled = np.isfinite(values)
    distinct, places, counts = np.unique(values[filled], return_inverse=True, return_counts=True)
    middles, bins = mid_ranks(counts), np.arange(len(distinct))
    if len(distinct) > BINS:
        bins = np.unique((middles * BINS).astype(int), return_inverse=True)[1]
    codes, ranks = np.full(len(values), GAP_CODE, np.int16), np.full(len(values), np.nan, np.float32)
    codes[filled], ranks[filled] = bins[places], middles[places]
    label = wording.date if column.kind == "date" else wording.exact
    labels = tuple(map(label, distinct.tolist())) if len(distinct) <= MOST_NUMBERS_AS_GROUPS else ()
    return Variable(column, values, codes, int(bins.max(initial=0)) + 1, ranks, labels)


def _of_labels(column: Column, values: np.ndarray) -> Variable:
    counts = code_counts(values, column.level_count)
    usable = counts >= FEWEST_IN_LEVEL
    scaled = bool(column.style.scale) and not column.style.unranked and column.level_count <= MOST_GROUPS
    if scaled:
        usable &= np.isin(column.levels, column.style.scale)
    kept = np.arange(column.level_count)  # few levels keep their codes, and so their colours
    if column.level_count > MOST_GROUPS:
        kept = np.sort(np.argsort(-counts, kind="stable")[: min(MOST_LEVELS, np.count_nonzero(usable))])
    renumbered = np.full(column.level_count + 1, GAP_CODE, np.int16)
    renumbered[kept] = np.where(usable[kept], np.arange(len(kept)), GAP_CODE)
    codes, ranks = renumbered[values], None
    if scaled or len(kept) == 2:
        ranks = np.append(mid_ranks(code_counts(codes, len(kept))), np.nan).astype(np.float32)[codes]
    labels = () if column.labels is None else tuple(column.labels.take(kept).to_pylist())
    return Variable(column, values, codes, len(kept), ranks, labels)


def both_filled(*variables: Variable) -> np.ndarray:
    return np.logical_and.reduce([each.codes >= 0 for each in variables])


def standardised(values: np.ndarray) -> np.ndarray:
    """Mean 0 and variance 1, with 0 for a gap."""
    filled = ~np.isnan(values)
    if not filled.any():
        return np.zeros(len(values), np.float32)
    centred = np.where(filled, values - values[filled].mean(), 0)
    return (centred / max(centred[filled].std(), 1e-6)).astype(np.float32)
