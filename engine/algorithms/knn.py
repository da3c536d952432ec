"""k nearest neighbours, and how many of them to ask."""

from dataclasses import replace

import numpy as np

from engine.algorithms.algorithm import CALIBRATE, CLASS_WEIGHTS, Algorithm, Cost, Fit, Outputs, Size, TrainingData
from engine.core.notes import Note
from engine.core.sampling import sample_rows
from engine.core.settings import Setting, Values, choices
from engine.core.tasks import CLASSES_AND_NUMBERS
from engine.core.work import Work
from engine.predictors.nearest import NearestSearch
from engine.predictors.neighbours import Neighbours, vote_weights
from engine.predictors.predictor import Predictor

VOTES = {"equal": "Equal", "distance": "Nearer counts more"}
COUNTS = (1, 2, 3, 4, 5, 7, 9, 11, 15, 21, 31, 45)
MOST_NEIGHBOURS = 1_000
MOST_ROWS_TRIED = 1_000
FOLDS = 10
# Of counts whose errors are within this share of the least, the smallest is taken.
AS_GOOD = 1.02

# Some rows, and the places and distances of the nearest others.
Nearest = tuple[np.ndarray, np.ndarray, np.ndarray]


def usable_counts(data: TrainingData, also: int = 1) -> np.ndarray:
    """The numbers of neighbours worth trying. A group's rows lie close together, so they count for about one."""
    rows, groups = len(data.answers), data.structure.groups
    counts = np.outer([1, 1 if groups is None else rows // (groups.max() + 1)], COUNTS)
    return np.unique([1, min(also, max(rows - 1, 1)), *counts[counts <= min(rows / 2, MOST_NEIGHBOURS)]])


def _nearest_others(predictor: Neighbours, data: TrainingData, count: int, work: Work) -> Nearest:
    """Some rows and, of those that may teach each, the nearest with their distances."""
    rows = len(predictor.rows)
    if data.structure.independent:
        some = sample_rows(rows, MOST_ROWS_TRIED, data.seed)
        indices, distances = predictor.search.find(predictor.rows[some], count + 1, work)
        itself = indices == some[:, None]
        itself[:, -1] |= ~itself.any(axis=1)  # crowded out by its own copies
        return some, indices[~itself].reshape(len(some), -1), distances[~itself].reshape(len(some), -1)
    found = []
    for split in data.inner_splits(FOLDS):
        train = split.training(rows)
        some = split.test[sample_rows(len(split.test), MOST_ROWS_TRIED // FOLDS, data.seed)]
        indices, distances = NearestSearch(predictor.rows[train]).find(
            predictor.rows[some], min(count, len(train)), work
        )
        lacking = (0, 0), (0, count - indices.shape[1])
        found.append((some, np.pad(train[indices], lacking, "edge"), np.pad(distances, lacking, "edge")))
    some, indices, distances = map(np.concatenate, zip(*found, strict=True))
    return some, indices, distances


def inner_errors(predictor: Neighbours, data: TrainingData, counts: np.ndarray, work: Work) -> np.ndarray:
    """The mean squared error of stored rows, each predicted from others: for each of `VOTES`, under each count.

    For classes the error is in the probabilities (Brier's score). One search serves every count.
    """
    return _errors(predictor, data, counts, _nearest_others(predictor, data, int(counts[-1]), work))


def _errors(predictor: Neighbours, data: TrainingData, counts: np.ndarray, nearest: Nearest) -> np.ndarray:
    some, indices, distances = nearest
    actual, said = predictor.answers[some], predictor.answers[indices]
    errors = np.empty((len(VOTES), len(counts)))
    for way, name in enumerate(VOTES):
        weights = vote_weights(distances, name == "distance")
        if data.classes:
            errors[way] = _brier_scores(actual.astype(int), said.astype(int), weights, data.classes, counts)
        else:
            means = ((weights * said).cumsum(axis=1) / weights.cumsum(axis=1))[:, counts - 1]
            errors[way] = ((means - actual[:, None]) ** 2).mean(axis=0)
    return errors


def _brier_scores(
    actual: np.ndarray, said: np.ndarray, weights: np.ndarray, classes: int, counts: np.ndarray
) -> list[float]:
    rows, scores = np.arange(len(actual)), []
    cells = rows[:, None] * classes + said
    for count in counts:
        votes = np.bincount(cells[:, :count].ravel(), weights[:, :count].ravel(), len(rows) * classes)
        misses = votes.reshape(-1, classes) / weights[:, :count].sum(axis=1, keepdims=True)
        misses[rows, actual] -= 1
        scores.append(float((misses**2).sum(axis=1).mean()))
    return scores


def fit_knn(data: TrainingData, settings: Values, work: Work) -> Fit:
    rows, wanted = len(data.matrix), settings["neighbours"]
    predictor = Neighbours(
        np.array(data.matrix, order="C"),
        data.answers.astype(np.float64),
        min(wanted or 1, rows),
        settings["weights"] == "distance",
        np.ones(data.classes),
    )
    if wanted is None:
        return _tuned(predictor, settings["weights"], data, work) if rows > 1 else Fit(predictor)
    too_few = Note.of("knn_too_few_rows", rows=rows, neighbours=wanted)
    return Fit(predictor, notes=(too_few,) if rows < wanted else ())


def _tuned(predictor: Neighbours, votes: str, data: TrainingData, work: Work) -> Fit:
    counts = usable_counts(data)
    some, indices, distances = nearest = _nearest_others(predictor, data, int(counts[-1]), work)
    errors = _errors(predictor, data, counts, nearest)
    way = list(VOTES).index(votes) if votes in VOTES else int(errors[1].min() < errors[0].min())
    count = int(counts[np.argmax(errors[way] <= AS_GOOD * errors[way].min())])
    note = Note.of("knn_weighted_count_chosen" if way and count > 1 else "knn_count_chosen", neighbours=count)
    tuned = {"neighbours": count, "weights": list(VOTES)[way]}
    predictor = replace(predictor, count=count, by_distance=bool(way))
    outputs = predictor.vote(indices[:, :count], distances[:, :count])
    return Fit(predictor, notes=(note,), tuned=tuned, out_of_fold=(some, outputs))


def _left_out(predictor: Predictor, data: TrainingData, work: Work) -> Outputs | None:
    assert isinstance(predictor, Neighbours)
    if predictor.count >= len(predictor.rows) or not (data.structure.independent or data.inner_splits(FOLDS)):
        return None
    some, indices, distances = _nearest_others(predictor, data, predictor.count, work)
    return some, predictor.vote(indices, distances)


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
    f"to {MOST_ROWS_TRIED:,} training rows, each from the others that the test allows. A saved model contains the "
    "training rows.",
    pictures=("neighbours_choice",),
    cost=_cost,
    left_out=_left_out,
    own_settings=(
        Setting(
            "neighbours",
            "Neighbours",
            "How many similar rows are asked. More gives a smoother model.",
            kind="whole",
            default=None,
            low=1,
            high=MOST_NEIGHBOURS,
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
        CALIBRATE,
    ),
)
