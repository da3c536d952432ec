"""The perceptron, which moves its boundary whenever a row falls on the wrong side."""

from functools import partial

import numpy as np
from scipy import optimize, special

from engine.algorithms.algorithm import CALIBRATE, CLASS_WEIGHTS, Algorithm, Cost, Fit, Size, TrainingData
from engine.core.charts import Axis, Chart, Line
from engine.core.compiled import lean_kernel
from engine.core.notes import Note, Retrain
from engine.core.settings import Setting, Values, choices
from engine.core.tasks import CLASSES
from engine.core.work import Work, blocks
from engine.predictors.linear import Linear

MOST_AUTOMATIC_PASSES = 1_000
# Left automatic, training ends after about this many rows with no gain, or these few or many passes.
PATIENT_ROWS, LEAST_PATIENCE, MOST_PATIENCE = 20_000, 3, 50
GAIN = 0.98
SCORES_FOR_SCALE = 40_000
CELLS_PER_BLOCK = 100_000


@lean_kernel
def _one_pass(
    matrix: np.ndarray,
    labels: np.ndarray,
    sizes: np.ndarray,
    order: np.ndarray,
    seen: int,
    weights: np.ndarray,
    lags: np.ndarray,
    scores: np.ndarray,
    stop: np.ndarray,
) -> int:
    """Gives the number of mistakes. `lags` sums each change times the rows seen before it, which yields the mean."""
    mistakes = 0
    for place in range(len(order)):
        if stop[0]:
            break
        row = order[place]
        values, right = matrix[row], labels[row]
        for label in range(len(weights)):
            total = 0.0
            for column in range(len(values)):
                total += weights[label, column] * values[column]
            scores[label] = total
        if len(weights) == 1:
            wrong = scores[0] * (2 * right - 1) <= 0
            raised, lowered = right - 1, -right
        else:
            raised, lowered = np.int64(right), np.int64(right == 0)
            for label in range(len(weights)):
                if label != right and scores[label] > scores[lowered]:
                    lowered = label
            wrong = scores[lowered] >= scores[raised]
        if wrong:
            mistakes += 1
            for label, size in ((raised, sizes[row]), (lowered, -sizes[row])):
                if label >= 0:
                    for column in range(len(values)):
                        weights[label, column] += size * values[column]
                        lags[label, column] += size * values[column] * (seen + place)
    return mistakes


