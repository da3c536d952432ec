"""k nearest neighbours, and how many of them to ask."""

from dataclasses import replace

import numpy as np

from engine import wording
from engine.algorithms.algorithm import CLASS_WEIGHTS, Algorithm, Cost, Fit, Problem, Size
from engine.models.neighbours import Neighbours, vote_weights
from engine.notes import Note
from engine.settings import Setting, Values, choices
from engine.tasks import CLASSES_AND_NUMBERS
from engine.work import Work

VOTES = {"equal": "Equal", "distance": "Nearer counts more"}
COUNTS = (1, 2, 3, 4, 5, 7, 9, 11, 15, 21, 31, 45)
MOST_ROWS_TRIED = 1_000
# Of counts whose errors are within this share of the least, the smallest is taken.
AS_GOOD = 1.02


def usable_counts(rows: int, also: int = 1) -> np.ndarray:
    """The numbers of neighbours worth trying when each of these rows is predicted from the others."""
    return np.unique([1, min(also, max(rows - 1, 1)), *(count for count in COUNTS if count <= rows / 2)])


def leave_one_out(shape: Neighbours, counts: np.ndarray, seed: int, work: Work) -> np.ndarray:
    """The mean squared error of stored rows, each predicted from the others: for each of `VOTES`, under each count.

    For classes the error is in the probabilities (Brier's score). One search serves every count.
    """
    some = np.sort(np.random.default_rng(seed).permutation(len(shape.rows))[:MOST_ROWS_TRIED])
    indices, distances = shape.search.find(shape.rows[some], int(counts[-1]) + 1, work)
    itself = indices == some[:, None]
    itself[:, -1] |= ~itself.any(axis=1)  # crowded out by its own copies
    indices, distances = (each[~itself].reshape(len(some), -1) for each in (indices, distances))
    actual, said = shape.answers[some], shape.answers[indices]
    errors = np.empty((len(VOTES), len(counts)))
    for way, name in enumerate(VOTES):
        weights = vote_weights(distances, name == "distance")
        if len(shape.class_weights):
            errors[way] = _brier_scores(actual.astype(int), said.astype(int), weights, shape.class_weights, counts)
        else:
            means = ((weights * said).cumsum(axis=1) / weights.cumsum(axis=1))[:, counts - 1]
            errors[way] = ((means - actual[:, None]) ** 2).mean(axis=0)
    return errors


def _brier_scores(
    actual: np.ndarray, said: np.ndarray, weights: np.ndarray, class_weights: np.ndarray, counts: np.ndarray
) -> list[float]:
    rows, classes, scores = np.arange(len(actual)), len(class_weights), []
    cells, weights = rows[:, None] * classes + said, weights * class_weights[said]
    for count in counts:
        votes = np.bincount(cells[:, :count].ravel(), weights[:, :count].ravel(), len(rows) * classes)
        misses = votes.reshape(-1, classes) / weights[:, :count].sum(axis=1, keepdims=True)
        misses[rows, actual] -= 1
        scores.append(float(np.average((misses**2).sum(axis=1), weights=class_weights[actual])))
    return scores


def fit_knn(problem: Problem, settings: Values, work: Work) -> Fit:
    rows, wanted = len(problem.matrix), settings["neighbours"]
    class_weights = problem.class_totals() / np.bincount(problem.answers) if problem.classes else np.empty(0)
    shape = Neighbours(
        np.array(problem.matrix, order="C"),
        problem.answers.astype(np.float64),
        min(wanted or 1, rows),
        settings["weights"] == "distance",
        class_weights,
    )
    if wanted is None:
        return _tuned(shape, settings["weights"], problem.seed, work) if rows > 1 else Fit(shape)
    too_few = Note(f"There are only {rows:,} training rows, so all of them were used instead of {wanted:,} neighbours.")
    return Fit(shape, notes=(too_few,) if rows < wanted else ())


def _tuned(shape: Neighbours, votes: str, seed: int, work: Work) -> Fit:
    counts = usable_counts(len(shape.rows))
    errors = leave_one_out(shape, counts, seed, work)
    way = list(VOTES).index(votes) if votes in VOTES else int(errors[1].min() < errors[0].min())
    count = int(counts[np.argmax(errors[way] <= AS_GOOD * errors[way].min())])
    how = ", with the nearer counting more" if way and count > 1 else ""
    text = f"The model asks {wording.count(count, 'neighbour')}{how}, as chosen by a test among the training rows."
    tuned = {"neighbours": count, "weights": list(VOTES)[way]}
    return Fit(replace(shape, count=count, by_distance=bool(way)), notes=(Note(text),), tuned=tuned)


def _cost(size: Size, settings: Values) -> Cost:
    """Nearly all the work is in predicting, so that of a quarter as many rows again is counted in."""
    queries = size.rows / 4 + min(size.rows, MOST_ROWS_TRIED) * (settings["neighbours"] is None)
    cells = size.rows * size.width
    return Cost(cells * 4e-8 + queries * size.rows * (4e-10 + size.width * 2e-11), 24 * cells, keeps_rows=True)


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
    "with the nearest row. Left automatic, the number of neighbours and the kind of vote are chosen by predicting up "
    f"to {MOST_ROWS_TRIED:,} training rows, each from all the others. A saved model contains the training rows.",
    pictures=("neighbours_choice",),
    cost=_cost,
    own_settings=(
        Setting(
            "neighbours",
            "Neighbours",
            "How many similar rows are asked. More gives a smoother model.",
            kind="whole",
            default=None,
            low=1,
            high=1_000,
            log=True,
            auto="automatic",
            tries=(1, 3, 5, 9, 15, 31),
        ),
        Setting(
            "weights",
            "Votes",
            "Whether a nearer row has more say than a farther one. Automatic is equal if you set Neighbours.",
            kind="choice",
            default="auto",
            choices=choices(auto="Automatic", **VOTES),
            tries=("equal", "distance"),
        ),
        CLASS_WEIGHTS,
    ),
)
