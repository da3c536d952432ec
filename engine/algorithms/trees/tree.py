"""One grown tree, and how several become a predictor."""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.algorithms.algorithm import Cost, Size, TrainingData
from engine.algorithms.trees import growing
from engine.algorithms.trees.binning import Binned, bin_columns, bins_for
from engine.algorithms.trees.nodes import (
    ABSOLUTE,
    ENTROPY,
    GINI,
    MISCLASSIFICATION,
    ROW,
    ROWS_AHEAD,
    SQUARED,
    Coded,
    Nodes,
    Rules,
    make_nodes,
    make_scratch,
)
from engine.core.compiled import lean_kernel
from engine.core.settings import Setting, Values, choices
from engine.core.tasks import CLASSES, NUMBERS
from engine.core.work import Work
from engine.predictors.trees import LEAF, ON_CATEGORY, SET_WORDS, Trees

CRITERIA = {
    "gini": GINI,
    "entropy": ENTROPY,
    "misclassification": MISCLASSIFICATION,
    "squared": SQUARED,
    "absolute": ABSOLUTE,
}
NO_LIMIT = 2**31 - 1
# From this depth, a full tree has more leaves than any table has rows.
DEEPEST = 40
# Beyond this a row is several cache lines long, and a column at a time is the shorter read.
WIDEST_BY_ROWS = 64
# Twins are merged where that leaves at most this share of the rows.
WORTH_MERGING = 0.9

CLASS_CRITERION = Setting(
    "criterion",
    "Split by",
    "How the mixing of classes in a group is measured.",
    kind="choice",
    default="gini",
    choices=choices(gini="Gini", entropy="Entropy", misclassification="Misclassification"),
    tasks=CLASSES,
    advanced=True,
)
NUMBER_CRITERION = Setting(
    "criterion",
    "Split by",
    "Absolute error is less swayed by extreme values, but slower.",
    kind="choice",
    default="squared",
    choices=choices(squared="Squared error", absolute="Absolute error"),
    tasks=NUMBERS,
    advanced=True,
)
MAX_DEPTH = Setting(
    "max_depth",
    "Max depth",
    "The most questions asked about a row. Fewer gives a simpler model.",
    kind="whole",
    default=None,
    low=1,
    high=1_000,
    log=True,
    auto="no limit",
    tries=(3, 6, 12, None),
)
MIN_LEAF = Setting(
    "min_leaf",
    "Smallest leaf",
    "The fewest rows on which an answer may rest. More gives a smoother model.",
    kind="whole",
    default=1,
    low=1,
    high=100_000,
    log=True,
    tries=(1, 3, 10, 30),
)


@dataclass(frozen=True, eq=False)
class Tree:
    """The parts of `Trees` for a single tree, with indices of its own, and its summed gain for each column.

    A leaf's child below 0 names a class that has all its weight: -1 the first. Such leaves share their values.
    """

    columns: np.ndarray
    thresholds: np.ndarray
    flags: np.ndarray
    children: np.ndarray
    sets: np.ndarray
    values: np.ndarray
    gains: np.ndarray


def random_state(seed: int, stream: int) -> np.ndarray:
    """Each tree has its own stream, so the order in which threads grow them does not matter."""
    return np.random.SeedSequence([seed, stream]).generate_state(1, np.uint64)


def bootstrap(data: TrainingData, state: np.ndarray) -> np.ndarray:
    """How often each row is drawn. A group is drawn whole, so that no row out of the bag has one of its group in it."""
    groups = data.structure.groups
    counts = np.zeros(len(data.matrix) if groups is None else groups.max() + 1)
    growing.draw_bootstrap(state, counts)
    return counts if groups is None else counts[groups]


def _laid_out(binned: Binned) -> Coded:
    (width, rows), truths = binned.codes.shape, binned.categorical.view(np.uint8)
    codes, steps = (binned.codes.T, (width, 1)) if width <= WIDEST_BY_ROWS else (binned.codes, (1, rows))
    return Coded(codes.ravel(), binned.counts, truths, binned.offsets, binned.lows, binned.highs, width, *steps)


