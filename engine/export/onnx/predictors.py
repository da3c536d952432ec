"""The exporter of each predictor. One takes the prepared matrix and gives what its `predict` does."""

from collections.abc import Callable
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from engine.export.onnx.graph import Value, apply_link
from engine.export.onnx.likeness import kernel_machine, neighbours
from engine.export.onnx.preprocessor import prepare
from engine.export.onnx.trees import heights, trees
from engine.predictors.adjustments import HIGHEST_LOG, HIGHEST_ROOT, Adjusted, Calibration, TargetScale
from engine.predictors.ensembles import Blend, WeightedMean
from engine.predictors.generative import Gaussians, NaiveBayes
from engine.predictors.kernels import KernelMachine
from engine.predictors.linear import Constant, Linear
from engine.predictors.many_way import BY_RANGE_OR_GAP, BY_SLOT, ManyWayTree
from engine.predictors.neighbours import Centres, Neighbours
from engine.predictors.network import Network, NetworkLayer, margins
from engine.predictors.predictor import Predictor
from engine.predictors.ramps import Reshaped
from engine.predictors.trees import LEAF, Trees
from engine.preprocessing.preprocessor import Preprocessor

ACTIVATIONS = {"relu": "Relu", "tanh": "Tanh", "sigmoid": "Sigmoid"}


def _network(predictor: Network, matrix: Value, width: int) -> Value:
    *hidden, last = predictor.layers[predictor.image_layers :]

    def scores(values: Value) -> Value:
        if predictor.image_columns.size:
            others = np.setdiff1d(np.arange(width), predictor.image_columns)
            values = values.graph.join([_responses(predictor, values), values.pick(others)])
        for layer in hidden:
            values = values.times(layer.weights, layer.biases).op(ACTIVATIONS[predictor.activation])
        return values.times(last.weights, last.biases)

    return apply_link(predictor.link, matrix.in_blocks(predictor.effort(width)[0], len(last.biases), scores))


