"""Back-propagation and the steps of descent, in float32, a whole stretch of batches to a call.

All weights are one flat array, each layer's matrix followed by its biases; so are the values that a chunk of rows
gives rise to. A `STAGE` record says where a layer's parts of both begin.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from engine.core.compiled import kernel, lean_kernel

DENSE, CONVOLUTION, POOLING, DROPOUT = range(4)
NO_ACTIVATION, RELU, TANH, SIGMOID = range(4)
LOG_LOSS, SQUARED, ABSOLUTE = range(3)
OUTSIDE = -1

STAGE = np.dtype(
    [
        (name, np.int64)
        for name in (
            *("kind", "activation", "takes", "gives", "joined", "units", "channels", "positions", "window"),
            *("source", "target", "first_weight", "first_pixel"),
        )
    ]
)

ZERO, HALF, ONE, TWO = np.float32(0), np.float32(0.5), np.float32(1), np.float32(2)
# Numbers that fade away are cut off here: arithmetic on the very smallest floats is a hundred times slower.
NEGLIGIBLE = np.float32(1e-15)
SQUARES_KEPT = 0.999
ADAM_FLOOR = np.float32(1e-8)


class Machine(NamedTuple):
    """`pixels` lists, for each position of each window, the pixel under it or `OUTSIDE`.

    `gradient` is the slope of the loss for each of `values`. `ones` is long enough to sum the gradient of any bias.
    """

    stages: np.ndarray
    pixels: np.ndarray
    chunk: int
    dropout: float
    values: np.ndarray
    gradient: np.ndarray
    joined: np.ndarray
    patches: np.ndarray
    ones: np.ndarray


class Lesson(NamedTuple):
    """Each row of `matrix` is what the first layer takes, then the columns that join later."""

    matrix: np.ndarray
    answers: np.ndarray
    row_weights: np.ndarray
    loss: int


class Optimiser(NamedTuple):
    """`averaged` trails `weights`. `decays` is 1 for a weight and 0 for a bias."""

    weights: np.ndarray
    averaged: np.ndarray
    slopes: np.ndarray
    velocities: np.ndarray
    squares: np.ndarray
    decays: np.ndarray
    adam: bool
    rate: float
    momentum: float
    decay: float


@kernel
def _matrix(flat: np.ndarray, rows: int, columns: int) -> np.ndarray:
    return flat[: rows * columns].reshape(rows, columns)


@kernel
def _add_product(flat: np.ndarray, left: np.ndarray, right: np.ndarray) -> None:
    product = np.dot(left, right).ravel()
    for i in range(len(product)):
        flat[i] += product[i]


@kernel
def _affine(inputs: np.ndarray, weights: np.ndarray, biases: np.ndarray, outputs: np.ndarray) -> None:
    np.dot(inputs, weights, outputs)
    for row in range(len(outputs)):
        for unit in range(outputs.shape[1]):
            outputs[row, unit] += biases[unit]


@lean_kernel
def _tanh(x: Any) -> Any:
    """The library's own cannot be vectorised. A continued fraction for a quarter of x, then doubled twice."""
    x = min(max(x, np.float32(-9)), np.float32(9)) * np.float32(0.25)
    s = x * x
    above = x * (np.float32(135135) + s * (np.float32(17325) + s * (np.float32(378) + s)))
    t = above / (np.float32(135135) + s * (np.float32(62370) + s * (np.float32(3150) + s * np.float32(28))))
    t = TWO * t / (ONE + t * t)
    return TWO * t / (ONE + t * t)


@lean_kernel
def _activate(values: np.ndarray, activation: int) -> None:
    if activation == RELU:
        for i in range(len(values)):
            values[i] = ZERO if values[i] < ZERO else values[i]
    elif activation != NO_ACTIVATION:
        scale, shift = (ONE, ZERO) if activation == TANH else (HALF, HALF)
        for i in range(len(values)):
            values[i] = shift + scale * _tanh(scale * values[i])


