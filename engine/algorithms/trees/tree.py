"""One grown tree, and how several become a predictor."""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.algorithms.algorithm import Cost, Size, TrainingData
from engine.algorithms.trees import growing
from engine.algorithms.trees.binning import Binned, bin_columns, bins_for
from engine.algorithms.trees.nodes import ABSOLUTE, ENTROPY, GINI, MISCLASSIFICATION, SQUARED, Cells, Nodes, Rules, make_nodes, make_scratch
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


def _laid_out(binned: Binned) -> Cells:
    width, rows = binned.codes.shape
    if width <= WIDEST_BY_ROWS:
        return Cells(binned.codes.T.ravel(), *binned[1:], width, 1)
    return Cells(binned.codes.ravel(), *binned[1:], 1, rows)


def find_twins(binned: Binned, answers: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """One row of each group with the same bins and answer, and each row's group. Nothing, if few rows have a twin."""
    if math.prod(int(count) + 1 for count in binned.counts) * len(answers) >= 2**63:
        return None  # among so many kinds of row, few will be alike
    keys = np.zeros(len(answers), np.int64)
    for codes, count in zip(binned.codes, binned.counts, strict=True):
        keys *= count + 1
        keys += codes
    values, labels = np.unique(answers, return_inverse=True)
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
        if columns_tried and self.rules.min_leaf == 1 and (twins := find_twins(binned, self.answers)):
            members, self._groups = twins
            binned, self.answers = binned._replace(codes=binned.codes[:, members]), self.answers[members]
        self._cells, self._work, self._of_thread = _laid_out(binned), work, threading.local()

    def grow(self, weights: np.ndarray, state: np.ndarray) -> tuple[Nodes, np.ndarray]:
        """The nodes grown on the rows that have weight, and those rows in the order that the nodes refer to."""
        rows = np.flatnonzero(weights > 0).astype(np.int32)
        if self.rules.criterion == ABSOLUTE:
            rows = rows[np.argsort(self.answers[rows], kind="stable")]
        if not hasattr(self._of_thread, "room"):  # kept from tree to tree, as fresh memory is slow to touch
            count, rules = len(self.answers), self.rules
            most = min(2 * max(count // rules.min_leaf, 1), 2 ** min(rules.max_depth + 1, DEEPEST))
            self._of_thread.room = make_nodes(most, self._cells), make_scratch(count, self._cells, rules)
        room, scratch = self._of_thread.room
        stop = self._work.stop_flag
        used, sets = growing.grow_nodes(self._cells, self.answers, weights, rows, self.rules, state, room, scratch, stop)
        self._work.check()
        return Nodes(*(array[: sets if array is room.sets else used].copy() for array in room)), rows

    def tree(self, weights: np.ndarray, state: np.ndarray) -> Tree:
        if self._groups is not None:
            weights = np.bincount(self._groups, weights)
        return self.finish(*self.grow(weights, state), weights)

    def finish(self, nodes: Nodes, rows: np.ndarray, weights: np.ndarray) -> Tree:
        """Gives the leaves their values."""
        leaf, children = nodes.columns == LEAF, nodes.children.copy()
        valued = np.flatnonzero(leaf & (nodes.costs > 0) if self.rules.classes else leaf)
        if self.rules.classes:
            children[leaf] = -1 - nodes.answers[leaf]
            values = self.class_shares(nodes, valued, rows, weights)
        else:
            values = nodes.answers[valued, None]
        children[valued] = np.arange(len(valued))
        gains = np.bincount(nodes.columns + 1, nodes.gains, len(self._cells.counts) + 1)[1:]
        return Tree(nodes.columns, nodes.thresholds, nodes.flags, children, nodes.sets, values, gains)

    def class_shares(self, nodes: Nodes, which: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        totals = np.zeros((len(which), self.rules.classes))
        _class_totals(nodes.starts[which], nodes.ends[which], rows, self.answers, weights, totals)
        return totals / totals.sum(axis=1, keepdims=True)


@lean_kernel
def _class_totals(
    starts: np.ndarray, ends: np.ndarray, rows: np.ndarray, labels: np.ndarray, weights: np.ndarray, totals: np.ndarray
) -> None:
    for node in range(len(starts)):
        for place in range(starts[node], ends[node]):
            totals[node, int(labels[rows[place]])] += weights[rows[place]]


@lean_kernel
def _join(tree: tuple[np.ndarray, ...], firsts: np.ndarray, joined: tuple[np.ndarray, ...]) -> None:
    """Copies a tree's columns, thresholds, flags and children, given its first node, set and row of values."""
    columns, thresholds, flags, children = tree
    for node in range(len(columns)):
        place, child, leaf = np.uint64(firsts[0] + node), children[node], columns[node] == LEAF
        joined[0][place], joined[2][place] = columns[node], flags[node]
        joined[1][place] = thresholds[node] + firsts[1] * (flags[node] & ON_CATEGORY > 0)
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
