"""What every fitted shape offers. A shape is a frozen record of plain arrays, shared by related algorithms."""

from typing import ClassVar

import numpy as np

from engine.work import Work


class Shape:
    """Subclasses are dataclasses, stored field by field under the name that they give as `stored_as`."""

    stored: ClassVar[dict[str, type["Shape"]]] = {}
    stored_as: ClassVar[str]

    def __init_subclass__(cls, stored_as: str) -> None:
        cls.stored_as = stored_as
        Shape.stored[stored_as] = cls

    @property
    def holds_training_rows(self) -> bool:
        return False

    @property
    def seconds_per_row(self) -> float:
        """Roughly what a prediction costs, where that can be enough to matter to a picture."""
        return 0.0

    def predict(self, matrix: np.ndarray, work: Work) -> np.ndarray:
        """For each prepared row, the probability of each class, or a single column of numbers."""
        raise NotImplementedError

    def verify(self, width: int, outputs: int) -> None:
        """Raise `Unsound` unless `predict` is safe on `width` columns. Kernels check no bounds themselves."""
        raise NotImplementedError
