"""What every fitted predictor offers. One is a frozen record of plain arrays, shared by related algorithms."""

import numpy as np
from scipy.special import expit, softmax

from engine.core.integrity import require
from engine.core.work import Work, blocks
from engine.preprocessing.preprocessor import Preprocessor


class Predictor:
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
        """Raise `IntegrityError` unless `predict` is safe on `width` columns. Kernels check no bounds themselves."""
        raise NotImplementedError


def apply_link(link: str, scores: np.ndarray) -> np.ndarray:
    """'sigmoid' turns one score, in favour of the second class, into two probabilities."""
    if link == "sigmoid":
        return expit(np.hstack([-scores, scores]))
    return softmax(scores, axis=1) if link == "softmax" else scores


def score_count(link: str, outputs: int) -> int:
    """How many raw scores make this many outputs."""
    require(link in ("identity", "softmax") or (link == "sigmoid" and outputs == 2))
    return 1 if link == "sigmoid" else outputs


CELLS_PER_BLOCK = 4_000_000


def predict_in_blocks(preprocessor: Preprocessor, predictor: Predictor, raw: np.ndarray, work: Work) -> np.ndarray:
    pieces = blocks(len(raw), CELLS_PER_BLOCK // max(preprocessor.expanded_width, 20)) or [slice(0, 0)]
    outputs = []
    for place, rows in enumerate(pieces):
        part = work.part(place / len(pieces), (place + 1) / len(pieces))
        outputs.append(predictor.predict(preprocessor.apply(raw[rows]), part))
    work.check()
    return np.concatenate(outputs)
