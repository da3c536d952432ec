"""The kernel that grows one binary tree, for CART and every ensemble of such trees.

For each node and column, rows are counted into bins, and only the occupied bins are scanned. A bin is
a run of numbers in one flat array: its weight, its row count, and then its sums. Those are a weight for each
class present in the node or, for numbers and for Gini between two classes, the one weighted sum of the answers.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from engine.algorithms.trees.binning import Binned
from engine.core.compiled import lean_kernel
from engine.predictors.trees import GAP_GOES_LEFT, LEAF, ON_CATEGORY, SET_WORDS

GINI, ENTROPY, MISCLASSIFICATION, SQUARED, ABSOLUTE = range(5)
WEIGHT, COUNT, SUMS = range(3)
MOST_CATEGORY_ORDERS = 8
LARGEST = np.finfo(np.float64).max


class Rules(NamedTuple):
    criterion: int
    classes: int
    max_depth: int
    min_leaf: int
    columns_tried: int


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


class Scratch(NamedTuple):
    row_weights: np.ndarray
    row_amounts: np.ndarray
    row_sums: np.ndarray
    spare_rows: np.ndarray
    class_weights: np.ndarray
    class_sums: np.ndarray
    bins: np.ndarray
    occupied: np.ndarray
    order: np.ndarray
    keys: np.ndarray
    whole: np.ndarray
    left: np.ndarray
    best_set: np.ndarray
    column_order: np.ndarray
    stack: np.ndarray
    first_in_bin: np.ndarray
    ranked: np.ndarray


def make_scratch(data: Binned, rows: int, rules: Rules) -> Scratch:
    bins, stride, classes = int(data.counts.max()) + 1, SUMS + max(rules.classes, 1), max(rules.classes, 1)
    return Scratch(
        np.empty(rows),
        np.empty(rows),
        np.empty(rows, np.int32),
        np.empty(rows, np.int32),
        np.empty(classes),
        np.empty(classes, np.int32),
        np.zeros(bins * stride),
        np.zeros(bins // 64 + 1, np.uint64),
        np.empty(bins, np.int64),
        np.empty(bins),
        np.empty(stride),
        np.empty(stride),
        np.empty(SET_WORDS, np.uint64),
        np.arange(len(data.codes)),
        np.empty((rows + 1, 2), np.int32),
        np.empty(bins, np.int32),
        np.empty((rows + 1 if rules.criterion == ABSOLUTE else 0, 4)),
    )


@lean_kernel
def next_random(state: np.ndarray, below: int) -> int:
    """SplitMix64."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    mixed = (state[0] ^ (state[0] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((mixed >> np.uint64(32)) * np.uint64(below) >> np.uint64(32))  # type: ignore[return-value]


@lean_kernel
def draw_bootstrap(state: np.ndarray, counts: np.ndarray) -> None:
    for _ in range(len(counts)):
        counts[next_random(state, len(counts))] += 1


@lean_kernel
def _describe_classes(
    rows: Any, answers: Any, weights: Any, rules: Rules, scratch: Scratch
) -> tuple[float, float, int]:
    """Fills the per-row scratch and `whole`. Gives the node's answer, its cost, and how many sums a bin has."""
    totals = scratch.class_weights
    totals[:] = 0
    for place in range(len(rows)):
        scratch.row_weights[place], scratch.row_sums[place] = weights[rows[place]], answers[rows[place]]
        totals[scratch.row_sums[place]] += scratch.row_weights[place]
    present, commonest, weight = 0, 0, 0.0
    for label in range(rules.classes):
        if totals[label] > 0:
            scratch.class_sums[label], scratch.whole[SUMS + present] = present, totals[label]
            present += 1
            weight += totals[label]
            commonest = label if totals[label] > totals[commonest] else commonest
    scratch.whole[WEIGHT], scratch.whole[COUNT] = weight, len(rows)
    if present == 1:
        return commonest, 0.0, 0
    single = present == 2 and rules.criterion == GINI
    for place in range(len(rows)):
        own = scratch.class_sums[scratch.row_sums[place]]
        scratch.row_amounts[place] = scratch.row_weights[place] * (own == 0 or not single)
        scratch.row_sums[place] = 0 if single else own
    return commonest, weight - totals[commonest], 1 if single else present


