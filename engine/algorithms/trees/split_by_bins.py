"""The best split of a node, found by counting its rows into bins and scanning those that are occupied.

A bin is a weight for each class present in the node or, for numbers, a weight and the weighted sum of the answers'
distances from the node's own. Once counted, a column's bins move to `kept`, where each is its weight and then its sums.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from engine.algorithms.instructions import add_pair, prefetch
from engine.algorithms.trees.nodes import (
    ABSOLUTE,
    ENTROPY,
    GINI,
    LANES,
    MOST_CATEGORY_ORDERS,
    ROWS_AHEAD,
    Coded,
    NodeSplit,
    Rules,
    Scratch,
    TreeNode,
    at,
    clear_sides,
    code_at,
    draw_columns,
    inlined,
    put_on_side,
)
from engine.algorithms.trees.vectors import take_marks
from engine.predictors.trees import LEAF

PLACE_BITS = 0xFFFF
# The least share of a node's weight that its right side is taken to have, since it is found by subtracting.
LEAST_SHARE = 1e-12


@inlined
def _count_into_bins(data: Coded, own: np.ndarray, used: int, classes: bool, node: TreeNode, scratch: Scratch) -> None:
    stride = max(node.sums, 2)
    for place in range(len(own)):
        each = own[at(place)]
        cell, weight, answer = each["row"] * data.row_step, np.float64(each["weight"]), each["answer"]
        prefetch(data.codes, own[at(place + ROWS_AHEAD)]["row"] * data.row_step + scratch.first_cells[0])
        entry = scratch.class_places[np.int64(answer)] if classes else 0
        for lane in range(LANES):  # a fixed count, so that the loop is unrolled
            if lane < used:
                own_bin = lane * scratch.span + data.codes[cell + scratch.first_cells[lane]]
                scratch.marks[own_bin] = -1
                if classes:
                    scratch.bins[own_bin * stride + entry] += weight
                else:
                    add_pair(scratch.bins, 2 * own_bin, weight, weight * (answer - node.answer))


@inlined
def _empty_lane(lane: int, gap: int, classes: bool, node: TreeNode, scratch: Scratch) -> tuple[int, TreeNode]:
    """Lists the occupied bins in `order`, lowest first and so the gap's last.

    Gives how many there are, and the node with the weight and the mean that they add up to.
    """
    bins, kept, first, found, whole_weight, whole_total = scratch.bins, scratch.kept, lane * scratch.span, 0, 0.0, 0.0
    for base in range(0, gap + 1, 64):
        bits = take_marks(scratch.marks, first + base)
        while bits:
            code, weight = base + trailing_zeros(bits), 0.0
            if node.sums == 1:
                source = 2 * (first + code)
                total = bins[source + 1]
                weight = bins[source] + total if classes else bins[source]
                bins[source] = bins[source + 1] = 0
                kept[2 * code], kept[2 * code + 1], whole_total = weight, total, whole_total + total
            else:
                for entry in range(node.sums):
                    source = (first + code) * node.sums + entry
                    weight += bins[source]
                    kept[code * (node.sums + 1) + entry + 1], bins[source] = bins[source], 0
                kept[code * (node.sums + 1)] = weight
            scratch.order[found] = code
            bits, found, whole_weight = bits & (bits - 1), found + 1, whole_weight + weight
    return found, TreeNode(node.answer, node.cost, whole_weight, whole_total / whole_weight, node.sums)


@inlined
def _other_class_gain(gini: float, weight: float, node: TreeNode, criterion: int, scratch: Scratch) -> float:
    """By entropy or misclassification."""
    right_weight, gain, most_left, most_right = max(node.weight - weight, LEAST_SHARE * node.weight), 0.0, 0.0, 0.0
    for entry in range(node.sums):
        here, there = scratch.left[entry], scratch.whole[entry] - scratch.left[entry]
        most_left, most_right = max(most_left, here), max(most_right, there)
        if criterion == ENTROPY:
            share = scratch.whole[entry] / node.weight
            gain += here * np.log2(here / (share * weight)) if here > 0 else 0.0
            gain += there * np.log2(there / (share * right_weight)) if there > 0 else 0.0
    # Many splits tie on misclassification; Gini decides between them.
    return gain if criterion == ENTROPY else most_left + most_right - (node.weight - node.cost) + 1e-7 * gini


@inlined
def _chain_bins(data: Coded, own: np.ndarray, column: int, found: int, node: TreeNode, scratch: Scratch) -> None:
    """For absolute error: links the rows of each bin, and starts with nothing on the left."""
    for place in range(found):
        scratch.first_in_bin[scratch.order[place]] = -1
    for place in range(len(own)):
        code, weight = code_at(data, own, place, column), own[place]["weight"]
        scratch.next_in_bin[place], scratch.first_in_bin[code] = scratch.first_in_bin[code], place
        scratch.left_weights[place + 1] = scratch.left_amounts[place + 1] = 0
        scratch.all_weights[place + 1] = scratch.all_weights[place] + weight
        scratch.all_amounts[place + 1] = scratch.all_amounts[place] + weight * (own[place]["answer"] - node.answer)


@inlined
def _absolute_error(rows: int, weight: float, total: float, left: bool, scratch: Scratch) -> float:
    """The summed distance of one side's answers from their median. The ranks may rise or fall with the answers."""
    weights, amounts = scratch.all_weights, scratch.all_amounts
    rank, below, amount, step = 0, 0.0, 0.0, 1
    while 2 * step <= rows:
        step *= 2
    while step:
        if rank + step < rows:
            more, added = scratch.left_weights[rank + step], scratch.left_amounts[rank + step]
            if not left:
                more = weights[rank + step] - weights[rank] - more
                added = amounts[rank + step] - amounts[rank] - added
            if below + more < weight / 2:
                rank, below, amount = rank + step, below + more, amount + added
        step >>= 1
    median = (amounts[rank + 1] - amounts[rank]) / (weights[rank + 1] - weights[rank])
    return abs(total - 2 * amount + median * (2 * below - weight))


