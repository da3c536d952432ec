"""The exporter of each fitted shape. One takes the prepared matrix and gives what the shape's `predict` does."""

from collections.abc import Callable
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from engine.export.onnx.graph import Value, apply_link
from engine.export.onnx.likeness import kernel_machine, neighbours
from engine.export.onnx.many_way import many_way_tree
from engine.export.onnx.network import network
from engine.export.onnx.preprocessor import prepare
from engine.export.onnx.trees import trees
from engine.predictors.ensembles import Blend, WeightedMean
from engine.predictors.generative import Gaussians, Independent
from engine.predictors.kernels import KernelMachine
from engine.predictors.linear import Constant, Linear
from engine.predictors.many_way import ManyWayTree
from engine.predictors.neighbours import Centres, Neighbours
from engine.predictors.network import Network
from engine.predictors.predictor import Shape
from engine.predictors.trees import Trees
from engine.preprocessing.preprocessor import Preparation


def predict_outputs(preparation: Preparation, shape: Shape, raw: Value) -> Value:
    """Class probabilities, or one column of numbers. A graph may hold any number of these."""
    if isinstance(shape, Blend):
        pairs = zip(shape.members, shape.weights, strict=True)
        return reduce(add, (predict_outputs(each.preparation, each.shape, raw) * weight for each, weight in pairs))
    return _predict(shape, prepare(preparation, raw), preparation.width)


def _predict(shape: Shape, matrix: Value, width: int) -> Value:
    return EXPORTERS[type(shape)](shape, matrix, width)


def _constant(shape: Constant, matrix: Value, width: int) -> Value:
    return matrix.each_row(shape.outputs)


def _linear(shape: Linear, matrix: Value, width: int) -> Value:
    return apply_link(shape.link, matrix.times(shape.weights, shape.intercepts))


def _gaussians(shape: Gaussians, matrix: Value, width: int) -> Value:
    def surprises(rows: Value) -> Value:
        whitened = ((rows - mean).times(whitener) for mean, whitener in zip(shape.means, shape.whiteners, strict=True))
        return rows.graph.join([each.reduce("SumSquare", keep=True) for each in whitened])

    classes = len(shape.offsets)
    return apply_link("softmax", shape.offsets - matrix.in_blocks(classes * width, classes, surprises) / 2.0)


def _independent(shape: Independent, matrix: Value, width: int) -> Value:
    columns, classes = np.flatnonzero(shape.spreads.all(axis=0)), len(shape.log_priors)

    def surprises(rows: Value) -> Value:
        values, spreads = rows.pick(columns[None]), shape.spreads[:, columns]
        standard = (values - shape.means[:, columns]) / spreads
        return values.gaps().where(0.0, standard * standard + 2 * np.log(spreads)).reduce("Sum", 2)

    scores = matrix.each_row(shape.log_priors)
    if len(columns):
        scores = scores - matrix.in_blocks(classes * len(columns), classes, surprises) / 2.0
    for category, count in enumerate(shape.slot_counts):
        slots = matrix.pick(shape.means.shape[1] + category).filled(float(count)).whole()
        scores = scores + slots.look_up(np.vstack([shape.log_shares_of(category).T, np.zeros(classes)]))
    return apply_link("softmax", scores)


def _centres(shape: Centres, matrix: Value, width: int) -> Value:
    middle = shape.centres.mean(axis=0)
    around = shape.centres - middle
    nearness = (matrix - middle).times(around.T, -(around**2).sum(axis=1) / 2)
    return nearness.op("ArgMax", axis=1).equals(np.arange(len(around))).double()


def _weighted_mean(shape: WeightedMean, matrix: Value, width: int) -> Value:
    pairs = zip(shape.members, shape.weights, strict=True)
    return reduce(add, (_predict(member, matrix, width) * weight for member, weight in pairs))


EXPORTERS: dict[type[Shape], Callable[[Any, Value, int], Value]] = {
    Constant: _constant,
    Linear: _linear,
    Gaussians: _gaussians,
    Independent: _independent,
    Centres: _centres,
    Trees: trees,
    ManyWayTree: many_way_tree,
    KernelMachine: kernel_machine,
    Neighbours: neighbours,
    Network: network,
    WeightedMean: _weighted_mean,
}
