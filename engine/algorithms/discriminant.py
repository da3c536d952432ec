"""Linear and quadratic discriminant analysis."""

import numpy as np
from scipy import linalg

from engine import wording
from engine.algorithms.algorithm import Algorithm, Cost, Fit, Problem, Size
from engine.errors import InputError
from engine.models.gaussian import Gaussians
from engine.models.linear import Linear
from engine.notes import Note
from engine.prepare.inputs import take_rows
from engine.prepare.pca import covariance
from engine.settings import Setting, Values, choices
from engine.tasks import CLASSES
from engine.work import Work

# Singular: some column keeps less than this share of its variance once the others are known.
SINGULAR = 1e-9
LEAST_FOR_LDA, LEAST_FOR_QDA = 1e-4, 0.1  # of shrinkage, once any is needed
MOST_COVARIANCE_CELLS = 200_000_000

PRIORS = Setting(
    "priors",
    "Class priors",
    "Equal gives a rare class the same standing as a common one.",
    kind="choice",
    default="data",
    choices=choices(data="As in the data", equal="Equal (balanced)"),
)
SHRINKAGE = Setting(
    "shrinkage",
    "Shrinkage",
    "Plays down how inputs vary together, which steadies a model with few rows.",
    kind="number",
    default=None,
    low=0,
    high=1,
    auto="when needed",
    tries=(0.001, 0.01, 0.1, 0.3, 0.6, 0.9),
)


def class_priors(problem: Problem, settings: Values) -> np.ndarray:
    if settings["priors"] == "equal":
        return np.full(problem.classes, 1 / problem.classes)
    return np.bincount(problem.answers) / len(problem.answers)


class _Classes:
    """Each class's size, mean and covariance (divisor: its size), and their pooled covariance (divisor N)."""

    def __init__(self, problem: Problem, settings: Values, work: Work, keep_each: bool) -> None:
        rows, width = problem.matrix.shape
        if width * width * (problem.classes if keep_each else 1) > MOST_COVARIANCE_CELLS:
            raise InputError(
                f"{width:,} input columns are too many for this method; choose fewer, or set Principal components."
            )
        self.sizes = np.bincount(problem.answers)
        self.priors = class_priors(problem, settings)
        self.means, self.pooled = np.empty((problem.classes, width)), np.zeros((width, width))
        self.covariances = []
        for label in range(problem.classes):
            work.report(label / problem.classes)
            members = take_rows(problem.matrix, np.flatnonzero(problem.answers == label))
            self.means[label] = members.mean(axis=0)
            own = covariance(members, self.means[label], work)
            self.pooled += own * (self.sizes[label] / rows)
            if keep_each:
                self.covariances.append(own)
        total = (
            np.diag(self.pooled) + np.cov(self.means.T, aweights=self.sizes, ddof=0).reshape(width, width).diagonal()
        )
        self.constant = np.ptp(problem.matrix, axis=0) == 0
        # What shrinkage leans towards: each column's variance within classes, or a little of its whole variance.
        self.variances = np.where(self.constant, 1.0, np.maximum(np.diag(self.pooled), 1e-4 * total))

    def factor(self, own: np.ndarray, rows: int, shrinkage: float | None, least: float) -> tuple[np.ndarray, bool]:
        """The lower Cholesky factor of a covariance, and whether it took more shrinkage than was asked for."""
        own = own + np.diag(self.constant.astype(float))
        target = np.diag(self.variances)
        asked = shrinkage or 0.0
        try:
            factor = np.linalg.cholesky((1 - asked) * own + asked * target)
            if (np.diag(factor) ** 2 > SINGULAR * self.variances).all():
                return factor, False
        except np.linalg.LinAlgError:
            pass
        needed = max(len(own) / (len(own) + rows), least)
        return np.linalg.cholesky((1 - needed) * own + needed * target), True


