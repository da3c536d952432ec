"""A network part-way through training."""

import math

import numpy as np

from engine.algorithms.networks.assembly import assemble, first_weights, parts
from engine.algorithms.networks.plan import Plan, count_weights, seconds_per_row
from engine.algorithms.networks.propagation import LOG_LOSS, Lesson, Optimiser, descend, sweep
from engine.core.settings import Values
from engine.core.work import Work, blocks

USUAL_RATES = {"adam": 0.003, "sgd": 0.02}
ADAM_MOMENTUM = 0.9
SECONDS_PER_REPORT = 0.2


def batch_size(rows: int, settings: Values) -> int:
    """Left automatic, it grows with the table: small ones need many steps, and large ones quick epochs."""
    return min(settings["batch_size"] or int(np.clip(2 ** round(math.log2(rows) / 2 + 0.5), 16, 256)), rows)


def learning_rate(settings: Values) -> float:
    return settings["learning_rate"] or USUAL_RATES[settings["solver"]]


def weight_decay(rows: int, settings: Values) -> float:
    """Left automatic, it fades as the table grows, since more rows are harder to memorise."""
    return min(0.3, 300 / rows) if settings["weight_decay"] is None else settings["weight_decay"]


def seconds_per_epoch(plan: Plan, rows: int, settings: Values) -> float:
    return rows * (seconds_per_row(plan) + 1.5e-9 * count_weights(plan) / batch_size(rows, settings))


class Learner:
    """Two that are given the same seed start from the same weights."""

    def __init__(self, plan: Plan, lesson: Lesson, settings: Values, seed: int) -> None:
        self._lesson, self._random, self._steps = lesson, np.random.default_rng(seed), 0
        self._machine = assemble(plan, settings["activation"], settings["dropout"])
        rows = len(lesson.answers)
        self._batch_size = batch_size(rows, settings)
        batches = SECONDS_PER_REPORT / seconds_per_epoch(plan, rows, settings) * rows / self._batch_size
        self._stretch = math.ceil(batches) * self._batch_size

        weights = first_weights(plan, settings["activation"], self._random)
        slopes, velocities, squares, decays = np.zeros((4, len(weights)), np.float32)
        for matrix, _ in parts(plan, decays):
            matrix[:] = 1
        if lesson.loss == LOG_LOSS:  # starting from the classes' shares spares the first epochs from learning them
            totals = np.bincount(lesson.answers.astype(np.intp), lesson.row_weights)
            weights[-len(totals) :] = np.log(totals / totals.max())
        adam = settings["solver"] == "adam"
        self._descent = Optimiser(
            *(weights, weights.copy(), slopes, velocities, squares, decays),
            adam=adam,
            rate=float(learning_rate(settings)),
            momentum=ADAM_MOMENTUM if adam else float(settings["momentum"]),
            decay=float(weight_decay(rows, settings)),
        )

    @property
    def weights(self) -> np.ndarray:
        """Averaged over the latest steps, which evens out the jitter of single batches."""
        return self._descent.averaged

    def run_epoch(self, rows: np.ndarray, work: Work) -> float:
        """One pass over these rows in a new order. Returns their mean loss as they were met."""
        order, losses = self._random.permutation(rows), np.zeros(len(rows))
        for stretch in blocks(len(rows), self._stretch):
            some, size = order[stretch], self._batch_size
            keys = self._random.integers(2**32, size=math.ceil(len(some) / size))
            descend(
                self._machine,
                self._lesson,
                some,
                self._descent,
                size,
                self._steps,
                losses[stretch],
                keys,
                work.stop_flag,
            )
            self._steps += len(keys)
            work.report(stretch.stop / len(rows))
        return float(losses.mean())

    def losses(self, rows: np.ndarray, work: Work) -> np.ndarray:
        losses = np.zeros(len(rows))
        sweep(self._machine, self._lesson, rows, self.weights, np.empty(0, np.float32), losses, 0, work.stop_flag)
        work.check()
        return losses
