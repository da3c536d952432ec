"""An algorithm and its preprocessor, fitted together on raw rows."""

from dataclasses import replace

import numpy as np

from engine.algorithms.algorithm import Algorithm, Fit, TrainingData
from engine.algorithms.baseline import best_constant
from engine.algorithms.calibration import fit_calibrated
from engine.algorithms.target_scale import fit_rescaled
from engine.core.errors import InputError
from engine.core.settings import Values
from engine.core.splitting import RowStructure
from engine.core.work import Work
from engine.predictors.linear import Constant
from engine.preprocessing.inputs import Input, Raw
from engine.preprocessing.preprocessor import Preprocessor, fit_preprocessor
from engine.preprocessing.target_statistics import Supervision

# Beyond this a sum of squares overflows, which kernels and BLAS would not report.
LARGEST_UNSCALED = 1e150


def prepare(
    raw: Raw,
    answers: np.ndarray,
    classes: int,
    inputs: tuple[Input, ...],
    structure: RowStructure,
    algorithm: Algorithm,
    settings: Values,
    seed: int,
    work: Work,
) -> tuple[Preprocessor, TrainingData]:
    """`answers` and `classes` are as in `TrainingData`."""
    supervision = Supervision(answers, classes, structure, seed)
    preprocessor, matrix = fit_preprocessor(raw, inputs, algorithm.coding_for(settings), settings, work, supervision)
    weights = np.ones(len(answers))
    if classes and algorithm.weighs_classes and settings.get("class_weights") == "balanced":
        weights = len(answers) / classes / np.bincount(answers)[answers]
    names = tuple(preprocessor.names(inputs))
    data = TrainingData(matrix, answers, classes, weights, preprocessor.slot_counts, names, seed)
    return preprocessor, replace(data, pixels=preprocessor.pixels(inputs), inputs=inputs, structure=structure)


def fit_or_guess(algorithm: Algorithm, data: TrainingData, settings: Values, work: Work) -> Fit:
    """Calibrated or rescaled, if the settings ask. With one class, or no input that varies, it can only guess."""
    if data.classes == 1 or data.matrix.shape[1] == 0:
        return Fit(Constant(best_constant(data.answers, data.classes)))
    unscaled = not settings.get("normalise", True) and algorithm.coding_for(settings) != "native"
    if unscaled and max(data.matrix.max(), -data.matrix.min()) > LARGEST_UNSCALED:
        raise InputError("Some numbers are too large for this method to compute with; turn on Normalise numbers.")
    # The settings of a stored run may lack these two, and it was fitted without them.
    if settings.get("calibrate") and settings.get("priors") != "equal" and settings.get("early_stopping", True):
        return fit_calibrated(algorithm, data, settings, work)
    if settings.get("target_scale", "plain") != "plain":
        return fit_rescaled(algorithm, data, settings, work)
    return algorithm.fit(data, settings, work)
