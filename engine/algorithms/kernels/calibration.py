"""How sure a margin should be, judged on rows that it was not trained on.

Only the sharpness is fitted. It cannot reorder the classes, so calibration never changes an answer.
"""

from collections.abc import Callable

import numpy as np
from scipy import optimize
from scipy.special import softmax

from engine.algorithms.algorithm import TrainingData
from engine.core.sampling import sample_rows
from engine.core.work import Work, blocks
from engine.predictors.kernels import KernelMachine

FOLDS = 5
ENOUGH_JUDGED, MOST_JUDGED = 500, 4_000
# Past this many rows, the trial machine learns from no more than this or a third of them, whichever is more.
AMPLE_ROWS = 5_000
BLUNTEST, SHARPEST = 0.01, 50.0


def calibrate(data: TrainingData, train: Callable[[list[np.ndarray], Work], KernelMachine], work: Work) -> float | None:
    """The sharpness, or None where no row can be spared. `train` is given the rows to use of each class."""
    count = len(data.answers)
    splits = data.inner_splits(FOLDS)[: -(-ENOUGH_JUDGED * FOLDS // count)]
    share = min(1.0, max(AMPLE_ROWS / count, 1 / 3) * FOLDS / (FOLDS - 1))
    judged, standings = [], []
    for place, split in enumerate(splits):
        part = work.part(place / len(splits), (place + 1) / len(splits))
        machine = train(data.members(split.training(count), share), part)
        judged.append(split.test[sample_rows(len(split.test), MOST_JUDGED, data.seed)])
        standings += [machine.standings(data.matrix[judged[-1][rows]], work) for rows in blocks(len(judged[-1]), 500)]
    if not judged:
        return None
    rows = np.concatenate(judged)
    return best_sharpness(np.concatenate(standings), data.answers[rows], data.weights[rows])


def best_sharpness(standings: np.ndarray, answers: np.ndarray, weights: np.ndarray) -> float:
    """The least log loss, allowing for one more row that might have gone wrong: a few right answers prove little."""
    count, classes = standings.shape
    right = standings[np.arange(count), answers]
    wrong = (standings.sum(axis=1) - right) / (classes - 1)
    wanted = right + (wrong - right) / (count + 2)

    def slope(sharpness: float) -> float:
        return float(weights @ ((softmax(sharpness * standings, axis=1) * standings).sum(axis=1) - wanted))

    if slope(BLUNTEST) >= 0:
        return BLUNTEST
    return SHARPEST if slope(SHARPEST) <= 0 else float(optimize.brentq(slope, BLUNTEST, SHARPEST, rtol=1e-4))