def _patience(rows: int) -> int:
    return min(max(PATIENT_ROWS // rows, LEAST_PATIENCE), MOST_PATIENCE)


def fit_perceptron(data: TrainingData, settings: Values, work: Work) -> Fit:
    rows, width = data.matrix.shape
    matrix = np.ones((rows, width + 1))
    for piece in blocks(rows, CELLS_PER_BLOCK // width):
        work.check()
        matrix[piece, 1:] = data.matrix[piece]
    count = 1 if data.classes == 2 else data.classes
    weights, lags, scores = np.zeros((count, width + 1)), np.zeros((count, width + 1)), np.empty(count)
    random, passes = np.random.default_rng(data.seed), settings["epochs"]
    mistakes: list[int] = []
    fewest, waited = np.inf, 0
    for done in range(passes or MOST_AUTOMATIC_PASSES):
        work.report(done / (passes or done + 2 * _patience(rows)))
        order = random.permutation(rows) if settings["shuffle"] else np.arange(rows)
        made = _one_pass(matrix, data.answers, data.weights, order, done * rows, weights, lags, scores, work.stop_flag)
        work.check()
        mistakes.append(made)
        work.sketch(partial(mistakes_chart, mistakes, rows, len(mistakes)))
        fewest, waited = (made, 0) if made < GAIN * fewest else (fewest, waited + 1)
        if made == 0 or (passes is None and waited >= _patience(rows)):
            break
    averaged = settings["variant"] == "averaged"
    if averaged:
        weights -= lags / (len(mistakes) * rows)
    if not np.isfinite(weights).all():
        raise FloatingPointError
    some = random.permutation(rows)[: SCORES_FOR_SCALE // count]
    weights *= _probability_scale(matrix[some] @ weights.T, data.answers[some], data.weights[some], work)
    offsets = np.log(data.class_weights)
    weights[:, 0] -= np.diff(offsets) if count == 1 else offsets
    predictor = Linear(weights[:, 1:].T.copy(), weights[:, 0].copy(), "sigmoid" if count == 1 else "softmax")
    return Fit(predictor, {"mistakes": np.array(mistakes)}, (_unsettled(mistakes, averaged),) if mistakes[-1] else ())


def _probability_scale(scores: np.ndarray, labels: np.ndarray, sizes: np.ndarray, work: Work) -> float:
    """What the scores are best multiplied by to give probabilities. It is positive, so it changes no answer.

    As in Platt's method, the labels are smoothed, which keeps it finite when no row is wrong.
    """
    if scores.shape[1] == 1:
        scores = np.hstack([np.zeros_like(scores), scores])
    scores = np.ascontiguousarray(scores.T - scores.max(axis=1))
    unit = -scores.mean()
    if not unit > 0:
        return 1.0
    scores /= unit
    smoothing = 1 / (np.bincount(labels)[labels] + 2)
    right = scores[labels, np.arange(len(labels))]
    wanted = sizes @ ((1 - smoothing) * right + smoothing * (scores.sum(axis=0) - right) / (len(scores) - 1))

    def slope(log_scale: float) -> float:
        work.check()
        chances = special.softmax(scores * np.exp(log_scale), axis=0)
        return float(sizes @ (chances * scores).sum(axis=0) - wanted)

    low, high = -7.0, 9.0
    best = low if slope(low) >= 0 else high if slope(high) <= 0 else optimize.brentq(slope, low, high, xtol=1e-3)
    return float(np.exp(best) / unit)


def _unsettled(mistakes: list[int], averaged: bool) -> Note:
    if averaged:
        return Note.of("averaged_perceptron_not_converged", mistakes=mistakes[-1], passes=len(mistakes))
    fix = Retrain("Use the averaged perceptron", {"settings": {"variant": "averaged"}})
    return Note.of("perceptron_not_converged", warning=True, fixes=(fix,), mistakes=mistakes[-1], passes=len(mistakes))


def mistakes_chart(mistakes: list[int], rows: int, passes: int | None = None) -> Chart:
    """Of the first `passes`, while training is under way; otherwise of them all."""
    counts = np.array(mistakes[:passes], float)
    caption = f"Each pass goes through all {rows:,} training rows, and every mistake moves the boundary."
    if counts[-1] == 0:
        caption += " The last pass made none, so a straight boundary parts these rows perfectly."
    elif passes is None:
        caption += " The line never reaches zero: the classes overlap, or more passes are needed."
    line = Line(np.arange(1.0, len(counts) + 1), counts, dots=len(counts) <= 100)
    top = max(counts.max(), 1)
    return Chart(
        "Mistakes in each pass",
        Axis("Pass", "whole"),
        Axis("Mistakes", "whole", span=(-0.03 * top, 1.06 * top)),
        (line,),
        caption,
    )


def _cost(size: Size, settings: Values) -> Cost:
    passes = settings["epochs"] or 4 * _patience(size.rows)
    scores = 1 if size.classes == 2 else size.classes
    cells = size.rows * size.width
    return Cost(cells * 2e-8 + passes * (size.rows * 1e-7 + cells * scores * 1.2e-9), 8 * cells)


PERCEPTRON = Algorithm(
    key="perceptron",
    label="Perceptron",
    family="Linear",
    tasks=CLASSES,
    approach="direct",
    summary="Goes through the rows again and again, nudging a straight boundary after every mistake.",
    works_well="Choose it when a straight boundary can part the classes, or to watch a model learn.",
    fit=fit_perceptron,
    coding="one_hot",
    weighs_classes=True,
    own_settings=(
        Setting(
            "variant",
            "Kind",
            "Classic keeps the last boundary. Averaged takes the mean of them all, which is steadier.",
            kind="choice",
            default="averaged",
            choices=choices(averaged="Averaged", classic="Classic"),
        ),
        Setting(
            "epochs",
            "Most passes",
            "How many times it may go through the rows. It stops after a pass with no mistake.",
            kind="whole",
            default=None,
            low=1,
            high=100_000,
            log=True,
            auto="until no better",
            tries=(3, 10, 30, 100),
        ),
        Setting(
            "shuffle",
            "Shuffle the rows",
            "Takes the rows in a new order in each pass. A sorted table needs this.",
            kind="flag",
            default=True,
            advanced=True,
        ),
        CLASS_WEIGHTS,
        CALIBRATE,
    ),
    particulars="Weights start at zero, and a row on the boundary is a mistake. A mistake adds the row to its own "
    "class's weights and takes it from those of the highest other class. Left automatic, passes end when the mistakes "
    "stop falling. The weights are then multiplied by the one number that gives the best probabilities on the "
    "training rows, which changes no answer.",
    pictures=("mistakes", "coefficients"),
    cost=_cost,
)
