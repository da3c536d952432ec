"""Clusters as their centres: a row belongs to the nearest."""

from dataclasses import dataclass

import numpy as np

from engine.models.shape import Shape
from engine.soundness import require_array
from engine.work import Work


@dataclass(frozen=True, eq=False)
class Centres(Shape, stored_as="centres"):
    centres: np.ndarray

    def predict(self, matrix: np.ndarray, work: Work) -> np.ndarray:
        # Measured from the middle, so that large offsets such as dates do not round the differences away.
        middle = self.centres.mean(axis=0)
        around = self.centres - middle
        nearness = matrix @ around.T - (middle @ around.T + (around**2).sum(axis=1) / 2)
        return np.eye(len(around))[nearness.argmax(axis=1)]

    def verify(self, width: int, outputs: int) -> None:
        require_array(self.centres, np.float64, outputs, width)
