"""One sequence of gradient-boosted trees: its state between rounds, and the predictor that it ends as."""

import math
from functools import partial

import numpy as np

import engine.core.work
from engine.algorithms.algorithm import TrainingData
from engine.algorithms.boosting import rounds
from engine.algorithms.boosting.rounds import ABSOLUTE, LOG_LOSS, SQUARED, BoostingRules, Buffers, Columns
from engine.algorithms.trees.binning import bin_columns, halfway
from engine.algorithms.trees.growing import LARGEST
from engine.core.settings import Values
from engine.core.splitting import Split
from engine.core.work import Work
from engine.predictors.trees import GAP_GOES_LEFT, LEAF, ON_CATEGORY, Trees

BINS = 255
MOST_COLUMNS_IN_GROUP = 16
FEWEST_COLUMNS_IN_GROUP = 4
# A smaller node is measured sooner than another thread can be woken.
FEWEST_CELLS_TO_SHARE = 400_000
MOST_ROWS_FOR_TRAINING_LOSS = 10_000


class Ground:
    """What the boosters of one fit share, so only one may advance at a time. No setting may be left automatic.

    A number to predict is centred and divided by `unit`, so that its slopes fit the kernel's whole numbers.
    """

    def __init__(self, data: TrainingData, settings: Values, work: Work) -> None:
        rows, width = data.matrix.shape
        self.classes, self.weights = data.classes, data.weights
        self.binned = bin_columns(data.matrix, data.slot_counts, BINS, work)
        large = rows * width >= FEWEST_CELLS_TO_SHARE
        threads = max(min(engine.core.work.THREADS, width // FEWEST_COLUMNS_IN_GROUP), 1) if large else 1
        per_group = math.ceil(width / (threads * math.ceil(width / threads / MOST_COLUMNS_IN_GROUP)))
        codes = self.binned.codes.astype(np.uint8)
        grouped = np.zeros((math.ceil(width / per_group), rows, per_group), np.uint8)
        for group, first in enumerate(range(0, width, per_group)):
            work.check()
            grouped[group, :, : width - first] = codes[first : first + per_group].T
        self.columns = Columns(codes, grouped, self.binned.counts, self.binned.categorical)

        loss = LOG_LOSS if self.classes else ABSOLUTE if settings["loss"] == "absolute" else SQUARED
        self.answers, self.centre, self.unit = data.answers.astype(np.float64), 0.0, 1.0
        if not self.classes:
            self.centre = float(np.median(self.answers))
            self.unit = float(np.abs(self.answers - self.centre).mean()) or 1.0
            self.answers = (self.answers - self.centre) / self.unit
        bits = rows.bit_length()
        self.leaves = max(min(settings["leaves"], rows // settings["min_leaf"]), 1)
        self.rules = BoostingRules(
            loss,
            settings["min_leaf"],
            float(settings["learning_rate"]),
            float(settings["penalty"]),
            float(settings["row_share"]),
            float(settings["column_share"]),
            2.0 ** (52 - bits),
            2.0 ** (62 - 2 * bits),
            bits,
            data.seed,
            math.ceil(FEWEST_CELLS_TO_SHARE / width) if threads > 1 else rows + 1,
        )
        # An odd number of bins keeps the columns from competing for the same few places in the processor's cache.
        stride = 2 * (int(self.columns.counts.max()) + 1 | 1)
        self.buffers = Buffers(
            np.empty(rows, np.int32),
            np.empty((rows, 2), np.int64),
            np.empty((self.leaves, width, stride), np.int64),
            np.zeros(2 * self.leaves - 1, rounds.NODE),
            np.zeros((2, width), rounds.CHOICE),
            np.empty((len(self.columns.grouped), 3, stride), np.int64),
            np.zeros(rounds.PAUSED + 1, np.int64),
        )
        self.spares = np.empty(rows, np.int32), np.empty(rows)

    def mean_losses(self, sums: np.ndarray) -> np.ndarray:
        """From what `Booster.losses` gives, the loss of each side that has rows, in the units of the answers."""
        means = sums[sums[:, 1] > 0, 0] / sums[sums[:, 1] > 0, 1]
        return self.unit * (np.sqrt(means) if self.rules.loss == SQUARED else means)


class Booster:
    """Learns from the split's training rows, and follows its predictions for all."""

    def __init__(self, ground: Ground, split: Split) -> None:
        self.ground, self.rounds = ground, 0
        seen, held = split.masks(len(ground.answers))
        self._weights = ground.weights * seen
        self._sides = [np.flatnonzero(seen), split.test]
        self._sides[0] = self._sides[0][:: math.ceil(len(held) / MOST_ROWS_FOR_TRAINING_LOSS)]
        if ground.classes:
            totals = np.bincount(ground.answers.astype(np.int64), self._weights, ground.classes)
            self._start = totals / totals.sum()
        else:
            self._start = np.array([(np.median if ground.rules.loss == ABSOLUTE else np.mean)(ground.answers[seen])])
        self.outputs = np.repeat(self._start[:, None], len(held), axis=1)
        self._grown: list[np.ndarray] = []
        self._sizes: list[np.ndarray] = []

    def advance(self, count: int, work: Work) -> None:
        """Runs this many more rounds, with the help of any threads that are free."""
        ground, buffers = self.ground, self.ground.buffers
        grown = np.zeros((count, ground.classes if ground.classes > 2 else 1, len(buffers.nodes)), rounds.NODE)
        grown["column"] = rounds.UNUSED
        shared = ground.columns, ground.rules, buffers
        arrays = ground.answers, self._weights, self.outputs
        spare, misses = ground.spares
        buffers.state[[rounds.TREE, rounds.PAUSED]] = self.rounds * grown.shape[1], False
        while True:
            rounds.run_rounds(*shared, *arrays, self.rounds, grown, spare, misses, work.stop_flag)
            work.check()
            if not buffers.state[rounds.PAUSED]:
                break
            work.quiet().map(partial(rounds.measure_group, *shared, work.stop_flag), range(len(ground.columns.grouped)))
        self.rounds += count
        if not len(self._sides[1]):  # a trial's trees are never wanted
            used = grown["column"] != rounds.UNUSED
            self._grown.append(grown[used])
            self._sizes.append(used.sum(axis=2).ravel())

    def losses(self) -> np.ndarray:
        """For the training rows and then the held ones, their summed loss and their summed weight."""
        ground, sums = self.ground, []
        for rows in self._sides:
            if ground.classes:
                each = -np.log(self.outputs[ground.answers[rows].astype(np.int64), rows])
            else:
                misses = self.outputs[0, rows] - ground.answers[rows]
                each = misses**2 if ground.rules.loss == SQUARED else np.abs(misses)
            sums.append((each @ ground.weights[rows], ground.weights[rows].sum()))
        return np.array(sums)

    def finish(self) -> tuple[Trees, np.ndarray]:
        """The predictor, and each column's share of the gain."""
        ground, binned = self.ground, self.ground.binned
        nodes, sizes = np.concatenate(self._grown), np.concatenate(self._sizes)
        roots, leaf = np.cumsum(sizes) - sizes, nodes["column"] == LEAF
        on_category = ~leaf & binned.categorical[nodes["column"]]
        on_number = ~leaf & ~on_category
        columns, cuts = nodes["column"][on_number], nodes["cut"][on_number]
        below = binned.offsets[columns] + cuts
        between = halfway(binned.highs[below], binned.lows.take(below + 1, mode="clip"))
        thresholds = np.where(on_category, np.cumsum(on_category) - 1.0, 0.0)
        thresholds[on_number] = np.where(cuts == binned.counts[columns] - 1, LARGEST, between)

        if not ground.classes:
            link, base = "identity", ground.centre + ground.unit * self._start
        elif ground.classes == 2:
            link, base = "sigmoid", np.diff(np.log(self._start))
        else:
            link, base = "softmax", np.log(self._start)
        predictor = Trees(
            columns=nodes["column"].astype(np.int32),
            thresholds=thresholds,
            flags=(GAP_GOES_LEFT * nodes["gap_left"] * ~leaf + ON_CATEGORY * on_category).astype(np.uint8),
            children=np.where(leaf, np.cumsum(leaf) - 1, nodes["child"] + np.repeat(roots, sizes)).astype(np.int32),
            sets=nodes["set"][on_category],
            values=nodes["value"][leaf, None] * ground.unit,
            roots=roots.astype(np.int32),
            weights=np.ones(len(roots)),
            first_scores=np.arange(len(roots), dtype=np.int32) % len(base),
            base=base,
            link=link,
        )
        gains = np.bincount(nodes["column"][~leaf], nodes["gain"][~leaf], len(binned.counts))
        return predictor, gains / (gains.sum() or 1.0)