@lean_kernel
def _describe_numbers(
    rows: Any, answers: Any, weights: Any, rules: Rules, scratch: Scratch
) -> tuple[float, float, int]:
    """As for classes. Under absolute error the rows must be in the order of their answers."""
    weight, total, first, varies = 0.0, 0.0, answers[rows[0]], False
    for place in range(len(rows)):
        scratch.row_weights[place], scratch.row_amounts[place] = weights[rows[place]], answers[rows[place]]
        weight += scratch.row_weights[place]
        total += scratch.row_weights[place] * scratch.row_amounts[place]
        varies |= scratch.row_amounts[place] != first
    if not varies:
        return first, 0.0, 0
    centre = total / weight
    if rules.criterion == ABSOLUTE:
        middle, below = 0, scratch.row_weights[0]
        while below < weight / 2:
            middle += 1
            below += scratch.row_weights[middle]
        centre = (scratch.row_amounts[middle] + scratch.row_amounts[middle + (below == weight / 2)]) / 2
    cost, total = 0.0, 0.0
    for place in range(len(rows)):
        deviation = scratch.row_amounts[place] - centre
        scratch.row_amounts[place], scratch.row_sums[place] = scratch.row_weights[place] * deviation, 0
        cost += scratch.row_amounts[place] * (np.sign(deviation) if rules.criterion == ABSOLUTE else deviation)
        total += scratch.row_amounts[place]
    scratch.whole[WEIGHT], scratch.whole[COUNT], scratch.whole[SUMS] = weight, len(rows), total
    return centre, cost, 1


