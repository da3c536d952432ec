"""Growing a many-way tree: what its kernel needs, and the predictor that comes of it."""

import numpy as np
from scipy import special

from engine.algorithms.algorithm import Fit, TrainingData
from engine.algorithms.trees import many_way_growing as growing
from engine.algorithms.trees.binning import Binned, bin_columns, bins_for, gathered, halfway
from engine.algorithms.trees.many_way_growing import NONE, ManyWayRules, ManyWayScratch, Rows
from engine.algorithms.trees.tree import NO_LIMIT
from engine.core.settings import Values
from engine.core.work import Work
from engine.predictors.many_way import BY_RANGE, BY_RANGE_OR_GAP, BY_SLOT, ManyWayTree
from engine.predictors.trees import LEAF

FIRST_ROOM = 256
LONGEST_LOG_TABLE = 1 << 16


class ManyWayGrower:
    """Bins the training data once, then grows any number of trees on it. With `bins` it is ID3, and otherwise C4.5."""

    def __init__(self, data: TrainingData, settings: Values, work: Work) -> None:
        most = bins_for(settings.get("thresholds", "auto"), len(data.matrix))
        self.data = bin_columns(data.matrix, data.slot_counts, most, work)
        if "bins" in settings:
            self.data = _coarsened(self.data, settings["bins"], work)
        self._data, self._settings = data, settings

    def grow(self, weights: np.ndarray, confidence: float, work: Work) -> Fit:
        """From the rows that have weight. A confidence of 0 leaves the tree unpruned."""
        rows, rules, scratch = self._set_out(weights, confidence)
        nodes, totals = np.zeros(FIRST_ROOM, growing.NODE), np.zeros((FIRST_ROOM, self._data.classes))
        nodes["column"][0], nodes["child"][0] = LEAF, NONE
        root = scratch.visits[0]
        root["end"], root["taken"] = len(rows.order), NONE
        depth, used, raised_at, done = 0, 1, NONE, 0
        while depth >= 0:
            if used == len(nodes):
                nodes, totals = np.concatenate([nodes, nodes], dtype=growing.NODE), np.concatenate([totals, totals])
            state = depth, used, raised_at
            depth, used, raised_at = growing.grow_some(
                self.data, nodes, totals, rows, rules, scratch, state, work.stop_flag
            )
            done = max(done, scratch.visits[depth]["start"] if depth >= 0 else len(rows.order))
            work.report(done / len(rows.order))
        return _finished(self.data, nodes, totals)

    def first_merits(self, work: Work) -> tuple[np.ndarray, np.ndarray, int]:
        """Each column's gain and gain ratio on all the rows, and the column that wins, or `LEAF`."""
        rows, rules, scratch = self._set_out(self._data.weights, 0.0)
        chosen = growing.choose_column(self.data, rows.order, rows, rules, scratch, work.stop_flag)
        work.check()
        return scratch.merits[:, growing.GAIN], scratch.merits[:, growing.RATIO], chosen

    def _set_out(self, weights: np.ndarray, confidence: float) -> tuple[Rows, ManyWayRules, ManyWayScratch]:
        settings, count = self._settings, len(weights)
        whole = np.arange(min(count + 1.0, LONGEST_LOG_TABLE))
        rows = Rows(
            np.flatnonzero(weights).astype(np.int32),
            self._data.answers.astype(np.int32),
            weights.astype(np.float64),
            np.ones(count),
            whole * np.log2(np.maximum(whole, 1)),
        )
        rules = ManyWayRules(
            "bins" not in settings,
            settings["share_gaps"],
            settings["max_depth"] or NO_LIMIT,
            settings["min_leaf"],
            float(confidence),
            float(-special.ndtri(confidence or 0.5)),
        )
        bins, stride = int(self.data.counts.max()) + 1, growing.CLASSES + self._data.classes
        scratch = ManyWayScratch(
            np.zeros((bins, stride)),
            np.zeros(bins // 64 + 1, np.uint64),
            np.empty(bins, np.int64),
            np.empty(stride),
            np.empty((2, stride)),
            np.zeros((len(self.data.codes), 4)),
            # Every split leaves at least one row behind, so no path is longer than the table.
            np.zeros(count + 3, growing.VISIT),
        )
        return rows, rules, scratch


def _coarsened(data: Binned, most: int, work: Work) -> Binned:
    """Each number's bins joined into at most `most`, with about as many rows in each. The codes are overwritten."""

    def join(column: int) -> tuple[np.ndarray, np.ndarray]:
        count, codes = data.counts[column], data.codes[column]
        own = slice(data.offsets[column], data.offsets[column] + count)
        if data.categorical[column] or count <= most:
            return data.lows[own], data.highs[own]
        sizes = np.bincount(codes, minlength=count)[:count]
        middles = (np.cumsum(sizes) - sizes / 2) / sizes.sum()
        _, firsts, joined = np.unique((middles * most).astype(int), return_index=True, return_inverse=True)
        codes[:] = np.append(joined, len(firsts)).astype(np.uint16)[codes]
        return np.minimum.reduceat(data.lows[own], firsts), np.maximum.reduceat(data.highs[own], firsts)

    return gathered(data.codes, data.categorical, work.quiet().map(join, range(len(data.codes))))


def _level_by_level(nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The nodes that pruning has left, in the order of `ManyWayTree`, and the place of each one's parent."""
    levels, parents, first = [np.zeros(1, np.int64)], [np.full(1, -1)], 0
    while len(owners := np.flatnonzero(nodes["column"][levels[-1]] != LEAF)):
        children, found = nodes["child"][levels[-1][owners]], []
        while len(children):
            found.append((children, owners))
            children = nodes["sibling"][children]
            children, owners = children[children != NONE], owners[children != NONE]
        children, owners = map(np.concatenate, zip(*found, strict=True))
        order = np.lexsort((nodes["code"][children], owners))
        parents.append(first + owners[order])
        first += len(levels[-1])
        levels.append(children[order])
    return np.concatenate(levels), np.concatenate(parents)


def _finished(data: Binned, nodes: np.ndarray, totals: np.ndarray) -> Fit:
    kept, parents = _level_by_level(nodes)
    nodes, totals, parents = nodes[kept], totals[kept], parents[1:]
    columns, codes = nodes["column"].copy(), nodes["code"][1:]
    asked = columns[parents]
    by_slot, for_gaps = data.categorical[asked], codes == data.counts[asked]
    kinds = np.full(len(nodes), BY_RANGE, np.uint8)
    kinds[parents[for_gaps]] = BY_RANGE_OR_GAP
    kinds[parents[by_slot]] = BY_SLOT

    # A range ends halfway to the next one's lowest value.
    keys = np.append(0.0, np.where(by_slot, codes, 0))
    ended = np.flatnonzero((parents[:-1] == parents[1:]) & ~by_slot[:-1] & ~for_gaps[1:])
    following = np.where(nodes["cut"][parents[ended]] == NONE, codes[ended + 1], codes[ended] + 1)
    offsets = data.offsets[asked[ended]]
    keys[1 + ended] = halfway(data.highs[offsets + codes[ended]], data.lows[offsets + following])

    weights = totals.sum(axis=1)
    shares = np.append(1.0, weights[1:] / np.bincount(parents, weights[1:], len(nodes))[parents])
    counts = np.bincount(parents, minlength=len(nodes)).astype(np.int32)
    predictor = ManyWayTree(columns, kinds, counts, keys, shares, totals / weights[:, None])
    return Fit(predictor, {"node_rows": nodes["rows"].copy()})
