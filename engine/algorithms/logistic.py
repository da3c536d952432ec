"""Logistic regression: sigmoid for two classes, softmax for more."""

import numpy as np
from scipy import linalg

from engine.algorithms.algorithm import CLASS_WEIGHTS, Algorithm, Fit, Problem
from engine.algorithms.descent import SOLVERS, Objective
from engine.algorithms.least_squares import redundancy_notes, triangle, without_redundant
from engine.algorithms.log_loss import LogLoss
from engine.models.linear import Linear
from engine.notes import Note
from engine.offers import Offer
from engine.settings import Setting, Values, choices
from engine.tasks import CLASSES
from engine.work import Work

MOST_COEFFICIENTS_WITH_ERRORS = 1_000
NEWTON_STEPS = 8
MOST_STEPS = 100_000

SEPARATED = Note(
    "The inputs split some of the rows perfectly, so without a penalty some coefficients have no true size and "
    "no standard errors can be given; choose the L2 penalty.",
    warning=True,
)


def _penalised(settings: Values) -> bool:
    return settings["regularisation"] != "none" and settings["penalty"] > 0


def fit_logistic(problem: Problem, settings: Values, work: Work) -> Fit:
    rows, width = problem.matrix.shape
    penalised = _penalised(settings)
    kept = np.arange(width) if penalised else _independent_columns(problem.matrix, work)
    # The search runs on standardised columns whatever the preparation; the penalty is rescaled to match.
    matrix = np.asfortranarray(problem.matrix[:, kept])
    centres = matrix.mean(axis=0)
    matrix -= centres
    scales = np.sqrt((np.einsum("ij,ij->j", matrix, matrix) + 4 * settings["penalty"] * penalised) / rows)
    matrix /= scales

    loss = LogLoss(matrix, problem.answers, problem.weights, problem.classes, work)
    strength = np.append(0, np.full(len(kept), settings["penalty"] * penalised / rows))[:, None]
    stretch = np.append(1, scales)[:, None]
    l1 = settings["regularisation"] == "l1"
    objective = Objective(loss, strength / stretch**2 * (not l1), strength / stretch * l1)
    descent = SOLVERS[settings["solver"]](objective, settings["iterations"], problem.seed, work)

    def in_prepared_units(standardised: np.ndarray) -> np.ndarray:
        full = np.zeros((width + 1, *standardised.shape[1:]))
        full[kept + 1] = (standardised[1:].T / scales).T
        full[0] = standardised[0] - np.tensordot(centres, full[kept + 1], 1)
        return full

    coefficients = descent.coefficients
    dropped = np.setdiff1d(np.arange(width), kept)
    details = {"losses": np.array(descent.losses), "dropped": dropped + 1}
    notes = list(redundancy_notes([problem.names[column] for column in dropped]))
    if not descent.converged:
        text = f"The fit had not settled after {settings['iterations']:,} steps; allow more, or raise the penalty."
        more = min(10 * settings["iterations"], MOST_STEPS)
        offer = Offer(f"Allow {more:,} steps", {"settings": {"iterations": more}})
        notes.append(Note(text, warning=True, offers=(offer,) * (more > settings["iterations"])))
    elif not penalised and coefficients.size <= MOST_COEFFICIENTS_WITH_ERRORS:
        if (peak := _exact_peak(loss, coefficients)) is None:
            notes.append(SEPARATED)
        else:
            coefficients, root = peak
            if settings["class_weights"] == "none":  # weights are not counts of rows, so the errors would mislead
                details["error_root"] = in_prepared_units(root / np.sqrt(rows))
    full = in_prepared_units(coefficients)
    return Fit(Linear(full[1:].copy(), full[0].copy(), loss.link), details, tuple(notes))


def _independent_columns(matrix: np.ndarray, work: Work) -> np.ndarray:
    factor = triangle([np.ones((len(matrix), 1)), matrix], work.quiet())
    return np.array(without_redundant(factor, matrix.shape[1] + 1, work)[1][1:], np.int64) - 1


def _exact_peak(loss: LogLoss, near: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """Newton's steps to the likelihood's maximum, and a square root of the inverse curvature there.

    None where there is no maximum: on separable classes the steps never get shorter.
    """
    terms, scores = loss.shape
    fixed = int(scores > 1)  # softmax needs one class held at zero
    coefficients = near - near[:, :1] * fixed
    for _ in range(NEWTON_STEPS):
        try:
            factor = np.linalg.cholesky(loss.curvature(coefficients))
        except np.linalg.LinAlgError:
            return None
        step = linalg.cho_solve((factor, True), loss(coefficients)[1][:, fixed:].T.ravel())
        coefficients[:, fixed:] -= step.reshape(-1, terms).T
        if np.abs(step).max() < 1e-7:
            inverse = linalg.solve_triangular(factor, np.eye(len(factor)), lower=True).T
            root = np.zeros((terms, scores, len(factor)))
            root[:, fixed:] = inverse.reshape(-1, terms, len(factor)).swapaxes(0, 1)
            return coefficients, root
    return None


LOGISTIC = Algorithm(
    key="logistic",
    label="Logistic regression",
    family="Linear",
    tasks=CLASSES,
    approach="probabilities",
    summary="Adds up the inputs, each times a coefficient, and turns the sum into a probability.",
    works_well="A good first choice: quick, steady with few rows, and explained by odds ratios.",
    fit=fit_logistic,
    coding=lambda settings: "one_hot" if _penalised(settings) else "reference",
    own_settings=(
        Setting(
            "regularisation",
            "Regularisation",
            "L2 keeps coefficients modest; L1 sets weak ones to zero; None gives p-values.",
            kind="choice",
            default="l2",
            choices=choices(l2="L2 (ridge)", l1="L1 (lasso)", none="None"),
        ),
        Setting(
            "penalty",
            "Penalty",
            "How hard large coefficients are held back. More gives a simpler model.",
            kind="number",
            default=1.0,
            low=0,
            high=1e6,
            log=True,
            when=("regularisation", ("l2", "l1")),
        ),
        Setting(
            "solver",
            "Solver",
            "How the best coefficients are searched for. Quasi-Newton is the quickest.",
            kind="choice",
            default="quasi_newton",
            advanced=True,
            choices=choices(quasi_newton="Quasi-Newton", gradient="Gradient descent", stochastic="Stochastic gradient"),
        ),
        Setting(
            "iterations",
            "Most steps",
            "The search ends sooner once it has settled.",
            kind="whole",
            default=2_000,
            low=1,
            high=MOST_STEPS,
            log=True,
            advanced=True,
        ),
        CLASS_WEIGHTS,
    ),
    particulars="It minimises the summed log loss plus the penalty times half the squared coefficients (L2) or times "
    "their sizes (L1), so the penalty is scikit-learn's 1 / C. The intercept is free.",
    pictures=("coefficients", "loss"),
)
