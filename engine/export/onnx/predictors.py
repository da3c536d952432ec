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
from engine.predictors.generative import Gaussians, NaiveBayes
from engine.predictors.kernels import KernelMachine
from engine.predictors.linear import Constant, Linear
from engine.predictors.many_way import ManyWayTree
from engine.predictors.neighbours import Centres, Neighbours
from engine.predictors.network import Network
from engine.predictors.predictor import Predictor
from engine.predictors.trees import Trees
from engine.preprocessing.preprocessor import Preprocessor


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


def _independent(predictor: NaiveBayes, matrix: Value, width: int) -> Value:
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


EXPORTERS: dict[type[Predictor], Callable[[Any, Value, int], Value]] = {
    Constant: _constant,
    Linear: _linear,
    Gaussians: _gaussians,
    NaiveBayes: _independent,
    Centres: _centres,
    Trees: trees,
    ManyWayTree: many_way_tree,
    KernelMachine: kernel_machine,
    Neighbours: neighbours,
    Network: network,
    WeightedMean: _weighted_mean,
}