@lean_kernel
def _count_into_bins(codes: np.ndarray, rows: np.ndarray, gap: int, stride: int, scratch: Scratch) -> int:
    """Lists the occupied bins in `order`, lowest first and so the gap's last, and gives how many there are."""
    bins, occupied, found = scratch.bins, scratch.occupied, 0
    sparse = len(rows) < gap
    for place in range(len(rows)):
        code = np.uint64(codes[np.uint64(rows[place])])
        start = code * np.uint64(stride)
        bins[start] += scratch.row_weights[place]
        bins[start + np.uint64(COUNT)] += 1
        bins[start + np.uint64(SUMS + scratch.row_sums[place])] += scratch.row_amounts[place]
        if sparse:
            occupied[code >> np.uint64(6)] |= np.uint64(1) << (code & np.uint64(63))
    if not sparse:
        for each in range(gap + 1):
            scratch.order[found] = each
            found += bins[each * stride + COUNT] > 0
        return found
    for word in range(gap // 64 + 1):
        bits, occupied[word] = occupied[word], 0
        while bits:
            scratch.order[found] = word * 64 + np.int64(trailing_zeros(bits))
            found += 1
            bits &= bits - np.uint64(1)
    return found


@lean_kernel
def _purity(left: np.ndarray, whole: np.ndarray, stride: int, criterion: int) -> float:
    """Minus the weighted impurity of the two sides, up to a constant. An empty side counts for nothing."""
    left_weight, right_weight = max(left[WEIGHT], 1e-300), max(whole[WEIGHT] - left[WEIGHT], 1e-12 * whole[WEIGHT])
    on_left = on_right = most_left = most_right = 0.0
    for place in range(SUMS, stride):
        here, there = left[place], whole[place] - left[place]
        if criterion == ENTROPY:
            on_left += here * np.log2(here / left_weight) if here > 0 else 0.0
            on_right += there * np.log2(there / right_weight) if there > 0 else 0.0
        else:
            on_left, on_right = on_left + here * here, on_right + there * there
            most_left, most_right = max(most_left, here), max(most_right, there)
    if criterion == ENTROPY:
        return on_left + on_right
    squares = on_left / left_weight + on_right / right_weight
    # Many splits tie on misclassification; Gini decides between them.
    return most_left + most_right + 1e-7 * squares if criterion == MISCLASSIFICATION else squares


@lean_kernel
def _absolute_error(ranked: np.ndarray, rows: int, weight: float, total: float, left: bool) -> float:
    """The summed distance of one side's answers from their median.

    By rank of answer, `ranked` holds a Fenwick tree of the left side's weights and amounts, then the node's own
    running totals of both, from which the right side's follow.
    """
    rank, below, amount, step = 0, 0.0, 0.0, 1
    while 2 * step <= rows:
        step *= 2
    while step:
        if rank + step < rows:
            more, added = ranked[rank + step, 0], ranked[rank + step, 1]
            if not left:
                more = ranked[rank + step, 2] - ranked[rank, 2] - more
                added = ranked[rank + step, 3] - ranked[rank, 3] - added
            if below + more < weight / 2:
                rank, below, amount = rank + step, below + more, amount + added
        step >>= 1
    median = (ranked[rank + 1, 3] - ranked[rank, 3]) / (ranked[rank + 1, 2] - ranked[rank, 2])
    return total - 2 * amount + median * (2 * below - weight)


@lean_kernel
def _chain_bins(codes: np.ndarray, rows: np.ndarray, found: int, scratch: Scratch) -> None:
    """For absolute error: links the rows of each bin through `spare_rows`, and takes the running totals."""
    for place in range(found):
        scratch.first_in_bin[scratch.order[place]] = -1
    scratch.ranked[0, 2] = scratch.ranked[0, 3] = 0
    for place in range(len(rows)):
        scratch.spare_rows[place], scratch.first_in_bin[codes[rows[place]]] = (
            scratch.first_in_bin[codes[rows[place]]],
            place,
        )
        scratch.ranked[place + 1, 2] = scratch.ranked[place, 2] + scratch.row_weights[place]
        scratch.ranked[place + 1, 3] = scratch.ranked[place, 3] + scratch.row_amounts[place]


@lean_kernel
def _best_cut(found: int, gap: int, stride: int, rules: Rules, scratch: Scratch) -> tuple[float, int]:
    """The best purity from sending left the bins of `order` up to some place, and that place.

    A `gap` bin of 0 or more is sent left first.
    """
    bins, left, whole, rows = scratch.bins, scratch.left, scratch.whole, int(scratch.whole[COUNT])
    best, best_place = -np.inf, -1
    if stride == SUMS + 1 and rules.criterion != ABSOLUTE and gap < 0:  # the common case, kept in registers
        weight = count = total = 0.0
        for place in range(found - 1):
            start = scratch.order[place] * stride
            weight, count, total = weight + bins[start], count + bins[start + COUNT], total + bins[start + SUMS]
            purity = total**2 / weight + (whole[SUMS] - total) ** 2 / max(whole[WEIGHT] - weight, 1e-12 * weight)
            if purity > best and rules.min_leaf <= count <= rows - rules.min_leaf:
                best, best_place = purity, place
        return best, best_place
    left[:stride] = 0
    if rules.criterion == ABSOLUTE:
        scratch.ranked[: rows + 1, :2] = 0
    for place in range(-1 if gap >= 0 else 0, found - 1):
        code = gap if place < 0 else scratch.order[place]
        for entry in range(stride):
            left[entry] += bins[code * stride + entry]
        row = scratch.first_in_bin[code] if rules.criterion == ABSOLUTE else -1
        while row >= 0:
            rank = row + 1
            while rank <= rows:
                scratch.ranked[rank, 0] += scratch.row_weights[row]
                scratch.ranked[rank, 1] += scratch.row_amounts[row]
                rank += rank & -rank
            row = scratch.spare_rows[row]
        if place < 0 or not rules.min_leaf <= left[COUNT] <= rows - rules.min_leaf:
            continue
        if rules.criterion == ABSOLUTE:
            purity = 0.0
            for side in range(2):
                weight = left[WEIGHT] if side == 0 else whole[WEIGHT] - left[WEIGHT]
                total = left[SUMS] if side == 0 else whole[SUMS] - left[SUMS]
                purity -= _absolute_error(scratch.ranked, rows, weight, total, side == 0)
        else:
            purity = _purity(left, whole, stride, rules.criterion)
        if purity > best:
            best, best_place = purity, place
    return best, best_place


@lean_kernel
def _order_slots(found: int, stride: int, by: int, scratch: Scratch) -> None:
    """Sorts the occupied slots of a category by their mean of one sum; the best split is then a cut of that order."""
    for place in range(found):
        code = scratch.order[place]
        key = scratch.bins[code * stride + by] / scratch.bins[code * stride + WEIGHT]
        while place > 0 and scratch.keys[place - 1] > key:
            scratch.keys[place], scratch.order[place] = scratch.keys[place - 1], scratch.order[place - 1]
            place -= 1
        scratch.keys[place], scratch.order[place] = key, code


@lean_kernel
def _heavier_left(cut: int, stride: int, scratch: Scratch) -> bool:
    weight = 0.0
    for place in range(cut + 1):
        weight += scratch.bins[scratch.order[place] * stride + WEIGHT]
    return 2 * weight >= scratch.whole[WEIGHT]


@lean_kernel
def _find_split(
    data: Binned, rows: np.ndarray, stride: int, rules: Rules, random: np.ndarray, scratch: Scratch, stop: np.ndarray
) -> tuple[float, int, int, int, bool]:
    """The best purity, its column, the bins on either side of the cut, and whether gaps go left.

    What the node's rows do not show (a gap, a slot) follows the heavier side.
    """
    best, best_column, below, above, gap_left = -np.inf, LEAF, 0, 0, False
    width = len(data.codes)
    for tried in range(width):
        if (tried >= rules.columns_tried and best_column != LEAF) or stop[0]:
            break
        if rules.columns_tried < width:
            other = tried + next_random(random, width - tried)
            scratch.column_order[tried], scratch.column_order[other] = (
                scratch.column_order[other],
                scratch.column_order[tried],
            )
        column = scratch.column_order[tried]
        gap, categorical = data.counts[column], data.categorical[column]
        found = _count_into_bins(data.codes[column], rows, gap, stride, scratch)
        has_gaps = scratch.order[found - 1] == gap
        if rules.criterion == ABSOLUTE:
            _chain_bins(data.codes[column], rows, found, scratch)
        sums = stride - SUMS
        passes = (min(sums, MOST_CATEGORY_ORDERS) if sums > 2 and found > 2 else 1) if categorical else 1 + has_gaps
        for attempt in range(passes if found > 1 else 0):
            gap_first = attempt == 1 and not categorical
            if categorical:
                _order_slots(found, stride, SUMS + attempt * sums // passes, scratch)
            purity, cut = _best_cut(found - gap_first, gap if gap_first else -1, stride, rules, scratch)
            if purity <= best:
                continue
            best, best_column, below, above = purity, column, scratch.order[cut], scratch.order[cut + 1]
            gap_left = gap_first if has_gaps else _heavier_left(cut, stride, scratch)
            if categorical:
                scratch.best_set[:] = ~np.uint64(0) if gap_left else np.uint64(0)
                for place in range(found):
                    if (place <= cut) != gap_left:
                        scratch.best_set[scratch.order[place] >> 6] ^= np.uint64(1) << np.uint64(
                            scratch.order[place] & 63
                        )
        for place in range(found):
            for entry in range(stride):
                scratch.bins[scratch.order[place] * stride + entry] = 0
    return best, best_column, below, above, gap_left


@lean_kernel
def _partition(data: Binned, rows: np.ndarray, column: int, below: int, gap_left: bool, scratch: Scratch) -> int:
    """Moves the rows that go left to the front, keeping the order on both sides, and gives their number."""
    codes, gap, categorical = data.codes[column], data.counts[column], data.categorical[column]
    lefts = rights = 0
    for place in range(len(rows)):
        row = rows[place]
        code = codes[np.uint64(row)]
        if categorical:
            left = scratch.best_set[code >> 6] >> np.uint64(code & 63) & np.uint64(1) != 0
        else:
            left = (code <= below) | ((code == gap) & gap_left)
        rows[lefts] = scratch.spare_rows[rights] = row
        lefts, rights = lefts + left, rights + 1 - left
    for place in range(rights):
        rows[lefts + place] = scratch.spare_rows[place]
    return lefts


@lean_kernel
def grow_nodes(
    data: Binned,
    answers: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray,
    rules: Rules,
    random: np.ndarray,
    nodes: Nodes,
    scratch: Scratch,
    stop: np.ndarray,
) -> tuple[int, int]:
    """Fills `nodes`, reorders `rows` to match, and gives how many nodes and sets were used."""
    used, sets, waiting = 1, 0, 1
    nodes.starts[0], nodes.ends[0], scratch.stack[0, 0], scratch.stack[0, 1] = 0, len(rows), 0, 0
    while waiting:
        waiting -= 1
        node, depth = scratch.stack[waiting, 0], scratch.stack[waiting, 1]
        own = rows[nodes.starts[node] : nodes.ends[node]]
        if rules.classes:
            answer, cost, sums = _describe_classes(own, answers, weights, rules, scratch)
        else:
            answer, cost, sums = _describe_numbers(own, answers, weights, rules, scratch)
        nodes.answers[node], nodes.costs[node], nodes.gains[node] = answer, cost, 0
        nodes.columns[node], nodes.thresholds[node], nodes.flags[node], nodes.children[node] = LEAF, 0, 0, 0
        if sums == 0 or depth >= rules.max_depth or len(own) < 2 * rules.min_leaf:
            continue
        purity, column, below, above, gap_left = _find_split(data, own, SUMS + sums, rules, random, scratch, stop)
        if column == LEAF:
            continue

        unsplit = (
            -cost
            if rules.criterion == ABSOLUTE
            else _purity(scratch.whole, scratch.whole, SUMS + sums, rules.criterion)
        )
        nodes.gains[node] = max(purity - unsplit, 0.0) * (2 if rules.classes and sums == 1 else 1)
        nodes.columns[node], nodes.flags[node], nodes.children[node] = column, GAP_GOES_LEFT * gap_left, used
        if data.categorical[column]:
            nodes.flags[node] |= ON_CATEGORY
            nodes.thresholds[node] = sets
            for word in range(SET_WORDS):
                nodes.sets[sets, word] = scratch.best_set[word]
            sets += 1
        elif above == data.counts[column]:
            nodes.thresholds[node] = LARGEST  # gaps against everything else
        else:
            low, high = data.highs[data.offsets[column] + below], data.lows[data.offsets[column] + above]
            nodes.thresholds[node] = low / 2 + high / 2 if low / 2 + high / 2 < high else low

        middle = nodes.starts[node] + _partition(data, own, column, below, gap_left, scratch)
        nodes.starts[used], nodes.ends[used] = nodes.starts[node], middle
        nodes.starts[used + 1], nodes.ends[used + 1] = middle, nodes.ends[node]
        for child in (used + 1, used):
            scratch.stack[waiting, 0], scratch.stack[waiting, 1] = child, depth + 1
            waiting += 1
        used += 2
    return used, sets
