"""Logistic regression: sigmoid for two classes, softmax for more."""

import numpy as np

from engine.algorithms.algorithm import CLASS_WEIGHTS, Algorithm, Cost, Fit, Size, TrainingData
from engine.algorithms.linear.descent import SOLVERS, Objective
from engine.algorithms.linear.evidence import AMPLE_ROWS, USUAL, evident_penalty, worth_choosing
from engine.algorithms.linear.least_squares import redundancy_notes, triangle, without_redundant
from engine.algorithms.linear.log_loss import LogLoss, maximum_likelihood
from engine.core.notes import Note, Retrain
from engine.core.settings import Setting, Values, choices
from engine.core.tasks import CLASSES
from engine.core.work import Work
from engine.predictors.linear import Linear

MOST_COEFFICIENTS_WITH_ERRORS = 1_000
USUAL_STEPS, MOST_STEPS = 2_000, 100_000

SEPARATED = Note.of(
    "logistic_separated",
    warning=True,
    fixes=(Retrain("Use the L2 penalty", {"settings": {"regularisation": "l2", "penalty": None}}),),
)


def _penalised(settings: Values) -> bool:
    return settings["regularisation"] != "none" and settings["penalty"] != 0


def fit_logistic(data: TrainingData, settings: Values, work: Work) -> Fit:
    rows, width = data.matrix.shape
    penalised, l1 = _penalised(settings), settings["regularisation"] == "l1"
    penalty = (settings["penalty"] or USUAL) * penalised
    kept = np.arange(width) if penalised else _independent_columns(data.matrix, work)
    # The search runs on standardised columns whatever the preprocessor; the penalty is rescaled to match.
    matrix = np.asfortranarray(data.matrix[:, kept])
    centres = matrix.mean(axis=0)
    matrix -= centres
    scales = np.sqrt((np.einsum("ij,ij->j", matrix, matrix) + 4 * penalty) / rows)
    matrix /= scales

    loss = LogLoss(matrix, data.answers, data.weights, data.classes, work)
    to_prepared = np.append(0, 1 / scales)[:, None]  # the intercept is free

    def objective(size: float, l1: bool = False) -> Objective:
        return Objective(loss, size / rows * to_prepared**2 * (not l1), size / rows * to_prepared * l1)

    notes = []
    if penalised and settings["penalty"] is None and worth_choosing(rows, loss.shape[0] * loss.shape[1]):
        penalty = evident_penalty(objective, scales, data.seed, work.part(0, 0.5))
        if l1:  # the L1 penalty that expects coefficients of the same variance
            penalty = float(np.sqrt(2 * penalty))
        notes.append(Note.of("logistic_penalty_chosen", penalty=penalty))
        work = work.part(0.5, 1)
    descent = SOLVERS[settings["solver"]](objective(penalty, l1), settings["iterations"], data.seed, work)

    def in_prepared_units(standardised: np.ndarray) -> np.ndarray:
        full = np.zeros((width + 1, *standardised.shape[1:]))
        full[kept + 1] = (standardised[1:].T / scales).T
        full[0] = standardised[0] - np.tensordot(centres, full[kept + 1], 1)
        return full

    coefficients = descent.coefficients
    dropped = np.setdiff1d(np.arange(width), kept)
    details = {"losses": np.array(descent.losses), "dropped": dropped + 1}
    details |= {"penalty": np.array([float(penalty)]), "settled": np.array([int(descent.converged)])}
    notes += redundancy_notes([data.names[column] for column in dropped])
    if not descent.converged:
        notes.append(_unsettled(settings))
    elif not penalised and coefficients.size <= MOST_COEFFICIENTS_WITH_ERRORS:
        if (optimum := maximum_likelihood(loss, coefficients)) is None:
            notes.append(SEPARATED)
            details["separated"] = np.ones(1, np.int64)
        else:
            coefficients = optimum.coefficients
            root, flat_root = (in_prepared_units(each / np.sqrt(rows)) for each in (optimum.root, optimum.flat_root))
            if flat_root.size:
                notes.append(_partly_separated(data.names, root, flat_root))
            details |= {"error_root": root, "flat_root": flat_root}
    full = in_prepared_units(coefficients)
    predictor = Linear(full[1:].copy(), full[0].copy(), loss.link)
    return Fit(predictor, details, tuple(notes), tuned={"penalty": penalty} if penalised else {})


def _unsettled(settings: Values) -> Note:
    steps, fixes = settings["iterations"], []
    if settings["solver"] != "quasi_newton":
        fixes.append(Retrain("Use the quasi-Newton solver", {"settings": {"solver": "quasi_newton"}}))
    if steps < MOST_STEPS:
        more = min(max(10 * steps, USUAL_STEPS), MOST_STEPS)
        fixes.append(Retrain(f"Allow {more:,} steps", {"settings": {"iterations": more}}))
    code = "logistic_not_converged" if _penalised(settings) else "unpenalised_logistic_not_converged"
    return Note.of(code, warning=True, fixes=fixes, steps=steps)


def _independent_columns(matrix: np.ndarray, work: Work) -> np.ndarray:
    factor = triangle([np.ones((len(matrix), 1)), matrix], work.quiet())
    return np.array(without_redundant(factor, matrix.shape[1] + 1, work)[1][1:], np.int64) - 1


def _partly_separated(names: tuple[str, ...], root: np.ndarray, flat_root: np.ndarray) -> Note:
    unbounded = (np.linalg.norm(flat_root, axis=2) > np.linalg.norm(root, axis=2)).any(axis=1)[1:]
    if not unbounded.any():
        return SEPARATED
    culprits = [name for name, culprit in zip(names, unbounded, strict=True) if culprit]
    return Note.of("logistic_partly_separated", warning=True, fixes=SEPARATED.fixes, terms=culprits)


def _cost(size: Size, settings: Values) -> Cost:
    cells, scores = size.rows * size.width, 1 if size.classes == 2 else size.classes
    terms = (size.width + 1) * scores
    usual = {"quasi_newton": 30 if scores == 1 else 120, "gradient": 300, "stochastic": 150}[settings["solver"]]
    steps = min(usual * (3 if settings["regularisation"] == "l1" else 1), settings["iterations"])
    seconds = cells * 2e-8
    if not _penalised(settings):
        seconds += cells * size.width * 1e-10 + size.rows * terms**2 * 2e-10 * (terms <= MOST_COEFFICIENTS_WITH_ERRORS)
    elif settings["penalty"] is None and worth_choosing(size.rows, terms):
        steps += 100
        seconds += min(size.width, size.rows, 1_000) ** 2 * size.width * 2e-9
    step = cells * (1e-9 + scores * 4e-10) + size.rows * scores * 1e-8 + terms * 3e-7
    return Cost(seconds + steps * step, 16 * cells + 800 * terms)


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
            default=None,
            low=0,
            high=1e6,
            log=True,
            auto="automatic",
            when=("regularisation", ("l2", "l1")),
            tries=(0.01, 0.1, 1, 10, 100),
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
            default=USUAL_STEPS,
            low=1,
            high=MOST_STEPS,
            log=True,
            advanced=True,
        ),
        CLASS_WEIGHTS,
    ),
    particulars="It minimises the summed log loss plus the penalty times half the squared coefficients (L2) or times "
    "their sizes (L1), so the penalty is scikit-learn's 1 / C. The intercept is free. The automatic L2 penalty is "
    "the one that the training rows make most likely (MacKay's evidence rule), and the automatic L1 penalty is the "
    f"square root of twice that. With {AMPLE_ROWS} or more rows for each coefficient, either is 1.",
    pictures=("coefficients", "descent"),
    cost=_cost,
)
