"""Outputs for training rows from models that had not seen them: free where a method has them, or else by refitting."""

import math
from dataclasses import replace

import numpy as np

from engine.algorithms.algorithm import ROWS_JUDGED, Algorithm, Fit, Outputs, TrainingData
from engine.core.errors import InputError
from engine.core.sampling import sample_rows
from engine.core.settings import Values
from engine.core.work import Work

FOLDS = 3
ENOUGH_JUDGED = 1_000
# Past this many rows, a trial has no more than this or the share of them, whichever is more.
AMPLE_ROWS, SHARE_OF_MANY = 5_000, 0.1


def trial_rows(data: TrainingData, ample: int = AMPLE_ROWS) -> np.ndarray:
    """All of them or, of a long table, a sample with every class in it."""
    rows = len(data.answers)
    some = sample_rows(rows, max(ample, math.ceil(SHARE_OF_MANY * rows)), data.seed)
    if not data.classes or (sizes := np.bincount(data.answers[some], minlength=data.classes)).all():
        return some
    return np.union1d(some, np.unique(data.answers, return_index=True)[1][sizes == 0])


def at_hand(algorithm: Algorithm, fit: Fit, data: TrainingData, work: Work) -> Outputs | None:
    """Those that need no further fit."""
    found = fit.out_of_fold
    if found is None and algorithm.left_out is not None:
        found = algorithm.left_out(fit.predictor, data, work)
    return found if found is not None and len(found[0]) else None


def refitted(algorithm: Algorithm, data: TrainingData, settings: Values, work: Work) -> Outputs | None:
    """From a few inner folds. None where no row can be spared, or the method refuses so few."""
    places = trial_rows(data)
    some = data if len(places) == len(data.answers) else data.take(places)
    splits = some.inner_splits(FOLDS)
    splits = splits[: 1 + int(np.searchsorted(np.cumsum([len(each.test) for each in splits]), ENOUGH_JUDGED))]
    shares = work.shares(len(splits), lambda _: "")

    def trial(index: int) -> Outputs:
        split = splits[index]
        tested = split.test[sample_rows(len(split.test), ROWS_JUDGED, data.seed)]
        fit = algorithm.fit(some.take(split.training(len(places))), settings, shares[index].relay(shares[index].report))
        return places[tested], fit.predictor.predict(some.take(tested).matrix, work.quiet())

    try:
        found = work.quiet().map(trial, range(len(splits)))
    except (InputError, FloatingPointError):
        return None
    if not found or not all(np.isfinite(outputs).all() for _, outputs in found):
        return None
    return np.concatenate([rows for rows, _ in found]), np.concatenate([outputs for _, outputs in found])


def with_out_of_fold(algorithm: Algorithm, fit: Fit, data: TrainingData, settings: Values, work: Work) -> Fit:
    found = at_hand(algorithm, fit, data, work) or refitted(algorithm, data, {**settings, **fit.tuned}, work)
    return replace(fit, out_of_fold=found)
