"""From probabilities to a class."""

import numpy as np

EVEN = 0.5
# Of two classes, the positive one's code, and the probability from which it is given.
Cut = tuple[int, float]


def decide(chances: np.ndarray, cut: Cut | None = None) -> np.ndarray:
    """Codes of classes, from the last axis. A threshold of a half is the same as none, even in a tie."""
    if cut is None or cut[1] == EVEN:
        return chances.argmax(axis=-1)
    positive, threshold = cut
    return np.where(chances[..., positive] >= threshold, positive, 1 - positive)
