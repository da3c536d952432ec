"""Ridge regression. One factorisation gives the fit, and each row's leave-one-out error, under every penalty."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy import linalg

from engine.algorithms.algorithm import Algorithm, Cost, Size
from engine.algorithms.linear.least_squares import triangle
from engine.algorithms.linear.penalised import PENALTY, Centred, PenaltySearch, fit_penalised, penalised_coding
from engine.core.notes import Note
from engine.core.settings import Values
from engine.core.splitting import Split
from engine.core.tasks import NUMBERS
from engine.core.work import Work
from engine.preprocessing.inputs import take_rows

CANDIDATES = 60
FOLDS = 5
# Sums of products lose half the digits, so they serve only for what is at least this share of the largest.
TRUSTED = 1e-8
ROUNDING = 1e-13


@dataclass(frozen=True, eq=False)
class _Spectrum:
    """The main directions of the inputs, the sum of squares along each, and of products with the answers."""

    directions: np.ndarray
    squares: np.ndarray
    pulls: np.ndarray

    def weights(self, penalties: np.ndarray) -> np.ndarray:
        return (self.pulls / (self.squares + penalties[:, None])) @ self.directions.T


class RidgeSolver:
    def __init__(self, data: Centred) -> None:
        self._data = data
        self._exact: _Spectrum | None = None

    def _exact_spectrum(self, work: Work) -> _Spectrum:
        data = self._data
        root = data.take(slice(None))
        if data.rows > data.width:
            root = triangle([root], work.quiet())
        work.check()
        left, sizes, right = np.linalg.svd(root[:, :-1], full_matrices=False)
        real = sizes > ROUNDING * sizes[0]
        return _Spectrum(right[real].T, sizes[real] ** 2, (sizes * (root[:, -1] @ left))[real])

    @cached_property
    def _quick_spectrum(self) -> _Spectrum | None:
        """None where the columns outnumber the rows, or their units differ too much for sums of products."""
        if self._data.width >= self._data.rows:
            return None
        products = self._data.products
        own = np.diag(products)[:-1]
        if ((own > 0) & (own < TRUSTED**0.75 * own.max())).any():
            return None
        squares, directions = np.linalg.eigh(products[:-1, :-1])
        real = squares > ROUNDING * squares[-1]
        return _Spectrum(directions[:, real], squares[real], products[-1, :-1] @ directions[:, real])

    def _spectrum(self, work: Work, weakest: float = np.inf) -> _Spectrum:
        quick = self._quick_spectrum
        if quick and weakest >= TRUSTED * quick.squares.max(initial=0):
            return quick
        self._exact = self._exact or self._exact_spectrum(work)
        return self._exact

    def trial(self, work: Work) -> PenaltySearch:
        data, spectrum = self._data, self._spectrum(work)
        squares = spectrum.squares if len(spectrum.squares) else np.ones(1)
        weakest = max(squares.min() / 1_000, squares.max() * (TRUSTED if spectrum is self._quick_spectrum else 1e-24))
        penalties = np.geomspace(100 * squares.max(), weakest, CANDIDATES)
        if data.training.structure.independent or not (splits := data.training.inner_splits(FOLDS)):
            return PenaltySearch(penalties, self._left_out_errors(spectrum, penalties, work))
        errors = work.map(lambda split: self._split_errors(split, penalties, work.quiet()), splits)
        return PenaltySearch(penalties, np.sum(errors, axis=0) / sum(len(split.test) for split in splits))

    def _split_errors(self, split: Split, penalties: np.ndarray, work: Work) -> np.ndarray:
        data, train = self._data.training, split.training(self._data.rows)
        seen = Centred(replace(data, matrix=take_rows(data.matrix, train), answers=data.answers[train]), work)
        # The error is a sum over rows, so fewer rows meet a penalty smaller in proportion.
        weights = RidgeSolver(seen).path(penalties * seen.rows / self._data.rows, work)
        guesses = (data.matrix[split.test] - seen.means[:-1]) @ weights.T + seen.means[-1]
        return np.square(guesses - data.answers[split.test, None]).sum(axis=0)

    def _left_out_errors(self, spectrum: _Spectrum, penalties: np.ndarray, work: Work) -> np.ndarray:
        """Left out, a row's residual grows by the factor 1 / (1 - leverage), so nothing needs fitting again."""
        data = self._data
        sizes = np.sqrt(spectrum.squares)
        to_unit, fitted = spectrum.directions / sizes, spectrum.pulls / sizes
        # Both are built up from the fit with no penalty, which avoids a difference of nearly equal numbers.
        withheld = penalties / (spectrum.squares[:, None] + penalties)

        def squared_errors(rows: slice) -> np.ndarray:
            block = data.take(rows)
            units = block[:, :-1] @ to_unit
            residuals = units @ (withheld * fitted[:, None])
            residuals += (block[:, -1] - units @ fitted)[:, None]
            units *= units
            slack = units @ withheld
            slack += np.maximum(1 - 1 / data.rows - units.sum(axis=1), ROUNDING)[:, None]
            residuals /= slack
            return np.einsum("ij,ij->j", residuals, residuals)

        return np.sum(work.map(squared_errors, data.pieces(data.rows)), axis=0) / data.rows

    def solve(self, penalty: float, work: Work) -> tuple[np.ndarray, tuple[Note, ...]]:
        data = self._data
        if data.width < data.rows:
            system = data.products[:-1, :-1] + penalty * np.eye(data.width)
            with suppress(np.linalg.LinAlgError):
                factor = np.linalg.cholesky(system)
                if (np.diag(factor) ** 2 > TRUSTED * np.diag(system)).all():
                    return linalg.cho_solve((factor, True), data.products[-1, :-1]), ()
        return self.path(np.array([penalty]), work)[0], ()

    def path(self, penalties: np.ndarray, work: Work) -> np.ndarray:
        return self._spectrum(work, penalties.min()).weights(penalties)


def _cost(size: Size, settings: Values) -> Cost:
    cells, side = size.rows * size.width, min(size.rows, size.width)
    seconds = cells * (2e-8 + side * (4e-11 if size.width < size.rows else 5e-10)) + side**3 * 3e-11
    if settings["penalty"] is None:
        seconds += size.rows * 3e-7 + cells * side * 5e-11 + side**3 * 3e-10
    return Cost(seconds, 40 * side * size.width)


RIDGE = Algorithm(
    key="ridge",
    label="Ridge regression",
    family="Linear",
    tasks=NUMBERS,
    approach="direct",
    summary="Linear regression that holds every coefficient back, so that it follows noise less.",
    works_well="Choose it when inputs are many or overlap, and each may matter a little.",
    fit=partial(fit_penalised, RidgeSolver),
    coding=penalised_coding,
    own_settings=(PENALTY,),
    particulars="It minimises the summed squared error plus the penalty times the squared coefficients, so the "
    f"penalty is scikit-learn's alpha. The intercept is free. The automatic penalty is the one of {CANDIDATES} with "
    "the least leave-one-out error among the training rows, or on inner folds where rows are grouped or ordered. A "
    "penalty of 0 is linear regression.",
    pictures=("coefficients", "penalty_path", "penalty_choice"),
    cost=_cost,
)
