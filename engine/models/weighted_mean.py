"""Several fitted shapes that answer together."""

from dataclasses import dataclass

import numpy as np

from engine.models.shape import Shape
from engine.soundness import require, require_shares
from engine.work import Work, blocks

MEMBERS_AT_ONCE = 8


@dataclass(frozen=True, eq=False)
class WeightedMean(Shape, stored_as="weighted_mean"):
    """Every member takes the same prepared columns and gives the same outputs. `weights` add up to 1."""

    members: tuple[Shape, ...]
    weights: np.ndarray

    @property
    def holds_training_rows(self) -> bool:
        return any(member.holds_training_rows for member in self.members)

    @property
    def seconds_per_row(self) -> float:
        return sum(member.seconds_per_row for member in self.members)

    def predict(self, matrix: np.ndarray, work: Work) -> np.ndarray:
        total = np.zeros(())
        for batch in blocks(len(self.members), MEMBERS_AT_ONCE):
            work.report(batch.start / len(self.members))
            outputs = work.quiet().map(lambda member: member.predict(matrix, work.quiet()), self.members[batch])
            for weight, output in zip(self.weights[batch], outputs, strict=True):
                total = total + weight * output
        return total

    def verify(self, width: int, outputs: int) -> None:
        require_shares(self.weights, len(self.members))
        for member in self.members:
            require(not isinstance(member, WeightedMean))
            member.verify(width, outputs)
