"""The lasso, followed from the penalty that drops every input down to the one wanted."""

from functools import cached_property, partial

import numpy as np

from engine.algorithms.algorithm import Algorithm, Cost, Size
from engine.algorithms.linear.coordinate_descent import descend
from engine.algorithms.linear.penalised import PENALTY, Centred, PenaltySearch, fit_penalised, penalised_coding
from engine.core.notes import Note
from engine.core.settings import Values
from engine.core.splitting import Split
from engine.core.tasks import NUMBERS
from engine.core.work import Work

STEPS_PER_DECADE = 12
DECADES = 5
# The search ends this many steps past the best penalty, if the error has risen by then.
STEPS_PAST_BEST, CLEAR_RISE = 10, 1.02
FOLDS, FOLDS_WHEN_WIDE, WIDE = 10, 5, 200
WIDEST_FOR_PRODUCTS = 2_000
FEWEST_ENTERING = 50
# Shares of the answers' spread.
ROUGH, FINE = 1e-5, 1e-10

UNSETTLED = Note.of("lasso_not_converged", warning=True)


class _FromProducts:
    """A lasso that needs only its rows' sums, and that starts each penalty from the last one's weights."""

    def __init__(self, rows: int, totals: np.ndarray, products: np.ndarray) -> None:
        self.rows, self._means = rows, totals / rows
        products = products - np.outer(totals, self._means)
        self._products, self._pulls = products[:-1, :-1].copy(), products[-1, :-1].copy()
        self._spread = float(np.sqrt(max(products[-1, -1], 0)))
        self.weights = np.zeros(len(self._pulls))

    def advance(self, penalty: float, tolerance: float, work: Work) -> bool:
        return descend(self._products, self._pulls, self.weights, penalty / 2, tolerance * self._spread, work.stop_flag)

    def squared_error(self, rows: int, totals: np.ndarray, products: np.ndarray) -> float:
        """Summed over other rows, which have these sums."""
        mixture = np.append(self.weights, -1)
        offset = self._means @ mixture
        return max(mixture @ products @ mixture - 2 * offset * (totals @ mixture) + rows * offset**2, 0)


class _FromRows:
    """For very many columns: sums of products are formed only for those in the model or about to enter it."""

    def __init__(self, table: np.ndarray, members: np.ndarray) -> None:
        self._table, self._members, self.rows = table, members, int(members.sum())
        self._means = members @ table / self.rows
        self.weights = np.zeros(table.shape[1] - 1)
        self._spread = float(np.linalg.norm(self._residuals()[members]))
        self._pulls = self._pulls_now()

    def _residuals(self) -> np.ndarray:
        used = np.flatnonzero(self.weights)
        return self._table[:, -1] - self._means[-1] - (self._table[:, used] - self._means[used]) @ self.weights[used]

    def _pulls_now(self) -> np.ndarray:
        return (self._residuals() * self._members) @ self._table[:, :-1]

    def advance(self, penalty: float, tolerance: float, work: Work) -> bool:
        working, settled = self.weights != 0, None
        while True:
            work.check()
            excess = np.where(working, 0, np.abs(self._pulls) - penalty / 2)
            entering = np.flatnonzero(excess > 0)
            if settled is not None and not len(entering):
                return settled
            working[entering[np.argsort(-excess[entering])[: FEWEST_ENTERING + working.sum()]]] = True
            block = self._table[:, :-1][:, working][self._members] - self._means[:-1][working]
            weights, limit = self.weights[working], tolerance * self._spread
            settled = descend(block.T @ block, self._pulls[working], weights, penalty / 2, limit, work.stop_flag)
            self.weights[working] = weights
            self._pulls = self._pulls_now()

    def squared_error(self, rows: np.ndarray) -> float:
        return float((self._residuals()[rows] ** 2).sum())


