"""What ridge and lasso share: their penalty, their sums of products, and the form of their results."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from engine.algorithms.algorithm import Fit, TrainingData
from engine.algorithms.linear.least_squares import fit_least_squares
from engine.core.notes import Note
from engine.core.settings import Setting, Values
from engine.core.work import Work, blocks
from engine.predictors.linear import Linear
from engine.preprocessing.preprocessor import Coding

CELLS_PER_BLOCK = 100_000
FEWEST_ROWS_PER_BLOCK = 256

PENALTY = Setting(
    "penalty",
    "Penalty",
    "How hard large coefficients are held back. More gives a simpler model.",
    kind="number",
    default=None,
    low=0,
    high=1e15,
    log=True,
    auto="automatic",
    tries=(0.001, 0.01, 0.1, 1, 10, 100, 1_000),
)


@dataclass(frozen=True, eq=False)
class PenaltySearch:
    """The mean squared error, on rows held out from the training rows, under each penalty, strongest first."""

    penalties: np.ndarray
    errors: np.ndarray

    @property
    def best(self) -> float:
        return float(self.penalties[self.errors.argmin()])


class Centred:
    """The inputs with the answers as a last column, each less its mean, which leaves the intercept free."""

    def __init__(self, data: TrainingData, work: Work) -> None:
        self.training, self._work = data, work
        self.rows, self.width = data.matrix.shape
        self.means = np.append(data.matrix.mean(axis=0), data.answers.mean())

    def take(self, rows: slice | np.ndarray) -> np.ndarray:
        answers = self.training.answers[rows]
        block = np.empty((len(answers), self.width + 1), order="F")
        np.subtract(self.training.matrix[rows], self.means[:-1], out=block[:, :-1])
        np.subtract(answers, self.means[-1], out=block[:, -1])
        return block

    def pieces(self, rows: int) -> list[slice]:
        return blocks(rows, max(CELLS_PER_BLOCK // (self.width + 1), FEWEST_ROWS_PER_BLOCK))

    def sums(self, rows: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Over these rows, or all: the sum of each column, and of the product of each pair."""
        totals, products = np.zeros(self.width + 1), np.zeros((self.width + 1, self.width + 1))
        for piece in self.pieces(self.rows if rows is None else len(rows)):
            self._work.check()
            block = self.take(piece if rows is None else rows[piece])
            totals += block.sum(axis=0)
            products += block.T @ block
        return totals, products

    @cached_property
    def products(self) -> np.ndarray:
        return self.sums()[1]


class Solver(Protocol):
    def trial(self, work: Work) -> PenaltySearch: ...

    def solve(self, penalty: float, work: Work) -> tuple[np.ndarray, tuple[Note, ...]]:
        """The weights, and any warnings about them."""

    def path(self, penalties: np.ndarray, work: Work) -> np.ndarray:
        """A row of weights for each penalty, strongest first."""


def penalised_coding(settings: Values) -> Coding:
    """A penalty treats all labels alike only if each has a column."""
    return "reference" if settings["penalty"] == 0 else "one_hot"


def fit_penalised(solver_for: Callable[[Centred], Solver], data: TrainingData, settings: Values, work: Work) -> Fit:
    penalty = settings["penalty"]
    if penalty == 0:
        plain = fit_least_squares(data, {"intercept": True}, work)
        return replace(plain, details={**plain.details, "penalty": np.zeros(1)})
    centred = Centred(data, work)
    solver = solver_for(centred)
    details: dict[str, np.ndarray] = {}
    notes: tuple[Note, ...] = ()
    if penalty is None:
        trial = solver.trial(work.part(0, 0.85))
        penalty, details = trial.best, {"penalties": trial.penalties, "inner_errors": trial.errors}
        notes, work = (Note.of("penalty_chosen_by_inner_cv", penalty=penalty),), work.part(0.85, 1)
    weights, warnings = solver.solve(penalty, work)
    predictor = Linear(weights[:, None].copy(), np.array([centred.means[-1] - centred.means[:-1] @ weights]))
    return Fit(
        predictor, details | {"penalty": np.array([float(penalty)])}, notes + warnings, tuned={"penalty": penalty}
    )
