"""Binary trees: find each row's leaves, and then pool their values.

TreeEnsemble only finds the leaves. It would need a copy of each tree for each class to do more, and its sums depend on
the number of threads, which can turn a tied vote. Its own splits on categories can send a gap the wrong way, so
each of those is a column of 0 and 1 that is looked up beforehand.
"""

from dataclasses import dataclass
from functools import partial, reduce
from operator import add

import numpy as np

from engine.core.errors import InputError
from engine.export.onnx.graph import Value, apply_link
from engine.export.onnx.messages import BOOL, WHOLE
from engine.predictors.ramps import Ramps
from engine.predictors.trees import GAP_GOES_LEFT, LEAF, ON_CATEGORY, SET_WORDS, Trees

SLOTS = 64 * SET_WORDS
# With more different splits on categories than this for each step that a row takes, looking them all up is slower
# than walking the trees with ordinary operators.
SPLITS_PER_STEP = 8


@dataclass(frozen=True, eq=False)
class _Layout:
    """`owners` is each node's tree. `sets` are the different splits on categories: a column, and a set's words."""

    owners: np.ndarray
    depth: int
    on_category: np.ndarray
    sets: np.ndarray
    set_places: np.ndarray

    @classmethod
    def of(cls, predictor: Trees) -> "_Layout":
        owners = np.full(len(predictor.columns), -1, np.int32)
        level, tree, depth, visits = predictor.roots, np.arange(len(predictor.roots)), -1, 0
        while len(level):
            owners[level], depth, visits = tree, depth + 1, visits + len(level)
            if visits > len(owners):
                break
            asks = predictor.columns[level] != LEAF
            level, tree = (predictor.children[level[asks], None] + [0, 1]).ravel(), np.repeat(tree[asks], 2)
        if visits != np.count_nonzero(owners >= 0) or depth < 0:
            raise InputError("This model's trees are damaged; train it again.")
        on_category = np.flatnonzero((owners >= 0) & (predictor.columns != LEAF) & (predictor.flags & ON_CATEGORY > 0))
        words = predictor.sets[predictor.thresholds[on_category].astype(np.int64)]
        splits = np.column_stack([predictor.columns[on_category].astype(np.uint64), words])
        sets, set_places = np.unique(splits, axis=0, return_inverse=True)
        return cls(owners, depth, on_category, sets, set_places.ravel())


def trees(predictor: Trees, matrix: Value, width: int) -> Value:
    layout, count = _Layout.of(predictor), len(predictor.roots)
    walk = layout.depth == 0 or len(layout.sets) > SPLITS_PER_STEP * count * layout.depth
    pool = partial(_median if predictor.pooling == "median" else _sum, predictor)

    def scores(rows: Value) -> Value:
        return pool(_walk(predictor, layout, rows) if walk else _by_ensemble(predictor, layout, rows, width))

    cells = count * max(predictor.values.shape[1], 4) + (0 if walk else len(layout.sets))
    total = matrix.in_blocks(cells, len(predictor.base), scores)
    return apply_link(
        predictor.link, total + heights(start, matrix).times(start.weights) if (start := predictor.start) else total
    )


def heights(ramps: Ramps, matrix: Value) -> Value:
    values = matrix.pick(ramps.columns)
    risen = (values.op("Max", ramps.lows).op("Min", ramps.highs) - ramps.lows) / (ramps.highs - ramps.lows)
    return values.gaps().where(ramps.fills, risen)


def _sum(predictor: Trees, leaves: Value) -> Value:
    values, parts = leaves.graph.constant(predictor.values), []
    for first in np.unique(predictor.first_scores).tolist():
        own = np.flatnonzero(predictor.first_scores == first)
        total = (leaves.pick(own).look_up(values) * predictor.weights[own, None]).sum_in_order()
        parts.append(total.op("Pad", [0, first, 0, len(predictor.base) - first - predictor.values.shape[1]]))
    return reduce(add, parts) + predictor.base


def _median(predictor: Trees, leaves: Value) -> Value:
    answers, order = leaves.look_up(predictor.values[:, 0]).smallest([len(predictor.roots)])
    below_half = order.look_up(predictor.weights).op("CumSum", 1) < np.cumsum(predictor.weights)[-1] / 2
    return answers.pick_each(below_half.whole().reduce("Sum", keep=True))


