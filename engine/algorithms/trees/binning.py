"""Columns as small whole codes, so that a tree finds its splits by counting instead of sorting."""

from typing import NamedTuple

import numpy as np

from engine.core.compiled import lean_kernel
from engine.core.settings import Setting, choices
from engine.core.work import Work

MOST_ROWS_EXACT = 5_000
QUANTILE_BINS = 511
MOST_BINS = 65_000
ROWS_FOR_QUANTILES = 100_000
ROWS_SEARCHED_TOGETHER = 512

THRESHOLDS = Setting(
    "thresholds",
    "Thresholds",
    f"Automatic tries every value up to {MOST_ROWS_EXACT:,} rows, and quantiles beyond.",
    kind="choice",
    default="auto",
    choices=choices(auto="Automatic", exact="Every value", binned="Quantiles (quicker)"),
    advanced=True,
)


class Binned(NamedTuple):
    """`codes[column, row]` is a bin below `counts[column]`, or that count itself for a gap.

    A column's bins start at `offsets[column]` in `lows` and `highs`, the extremes of the values in each.
    The bins of a category are its slots.
    """

    codes: np.ndarray
    counts: np.ndarray
    categorical: np.ndarray
    offsets: np.ndarray
    lows: np.ndarray
    highs: np.ndarray


def bins_for(thresholds: str, rows: int) -> int:
    exact = thresholds == "exact" or (thresholds == "auto" and rows <= MOST_ROWS_EXACT)
    return MOST_BINS if exact else QUANTILE_BINS


def bin_columns(matrix: np.ndarray, slot_counts: np.ndarray, most: int, work: Work) -> Binned:
    codes = np.empty(matrix.shape[::-1], np.uint16)

    def bin_column(column: int) -> tuple[np.ndarray, np.ndarray]:
        values = np.ascontiguousarray(matrix[:, column])
        edges = np.arange(slot_counts[column] - 1.0) if slot_counts[column] else _upper_edges(values, most)
        padded = np.full(1 << len(edges).bit_length(), np.inf)
        padded[: len(edges)] = edges
        lows, highs = np.full(len(edges) + 1, np.inf), np.full(len(edges) + 1, -np.inf)
        _encode(values, padded, codes[column], lows, highs)
        return lows, highs

    return gathered(codes, slot_counts > 0, work.quiet().map(bin_column, range(matrix.shape[1])))


def gathered(codes: np.ndarray, categorical: np.ndarray, extremes: list[tuple[np.ndarray, np.ndarray]]) -> Binned:
    """From each column's own lows and highs."""
    counts = np.array([len(lows) for lows, _ in extremes], np.int64)
    lows, highs = (np.concatenate([pair[side] for pair in extremes]) for side in (0, 1))
    return Binned(codes, counts, categorical, np.cumsum(counts) - counts, lows, highs)


def halfway(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """A threshold between two values. It stays below `high` even where no number lies between them."""
    middle = low / 2 + high / 2
    return np.where(middle < high, middle, low)


def _upper_edges(values: np.ndarray, most: int) -> np.ndarray:
    """The largest value of each bin but the last."""
    if len(values) > max(ROWS_FOR_QUANTILES, 8 * most):
        sample = values[np.random.default_rng(0).integers(len(values), size=ROWS_FOR_QUANTILES)]
        distinct = np.unique(sample)
        # With few distinct values, a rare one that the sample missed still deserves its own bin.
        values = sample if len(distinct) > most else values
    ordered = np.sort(values)
    ordered = ordered[: np.searchsorted(ordered, np.nan)]
    last_of_its_value = np.flatnonzero(ordered[1:] != ordered[:-1])
    if len(last_of_its_value) < most:
        return ordered[last_of_its_value]
    # Even steps through the rows and, at a quarter of the rate, through the distinct values:
    # a column that is mostly zeros would otherwise spend nearly all its steps on them.
    by_rows = ordered[np.linspace(0, len(ordered) - 1, most - most // 4, endpoint=False)[1:].astype(np.int64)]
    steps = np.linspace(0, len(last_of_its_value) - 1, most // 4).astype(np.int64)
    edges = np.union1d(by_rows, ordered[last_of_its_value[steps]])
    return edges[edges < ordered[-1]]


@lean_kernel
def _encode(values: np.ndarray, edges: np.ndarray, codes: np.ndarray, lows: np.ndarray, highs: np.ndarray) -> None:
    """`edges` is padded to a power of two. Many rows take each step of the binary search together, so none waits."""
    for first in range(0, len(values), ROWS_SEARCHED_TOGETHER):
        some, found = values[first : first + ROWS_SEARCHED_TOGETHER], codes[first : first + ROWS_SEARCHED_TOGETHER]
        found[:] = 0
        step = len(edges) >> 1
        while step:
            for row in range(len(some)):
                # A step appends a bit to the code. Adding `step` instead compiles to a branch, seven times as slow.
                code = np.uint64(2) * np.uint64(found[row])
                found[row] = code + np.uint64(edges[code * np.uint64(step) + np.uint64(step - 1)] < some[row])
            step >>= 1
        for row in range(len(some)):
            value, place = some[row], found[row]
            if np.isnan(value):
                found[row] = len(lows)
            else:
                lows[place], highs[place] = min(lows[place], value), max(highs[place], value)
