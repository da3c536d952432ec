"""Support vector machines, with a soft margin or a hard one."""

from dataclasses import replace

import numpy as np

from engine.algorithms.algorithm import CLASS_WEIGHTS, Algorithm, Cost, Fit, Size, TrainingData
from engine.algorithms.kernels.calibration import calibrate
from engine.algorithms.kernels.choosing import KERNEL_PARTICULARS, choose_kernel, kernel_settings
from engine.algorithms.kernels.dual import Dual, Solution, Solver, Support, assemble, solve_pairs, support_details
from engine.algorithms.kernels.separating import MOST_SUPPORT, Entangled, Inseparable, has_contradictions, solve_hard
from engine.algorithms.kernels.smo import CACHE_CELLS, solve_smo
from engine.algorithms.kernels.straight import solve_straight
from engine.core.errors import InputError
from engine.core.notes import Note, Retrain
from engine.core.settings import Setting, Values
from engine.core.tasks import CLASSES, CLASSES_AND_NUMBERS, NUMBERS, Task
from engine.core.work import Work
from engine.predictors.kernels import Kernel, KernelMachine

UNSETTLED = Note.of("svm_not_converged", warning=True)
UNCALIBRATED = Note.of("svm_not_calibrated")
PROBABILITIES = Setting(
    "probabilities",
    "Calibrate probabilities",
    "Learns how sure each answer should be. Turning it off is quicker and changes no answer.",
    kind="flag",
    default=True,
    tasks=CLASSES,
    advanced=True,
)


def fit_svm(data: TrainingData, settings: Values, work: Work) -> Fit:
    kernel, limits = choose_kernel(data.matrix, settings), settings["c"] * data.weights

    def solve(dual: Dual, work: Work) -> Solution:
        return solve_straight(dual, work) if kernel.name == "linear" else solve_smo(dual, kernel, work)

    if data.classes:
        return _classifier(data, kernel, limits, solve, settings, work)
    mean, spread = float(data.answers.mean()), float(data.answers.std()) or 1.0
    targets = (data.answers - mean) / spread
    solution = solve(Dual(data.matrix, targets, -limits, limits, settings["epsilon"]), work)
    supports = [Support.of(np.arange(len(targets)), solution)]
    machine = assemble(kernel, data.matrix, np.zeros(len(targets), np.int32), supports)
    machine = replace(machine, weights=machine.weights * spread, intercepts=machine.intercepts * spread + mean)
    details = support_details(supports) | {"tube": np.array([settings["epsilon"] * spread])}
    return Fit(machine.plainest(), details, () if solution.converged else (UNSETTLED,))


def fit_hard_svm(data: TrainingData, settings: Values, work: Work) -> Fit:
    kernel = choose_kernel(data.matrix, settings)
    limits = np.full(len(data.matrix), np.inf)
    try:
        if not has_contradictions(data.matrix, data.answers, work):
            return _classifier(data, kernel, limits, lambda dual, part: solve_hard(dual, kernel, part), settings, work)
        cause = "Some rows have the same inputs but different classes, so no boundary can separate the classes"
    except Inseparable:
        boundary = "straight boundary" if kernel.name == "linear" else "boundary that this kernel can draw"
        cause = f"The classes overlap, so no {boundary} can separate them"
    except Entangled:
        cause = "The classes are so entangled that no boundary could be found to separate them"
    fix = Retrain("Use a soft margin", {"algorithm": SVM.key, "task": Task.CLASSIFICATION, "settings": dict(settings)})
    raise InputError(f"{cause}; use the soft-margin SVM (svm), which lets some rows lie on the wrong side.", (fix,))


def _classifier(
    data: TrainingData, kernel: Kernel, limits: np.ndarray, solver: Solver, settings: Values, work: Work
) -> Fit:
    matrix, answers = data.matrix, data.answers

    def trial(members: list[np.ndarray], part: Work) -> KernelMachine:
        return assemble(kernel, matrix, answers, solve_pairs(matrix, members, limits, solver, part))

    everyone = [np.flatnonzero(answers == code) for code in range(data.classes)]
    share = 0.7 if settings["probabilities"] else 1
    supports = solve_pairs(matrix, everyone, limits, solver, work.part(0, share))
    sharpness = calibrate(data, trial, work.part(share, 1)) if settings["probabilities"] else None
    machine = replace(assemble(kernel, matrix, answers, supports), sharpness=sharpness or 1.0)
    if (data.weights != 1).any():
        machine = replace(machine, offsets=-np.log(data.class_weights))
    notes = [UNCALIBRATED] if sharpness is None else []
    if not all(each.solution.converged for each in supports):
        notes.append(UNSETTLED)
    details = support_details(supports) | {"sharpness": np.array([machine.sharpness])}
    details |= {} if machine.offsets is None else {"offsets": machine.offsets}
    return Fit(machine.plainest(), details, tuple(notes))


