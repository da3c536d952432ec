"""One sequence of gradient-boosted trees: its state between rounds, and the predictor that several end as."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from queue import Empty, SimpleQueue

import numpy as np

import engine.core.work
from engine.algorithms.algorithm import TrainingData
from engine.algorithms.boosting import layout
from engine.algorithms.boosting.layout import ABSOLUTE, LOG_LOSS, SQUARED, BoostingRules, Buffers, Columns, Course
from engine.algorithms.boosting.linear_start import MOST_SLOTS, LinearStart
from engine.algorithms.boosting.rounds import LEAST_PROBABILITY, run_rounds
from engine.algorithms.trees.binning import bin_columns, halfway
from engine.algorithms.trees.growing import LARGEST
from engine.core.settings import Values
from engine.core.splitting import Split
from engine.core.work import Work, blocks
from engine.predictors.predictor import apply_link
from engine.predictors.ramps import Ramps
from engine.predictors.trees import GAP_GOES_LEFT, LEAF, ON_CATEGORY, Trees

BINS = 255
# Progress is told after about this much work, which takes a few tenths of a second.
CELLS_IN_COURSE = 200_000_000
NAP_SECONDS = 1e-4
MOST_ROWS_FOR_TRAINING_LOSS = 2_000
MOST_RISING_RATE = 0.25
# numpy copies records field by field, and plain bytes all at once.
WHOLE_NODE = np.dtype((np.void, layout.NODE.itemsize))


class Ground:
    """What the boosters of one fit share. None may have more leaves than `settings` gives.

    A number to predict is centred and divided by `unit`, so that its slopes fit the kernel's whole numbers.
    """

    def __init__(self, data: TrainingData, settings: Values, work: Work) -> None:
        self.classes, self.weights = data.classes, data.weights
        self.link = "identity" if not self.classes else "sigmoid" if self.classes == 2 else "softmax"
        binned = bin_columns(data.matrix, data.slot_counts, BINS, work)
        # Target statistics stand in for labels so many that a question on them fits noise.
        places = np.flatnonzero(data.slot_counts <= (MOST_SLOTS if settings.get("target_statistics") else BINS))
        self.columns = Columns.of(binned, places, engine.core.work.THREADS, work)
        self.binned = binned._replace(codes=np.empty((0, 0), np.uint16))  # to free them

        self.loss = LOG_LOSS if self.classes else ABSOLUTE if settings["loss"] == "absolute" else SQUARED
        self.answers, self.centre, self.unit = data.answers.astype(np.float64), 0.0, 1.0
        if not self.classes:
            self.centre = float(np.median(self.answers))
            self.unit = float(np.abs(self.answers - self.centre).mean()) or 1.0
            self.answers = (self.answers - self.centre) / self.unit
        self._leaves = min(settings["leaves"], len(self.answers))
        self._idle: SimpleQueue[Buffers] = SimpleQueue()

    def run(self, rules: BoostingRules, course: Course, work: Work) -> None:
        """With the help of any threads that are free. Memory is taken for each course at work, not for each booster."""
        try:
            whole = self._idle.get_nowait()
        except Empty:
            whole = Buffers.of(self.columns, self._leaves, self.loss)
        buffers = whole._replace(nodes=whole.nodes[: course.grown.shape[2]])
        buffers.begin(course.first_round * course.grown.shape[1])

        def take_part(thread: int) -> None:
            while not run_rounds(self.columns, rules, buffers, course, thread, work.stop_flag):
                time.sleep(NAP_SECONDS)

        if (pieces := len(self.columns.bounds) - 1) > 1:
            work.quiet().map(take_part, range(pieces))
        else:
            take_part(0)
        work.check()
        self._idle.put(whole)

    def row_losses(self, outputs: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """`outputs` has a column for each of these rows."""
        if self.classes:
            return -np.log(outputs[self.answers[rows].astype(np.int64), np.arange(len(rows))])
        misses = outputs[0] - self.answers[rows]
        return misses**2 if self.loss == SQUARED else np.abs(misses)

    def mean_loss(self, outputs: np.ndarray, rows: np.ndarray) -> float:
        """In the units of the answers."""
        mean = self.row_losses(outputs, rows) @ self.weights[rows] / self.weights[rows].sum()
        return float(self.unit * (math.sqrt(mean) if self.loss == SQUARED else mean))


class Booster:
    """Learns from the split's training rows, and follows its predictions for all. No setting may be left automatic.

    Beyond the user's, `settings` may give the `cuts_tried` and `noise` of `BoostingRules`, and the rounds after which
    the learning rate has `doubled`.
    """

    def __init__(
        self, ground: Ground, split: Split, settings: Values, seed: int, linear: LinearStart | None, work: Work
    ) -> None:
        self.ground, self.rounds, self.held = ground, 0, split.test
        rows = len(ground.answers)
        seen, bits = split.masks(rows)[0], rows.bit_length()
        self._weights = ground.weights * seen
        self.sampled = np.flatnonzero(seen)[:: math.ceil(rows / MOST_ROWS_FOR_TRAINING_LOSS)]
        self._leaves = max(min(settings["leaves"], rows // settings["min_leaf"]), 1)
        self._doubled = settings.get("doubled", math.inf)
        self._rules = BoostingRules(
            ground.loss,
            settings["min_leaf"],
            float(settings["learning_rate"]),
            float(settings["penalty"]),
            float(settings["row_share"]),
            float(settings["column_share"]),
            settings.get("cuts_tried", 0),
            settings.get("noise", 0.0),
            2.0 ** (52 - bits),
            2.0 ** (62 - 2 * bits),
            bits,
            seed,
        )
        self.ramps: Ramps | None = None
        if linear:
            self.ramps, self.base = start = linear.fit(np.flatnonzero(seen), work)
            scores = linear.scores(start)
        else:
            self.base = self._constant(seen)
            scores = self.base[None]
        outputs = apply_link(ground.link, (scores - ground.centre) / ground.unit)
        self.outputs = np.empty((outputs.shape[1], rows))
        self.outputs[:] = (outputs.clip(LEAST_PROBABILITY) if ground.classes else outputs).T
        self._grown: list[np.ndarray] = []
        self._sizes: list[np.ndarray] = []

    def _constant(self, seen: np.ndarray) -> np.ndarray:
        ground = self.ground
        if not ground.classes:
            middle = (np.median if ground.loss == ABSOLUTE else np.mean)(ground.answers[seen])
            return np.array([ground.centre + ground.unit * middle])
        totals = np.bincount(ground.answers.astype(np.int64), self._weights, ground.classes)
        logs = np.log(totals / totals.sum())
        return np.diff(logs) if ground.classes == 2 else logs

    def advance(self, count: int, work: Work) -> None:
        """Runs this many more rounds."""
        ground, rate = self.ground, self._rules.rate
        rules = self._rules._replace(rate=max(min(rate * (1 + self.rounds / self._doubled), MOST_RISING_RATE), rate))
        grown = np.zeros((count, len(self.base), 2 * self._leaves - 1), layout.NODE)
        grown["column"] = layout.UNUSED
        for some in blocks(count, CELLS_IN_COURSE // (ground.columns.codes.size * len(self.base))):
            ground.run(rules, Course(ground.answers, self._weights, self.outputs, self.rounds, grown[some]), work)
            self.rounds += some.stop - some.start
            work.report(some.stop / count)
        used = grown["column"] != layout.UNUSED
        self._grown.append(grown.view(WHOLE_NODE)[used])
        self._sizes.append(used.sum(axis=2).ravel())

    def keep(self, count: int) -> None:
        """Forgets the trees of later rounds. It can advance no further."""
        sizes = np.concatenate(self._sizes)[: count * len(self.base)]
        self.rounds, self._grown, self._sizes = count, [np.concatenate(self._grown)[: sizes.sum()]], [sizes]
        del self.outputs, self._weights

    def nodes(self) -> tuple[np.ndarray, np.ndarray]:
        """Those of all its trees, and how many each has."""
        return np.concatenate(self._grown).view(layout.NODE), np.concatenate(self._sizes)


def averaged(boosters: Sequence[Booster], shares: np.ndarray) -> Trees:
    """The predictor whose scores are the weighted mean of theirs."""
    ground, binned = boosters[0].ground, boosters[0].ground.binned
    own_nodes, own_sizes = zip(*(each.nodes() for each in boosters), strict=True)
    nodes, sizes = np.concatenate(own_nodes), np.concatenate(own_sizes)
    weights = np.repeat(shares, list(map(len, own_nodes)))
    roots, leaf = np.cumsum(sizes) - sizes, nodes["column"] == LEAF
    on_category = ~leaf & binned.categorical[nodes["column"]]
    on_number = ~leaf & ~on_category
    columns, cuts = nodes["column"][on_number], nodes["cut"][on_number]
    below = binned.offsets[columns] + cuts
    between = halfway(binned.highs[below], binned.lows.take(below + 1, mode="clip"))
    thresholds = np.where(on_category, np.cumsum(on_category) - 1.0, 0.0)
    thresholds[on_number] = np.where(cuts == binned.counts[columns] - 1, LARGEST, between)

    base = shares @ [each.base for each in boosters]
    starts = [(each.ramps, share) for each, share in zip(boosters, shares, strict=True) if each.ramps]
    slopes = np.sum([each.weights * share for each, share in starts], axis=0)
    # The boosters take turns, so that the first trees of the whole are the first of each.
    progress = np.concatenate([np.arange(each.rounds).repeat(len(base)) / each.rounds for each in boosters])
    return Trees(
        columns=nodes["column"].astype(np.int32),
        thresholds=thresholds,
        flags=(GAP_GOES_LEFT * nodes["gap_left"] * ~leaf + ON_CATEGORY * on_category).astype(np.uint8),
        children=np.where(leaf, np.cumsum(leaf) - 1, nodes["child"] + np.repeat(roots, sizes)).astype(np.int32),
        sets=nodes["set"][on_category],
        values=(nodes["value"] * weights)[leaf, None] * ground.unit,
        roots=roots[np.argsort(progress, kind="stable")].astype(np.int32),
        weights=np.ones(len(roots)),
        first_scores=np.arange(len(roots), dtype=np.int32) % len(base),
        base=base,
        link=ground.link,
        start=replace(starts[0][0], weights=slopes) if starts else None,
    )


def gain_shares(boosters: Sequence[Booster]) -> np.ndarray:
    """For each column, of what all the splits gained."""
    nodes = np.concatenate([each.nodes()[0] for each in boosters])
    splits = nodes[nodes["column"] != LEAF]
    gains = np.bincount(splits["column"], splits["gain"], len(boosters[0].ground.binned.counts))
    return gains / (gains.sum() or 1.0)
