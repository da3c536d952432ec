"""The best constant: what any model has to beat."""

import numpy as np

from engine.algorithms.algorithm import Algorithm, Fit, TrainingData
from engine.core.settings import Setting, Values, choices
from engine.core.tasks import CLASSES_AND_NUMBERS, NUMBERS
from engine.core.work import Work
from engine.predictors.linear import Constant


def best_constant(answers: np.ndarray, classes: int, loss: str = "squared") -> np.ndarray:
    if answers.ndim == 2:
        return np.zeros(1)  # the same risk for every row
    if classes:
        return np.bincount(answers, minlength=classes) / len(answers)
    return np.array([np.median(answers) if loss == "absolute" else answers.mean()])


def fit_baseline(data: TrainingData, settings: Values, work: Work) -> Fit:
    return Fit(Constant(best_constant(data.answers, data.classes, settings.get("loss", "squared"))))


BASELINE = Algorithm(
    key="baseline",
    label="Baseline",
    family="Baseline",
    tasks=CLASSES_AND_NUMBERS,
    approach="direct",
    summary="Ignores the inputs and always gives the commonest class, or the average.",
    works_well="It is the yardstick: a model that cannot beat it has learned nothing.",
    fit=fit_baseline,
    coding="native",
    rescales=False,
    own_settings=(
        Setting(
            "loss",
            "Guess",
            "The mean is best under squared error, the median under absolute error.",
            kind="choice",
            default="squared",
            choices=choices(squared="The mean", absolute="The median"),
            tasks=NUMBERS,
        ),
    ),
)
