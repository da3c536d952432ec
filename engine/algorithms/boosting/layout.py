"""The arrays on which the kernels of gradient boosting work.

A row's pair is two whole numbers: the slope of its loss, and its bulk: the curvature, above a count of 1.
A bin of a histogram is a sum of pairs, so one instruction adds a row, and sums are exact in any order.

Each step of the work has a piece for each thread. The rows of a long table are dealt, a stripe at a time, into a shard
for each piece. A wide table has one shard, and its pieces count groups of columns instead.
"""

import math
from typing import NamedTuple

import numpy as np

from engine.algorithms.trees.binning import Binned
from engine.core.work import Work, blocks
from engine.predictors.trees import SET_WORDS

LOG_LOSS, SQUARED, ABSOLUTE = range(3)
PLANT, MEASURE, PARTITION, UPDATE, FINISHED = range(5)
# Places in `Buffers.state`: the two newest nodes, their parent, whether they could be split in turn, how many nodes the
# tree has, its number, and its stage.
SMALLER, LARGER, PARENT, WANTED, USED, TREE, STAGE = range(7)
# Places in `Buffers.signals`, each in a cache line of its own: the number of the step, how many pieces of all steps
# are done, and for each piece the last step in which it was claimed. After that comes the last step in which the
# thread of the same number counted rows.
APART = 16
STEP, DONE, CLAIMS = range(0, 3 * APART, APART)
COUNTED = CLAIMS + 1
UNUSED = -2
STRIPE = 1_024
MOST_COLUMNS_IN_GROUP = 24
# With less to do, threads would spend their time waiting for each other.
FEWEST_CELLS_IN_PIECE = 60_000
# With fewer, adding up the shards' histograms costs more than sharing the rows saves.
FEWEST_ROWS_IN_SHARD, ROWS_IN_SHARD_PER_COLUMN = 4_000, 200

# A node's rows are in `Buffers.rows[side]`. Until it is split, its `child` is 0 and the fields from `gain` on describe
# its best split.
NODE = np.dtype(
    [
        *((name, np.int64) for name in ("side", "histogram", "slope", "bulk", "child")),
        *(("value", np.float64), ("gain", np.float64), ("set", np.uint64, SET_WORDS)),
        *((name, np.int64) for name in ("column", "cut", "gap_left", "left_slope", "left_bulk")),
    ]
)
CHOICE = np.dtype([("gain", np.float64), *((name, np.int64) for name in ("cut", "gap_left", "slope", "bulk"))])


class BoostingRules(NamedTuple):
    """A pair holds the slope times `slope_unit`, and the curvature times `curvature_unit` above `count_bits` bits.

    `cuts_tried` is 0 for all of them. Up to the share `noise` of each column's gain is taken off at random.
    """

    loss: int
    min_leaf: int
    rate: float
    penalty: float
    row_share: float
    column_share: float
    cuts_tried: int
    noise: float
    slope_unit: float
    curvature_unit: float
    count_bits: int
    seed: int


class Columns(NamedTuple):
    """As in `Binned`, for those columns of a matrix of `width` that are at `places`.

    `grouped[group, row]` holds the same codes, for a run of columns side by side. Each piece of the work measures the
    columns from its entry of `bounds` to the next.
    """

    codes: np.ndarray
    grouped: np.ndarray
    counts: np.ndarray
    categorical: np.ndarray
    places: np.ndarray
    width: int
    bounds: np.ndarray
    shards: int

    @classmethod
    def of(cls, binned: Binned, places: np.ndarray, threads: int, work: Work) -> "Columns":
        rows, width, counts = binned.codes.shape[1], len(places), binned.counts[places]
        pieces = max(min(threads, rows * width // FEWEST_CELLS_IN_PIECE), 1)
        sharded = rows / pieces >= max(FEWEST_ROWS_IN_SHARD, ROWS_IN_SHARD_PER_COLUMN * width)
        sharing = 1 if sharded else pieces
        per_group = math.ceil(width / (sharing * math.ceil(width / sharing / MOST_COLUMNS_IN_GROUP)))
        groups = math.ceil(width / per_group)
        if sharded:
            bounds = np.searchsorted(np.cumsum(counts) - counts / 2, np.linspace(0, counts.sum(), pieces + 1))
        else:
            bounds = np.minimum(np.arange(pieces + 1) * groups // pieces * per_group, width)
        codes, grouped = np.empty((width, rows), np.uint8), np.zeros((groups, rows, per_group), np.uint8)

        def copy(block: slice) -> None:
            codes[:, block] = binned.codes[places, block]
            for group, first in enumerate(range(0, width, per_group)):
                grouped[group, block, : width - first] = codes[first : first + per_group, block].T

        work.quiet().map(copy, blocks(rows, 16 * STRIPE))
        shards = pieces if sharded else 1
        return cls(codes, grouped, counts, binned.categorical[places], places, len(binned.counts), bounds, shards)


class Course(NamedTuple):
    """Rounds to run from `first_round`. They fill `grown[round, tree]` with nodes and update `outputs[class, row]`.

    Under log loss the outputs are probabilities. Two classes share one tree, in favour of the second.
    """

    answers: np.ndarray
    weights: np.ndarray
    outputs: np.ndarray
    first_round: int
    grown: np.ndarray


class Buffers(NamedTuple):
    """What the threads share.

    `spans[shard, node]` has two stretches of `rows[side, shard]`: the rows that the tree learns from, and those that it
    only carries along. `histograms[leaf, column]` is a flat run of pairs, and the last are for the helping threads.
    """

    rows: np.ndarray
    spans: np.ndarray
    pairs: np.ndarray
    totals: np.ndarray
    histograms: np.ndarray
    nodes: np.ndarray
    choices: np.ndarray
    ranked: np.ndarray
    goes_left: np.ndarray
    misses: np.ndarray
    sums: np.ndarray
    state: np.ndarray
    signals: np.ndarray

    @classmethod
    def of(cls, columns: Columns, leaves: int, loss: int) -> "Buffers":
        (width, rows), pieces, shards = columns.codes.shape, len(columns.bounds) - 1, columns.shards
        # An odd number of bins keeps the columns from competing for the same few places in the processor's cache.
        stride = 2 * (int(columns.counts.max()) + 1 | 1)
        return cls(
            np.empty((2, shards, STRIPE * math.ceil(rows / STRIPE / shards)), np.uint32),
            np.empty((shards, 2 * leaves, 2, 2), np.int64),
            np.empty((rows, 2), np.int64),
            np.empty((shards, 2), np.int64),
            np.empty((leaves + shards - 1, width, stride), np.int64),
            np.zeros(2 * leaves - 1, NODE),
            np.zeros((2, width), CHOICE),
            np.empty((pieces, 3, stride), np.int64),
            np.empty(64 * SET_WORDS, np.uint8),
            np.empty(rows if loss == ABSOLUTE else 0),
            np.empty((shards, STRIPE)),
            np.zeros(STAGE + 1, np.int64),
            np.zeros(CLAIMS + APART * pieces, np.int64),
        )

    def begin(self, tree: int) -> None:
        self.state[:], self.signals[:] = 0, 0
        self.state[TREE], self.state[WANTED], self.signals[STEP] = tree, True, 1
