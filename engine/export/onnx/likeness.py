"""The predictors that compare a row with stored rows: kernel machines and nearest neighbours."""

from functools import partial

import numpy as np

from engine.export.onnx.graph import Value
from engine.predictors.kernels import LOWEST_EXPONENT, Kernel, KernelMachine, contests
from engine.predictors.nearest import TIE
from engine.predictors.neighbours import TIE_BREAK, Neighbours


def kernel_machine(predictor: KernelMachine, matrix: Value, width: int) -> Value:
    classes = len(predictor.group_sizes)

    def outputs(rows: Value) -> Value:
        decisions = _decisions(predictor, rows)
        if classes == 1:
            return decisions
        as_second = np.arange(classes - 1) < np.arange(classes)[:, None]
        standings = (decisions.pick(contests(classes)) * np.where(as_second, 1.0, -1.0)).reduce("Min", 2)
        scores = standings * predictor.sharpness
        return (scores if predictor.offsets is None else scores + predictor.offsets).op("Softmax")

    return matrix.in_blocks(len(predictor.centres) + classes**2, classes, outputs)


def _decisions(predictor: KernelMachine, rows: Value) -> Value:
    if predictor.kernel.name == "linear":
        return rows.times(predictor.weights, predictor.intercepts)
    ends = np.cumsum(predictor.group_sizes)[:-1]
    groups = zip(np.split(predictor.centres, ends), np.split(predictor.weights, ends), strict=True)
    sums = rows.graph.join([_sums(predictor.kernel, rows, centres, weights) for centres, weights in groups])
    if len(ends):  # each contest has a sum from both its classes
        both = np.argsort(contests(len(ends) + 1).ravel(), kind="stable").reshape(-1, 2)
        sums = sums.pick(both[:, 0]) + sums.pick(both[:, 1])
    return sums + predictor.intercepts


def _sums(kernel: Kernel, rows: Value, centres: np.ndarray, weights: np.ndarray) -> Value:
    if len(centres) == 0:
        return rows.each_row(np.zeros(weights.shape[1]))
    if kernel.name == "polynomial":
        return rows.times(kernel.gamma * centres.T, np.ones(len(centres))).op("Pow", kernel.power).times(weights)
    middle = centres.mean(axis=0)
    rows, centres = rows - middle, centres - middle
    exponents = rows.times(2 * kernel.gamma * centres.T, -kernel.gamma * (centres**2).sum(axis=1))
    exponents = exponents - rows.reduce("SumSquare", keep=True) * kernel.gamma
    return exponents.op("Clip", LOWEST_EXPONENT, 0.0).op("Exp").times(weights)


def neighbours(predictor: Neighbours, matrix: Value, width: int) -> Value:
    cells = max(len(predictor.rows) * 2, predictor.count * (width + len(predictor.class_weights)))
    return matrix.in_blocks(cells, max(len(predictor.class_weights), 1), partial(_vote, predictor))


def _vote(predictor: Neighbours, queries: Value) -> Value:
    places, distances = _nearest(predictor.rows, queries, predictor.count)
    if predictor.by_distance:
        identical = distances.equals(0.0)
        weights = identical.span(0, 1).where(identical.double(), distances.op("Pow", -0.5))
    else:
        weights = queries.each_row(np.ones(predictor.count))
    if len(predictor.class_weights) == 0:
        return (places.look_up(predictor.answers) * weights).reduce("Sum", keep=True) / weights.reduce("Sum", keep=True)
    classes = places.look_up(predictor.answers.astype(np.int32))
    weights = weights * classes.look_up(predictor.class_weights)
    belongs = classes.widened(2).equals(np.arange(len(predictor.class_weights), dtype=np.int32)).double()
    votes = (belongs * weights.widened(2)).reduce("Sum") / weights.reduce("Sum", keep=True)
    votes = votes + (belongs * (TIE_BREAK * (1 - np.arange(predictor.count) / predictor.count))[:, None]).reduce("Max")
    return votes / votes.reduce("Sum", keep=True)


def _nearest(rows: np.ndarray, queries: Value, count: int) -> tuple[Value, Value]:
    """The places and squared distances of the nearest rows, nearest first. Of equally near rows, the earlier."""
    stored, middle = queries.graph.constant(rows), rows.mean(axis=0)
    # A matrix product is quick but rounds coarsely, so it only draws up a shortlist, which is measured exactly.
    centred, norms = queries - middle, ((rows - middle) ** 2).sum(axis=1)
    rough = (centred * -2.0).op("Gemm", stored - middle, norms, transB=1)
    reach = rough.smallest([count])[0].span(count - 1)
    doubt = (centred.reduce("SumSquare", keep=True) * 4.0 + reach.op("Abs")) * (10 * TIE)
    longest = (rough <= reach + doubt).whole().reduce("Sum").reduce("Max", 0, keep=True).op("Max", [count])
    shortlist = rough.smallest(longest)[1]
    distances, order = (shortlist.look_up(stored) - queries.widened(1)).reduce("SumSquare", 2).smallest(longest)
    places = shortlist.pick_each(order)

    before = distances.op("Pad", [0, 1, 0, 0]).span(0, -1)
    tiers = (before < distances * (1 - TIE)).whole().op("CumSum", 1)
    chosen = (tiers * len(rows) + places).smallest([count])[1]
    return places.pick_each(chosen), distances.pick_each(chosen)