@lean_kernel
def _through_activation(gradient: np.ndarray, values: np.ndarray, activation: int) -> None:
    if activation == RELU:
        for i in range(len(values)):
            gradient[i] = gradient[i] if values[i] > ZERO else ZERO
    elif activation != NO_ACTIVATION:
        lowest = -ONE if activation == TANH else ZERO
        for i in range(len(values)):
            gradient[i] *= (values[i] - lowest) * (ONE - values[i])


@lean_kernel
def _drop(source: np.ndarray, target: np.ndarray, share: float, key: int) -> None:
    """Which values go depends only on the key and their place, so the way back needs no stored mask."""
    threshold, gain = np.uint32(share * 2.0**32), np.float32(1 / (1 - share))
    for i in range(len(target)):
        bits = np.uint32(np.uint32(key + i) * np.uint32(0x9E3779B1))
        bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(15))) * np.uint32(0x85EBCA6B))
        bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(13))) * np.uint32(0xC2B2AE35))
        target[i] = source[i] * (gain if bits >= threshold else ZERO)


@lean_kernel
def _unfold(image: np.ndarray, pixels: np.ndarray, channels: int, patches: np.ndarray) -> None:
    """Copies out every window, so that a convolution becomes one product of matrices."""
    if channels == 1:
        for place in range(len(pixels)):
            patches[place] = ZERO if pixels[place] == OUTSIDE else image[np.uint64(pixels[place])]
        return
    for place in range(len(pixels)):
        source, target = np.uint64(max(pixels[place], 0) * channels), np.uint64(place * channels)
        inside = ZERO if pixels[place] == OUTSIDE else ONE
        for channel in range(np.uint64(channels)):
            patches[target + channel] = inside * image[source + channel]


@lean_kernel
def _fold(patches: np.ndarray, pixels: np.ndarray, channels: int, image: np.ndarray) -> None:
    for place in range(len(pixels)):
        if pixels[place] != OUTSIDE:
            source, target = np.uint64(place * channels), np.uint64(pixels[place] * channels)
            for channel in range(np.uint64(channels)):
                image[target + channel] += patches[source + channel]


@lean_kernel
def _pool(image: np.ndarray, pixels: np.ndarray, stage: Any, pooled: np.ndarray) -> None:
    for i in range(len(pooled)):
        pooled[i] = -np.inf
    for position in range(stage.positions):
        target = np.uint64(position * stage.channels)
        for place in range(position * stage.window, (position + 1) * stage.window):
            if pixels[place] != OUTSIDE:
                source = np.uint64(pixels[place] * stage.channels)
                for channel in range(np.uint64(stage.channels)):
                    pooled[target + channel] = max(pooled[target + channel], image[source + channel])


@lean_kernel
def _unpool(image: Any, pooled: Any, pixels: np.ndarray, stage: Any, gradient: Any, passed: Any) -> None:
    """The first largest value of each patch takes all of its gradient, which is used up."""
    for position in range(stage.positions):
        target = np.uint64(position * stage.channels)
        for place in range(position * stage.window, (position + 1) * stage.window):
            if pixels[place] != OUTSIDE:
                source = np.uint64(pixels[place] * stage.channels)
                for channel in range(np.uint64(stage.channels)):
                    share = gradient[target + channel] * np.float32(image[source + channel] == pooled[target + channel])
                    passed[source + channel] = share
                    gradient[target + channel] -= share


