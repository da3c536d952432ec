"""Networks: a cell for each unit, and for each filter at each pixel."""

from collections.abc import Sequence

import numpy as np

from engine.export.spreadsheet.book import Book, apply_link, literal
from engine.predictors.network import Network, NetworkLayer, margins

ACTIVATIONS = {"relu": "MAX(0,{})", "tanh": "TANH({})", "sigmoid": "(1+TANH(({})/2))/2"}


def network(book: Book, predictor: Network, cells: Sequence[str]) -> list[str]:
    book.expect(stored=sum(layer.weights.size for layer in predictor.layers))
    activated = ACTIVATIONS[predictor.activation].format
    values = list(cells)
    if predictor.image_columns.size:
        image = np.array(book.together([values[column] for column in predictor.image_columns.flat]), object)
        image = image.reshape(predictor.image_columns.shape)
        for depth, layer in enumerate(predictor.layers[: predictor.image_layers], 1):
            pooling = layer.kind == "pooling"
            formulas = _pooled(layer, image) if pooling else _filtered(book, layer, image)
            added = book.add_all(
                f"Layer {depth}, response", formulas.flat if pooling else map(activated, formulas.flat)
            )
            image = np.array(added, object).reshape(formulas.shape)
        others = np.setdiff1d(np.arange(len(values)), predictor.image_columns)
        values = book.together([*image.flat, *(values[column] for column in others)])
    *hidden, last = predictor.layers[predictor.image_layers :]
    for depth, layer in enumerate(hidden, predictor.image_layers + 1):
        values = book.add_all(f"Layer {depth}, unit", map(activated, _sums(book, f"Layer {depth}", layer, values)))
    return apply_link(book, predictor.link, _sums(book, "Last layer", last, values))


def _sums(book: Book, title: str, layer: NetworkLayer, values: Sequence[str]) -> list[str]:
    units = enumerate(zip(layer.weights.T, layer.biases, strict=True), 1)
    return [book.weighted_sum(f"{title}, unit {unit}", values, weights, bias) for unit, (weights, bias) in units]


def _pooled(layer: NetworkLayer, image: np.ndarray) -> np.ndarray:
    down, across = layer.window
    formulas = image[::down, ::across].copy()
    for y, x, channel in np.ndindex(formulas.shape):
        patch = image[y * down : (y + 1) * down, x * across : (x + 1) * across, channel]
        # A function takes at most 255 arguments.
        formulas[y, x, channel] = f"MAX({','.join(f'''MAX({','.join(line)})''' for line in patch)})"
    return formulas


def _filtered(book: Book, layer: NetworkLayer, image: np.ndarray) -> np.ndarray:
    """Each line of a filter's window covers cells that are side by side, as are its weights."""
    (height, width, channels), (down, across) = image.shape, layer.window
    book.expect(height * width * len(layer.biases))
    (top, _), (left, _) = map(margins, layer.window)
    first_row = len(book.weight_rows) + 1
    for weights in layer.weights.T:
        book.weights("Filter", weights)
    formulas = np.empty((height, width, len(layer.biases)), object)
    for y, x, own in np.ndindex(formulas.shape):
        start, end = max(x - left, 0), min(x - left + across, width)
        terms = [literal(layer.biases[own])]
        for line in range(max(y - top, 0), min(y - top + down, height)):
            skipped = ((line - y + top) * across + start - x + left) * channels
            weights = book.stretch(first_row + own, skipped, skipped + (end - start) * channels)
            terms.append(f"SUMPRODUCT({image[line, start, 0]}:{image[line, end - 1, -1]},{weights})")
        formulas[y, x, own] = "+".join(terms)
    return formulas
