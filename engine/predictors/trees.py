"""Binary trees as flat arrays: one tree, a forest or a boosted sum."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from engine.core.compiled import lean_kernel
from engine.core.integrity import require, require_array, require_within
from engine.core.work import Work, blocks
from engine.predictors.predictor import Predictor, apply_link, score_count
from engine.predictors.ramps import Ramps

LEAF = -1
GAP_GOES_LEFT = 1
ON_CATEGORY = 2
SET_WORDS = 4
# A longer block makes more use of each tree while it is in the cache; a shorter one shares few rows among the cores.
FEWEST_ROWS_PER_BLOCK, MOST_ROWS_PER_BLOCK = 2_048, 8_192
ANSWERS_PER_BLOCK = 200_000
ROWS_TOGETHER = 62


@dataclass(frozen=True, eq=False)
class Trees(Predictor):
    """The score is `base`, any linear `start`, and for each tree its weight times the `values` that its leaf names.

    A node sends a row to `children[node]` (left) or to the node after that (right). On a number, left means at
    most the threshold. On a category, the threshold names a row of `sets`: a bit for each slot that goes left.
    In a leaf, the column is `LEAF` and the child is a row of `values`, which is added to the
    scores from the tree's entry of `first_scores` onwards.

    Where `pooling` is "median", the one score is instead the weighted median of the trees' values: the lowest
    that has half the weight at or below it.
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
    pooling: str = "sum"
    start: Ramps | None = None

    @property
    def seconds_per_row(self) -> float:
        return 7e-9 * len(self.roots) * float(np.log2(1 + len(self.columns) / max(len(self.roots), 1)))

    def predict(self, matrix: np.ndarray, work: Work) -> np.ndarray:
        return apply_link(self.link, self.scores(matrix, work))

    def scores(self, matrix: np.ndarray, work: Work) -> np.ndarray:
        if self.pooling == "median":
            return self._medians(matrix, np.array([len(self.roots)]), work)
        scores = np.tile(self.base, (len(matrix), 1))

        def add(block: slice) -> None:
            rows = np.array(matrix[block], order="C")
            if self.start:
                scores[block] += self.start.scores(rows)
            _add_trees(
                self.nodes,
                self.values,
                self.roots,
                self.weights,
                self.first_scores,
                rows,
                np.empty(len(rows), np.int32),
                scores[block],
                work.stop_flag,
            )

        work.map(add, blocks(len(matrix), min(max(len(matrix) // 8, FEWEST_ROWS_PER_BLOCK), MOST_ROWS_PER_BLOCK)))
        return scores

    @property
    def rounds(self) -> int:
        """How many trees add to each score."""
        return int(np.count_nonzero(self.first_scores == 0))

    def stages(self, matrix: np.ndarray, counts: np.ndarray, work: Work) -> Iterator[np.ndarray]:
        """What `predict` would give had growing ended after each of these rising counts of rounds.

        Weights that add up to 1 are a vote, which the trees so far share among themselves.
        """
        ends = np.minimum(counts, self.rounds) * (len(self.roots) // self.rounds)
        if self.pooling == "median":
            yield from self._medians(matrix, ends, work).T[:, :, None]
            return
        total, vote = np.zeros((len(matrix), len(self.base))), np.isclose(self.weights.sum(), 1)
        total += self.start.scores(matrix) if self.start else 0
        for first, end in zip([0, *ends], ends, strict=False):
            some = {name: getattr(self, name)[first:end] for name in ("roots", "weights", "first_scores")}
            total += replace(self, base=np.zeros_like(self.base), start=None, **some).scores(matrix, work.quiet())
            work.report(end / ends[-1])
            yield apply_link(self.link, self.base + total / (self.weights[:end].sum() if vote else 1))

    def _medians(self, matrix: np.ndarray, ends: np.ndarray, work: Work) -> np.ndarray:
        """A column for each of `ends`: the weighted median of the trees before it."""
        medians = np.empty((len(matrix), len(ends)))

        def pool(block: slice) -> None:
            rows = np.array(matrix[block], order="C")
            answers = np.empty((len(rows), ends[-1]))
            _each_tree(self.nodes, self.values, self.roots, rows, np.empty(len(rows), np.int32), answers)
            order = np.argsort(answers, axis=1)
            _pick_medians(answers, order, self.weights, ends, np.cumsum(self.weights)[ends - 1] / 2, medians[block])

        work.map(pool, blocks(len(matrix), ANSWERS_PER_BLOCK // int(ends[-1])))
        return medians

    def leaves(self, rows: np.ndarray, tree: int) -> np.ndarray:
        """The node in which each row ends. Give the rows in C order to save a copy."""
        reached = np.empty(len(rows), np.int32)
        descend(self.nodes, int(self.roots[tree]), np.ascontiguousarray(rows), reached)
        return reached

    @property
    def nodes(self) -> tuple[np.ndarray, ...]:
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
        require(self.pooling in ("sum", "median"))
        if self.start:
            self.start.verify(width, scores)
        if self.pooling == "median":
            require(not self.start and trees > 0 and outputs == self.values.shape[1] == 1 and (self.weights > 0).all())
        leaf = self.columns == LEAF
        require_within(self.children[leaf], 0, len(self.values))
        require_within(self.children[~leaf], 0, nodes - 1)
        require((self.children[~leaf] > np.flatnonzero(~leaf)).all())  # so that no path loops
        require_within(self.thresholds[~leaf & (self.flags & ON_CATEGORY > 0)], 0, len(self.sets))


@lean_kernel
def descend(nodes: tuple[np.ndarray, ...], root: int, rows: np.ndarray, reached: np.ndarray) -> None:
    columns, thresholds, flags, children, sets = nodes
    reached[:] = root
    if columns[root] == LEAF:
        return
    # Rows go down together, a step each in turn, so that their waits for memory overlap. `moving` has a bit for each.
    # The steps are arithmetic, since a branch on the kind of node would often be guessed wrongly.
    for first in range(0, len(rows), ROWS_TOGETHER):
        moving = (1 << min(ROWS_TOGETHER, len(rows) - first)) - 1
        while moving:
            waiting = moving
            while waiting:
                bit = trailing_zeros(waiting)
                row, waiting = np.uint64(first + bit), waiting & (waiting - 1)
                node = np.uint32(reached[row])
                value, threshold = rows[row, np.uint32(columns[node])], thresholds[node]
                right = value > threshold
                if np.isnan(value):
                    right = flags[node] & GAP_GOES_LEFT == 0
                elif len(sets):
                    on_category = flags[node] & ON_CATEGORY > 0
                    slot = np.uint64(int(value if on_category else 0) & (64 * SET_WORDS - 1))
                    word = sets[np.uint64(int(threshold if on_category else 0)), slot >> np.uint64(6)]
                    outside = word >> (slot & np.uint64(63)) & np.uint64(1) == 0
                    right = (on_category & outside) | (~on_category & right)
                reached[row] = child = np.uint32(children[node] + right)
                moving ^= np.int64(columns[child] == LEAF) << bit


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
        descend(nodes, np.int64(roots[tree]), rows, reached)  # type: ignore[arg-type]
        for row in range(len(rows)):
            for place in range(values.shape[1]):
                scores[row, first_scores[tree] + place] += weights[tree] * values[children[reached[row]], place]


@lean_kernel
def _each_tree(
    nodes: tuple[np.ndarray, ...],
    values: np.ndarray,
    roots: np.ndarray,
    rows: np.ndarray,
    reached: np.ndarray,
    answers: np.ndarray,
) -> None:
    for tree in range(answers.shape[1]):
        descend(nodes, np.int64(roots[tree]), rows, reached)  # type: ignore[arg-type]
        for row in range(len(rows)):
            answers[row, tree] = values[nodes[3][reached[row]], 0]


@lean_kernel
def _pick_medians(
    answers: np.ndarray, order: np.ndarray, weights: np.ndarray, ends: np.ndarray, halves: np.ndarray, out: np.ndarray
) -> None:
    for row in range(len(answers)):
        for stage in range(len(ends)):
            below = 0.0
            for place in range(order.shape[1]):
                tree = order[row, place]
                below += weights[tree] * (tree < ends[stage])
                if below >= halves[stage]:
                    break
            out[row, stage] = answers[row, tree]
