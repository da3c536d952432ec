"""Kernel ridge regression: exact on a short table, and on a sample of centres on a long one."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from engine.algorithms.algorithm import Algorithm, Cost, Fit, Size, TrainingData
from engine.algorithms.kernels.choosing import KERNEL_PARTICULARS, choose_kernel, kernel_settings
from engine.algorithms.kernels.factorising import add_products, factorise, solve_with
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.settings import Setting, Values
from engine.core.splitting import Split
from engine.core.tasks import NUMBERS
from engine.core.work import Work, blocks
from engine.predictors.kernels import Kernel, KernelMachine
from engine.predictors.linear import Linear
from engine.predictors.predictor import Predictor

MOST_EXACT_ROWS = 5_000
USUAL_CENTRES, FEWEST_CENTRES = 2_000, 500
# Rows times centres squared: past this, a longer table gets fewer centres.
MOST_PRODUCTS = 2e11
# An eigendecomposition cannot be stopped, and one of this size is over in a moment.
ROWS_LEFT_OUT_IN_TURN = 600
TRIAL_ROWS, MOST_HELD_BACK = 2_000, 10_000
ROWS_PER_BLOCK = 2_000
# Candidates, as multiples of a row's mean likeness to itself.
PENALTIES = np.logspace(-6, 4, 41)
STRIDE = 2
# Centres that lie close together have all but equal likenesses, which no penalty on roughness tells apart.
JITTER = 1e-10


class _Trial(NamedTuple):
    """It learns from the first `seen` rows, and is judged on those from `judged` on."""

    seen: int
    judged: int
    independent: bool


def centre_count(rows: int, settings: Values) -> int:
    if settings["centres"] is not None:
        return min(rows, settings["centres"])
    if rows <= MOST_EXACT_ROWS:
        return rows
    return int(np.clip(round(np.sqrt(MOST_PRODUCTS / rows), -2), FEWEST_CENTRES, USUAL_CENTRES))


def fit_kernel_ridge(data: TrainingData, settings: Values, work: Work) -> Fit:
    (count, width), kernel = data.matrix.shape, choose_kernel(data.matrix, settings)
    straight, order = kernel.name == "linear", np.random.default_rng(data.seed).permutation(count)
    # The rows go in the order: those that a trial learns from, any that it must not use, and those that judge it.
    split = (data.inner_splits(max(5, count // MOST_HELD_BACK)) or [Split(order[:0])])[0]
    seen, unseen = split.masks(count)
    places = np.argsort((unseen.astype(int) - seen)[order], kind="stable")
    trial, order = _Trial(int(seen.sum()), count - len(split.test), data.structure.independent), order[places]
    middle = data.matrix.mean(axis=0) * straight
    mean, spread = float(data.answers.mean()), float(data.answers.std()) or 1.0
    rows, targets = data.matrix[order], (data.answers[order] - mean) / spread
    rows -= middle
    centres = rows[np.sort(np.argsort(places)[: count if straight else centre_count(count, settings)])]
    exact = count < width if straight else len(centres) == count
    try:
        if exact:
            weights, penalty = _exact(kernel, rows, targets, settings["penalty"], trial, work)
        else:
            weights, penalty = _reduced(kernel, rows, targets, centres, settings["penalty"], trial, work)
    except np.linalg.LinAlgError:
        raise InputError(
            "These rows are too alike to solve for with so small a penalty; raise it, or turn on Normalise numbers."
        ) from None

    weights = spread * (weights @ rows if straight and exact else weights)[:, None]
    predictor: Predictor
    if straight:
        predictor = Linear(weights, mean - middle @ weights)
    else:
        predictor = KernelMachine(kernel, centres, np.array([len(centres)], np.int64), weights, np.array([mean]))
    notes = []
    if settings["penalty"] is None:
        notes.append(Note.of("kernel_ridge_penalty_chosen", penalty=penalty))
    if len(centres) < count:
        notes.append(Note.of("kernel_ridge_approximated", rows=count, centres=len(centres)))
    return Fit(predictor, {"penalty": np.array([penalty])}, tuple(notes), tuned={"penalty": penalty})


def _exact(
    kernel: Kernel, rows: np.ndarray, targets: np.ndarray, penalty: float | None, trial: _Trial, work: Work
) -> tuple[np.ndarray, float]:
    likeness = kernel.between(rows, rows, work)
    seen = min(TRIAL_ROWS, trial.seen)

    def error(candidate: float) -> float:
        weights = solve_with(factorise(likeness[:seen, :seen].copy(), candidate, work.quiet()), targets[:seen])
        return float(np.square(likeness[trial.judged :, :seen] @ weights - targets[trial.judged :]).sum())

    if penalty is None:
        penalty = _choose_penalty(kernel, rows, targets, error, trial, work.part(0.1, 0.5))
    return solve_with(factorise(likeness, penalty, work.part(0.5, 1)), targets), penalty


def _reduced(
    kernel: Kernel,
    rows: np.ndarray,
    targets: np.ndarray,
    centres: np.ndarray,
    penalty: float | None,
    trial: _Trial,
    work: Work,
) -> tuple[np.ndarray, float]:
    """Penalised least squares on the columns themselves, or on the likenesses to the centres (Nyström's method)."""
    straight = kernel.name == "linear"
    roughness = np.eye(rows.shape[1]) if straight else kernel.between(centres, centres, work)
    products, moments = np.zeros(roughness.shape), np.zeros(len(roughness))
    seen, judged = trial.seen, rows[trial.judged :]

    def learn(some: np.ndarray, answers: np.ndarray, part: Work) -> None:
        for block in blocks(len(some), ROWS_PER_BLOCK):
            part.report(block.start / len(some))
            features = some[block] if straight else kernel.between(some[block], centres, part)
            add_products(products, features, part)
            moments[:] += answers[block] @ features

    def solve(candidate: float) -> np.ndarray:
        jitter = 0.0 if straight else JITTER * products.diagonal().mean()
        return solve_with(factorise(products + candidate * roughness, jitter, work.quiet()), moments)

    def error(candidate: float) -> float:
        weights = solve(candidate)
        guesses = judged @ weights if straight else kernel.sums(judged, centres, weights, work.quiet())
        return float(np.square(guesses - targets[trial.judged :]).sum())

    learn(rows[:seen], targets[:seen], work.part(0, 0.65))
    if penalty is None:
        penalty = _choose_penalty(kernel, rows, targets, error, trial, work.part(0.65, 0.85))
    learn(rows[seen:], targets[seen:], work.part(0.85, 1))
    return solve(penalty), penalty


def _choose_penalty(
    kernel: Kernel, rows: np.ndarray, targets: np.ndarray, error: Callable[[float], float], trial: _Trial, work: Work
) -> float:
    """The best by leave-one-out on a sample. Longer or dependent rows then walk on from there while `error` falls."""
    sample = rows[:ROWS_LEFT_OUT_IN_TURN]
    likeness = kernel.between(sample, sample, work)
    candidates = PENALTIES * (likeness.diagonal().mean() or 1.0)
    best = int(leave_one_out_errors(likeness, targets[: len(sample)], candidates).argmin())
    if len(rows) > 2 * len(sample) or not trial.independent:
        error_at = cache(lambda place: error(float(candidates[place])))
        if not trial.independent:  # leaving one out rewards memorising, so its choice may be far too weak
            best = min(range(best, len(candidates), 2 * STRIDE), key=error_at)
        for stride in (-STRIDE, STRIDE):
            while 0 <= best + stride < len(candidates) and error_at(best + stride) < 0.999 * error_at(best):
                best += stride
                work.report(1 - 2 / error_at.cache_info().currsize)
    return float(candidates[best])


def leave_one_out_errors(likeness: np.ndarray, targets: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """The mean squared error under each penalty, with an intercept that is learned without the row too."""
    values, vectors = np.linalg.eigh(likeness)
    inverses = 1 / (np.maximum(values, 0)[:, None] + penalties)
    weights, level = (vectors @ (inverses * (side @ vectors)[:, None]) for side in (targets, np.ones(len(targets))))
    weights -= level * weights.sum(axis=0) / level.sum(axis=0)
    return np.square(weights / (vectors**2 @ inverses - level**2 / level.sum(axis=0))).mean(axis=0)


def _cost(size: Size, settings: Values) -> Cost:
    rows, width = size.rows, size.width
    side = min(rows, width) if settings["kernel"] == "linear" else centre_count(rows, settings)
    seconds = rows * side * (6e-9 + 5e-11 * width + 2.5e-11 * side * (side < rows)) + 1e-11 * side**3
    seconds += (settings["penalty"] is None) * (0.05 + 5e-11 * min(side, TRIAL_ROWS) ** 3)
    return Cost(seconds, 16 * rows * width + 8 * side**2 * (1.5 if side == rows else 5), keeps_rows=True)


KERNEL_RIDGE = Algorithm(
    key="kernel_ridge",
    label="Kernel ridge regression",
    family="Margins and kernels",
    tasks=NUMBERS,
    approach="direct",
    summary="Fits a smooth curve or surface, built from how like each training row a new one is.",
    works_well="Choose it when the answer bends smoothly with the inputs, and few values are wild.",
    fit=fit_kernel_ridge,
    coding="one_hot",
    own_settings=(
        Setting(
            "penalty",
            "Penalty",
            "How hard bends are held back. More gives a smoother model.",
            kind="number",
            default=None,
            low=1e-8,
            high=1e6,
            log=True,
            auto="automatic",
            tries=(0.001, 0.01, 0.1, 1, 10),
        ),
        *kernel_settings("rbf"),
        Setting(
            "centres",
            "Most centres",
            "How many training rows the curve is built on. More is closer to exact, but slower.",
            kind="whole",
            default=None,
            low=10,
            high=10_000,
            log=True,
            auto="automatic",
            when=("kernel", ("rbf", "polynomial")),
            advanced=True,
        ),
    ),
    particulars="It minimises the summed squared error plus the penalty times the squared weights in the kernel's "
    "space, after taking away the target's mean, so the penalty is scikit-learn's alpha. The linear kernel gives "
    f"ordinary ridge regression. The automatic penalty is the best by leave-one-out on up to {ROWS_LEFT_OUT_IN_TURN} "
    f"rows, refined on held-back rows in a longer table. The solution is exact up to {MOST_EXACT_ROWS:,} rows; beyond, "
    f"every row is learned from but only {FEWEST_CENTRES} to {USUAL_CENTRES:,} drawn at random are centres (Nyström's "
    f"method). {KERNEL_PARTICULARS} Unless the kernel is linear, a saved model contains the centres.",
    pictures_if_linear=("coefficients",),
    cost=_cost,
)
