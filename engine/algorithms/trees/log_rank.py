"""Grows one survival tree.

A split is judged by the log-rank statistic in its textbook form, the sum over both sides of (O - E)² / E. The events
expected of a row are the node's Nelson-Aalen hazard at its time, so both O and E are sums over rows, and one
histogram of a column scores all its thresholds.
"""

from typing import NamedTuple

import numpy as np

from engine.algorithms.trees.binning import Binned
from engine.core.compiled import lean_kernel
from engine.predictors.trees import GAP_GOES_LEFT, LEAF, ON_CATEGORY

MOST_BINS = 255
ROWS, OBSERVED, EXPECTED = range(3)


class Cohort(NamedTuple):
    """`places` is each row's last place among the event times, or -1 if it left before the first."""

    places: np.ndarray
    events: np.ndarray
    time_count: int


class Grown(NamedTuple):
    """Room for a tree. Node i holds `rows[spans[i, 0] : spans[i, 1]]`, at depth `spans[i, 2]`."""

    columns: np.ndarray
    thresholds: np.ndarray
    flags: np.ndarray
    children: np.ndarray
    sets: np.ndarray
    spans: np.ndarray
    gains: np.ndarray
    risks: np.ndarray
    starts: np.ndarray
    places: np.ndarray
    jumps: np.ndarray


class LogRankScratch(NamedTuple):
    expected: np.ndarray
    spare_rows: np.ndarray
    candidates: np.ndarray
    histogram: np.ndarray
    order: np.ndarray
    goes_left: np.ndarray


def make_scratch(rows: int, width: int) -> LogRankScratch:
    bins = MOST_BINS + 1
    return LogRankScratch(
        np.empty(rows),
        np.empty(rows, np.int32),
        np.arange(width),
        np.empty((bins, 3)),
        np.empty(bins, np.int64),
        np.empty(bins, np.bool_),
    )


@lean_kernel
def _expect(cohort: Cohort, weights: np.ndarray, rows: np.ndarray, expected: np.ndarray) -> float:
    """Fills in the hazard that each of these rows, which are in order of time, has met. Returns the last."""
    at_risk = 0.0
    for row in rows:
        at_risk += weights[row]
    hazard, first = 0.0, 0
    while first < len(rows):
        end, events, leaving = first, 0.0, 0.0
        while end < len(rows) and cohort.places[rows[end]] == cohort.places[rows[first]]:
            events += weights[rows[end]] * cohort.events[rows[end]]
            leaving += weights[rows[end]]
            end += 1
        hazard += events / at_risk
        for place in range(first, end):
            expected[place] = hazard
        at_risk -= leaving
        first = end
    return hazard


@lean_kernel
def _count(
    codes: np.ndarray,
    bins: int,
    categorical: bool,
    cohort: Cohort,
    weights: np.ndarray,
    rows: np.ndarray,
    scratch: LogRankScratch,
) -> int:
    """Fills the histogram, and lists its occupied bins in `order`: a category's by their rate of events."""
    histogram = scratch.histogram
    for code in range(bins + 1):
        histogram[code, ROWS] = histogram[code, OBSERVED] = histogram[code, EXPECTED] = 0.0
    for place in range(len(rows)):
        row = rows[place]
        histogram[codes[row], ROWS] += 1
        histogram[codes[row], OBSERVED] += weights[row] * cohort.events[row]
        histogram[codes[row], EXPECTED] += weights[row] * scratch.expected[place]
    occupied = 0
    for code in range(bins):
        if histogram[code, ROWS] == 0:
            continue
        place = occupied
        while categorical and place:
            other = scratch.order[place - 1]
            rate = histogram[code, OBSERVED] / (histogram[code, EXPECTED] + 1e-12)
            if histogram[other, OBSERVED] / (histogram[other, EXPECTED] + 1e-12) <= rate:
                break
            scratch.order[place] = other
            place -= 1
        scratch.order[place] = code
        occupied += 1
    return occupied


@lean_kernel
def _best_cut(scratch: LogRankScratch, occupied: int, gap: int, size: int, min_leaf: int) -> tuple[float, int, bool]:
    """The statistic, the last place in `order` that goes left, and whether gaps do."""
    histogram = scratch.histogram
    events = histogram[gap, OBSERVED]
    for place in range(occupied):
        events += histogram[scratch.order[place], OBSERVED]
    best, cut, gap_left = 0.0, -1, False
    for with_gaps in range(2 if histogram[gap, ROWS] else 1):
        rows = with_gaps * histogram[gap, ROWS]
        observed, expected = with_gaps * histogram[gap, OBSERVED], with_gaps * histogram[gap, EXPECTED]
        for place in range(occupied):
            rows += histogram[scratch.order[place], ROWS]
            observed += histogram[scratch.order[place], OBSERVED]
            expected += histogram[scratch.order[place], EXPECTED]
            if rows < min_leaf or size - rows < min_leaf or min(expected, events - expected) < 1e-9:
                continue
            statistic = (observed - expected) ** 2 * events / (expected * (events - expected))
            if statistic > best:
                best, cut = statistic, place
                gap_left = with_gaps == 1 if histogram[gap, ROWS] else 2 * rows >= size
    return best, cut, gap_left


