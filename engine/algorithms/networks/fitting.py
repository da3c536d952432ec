"""Training a network: epoch after epoch, and when to stop."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from engine.algorithms.algorithm import ROWS_JUDGED, Fit, TrainingData
from engine.algorithms.networks import propagation
from engine.algorithms.networks.assembly import fitted_layers
from engine.algorithms.networks.learner import Learner
from engine.algorithms.networks.plan import check_size, plan_layers
from engine.algorithms.networks.propagation import Lesson
from engine.core.charts import Axis, Chart, Layer, Line, Points
from engine.core.errors import InputError
from engine.core.notes import Note, Retrain
from engine.core.sampling import sample_rows
from engine.core.settings import Values
from engine.core.splitting import Split
from engine.core.work import Work, blocks
from engine.predictors.network import Network

LOSS_NAMES = {"log": "Log loss", "squared": "Mean squared error", "absolute": "Mean absolute error"}
WIDE_RANGE = 30
FEW_POINTS = 30


def loss_chart(training: np.ndarray, validation: np.ndarray, loss: str, caption: str, chosen: int = 0) -> Chart:
    """`validation` may be empty. `chosen` counts from 1, and is marked unless it is 0."""
    steps, dots = np.arange(1.0, len(training) + 1), len(training) <= FEW_POINTS
    layers: list[Layer] = [Line(steps, training, "Training rows", 0, dots=dots)]
    both = np.append(training, validation)
    if len(validation):
        layers.append(Line(steps, validation, "Validation rows", 1, dots=dots))
    if chosen:
        at = steps[chosen - 1 : chosen]
        layers.append(Points(at, validation[chosen - 1 : chosen], f"Chosen: epoch {chosen:,}", "ink", rings=True))
    log = bool(0 < WIDE_RANGE * both.min() < both.max())
    y = Axis(loss + (" (log scale)" if log else ""), log=log)
    return Chart("Loss during training", Axis("Epoch", "whole"), y, tuple(layers), caption)


LOSSES = {"log": propagation.LOG_LOSS, "squared": propagation.SQUARED, "absolute": propagation.ABSOLUTE}
FEWEST_VALIDATION_ROWS = 10
MOST_VALIDATION_ROWS = 10_000
# Up to here the validation rows are too precious to go unlearned, so training is repeated with them.
MOST_ROWS_TO_REPEAT = 10_000
MOST_EPOCHS = 100_000
NOTHING_HELD = Split(np.empty(0, np.int64))
CLEAR_GAIN = 0.02
NEARLY_NOTHING = 0.01
CELLS_PER_COPY = 500_000
LIVE_CAPTION = "Lower is better. Once the loss on validation rows stops falling, more training only memorises."


@dataclass
class LossHistory:
    """The losses of each epoch so far. `unit` turns them back into the target's own."""

    loss: str
    unit: float
    training: list[float] = field(default_factory=list)
    validation: list[float] = field(default_factory=list)

    def curves(self, epochs: int) -> tuple[np.ndarray, np.ndarray]:
        return self.unit * np.array(self.training[:epochs]), self.unit * np.array(self.validation[:epochs])

    def chart(self, epochs: int) -> Chart:
        return loss_chart(*self.curves(epochs), LOSS_NAMES[self.loss], LIVE_CAPTION)


class EarlyStop:
    """Chooses the latest epoch that is within a standard error of the best, judged row by row.

    On a few validation rows the very lowest loss is mostly noise, and usually comes too early.
    """

    def __init__(self, patience: int) -> None:
        self._patience, self._best_losses = patience, np.full(1, np.inf)
        self._last_gain = self.epoch = 0
        self._level = math.inf
        self.weights = np.empty(0)

    def consider(self, epoch: int, losses: np.ndarray, weights: np.ndarray) -> None:
        mean = losses.mean()
        if mean < self._best_losses.mean():
            self._best_losses = losses
        if mean < self._level * 0.999:
            self._level, self._last_gain = mean, epoch
        excess = losses - self._best_losses
        if excess.mean() <= excess.std() / math.sqrt(len(losses)):
            self.epoch, self.weights = epoch, weights.copy()

    def is_over(self, epoch: int) -> bool:
        return epoch - self._last_gain >= self._patience