class LassoSolver:
    def __init__(self, data: Centred) -> None:
        self._data = data
        self._by_rows = data.width > min(max(2 * data.rows, WIDE), WIDEST_FOR_PRODUCTS)

    @cached_property
    def _table(self) -> np.ndarray:
        return self._data.take(slice(None))

    def _whole(self) -> _FromProducts | _FromRows:
        data = self._data
        if self._by_rows:
            return _FromRows(self._table, np.ones(data.rows, bool))
        return _FromProducts(data.rows, np.zeros(data.width + 1), data.products)

    @cached_property
    def _candidates(self) -> np.ndarray:
        """From the penalty that drops every input, down to one that hardly holds back even the narrowest."""
        if self._by_rows:
            pulls, squares = self._table[:, -1] @ self._table, np.einsum("ij,ij->j", self._table, self._table)
        else:
            pulls, squares = self._data.products[-1], np.diag(self._data.products)
        sizes = np.log10(squares[:-1][squares[:-1] > 0]) / 2
        decades = DECADES + min(np.ptp(sizes) if len(sizes) else 0, 10)
        strongest = 2 * np.abs(pulls[:-1]).max() or 1.0
        return strongest * 10 ** -np.arange(0, decades, 1 / STEPS_PER_DECADE)

    def trial(self, work: Work) -> PenaltySearch:
        data, penalties = self._data, self._candidates
        splits = data.training.inner_splits(FOLDS if data.width <= WIDE else FOLDS_WHEN_WIDE)
        if not splits:
            return PenaltySearch(penalties[:1], np.zeros(1))

        def fold(split: Split) -> tuple[_FromProducts | _FromRows, partial[float]]:
            if self._by_rows:
                wide = _FromRows(self._table, split.masks(data.rows)[0])
                return wide, partial(wide.squared_error, split.test)
            totals, products = data.sums(split.test)
            seen = (-totals, data.products - products) if split.train is None else data.sums(split.train)
            rest = _FromProducts(len(split.training(data.rows)), *seen)
            return rest, partial(rest.squared_error, len(split.test), totals, products)

        folds, tested = work.part(0, 0.3).map(fold, splits), sum(len(split.test) for split in splits)
        errors: list[float] = []
        for penalty in penalties:
            work.report(0.3 + 0.7 * len(errors) / len(penalties))
            for lasso, _ in folds:
                # The error is a sum over rows, so fewer rows meet a penalty smaller in proportion.
                lasso.advance(penalty * lasso.rows / data.rows, ROUGH, work)
            errors.append(sum(error() for _, error in folds) / tested)
            if len(errors) - np.argmin(errors) > STEPS_PAST_BEST and errors[-1] > CLEAR_RISE * min(errors):
                break
        return PenaltySearch(penalties[: len(errors)], np.array(errors))

    def solve(self, penalty: float, work: Work) -> tuple[np.ndarray, tuple[Note, ...]]:
        lasso = self._whole()
        approach = self._candidates[self._candidates > penalty][:: STEPS_PER_DECADE // 4]
        for done, stronger in enumerate(approach):
            work.report(done / len(approach))
            lasso.advance(stronger, ROUGH, work)
        settled = lasso.advance(float(penalty), FINE, work)
        work.check()
        return lasso.weights, () if settled else (UNSETTLED,)

    def path(self, penalties: np.ndarray, work: Work) -> np.ndarray:
        lasso, path = self._whole(), np.empty((len(penalties), self._data.width))
        for done, penalty in enumerate(penalties):
            work.report(done / len(penalties))
            lasso.advance(penalty, ROUGH, work)
            path[done] = lasso.weights
        return path


def _cost(size: Size, settings: Values) -> Cost:
    cells, side = size.rows * size.width, min(size.rows, size.width)
    path = side**3 * 1e-9 + (cells * 3e-8 if size.width > side else 0)
    seconds = cells * (2e-8 + side * 4e-11) + path
    searched = settings["penalty"] is None
    return Cost(2 * seconds + 8 * path if searched else seconds, 8 * side * size.width * (14 if searched else 4))


LASSO = Algorithm(
    key="lasso",
    label="Lasso",
    family="Linear",
    tasks=NUMBERS,
    approach="direct",
    summary="Linear regression that sets the weakest coefficients to exactly zero, which drops those inputs.",
    works_well="Choose it when only some of many inputs matter and you want a short list of them.",
    fit=partial(fit_penalised, LassoSolver),
    coding=penalised_coding,
    own_settings=(PENALTY,),
    particulars="It minimises the summed squared error plus the penalty times the sizes of the coefficients, by "
    "coordinate descent, so scikit-learn's alpha is the penalty over twice the rows. The intercept is free. The "
    f"automatic penalty is the one with the least error over {FOLDS} folds of the training rows ({FOLDS_WHEN_WIDE} "
    f"above {WIDE} columns). A penalty of 0 is linear regression.",
    pictures=("coefficients", "penalty_path", "penalty_choice"),
    cost=_cost,
)
