"""From raw scores to outputs, as `apply_link` does it."""

import numpy as np

from engine.files.onnx.graph import Value


def apply_link(link: str, scores: Value) -> Value:
    if link == "sigmoid":
        # The softmax of a score beside zero, which unlike Sigmoid keeps its digits far out in the tails.
        scores = scores.op("Pad", np.array([0, 1, 0, 0]))
    return scores if link == "identity" else scores.op("Softmax")
