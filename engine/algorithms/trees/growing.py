"""The kernel that grows one binary tree, for CART and every ensemble of such trees."""

import numpy as np

from engine.algorithms.trees.nodes import (
    ABSOLUTE,
    ENTROPY,
    GINI,
    MISCLASSIFICATION,
    SQUARED,
    Coded,
    Nodes,
    NodeSplit,
    Rules,
    Scratch,
    TreeNode,
    at,
    code_at,
    inlined,
    next_random,
)
from engine.algorithms.trees.split_by_bins import split_by_bins
from engine.algorithms.trees.split_by_rows import split_by_rows
from engine.algorithms.trees.vectors import WIDTH, copy_record, pointers
from engine.core.compiled import lean_kernel
from engine.predictors.trees import GAP_GOES_LEFT, LEAF, ON_CATEGORY, SET_WORDS

LARGEST = np.finfo(np.float64).max


@lean_kernel
def draw_bootstrap(state: np.ndarray, counts: np.ndarray) -> None:
    for _ in range(len(counts)):
        counts[at(next_random(state, len(counts)))] += 1


@inlined
def _describe_classes(own: np.ndarray, rules: Rules, scratch: Scratch) -> TreeNode:
    for place in range(len(own)):
        scratch.class_weights[np.int64(own[at(place)]["answer"])] += own[at(place)]["weight"]
    present, commonest, most, weight = 0, 0, 0.0, 0.0
    for label in range(rules.classes):
        total, scratch.class_weights[label] = scratch.class_weights[label], 0
        scratch.class_places[label], scratch.whole[present] = present, total
        commonest, most = label if total > most else commonest, max(most, total)
        present, weight = present + (total > 0), weight + total
    sums = 1 if present == 2 and rules.criterion == GINI else present
    return TreeNode(float(commonest), weight - most, weight, scratch.whole[1] / weight, sums)


@inlined
def _describe_by_mean(own: np.ndarray, rules: Rules) -> TreeNode:
    """For numbers, or for the classes 0 and 1."""
    first, weight, total, squares = own[0]["answer"], 0.0, 0.0, 0.0
    for place in range(len(own)):
        own_weight, distance = own[at(place)]["weight"], own[at(place)]["answer"] - first
        amount = own_weight * distance
        weight, total, squares = weight + own_weight, total + amount, squares + amount * distance
    mean = first + total / weight
    if rules.classes:
        return TreeNode(1.0 * (mean > 0.5), min(squares, weight - squares), weight, mean, 1)
    return TreeNode(mean, squares - total * (total / weight), weight, mean, 1)


@inlined
def _describe_by_median(own: np.ndarray) -> TreeNode:
    """The rows must be in the order of their answers, rising or falling."""
    weight, middle, below, cost = 0.0, 0, np.float64(own[0]["weight"]), 0.0
    for place in range(len(own)):
        weight += own[place]["weight"]
    while below < weight / 2:
        middle, below = middle + 1, below + own[middle + 1]["weight"]
    median = (own[middle]["answer"] + own[middle + (below == weight / 2)]["answer"]) / 2
    for place in range(len(own)):
        cost += own[place]["weight"] * abs(own[place]["answer"] - median)
    return TreeNode(median, cost, weight, median, 1)


@inlined
def _describe(own: np.ndarray, rules: Rules, scratch: Scratch) -> TreeNode:
    """A node of mixed answers is left without a weight where its bins will tell all that is needed."""
    first, same = own[0]["answer"], 1
    while same < len(own) and own[at(same)]["answer"] == first:
        same += 1
    if same == len(own):
        return TreeNode(first, 0.0, 0.0, first, 0)
    if rules.classes > 2 or rules.criterion == ENTROPY or rules.criterion == MISCLASSIFICATION:
        return _describe_classes(own, rules, scratch)
    if rules.criterion == ABSOLUTE:
        return _describe_by_median(own)
    return _describe_by_mean(own, rules) if rules.prunable or len(own) <= WIDTH else TreeNode(first, 0.0, 0.0, first, 1)


@inlined
def _as_leaf(own: np.ndarray, node: TreeNode, rules: Rules) -> TreeNode:
    return _describe_by_mean(own, rules) if node.sums and not node.weight else node


