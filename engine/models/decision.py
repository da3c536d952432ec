"""From probabilities to a class."""

import numpy as np

EVEN = 0.5
# Of two classes, the positive one's code, and the probability from which it is given.
Cut = tuple[int, float]


def moved(cut: Cut | None) -> Cut | None:
    """A threshold of a half is the same as none, even in a tie."""
    return None if cut is None or cut[1] == EVEN else cut


def decide(chances: np.ndarray, cut: Cut | None = None) -> np.ndarray:
    """Codes of classes, from the last axis."""
    if (cut := moved(cut)) is None:
        return chances.argmax(axis=-1)
    positive, threshold = cut
    return np.where(chances[..., positive] >= threshold, positive, 1 - positive)