@kernel
def _forwards(machine: Machine, stage: Any, weights: np.ndarray, rows: int, dropout: float, key: int) -> None:
    taken, given = machine.values[stage.source :], machine.values[stage.target : stage.target + rows * stage.gives]
    own, units, positions = weights[stage.first_weight :], stage.units, stage.positions
    pixels = machine.pixels[stage.first_pixel : stage.first_pixel + positions * stage.window]
    if stage.kind == DROPOUT:
        _drop(taken, given, dropout, key + stage.target)
    elif stage.kind == DENSE:
        layer, inputs = _matrix(own, stage.takes + stage.joined + 1, units), _matrix(taken, rows, stage.takes)
        _affine(inputs, layer[: stage.takes], layer[-1], _matrix(given, rows, units))
        if stage.joined:
            _add_product(given, _matrix(machine.joined, rows, stage.joined), layer[stage.takes : -1])
    else:
        fan_in = stage.window * stage.channels
        for row in range(rows):
            image, result = taken[row * stage.takes :], given[row * stage.gives : (row + 1) * stage.gives]
            if stage.kind == POOLING:
                _pool(image, pixels, stage, result)
            else:
                _unfold(image, pixels, stage.channels, machine.patches)
                layer, inputs = _matrix(own, fan_in + 1, units), _matrix(machine.patches, positions, fan_in)
                _affine(inputs, layer[:-1], layer[-1], _matrix(result, positions, units))
    _activate(given, stage.activation)


@kernel
def _backwards(machine: Machine, stage: Any, weights: np.ndarray, slopes: np.ndarray, rows: int, key: int) -> None:
    """Adds to the slopes of the layer's weights, and passes the gradient to the layer before, if there is one."""
    taken, given = machine.values[stage.source :], machine.values[stage.target : stage.target + rows * stage.gives]
    passed, gradient = (
        machine.gradient[stage.source : stage.source + rows * stage.takes],
        machine.gradient[stage.target :],
    )
    own, slope = weights[stage.first_weight :], slopes[stage.first_weight :]
    units, positions, patches = stage.units, stage.positions, machine.patches
    pixels = machine.pixels[stage.first_pixel : stage.first_pixel + positions * stage.window]
    _through_activation(gradient, given, stage.activation)
    if stage.kind == DROPOUT:
        _drop(gradient, passed, machine.dropout, key + stage.target)
    elif stage.kind == DENSE:
        deltas = _matrix(gradient, rows, units)
        _add_product(slope[(stage.takes + stage.joined) * units :], _matrix(machine.ones, rows, 1).T, deltas)
        _add_product(slope, _matrix(taken, rows, stage.takes).T, deltas)
        if stage.joined:
            _add_product(slope[stage.takes * units :], _matrix(machine.joined, rows, stage.joined).T, deltas)
        if stage.source:
            np.dot(deltas, _matrix(own, stage.takes, units).T, _matrix(passed, rows, stage.takes))
    else:
        fan_in = stage.window * stage.channels
        for row in range(rows):
            image, row_gradient = taken[row * stage.takes :], gradient[row * stage.gives :]
            earlier = passed[row * stage.takes : (row + 1) * stage.takes]
            if stage.kind == POOLING:
                _unpool(image, given[row * stage.gives :], pixels, stage, row_gradient, earlier)
                continue
            _unfold(image, pixels, stage.channels, patches)
            deltas, inputs = _matrix(row_gradient, positions, units), _matrix(patches, positions, fan_in)
            _add_product(slope[fan_in * units :], _matrix(machine.ones, positions, 1).T, deltas)
            _add_product(slope, inputs.T, deltas)
            if stage.source:
                np.dot(deltas, _matrix(own, fan_in, units).T, inputs)
                for i in range(len(earlier)):
                    earlier[i] = ZERO
                _fold(patches, pixels, stage.channels, earlier)


@lean_kernel
def _judge(scores: np.ndarray, answer: float, loss: int, weight: float, gradient: np.ndarray) -> float:
    """One row's loss. `gradient` becomes its slope for each score, times `weight`."""
    if loss != LOG_LOSS:
        miss = float(scores[0]) - answer
        gradient[0] = weight * (2 * miss if loss == SQUARED else (miss > 0) - (miss < 0))
        return miss * miss if loss == SQUARED else abs(miss)
    top, total = scores[0], 0.0
    for i in range(len(scores)):
        top = max(top, scores[i])
    for i in range(len(scores)):
        gradient[i] = math.exp(max(scores[i] - top, np.float32(-20)))
        total += gradient[i]
    for i in range(len(scores)):
        gradient[i] = weight * (gradient[i] / total - (i == answer))
    return math.log(total) + (top - scores[int(answer)])