def fit_lda(problem: Problem, settings: Values, work: Work) -> Fit:
    classes = _Classes(problem, settings, work, keep_each=False)
    factor, shrunk = classes.factor(classes.pooled, len(problem.matrix), settings["shrinkage"], least=LEAST_FOR_LDA)
    centre = classes.priors @ classes.means
    weights = linalg.cho_solve((factor, True), (classes.means - centre).T)
    intercepts = np.log(classes.priors) - np.einsum("kp,pk->k", classes.means + centre, weights) / 2
    if problem.classes == 2:
        shape = Linear(weights[:, 1:] - weights[:, :1], intercepts[1:] - intercepts[:1], "sigmoid")
    else:
        shape = Linear(np.ascontiguousarray(weights), intercepts, "softmax")
    note = Note("Some inputs repeat others or never vary within a class, so shrinkage was applied to steady the model.")
    return Fit(shape, notes=(note,) if shrunk else ())


def discriminant_axes(problem: Problem, settings: Values, work: Work) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Fisher's axes, best first: their origin, their directions as columns, and each one's share of the separation.

    A class has unit variance along each, and the last class lies on the positive side.
    """
    classes = _Classes(problem, settings, work, keep_each=False)
    factor, _ = classes.factor(classes.pooled, len(problem.matrix), settings["shrinkage"], least=LEAST_FOR_LDA)
    centre = classes.priors @ classes.means
    whitened = linalg.solve_triangular(factor, (classes.means - centre).T, lower=True)
    axes, sizes, _ = np.linalg.svd(whitened * np.sqrt(classes.priors), full_matrices=False)
    count = min(int(np.count_nonzero(sizes > SINGULAR * max(sizes[0], 1))), problem.classes - 1)
    axes, squares = axes[:, :count], sizes[:count] ** 2
    axes *= np.where(whitened[:, -1] @ axes < 0, -1, 1)
    return centre, linalg.solve_triangular(factor.T, axes), squares / (squares.sum() or 1)


def fit_qda(problem: Problem, settings: Values, work: Work) -> Fit:
    classes = _Classes(problem, settings, work, keep_each=True)
    whiteners, offsets, shrunk = [], [], 0
    for own, size, prior in zip(classes.covariances, classes.sizes, classes.priors, strict=True):
        work.check()
        factor, needed = classes.factor(own, size, settings["shrinkage"], least=LEAST_FOR_QDA)
        whiteners.append(linalg.solve_triangular(factor, np.eye(len(factor)), lower=True).T)
        offsets.append(np.log(prior) - np.log(np.diag(factor)).sum())
        shrunk += needed
    note = Note(
        f"In {wording.count(shrunk, 'class', 'classes')}, some inputs repeat others or never vary, "
        "so shrinkage was applied to steady the model."
    )
    return Fit(Gaussians(classes.means, np.array(whiteners), np.array(offsets)), notes=(note,) if shrunk else ())


def _qda_cost(size: Size, settings: Values) -> Cost:
    cells, squares = size.rows * size.width, size.classes * size.width**2
    return Cost(cells * (2e-8 + size.width * 1e-10) + squares * size.width * 1e-10, 16 * cells + 32 * squares)


LDA = Algorithm(
    key="lda",
    label="Linear discriminant (LDA)",
    family="Generative",
    tasks=CLASSES,
    approach="generative",
    summary="Treats the classes as bell-shaped clouds of one shape, which gives straight boundaries.",
    works_well="Choose it when inputs are measurements and rows are few.",
    fit=fit_lda,
    coding="reference",
    own_settings=(PRIORS, SHRINKAGE),
    particulars="The pooled covariance divides by N. Shrinkage mixes it with its own diagonal.",
    pictures=("discriminants", "class_ellipses", "coefficients"),
)
QDA = Algorithm(
    key="qda",
    label="Quadratic discriminant (QDA)",
    family="Generative",
    tasks=CLASSES,
    approach="generative",
    summary="Gives each class a bell-shaped cloud of its own shape, so boundaries curve.",
    works_well="Choose it when classes differ in their spread and each has many more rows than inputs.",
    fit=fit_qda,
    coding="reference",
    own_settings=(PRIORS, SHRINKAGE),
    particulars="Each covariance divides by its class's rows. Shrinkage mixes it with the pooled variances.",
    pictures=("class_ellipses",),
    cost=_qda_cost,
)
