"""The kernels that run rounds of gradient boosting.

A row's pair is two whole numbers: the slope of its loss, and its bulk: the curvature, above a count of 1.
A bin of a histogram is a sum of pairs, so one instruction adds a row, and subtracting a sibling is exact.

Columns are measured in groups. At a large node `run_rounds` pauses, so that its caller can spread `measure_group`
over the thread pool. The result is the same either way.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from engine.core.compiled import lean_kernel
from engine.predictors.trees import LEAF, SET_WORDS

LOG_LOSS, SQUARED, ABSOLUTE = range(3)
# Places in `Buffers.state`: the two newest nodes, how many the tree has, its number, and whether it awaits measuring.
SMALLER, LARGER, USED, TREE, PAUSED = range(5)
UNUSED = -2
LEAST_CURVATURE = 1e-3
LONGEST_LOG_STEP = 10.0
LEAST_PROBABILITY = 1e-200
MOST_ROWS_OF_RARE_SLOT = 9
CATEGORY_SMOOTHING = 10

# A node holds `rows[start:end]`: first those that the tree learns from, then those that it only carries along.
# Until it is split, its `child` is 0 and the fields from `gain` on describe its best split.
NODE = np.dtype(
    [
        *((name, np.int64) for name in ("start", "end", "histogram", "slope", "bulk", "child")),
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
    fewest_rows_to_share: int


class Columns(NamedTuple):
    """As in `Binned`. `grouped[group, row]` holds the same codes, for a run of columns side by side."""

    codes: np.ndarray
    grouped: np.ndarray
    counts: np.ndarray
    categorical: np.ndarray


class Buffers(NamedTuple):
    """What the threads share. `histograms[leaf, column]` is a flat run of pairs; `ranked` has a row for each group."""

    rows: np.ndarray
    pairs: np.ndarray
    histograms: np.ndarray
    nodes: np.ndarray
    choices: np.ndarray
    ranked: np.ndarray
    state: np.ndarray


@lean_kernel
def _chance(stream: int, place: int) -> float:
    """A random number from 0 to 1 that depends on nothing but its arguments."""
    mixed = np.uint64(stream) * np.uint64(0xD1342543DE82EF95) + np.uint64(place) * np.uint64(0x9E3779B97F4A7C15)
    for _ in range(2):
        mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return np.int64(mixed >> np.uint64(11)) * 2.0**-53


@intrinsic
def _add_pair(_: Any, array: Any, place: Any, first: Any, second: Any) -> Any:
    """Adds to `array[place]` and to the entry after it, in one vector instruction."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kind = ir.VectorType(ir.IntType(64), 2)
        pair = ir.Constant(kind, None)
        for lane in range(2):
            pair = builder.insert_element(pair, arguments[2 + lane], ir.IntType(32)(lane))
        start = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(start, [arguments[1]]), kind.as_pointer())
        builder.store(builder.add(builder.load(address, align=8), pair), address, align=8)

    return types.void(array, types.int64, types.int64, types.int64), build


@lean_kernel
def _fill(histograms: np.ndarray, codes: np.ndarray, width: int, rows: np.ndarray, pairs: np.ndarray) -> None:
    stride = histograms.shape[1]
    for place in range(0, len(rows), 2):
        # Two rows at a time halves the cost of the loop over columns. An odd last row is paired with nothing.
        real = place + 1 < len(rows)
        one, other = np.uint64(rows[place]), np.uint64(rows[place + real])
        slope, bulk, other_slope, other_bulk = pairs[one, 0], pairs[one, 1], pairs[other, 0], pairs[other, 1]
        for column in range(width):
            own = np.uint64(column)
            _add_pair(histograms, column * stride + 2 * codes[one, own], slope, bulk)
            _add_pair(histograms, column * stride + 2 * codes[other, own], other_slope * real, other_bulk * real)


@lean_kernel
def _rank_slots(bins: np.ndarray, slots: int, node: Any, rules: BoostingRules, ranked: np.ndarray) -> int:
    """Lays out a category's bins as if they were a number's, by their mean slope, and gives how many there are.

    Rare slots join the gaps. `ranked` gets the pairs, and in its second and third rows the slots and their keys.
    """
    mask, found = (1 << rules.count_bits) - 1, 0
    gap_slope, gap_bulk = bins[2 * slots], bins[2 * slots + 1]
    mean, prior = node.slope / node.bulk, CATEGORY_SMOOTHING * (node.bulk / (node.bulk & mask))
    for slot in range(slots):
        slope, bulk = bins[2 * slot], bins[2 * slot + 1]
        if bulk & mask < min(rules.min_leaf, MOST_ROWS_OF_RARE_SLOT + 1):
            gap_slope, gap_bulk = gap_slope + slope, gap_bulk + bulk
            continue
        key, place = np.int64((slope - mean * bulk) * (prior / (bulk + prior))), found
        while place > 0 and ranked[2, place - 1] > key:
            ranked[1, place], ranked[2, place] = ranked[1, place - 1], ranked[2, place - 1]
            place -= 1
        ranked[1, place], ranked[2, place] = slot, key
        found += 1
    for place in range(found):
        ranked[0, 2 * place], ranked[0, 2 * place + 1] = bins[2 * ranked[1, place]], bins[2 * ranked[1, place] + 1]
    ranked[0, 2 * found], ranked[0, 2 * found + 1] = gap_slope, gap_bulk
    return found