@lean_kernel
def _close_leaf(cohort: Cohort, rows: np.ndarray, expected: np.ndarray, leaf: int, tree: Grown) -> None:
    entry, hazard, risk = tree.starts[leaf], 0.0, 0.0
    for place in range(len(rows)):
        if expected[place] > hazard:
            tree.places[entry], tree.jumps[entry] = cohort.places[rows[place]], expected[place] - hazard
            risk += tree.jumps[entry] * (1 - tree.places[entry] / cohort.time_count)
            entry, hazard = entry + 1, expected[place]
    tree.starts[leaf + 1], tree.risks[leaf] = entry, risk


@lean_kernel
def _ask(
    data: Binned, column: int, occupied: int, cut: int, node: int, sets: int, tree: Grown, scratch: LogRankScratch
) -> None:
    """Records the split, and marks the bins that it sends left. Labels not met here follow the gaps."""
    gap_left = tree.flags[node] == GAP_GOES_LEFT
    for code in range(data.counts[column] + 1):
        scratch.goes_left[code] = gap_left
    for place in range(occupied):
        scratch.goes_left[scratch.order[place]] = place <= cut
    tree.columns[node] = column
    if data.categorical[column]:
        tree.flags[node] |= ON_CATEGORY
        tree.thresholds[node] = sets
        for code in range(data.counts[column]):
            tree.sets[sets, code >> 6] |= np.uint64(scratch.goes_left[code]) << np.uint64(code & 63)
    else:
        low = data.highs[data.offsets[column] + scratch.order[cut]]
        high = data.lows[data.offsets[column] + scratch.order[cut + 1]] if cut + 1 < occupied else 1.7e308
        tree.thresholds[node] = low / 2 + high / 2 if low / 2 + high / 2 < high else low


@lean_kernel
def grow(
    data: Binned,
    cohort: Cohort,
    weights: np.ndarray,
    all_rows: np.ndarray,
    limits: tuple[int, int, int],
    state: np.ndarray,
    tree: Grown,
    scratch: LogRankScratch,
    stop: np.ndarray,
) -> tuple[int, int, int]:
    """`limits` are the depth, the leaf size and the columns tried. Returns the counts of nodes, leaves and sets."""
    max_depth, min_leaf, tried = limits
    tree.spans[0, 0], tree.spans[0, 1], tree.spans[0, 2] = 0, len(all_rows), 0
    node, nodes, leaves, sets, width = 0, 1, 0, 0, len(data.codes)
    while node < nodes and not stop[0]:
        start, end, depth = tree.spans[node, 0], tree.spans[node, 1], tree.spans[node, 2]
        rows = all_rows[start:end]
        divisible = (
            _expect(cohort, weights, rows, scratch.expected) > 0 and depth < max_depth and len(rows) >= 2 * min_leaf
        )
        best, chosen, cut, gap_left = 0.0, -1, -1, False
        for turn in range(width if divisible else 0):
            if turn >= tried and chosen >= 0:
                break
            state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            drawn = turn + np.int64(state[0] >> np.uint64(33)) % (width - turn)
            column = scratch.candidates[drawn]
            scratch.candidates[drawn], scratch.candidates[turn] = scratch.candidates[turn], column
            occupied = _count(
                data.codes[column], data.counts[column], data.categorical[column], cohort, weights, rows, scratch
            )
            statistic, place, left = _best_cut(scratch, occupied, data.counts[column], len(rows), min_leaf)
            if statistic > best:
                best, chosen, cut, gap_left = statistic, column, place, left
        tree.flags[node] = GAP_GOES_LEFT if gap_left else 0
        if chosen < 0:
            tree.columns[node], tree.children[node] = LEAF, leaves
            _close_leaf(cohort, rows, scratch.expected, leaves, tree)
            leaves += 1
        else:
            codes = data.codes[chosen]
            occupied = _count(codes, data.counts[chosen], data.categorical[chosen], cohort, weights, rows, scratch)
            _ask(data, chosen, occupied, cut, node, sets, tree, scratch)
            sets += data.categorical[chosen]
            kept = moved = 0
            for row in rows:  # both sides keep the order of time
                if scratch.goes_left[codes[row]]:
                    rows[kept] = row
                    kept += 1
                else:
                    scratch.spare_rows[moved] = row
                    moved += 1
            for place in range(moved):
                rows[kept + place] = scratch.spare_rows[place]
            tree.children[node] = nodes
            tree.gains[chosen] += best
            tree.spans[nodes, 0], tree.spans[nodes, 1], tree.spans[nodes, 2] = start, start + kept, depth + 1
            tree.spans[nodes + 1, 0], tree.spans[nodes + 1, 1], tree.spans[nodes + 1, 2] = start + kept, end, depth + 1
            nodes += 2
        node += 1
    return nodes, leaves, sets
