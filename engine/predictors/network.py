"""Layers of weights, one after another. Whatever precision trained them, they predict in float64."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import expit

from engine.core.integrity import require, require_array, require_within
from engine.core.work import Work, blocks
from engine.predictors.predictor import Predictor, apply_link, score_count

Kind = Literal["convolution", "pooling", "dense"]

ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "relu": lambda sums: np.maximum(sums, 0, out=sums),
    "tanh": lambda sums: np.tanh(sums, out=sums),
    "sigmoid": lambda sums: expit(sums, out=sums),
}
MOST_CELLS_PER_ROW = 50_000_000
CELLS_PER_BLOCK = 250_000
PRODUCTS_PER_BLOCK = 200_000_000


def margins(window: int) -> tuple[int, int]:
    """The zeros before and after an image that let a filter of this size keep the image's own."""
    return (window - 1) // 2, window // 2


@dataclass(frozen=True, eq=False)
class NetworkLayer:
    """`window` is the height and width of a filter or a pooled patch, and is empty in a dense layer.

    `weights` has a column for each unit or filter. A filter's rows run through its window row by row, with the
    channels of each pixel together. Pooling has no weights; its last patch may be cut short by the edge.
    """

    kind: Kind
    window: tuple[int, ...]
    weights: np.ndarray
    biases: np.ndarray

    def apply(self, values: np.ndarray) -> np.ndarray:
        """Before any activation. Images are indexed by table row, then height, width and channel."""
        if self.kind == "pooling":
            return self._pooled(values)
        predictor = values.shape[:-1]
        if self.kind == "convolution":
            padded = np.pad(values, ((0, 0), *map(margins, self.window), (0, 0)))
            values = np.moveaxis(sliding_window_view(padded, self.window, (1, 2)), 3, -1)
        sums = values.reshape(-1, len(self.weights)) @ self.weights
        sums += self.biases
        return sums.reshape(*predictor, len(self.biases))

    def _pooled(self, images: np.ndarray) -> np.ndarray:
        down, across = self.window
        largest = images[:, ::down, ::across].copy()
        for y, x in np.ndindex(down, across):
            rivals = images[:, y::down, x::across]
            held = largest[:, : rivals.shape[1], : rivals.shape[2]]
            np.maximum(held, rivals, out=held)
        return largest


@dataclass(frozen=True, eq=False)
class Network(Predictor):
    """`image_columns[y, x, channel]` is the prepared column behind each pixel. It is empty if there is no image.

    Convolution and pooling come first. The first dense layer takes their result, flattened, and then the columns
    that are not pixels. `activation` follows every convolution and every dense layer but the last.
    """

    image_columns: np.ndarray
    layers: tuple[NetworkLayer, ...]
    activation: str
    link: str

    @property
    def image_layers(self) -> int:
        return sum(layer.kind != "dense" for layer in self.layers)

    @property
    def seconds_per_row(self) -> float:
        height, width, _ = self.image_columns.shape
        seconds = 0.0
        for layer in self.layers:
            if layer.kind == "pooling":
                height, width = -(-height // layer.window[0]), -(-width // layer.window[1])
            else:
                positions = height * width if layer.kind == "convolution" else 1
                seconds += positions * (6e-11 * layer.weights.size + 3e-9 * sum(layer.weights.shape))
        return seconds

    def responses(self, matrix: np.ndarray, depth: int) -> np.ndarray:
        """What the first `depth` layers, none of them dense, make of each row's image."""
        images = matrix[:, self.image_columns]
        for layer in self.layers[:depth]:
            images = layer.apply(images)
            if layer.kind == "convolution":
                images = ACTIVATIONS[self.activation](images)
        return images

    def predict(self, matrix: np.ndarray, work: Work) -> np.ndarray:
        others = np.setdiff1d(np.arange(matrix.shape[1]), self.image_columns)
        *hidden, last = self.layers[self.image_layers :]
        scores = np.empty((len(matrix), len(last.biases)))
        cells, products = self.effort(matrix.shape[1])
        for rows in blocks(len(matrix), min(CELLS_PER_BLOCK // cells, PRODUCTS_PER_BLOCK // products)):
            work.report(rows.start / len(matrix))
            values = matrix[rows]
            if self.image_columns.size:
                images = self.responses(values, self.image_layers)
                values = np.hstack([images.reshape(len(values), -1), values[:, others]])
            for layer in hidden:
                values = ACTIVATIONS[self.activation](layer.apply(values))
            scores[rows] = last.apply(values)
        return apply_link(self.link, scores)

    def verify(self, width: int, outputs: int) -> None:
        require_array(self.image_columns, np.int64, None, None, None)
        require_within(self.image_columns, 0, width)
        require(len(np.unique(self.image_columns)) == self.image_columns.size)
        require(self.activation in ACTIVATIONS and self.image_layers < len(self.layers))
        require(self.effort(width)[0] <= MOST_CELLS_PER_ROW)
        require(len(self.layers[-1].biases) == score_count(self.link, outputs))

    def effort(self, columns: int) -> tuple[int, int]:
        """A row's largest array and its multiplications. Raises `IntegrityError` unless the layers fit together."""
        height, width, channels = self.image_columns.shape
        others, cells, products = columns - self.image_columns.size, columns, 0
        for place, layer in enumerate(self.layers):
            require_array(layer.biases, np.float64, None)
            if place >= self.image_layers:
                require(layer.kind == "dense" and not layer.window)
                taken, height, width, others = height * width * channels + others, 1, 1, 0
            else:
                require(len(layer.window) == 2 and channels)
                down, across = layer.window
                require(0 < down <= height and 0 < across <= width)
                if layer.kind == "pooling":
                    height, width = -(-height // down), -(-width // across)
                    continue
                require(layer.kind == "convolution")
                taken = down * across * channels
            channels = len(layer.biases)
            require_array(layer.weights, np.float64, taken, channels)
            require(taken and channels)
            cells = max(cells, height * width * max(taken, channels))
            products += height * width * layer.weights.size
        return cells, products