@inlined
def _absolute_gain(own: np.ndarray, code: int, weight: float, node: TreeNode, scratch: Scratch) -> float:
    """Once the rows of this bin have joined the left side."""
    row, gain = scratch.first_in_bin[code], node.cost
    while row >= 0:
        rank = row + 1
        while rank <= len(own):
            scratch.left_weights[rank] += own[row]["weight"]
            scratch.left_amounts[rank] += own[row]["weight"] * (own[row]["answer"] - node.answer)
            rank += rank & -rank
        row = scratch.next_in_bin[row]
    total = scratch.left[0]
    for side in range(2):
        gain -= _absolute_error(len(own), weight, total, side == 0, scratch)
        weight, total = node.weight - weight, scratch.all_amounts[len(own)] - total
    return gain


@inlined
def _merit(gain: float, place: int) -> Any:
    """The bits of a gain, with the place in the last of them, so that `max` finds the first best without a branch."""
    return (np.float64(gain).view(np.int64) | PLACE_BITS) - place


@inlined
def _best_cut(own: np.ndarray, first: int, end: int, node: TreeNode, rules: Rules, scratch: Scratch) -> int:
    """The best merit from sending left the bins of `order` up to a place in this range. `keys` gets their weights."""
    kept, best, weight, total, least = scratch.kept, -1, 0.0, 0.0, LEAST_SHARE * node.weight
    if node.sums == 1 and rules.criterion != ABSOLUTE:  # the common case, kept in registers
        scale = node.weight * (2 if rules.classes else 1)
        for place in range(end):
            start = 2 * scratch.order[place]
            weight, total = weight + kept[start], total + kept[start + 1]
            scratch.keys[place] = weight
            if place >= first:
                gain = (total - node.mean * weight) ** 2 * scale / (weight * max(node.weight - weight, least))
                best = max(best, _merit(gain, place))
        return best
    for entry in range(node.sums):
        scratch.left[entry] = 0
    for place in range(end):
        code = scratch.order[place]
        start, squares = code * (node.sums + 1), 0.0
        weight = scratch.keys[place] = weight + kept[start]
        share = weight * (1 / node.weight)
        for entry in range(node.sums):
            here = scratch.left[entry] = scratch.left[entry] + kept[start + entry + 1]
            squares += (here - share * scratch.whole[entry]) ** 2
        gain = squares / (share * max(node.weight - weight, least))
        if rules.criterion == ABSOLUTE:
            gain = _absolute_gain(own, code, weight, node, scratch)
        elif rules.criterion != GINI:
            gain = _other_class_gain(gain, weight, node, rules.criterion, scratch)
        if place >= first:
            best = max(best, _merit(gain if gain > 0 else 0.0, place))
    return best


