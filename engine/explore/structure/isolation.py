"""An isolation forest: random cuts soon leave an unusual row alone.

Each tree is grown on a few rows. A row beyond their range may be cut off sooner than any of them, and is given the
depth to expect had it been among them. Without that, a label or a value that the few rows lack would pass as usual.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import digamma

from engine.core.compiled import kernel, lean_kernel
from engine.core.work import Work, blocks
from engine.tables.column import Column

GROVES, TREES_PER_GROVE, ROWS_PER_TREE = 20, 10, 256
CELLS_PER_BLOCK = 200_000
# A node's fields. Rows are cut on `COLUMN`, and tested against the range of `PROBE`, the same unless that is constant.
COLUMN, CUT, PROBE, LOW, HIGH, SIZE = range(6)


def usual_depths(most: int) -> np.ndarray:
    """For each number of rows, the mean depth at which random cuts leave one alone."""
    sizes = np.maximum(np.arange(most + 1), 1)
    return 2 * (digamma(sizes + 1) + np.euler_gamma - 1)


@kernel
def _grow(rows: np.ndarray, draws: np.ndarray, nodes: np.ndarray) -> None:
    """The nodes form a heap, in which a leaf's column is -1. `draws` has three random numbers for each."""
    width, starts, order = rows.shape[1], np.zeros(len(nodes), np.int64), np.arange(len(rows))
    columns = np.arange(width)
    nodes[1, SIZE] = len(rows)
    for node in range(1, len(nodes)):
        start, end = starts[node], starts[node] + int(nodes[node, SIZE])
        nodes[node, COLUMN] = -1
        for tried in range(width if end - start > 1 else 0):
            other = tried + int(draws[node, min(tried, 1)] * (tried * 7919 + 1) % 1 * (width - tried))
            columns[tried], columns[other] = columns[other], columns[tried]
            column, low, high = columns[tried], np.inf, -np.inf
            for at in range(start, end):
                low, high = min(low, rows[order[at], column]), max(high, rows[order[at], column])
            if tried == 0:
                nodes[node, PROBE], nodes[node, LOW], nodes[node, HIGH] = column, low, high
            if 2 * node >= len(nodes):
                break
            if low < high:
                cut, middle = low + draws[node, 2] * (high - low), start
                cut = cut if cut < high else low
                for at in range(start, end):
                    if rows[order[at], column] <= cut:
                        order[at], order[middle] = order[middle], order[at]
                        middle += 1
                nodes[node, COLUMN], nodes[node, CUT] = column, cut
                starts[2 * node], starts[2 * node + 1] = start, middle
                nodes[2 * node, SIZE], nodes[2 * node + 1, SIZE] = middle - start, end - middle
                break


@lean_kernel
def _descend(rows: np.ndarray, trees: np.ndarray, usual: np.ndarray, depths: np.ndarray, credit: np.ndarray) -> None:
    """Adds to each row's depth and, if `credit` has rows, how much of that each column saved."""
    for nodes in trees:
        for row in range(len(rows)):
            node, staying = 1, 1.0
            while nodes[node, SIZE] > 1:
                column, probe, ahead = int(nodes[node, COLUMN]), int(nodes[node, PROBE]), usual[int(nodes[node, SIZE])]
                low, high, value, leaving = nodes[node, LOW], nodes[node, HIGH], rows[row, probe], 0.0
                if value < low or value > high:
                    beyond = max(low - value, value - high)
                    leaving = staying * beyond / (beyond + (high - low))
                    if len(credit):
                        credit[row, probe] += leaving * (ahead - 1)
                staying -= leaving
                depths[row] += leaving + staying * (ahead if column < 0 else 1)
                if column < 0:
                    break
                value = rows[row, column]
                if value != value:  # a gap is no evidence, and goes with the crowd
                    node = 2 * node + (nodes[2 * node + 1, SIZE] > nodes[2 * node, SIZE])
                    continue
                node = 2 * node + (value > nodes[node, CUT])
                if len(credit):
                    credit[row, column] += staying * (ahead - 1 - usual[int(nodes[node, SIZE])])


class IsolationForest:
    """A label counts as a number: its rarity, plus a random amount that orders the common ones anew in each grove."""

    def __init__(self, columns: Sequence[Column], seed: int, work: Work) -> None:
        self._columns, self._seed, count = columns, seed, len(columns[0])
        self._usual = usual_depths(size := min(count, ROWS_PER_TREE))
        self._rarities = [None if each.continuous else _rarities(each) for each in columns]
        fills = [_fills(each) for each in columns]

        def grow(grove: int) -> np.ndarray:
            random = np.random.default_rng([seed, grove])
            rows = np.concatenate([random.choice(count, size, replace=False) for _ in range(TREES_PER_GROVE)])
            matrix = self._coded(rows, grove)
            for place in np.flatnonzero(np.isnan(matrix).any(axis=0)).tolist():
                gaps = np.isnan(matrix[:, place])
                matrix[gaps, place] = self._values(place, random.choice(fills[place], int(gaps.sum())), grove)
            trees = np.zeros((TREES_PER_GROVE, 2 << (size - 1).bit_length(), 6))
            for some, nodes in zip(np.split(matrix, TREES_PER_GROVE), trees, strict=True):
                _grow(some, random.random((len(nodes), 3)), nodes)
            return trees

        self._groves = work.map(grow, range(GROVES))

    def _values(self, place: int, rows: np.ndarray | slice, grove: int) -> np.ndarray:
        data, rarities = self._columns[place].data[rows], self._rarities[place]
        if rarities is None:
            return data / 4  # so that no range overflows
        return (rarities + np.random.default_rng([self._seed, grove, place]).random(len(rarities)))[data]

    def _coded(self, rows: np.ndarray | slice, grove: int) -> np.ndarray:
        return np.column_stack([self._values(place, rows, grove) for place in range(len(self._columns))])

    def _depths(self, rows: np.ndarray | slice, credit: np.ndarray, work: Work) -> np.ndarray:
        matrix = self._coded(rows, 0)
        depths, labelled = np.zeros(len(matrix)), [at for at, each in enumerate(self._columns) if not each.continuous]
        for grove, trees in enumerate(self._groves):
            work.check()
            for place in labelled:
                matrix[:, place] = self._values(place, rows, grove)
            _descend(matrix, trees, self._usual, depths, credit)
        return depths / (GROVES * TREES_PER_GROVE)

    def scores(self, work: Work) -> np.ndarray:
        """From 0 to 1, as Liu, Ting and Zhou define them."""
        pieces = blocks(len(self._columns[0]), max(CELLS_PER_BLOCK // max(len(self._columns), 10), 1_000))
        depths = work.map(lambda rows: self._depths(rows, np.zeros((0, 0)), work), pieces)
        return 2 ** (-np.concatenate(depths) / self._usual[-1])

    def credit(self, rows: np.ndarray, work: Work) -> np.ndarray:
        """For each of these rows, how much each column does to isolate it."""
        credit = np.zeros((len(rows), len(self._columns)))
        self._depths(rows, credit, work)
        return credit


def _fills(column: Column) -> np.ndarray:
    """Some rows whose values can stand in for gaps while a tree grows."""
    filled = np.flatnonzero(~column.gaps)
    return filled[:: max(len(filled) // 1_000, 1)].copy()


def _rarities(column: Column) -> np.ndarray:
    """Of each label, and last of a gap, which is a value only in a tick box."""
    counts = column.label_counts()
    gap = -np.log(max(column.gap_count, 1)) if np.count_nonzero(counts) == 1 else np.nan
    return np.append(-np.log(np.maximum(counts, 1)), gap)