def _by_ensemble(predictor: Trees, layout: _Layout, rows: Value, width: int) -> Value:
    """For each row and tree, a row of `predictor.values`."""
    columns, thresholds = predictor.columns.copy(), predictor.thresholds.copy()
    columns[layout.on_category], thresholds[layout.on_category] = width + layout.set_places, 0.5
    leaf, used = predictor.columns == LEAF, layout.owners >= 0
    branching = used & ~leaf
    branching[predictor.roots] = True  # a tree that is one leaf needs a node too, with that leaf on both sides
    nodes, leaves = np.flatnonzero(branching), np.flatnonzero(used & leaf)
    node_places = np.cumsum(branching) - 1
    places = np.where(leaf, np.cumsum(used & leaf) - 1, node_places)
    left, right = (np.where(leaf[nodes], nodes, predictor.children[nodes] + side) for side in (0, 1))

    graph = rows.graph
    ensemble = graph.node(
        "TreeEnsemble",
        graph.join([rows, *_set_columns(layout.sets, rows)]),
        n_targets=len(predictor.roots),
        nodes_modes=np.zeros(len(nodes), np.uint8),
        nodes_splits=thresholds[nodes],
        leaf_weights=predictor.children[leaves].astype(float),
    )
    graph.add_integers(
        ensemble,
        tree_roots=node_places[predictor.roots],
        nodes_featureids=np.maximum(columns[nodes], 0),
        nodes_missing_value_tracks_true=predictor.flags[nodes] & GAP_GOES_LEFT,
        nodes_truenodeids=places[left],
        nodes_trueleafs=leaf[left],
        nodes_falsenodeids=places[right],
        nodes_falseleafs=leaf[right],
        leaf_targetids=layout.owners[leaves],
    )
    return graph.outputs(ensemble, 1)[0].whole()


def _set_columns(sets: np.ndarray, rows: Value) -> list[Value]:
    """For each split on a category: 0 to go left, 1 to go right, or a gap."""
    columns = []
    for column in np.unique(sets[:, 0]):
        left = np.unpackbits(_bytes(sets[sets[:, 0] == column, 1:]), axis=1, bitorder="little")
        beyond = int(np.flatnonzero(left.any(axis=0)).max(initial=0)) + 1  # slots from here on always go right
        slots = rows.pick(int(column))
        table = np.vstack([left.T[:beyond] == 0, np.ones(len(left), bool)])
        right = slots.filled(0.0).op("Min", float(beyond)).whole().look_up(table).double()
        columns.append(right + (slots * 0.0).widened(1))
    return columns


def _bytes(words: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(words, "<u8").view(np.uint8)


def _walk(predictor: Trees, layout: _Layout, rows: Value) -> Value:
    """The same as `_by_ensemble`, by moving every row down every tree a step at a time. A leaf leads to itself."""
    graph, leaf = rows.graph, predictor.columns == LEAF
    reached = rows.each_row(predictor.roots.astype(np.int64))
    if layout.depth == 0:
        return reached.look_up(predictor.children)
    first_bytes = np.full(len(leaf), -1, np.int32)
    first_bytes[layout.on_category] = layout.set_places * (SLOTS // 8)

    def step(_: Value, going: Value, nodes: Value) -> list[Value]:
        values = rows.pick_each(nodes.look_up(np.maximum(predictor.columns, 0)))
        gaps, first = values.gaps(), nodes.look_up(first_bytes).whole()
        on_category = (first >= 0) & ~gaps
        slots = on_category.where(values, 0.0).whole()
        bits = (first + slots / 8).look_up(_bytes(layout.sets[:, 1:]).ravel()).whole()
        outside = bits.op("BitwiseAnd", slots.op("BitwiseAnd", 7).look_up(1 << np.arange(8))).equals(0)
        above = (first < 0) & (values > nodes.look_up(np.where(leaf, np.inf, predictor.thresholds)))
        right = above | (on_category & outside) | (gaps & nodes.look_up(~leaf & (predictor.flags & GAP_GOES_LEFT == 0)))
        lefts = np.where(leaf, np.arange(len(leaf), dtype=np.int32), predictor.children)
        return [going, nodes.look_up(lefts).whole() + right.whole()]

    loop = graph.node("Loop", layout.depth, True, reached)
    carried = [(BOOL, 0), (WHOLE, 2)]
    graph.body(loop, [(WHOLE, 0), *carried], carried, step)
    return graph.outputs(loop, 1)[0].look_up(predictor.children)