@inlined
def _allowed_cuts(data: Coded, own: np.ndarray, column: int, found: int, min_leaf: int, scratch: Scratch) -> Any:
    """The range of places in `order` that leave enough rows on both sides."""
    order, sizes, first, end, lefts, rights = scratch.order, scratch.sizes, -1, found, 0, 0
    for place in range(found):
        sizes[order[place]] = 0
    for place in range(len(own)):
        sizes[code_at(data, own, place, column)] += 1
    while lefts < min_leaf:
        first, lefts = first + 1, lefts + sizes[order[first + 1]]
    while rights < min_leaf:
        end, rights = end - 1, rights + sizes[order[end - 1]]
    return first, end


@inlined
def _order_slots(found: int, stride: int, by: int, scratch: Scratch) -> None:
    """Sorts the occupied slots of a category by their mean of one sum; the best split is then a cut of that order."""
    order, keys = scratch.order, scratch.keys
    for place in range(found):
        code, hole = order[place], place
        key = scratch.kept[code * stride + by] / scratch.kept[code * stride]
        while hole and keys[hole - 1] > key:
            keys[hole], order[hole] = keys[hole - 1], order[hole - 1]
            hole -= 1
        keys[hole], order[hole] = key, code


@inlined
def _try_column(
    data: Coded,
    own: np.ndarray,
    column: int,
    found: int,
    best: int,
    split: NodeSplit,
    node: TreeNode,
    rules: Rules,
    scratch: Scratch,
) -> tuple[int, NodeSplit]:
    """The best merit and its split, with this column's `kept` bins considered too."""
    order, gap, categorical = scratch.order, data.counts[column], data.categorical[column]
    has_gaps = order[found - 1] == gap
    attempts = 1 if found == 2 else min(node.sums, MOST_CATEGORY_ORDERS) if categorical else 1 + has_gaps
    for attempt in range(attempts):
        first, end, merit, cut = 0, found - 1, -1, 0
        if categorical:
            _order_slots(found, node.sums + 1, 1 + (attempt * node.sums // attempts if attempt else 0), scratch)
        elif attempt:  # the gaps go first, but not alone, which has been tried
            for place in range(found - 1, 0, -1):
                order[place] = order[place - 1]
            order[0], first = gap, 1
        # Rows are counted only where the cut would win, and has too few bins on one side to be sure of enough.
        for counted in range(2):
            if rules.criterion == ABSOLUTE:
                _chain_bins(data, own, column, found, node, scratch)
            merit = _best_cut(own, first, end, node, rules, scratch)
            cut = ~merit & PLACE_BITS
            if counted or merit <= best or min(cut + 1, found - 1 - cut) >= rules.min_leaf:
                break
            allowed, end = _allowed_cuts(data, own, column, found, rules.min_leaf, scratch)
            first = max(first, allowed)
        if merit <= best:
            continue
        gap_left = attempt > 0 if has_gaps else 2 * scratch.keys[cut] >= node.weight
        if categorical:
            clear_sides(scratch)
            for place in range(found):
                put_on_side(order[place], place <= cut, scratch)
                gap_left = place <= cut if order[place] == gap else gap_left
        best, gain = merit | PLACE_BITS, np.int64(merit & ~PLACE_BITS).view(np.float64)
        split = NodeSplit(gain, column, order[cut], order[cut + 1], gap_left)
    return best, split


@inlined
def split_by_bins(
    data: Coded, own: np.ndarray, constant: int, node: TreeNode, rules: Rules, random: Any, scratch: Scratch, stop: Any
) -> tuple[NodeSplit, int]:
    """Also gives `constant`, with the columns that were found not to vary."""
    best, split, tried = -1, NodeSplit(0.0, LEAF, 0, 0, False), 0
    while tried < data.width and (tried < rules.columns_tried or best < 0) and not stop[0]:
        used, tried = draw_columns(data, tried, rules.columns_tried, constant, rules, random, scratch)
        if not used:
            continue
        if rules.classes:  # so that each has a loop of its own
            _count_into_bins(data, own, used, True, node, scratch)
        else:
            _count_into_bins(data, own, used, False, node, scratch)
        for lane in range(used):
            column = scratch.columns[lane]
            found, summed = _empty_lane(lane, data.counts[column], rules.classes > 0, node, scratch)
            if found > 1:
                best, split = _try_column(data, own, column, found, best, split, summed, rules, scratch)
            elif column < 63:
                constant |= 1 << column
    return split, constant