def fit_network(data: TrainingData, image_columns: np.ndarray, settings: Values, work: Work) -> Fit:
    rows, columns = data.matrix.shape
    plan = plan_layers(settings["layers"], image_columns.shape, columns, max(data.classes, 1))
    check_size(plan)
    loss = "log" if data.classes else settings["loss"]
    centre, scale = (0.0, 1.0) if data.classes else _centre_and_scale(data.answers, loss)
    lesson = Lesson(
        _pixels_first(data.matrix, image_columns, work),
        (data.answers - centre) / scale,
        np.array(data.weights, float),
        LOSSES[loss],
    )
    history = LossHistory(loss, scale**2 if loss == "squared" else scale)
    split = _validation_split(data) if settings["early_stopping"] else NOTHING_HELD
    held = split.test
    # In time order the validation rows are the latest, which a model must not go without.
    repeat = len(held) > 0 and (rows <= MOST_ROWS_TO_REPEAT or data.structure.times is not None)
    learner = Learner(plan, lesson, settings, data.seed)
    stop = _search(learner, split.training(rows), held, history, settings, work.part(0, 1 - 0.4 * repeat))
    weights = stop.weights if len(held) else learner.weights
    if repeat:
        learner = Learner(plan, lesson, settings, data.seed)
        for part in _epochs(stop.epoch, work.part(0.6, 1)):
            _require_finite(learner.run_epoch(np.arange(rows), part), settings)
        weights = learner.weights
    _require_finite(float(np.abs(weights).max()), settings)

    def network(weights: np.ndarray) -> Network:
        *hidden, last = fitted_layers(plan, weights)
        last = replace(last, weights=last.weights * scale, biases=last.biases * scale + centre)
        return Network(
            image_columns, (*hidden, last), settings["activation"], "softmax" if data.classes else "identity"
        )

    judged = held[sample_rows(len(held), ROWS_JUDGED, data.seed)]
    unseen = (judged, network(stop.weights).predict(data.matrix[judged], work.quiet())) if len(held) else None
    training, validation = history.curves(len(history.training))
    details = {"losses": training}
    if len(held):
        counts = {
            "chosen_epoch": stop.epoch,
            "validation_rows": len(held),
            "rows_learned": rows - len(held) * (not repeat),
        }
        details |= {"validation_losses": validation} | {name: np.array([count]) for name, count in counts.items()}
    tuned = {"epochs": stop.epoch, "early_stopping": False} if len(held) else {}
    return Fit(network(weights), details, tuple(_notes(history, settings)), tuned=tuned, out_of_fold=unseen)


def _epochs(count: int, work: Work, patience: float = math.inf) -> Iterator[Work]:
    """Where training may stop early its length is unknown, so progress is guessed from the patience."""

    def done(epoch: int) -> float:
        return max(epoch / count, epoch / (epoch + patience))

    return (work.part(done(epoch), done(epoch + 1)) for epoch in range(count))


def _search(
    learner: Learner, rows: np.ndarray, held: np.ndarray, history: LossHistory, settings: Values, work: Work
) -> EarlyStop:
    stop = EarlyStop(settings["patience"])
    for epoch, part in enumerate(_epochs(settings["epochs"], work, settings["patience"] if len(held) else math.inf), 1):
        history.training.append(_require_finite(learner.run_epoch(rows, part), settings))
        if len(held):
            losses = learner.losses(held, work)
            history.validation.append(_require_finite(float(losses.mean()), settings))
            stop.consider(epoch, losses, learner.weights)
        work.sketch(partial(history.chart, epoch))
        if len(held) and stop.is_over(epoch):
            break
    return stop


def _centre_and_scale(answers: np.ndarray, loss: str) -> tuple[float, float]:
    """The best constant and the typical miss of it, so that one learning rate suits any target."""
    centre = float(answers.mean() if loss == "squared" else np.median(answers))
    misses = np.abs(answers - centre)
    if not (largest := float(misses.max())):
        return centre, 1.0
    return centre, largest * float((answers / largest).std()) if loss == "squared" else float(misses.mean())


def _pixels_first(matrix: np.ndarray, image_columns: np.ndarray, work: Work) -> np.ndarray:
    order = np.append(image_columns, np.setdiff1d(np.arange(matrix.shape[1]), image_columns))
    copy = np.empty(matrix.shape, np.float32)
    for rows in blocks(len(matrix), CELLS_PER_COPY // matrix.shape[1]):
        work.check()
        copy[rows] = matrix[rows, order] if image_columns.size else matrix[rows]
    return copy


def _validation_split(data: TrainingData) -> Split:
    rows = len(data.answers)
    splits = data.inner_splits(5 if rows <= MOST_ROWS_TO_REPEAT else max(10, rows // MOST_VALIDATION_ROWS))
    return splits[0] if splits and len(splits[0].test) >= FEWEST_VALIDATION_ROWS else NOTHING_HELD


def _require_finite(value: float, settings: Values) -> float:
    if not math.isfinite(value):
        remedy = "lower the learning rate" if settings.get("normalise", True) else "turn on Normalise numbers"
        raise InputError(f"The network's weights grew without limit; {remedy}.")
    return value


def _notes(history: LossHistory, settings: Values) -> Iterator[Note]:
    epochs = len(history.training)
    if settings["early_stopping"] and not history.validation:
        yield Note.of("network_cannot_stop_early", epochs=epochs)
    if epochs == settings["epochs"] < MOST_EPOCHS and _still_falling(history.validation):
        more = min(3 * epochs, MOST_EPOCHS)
        fix = Retrain(f"Allow {more:,} epochs", {"settings": {"epochs": more}})
        yield Note.of("network_still_improving", fixes=(fix,), epochs=epochs)


def _still_falling(losses: list[float]) -> bool:
    """Over the last fifth of the epochs, and with something left to gain."""
    earlier = losses[: int(0.8 * len(losses))]
    return bool(earlier) and NEARLY_NOTHING * losses[0] < losses[-1] < (1 - CLEAR_GAIN) * min(earlier)
