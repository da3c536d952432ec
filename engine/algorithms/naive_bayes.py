"""Naive Bayes: a bell curve for each number and a share for each label, within each class."""

import numpy as np

from engine.algorithms.algorithm import Algorithm, Cost, Fit, Size, TrainingData
from engine.algorithms.discriminant import CALIBRATE_BY_DATA, LEAST_WITHIN, PRIORS, class_priors
from engine.core.notes import Note
from engine.core.settings import Setting, Values
from engine.core.tasks import CLASSES
from engine.core.work import Work
from engine.predictors.generative import NaiveBayes


def _bell_curves(values: np.ndarray, data: TrainingData, floor: float) -> tuple[np.ndarray, np.ndarray, bool]:
    """Each class's mean and standard deviation, and whether any had to be widened."""
    labels, classes = data.answers, data.classes
    if (gaps := np.isnan(values)).any():
        values, labels = values[~gaps], labels[~gaps]
    low, high = (values.min(), values.max()) if len(values) else (0.0, 0.0)
    if low == high:
        return np.full(classes, low), np.zeros(classes), False
    unit = 2.0 ** np.floor(np.log2(max(-low, high)))  # exact to divide by, and squares cannot overflow
    values, labels = values / unit, labels.astype(np.intp)
    counts = np.bincount(labels, minlength=classes)
    means = np.bincount(labels, values, classes) / np.maximum(counts, 1)
    values -= means[labels]
    variances = np.bincount(labels, values * values, classes) / np.maximum(counts, 1)
    centre, within = np.average(means, weights=counts), np.average(variances, weights=counts)
    whole = within + np.average((means - centre) ** 2, weights=counts)
    # One value says nothing of a class's spread, and none says nothing of its mean either.
    means[counts == 0], variances[counts == 0], variances[counts == 1] = centre, whole, within
    least = floor * max(within, LEAST_WITHIN * whole)
    return means * unit, np.sqrt(np.maximum(variances, least)) * unit, bool((variances < least).any())


def _log_shares(slots: np.ndarray, count: int, data: TrainingData, smoothing: float) -> np.ndarray:
    known = ~np.isnan(slots)
    cells = data.answers[known] * count + slots[known].astype(np.intp)
    counts = np.bincount(cells, minlength=data.classes * count).reshape(-1, count) + smoothing
    return np.log(counts / counts.sum(axis=1, keepdims=True))


def fit_naive_bayes(data: TrainingData, settings: Values, work: Work) -> Fit:
    matrix, slot_counts = data.matrix, data.slot_counts
    numbers, categories = np.flatnonzero(slot_counts == 0), np.flatnonzero(slot_counts)
    curves = work.part(0, 0.7).map(lambda at: _bell_curves(matrix[:, at], data, settings["variance_floor"]), numbers)
    shares = work.part(0.7, 1).map(
        lambda at: _log_shares(matrix[:, at], slot_counts[at], data, settings["smoothing"]), categories
    )
    none = np.empty((data.classes, 0))
    predictor = NaiveBayes(
        np.log(class_priors(data, settings)),
        np.column_stack([none, *(means for means, _, _ in curves)]),
        np.column_stack([none, *(spreads for _, spreads, _ in curves)]),
        slot_counts[categories],
        np.hstack([none, *shares]),
    )
    widened = tuple(data.names[at] for at, (_, _, floored) in zip(numbers, curves, strict=True) if floored)
    return Fit(predictor, notes=(Note.of("variance_floored", widened),) if widened else ())


def _cost(size: Size, settings: Values) -> Cost:
    return Cost(size.width * (size.rows * 1.5e-8 + 1e-4), 64 * size.rows)


NAIVE_BAYES = Algorithm(
    key="naive_bayes",
    label="Naive Bayes",
    family="Generative",
    tasks=CLASSES,
    approach="generative",
    summary="Learns what each class looks like on each input alone, and multiplies the evidence.",
    works_well="Choose it for few rows or many gaps, when the inputs do not repeat each other.",
    fit=fit_naive_bayes,
    coding="native",
    own_settings=(
        PRIORS,
        Setting(
            "smoothing",
            "Smoothing",
            "Added to the count of every label, so that one a class never had does not rule it out.",
            kind="number",
            default=1.0,
            low=1e-9,
            high=1_000,
            log=True,
            advanced=True,
            tries=(0.1, 1, 10),
        ),
        Setting(
            "variance_floor",
            "Narrowest curve",
            "The least variance of a number in a class, as a share of its usual variance in one.",
            kind="number",
            default=0.01,
            low=1e-9,
            high=1,
            log=True,
            advanced=True,
            tries=(0.001, 0.01, 0.1, 0.5),
        ),
        CALIBRATE_BY_DATA,
    ),
    particulars="A number is normal within each class, with a variance that divides by the class's values and is at "
    "least a share of the pooled one, so units do not matter; a class with one value takes the pooled variance. "
    "A label's share is its count plus the smoothing, over the total of those. A gap in a number is skipped, and one "
    "in a category is a label of its own. A label that training never saw joins the rare ones, or else is skipped.",
    pictures=("class_profiles",),
    cost=_cost,
)
