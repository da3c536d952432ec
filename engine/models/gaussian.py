"""One normal distribution for each class."""

from dataclasses import dataclass

import numpy as np

from engine.models.links import apply_link
from engine.models.shape import Shape
from engine.soundness import require_array
from engine.work import Work


@dataclass(frozen=True, eq=False)
class Gaussians(Shape, stored_as="gaussians"):
    """`(x - means[k]) @ whiteners[k]` has unit covariance; `offsets[k]` is log prior less half the log determinant."""

    means: np.ndarray
    whiteners: np.ndarray
    offsets: np.ndarray

    @property
    def seconds_per_row(self) -> float:
        return 3e-9 * self.means.size + 6e-11 * self.whiteners.size

    def predict(self, matrix: np.ndarray, work: Work) -> np.ndarray:
        scores = np.empty((len(matrix), len(self.means)))
        for place, (mean, whitener) in enumerate(zip(self.means, self.whiteners, strict=True)):
            work.check()
            whitened = (matrix - mean) @ whitener
            scores[:, place] = self.offsets[place] - np.einsum("ij,ij->i", whitened, whitened) / 2
        return apply_link("softmax", scores)

    def verify(self, width: int, outputs: int) -> None:
        require_array(self.means, np.float64, outputs, width)
        require_array(self.whiteners, np.float64, outputs, width, width)
        require_array(self.offsets, np.float64, outputs)