def _cost(size: Size, settings: Values) -> Cost:
    pairs = max(size.classes * (size.classes - 1) // 2, 1)
    rows, cells = size.rows * 2 / max(size.classes, 2), size.rows * size.width
    repeats = 1 + settings.get("probabilities", False) * min(4.0, 0.3 + 2_000 / size.rows)
    if settings["kernel"] == "linear":
        each = 0.01 + rows * (2e-6 + 1e-7 * size.width + 1e-9 * size.width * min(size.width, rows))
        return Cost(repeats * pairs * each, 24 * cells + 150 * size.rows)
    each = 5e-4 + rows**2 * (3e-9 + 1e-10 * size.width) * (1 if size.classes else 2)
    return Cost(repeats * pairs * each, 28 * cells + 4 * min(rows**2, CACHE_CELLS), keeps_rows=True)


_CLASS_PARTICULARS = (
    "Each pair of classes has a machine of its own, and the answer is the class whose worst contest went best: the one "
    "that wins them all, where there is one. Probabilities are a softmax of those worst decisions, whose sharpness is "
    "fitted on rows held back from trial machines, so calibration never changes an answer. Unless the kernel is "
    "linear, a saved model contains the training rows that are support vectors."
)

SVM = Algorithm(
    key="svm",
    label="Support vector machine (SVM)",
    family="Margins and kernels",
    tasks=CLASSES_AND_NUMBERS,
    approach="direct",
    summary="Lays the widest margin it can between the classes, or a tube along the numbers, letting a few rows stray.",
    works_well="Choose it for smooth patterns in many measurements, with up to some tens of thousands of rows.",
    fit=fit_svm,
    weighs_classes=True,
    coding="one_hot",
    own_settings=(
        Setting(
            "c",
            "Strictness (C)",
            "How much a stray row costs. More follows the training rows closely; less gives a smoother model.",
            kind="number",
            default=2.0,
            low=1e-4,
            high=1e6,
            log=True,
            tries=(0.3, 1, 3, 10, 100),
        ),
        *kernel_settings("rbf"),
        Setting(
            "epsilon",
            "Tube (epsilon)",
            "Errors smaller than this cost nothing. It is measured in standard deviations of the target.",
            kind="number",
            default=0.1,
            low=0,
            high=2,
            tasks=NUMBERS,
            advanced=True,
        ),
        PROBABILITIES,
        CLASS_WEIGHTS,
    ),
    particulars="It minimises half the squared weights plus C times the summed slack, with a free intercept, as "
    "scikit-learn's SVC and SVR do. A number to predict is first scaled to a standard deviation of 1. Curved kernels "
    "are solved by sequential minimal optimisation to 0.001, and the linear one by Newton's method to 0.00001. "
    f"{KERNEL_PARTICULARS} {_CLASS_PARTICULARS}",
    pictures=("margin",),
    pictures_if_linear=("coefficients",),
    cost=_cost,
)

HARD_SVM = Algorithm(
    key="hard_svm",
    label="Hard-margin SVM",
    family="Margins and kernels",
    tasks=CLASSES,
    approach="direct",
    summary="Lays the widest margin between the classes that leaves every training row on its own side.",
    works_well="Choose it only when the classes do not overlap at all.",
    fit=fit_hard_svm,
    specialist=True,
    coding="one_hot",
    own_settings=(*kernel_settings("linear"), PROBABILITIES),
    particulars="Classes count as overlapping when no margin can be wider than a ten-billionth of a typical row's "
    "length, or a millionth under a curved kernel. A curved search is also given up when it does not settle on "
    f"thousands of rows, outgrows {MOST_SUPPORT:,} support vectors, or keeps failing more rows than that without "
    f"improving. {KERNEL_PARTICULARS} {_CLASS_PARTICULARS}",
    pictures=("margin",),
    pictures_if_linear=("coefficients",),
    cost=_cost,
)
