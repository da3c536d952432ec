"""One grown tree, and how several become a predictor."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.algorithms.algorithm import Cost, Size, TrainingData
from engine.algorithms.trees import growing
from engine.algorithms.trees.binning import bin_columns, bins_for
from engine.algorithms.trees.growing import Nodes, Rules
from engine.core.compiled import lean_kernel
from engine.core.settings import Setting, Values, choices
from engine.core.tasks import CLASSES, NUMBERS
from engine.core.work import Work
from engine.predictors.trees import LEAF, ON_CATEGORY, SET_WORDS, Trees

CRITERIA = {
    "gini": growing.GINI,
    "entropy": growing.ENTROPY,
    "misclassification": growing.MISCLASSIFICATION,
    "squared": growing.SQUARED,
    "absolute": growing.ABSOLUTE,
}
NO_LIMIT = 2**31 - 1
# From this depth, a full tree has more leaves than any table has rows.
DEEPEST = 40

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


class Grower:
    """Bins the training data once, then grows any number of trees on it, from any thread."""

    def __init__(self, data: TrainingData, settings: Values, work: Work, columns_tried: int | None = None) -> None:
        rows, width = data.matrix.shape
        bins = bins_for(settings.get("thresholds", "auto"), rows)
        self.data = bin_columns(data.matrix, data.slot_counts, bins, work)
        self.answers = data.answers.astype(np.float64)
        self.rules = Rules(
            CRITERIA[settings.get("criterion", "gini" if data.classes else "squared")],
            data.classes,
            settings.get("max_depth") or NO_LIMIT,
            settings.get("min_leaf", 1),
            min(columns_tried or width, width),
        )
        self._work = work

    def grow(self, weights: np.ndarray, state: np.ndarray) -> tuple[Nodes, np.ndarray]:
        """The nodes grown on the rows that have weight, and those rows in the order that the nodes refer to."""
        rows = np.flatnonzero(weights).astype(np.int32)
        if self.rules.criterion == growing.ABSOLUTE:
            rows = rows[np.argsort(self.answers[rows], kind="stable")]
        most = min(2 * max(len(rows) // self.rules.min_leaf, 1), 2 ** min(self.rules.max_depth + 1, DEEPEST))
        room = Nodes(
            np.empty(most, np.int32),
            np.empty(most),
            np.empty(most, np.uint8),
            np.empty(most, np.int32),
            np.empty((most // 2 * bool(self.data.categorical.any()), SET_WORDS), np.uint64),
            np.empty(most, np.int32),
            np.empty(most, np.int32),
            np.empty(most),
            np.empty(most),
            np.empty(most),
        )
        scratch = growing.make_scratch(self.data, len(rows), self.rules)
        stop = self._work.stop_flag
        used, sets = growing.grow_nodes(self.data, self.answers, weights, rows, self.rules, state, room, scratch, stop)
        self._work.check()
        return Nodes(*(array[: sets if array is room.sets else used].copy() for array in room)), rows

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
        gains = np.bincount(nodes.columns + 1, nodes.gains, len(self.data.codes) + 1)[1:]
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


def assemble(trees: Sequence[Tree], weights: np.ndarray | None = None) -> Trees:
    """One predictor that gives the weighted sum of these trees; by default, their mean."""
    outputs = trees[0].values.shape[1]
    sizes = np.array([(len(tree.columns), len(tree.sets), len(tree.values)) for tree in trees])
    node_starts, set_starts, value_starts = (np.cumsum(sizes, axis=0) - sizes).T
    thresholds, children = np.empty(sizes[:, 0].sum()), np.empty(sizes[:, 0].sum(), np.int32)
    for tree, first_node, first_set, first_value in zip(trees, node_starts, set_starts, value_starts, strict=True):
        own = slice(first_node, first_node + len(tree.columns))
        thresholds[own] = tree.thresholds + first_set * (tree.flags & ON_CATEGORY > 0)
        value_rows = np.where(tree.children < 0, -1 - tree.children, tree.children + outputs + first_value)
        children[own] = np.where(tree.columns == LEAF, value_rows, tree.children + first_node)
    return Trees(
        columns=np.concatenate([tree.columns for tree in trees]),
        thresholds=thresholds,
        flags=np.concatenate([tree.flags for tree in trees]),
        children=children,
        sets=np.concatenate([tree.sets for tree in trees]),
        values=np.concatenate([np.eye(outputs), *(tree.values for tree in trees)]),
        roots=node_starts.astype(np.int32),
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
