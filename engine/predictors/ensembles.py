"""Several predictors that answer together: on one matrix, or each with a preprocessor of its own."""

from dataclasses import dataclass

import numpy as np

from engine.core.integrity import require, require_shares
from engine.core.work import Work, blocks
from engine.predictors.adjustments import Adjusted, parted
from engine.predictors.predictor import Predictor, predict_in_blocks
from engine.preprocessing.preprocessor import Preprocessor

MEMBERS_AT_ONCE = 8


@dataclass(frozen=True, eq=False)
class WeightedMean(Predictor):
    """Every member takes the same prepared columns and gives the same outputs. `weights` add up to 1."""

    members: tuple[Predictor, ...]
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
            require(not isinstance(member, WeightedMean | Adjusted))
            member.verify(width, outputs)


@dataclass(frozen=True, eq=False)
class Member:
    preprocessor: Preprocessor
    predictor: Predictor


@dataclass(frozen=True, eq=False)
class Blend(Predictor):
    """It takes the raw matrix, and gives the mean of its members' outputs under `weights`, which add up to 1."""

    members: tuple[Member, ...]
    weights: np.ndarray

    @property
    def holds_training_rows(self) -> bool:
        return any(member.predictor.holds_training_rows for member in self.members)

    @property
    def seconds_per_row(self) -> float:
        return sum(member.predictor.seconds_per_row for member in self.members)

    def predict(self, matrix: np.ndarray, work: Work) -> np.ndarray:
        total, count = np.zeros(()), len(self.members)
        for place, (member, weight) in enumerate(zip(self.members, self.weights, strict=True)):
            part = work.part(place / count, (place + 1) / count)
            total = total + weight * predict_in_blocks(member.preprocessor, member.predictor, matrix, part)
        return total

    def verify(self, width: int, outputs: int) -> None:
        """The members' preprocessors are checked with the model's own, against its inputs."""
        require_shares(self.weights, len(self.members))
        for member in self.members:
            require(not isinstance(parted(member.predictor)[0], Blend) and member.preprocessor.coding != "raw")
            member.predictor.verify(member.preprocessor.width, outputs)
