"""What is done to a predictor's outputs: calibrating probabilities, or returning to the target's own units."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.core import wording
from engine.core.integrity import require, require_array
from engine.core.work import Work
from engine.predictors.predictor import Predictor

# Past any ceiling, and short of overflow.
HIGHEST_LOG, HIGHEST_ROOT = 690.0, 1e150


class Adjustment:
    def apply(self, outputs: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def verify(self, outputs: int) -> None:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Calibration(Adjustment):
    """A softmax of how far each class is behind the likeliest, which therefore stays the likeliest.

    The gap is the log of the ratio of the two probabilities, each with `smoothing` added. A `bend` shortens long gaps,
    and each class's is multiplied by its entry of `slopes`. Lastly the share `floor` is spread over all the classes.
    """

    slopes: np.ndarray
    smoothing: float
    bend: float
    floor: float

    @property
    def reshapes(self) -> bool:
        """Whether it does more than keep the probabilities from 0 and 1."""
        return self.bend > 0

    def apply(self, outputs: np.ndarray) -> np.ndarray:
        logs = np.log(np.add(outputs.T, self.smoothing, order="C"))  # a row for each class is quicker to reduce
        gaps = logs.max(axis=0) - logs
        odds = np.exp(-self.slopes[:, None] * (np.log1p(self.bend * gaps) / self.bend if self.bend else gaps))
        return np.ascontiguousarray((odds / odds.sum(axis=0) * (1 - self.floor) + self.floor / len(odds)).T)

    def verify(self, outputs: int) -> None:
        require_array(self.slopes, np.float64, outputs)
        require(outputs > 1 and (self.slopes > 0).all())
        require(self.smoothing > 0 and self.bend >= 0 and 0 < self.floor < 1)


@dataclass(frozen=True, eq=False)
class TargetScale(Adjustment):
    """The predictor gives log(target + `shift`), or the target's square root.

    Undoing that alone would fall short of the mean, so a `correction` multiplies the exponential or is added to the
    square. The result is kept between 0 and `ceiling`.
    """

    kind: Literal["log", "root"]
    shift: float
    correction: float
    ceiling: float

    @property
    def corrected(self) -> bool:
        return self.correction != (self.kind == "log")

    def forward(self, values: np.ndarray) -> np.ndarray:
        return np.log(values + self.shift) if self.kind == "log" else np.sqrt(values)

    def apply(self, outputs: np.ndarray) -> np.ndarray:
        if self.kind == "log":
            return np.clip(np.exp(np.minimum(outputs, HIGHEST_LOG)) * self.correction - self.shift, 0, self.ceiling)
        return np.clip(np.clip(outputs, 0, HIGHEST_ROOT) ** 2 + self.correction, 0, self.ceiling)

    def undo(self, predicted: np.ndarray) -> np.ndarray:
        """What `apply` was given, where no limit was reached."""
        if self.kind == "log":
            return np.log(np.maximum((predicted + self.shift) / self.correction, np.exp(-HIGHEST_LOG)))
        return np.sqrt(np.maximum(predicted - self.correction, 0))

    def formula(self, score: str) -> str:
        """What `apply` does, as arithmetic for a person."""
        correction, ceiling = (wording.exact(float(f"{each:.7g}")) for each in (abs(self.correction), self.ceiling))
        if self.kind == "log":
            value = f"{correction} × exp({score})" + (f" - {wording.exact(self.shift)}" if self.shift else "")
        else:
            value = f"max({score}, 0)² {'-' if self.correction < 0 else '+'} {correction}"
        return f"{value}, kept between 0 and {ceiling}"

    def describe(self, target: str) -> str:
        """As in 'the log of price'."""
        if self.kind == "root":
            return f"the square root of {target}"
        return f"the log of ({target} + {wording.exact(self.shift)})" if self.shift else f"the log of {target}"

    def verify(self, outputs: int) -> None:
        require(outputs == 1 and self.shift >= 0 and self.ceiling >= 0)


@dataclass(frozen=True, eq=False)
class Adjusted(Predictor):
    """A `Model` holds these two apart, so that what looks inside its predictor finds the method's own."""

    predictor: Predictor
    adjustment: Adjustment

    @property
    def holds_training_rows(self) -> bool:
        return self.predictor.holds_training_rows

    @property
    def seconds_per_row(self) -> float:
        return self.predictor.seconds_per_row

    def predict(self, matrix: np.ndarray, work: Work) -> np.ndarray:
        return self.adjustment.apply(self.predictor.predict(matrix, work))

    def verify(self, width: int, outputs: int) -> None:
        require(not isinstance(self.predictor, Adjusted))
        self.predictor.verify(width, outputs)
        self.adjustment.verify(outputs)


def joined(predictor: Predictor, adjustment: Adjustment | None) -> Predictor:
    return predictor if adjustment is None else Adjusted(predictor, adjustment)


def parted(predictor: Predictor) -> tuple[Predictor, Adjustment | None]:
    return (predictor.predictor, predictor.adjustment) if isinstance(predictor, Adjusted) else (predictor, None)
