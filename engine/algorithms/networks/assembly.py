"""From a plan to the flat arrays that the kernels work on, and from their weights back to layers."""

import math
from collections.abc import Iterator

import numpy as np

from engine.algorithms.networks import propagation
from engine.algorithms.networks.plan import Plan, PlannedLayer, count_values, count_weights, seconds_per_row
from engine.algorithms.networks.propagation import OUTSIDE, STAGE, Machine
from engine.predictors.network import NetworkLayer, margins

KINDS = {"dense": propagation.DENSE, "convolution": propagation.CONVOLUTION, "pooling": propagation.POOLING}
ACTIVATIONS = {"relu": propagation.RELU, "tanh": propagation.TANH, "sigmoid": propagation.SIGMOID}
# A batch is worked through in chunks that stay in the processor's cache, and are soon over when Stop is pressed.
MOST_ROWS_PER_CHUNK = 256
VALUES_PER_CHUNK = 500_000
SECONDS_PER_CHUNK = 0.02


def assemble(plan: Plan, activation: str, dropout: float) -> Machine:
    """Dropout comes before each dense layer that follows another layer."""
    limits = MOST_ROWS_PER_CHUNK, VALUES_PER_CHUNK / count_values(plan), SECONDS_PER_CHUNK / seconds_per_row(plan)
    chunk = max(int(min(limits)), 1)
    records: list[dict[str, int]] = []
    pixels, first_weight = [np.empty(0, np.int64)], 0
    for place, layer in enumerate(plan):
        takes = math.prod(layer.takes)
        if dropout and place and layer.kind == "dense":
            records.append({"kind": propagation.DROPOUT, "takes": takes, "gives": takes})
        activated = layer.units and place < len(plan) - 1
        records.append(
            {
                "kind": KINDS[layer.kind],
                "activation": ACTIVATIONS[activation] if activated else propagation.NO_ACTIVATION,
                "takes": takes,
                "gives": math.prod(layer.gives),
                "joined": layer.joined,
                "units": layer.units,
                "channels": layer.takes[2],
                "positions": layer.positions,
                "window": math.prod(layer.window) if layer.window else 0,
                "first_weight": first_weight,
                "first_pixel": sum(map(len, pixels)),
            }
        )
        first_weight += layer.weights
        if layer.window:
            pixels.append(_window_pixels(layer))
    stages = np.array([tuple(record.get(name, 0) for name in STAGE.names or ()) for record in records], STAGE)
    ends = chunk * np.cumsum([stages["takes"][0], *stages["gives"]])
    stages["source"], stages["target"] = [0, *ends[:-2]], ends[:-1]
    return Machine(
        stages,
        np.concatenate(pixels),
        chunk,
        float(dropout),
        values=np.zeros(ends[-1], np.float32),
        gradient=np.zeros(ends[-1], np.float32),
        joined=np.zeros(chunk * stages["joined"].max(), np.float32),
        patches=np.zeros(max(layer.positions * layer.fan_in for layer in plan), np.float32),
        ones=np.ones(max(chunk, stages["positions"].max()), np.float32),
    )


def _window_pixels(layer: PlannedLayer) -> np.ndarray:
    def along(axis: int) -> np.ndarray:
        window, places = layer.window[axis], np.arange(layer.gives[axis])
        starts = places * window if layer.kind == "pooling" else places - margins(window)[0]
        return starts[:, None] + np.arange(window)

    y, x = along(0)[:, None, :, None], along(1)[None, :, None, :]
    height, width, _ = layer.takes
    return np.where((y >= 0) & (y < height) & (x >= 0) & (x < width), y * width + x, OUTSIDE).astype(np.int64).ravel()


def parts(plan: Plan, flat: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Views of each layer's matrix and biases."""
    start = 0
    for layer in plan:
        own = flat[start : start + layer.weights].reshape(layer.fan_in + 1, layer.units)
        yield own[:-1], own[-1]
        start += layer.weights


def first_weights(plan: Plan, activation: str, random: np.random.Generator) -> np.ndarray:
    """Glorot's even spread, which keeps signals at about one size from layer to layer."""
    flat = np.zeros(count_weights(plan), np.float32)
    for layer, (matrix, _) in zip(plan, parts(plan, flat), strict=True):
        if layer.units:
            gain = 4 if activation == "sigmoid" and layer is not plan[-1] else 1
            reach = gain * math.sqrt(6 / (layer.fan_in + layer.units * math.prod(layer.window)))
            matrix[:] = (2 * random.random(matrix.shape, np.float32) - 1) * reach
    return flat


def fitted_layers(plan: Plan, flat: np.ndarray) -> tuple[NetworkLayer, ...]:
    return tuple(
        NetworkLayer(layer.kind, layer.window, matrix.astype(float), biases.astype(float))
        for layer, (matrix, biases) in zip(plan, parts(plan, flat), strict=True)
    )
