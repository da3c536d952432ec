"""Which stored rows lie within a radius, and the core rows by which density clustering places a row.

No list of neighbours is ever kept, so memory does not depend on the radius.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.compiled import lean_kernel
from engine.core.integrity import require, require_array, require_within
from engine.core.work import Work, blocks
from engine.predictors.predictor import Predictor

ROWS_PER_LEAF = 24
QUERIES_PER_BLOCK = 512
COUNT, LOWEST, TAKE = range(3)
TAKEN = 2**62


class RadiusSearch:
    """A KD-tree laid out as a heap. Each row has a key, and each node knows its rows' bounds and lowest key."""

    def __init__(self, rows: np.ndarray, keys: np.ndarray, radius: float, work: Work) -> None:
        leaves = 1 << (max(len(rows) - 1, 0) // ROWS_PER_LEAF).bit_length()
        self._order, edges = np.arange(len(rows)), np.arange(leaves + 1) * len(rows) // leaves
        bounds, lowest = np.zeros((2 * leaves, 2, rows.shape[1])), np.zeros(2 * leaves, np.int64)
        for node in range(1, 2 * leaves):
            work.check()
            span = leaves >> (node.bit_length() - 1)
            start, middle, end = edges[node * span - leaves + np.array([0, span // 2, span])]
            own = self._order[start:end]
            values = rows[own]
            bounds[node], lowest[node] = (values.min(axis=0), values.max(axis=0)), keys[own].min()
            if node < leaves:
                own[:] = own[np.argpartition(values[:, np.argmax(bounds[node, 1] - bounds[node, 0])], middle - start)]
        self._rows, self._squared = np.ascontiguousarray(rows[self._order]), float(radius) ** 2
        self._tree = keys[self._order].astype(np.int64), edges, bounds, lowest

    def _ask(self, queries: np.ndarray, mode: int, limit: int, work: Work) -> np.ndarray:
        answers = np.empty(len(queries), np.int64)

        def ask(block: slice) -> None:
            some = np.array(queries[block], order="C")
            _search(some, self._rows, *self._tree, self._squared, mode, limit, answers[block], work.stop_flag)

        work.map(ask, blocks(len(queries), QUERIES_PER_BLOCK))
        return answers

    def counts(self, queries: np.ndarray, enough: int, work: Work) -> np.ndarray:
        """How many rows are within reach of each query. Counting may end at `enough`."""
        return self._ask(queries, COUNT, enough, work)

    def lowest_keys(self, queries: np.ndarray, otherwise: int, work: Work) -> np.ndarray:
        return self._ask(queries, LOWEST, otherwise, work)

    def components(self, work: Work) -> np.ndarray:
        """For each row, the first of the rows that steps within reach join it to. This uses the search up."""
        keys, queue = self._tree[0], np.empty(len(self._rows), np.int64)
        firsts, done, end = np.empty(len(queue), np.int64), 0, 0
        for seed in np.argsort(self._order).tolist():
            if keys[seed] == TAKEN:
                continue
            start, reached = end, np.array([seed])
            while len(reached):
                work.report(done / len(queue))
                some = self._rows[reached]
                end += _search(some, self._rows, *self._tree, self._squared, TAKE, TAKEN, queue[end:], work.stop_flag)
                reached = queue[done : min(done + QUERIES_PER_BLOCK, end)]
                done += len(reached)
            firsts[self._order[queue[start:end]]] = self._order[seed]
        work.check()
        return firsts


@lean_kernel
def _search(
    queries: np.ndarray,
    rows: np.ndarray,
    keys: np.ndarray,
    edges: np.ndarray,
    bounds: np.ndarray,
    lowest: np.ndarray,
    squared: float,
    mode: int,
    limit: int,
    out: np.ndarray,
    stop: np.ndarray,
) -> int:
    """`out` gets an answer for each query or, when taking, the rows that were reached, whose number is returned."""
    leaves, taken = len(edges) - 1, 0
    for query in range(len(queries)):
        if stop[0]:
            break
        count, below = 0, TAKEN if mode == COUNT else limit
        # Depth first without a stack: a bit of `pending` is set for each level whose other child is still to come.
        node, pending = 1, 0
        while node and (mode != COUNT or count < limit):
            if lowest[node] < below and node < leaves:
                left = right = 0.0
                for column in range(rows.shape[1]):
                    value = queries[query, column]
                    left += max(bounds[2 * node, 0, column] - value, value - bounds[2 * node, 1, column], 0.0) ** 2
                    right += (
                        max(bounds[2 * node + 1, 0, column] - value, value - bounds[2 * node + 1, 1, column], 0.0) ** 2
                    )
                if min(left, right) <= squared:
                    node, pending = 2 * node + (right < left), 2 * pending + (max(left, right) <= squared)
                    continue
            elif lowest[node] < below:
                least = TAKEN
                for row in range(edges[node - leaves], edges[node - leaves + 1]):
                    if keys[row] < below:
                        distance = 0.0
                        for column in range(rows.shape[1]):
                            distance += (rows[row, column] - queries[query, column]) ** 2
                        if distance <= squared:
                            count += 1
                            if mode == LOWEST:
                                below = keys[row]
                            elif mode == TAKE:
                                keys[row], out[taken] = TAKEN, row
                                taken += 1
                    least = min(least, keys[row])
                above = node
                while above and lowest[above] != least:
                    lowest[above], least = least, min(least, lowest[above ^ 1])
                    above >>= 1
            while node and not pending & 1:
                node, pending = node >> 1, pending >> 1
            if node:
                node, pending = node ^ 1, pending ^ 1
        if mode != TAKE:
            out[query] = count if mode == COUNT else below
    return taken


@dataclass(frozen=True, eq=False)
class CoreRows(Predictor):
    """A row within `radius` of one of `rows` joins its cluster, and any other is noise, which is the last output.

    `ranks` numbers the rows' clusters in the order in which they claim a row that several reach, and `clusters` gives
    the output of each rank.
    """

    rows: np.ndarray
    ranks: np.ndarray
    clusters: np.ndarray
    radius: float

    @property
    def holds_training_rows(self) -> bool:
        return True

    @property
    def seconds_per_row(self) -> float:
        return 1e-6 + 5e-10 * self.rows.size * min(self.rows.shape[1] / 12, 1) ** 2

    @cached_property
    def _search(self) -> RadiusSearch:
        return RadiusSearch(self.rows, self.ranks, self.radius, Work())

    def predict(self, matrix: np.ndarray, work: Work) -> np.ndarray:
        noise = len(self.clusters)
        return np.eye(noise + 1)[np.append(self.clusters, noise)[self._search.lowest_keys(matrix, noise, work)]]

    def verify(self, width: int, outputs: int) -> None:
        require_array(self.rows, np.float64, None, width)
        require_array(self.ranks, np.int32, len(self.rows))
        require_array(self.clusters, np.int32, outputs - 1)
        require_within(self.ranks, 0, outputs - 1)
        require_within(self.clusters, 0, outputs - 1)
        require(self.rows.size > 0 and 0 < self.radius <= 1e154)
