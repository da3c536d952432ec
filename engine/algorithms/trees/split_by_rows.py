"""The best split of a node whose rows fit in a vector, by Gini or squared error.

Nine nodes in ten are so small. Nothing is sorted or binned: each row's key is a threshold, and all are tried at once.

`row_amounts` has a vector of the rows' weights, one for each of the node's sums, and last one of ones. They are
centred and scaled by the node's own totals, so float32 is enough whatever the unit of the answers.
"""

from typing import Any

import numpy as np

from engine.algorithms.trees.nodes import (
    LANES,
    MOST_CATEGORY_ORDERS,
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
from engine.algorithms.trees.vectors import WIDTH, as_bits, first_best, full, load, store, where
from engine.predictors.trees import LEAF

ONES = WIDTH + 1


@inlined
def _fill_amounts(own: np.ndarray, node: TreeNode, rules: Rules, scratch: Scratch) -> None:
    amounts, unit = scratch.row_amounts, 1 / node.weight
    scale = unit if rules.classes else 1 / np.sqrt(node.cost * node.weight)
    for place in range(len(own)):
        weight, answer = own[at(place)]["weight"], own[at(place)]["answer"]
        if rules.classes:
            answer = scratch.class_places[np.int64(answer)]
        amounts[place], amounts[WIDTH + place] = weight * unit, weight * scale * (answer - node.mean)
        for entry in range(node.sums if node.sums > 1 else 0):
            amounts[(entry + 1) * WIDTH + place] = weight * unit * ((answer == entry) - scratch.whole[entry] * unit)


@inlined
def _fill_codes(data: Coded, own: np.ndarray, used: int, scratch: Scratch) -> None:
    for lane in range(LANES):
        store(scratch.row_codes, lane * WIDTH, full(np.nan))
    for place in range(len(own)):
        cell = own[at(place)]["row"] * data.row_step
        for lane in range(LANES):
            if lane < used:
                scratch.row_codes[lane * WIDTH + place] = data.codes[cell + scratch.first_cells[lane]]


@inlined
def _slot_means(codes: Any, lane: int, rows: int, entry: int, scratch: Scratch) -> Any:
    """For each row, the mean of one sum in its slot. The best split of a category is a cut of these."""
    weight = total = full(0)
    for place in range(rows):
        same = codes == scratch.row_codes[lane * WIDTH + place]
        weight = where(same, weight + scratch.row_amounts[place], weight)
        total = where(same, total + scratch.row_amounts[entry * WIDTH + place], total)
    # Slots that all have the node's own mean must still be parted: another column may tell only within them.
    return total / weight + codes * 2.0**-24


@inlined
def _sides(thresholds: Any, first_key: int, rows: int, entry: int, scratch: Scratch) -> tuple[Any, Any, Any]:
    """For each threshold, the weights to its left and its right, and the left side's total of one sum."""
    left = right = total = full(0)
    for place in range(rows):
        inside, weight = thresholds >= scratch.row_keys[first_key + place], scratch.row_amounts[place]
        left, right = where(inside, left + weight, left), where(inside, right, right + weight)
        total = where(inside, total + scratch.row_amounts[entry * WIDTH + place], total)
    return left, right, total


@inlined
def _gains(thresholds: Any, first_key: int, rows: int, node: TreeNode, rules: Rules, scratch: Scratch) -> Any:
    """They are not finite where a side is too small."""
    left, right, total = _sides(thresholds, first_key, rows, 1, scratch)
    squares = total * total
    for entry in range(2, node.sums + 1):
        total = _sides(thresholds, first_key, rows, entry, scratch)[2]
        squares = squares + total * total
    if rules.min_leaf > 1:
        count = _sides(thresholds, first_key, rows, ONES, scratch)[2]
        left = where(count >= rules.min_leaf, where(count >= rows - rules.min_leaf + 1, 0, left), 0)
    return squares / (left * right)


@inlined
def _split_at(data: Coded, own: np.ndarray, gain: float, key: int, scratch: Scratch) -> NodeSplit:
    """The split whose threshold is at this place in `row_keys`."""
    column, first_key, threshold = key // (MOST_CATEGORY_ORDERS * WIDTH), key & -WIDTH, scratch.row_keys[key]
    gap, categorical = data.counts[column], data.categorical[column]
    below, above, lead, gap_sides = 0, gap, 0.0, 0
    clear_sides(scratch)
    for place in range(len(own)):
        code, left = code_at(data, own, place, column), scratch.row_keys[first_key + place] <= threshold
        # Arithmetic, since a branch on the side would be guessed wrongly half the time.
        below, above = max(below, code * (left & (code < gap))), min(above, code + gap * left)
        lead, gap_sides = lead + (2 * left - 1) * own[at(place)]["weight"], gap_sides | (code == gap) << left
        if categorical:
            put_on_side(code, left, scratch)
    return NodeSplit(gain, column, below, above, gap_sides > 1 if gap_sides else lead >= 0)


@inlined
def split_by_rows(
    data: Coded, own: np.ndarray, constant: int, node: TreeNode, rules: Rules, random: np.ndarray, scratch: Scratch
) -> NodeSplit:
    _fill_amounts(own, node, rules, scratch)
    best, best_key, tried = -1, 0, 0
    enough = rules.columns_tried if len(own) > 2 else 1  # every split of two rows is as good as the first
    while tried < data.width and (tried < enough or best < 0):
        used, tried = draw_columns(data, tried, enough, constant, rules, random, scratch)
        _fill_codes(data, own, used, scratch)
        for lane in range(used):
            column, codes = scratch.columns[lane], load(scratch.row_codes, lane * WIDTH)
            gaps, categorical = codes == data.counts[column], data.categorical[column]
            attempts = min(node.sums, MOST_CATEGORY_ORDERS) if categorical else 1 + (as_bits(gaps) > 0)
            for attempt in range(attempts):
                thresholds = keys = codes
                if categorical:
                    entry = 1 + (attempt * node.sums // attempts if attempt else 0)
                    thresholds = keys = _slot_means(codes, lane, len(own), entry, scratch)
                elif attempt:  # the gaps go first
                    keys = where(gaps, -1, codes)
                first_key = (column * MOST_CATEGORY_ORDERS + attempt) * WIDTH
                store(scratch.row_keys, first_key, keys)
                merit = first_best(_gains(thresholds, first_key, len(own), node, rules, scratch))
                if merit > best:
                    best, best_key = merit | (WIDTH - 1), first_key + (~merit & (WIDTH - 1))
    if best < 0:
        return NodeSplit(0.0, LEAF, 0, 0, False)
    unit = node.weight * (2 if node.sums == 1 else 1) if rules.classes else node.cost
    return _split_at(data, own, unit * np.int32(best & -WIDTH).view(np.float32), best_key, scratch)