def _twins(binned: Binned, answers: np.ndarray, work: Work) -> tuple[np.ndarray, np.ndarray] | None:
    """One row of each group with the same bins and answer, and each row's group. Nothing, if few rows have a twin."""
    if math.prod(int(count) + 1 for count in binned.counts) * len(answers) >= 2**63:
        return None  # among so many kinds of row, few will be alike
    keys = np.zeros(len(answers), np.int64)
    for codes, count in zip(binned.codes, binned.counts, strict=True):
        work.check()
        keys *= count + 1
        keys += codes
    values, labels = np.unique(answers, return_inverse=True)
    work.check()
    distinct, groups = np.unique(keys * len(values) + labels, return_inverse=True)
    if len(distinct) > WORTH_MERGING * len(answers):
        return None
    members = np.empty(len(distinct), np.int64)
    members[groups] = np.arange(len(groups))
    return members, groups


class Grower:
    """Bins the training data once, then grows any number of trees on it, from any thread.

    With `columns_tried` it grows the trees of a forest, through `tree` alone. They cannot be pruned, and one row
    stands for all its twins, which no split could part.
    """

    def __init__(self, data: TrainingData, settings: Values, work: Work, columns_tried: int | None = None) -> None:
        rows, width = data.matrix.shape
        binned = bin_columns(data.matrix, data.slot_counts, bins_for(settings.get("thresholds", "auto"), rows), work)
        self.answers = data.answers.astype(np.float64)
        self.rules = Rules(
            CRITERIA[settings.get("criterion", "gini" if data.classes else "squared")],
            data.classes,
            settings.get("max_depth") or NO_LIMIT,
            settings.get("min_leaf", 1),
            min(columns_tried or width, width),
            prunable=columns_tried is None,
        )
        self._groups = None
        # Where leaves have a least size, each twin must count toward it.
        if columns_tried and self.rules.min_leaf == 1 and (twins := _twins(binned, self.answers, work)):
            members, self._groups = twins
            binned, self.answers = binned._replace(codes=binned.codes[:, members]), self.answers[members]
        self._cells, self._work, self._of_thread = _laid_out(binned), work, threading.local()

    def grow(self, weights: np.ndarray, state: np.ndarray) -> tuple[Nodes, np.ndarray]:
        """The nodes grown on the rows that have weight, and those rows in the order that the nodes refer to."""
        nodes, rows = self._grow_in_room(weights, state)
        return Nodes(*map(np.copy, nodes)), rows

    def tree(self, weights: np.ndarray, state: np.ndarray) -> Tree:
        if self._groups is not None:
            weights = np.bincount(self._groups, weights)
        return self.finish(*self._grow_in_room(weights, state), weights)

    def _grow_in_room(self, weights: np.ndarray, state: np.ndarray) -> tuple[Nodes, np.ndarray]:
        """This thread's next tree will overwrite the nodes, since fresh memory is slow to touch."""
        cells, rules, count = self._cells, self.rules, len(self.answers)
        if not hasattr(self._of_thread, "room"):
            most = min(2 * max(count // rules.min_leaf, 1), 2 ** min(rules.max_depth + 1, DEEPEST))
            drawn = np.empty(2 * count + ROWS_AHEAD, ROW)
            self._of_thread.room = make_nodes(most, cells), drawn, make_scratch(count, cells, rules)
        rows = np.flatnonzero(weights > 0).astype(np.int32)
        if rules.criterion == ABSOLUTE:
            rows = rows[np.argsort(self.answers[rows], kind="stable")]
        (nodes, drawn, scratch), stop = self._of_thread.room, self._work.stop_flag
        used, sets = growing.grow_nodes(cells, self.answers, weights, rows, rules, state, nodes, drawn, scratch, stop)
        self._work.check()
        return Nodes(*(array[: sets if array is nodes.sets else used] for array in nodes)), rows

    def finish(self, nodes: Nodes, rows: np.ndarray, weights: np.ndarray) -> Tree:
        """Gives the leaves their values."""
        children, valued = np.empty_like(nodes.children), np.empty_like(nodes.children)
        classes, gains = self.rules.classes > 0, np.zeros(self._cells.width + 1)
        valued = valued[: _number_leaves(nodes, classes, children, valued, gains)]
        values = self.class_shares(nodes, valued, rows, weights) if classes else nodes.answers.take(valued)[:, None]
        columns, thresholds, flags, sets = map(np.copy, (nodes.columns, nodes.thresholds, nodes.flags, nodes.sets))
        return Tree(columns, thresholds, flags, children, sets, values, gains[1:])

    def class_shares(self, nodes: Nodes, which: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        shares = np.zeros((len(which), self.rules.classes))
        _class_shares(nodes.starts.take(which), nodes.ends.take(which), rows, self.answers, weights, shares)
        return shares


@lean_kernel
def _number_leaves(nodes: Nodes, classes: bool, children: np.ndarray, valued: np.ndarray, gains: np.ndarray) -> int:
    """Fills `children` as in `Tree`, and lists and counts the leaves that need values. `gains` starts with `LEAF`'s."""
    count = 0
    for node in range(len(children)):
        leaf = nodes.columns[node] == LEAF
        pure = leaf & classes & (nodes.costs[node] <= 0)
        # Arithmetic, since a branch on being a leaf would be guessed wrongly half the time.
        own, shared = leaf & ~pure, -1 - np.int32(nodes.answers[node] * pure)
        children[node], valued[count] = nodes.children[node] * ~leaf + count * own + shared * pure, node
        count += own
        gains[nodes.columns[node] + 1] += nodes.gains[node]
    return count


@lean_kernel
def _class_shares(
    starts: np.ndarray, ends: np.ndarray, rows: np.ndarray, labels: np.ndarray, weights: np.ndarray, shares: np.ndarray
) -> None:
    for node in range(len(starts)):
        weight = 0.0
        for place in range(starts[node], ends[node]):
            shares[node, int(labels[rows[place]])] += weights[rows[place]]
            weight += weights[rows[place]]
        for label in range(shares.shape[1]):
            shares[node, label] /= weight


@lean_kernel
def _join(tree: tuple[np.ndarray, ...], firsts: np.ndarray, joined: tuple[np.ndarray, ...]) -> None:
    """Copies a tree's columns, thresholds, flags and children, given its first node, set and row of values."""
    columns, thresholds, flags, children = tree
    for node in range(len(columns)):
        place, child, leaf = np.uint64(firsts[0] + node), children[node], columns[node] == LEAF
        joined[0][place], joined[2][place] = columns[node], flags[node]
        joined[1][place] = thresholds[node] + firsts[1] * (flags[node] & ON_CATEGORY > 0)
        # A pure leaf names one of the shared values, at the start; any other counts on from the tree's first.
        joined[3][place] = max(-1 - child, (child >= 0) * (child + firsts[2 * leaf]))


def assemble(trees: Sequence[Tree], weights: np.ndarray | None = None, work: Work | None = None) -> Trees:
    """One predictor that gives the weighted sum of these trees; by default, their mean."""
    outputs = trees[0].values.shape[1]
    sizes = np.array([(len(tree.columns), len(tree.sets), len(tree.values)) for tree in trees])
    starts = np.cumsum([(0, 0, outputs), *sizes], axis=0)
    nodes, sets, values = starts[-1]
    joined = np.empty(nodes, np.int32), np.empty(nodes), np.empty(nodes, np.uint8), np.empty(nodes, np.int32)
    sets, values = np.empty((sets, SET_WORDS), np.uint64), np.empty((values, outputs))
    values[:outputs] = np.eye(outputs)

    def join(index: int) -> None:
        tree, (first, end) = trees[index], starts[index : index + 2]
        _join((tree.columns, tree.thresholds, tree.flags, tree.children), first, joined)
        sets[first[1] : end[1]], values[first[2] : end[2]] = tree.sets, tree.values

    (work or Work()).map(join, range(len(trees)))
    return Trees(
        *joined,
        sets=sets,
        values=values,
        roots=starts[:-1, 0].astype(np.int32),
        weights=np.full(len(trees), 1 / len(trees)) if weights is None else weights,
        first_scores=np.zeros(len(trees), np.int32),
        base=np.zeros(outputs),
    )


def most_leaves(rows: int, settings: Values) -> float:
    return min(rows / settings["min_leaf"], 2.0 ** min(settings["max_depth"] or DEEPEST, DEEPEST))


def tree_cost(size: Size, settings: Values) -> Cost:
    """Of one tree that tries every input at each split."""
    leaves = most_leaves(size.rows, settings)
    steps = size.rows * math.log2(leaves + 1) * (size.width + 2)
    return Cost(steps * 1.5e-8, leaves * (200 + 16 * size.classes) + 4 * size.rows * size.width, one_core=True)
