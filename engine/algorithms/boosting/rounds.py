"""The kernels that run rounds of gradient boosting, on the arrays that `layout` describes.

A tree grows in steps that last microseconds, too short to wake a thread for. So each thread stays in `run_rounds` and
claims pieces of the present step, and whichever finishes the last decides on the next. One thread can do them all,
and the result is the same however many come.
"""

from typing import Any

import numpy as np

from engine.algorithms.boosting import layout as at
from engine.algorithms.boosting.layout import BoostingRules, Buffers, Columns, Course
from engine.algorithms.instructions import add_pair, atomic_add, atomic_max, atomic_read, prefetch
from engine.core.compiled import lean_kernel
from engine.predictors.trees import LEAF, SET_WORDS

LEAST_CURVATURE = 1e-3
LONGEST_LOG_STEP = 10.0
LEAST_PROBABILITY = 1e-200
MOST_ROWS_OF_RARE_SLOT = 9
CATEGORY_SMOOTHING = 10
MOST_BITS_UNDITHERED, GOLDEN_STEP = 20, 40_503
# The pairs of so many rows stay in the processor's cache from one group of columns to the next.
ROWS_TOGETHER = 8_192
ROWS_AHEAD = 16
# About a tenth of a millisecond.
MOST_WAITS = 200_000


@lean_kernel
def _chance(stream: int, place: int) -> float:
    """A random number from 0 to 1 that depends on nothing but its arguments."""
    mixed = np.uint64(stream) * np.uint64(0xD1342543DE82EF95) + np.uint64(place) * np.uint64(0x9E3779B97F4A7C15)
    for _ in range(2):
        mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return np.int64(mixed >> np.uint64(11)) * 2.0**-53


@lean_kernel
def _plant(rules: BoostingRules, buffers: Buffers, course: Course, shard: int) -> None:
    """Draws the round's rows from those that have weight, and gives them their pairs."""
    turn, tree = divmod(buffers.state[at.TREE], course.grown.shape[1])
    label, listed = tree + len(course.outputs) - course.grown.shape[1], buffers.rows[0, shard]
    front, back, slopes, bulks = 0, len(listed), 0, 0
    # Among millions of rows the unit is so coarse that a rare class's curvature would always be rounded down to 0.
    dither = 2.0**-16 if rules.count_bits > MOST_BITS_UNDITHERED else 0.0
    for first in range(shard * at.STRIPE, len(course.answers), len(buffers.spans) * at.STRIPE):
        answers, weights = course.answers[first : first + at.STRIPE], course.weights[first:]
        outputs, pairs = course.outputs[label, first:], buffers.pairs[first:]
        for row in range(len(answers)):
            weight, output = weights[row], outputs[row]
            if rules.loss == at.LOG_LOSS:
                slope, curvature = output - (answers[row] == label), output * (1 - output)
            else:
                slope, curvature = output - answers[row], 1.0
                slope = slope if rules.loss == at.SQUARED else np.sign(slope)
            whole = np.int64(slope * weight * rules.slope_unit)
            rounding = (row * GOLDEN_STEP & 0xFFFF) * dither
            bulk = (np.int64(curvature * weight * rules.curvature_unit + rounding) << rules.count_bits) + 1
            pairs[row, 0], pairs[row, 1], drawn = whole, bulk, weight > 0
            if rules.row_share < 1:
                drawn &= _chance(~(rules.seed + (turn << 33)), first + row) < rules.row_share
            listed[np.uint64(front)] = listed[np.uint64(back - 1)] = first + row
            front, back = front + drawn, back - 1 + drawn
            slopes, bulks = slopes + whole * drawn, bulks + bulk * drawn
    spans = buffers.spans[shard, 0]
    spans[0, 0], spans[0, 1], spans[1, 0], spans[1, 1] = 0, front, back, len(listed)
    buffers.totals[shard, 0], buffers.totals[shard, 1] = slopes, bulks


