"""The size of every layer, worked out from the settings before any weight exists."""

import math
from dataclasses import dataclass

from engine.core.errors import InputError
from engine.core.layer_lists import DENSE, POOLING, read_layers
from engine.predictors.network import MOST_CELLS_PER_ROW, Kind

# Height, width and channels. A signal has a height of 1; a dense layer's values are all channels.
Extent = tuple[int, int, int]

NO_IMAGE: Extent = (0, 0, 0)
MOST_WEIGHTS = 20_000_000


@dataclass(frozen=True)
class PlannedLayer:
    """`joined` counts the columns that skip the convolutions and enter here. `cut` says that the window shrank."""

    kind: Kind
    takes: Extent
    gives: Extent
    window: tuple[int, ...] = ()
    joined: int = 0
    cut: bool = False

    @property
    def fan_in(self) -> int:
        """How many values each unit or filter weighs."""
        if self.kind == "dense":
            return math.prod(self.takes) + self.joined
        return math.prod(self.window) * self.takes[2] * (self.kind == "convolution")

    @property
    def units(self) -> int:
        return 0 if self.kind == "pooling" else self.gives[2]

    @property
    def weights(self) -> int:
        """Biases included."""
        return (self.fan_in + 1) * self.units

    @property
    def positions(self) -> int:
        return self.gives[0] * self.gives[1]


Plan = tuple[PlannedLayer, ...]


def plan_layers(layers: object, image: Extent, columns: int, outputs: int) -> Plan:
    """The listed layers, then the output layer. Of the prepared `columns`, those not in the image join later."""
    extent, joined = ((1, 1, columns), 0) if image == NO_IMAGE else (image, columns - math.prod(image))
    plan = []
    for kind, numbers in [*read_layers(layers), (DENSE, (outputs,))]:
        height, width, channels = extent
        if kind is DENSE:
            layer, joined = PlannedLayer("dense", extent, (1, 1, numbers[0]), joined=joined), 0
        else:
            size = numbers[-1]
            window, cut = (min(size, height), min(size, width)), size > max(height, width)
            if kind is POOLING:
                pooled = math.ceil(height / size), math.ceil(width / size), channels
                layer = PlannedLayer("pooling", extent, pooled, window, cut=cut)
            else:
                layer = PlannedLayer("convolution", extent, (height, width, numbers[0]), window, cut=cut)
        plan.append(layer)
        extent = layer.gives
    return tuple(plan)


def count_weights(plan: Plan) -> int:
    return sum(layer.weights for layer in plan)


def count_values(plan: Plan) -> int:
    """How many numbers one row gives rise to, the copies that a convolution makes included."""
    return sum(layer.positions * (layer.fan_in + layer.gives[2]) for layer in plan)


def seconds_per_row(plan: Plan) -> float:
    """To pass one row forwards and back."""
    return 1.2e-10 * sum(layer.positions * layer.weights for layer in plan) + 2e-9 * count_values(plan)


def check_size(plan: Plan) -> None:
    pooling = "add pooling or " if plan[0].takes[:2] != (1, 1) else ""
    if (weights := count_weights(plan)) > MOST_WEIGHTS:
        raise InputError(
            f"These layers have {weights:,} weights, and the most is {MOST_WEIGHTS:,}; {pooling}use fewer units."
        )
    if count_values(plan) > MOST_CELLS_PER_ROW:
        raise InputError(f"These layers need too much memory for each row; {pooling}use fewer or smaller filters.")
