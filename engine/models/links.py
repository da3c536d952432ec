"""From a model's raw scores to its outputs."""

import numpy as np
from scipy.special import expit, softmax

from engine.soundness import require


def apply_link(link: str, scores: np.ndarray) -> np.ndarray:
    """'sigmoid' turns one score, in favour of the second class, into two probabilities."""
    if link == "sigmoid":
        return expit(np.hstack([-scores, scores]))
    return softmax(scores, axis=1) if link == "softmax" else scores


def score_count(link: str, outputs: int) -> int:
    """How many raw scores make this many outputs."""
    require(link in ("identity", "softmax") or (link == "sigmoid" and outputs == 2))
    return 1 if link == "sigmoid" else outputs