@lean_kernel
def _best_cut(bins: np.ndarray, count: int, node: Any, rules: BoostingRules, chance: float, choice: Any) -> None:
    """The bins up to the cut go left. Where the node has no gaps, later ones will follow its larger side.

    With a `chance` of 0 or more, only `cuts_tried` cuts are: at even steps through the rows, from a random start.
    """
    bits, mask = rules.count_bits, (1 << rules.count_bits) - 1
    all_slope, all_bulk, penalty = node.slope, node.bulk, rules.penalty * rules.curvature_unit
    most, least = (all_bulk & mask) - rules.min_leaf, penalty + LEAST_CURVATURE * rules.curvature_unit
    whole = (all_bulk >> bits) + penalty
    best = unsplit = float(all_slope) ** 2 / max(whole, least) * (1 + 1e-12)
    has_gaps = bins[2 * count + 1] > 0
    step = (all_bulk & mask) / rules.cuts_tried if rules.cuts_tried and chance >= 0 else 0.0
    for gap_left in range(1 + has_gaps):
        slope, bulk = bins[2 * count] * gap_left, bins[2 * count + 1] * gap_left
        due = rules.min_leaf + chance * min(step, most - rules.min_leaf) * (step > 0)
        for cut in range(count):
            slope, bulk = slope + bins[np.uint64(2 * cut)], bulk + bins[np.uint64(2 * cut + 1)]
            if bulk & mask > most:
                break
            if bulk & mask < due:
                continue
            due += step
            left = (bulk >> bits) + penalty
            right = whole + penalty - left
            above = float(slope) ** 2 * right + float(all_slope - slope) ** 2 * left
            if above > best * (left * right) and min(left, right) >= least:
                best = above / (left * right) * (1 + 1e-14)  # so that a tie stays with the first
                choice.cut, choice.slope, choice.bulk = cut, slope, bulk
                choice.gap_left = gap_left if has_gaps else 2 * (bulk & mask) >= all_bulk & mask
    choice.gain = best - unsplit


@lean_kernel
def measure_group(data: Columns, rules: BoostingRules, buffers: Buffers, stop: np.ndarray, group: int) -> None:
    """In these columns: counts the smaller node, subtracts it from its parent, and finds both nodes' splits."""
    state, mask, width = buffers.state, (1 << rules.count_bits) - 1, len(data.counts)
    first = group * data.grouped.shape[2]
    end = first if stop[0] else min(first + data.grouped.shape[2], width)
    smaller, larger = buffers.nodes[state[SMALLER]], buffers.nodes[state[LARGER]]
    counted, rest = buffers.histograms[smaller.histogram], buffers.histograms[larger.histogram]
    for column in range(first, end):
        for place in range(2 * data.counts[column] + 2):
            counted[column, np.uint64(place)] = 0
    rows = buffers.rows[smaller.start : smaller.start + (smaller.bulk & mask)]
    _fill(counted[first:end], data.grouped[group], end - first, rows, buffers.pairs)
    for column in range(first, end if state[LARGER] else first):
        for place in range(2 * data.counts[column] + 2):
            rest[column, np.uint64(place)] -= counted[column, np.uint64(place)]
    for side in range(2 if state[LARGER] else 1):
        node = buffers.nodes[state[SMALLER + side]]
        stream = rules.seed + (state[TREE] * len(buffers.nodes) + state[SMALLER + side] << 33)
        certain = int(_chance(stream, width) * width)
        for column in range(first, end):
            buffers.choices[side, column].gain = 0.0
            if column == certain or _chance(stream, column) < rules.column_share:
                bins, count = buffers.histograms[node.histogram, column], data.counts[column]
                if data.categorical[column]:
                    count = _rank_slots(bins, count, node, rules, buffers.ranked[group])
                    bins = buffers.ranked[group, 0]
                chance = _chance(stream, ~column) if count > 4 * rules.cuts_tried else -1.0
                _best_cut(bins, count, node, rules, chance, buffers.choices[side, column])
                buffers.choices[side, column].gain *= 1 - rules.noise * _chance(stream, column + width + 1)


