"""What the parts of the growing kernel share: its arrays, and the drawing of columns."""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from engine.algorithms.trees.vectors import WIDTH
from engine.predictors.trees import SET_WORDS

GINI, ENTROPY, MISCLASSIFICATION, SQUARED, ABSOLUTE = range(5)
LANES, MOST_CATEGORY_ORDERS, ROWS_AHEAD = 8, 8, 16
MOST_BIN_ENTRIES = 2**20
ROW = np.dtype([("row", np.uint32), ("weight", np.float32), ("answer", np.float64)], align=True)

# Most nodes hold a few rows, and a call that is handed all these arrays would cost more than their work.
# Within such a function, the arrays of the tuples below are `vectors.pointers`.
inlined = register_jitable(
    forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, error_model="numpy", nogil=True, _nrt=False
)
# An unsigned index into an array is not checked for counting from the end.
at: Any = np.uint64


class Rules(NamedTuple):
    """Unless a tree is `prunable`, only its leaves are sure to be given answers and costs."""

    criterion: int
    classes: int
    max_depth: int
    min_leaf: int
    columns_tried: int
    prunable: bool


class Coded(NamedTuple):
    """As `Binned`, but a cell's code is `codes[row * row_step + column * column_step]`, and truths are bytes."""

    codes: np.ndarray
    counts: np.ndarray
    categorical: np.ndarray
    offsets: np.ndarray
    lows: np.ndarray
    highs: np.ndarray
    width: int
    row_step: int
    column_step: int


class Nodes(NamedTuple):
    """The first five are as in `Trees`. A node holds `rows[starts[node]:ends[node]]`.

    `answers` is its commonest class, mean or median; `costs` the training loss of that answer; `gains` the drop in
    weighted impurity that its split brings.
    """

    columns: np.ndarray
    thresholds: np.ndarray
    flags: np.ndarray
    children: np.ndarray
    sets: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    answers: np.ndarray
    costs: np.ndarray
    gains: np.ndarray


class TreeNode(NamedTuple):
    """A split is judged by `sums` totals: a weight for each class present, or none if all the answers are the same.

    One is enough for numbers, and for Gini between two classes, where `mean` is the share of the second.
    """

    answer: float
    cost: float
    weight: float
    mean: float
    sums: int


class NodeSplit(NamedTuple):
    """`below` and `above` are the bins on either side of the cut. A category's slots are in `Scratch.sides` instead.

    What the node's rows do not show (a gap, a slot) follows the heavier side.
    """

    gain: float
    column: int
    below: int
    above: int
    gap_left: bool


class Scratch(NamedTuple):
    """Growing a tree leaves it fit for the next."""

    # For each node that waits its turn: its index, its depth, and the columns that do not vary in it.
    stack: np.ndarray
    # A bit for each slot that goes right, and then for each that goes left.
    sides: np.ndarray
    # The classes present in a node are numbered anew by `class_places`, and `whole` has their weights.
    class_weights: np.ndarray
    class_places: np.ndarray
    whole: np.ndarray
    # Several columns are read in one pass over the rows, each in its own lane.
    lanes: int
    column_order: np.ndarray
    columns: np.ndarray
    first_cells: np.ndarray
    # For `split_by_bins`. A lane has `span` of the bins and of their marks.
    span: int
    bins: np.ndarray
    marks: np.ndarray
    kept: np.ndarray
    order: np.ndarray
    keys: np.ndarray
    sizes: np.ndarray
    left: np.ndarray
    # For absolute error, by rank of answer: Fenwick trees of the left side, and the whole node's running totals.
    first_in_bin: np.ndarray
    next_in_bin: np.ndarray
    left_weights: np.ndarray
    left_amounts: np.ndarray
    all_weights: np.ndarray
    all_amounts: np.ndarray
    # For `split_by_rows`: vectors with an entry for each row.
    row_amounts: np.ndarray
    row_codes: np.ndarray
    row_keys: np.ndarray


def make_nodes(most: int, data: Coded) -> Nodes:
    return Nodes(
        np.empty(most, np.int32),
        np.empty(most),
        np.empty(most, np.uint8),
        np.empty(most, np.int32),
        np.empty((most // 2 * bool(data.categorical.any()), SET_WORDS), np.uint64),
        np.empty(most, np.int32),
        np.empty(most, np.int32),
        np.empty(most),
        np.empty(most),
        np.empty(most),
    )


def make_scratch(rows: int, data: Coded, rules: Rules) -> Scratch:
    span, stride, width = (int(data.counts.max()) // 64 + 2) * 64, max(rules.classes, 2), data.width
    lanes = max(min(LANES, rules.columns_tried, MOST_BIN_ENTRIES // (span * stride)), 1)
    ranks = rows + 1 if rules.criterion == ABSOLUTE else 0
    return Scratch(
        stack=np.empty(3 * rows, np.int64),
        sides=np.empty(2 * SET_WORDS, np.int64),
        class_weights=np.zeros(stride),
        class_places=np.arange(stride, dtype=np.uint32),
        whole=np.zeros(stride + 1),
        lanes=lanes,
        column_order=np.empty(width, np.int64),
        columns=np.empty(LANES, np.int64),
        first_cells=np.empty(LANES, np.int64),
        span=span,
        bins=np.zeros(lanes * span * stride),
        marks=np.zeros(lanes * span, np.int8),
        kept=np.empty(span * (stride + 1)),
        order=np.empty(span, np.int64),
        keys=np.empty(span),
        sizes=np.empty(span, np.int32),
        left=np.empty(stride),
        first_in_bin=np.empty(span, np.int32),
        next_in_bin=np.empty(ranks, np.int32),
        left_weights=np.empty(ranks),
        left_amounts=np.empty(ranks),
        all_weights=np.zeros(ranks),
        all_amounts=np.zeros(ranks),
        row_amounts=np.ones((WIDTH + 2) * WIDTH, np.float32),
        row_codes=np.empty(LANES * WIDTH, np.float32),
        row_keys=np.empty(width * MOST_CATEGORY_ORDERS * WIDTH, np.float32),
    )


@inlined
def next_random(state: Any, below: int) -> Any:
    """SplitMix64."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    mixed = (state[0] ^ (state[0] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((mixed >> np.uint64(32)) * np.uint64(below) >> np.uint64(32))


@inlined
def draw_columns(
    data: Coded, tried: int, enough: int, constant: int, rules: Rules, random: np.ndarray, scratch: Scratch
) -> tuple[int, int]:
    """Fills lanes until `enough` columns, or one more, have been tried. Gives how many lanes and columns that makes.

    `constant` has a bit for each of the first 63 columns that is known not to vary in this node. Those get no lane.
    """
    order, used, last = scratch.column_order, 0, max(enough, tried + 1)
    while tried < last and used < scratch.lanes:
        other = tried + next_random(random, data.width - tried) if rules.columns_tried < data.width else tried
        column = order[other]
        order[other], order[tried] = order[tried], column
        scratch.columns[used], scratch.first_cells[used] = column, column * data.column_step
        used, tried = used + 1 - (constant >> min(column, 63) & 1), tried + 1
    return used, tried


@inlined
def code_at(data: Coded, own: np.ndarray, place: int, column: int) -> Any:
    return np.int64(data.codes[own[at(place)]["row"] * data.row_step + column * data.column_step])


@inlined
def clear_sides(scratch: Scratch) -> None:
    for word in range(2 * SET_WORDS):
        scratch.sides[word] = 0


@inlined
def put_on_side(slot: int, left: bool, scratch: Scratch) -> None:
    scratch.sides[left * SET_WORDS + (slot >> 6)] |= 1 << (slot & 63)
