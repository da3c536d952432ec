"""A many-way tree. A row may go down several branches, so each node has a portion of it, worked out level by level."""

import numpy as np

from engine.export.onnx.graph import Value
from engine.predictors.many_way import BY_RANGE_OR_GAP, BY_SLOT, ManyWayTree
from engine.predictors.trees import LEAF


def many_way_tree(predictor: ManyWayTree, matrix: Value, width: int) -> Value:
    nodes, classes = predictor.values.shape
    if nodes == 1:
        return matrix.each_row(predictor.values[0])
    parents, leaves = predictor.parents, _leaves_in_order(predictor)

    def outputs(rows: Value) -> Value:
        passed = _passed_on(predictor, rows)
        levels, start, end = [rows.each_row(np.ones(1))], 0, 1
        while end < nodes:
            following = end + int(predictor.branch_counts[start:end].sum())
            levels.append(levels[-1].pick(parents[end:following] - start) * passed.span(end - 1, following - 1))
            start, end = end, following
        return (rows.graph.join(levels).pick(leaves[:, None]) * predictor.values[leaves]).sum_in_order()

    return matrix.in_blocks(nodes * max(classes, 4), classes, outputs)


def _passed_on(predictor: ManyWayTree, rows: Value) -> Value:
    """For each node but the root, how much of a row at its parent goes on to it."""
    branches, parents, keys = np.arange(1, len(predictor.keys)), predictor.parents[1:], predictor.keys[1:]
    kinds, first = predictor.kinds[parents], predictor.first_branches[parents]
    end = first + predictor.branch_counts[parents]
    for_gaps = (kinds == BY_RANGE_OR_GAP) & (branches == end - 1)
    lowest = np.where(branches == first, -np.inf, np.nextafter(predictor.keys[:-1], np.inf))
    highest = np.where(branches == end - 1 - (kinds == BY_RANGE_OR_GAP), np.inf, keys)
    lowest, highest = (np.where(kinds == BY_SLOT, keys, np.where(for_gaps, np.nan, at)) for at in (lowest, highest))

    values = rows.pick(predictor.columns[parents])
    fits = (((values >= lowest) & (values <= highest)) | (values.gaps() & for_gaps)).double()
    so_far = fits.op("Pad", [0, 1, 0, 0]).op("CumSum", 1)
    return so_far.pick(end - 1).equals(so_far.pick(first - 1)).where(predictor.shares[1:], fits)


def _leaves_in_order(predictor: ManyWayTree) -> np.ndarray:
    """As the engine adds them up, so that rounding settles a tie between classes in the same way."""
    leaves, waiting = [], [0]
    while waiting:
        node = waiting.pop()
        if predictor.columns[node] == LEAF:
            leaves.append(node)
        waiting += range(predictor.first_branches[node], predictor.first_branches[node] + predictor.branch_counts[node])
    return np.array(leaves)
