"""Linear and quadratic discriminant analysis."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from scipy import linalg

from engine.algorithms.algorithm import CALIBRATE, Algorithm, Cost, Fit, Size, TrainingData
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.settings import Setting, Values, choices
from engine.core.tasks import CLASSES
from engine.core.work import Work
from engine.predictors.generative import Gaussians
from engine.predictors.linear import Linear
from engine.preprocessing.inputs import take_rows
from engine.preprocessing.pca import covariance

# Singular: some column keeps less than this share of its variance once the others are known.
SINGULAR = 1e-9
LEAST_FOR_LDA, LEAST_FOR_QDA = 1e-4, 0.1  # of shrinkage, once any is needed
# Of a column's whole variance: stands in for that within classes where no class varies at all.
LEAST_WITHIN = 1e-4
MOST_COVARIANCE_CELLS = 200_000_000

PRIORS = Setting(
    "priors",
    "Class priors",
    "Equal gives a rare class the same standing as a common one.",
    kind="choice",
    default="data",
    choices=choices(data="As in the data", equal="Equal (balanced)"),
)
# Calibrating would draw equal priors back toward those of the data.
CALIBRATE_BY_DATA = replace(CALIBRATE, when=("priors", ("data",)))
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


def class_priors(data: TrainingData, settings: Values) -> np.ndarray:
    if settings["priors"] == "equal":
        return np.full(data.classes, 1 / data.classes)
    return np.bincount(data.answers) / len(data.answers)


class _Classes:
    """Each class's size, mean and covariance (divisor: its size), and their pooled covariance (divisor N)."""

    def __init__(self, data: TrainingData, settings: Values, work: Work, keep_each: bool) -> None:
        rows, width = data.matrix.shape
        if width * width * (data.classes if keep_each else 1) > MOST_COVARIANCE_CELLS:
            raise InputError(
                f"{width:,} input columns are too many for this method; choose fewer, or set Principal components."
            )
        self.sizes = np.bincount(data.answers)
        self.priors = class_priors(data, settings)
        self.means, self.pooled = np.empty((data.classes, width)), np.zeros((width, width))
        self.covariances = []
        for label in range(data.classes):
            work.report(label / data.classes)
            members = take_rows(data.matrix, np.flatnonzero(data.answers == label))
            self.means[label] = members.mean(axis=0)
            own = covariance(members, self.means[label], work)
            self.pooled += own * (self.sizes[label] / rows)
            if keep_each:
                self.covariances.append(own)
        within, shares = np.diag(self.pooled), self.sizes / rows
        total = within + shares @ (self.means - shares @ self.means) ** 2
        self.constant = np.ptp(data.matrix, axis=0) == 0
        # What shrinkage leans towards: each column's variance within classes, or a little of its whole variance.
        self.variances = np.where(self.constant, 1.0, np.maximum(within, LEAST_WITHIN * total))

    def factor(self, own: np.ndarray, rows: int, shrinkage: float | None, least: float) -> tuple[np.ndarray, bool]:
        """The lower Cholesky factor of a covariance, and whether it took more shrinkage than was asked for."""
        own = own + np.diag(self.constant.astype(float))
        target = np.diag(self.variances)
        asked = shrinkage or 0.0
        with suppress(np.linalg.LinAlgError):
            factor = np.linalg.cholesky((1 - asked) * own + asked * target)
            if (np.diag(factor) ** 2 > SINGULAR * self.variances).all():
                return factor, False
        needed = max(len(own) / (len(own) + rows), least)
        return np.linalg.cholesky((1 - needed) * own + needed * target), True


def fit_lda(data: TrainingData, settings: Values, work: Work) -> Fit:
    classes = _Classes(data, settings, work, keep_each=False)
    factor, shrunk = classes.factor(classes.pooled, len(data.matrix), settings["shrinkage"], least=LEAST_FOR_LDA)
    centre = classes.priors @ classes.means
    weights = linalg.cho_solve((factor, True), (classes.means - centre).T)
    intercepts = np.log(classes.priors) - np.einsum("kp,pk->k", classes.means + centre, weights) / 2
    if data.classes == 2:
        predictor = Linear(weights[:, 1:] - weights[:, :1], intercepts[1:] - intercepts[:1], "sigmoid")
    else:
        predictor = Linear(np.ascontiguousarray(weights), intercepts, "softmax")
    return Fit(predictor, notes=(Note.of("lda_shrunk"),) if shrunk else ())


def discriminant_axes(data: TrainingData, settings: Values, work: Work) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Fisher's axes, best first: their origin, their directions as columns, and each one's share of the separation.

    A class has unit variance along each, and the last class lies on the positive side.
    """
    classes = _Classes(data, settings, work, keep_each=False)
    factor, _ = classes.factor(classes.pooled, len(data.matrix), settings["shrinkage"], least=LEAST_FOR_LDA)
    centre = classes.priors @ classes.means
    whitened = linalg.solve_triangular(factor, (classes.means - centre).T, lower=True)
    axes, sizes, _ = np.linalg.svd(whitened * np.sqrt(classes.priors), full_matrices=False)
    count = min(int(np.count_nonzero(sizes > SINGULAR * max(sizes[0], 1))), data.classes - 1)
    axes, squares = axes[:, :count], sizes[:count] ** 2
    axes *= np.where(whitened[:, -1] @ axes < 0, -1, 1)
    return centre, linalg.solve_triangular(factor.T, axes), squares / (squares.sum() or 1)


def _rounding_variances(matrix: np.ndarray, work: Work) -> np.ndarray:
    """For a column of two values, the variance of an even spread as wide as the step between them. Otherwise 0."""

    def variance(column: np.ndarray) -> float:
        low, high = column.min(), column.max()
        return (high - low) ** 2 / 12 if ((column == low) | (column == high)).all() else 0.0

    return np.array(work.quiet().map(variance, matrix.T))


def fit_qda(data: TrainingData, settings: Values, work: Work) -> Fit:
    classes = _Classes(data, settings, work, keep_each=True)
    factors, shrunk = np.empty((data.classes, *classes.pooled.shape)), 0
    for factor, own, size in zip(factors, classes.covariances, classes.sizes, strict=True):
        work.check()
        factor[:], needed = classes.factor(own, size, settings["shrinkage"], least=LEAST_FOR_QDA)
        shrunk += needed
    # A rare label hardly varies in any class, so shrinkage leaves its bell curve a spike that outvotes all else.
    if shrunk and (widening := _rounding_variances(data.matrix, work)).any():
        for factor in factors:
            work.check()
            factor[:] = np.linalg.cholesky(factor @ factor.T + np.diag(widening))
    whiteners = np.empty(factors.shape)
    for whitener, factor in zip(whiteners, factors, strict=True):
        work.check()
        whitener[:] = linalg.solve_triangular(factor, np.eye(len(factor)), lower=True).T
    offsets = np.log(classes.priors) - np.log(factors.diagonal(axis1=1, axis2=2)).sum(axis=1)
    note = Note.of("qda_shrunk", classes=shrunk)
    return Fit(Gaussians(classes.means, whiteners, offsets), notes=(note,) if shrunk else ())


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
    own_settings=(PRIORS, SHRINKAGE, CALIBRATE_BY_DATA),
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
    own_settings=(PRIORS, SHRINKAGE, CALIBRATE_BY_DATA),
    particulars="Each covariance divides by its class's rows. Shrinkage mixes it with the pooled variances. "
    "Where one is singular, every column of two values, such as a label's, also gains a twelfth of the squared step "
    "between them as variance in every class.",
    pictures=("class_ellipses",),
    cost=_qda_cost,
)
