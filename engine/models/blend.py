"""Several methods that answer together, each with the preparation that it needs."""

from dataclasses import dataclass

import numpy as np

from engine.models.blockwise import predict_in_blocks
from engine.models.shape import Shape
from engine.prepare.preparation import Preparation
from engine.soundness import require, require_shares
from engine.work import Work


@dataclass(frozen=True, eq=False)
class Member:
    preparation: Preparation
    shape: Shape


@dataclass(frozen=True, eq=False)
class Blend(Shape, stored_as="blend"):
    """It takes the raw matrix, and gives the mean of its members' outputs under `weights`, which add up to 1."""

    members: tuple[Member, ...]
    weights: np.ndarray

    @property
    def holds_training_rows(self) -> bool:
        return any(member.shape.holds_training_rows for member in self.members)

    @property
    def seconds_per_row(self) -> float:
        return sum(member.shape.seconds_per_row for member in self.members)

    def predict(self, matrix: np.ndarray, work: Work) -> np.ndarray:
        total, count = np.zeros(()), len(self.members)
        for place, (member, weight) in enumerate(zip(self.members, self.weights, strict=True)):
            part = work.part(place / count, (place + 1) / count)
            total = total + weight * predict_in_blocks(member.preparation, member.shape, matrix, part)
        return total

    def verify(self, width: int, outputs: int) -> None:
        """The members' preparations are checked with the model's own, against its inputs."""
        require_shares(self.weights, len(self.members))
        for member in self.members:
            require(not isinstance(member.shape, Blend) and member.preparation.coding != "raw")
            member.shape.verify(member.preparation.width, outputs)
