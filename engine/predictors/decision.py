"""From probabilities to a class."""

from dataclasses import dataclass

import numpy as np

EVEN = 0.5


@dataclass(frozen=True)
class BaseRates:
    """Of more than two classes that count equally, the one is given whose probability most exceeds its usual share."""

    shares: tuple[float, ...]


# Or, of two classes, the positive one's code and the probability from which it is given.
Cut = tuple[int, float] | BaseRates


def moved(cut: Cut | None) -> tuple[int, float] | None:
    """The threshold, if there is one. That of a half is the same as none, even in a tie."""
    return cut if isinstance(cut, tuple) and cut[1] != EVEN else None


def decide(chances: np.ndarray, cut: Cut | None = None) -> np.ndarray:
    """Codes of classes, from the last axis."""
    if isinstance(cut, BaseRates):  # a test file's further classes have no probability
        return (chances[..., : len(cut.shares)] / cut.shares).argmax(axis=-1)
    if (cut := moved(cut)) is None:
        return chances.argmax(axis=-1)
    positive, threshold = cut
    return np.where(chances[..., positive] >= threshold, positive, 1 - positive)