@inlined
def _fits_a_vector(own: np.ndarray, node: TreeNode, rules: Rules) -> bool:
    by_squares = rules.criterion == GINI or rules.criterion == SQUARED
    return len(own) <= WIDTH and by_squares and 0 < node.cost * node.weight < np.inf


@inlined
def _threshold(data: Coded, split: NodeSplit) -> float:
    if split.above == data.counts[split.column]:
        return LARGEST  # gaps against everything else
    first = data.offsets[split.column]
    low, high = data.highs[first + split.below], data.lows[first + split.above]
    return low / 2 + high / 2 if low / 2 + high / 2 < high else low


@inlined
def _partition(data: Coded, own: np.ndarray, drawn: np.ndarray, first: int, split: NodeSplit, scratch: Scratch) -> int:
    """Copies the rows to `drawn`, from `first` on: those that go left, then the others in reverse. Counts the first."""
    categorical, lefts, last = data.categorical[split.column], 0, len(own) - 1
    bins_right = at(data.counts[split.column] - split.gap_left - split.below)
    for place in range(len(own)):
        code = code_at(data, own, place, split.column)
        if categorical:
            left = scratch.sides[SET_WORDS + (code >> 6)] >> (code & 63) & 1
        else:
            left = at(code - split.below - 1) >= bins_right
        copy_record(drawn, first + lefts + ((last - place) & (left - 1)), own, place)
        lefts += left
    return lefts


@lean_kernel
def grow_nodes(
    cells: Coded,
    answers: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray,
    rules: Rules,
    random: np.ndarray,
    grown: Nodes,
    drawn: np.ndarray,
    room: Scratch,
    stop: np.ndarray,
) -> tuple[int, int]:
    """Fills `grown`, reorders `rows` to match, and gives how many nodes and sets were used.

    `drawn` has two halves, and a split moves its node's rows to the same places in the other.
    """
    data, nodes, scratch, (state,) = pointers(cells), pointers(grown), pointers(room), pointers((random,))
    for place in range(len(rows)):
        each, row = drawn[at(place)], at(rows[at(place)])
        each["row"], each["weight"], each["answer"] = row, weights[row], answers[row]
    for column in range(data.width):
        scratch.column_order[column] = column
    used, sets, waiting, stack = 1, 0, 0, scratch.stack
    index, start, end, depth, constant = 0, 0, len(rows), 0, 0
    while True:
        half = len(rows) * (depth & 1)
        own = drawn[at(half + start) : at(half + end)]
        node, split = _describe(own, rules, scratch), NodeSplit(0.0, LEAF, 0, 0, False)
        if node.sums and depth < rules.max_depth and len(own) >= 2 * rules.min_leaf:
            if _fits_a_vector(own, node, rules):
                split = split_by_rows(data, own, constant, node, rules, state, scratch)
            else:
                split, constant = split_by_bins(data, own, constant, node, rules, state, scratch, stop)
        if split.column == LEAF:
            node = _as_leaf(own, node, rules)
        nodes.starts[index], nodes.ends[index] = start, end
        nodes.answers[index], nodes.costs[index], nodes.gains[index] = node.answer, node.cost, split.gain
        nodes.columns[index], nodes.flags[index] = split.column, GAP_GOES_LEFT * split.gap_left

        if split.column == LEAF:
            nodes.thresholds[index] = nodes.children[index] = 0
            for place in range(len(own)):
                rows[at(start + place)] = own[at(place)]["row"]
            if not waiting:
                return used, sets
            waiting -= 3
            index, depth, constant = stack[waiting], stack[waiting + 1], stack[waiting + 2]
            start, end = end, nodes.ends[index]
            continue

        if data.categorical[split.column]:
            nodes.flags[index] |= ON_CATEGORY
            nodes.thresholds[index] = sets
            for word in range(SET_WORDS):
                nodes.sets[sets * SET_WORDS + word] = (
                    ~scratch.sides[word] if split.gap_left else scratch.sides[SET_WORDS + word]
                )
            sets += 1
        else:
            nodes.thresholds[index] = _threshold(data, split)
        lefts = _partition(data, own, drawn, len(rows) - half + start, split, scratch)
        stack[waiting], stack[waiting + 1], stack[waiting + 2] = used + 1, depth + 1, constant
        nodes.children[index], nodes.ends[used + 1] = used, end
        index, end, depth, used, waiting = used, start + lefts, depth + 1, used + 2, waiting + 3
