"""A tree whose splits may have any number of branches, as flat arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.compiled import lean_kernel
from engine.core.integrity import require, require_array, require_within
from engine.core.work import Work, blocks
from engine.predictors.predictor import Predictor
from engine.predictors.trees import LEAF

# How a node tells its branches apart.
BY_RANGE, BY_RANGE_OR_GAP, BY_SLOT = range(3)
ROWS_PER_BLOCK = 4_096


@dataclass(frozen=True, eq=False)
class ManyWayTree(Predictor):
    """Nodes are listed level by level, so a node's branches follow those of the node before it.

    `keys` says which rows a branch takes. By slot, it is that slot. By range, it is the branch's highest value, but
    the last range has no end; `BY_RANGE_OR_GAP` adds one more branch after it, for gaps. A row that fits no branch
    goes down them all, each for its entry of `shares`. `values` are the class probabilities of every node.
    """

    columns: np.ndarray
    kinds: np.ndarray
    branch_counts: np.ndarray
    keys: np.ndarray
    shares: np.ndarray
    values: np.ndarray

    @cached_property
    def first_branches(self) -> np.ndarray:
        return 1 + np.cumsum(self.branch_counts, dtype=np.int64) - self.branch_counts

    @property
    def parents(self) -> np.ndarray:
        """-1 for the root."""
        return np.append(-1, np.repeat(np.arange(len(self.columns)), self.branch_counts))

    def predict(self, matrix: np.ndarray, work: Work) -> np.ndarray:
        outputs = np.zeros((len(matrix), self.values.shape[1]))
        nodes = self.columns, self.kinds, self.first_branches, self.branch_counts, self.keys, self.shares, self.values

        def add(block: slice) -> None:
            waiting, portions = np.empty(len(self.columns), np.int64), np.empty(len(self.columns))
            _add_leaves(nodes, np.array(matrix[block], order="C"), waiting, portions, outputs[block], work.stop_flag)

        work.map(add, blocks(len(matrix), ROWS_PER_BLOCK))
        return outputs

    def verify(self, width: int, outputs: int) -> None:
        require_array(self.columns, np.int32, None)
        nodes = len(self.columns)
        require_array(self.kinds, np.uint8, nodes)
        require_array(self.branch_counts, np.int32, nodes)
        require_array(self.keys, np.float64, nodes)
        require_array(self.shares, np.float64, nodes)
        require_array(self.values, np.float64, nodes, outputs)
        require_within(self.columns, LEAF, width)
        require_within(self.kinds, BY_RANGE, BY_SLOT + 1)
        asks = self.columns != LEAF
        require((self.branch_counts[asks] >= 2).all() and not self.branch_counts[~asks].any())
        require(self.branch_counts.sum(dtype=np.int64) == nodes - 1)
        require((self.first_branches[asks] > np.flatnonzero(asks)).all())  # so that no path loops
        require(all(((array >= 0) & (array <= 1)).all() for array in (self.shares, self.values)))
        require(np.allclose(self.values.sum(axis=1), 1))
        require(np.allclose(np.bincount(self.parents[1:], self.shares[1:], nodes)[asks], 1))


@lean_kernel
def _branch(kind: int, keys: np.ndarray, first: int, count: int, value: float) -> int:
    """The branch that takes this value, or -1."""
    last = first + count - 1
    if np.isnan(value):
        return last if kind == BY_RANGE_OR_GAP else -1
    last -= kind == BY_RANGE_OR_GAP
    while first < last and keys[first] < value:
        first += 1
    return -1 if kind == BY_SLOT and keys[first] != value else first


@lean_kernel
def _add_leaves(
    nodes: tuple[np.ndarray, ...],
    rows: np.ndarray,
    waiting: np.ndarray,
    portions: np.ndarray,
    outputs: np.ndarray,
    stop: np.ndarray,
) -> None:
    columns, kinds, firsts, counts, keys, shares, values = nodes
    for row in range(len(rows)):
        waiting[0], portions[0], left = 0, 1.0, 1
        while left and not stop[0]:
            left -= 1
            node, portion = waiting[left], portions[left]
            while columns[node] != LEAF:
                branch = _branch(kinds[node], keys, firsts[node], counts[node], rows[row, columns[node]])
                if branch < 0:
                    break
                node = branch
            for branch in range(firsts[node], firsts[node] + counts[node]):
                waiting[left], portions[left] = branch, portion * shares[branch]
                left += 1
            if columns[node] == LEAF:
                for label in range(values.shape[1]):
                    outputs[row, label] += portion * values[node, label]
