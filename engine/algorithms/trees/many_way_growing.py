"""The kernel that grows a many-way tree and, on its way back up, prunes it by estimated error.

A row with a shared gap goes down every branch in turn, and only a portion of it counts there. The rows of the branch
being visited are moved next to those rows, so one list of rows serves the whole tree however many gaps there are.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from engine.algorithms.trees.binning import Binned
from engine.core.compiled import lean_kernel
from engine.predictors.trees import LEAF

NONE = -1
# A bin holds its weight, its count of rows, and then a weight for each class.
WEIGHT, ROWS, CLASSES = range(3)
# What is found about a column. `CUT` is the last bin below its threshold, or `NONE` for a branch for each bin.
GAIN, RATIO, CUT, USABLE = range(4)
TINY = 1e-6
# C4.5's own margins: on the average gain and the training errors, and in favour of the smaller tree.
SLACK, PRUNING_SLACK = 1e-3, 0.1
LARGEST_SMALLEST_SIDE = 25
CELLS_PER_CALL = 3_000_000

NODE = np.dtype(
    [
        *((name, np.int32) for name in ("column", "cut", "code", "child", "sibling")),
        *((name, np.float64) for name in ("rows", "weight", "errors", "estimate")),
    ],
    align=True,
)
# A node being visited. It holds `rows[start:end]`; those before `done` have been down their branch, and the `gaps`
# after them are shared. `taken` is where the rows of the present branch end, and `known` the weight without a gap.
VISIT = np.dtype(
    [
        *((name, np.int64) for name in ("node", "start", "end", "done", "gaps", "taken")),
        *((name, np.float64) for name in ("known", "share")),
    ]
)


class ManyWayRules(NamedTuple):
    """`c45` asks for thresholds, gain ratio and the undoing of splits that mend no error.

    `deviate` is the normal deviate of `confidence`; with a confidence of 0 nothing is pruned.
    """

    c45: bool
    share_gaps: bool
    max_depth: int
    min_leaf: int
    confidence: float
    deviate: float


class Rows(NamedTuple):
    """`portions` is how much of each row has reached the present node. `x_log_x` is tabulated for whole numbers."""

    order: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    portions: np.ndarray
    x_log_x: np.ndarray


class ManyWayScratch(NamedTuple):
    bins: np.ndarray
    occupied: np.ndarray
    found: np.ndarray
    known: np.ndarray
    sides: np.ndarray
    merits: np.ndarray
    visits: np.ndarray


@lean_kernel
def _x_log_x(x: float, table: np.ndarray) -> float:
    whole = int(x)
    if whole == x and 0 <= whole < len(table):
        return table[whole]
    return x * np.log2(x) if x > 0 else 0.0


@lean_kernel
def _information(totals: np.ndarray, table: np.ndarray) -> float:
    """The entropy of a bin's classes, times its weight."""
    bits = _x_log_x(totals[WEIGHT], table)
    for place in range(CLASSES, len(totals)):
        bits -= _x_log_x(totals[place], table)
    return bits


