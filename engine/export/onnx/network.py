"""Networks. onnxruntime has no convolution in double precision, so a filter is a product with shifted images."""

import numpy as np

from engine.export.onnx.graph import Value, apply_link
from engine.predictors.network import Network, NetworkLayer, margins

ACTIVATIONS = {"relu": "Relu", "tanh": "Tanh", "sigmoid": "Sigmoid"}


def network(shape: Network, matrix: Value, width: int) -> Value:
    *hidden, last = shape.layers[shape.image_layers :]

    def scores(values: Value) -> Value:
        if shape.image_columns.size:
            others = np.setdiff1d(np.arange(width), shape.image_columns)
            values = values.graph.join([_responses(shape, values), values.pick(others)])
        for layer in hidden:
            values = values.times(layer.weights, layer.biases).op(ACTIVATIONS[shape.activation])
        return values.times(last.weights, last.biases)

    return apply_link(shape.link, matrix.in_blocks(shape.effort(width)[0], len(last.biases), scores))


def _responses(shape: Network, rows: Value) -> Value:
    """Flattened."""
    images, (height, width, channels) = rows.pick(shape.image_columns), shape.image_columns.shape
    for layer in shape.layers[: shape.image_layers]:
        down, across = layer.window
        if layer.kind == "pooling":
            whole = images.op("Pad", [0, 0, 0, 0, 0, -height % down, -width % across, 0], mode="edge")
            height, width = -(-height // down), -(-width // across)
            images = whole.shaped(height, down, width, across, channels).op("ReduceMax", [2, 4], keepdims=0)
        else:
            images, channels = _filtered(layer, images, height, width), len(layer.biases)
            images = images.op(ACTIVATIONS[shape.activation])
    return images.op("Flatten")


def _filtered(layer: NetworkLayer, images: Value, height: int, width: int) -> Value:
    (top, bottom), (left, right) = map(margins, layer.window)
    padded = images.op("Pad", [0, top, left, 0, 0, bottom, right, 0])
    shifted = [padded.op("Slice", [y, x], [y + height, x + width], [1, 2]) for y, x in np.ndindex(*layer.window)]
    sums = images.graph.join(shifted, 3).op("Flatten", axis=3).times(layer.weights, layer.biases)
    return sums.op("Reshape", [-1, height, width, len(layer.biases)])
