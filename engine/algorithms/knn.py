"""k nearest neighbours."""

import numpy as np

from engine.algorithms.algorithm import CLASS_WEIGHTS, Algorithm, Fit, Problem
from engine.models.neighbours import Neighbours
from engine.notes import Note
from engine.settings import Setting, Values, choices
from engine.tasks import CLASSES_AND_NUMBERS
from engine.work import Work


def fit_knn(problem: Problem, settings: Values, work: Work) -> Fit:
    rows, wanted = len(problem.matrix), settings["neighbours"]
    class_weights = problem.class_totals() / np.bincount(problem.answers) if problem.classes else np.empty(0)
    shape = Neighbours(
        np.array(problem.matrix, order="C"),
        problem.answers.astype(np.float64),
        min(wanted, rows),
        settings["weights"] == "distance",
        class_weights,
    )
    too_few = Note(f"There are only {rows:,} training rows, so all of them were used instead of {wanted:,} neighbours.")
    return Fit(shape, notes=(too_few,) if rows < wanted else ())


KNN = Algorithm(
    key="knn",
    label="Nearest neighbours (k-NN)",
    family="Neighbours",
    tasks=CLASSES_AND_NUMBERS,
    approach="direct",
    summary="Finds the training rows most like a new one and takes their vote, or their mean.",
    works_well="Choose it when there are many rows and few inputs, all of which matter.",
    fit=fit_knn,
    coding="one_hot",
    particulars="Distance is Euclidean. Of equally near rows the earlier counts, and a tied vote goes to the class "
    "with the nearest row. A saved model contains the training rows.",
    own_settings=(
        Setting(
            "neighbours",
            "Neighbours",
            "How many similar rows are asked. More gives a smoother model.",
            kind="whole",
            default=5,
            low=1,
            high=1_000,
            log=True,
        ),
        Setting(
            "weights",
            "Votes",
            "Whether a nearer row has more say than a farther one.",
            kind="choice",
            default="equal",
            choices=choices(equal="Equal", distance="Nearer counts more"),
        ),
        CLASS_WEIGHTS,
    ),
)