def _responses(predictor: Network, rows: Value) -> Value:
    """Flattened."""
    images, (height, width, channels) = rows.pick(predictor.image_columns), predictor.image_columns.shape
    for layer in predictor.layers[: predictor.image_layers]:
        down, across = layer.window
        if layer.kind == "pooling":
            whole = images.op("Pad", [0, 0, 0, 0, 0, -height % down, -width % across, 0], mode="edge")
            height, width = -(-height // down), -(-width // across)
            images = whole.shaped(height, down, width, across, channels).op("ReduceMax", [2, 4], keepdims=0)
        else:
            images, channels = _filtered(layer, images, height, width), len(layer.biases)
            images = images.op(ACTIVATIONS[predictor.activation])
    return images.op("Flatten")


def _filtered(layer: NetworkLayer, images: Value, height: int, width: int) -> Value:
    (top, bottom), (left, right) = map(margins, layer.window)
    padded = images.op("Pad", [0, top, left, 0, 0, bottom, right, 0])
    shifted = [padded.op("Slice", [y, x], [y + height, x + width], [1, 2]) for y, x in np.ndindex(*layer.window)]
    sums = images.graph.join(shifted, 3).op("Flatten", axis=3).times(layer.weights, layer.biases)
    return sums.op("Reshape", [-1, height, width, len(layer.biases)])


def _many_way_tree(predictor: ManyWayTree, matrix: Value, width: int) -> Value:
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


def predict_outputs(preprocessor: Preprocessor, predictor: Predictor, raw: Value) -> Value:
    """Class probabilities, or one column of numbers. A graph may hold any number of these."""
    if isinstance(predictor, Blend):
        pairs = zip(predictor.members, predictor.weights, strict=True)
        return reduce(add, (predict_outputs(each.preprocessor, each.predictor, raw) * weight for each, weight in pairs))
    return _predict(predictor, prepare(preprocessor, raw), preprocessor.width)


def _predict(predictor: Predictor, matrix: Value, width: int) -> Value:
    return EXPORTERS[type(predictor)](predictor, matrix, width)


def _constant(predictor: Constant, matrix: Value, width: int) -> Value:
    return matrix.each_row(predictor.outputs)


def _linear(predictor: Linear, matrix: Value, width: int) -> Value:
    return apply_link(predictor.link, matrix.times(predictor.weights, predictor.intercepts))


def _gaussians(predictor: Gaussians, matrix: Value, width: int) -> Value:
    def surprises(rows: Value) -> Value:
        whitened = (
            (rows - mean).times(whitener) for mean, whitener in zip(predictor.means, predictor.whiteners, strict=True)
        )
        return rows.graph.join([each.reduce("SumSquare", keep=True) for each in whitened])

    classes = len(predictor.offsets)
    return apply_link("softmax", predictor.offsets - matrix.in_blocks(classes * width, classes, surprises) / 2.0)


def _naive_bayes(predictor: NaiveBayes, matrix: Value, width: int) -> Value:
    columns, classes = np.flatnonzero(predictor.spreads.all(axis=0)), len(predictor.log_priors)

    def surprises(rows: Value) -> Value:
        values, spreads = rows.pick(columns[None]), predictor.spreads[:, columns]
        standard = (values - predictor.means[:, columns]) / spreads
        return values.gaps().where(0.0, standard * standard + 2 * np.log(spreads)).reduce("Sum", 2)

    scores = matrix.each_row(predictor.log_priors)
    if len(columns):
        scores = scores - matrix.in_blocks(classes * len(columns), classes, surprises) / 2.0
    for category, count in enumerate(predictor.slot_counts):
        slots = matrix.pick(predictor.means.shape[1] + category).filled(float(count)).whole()
        scores = scores + slots.look_up(np.vstack([predictor.log_shares_of(category).T, np.zeros(classes)]))
    return apply_link("softmax", scores)


def _centres(predictor: Centres, matrix: Value, width: int) -> Value:
    middle = predictor.centres.mean(axis=0)
    around = predictor.centres - middle
    nearness = (matrix - middle).times(around.T, -(around**2).sum(axis=1) / 2)
    return nearness.op("ArgMax", axis=1).equals(np.arange(len(around))).double()


def _weighted_mean(predictor: WeightedMean, matrix: Value, width: int) -> Value:
    pairs = zip(predictor.members, predictor.weights, strict=True)
    return reduce(add, (_predict(member, matrix, width) * weight for member, weight in pairs))


def _reshaped(predictor: Reshaped, matrix: Value, width: int) -> Value:
    so_far = (heights(predictor.ramps, matrix) * predictor.ramps.weights[:, 0]).op("Pad", [0, 1, 0, 0]).op("CumSum", 1)
    columns = so_far.pick([run.stop for run in predictor.runs]) - so_far.pick(predictor.starts) + predictor.offsets
    return _predict(predictor.predictor, columns, len(predictor.starts))


def _adjusted(predictor: Adjusted, matrix: Value, width: int) -> Value:
    outputs, by = _predict(predictor.predictor, matrix, width), predictor.adjustment
    if isinstance(by, Calibration):
        logs = (outputs + by.smoothing).op("Log")
        gaps = logs.reduce("Max", keep=True) - logs
        gaps = (gaps * by.bend + 1.0).op("Log") / by.bend if by.bend else gaps
        return apply_link("softmax", gaps * -by.slopes) * (1 - by.floor) + by.floor / len(by.slopes)
    assert isinstance(by, TargetScale)
    if by.kind == "log":
        return (outputs.op("Min", HIGHEST_LOG).op("Exp") * by.correction - by.shift).within(0.0, by.ceiling)
    root = outputs.within(0.0, HIGHEST_ROOT)
    return (root * root + by.correction).within(0.0, by.ceiling)


EXPORTERS: dict[type[Predictor], Callable[[Any, Value, int], Value]] = {
    Constant: _constant,
    Linear: _linear,
    Gaussians: _gaussians,
    NaiveBayes: _naive_bayes,
    Centres: _centres,
    Trees: trees,
    ManyWayTree: _many_way_tree,
    KernelMachine: kernel_machine,
    Neighbours: neighbours,
    Network: _network,
    Reshaped: _reshaped,
    WeightedMean: _weighted_mean,
    Adjusted: _adjusted,
}