@lean_kernel
def _count_into_bins(codes: np.ndarray, own: np.ndarray, gap: int, rows: Rows, scratch: ManyWayScratch) -> int:
    """Lists the occupied bins in `found`, lowest first and so the gap's last, and gives how many there are."""
    for row in own:
        code, portion = codes[row], rows.portions[row]
        if scratch.bins[code, ROWS] == 0:
            scratch.occupied[code >> 6] |= np.uint64(1) << np.uint64(code & 63)
        scratch.bins[code, WEIGHT] += portion * rows.weights[row]
        scratch.bins[code, ROWS] += portion
        scratch.bins[code, CLASSES + rows.labels[row]] += portion * rows.weights[row]
    count = 0
    for word in range(gap // 64 + 1):
        bits, scratch.occupied[word] = scratch.occupied[word], 0
        while bits:
            scratch.found[count] = word * 64 + np.int64(trailing_zeros(bits))
            count += 1
            bits &= bits - np.uint64(1)
    return count


@lean_kernel
def _best_threshold(
    count: int, min_leaf: int, table: np.ndarray, scratch: ManyWayScratch
) -> tuple[float, float, int, int]:
    """The least information left by cutting after one of the first `count` bins found, with the weight below that
    cut, its place, and how many cuts were tried.
    """
    known, below, above = scratch.known, scratch.sides[0], scratch.sides[1]
    for entry in range(len(known)):
        below[entry], above[entry] = 0.0, known[entry]
    smallest = max(min(0.1 * known[ROWS] / (len(known) - CLASSES), LARGEST_SMALLEST_SIDE), min_leaf) - TINY
    least, weight_below, best, tries = np.inf, 0.0, NONE, 0
    for place in range(count - 1):
        for entry in range(len(known)):
            below[entry] += scratch.bins[scratch.found[place], entry]
            above[entry] = known[entry] - below[entry]
        if below[ROWS] >= smallest and above[ROWS] >= smallest:
            tries += 1
            left = _information(below, table) + _information(above, table)
            if left < least - TINY:
                least, weight_below, best = left, below[WEIGHT], place
    return least, weight_below, best, tries


@lean_kernel
def _judge_column(
    data: Binned, column: int, own: np.ndarray, rows: Rows, rules: ManyWayRules, scratch: ManyWayScratch
) -> None:
    """Fills the column's row of `merits`."""
    table, known, merit, gap = rows.x_log_x, scratch.known, scratch.merits[column], data.counts[column]
    count = _count_into_bins(data.codes[column], own, gap, rows, scratch)
    gap_weight = scratch.bins[gap, WEIGHT]
    filled = count - (scratch.found[count - 1] == gap)
    branches = filled if rules.share_gaps else count
    known[:] = 0
    for place in range(filled):
        for entry in range(len(known)):
            known[entry] += scratch.bins[scratch.found[place], entry]
    weight, cut, tries = known[WEIGHT] + gap_weight, NONE, 1
    left, spread, large = 0.0, _x_log_x(weight, table) - _x_log_x(gap_weight, table), 0
    thresholded = rules.c45 and not data.categorical[column]
    if thresholded and filled > 1:
        left, below, place, tries = _best_threshold(filled, rules.min_leaf, table, scratch)
        if place != NONE:
            spread -= _x_log_x(below, table) + _x_log_x(known[WEIGHT] - below, table)
            highs, cut, large = data.highs[data.offsets[column] :], scratch.found[place], 2
            middle = highs[cut] / 2 + data.lows[data.offsets[column] + scratch.found[place + 1]] / 2
            while cut + 1 < scratch.found[place + 1] and highs[cut + 1] <= middle:
                cut += 1
    else:
        for place in range(filled):
            totals = scratch.bins[scratch.found[place]]
            left, spread = left + _information(totals, table), spread - _x_log_x(totals[WEIGHT], table)
            large += totals[ROWS] >= rules.min_leaf - TINY
        cut = gap - 1 if thresholded else NONE  # one value against its gaps
    if branches > filled:
        left, large = left + _information(scratch.bins[gap], table), large + (scratch.bins[gap, ROWS] >= rules.min_leaf)
        for entry in range(len(known)):
            known[entry] += scratch.bins[gap, entry]
    # The best of many thresholds gains something by chance, so it pays for the bits needed to name it.
    gain = (_information(known, table) - left - np.log2(tries)) / weight if large >= 2 else 0.0
    merit[GAIN], merit[CUT] = max(gain, 0.0), cut
    merit[RATIO] = merit[GAIN] * weight / spread if spread > TINY else 0.0
    merit[USABLE] = large >= 2 and (gain > TINY or not thresholded)
    for place in range(count):
        scratch.bins[scratch.found[place], :] = 0


@lean_kernel
def choose_column(
    data: Binned, own: np.ndarray, rows: Rows, rules: ManyWayRules, scratch: ManyWayScratch, stop: np.ndarray
) -> int:
    """The highest gain or, for C4.5, the highest gain ratio among those whose gain is at least the average."""
    total, usable, merits = 0.0, 0, scratch.merits
    for column in range(len(merits)):
        if stop[0]:
            return LEAF
        _judge_column(data, column, own, rows, rules, scratch)
        total, usable = total + merits[column, GAIN] * merits[column, USABLE], usable + int(merits[column, USABLE])
    enough, measure, best = (total / usable - SLACK, RATIO, 0.0) if rules.c45 else (0.0, GAIN, -1.0)
    chosen = LEAF
    for column in range(len(merits)):
        if merits[column, USABLE] and merits[column, GAIN] >= enough and merits[column, measure] > best + TINY:
            chosen, best = column, merits[column, measure]
    return chosen


@lean_kernel
def estimated_errors(weight: float, errors: float, confidence: float, deviate: float) -> float:
    """The upper confidence limit of a leaf's errors: exact for none, Wilson's from one, and a line between them."""
    at = max(errors, 1.0)
    if at + 0.5 >= weight:
        limit = max(weight, at)
    else:
        rate, square = (at + 0.5) / weight, deviate * deviate
        reach = deviate * np.sqrt(rate * (1 - rate) / weight + square / (4 * weight * weight))
        limit = weight * (rate + square / (2 * weight) + reach) / (1 + square / weight)
    if errors >= 1:
        return limit
    return (1 - errors) * weight * (1 - confidence ** (1 / weight)) + errors * limit


@lean_kernel
def _tally(own: np.ndarray, rows: Rows, totals: np.ndarray) -> tuple[float, float, float]:
    """Fills in the weight of each class. Gives the count of rows, their weight, and that outside the commonest."""
    totals[:] = 0
    count = weight = most = 0.0
    for row in own:
        count += rows.portions[row]
        totals[rows.labels[row]] += rows.portions[row] * rows.weights[row]
    for total in totals:
        weight, most = weight + total, max(most, total)
    return count, weight, weight - most


@lean_kernel
def _gather(codes: np.ndarray, order: np.ndarray, start: int, end: int, low: int, high: int) -> int:
    """Moves the rows with codes from `low` to `high` to the front of the stretch, and gives where they end."""
    for place in range(start, end):
        if low <= codes[order[place]] <= high:
            order[start], order[place] = order[place], order[start]
            start += 1
    return start


@lean_kernel
def _next_branch(
    data: Binned, nodes: np.ndarray, depth: int, rows: Rows, rules: ManyWayRules, visits: np.ndarray
) -> int:
    """Sets out the next visit below this depth, and gives its code, or `NONE` once every row has been down.

    That visit's node is `NONE` if the branch does not exist yet.
    """
    visit, below, order = visits[depth], visits[depth + 1], rows.order
    node = nodes[visit.node]
    codes, gap = data.codes[node.column], data.counts[node.column]
    if visit.taken == NONE:
        visit.done, visit.known = visit.start, 0.0
        visit.gaps = _gather(codes, order, visit.start, visit.end, gap, gap) - visit.start if rules.share_gaps else 0
        for row in order[visit.start + visit.gaps : visit.end]:
            visit.known += rows.portions[row] * rows.weights[row]
    elif visit.gaps:
        visit.done = _gather(codes, order, visit.done, visit.taken, np.int64(0), gap - 1)  # type: ignore[arg-type]
        for row in order[visit.done : visit.taken]:
            rows.portions[row] /= visit.share
    else:
        visit.done = visit.taken
    first, low = visit.done + visit.gaps, gap
    if first == visit.end:
        return NONE
    for row in order[first : visit.end]:
        low = min(low, codes[row])
    high = low if node.cut == NONE or low == gap else node.cut if low <= node.cut else gap - 1
    visit.taken = _gather(codes, order, first, visit.end, low, high)
    if visit.gaps:
        visit.share = 0.0
        for row in order[first : visit.taken]:
            visit.share += rows.portions[row] * rows.weights[row] / visit.known
        for row in order[visit.done : first]:
            rows.portions[row] *= visit.share
    below.node, below.start, below.end, below.taken = node.child, visit.done, visit.taken, NONE
    while below.node != NONE and nodes[below.node].code != high:
        below.node = nodes[below.node].sibling
    return high


@lean_kernel
def _estimate_raised(
    data: Binned, nodes: np.ndarray, branch: int, top: int, rows: Rows, rules: ManyWayRules, scratch: ManyWayScratch
) -> float:
    """The estimated errors if all the rows of the visit at `top` went down this one branch."""
    visits, depth, estimate = scratch.visits, top + 1, 0.0
    visit = visits[depth]
    visit.node, visit.start, visit.end, visit.taken = branch, visits[top].start, visits[top].end, NONE
    while depth > top:
        visit = visits[depth]
        if visit.node == NONE or nodes[visit.node].column == LEAF:
            _, weight, errors = _tally(rows.order[visit.start : visit.end], rows, scratch.known[CLASSES:])
            estimate += estimated_errors(weight, errors, rules.confidence, rules.deviate)
            depth -= 1
        else:
            depth += -1 if _next_branch(data, nodes, depth, rows, rules, visits) == NONE else 1
    return estimate


@lean_kernel
def _prune(
    data: Binned, nodes: np.ndarray, depth: int, rows: Rows, rules: ManyWayRules, scratch: ManyWayScratch
) -> int:
    """Keeps the node, makes it a leaf, or gives its largest branch, which should take its place."""
    node = nodes[scratch.visits[depth].node]
    child = largest = np.int64(node.child)
    kept = 0.0
    while child != NONE:
        kept += nodes[child].estimate
        largest = child if nodes[child].weight > nodes[largest].weight + TINY else largest
        child = nodes[child].sibling
    raised = node.estimate
    if nodes[largest].column != LEAF:
        raised = _estimate_raised(data, nodes, largest, depth, rows, rules, scratch)  # type: ignore[arg-type]
    if node.estimate <= min(kept, raised) + PRUNING_SLACK:
        node.column = LEAF
    elif raised <= kept + PRUNING_SLACK:
        return largest  # type: ignore[return-value]
    else:
        node.estimate = kept
    return NONE


@lean_kernel
def grow_some(
    data: Binned,
    nodes: np.ndarray,
    totals: np.ndarray,
    rows: Rows,
    rules: ManyWayRules,
    scratch: ManyWayScratch,
    state: tuple[int, int, int],
    stop: np.ndarray,
) -> tuple[int, int, int]:
    """Carries on for a moment, or until `nodes` is full. The tree is finished when the depth is below 0.

    The state is the depth, the nodes used, and the depth of the raised branch that is being counted again, if any.
    """
    depth, used, raised_at = state
    cells = 0
    while depth >= 0 and used < len(nodes) and cells < CELLS_PER_CALL:
        visit = scratch.visits[depth]
        node, own, growing = nodes[visit.node], rows.order[visit.start : visit.end], raised_at == NONE
        cells += len(own)
        if visit.taken == NONE:
            node.rows, node.weight, errors = _tally(own, rows, totals[visit.node])
            node.estimate = estimated_errors(node.weight, errors, rules.confidence, rules.deviate)
            if growing:
                node.errors = errors
                if errors > TINY and depth < rules.max_depth and node.rows >= 2 * rules.min_leaf - TINY:
                    node.column = choose_column(data, own, rows, rules, scratch, stop)
                    node.cut = scratch.merits[max(node.column, 0), CUT]
                    cells += (len(own) + 4 * len(scratch.known)) * len(scratch.merits)
        code = NONE if node.column == LEAF else _next_branch(data, nodes, depth, rows, rules, scratch.visits)
        if code != NONE:
            depth += 1
            if scratch.visits[depth].node == NONE:
                new = nodes[used]
                new.column, new.code, new.child, new.sibling = LEAF, code, NONE, node.child
                node.child = scratch.visits[depth].node = used
                used += 1
            continue
        if rules.c45 and growing and node.column != LEAF:
            errors, child = 0.0, node.child
            while child != NONE:
                errors, child = errors + nodes[child].errors, nodes[child].sibling
            node.column, node.errors = LEAF if errors >= node.errors - SLACK else node.column, errors
        raised = _prune(data, nodes, depth, rows, rules, scratch) if rules.confidence and node.column != LEAF else NONE
        if raised != NONE:
            node.column, node.cut, node.child = nodes[raised].column, nodes[raised].cut, nodes[raised].child
            visit.taken, raised_at = NONE, depth if growing else raised_at
        else:
            depth, raised_at = depth - 1, NONE if raised_at == depth else raised_at
    return depth, used, raised_at