@lean_kernel
def _fill(histograms: np.ndarray, codes: np.ndarray, rows: np.ndarray, pairs: np.ndarray) -> None:
    stride, last = histograms.shape[1], len(rows) - 1
    for place in range(0, len(rows), 2):
        for ahead in range(2):
            later = np.int64(rows[np.uint64(min(place + ROWS_AHEAD + ahead, last))])
            prefetch(pairs, 2 * later)
            prefetch(codes, later * codes.shape[1])
            prefetch(codes, later * codes.shape[1] + len(histograms) - 1)
        # Two rows at a time halves the cost of the loop over columns. An odd last row is paired with nothing.
        real = place < last
        one, other = rows[np.uint64(place)], rows[np.uint64(place + real)]
        slope, bulk, other_slope, other_bulk = pairs[one, 0], pairs[one, 1], pairs[other, 0], pairs[other, 1]
        for column in range(len(histograms)):
            own = np.uint64(column)
            add_pair(histograms, column * stride + 2 * codes[one, own], slope, bulk)
            add_pair(histograms, column * stride + 2 * codes[other, own], other_slope * real, other_bulk * real)


@lean_kernel
def _count(data: Columns, buffers: Buffers, piece: int, thread: int, step: int, stop: np.ndarray) -> None:
    """The smaller node's histograms: a shard's are added to the thread's own or, with one shard, some columns'."""
    shard, first, end, fresh = piece, 0, len(data.counts), buffers.signals[at.COUNTED + at.APART * thread] < step
    if data.shards == 1:
        shard, first, end, fresh, thread = 0, data.bounds[piece], data.bounds[piece + 1], True, 0
    else:
        buffers.signals[at.COUNTED + at.APART * thread] = step
    node, span = buffers.nodes[buffers.state[at.SMALLER]], buffers.spans[shard, buffers.state[at.SMALLER], 0]
    counted, per_group = buffers.histograms[-thread if thread else node.histogram], data.grouped.shape[2]
    for column in range(first, end if fresh else first):
        for place in range(2 * data.counts[column] + 2):
            counted[column, np.uint64(place)] = 0
    for start in range(span[0], span[1], ROWS_TOGETHER):
        rows = buffers.rows[node.side, shard, start : min(start + ROWS_TOGETHER, span[1])]
        for low in range(first, first if stop[0] else end, per_group):
            _fill(counted[low : low + per_group], data.grouped[low // per_group], rows, buffers.pairs)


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
def _measure(data: Columns, rules: BoostingRules, buffers: Buffers, piece: int, step: int) -> None:
    """In some columns: sums the smaller node's counts, subtracts it from its parent, and finds both nodes' splits."""
    state, histograms = buffers.state, buffers.histograms
    smaller, larger = buffers.nodes[state[at.SMALLER]], buffers.nodes[state[at.LARGER]]
    for column in range(data.bounds[piece], data.bounds[piece + 1]):
        counted = histograms[smaller.histogram, column, : 2 * data.counts[column] + 2]
        started = buffers.signals[at.COUNTED] == step - 1
        for thread in range(1, data.shards):
            if buffers.signals[at.COUNTED + at.APART * thread] == step - 1:
                more = histograms[-thread, column]
                for place in range(len(counted)):
                    counted[place] = more[place] + (counted[place] if started else 0)
                started = True
        rest = histograms[larger.histogram, column]
        for place in range(len(counted) if state[at.LARGER] else 0):
            rest[place] -= counted[place]
        for side in range(2 if state[at.LARGER] else 1):
            node, choice = buffers.nodes[state[at.SMALLER + side]], buffers.choices[side, column]
            stream = rules.seed + (state[at.TREE] * len(buffers.nodes) + state[at.SMALLER + side] << 33)
            own, choice.gain = data.places[column], 0.0
            if node.bulk & ((1 << rules.count_bits) - 1) < 2 * rules.min_leaf:
                continue
            if _chance(stream, own) < rules.column_share or own == int(_chance(stream, data.width) * data.width):
                bins, count = histograms[node.histogram, column], data.counts[column]
                if data.categorical[column]:
                    count = _rank_slots(bins, count, node, rules, buffers.ranked[piece])
                    bins = buffers.ranked[piece, 0]
                chance = _chance(stream, ~own) if count > 4 * rules.cuts_tried else -1.0
                _best_cut(bins, count, node, rules, chance, choice)
                choice.gain *= 1 - rules.noise * _chance(stream, own + data.width + 1)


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
def _split_best(nodes: np.ndarray, state: np.ndarray, goes_left: np.ndarray, mask: int) -> bool:
    """Gives children to the leaf with most to gain, if any has."""
    used, best, gain = state[at.USED], -1, 0.0
    for place in range(used):
        if nodes[place].child == 0 and nodes[place].gain > gain:
            best, gain = place, nodes[place].gain
    if best < 0:
        return False
    node, left, right = nodes[best], nodes[used], nodes[used + 1]
    for code in range(len(goes_left)):
        goes_left[code] = node.set[code >> 6] >> np.uint64(code & 63) & np.uint64(1)
    left.slope, left.bulk = node.left_slope, node.left_bulk
    right.slope, right.bulk = node.slope - left.slope, node.bulk - left.bulk
    node.child, left.child, right.child, left.gain, right.gain = used, 0, 0, 0.0, 0.0
    left.side = right.side = 1 - node.side
    smaller = used + (left.bulk & mask > right.bulk & mask)
    state[at.SMALLER], state[at.LARGER] = smaller, 2 * used + 1 - smaller
    state[at.PARENT], state[at.USED] = best, used + 2
    nodes[smaller].histogram, nodes[state[at.LARGER]].histogram = used // 2 + 1, node.histogram
    return True


@lean_kernel
def _partition(data: Columns, buffers: Buffers, shard: int) -> None:
    """Copies the parent's rows to the other side: those that go left to the front, and the rest to the back."""
    parent, spans, goes_left = buffers.state[at.PARENT], buffers.spans[shard], buffers.goes_left
    node = buffers.nodes[parent]
    codes, copied = data.codes[node.column], buffers.rows[1 - node.side, shard]
    for stretch in range(2):
        start, end = spans[parent, stretch, 0], spans[parent, stretch, 1]
        rows, front = buffers.rows[node.side, shard, start:end], start
        for place in range(len(rows)):
            row = rows[place]
            copied[np.uint64(front)] = copied[np.uint64(end - 1 - place + front - start)] = row
            front += goes_left[codes[row]]
        spans[node.child, stretch, 0], spans[node.child, stretch, 1] = start, front
        spans[node.child + 1, stretch, 0], spans[node.child + 1, stretch, 1] = front, end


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
def _leaf_step(rules: BoostingRules, buffers: Buffers, course: Course, leaf: int) -> float:
    """Newton's or, under absolute loss, the median of what its rows still miss by."""
    node, count, misses = buffers.nodes[leaf], 0, buffers.misses
    for shard in range(len(buffers.spans) if rules.loss == at.ABSOLUTE else 0):
        for place in range(buffers.spans[shard, leaf, 0, 0], buffers.spans[shard, leaf, 0, 1]):
            row = buffers.rows[node.side, shard, place]
            misses[count] = course.answers[row] - course.outputs[0, row]
            count += 1
    if count:
        return _select(misses[:count], (count - 1) // 2) / 2 + _select(misses[:count], count // 2) / 2
    curvature = (node.bulk >> rules.count_bits) / rules.curvature_unit + rules.penalty
    step = -node.slope / rules.slope_unit / max(curvature, LEAST_CURVATURE)
    return min(max(step, -LONGEST_LOG_STEP), LONGEST_LOG_STEP) if rules.loss == at.LOG_LOSS else step


@lean_kernel
def _update(rules: BoostingRules, buffers: Buffers, course: Course, shard: int) -> None:
    """A step multiplies a probability, which takes one exponential for each leaf instead of one for each row."""
    outputs, trees = course.outputs, course.grown.shape[1]
    label = buffers.state[at.TREE] % trees + len(outputs) - trees
    own = outputs[label]
    for leaf in range(buffers.state[at.USED]):
        node = buffers.nodes[leaf]
        factor, shift = (np.exp(node.value), 0.0) if rules.loss == at.LOG_LOSS else (1.0, node.value)
        for stretch in range(0 if node.child else 2):
            span = buffers.spans[shard, leaf, stretch]
            rows = buffers.rows[node.side, shard, span[0] : span[1]]
            for place in range(len(rows)):
                own[rows[place]] = own[rows[place]] * factor + shift
    if rules.loss != at.LOG_LOSS or label < len(outputs) - 1:
        return
    for first in range(shard * at.STRIPE, len(own), len(buffers.spans) * at.STRIPE):
        totals = buffers.sums[shard, : len(own) - first]
        for label in range(len(outputs)):
            chances = outputs[label, first:]
            for row in range(len(totals)):
                totals[row] = chances[row] + (totals[row] if label else 0.0)
        for label in range(len(outputs)):
            chances = outputs[label, first:]
            for row in range(len(totals)):
                chances[row] = max(chances[row] / totals[row], LEAST_PROBABILITY)


@lean_kernel
def _next_stage(data: Columns, rules: BoostingRules, buffers: Buffers, course: Course) -> int:
    nodes, state, mask = buffers.nodes, buffers.state, (1 << rules.count_bits) - 1
    stage, (rounds, trees, _) = state[at.STAGE], course.grown.shape
    if stage == at.UPDATE:
        state[at.SMALLER] = state[at.LARGER] = 0
        state[at.TREE], state[at.WANTED] = state[at.TREE] + 1, True
        return at.PLANT if state[at.TREE] < (course.first_round + rounds) * trees else at.FINISHED
    if stage == at.PLANT:
        root = nodes[0]
        root.child, root.gain, root.slope, root.bulk, state[at.USED] = 0, 0.0, 0, 0, 1
        for shard in range(data.shards):
            root.slope, root.bulk = root.slope + buffers.totals[shard, 0], root.bulk + buffers.totals[shard, 1]
    if stage == at.MEASURE:
        for side in range(2 if state[at.LARGER] else 1):
            _choose_split(data, rules, buffers, nodes[state[at.SMALLER + side]], buffers.choices[side])
    elif state[at.WANTED]:
        return at.MEASURE
    if state[at.USED] < len(nodes) and _split_best(nodes, state, buffers.goes_left, mask):
        state[at.WANTED] = state[at.USED] < len(nodes) and nodes[state[at.LARGER]].bulk & mask >= 2 * rules.min_leaf
        return at.PARTITION
    state[at.WANTED] = False
    for place in range(state[at.USED]):
        if nodes[place].child == 0:
            nodes[place].column, nodes[place].value = LEAF, rules.rate * _leaf_step(rules, buffers, course, place)
        else:
            nodes[place].column = data.places[nodes[place].column]
        course.grown[state[at.TREE] // trees - course.first_round, state[at.TREE] % trees, place] = nodes[place]
    return at.UPDATE


@lean_kernel
def run_rounds(
    data: Columns, rules: BoostingRules, buffers: Buffers, course: Course, thread: int, stop: np.ndarray
) -> bool:
    """Helps until the course is finished or stopped. False if it gave up waiting for the others."""
    state, signals, pieces = buffers.state, buffers.signals, len(data.bounds) - 1
    step, waits = 0, 0
    while waits < MOST_WAITS:
        if atomic_read(signals, at.STEP) == step:
            waits += 1
            continue
        step, waits = atomic_read(signals, at.STEP), 0
        if stop[0] or state[at.STAGE] == at.FINISHED:
            return True
        for offset in range(pieces):
            piece = (thread + offset) % pieces  # its own first, whose rows are in its cache
            if atomic_max(signals, at.CLAIMS + at.APART * piece, step) >= step:
                continue
            stage = state[at.STAGE]
            if stage == at.PLANT and piece < data.shards:
                _plant(rules, buffers, course, piece)
            elif stage == at.PARTITION and piece < data.shards:
                _partition(data, buffers, piece)
            elif stage == at.UPDATE and piece < data.shards:
                _update(rules, buffers, course, piece)
            if state[at.WANTED] and (stage == at.MEASURE) == (data.shards == 1):
                _count(data, buffers, piece, thread, step, stop)
            if stage == at.MEASURE:
                _measure(data, rules, buffers, piece, step)
            if atomic_add(signals, at.DONE, 1) + 1 == step * pieces and not stop[0]:
                state[at.STAGE] = _next_stage(data, rules, buffers, course)
                atomic_add(signals, at.STEP, 1)
    return False