@lean_kernel
def _choose_split(data: Columns, rules: BoostingRules, buffers: Buffers, node: Any, choices: np.ndarray) -> None:
    """Takes the best of the columns' splits, and lists in the node's set the bins that it sends left."""
    column = 0
    for other in range(len(choices)):
        column = other if choices[other].gain > choices[column].gain else column
    choice, count = choices[column], data.counts[column]
    if choice.gain <= 0:
        return
    node.gain, node.column, node.cut, node.gap_left = choice.gain, column, choice.cut, choice.gap_left
    node.left_slope, node.left_bulk = choice.slope, choice.bulk
    bins, ranked, categorical = buffers.histograms[node.histogram, column], buffers.ranked[0], data.categorical[column]
    if categorical:
        count = _rank_slots(bins, count, node, rules, ranked)
    else:
        above = node.cut + 1
        while above < count and bins[2 * above + 1] == 0:
            above += 1
        node.cut = count - 1 if above == count else (node.cut + above - 1) // 2  # midway across the empty bins
    for word in range(SET_WORDS):
        node.set[word] = ~np.uint64(0) if node.gap_left else np.uint64(0)
    for place in range(node.cut + 1 if node.gap_left else 0, count if node.gap_left else node.cut + 1):
        code = ranked[1, place] if categorical else place
        node.set[code >> 6] ^= np.uint64(1) << np.uint64(code & 63)


@lean_kernel
def _partition(rows: np.ndarray, codes: np.ndarray, left_set: np.ndarray, spare: np.ndarray) -> int:
    """Moves the rows whose bins are in the set to the front, keeping the order on both sides; gives their number."""
    lefts = np.uint64(0)
    for place in range(len(rows)):
        row = rows[place]
        code = np.uint64(codes[np.uint64(row)])
        rows[lefts] = spare[np.uint64(place) - lefts] = row
        lefts += left_set[code >> np.uint64(6)] >> (code & np.uint64(63)) & np.uint64(1)
    for place in range(len(rows) - np.int64(lefts)):
        rows[lefts + np.uint64(place)] = spare[place]
    return np.int64(lefts)  # type: ignore[return-value]


@lean_kernel
def _grow(data: Columns, rules: BoostingRules, buffers: Buffers, spare: np.ndarray, stop: np.ndarray) -> None:
    """Always splits the leaf with most to gain, until the tree is whole or it pauses."""
    nodes, state, mask = buffers.nodes, buffers.state, (1 << rules.count_bits) - 1
    while state[USED] < len(nodes):
        used = state[USED]
        if nodes[state[LARGER]].bulk & mask >= 2 * rules.min_leaf:
            if state[PAUSED]:
                state[PAUSED] = False
            elif nodes[state[SMALLER]].bulk & mask >= rules.fewest_rows_to_share:
                state[PAUSED] = True
                return
            else:
                for group in range(len(data.grouped)):
                    measure_group(data, rules, buffers, stop, group)
            if stop[0]:
                break
            for side in range(2 if state[LARGER] else 1):
                _choose_split(data, rules, buffers, nodes[state[SMALLER + side]], buffers.choices[side])
        best, gain = -1, 0.0
        for place in range(used):
            if nodes[place].child == 0 and nodes[place].gain > gain:
                best, gain = place, nodes[place].gain
        if best < 0:
            break
        node, left, right = nodes[best], nodes[used], nodes[used + 1]
        middle = node.start + _partition(buffers.rows[node.start : node.end], data.codes[node.column], node.set, spare)
        left.start, left.end, left.slope, left.bulk = node.start, middle, node.left_slope, node.left_bulk
        right.start, right.end, right.slope, right.bulk = (
            middle,
            node.end,
            node.slope - left.slope,
            node.bulk - left.bulk,
        )
        node.child, left.child, right.child, left.gain, right.gain = used, 0, 0, 0.0, 0.0
        state[SMALLER] = used + (left.bulk & mask > right.bulk & mask)
        state[LARGER] = 2 * used + 1 - state[SMALLER]
        nodes[state[SMALLER]].histogram, nodes[state[LARGER]].histogram = used // 2 + 1, node.histogram
        state[USED] += 2


@lean_kernel
def _select(values: np.ndarray, rank: int) -> float:
    """The value that sorting would put at this place."""
    low, high = 0, len(values) - 1
    while low < high:
        pivot, up, down = values[rank], low, high
        while up <= down:
            while values[up] < pivot:
                up += 1
            while values[down] > pivot:
                down -= 1
            if up <= down:
                values[up], values[down] = values[down], values[up]
                up, down = up + 1, down - 1
        low, high = up if down < rank else low, down if rank < up else high
    return values[rank]


