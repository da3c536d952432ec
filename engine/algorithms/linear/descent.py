"""Three ways down a penalised log loss."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import optimize

from engine.algorithms.linear.log_loss import ROWS_PER_BATCH, LogLoss
from engine.core.charts import Axis, Chart, Line
from engine.core.work import Work

TOLERANCE = 1e-6
FEWEST_BATCHES = 100
CLOSING_STEPS = 10


@dataclass(frozen=True, eq=False)
class Objective:
    """The loss plus `l2` / 2 times each squared coefficient plus `l1` times its size (all elementwise)."""

    loss: LogLoss
    l2: np.ndarray
    l1: np.ndarray

    def smooth(self, coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        value, slope = self.loss(coefficients)
        return value + float((self.l2 * coefficients**2).sum()) / 2, slope + self.l2 * coefficients

    def l1_cost(self, coefficients: np.ndarray) -> float:
        return float((self.l1 * np.abs(coefficients)).sum())

    def shrunk(self, coefficients: np.ndarray, step: float) -> np.ndarray:
        return np.sign(coefficients) * np.maximum(np.abs(coefficients) - step * self.l1, 0)


@dataclass(frozen=True, eq=False)
class Descent:
    coefficients: np.ndarray
    losses: list[float]
    converged: bool


def descent_chart(losses: list[float], shown: int | None = None, remark: str = "") -> Chart:
    """Of the first `shown` losses, while the search is under way; otherwise of them all."""
    heights = np.array(losses[:shown])
    return Chart(
        "Loss at each step of the search",
        Axis("Step", "whole"),
        Axis("Log loss per training row, with any penalty"),
        (Line(np.arange(len(heights), dtype=float), heights, dots=len(heights) <= 100),),
        f"The search starts with every coefficient at zero, and each step lowers the loss. {remark}".strip(),
    )


def _record(losses: list[float], value: float, work: Work) -> None:
    losses.append(value)
    work.sketch(partial(descent_chart, losses, len(losses)))


def quasi_newton(
    objective: Objective,
    steps: int,
    seed: int,
    work: Work,
    start: np.ndarray | None = None,
    tolerance: float = TOLERANCE,
) -> Descent:
    """L-BFGS. Under an L1 penalty each coefficient is a difference of two that may not go below zero."""
    shape, split = objective.loss.shape, bool(objective.l1.any())
    losses: list[float] = []

    def joined(flat: np.ndarray) -> np.ndarray:
        return np.subtract(*flat.reshape(2, *shape)) if split else flat.reshape(shape)

    def value_and_slope(flat: np.ndarray) -> tuple[float, np.ndarray]:
        value, slope = objective.smooth(joined(flat))
        if split:
            value += float((objective.l1 * flat.reshape(2, *shape)).sum())
            slope = np.stack([objective.l1 + slope, objective.l1 - slope])
        if not losses:
            losses.append(value)
        return value, slope.ravel()

    def stepped(intermediate_result: optimize.OptimizeResult) -> None:
        _record(losses, intermediate_result.fun, work)
        work.report(len(losses) / (len(losses) + 30))  # the number of steps is not known beforehand

    first = np.zeros(shape) if start is None else start
    result = optimize.minimize(
        value_and_slope,
        (np.maximum([first, -first], 0) if split else first).ravel(),
        jac=True,
        method="L-BFGS-B",
        bounds=optimize.Bounds(0, np.inf) if split else None,
        callback=stepped,
        options={"maxiter": steps, "maxfun": 10 * steps + 20, "gtol": tolerance, "ftol": 1e-12, "maxcor": 20},
    )
    return Descent(joined(result.x), losses, result.status != 1)  # 1: it ran out of steps


def gradient_descent(
    objective: Objective, steps: int, seed: int, work: Work, start: np.ndarray | None = None
) -> Descent:
    """Each step is as long as still lowers the loss as much as its slope promised."""
    coefficients, step = np.zeros(objective.loss.shape) if start is None else start, 1.0
    value, slope = objective.smooth(coefficients)
    losses = [value + objective.l1_cost(coefficients)]
    for done in range(steps):
        work.report(done / steps)
        while True:
            moved = objective.shrunk(coefficients - step * slope, step)
            change = moved - coefficients
            new_value, new_slope = objective.smooth(moved)
            if new_value <= value + (slope * change).sum() + (change**2).sum() / (2 * step) + 1e-15:
                break
            step /= 2
        coefficients, value, slope = moved, new_value, new_slope
        _record(losses, value + objective.l1_cost(coefficients), work)
        if np.abs(change).max() < 100 * TOLERANCE * step:
            return Descent(coefficients, losses, True)
        step *= 1.25
    return Descent(coefficients, losses, False)


def stochastic_descent(objective: Objective, steps: int, seed: int, work: Work) -> Descent:
    """Rounds of whole passes over shuffled batches. The step is halved whenever a round fails to lower the loss."""
    loss, random = objective.loss, np.random.default_rng(seed)
    rows, coefficients = len(loss.matrix), np.zeros(loss.shape)
    step = first_step = 4 / np.sqrt(loss.shape[0])
    passes = 1 + FEWEST_BATCHES * ROWS_PER_BATCH // rows
    best = objective.smooth(coefficients)[0]
    losses, converged = [best], False
    for done in range(steps):
        work.report(max(done / steps, np.log(first_step / step) / np.log(200)))
        order = np.concatenate([random.permutation(rows) for _ in range(passes)])
        moved = loss.stochastic_pass(coefficients, order, step, objective.l2.ravel(), objective.l1.ravel())
        value = objective.smooth(moved)[0] + objective.l1_cost(moved)
        if value > best - 10 * TOLERANCE:
            step /= 2
        if value < best:
            coefficients, best = moved, value
        _record(losses, best, work)
        if converged := step < first_step / 200:
            break
    if converged and objective.l1.any():
        # The noise of batches keeps coefficients off zero; a few steps on all rows let them land there.
        closing = gradient_descent(objective, CLOSING_STEPS, seed, work.quiet(), coefficients)
        coefficients, losses = closing.coefficients, losses + closing.losses[1:]
    return Descent(coefficients, losses, converged)


SOLVERS: dict[str, Callable[[Objective, int, int, Work], Descent]] = {
    "quasi_newton": quasi_newton,
    "gradient": gradient_descent,
    "stochastic": stochastic_descent,
}