@kernel
def sweep(
    machine: Machine,
    lesson: Lesson,
    rows: np.ndarray,
    weights: np.ndarray,
    slopes: np.ndarray,
    losses: np.ndarray,
    key: int,
    stop: np.ndarray,
) -> None:
    """Writes each row's weighted loss. Unless `slopes` is empty, it drops out by `key` and adds the mean's slopes."""
    stages = machine.stages
    takes, last = stages[0].takes, stages[len(stages) - 1]
    joined, dropout = lesson.matrix.shape[1] - takes, machine.dropout if len(slopes) else 0.0
    for start in range(0, len(rows), machine.chunk):
        if stop[0]:
            return
        count, chunk_key = min(machine.chunk, len(rows) - start), key + start * len(machine.values)
        for place in range(count):
            row, first, later = lesson.matrix[rows[start + place]], machine.values[place * takes :], machine.joined
            for i in range(takes):
                first[i] = row[i]
            for i in range(joined):
                later[place * joined + i] = row[takes + i]
        for depth in range(len(stages)):
            _forwards(machine, stages[depth], weights, count, dropout, chunk_key)
        for place in range(count):
            index, at = rows[start + place], last.target + place * last.gives
            weight, scores = lesson.row_weights[index], machine.values[at : at + last.gives]
            loss = _judge(scores, lesson.answers[index], lesson.loss, weight / len(rows), machine.gradient[at:])
            losses[start + place] = weight * loss
        for depth in range(len(stages) - 1 if len(slopes) else -1, -1, -1):
            _backwards(machine, stages[depth], weights, slopes, count, chunk_key)


@lean_kernel
def _unless_negligible(value: Any) -> Any:
    return ZERO if abs(value) < NEGLIGIBLE else value


@lean_kernel
def take_step(descent: Optimiser, step: int) -> None:
    """Step number `step`, from 1. It uses up the slopes."""
    weights, averaged, slopes, velocities, squares, decays = descent[:6]
    momentum, shrink = np.float32(descent.momentum), np.float32(min(descent.rate * descent.decay, 1.0))
    rate = np.float32(descent.rate)
    if descent.adam:
        rate = np.float32(rate * math.sqrt(1 - SQUARES_KEPT ** float(step)) / (1 - descent.momentum ** float(step)))
        kept, fresh = np.float32(SQUARES_KEPT), np.float32(1 - SQUARES_KEPT)
        for i in range(len(slopes)):
            slope = _unless_negligible(slopes[i])
            velocities[i] = _unless_negligible(momentum * velocities[i] + (ONE - momentum) * slope)
            squares[i] = kept * squares[i] + fresh * (slope * slope + NEGLIGIBLE * NEGLIGIBLE)
            slopes[i] = velocities[i] / (np.sqrt(squares[i]) + ADAM_FLOOR)
    else:
        for i in range(len(slopes)):
            velocities[i] = slopes[i] = _unless_negligible(momentum * velocities[i] + slopes[i])
    pull = np.float32(10 / (step + 9))  # so that the average spans about the last tenth of all the steps
    for i in range(len(slopes)):
        weights[i] = _unless_negligible(weights[i] * (ONE - shrink * decays[i]) - rate * slopes[i])
        averaged[i] = _unless_negligible(averaged[i] + pull * (weights[i] - averaged[i]))
        slopes[i] = ZERO


@kernel
def descend(
    machine: Machine,
    lesson: Lesson,
    rows: np.ndarray,
    descent: Optimiser,
    batch_size: int,
    steps_taken: int,
    losses: np.ndarray,
    keys: np.ndarray,
    stop: np.ndarray,
) -> None:
    """A step for each batch of `rows`, which has its own entry of `keys`."""
    for batch in range(len(keys)):
        start = batch * batch_size
        some = rows[start : start + batch_size]
        sweep(machine, lesson, some, descent.weights, descent.slopes, losses[start:], keys[batch], stop)
        if stop[0]:
            return
        take_step(descent, steps_taken + batch + 1)
