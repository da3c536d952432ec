"""Binary trees as flat arrays: one tree, a forest or a boosted sum."""

from dataclasses import dataclass

import numpy as np

from engine.compiled import lean_kernel
from engine.models.links import apply_link, score_count
from engine.models.shape import Shape, require, require_array, require_within
from engine.work import Work, blocks

LEAF = -1
GAP_GOES_LEFT = 1
ON_CATEGORY = 2
SET_WORDS = 4
ROWS_PER_BLOCK = 2_048


@dataclass(frozen=True, eq=False)
class Trees(Shape, stored_as="trees"):
    """The score is `base` plus, for each tree, its weight times the row of `values` that its leaf names.

    A node sends a row to `children[node]` (left) or to the node after that (right). On a number, left means at
    most the threshold. On a category, the threshold names a row of `sets`: a bit for each slot that goes left.
    In a leaf, the column is `LEAF` and the child is a row of `values`, which is added to the
    scores from the tree's entry of `first_scores` onwards.
    """

    columns: np.ndarray
    thresholds: np.ndarray
    flags: np.ndarray
    children: np.ndarray
    sets: np.ndarray
    values: np.ndarray
    roots: np.ndarray
    weights: np.ndarray
    first_scores: np.ndarray
    base: np.ndarray
    link: str = "identity"

    @property
    def seconds_per_row(self) -> float:
        return 7e-9 * len(self.roots) * float(np.log2(1 + len(self.columns) / max(len(self.roots), 1)))

    def predict(self, matrix: np.ndarray, work: Work) -> np.ndarray:
        return apply_link(self.link, self.scores(matrix, work))

    def scores(self, matrix: np.ndarray, work: Work) -> np.ndarray:
        scores = np.tile(self.base, (len(matrix), 1))

        def add(block: slice) -> None:
            rows = np.array(matrix[block], order="C")
            _add_trees(
                self._nodes,
                self.values,
                self.roots,
                self.weights,
                self.first_scores,
                rows,
                np.empty(len(rows), np.int32),
                scores[block],
                work.stop_flag,
            )

        work.map(add, blocks(len(matrix), ROWS_PER_BLOCK))
        return scores

    def leaves(self, rows: np.ndarray, tree: int) -> np.ndarray:
        """The node in which each row ends. Give the rows in C order to save a copy."""
        reached = np.empty(len(rows), np.int32)
        _descend(self._nodes, int(self.roots[tree]), np.ascontiguousarray(rows), reached)
        return reached

    @property
    def _nodes(self) -> tuple[np.ndarray, ...]:
        return self.columns, self.thresholds, self.flags, self.children, self.sets

    def verify(self, width: int, outputs: int) -> None:
        scores = score_count(self.link, outputs)
        require_array(self.columns, np.int32, None)
        require_array(self.roots, np.int32, None)
        nodes, trees = len(self.columns), len(self.roots)
        require_array(self.thresholds, np.float64, nodes)
        require_array(self.flags, np.uint8, nodes)
        require_array(self.children, np.int32, nodes)
        require_array(self.sets, np.uint64, None, SET_WORDS)
        require_array(self.values, np.float64, None, None)
        require_array(self.weights, np.float64, trees)
        require_array(self.first_scores, np.int32, trees)
        require_array(self.base, np.float64, scores)
        require_within(self.columns, LEAF, width)
        require_within(self.roots, 0, nodes)
        require_within(self.first_scores, 0, scores - self.values.shape[1] + 1)
        leaf = self.columns == LEAF
        require_within(self.children[leaf], 0, len(self.values))
        require_within(self.children[~leaf], 0, nodes - 1)
        require((self.children[~leaf] > np.flatnonzero(~leaf)).all())  # so that no path loops
        require_within(self.thresholds[~leaf & (self.flags & ON_CATEGORY > 0)], 0, len(self.sets))


@lean_kernel
def _descend(nodes: tuple[np.ndarray, ...], root: int, rows: np.ndarray, reached: np.ndarray) -> None:
    columns, thresholds, flags, children, sets = nodes
    # Several rows go down together, a step each in turn, so that their waits for memory overlap.
    for first in range(0, len(rows), 16):
        end = min(first + 16, len(rows))
        for row in range(first, end):
            reached[row] = root
        moving = True
        while moving:
            moving = False
            for row in range(first, end):
                node = reached[row]
                if columns[node] == LEAF:
                    continue
                moving = True
                value = rows[row, columns[node]]
                if np.isnan(value):
                    right = flags[node] & GAP_GOES_LEFT == 0
                elif flags[node] & ON_CATEGORY:
                    slot = int(value) & (64 * SET_WORDS - 1)
                    right = sets[int(thresholds[node]), slot >> 6] >> np.uint64(slot & 63) & np.uint64(1) == 0
                else:
                    right = value > thresholds[node]
                reached[row] = children[node] + right


@lean_kernel
def _add_trees(
    nodes: tuple[np.ndarray, ...],
    values: np.ndarray,
    roots: np.ndarray,
    weights: np.ndarray,
    first_scores: np.ndarray,
    rows: np.ndarray,
    reached: np.ndarray,
    scores: np.ndarray,
    stop: np.ndarray,
) -> None:
    children = nodes[3]
    for tree in range(len(roots)):
        if stop[0]:
            return
        _descend(nodes, np.int64(roots[tree]), rows, reached)  # type: ignore[arg-type]
        for row in range(len(rows)):
            for place in range(values.shape[1]):
                scores[row, first_scores[tree] + place] += weights[tree] * values[children[reached[row]], place]