@lean_kernel
def _plant(
    rules: BoostingRules, buffers: Buffers, answers: Any, weights: Any, outputs: Any, label: int, turn: int
) -> None:
    """Makes the root: draws the round's rows from those that have weight, and gives them their pairs."""
    front, back, slopes, bulks = 0, len(answers), 0, 0
    for row in range(len(answers)):
        weight, output = weights[row], outputs[row]
        if rules.loss == LOG_LOSS:
            slope, curvature = output - (answers[row] == label), output * (1 - output)
        else:
            slope, curvature = output - answers[row], 1.0
            slope = slope if rules.loss == SQUARED else np.sign(slope)
        buffers.pairs[row, 0] = np.int64(slope * weight * rules.slope_unit)
        buffers.pairs[row, 1] = (np.int64(curvature * weight * rules.curvature_unit) << rules.count_bits) + 1
        drawn = (weight > 0) & (_chance(~(rules.seed + (turn << 33)), row) < rules.row_share)
        buffers.rows[np.uint64(front)] = buffers.rows[np.uint64(back - 1)] = row
        front, back = front + drawn, back - 1 + drawn
        slopes, bulks = slopes + buffers.pairs[row, 0] * drawn, bulks + buffers.pairs[row, 1] * drawn
    root = buffers.nodes[0]
    root.start, root.end, root.slope, root.bulk = 0, len(answers), slopes, bulks
    root.histogram, root.child, root.gain = 0, 0, 0.0
    buffers.state[SMALLER], buffers.state[LARGER], buffers.state[USED] = 0, 0, 1


@lean_kernel
def _step(
    node: Any, rules: BoostingRules, rows: np.ndarray, answers: np.ndarray, outputs: np.ndarray, misses: Any
) -> float:
    """A leaf's Newton step or, under absolute loss, the median of what its rows still miss by."""
    count = node.bulk & ((1 << rules.count_bits) - 1)
    if rules.loss == ABSOLUTE and count:
        for place in range(count):
            misses[place] = answers[rows[place]] - outputs[rows[place]]
        return _select(misses[:count], (count - 1) // 2) / 2 + _select(misses[:count], count // 2) / 2
    curvature = (node.bulk >> rules.count_bits) / rules.curvature_unit + rules.penalty
    step = -node.slope / rules.slope_unit / max(curvature, LEAST_CURVATURE)
    return min(max(step, -LONGEST_LOG_STEP), LONGEST_LOG_STEP) if rules.loss == LOG_LOSS else step


@lean_kernel
def run_rounds(
    data: Columns,
    rules: BoostingRules,
    buffers: Buffers,
    answers: np.ndarray,
    weights: np.ndarray,
    outputs: np.ndarray,
    first_round: int,
    grown: np.ndarray,
    spare: np.ndarray,
    misses: np.ndarray,
    stop: np.ndarray,
) -> None:
    """Fills `grown[round, tree]` with nodes, and keeps `outputs[class, row]` up to date for every row.

    It starts from the tree that the state names. After a pause, measure every group and call it again.
    Under log loss the outputs are probabilities, which a step multiplies: that takes one exponential for each leaf
    instead of one for each row. Two classes share one tree, in favour of the second.
    """
    rounds, trees, _ = grown.shape
    state = buffers.state
    while state[TREE] < (first_round + rounds) * trees:
        turn, tree = divmod(state[TREE], trees)
        label = tree + len(outputs) - trees
        own = outputs[label]
        if not state[PAUSED]:
            _plant(rules, buffers, answers, weights, own, label, turn)
        _grow(data, rules, buffers, spare, stop)
        if state[PAUSED] or stop[0]:
            return
        for place in range(state[USED]):
            node = buffers.nodes[place]
            if node.child == 0:
                rows = buffers.rows[node.start : node.end]
                node.column, node.value = LEAF, rules.rate * _step(node, rules, rows, answers, own, misses)
                factor, shift = (np.exp(node.value), 0.0) if rules.loss == LOG_LOSS else (1.0, node.value)
                for each in range(len(rows)):
                    own[np.uint64(rows[each])] = own[np.uint64(rows[each])] * factor + shift
            grown[turn - first_round, tree, place] = node
        if rules.loss == LOG_LOSS and tree == trees - 1:
            _normalise(outputs, misses)
        state[TREE] += 1


@lean_kernel
def _normalise(outputs: np.ndarray, totals: np.ndarray) -> None:
    for label in range(len(outputs)):
        for row in range(len(totals)):
            totals[row] = outputs[label, row] + (totals[row] if label else 0.0)
    for label in range(len(outputs)):
        for row in range(len(totals)):
            outputs[label, row] = max(outputs[label, row] / totals[row], LEAST_PROBABILITY)
