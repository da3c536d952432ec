"""The loss against the progress of training, drawn alike while it runs and afterwards."""

import numpy as np

from engine.charts import Axis, Chart, Layer, Line, Points

LOSS_NAMES = {"log": "Log loss", "squared": "Mean squared error", "absolute": "Mean absolute error"}
WIDE_RANGE = 30
FEW_POINTS = 30


def loss_chart(training: np.ndarray, validation: np.ndarray, loss: str, caption: str, chosen: int = 0) -> Chart:
    """`validation` may be empty. `chosen` counts from 1, and is marked unless it is 0."""
    steps, dots = np.arange(1.0, len(training) + 1), len(training) <= FEW_POINTS
    layers: list[Layer] = [Line(steps, training, "Training rows", 0, dots=dots)]
    both = np.append(training, validation)
    if len(validation):
        layers.append(Line(steps, validation, "Validation rows", 1, dots=dots))
    if chosen:
        at = steps[chosen - 1 : chosen]
        layers.append(Points(at, validation[chosen - 1 : chosen], f"Chosen: epoch {chosen:,}", "ink", rings=True))
    log = bool(0 < WIDE_RANGE * both.min() < both.max())
    y = Axis(loss + (" (log scale)" if log else ""), log=log)
    return Chart("Loss during training", Axis("Epoch", "whole"), y, tuple(layers), caption)
