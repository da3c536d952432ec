"""A form fitted by least squares, with the uncertainty of its parameters and of the curve."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg, stats

from engine.core import wording
from engine.core.errors import InputError
from engine.core.work import Work
from engine.explore.curves.forms import CurveForm
from engine.explore.curves.search import best_turns, search_axes, values_at

CONSTANT = "c"
LEVEL = 0.95
TURN_FOR_SLOPES = 1e-6
# Of the derivatives, each scaled to a peak of 1. Past this, rounding decides between the parameters.
WORST_CONDITION = {"exact": 1e13, "differenced": 1e8}
# An error this small beside the values is only rounding.
NEGLIGIBLE = 1e-11
TINY = 1e-300


@dataclass(frozen=True)
class Equation:
    """Its parameters stand in one array: the terms' factors, the constant if any, and then the bends."""

    form: CurveForm
    constant: bool
    origin: float = 0.0

    @property
    def symbols(self) -> list[str]:
        factors = [term.symbol for term in self.form.terms] + ([CONSTANT] if self.constant else [])
        return factors + [bend.symbol for bend in self.form.bends]

    @property
    def meanings(self) -> list[str]:
        factors = [term.meaning for term in self.form.terms] + ([self.form.constant_meaning] if self.constant else [])
        return factors + [bend.meaning for bend in self.form.bends]

    @property
    def factor_count(self) -> int:
        return len(self.form.terms) + self.constant

    def columns(self, x: np.ndarray, bends: Sequence[float] | np.ndarray) -> np.ndarray:
        """What each factor multiplies."""
        with np.errstate(all="ignore"):
            shapes = [term.shape(x - self.origin, *bends) for term in self.form.terms]
        return np.array(shapes + ([np.ones(len(x))] if self.constant else [])).T

    def at(self, x: np.ndarray, parameters: np.ndarray) -> np.ndarray:
        return self.columns(x, parameters[self.factor_count :]) @ parameters[: self.factor_count]

    def text(self, figures: Sequence[str] | None = None) -> str:
        """In symbols, or with a figure in place of each."""
        words = dict(zip(self.symbols, figures or self.symbols, strict=True))
        x = f"(x - {wording.exact(self.origin)})" if self.origin else "x"
        terms = [words[term.symbol] + term.text.format(x=x, **words) for term in self.form.terms]
        constant = [words[CONSTANT]] if self.constant else []
        return f"y = {' + '.join(constant + terms)}".replace("+ -", "- ").replace("- -", "+ ")


@dataclass(frozen=True)
class Estimate:
    """`error` is the standard error, and `low` to `high` the 95% interval. They are NaN where not known."""

    symbol: str
    meaning: str
    value: float
    error: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class CurveFit:
    """`x` rises. `residuals` are weighted as in the fit. `steps` holds a small change of each parameter, and
    `spread @ spread.T` is their covariance, which is NaN where the rows do not settle them.
    """

    equation: Equation
    parameters: np.ndarray
    steps: np.ndarray
    spread: np.ndarray
    x: np.ndarray
    residuals: np.ndarray
    r2: float
    exact: bool

    @property
    def settled(self) -> bool:
        return bool(np.isfinite(self.spread).all())

    @property
    def freedom(self) -> int:
        return len(self.x) - len(self.parameters)

    @property
    def noise(self) -> float:
        """The standard deviation of the residuals."""
        return float(linalg.norm(self.residuals)) / math.sqrt(self.freedom)

    @property
    def aicc(self) -> float:
        """AIC corrected for few rows, which it would otherwise overfit. The errors' variance counts as a parameter."""
        rows, count = len(self.x), len(self.parameters) + 1
        if rows <= count + 1:
            return math.inf
        log_variance = 2 * math.log(self.noise) + math.log(self.freedom / rows) if self.noise else -math.inf
        return rows * (math.log(2 * math.pi) + log_variance + 1) + 2 * count * rows / (rows - count - 1)

    @property
    def strays(self) -> bool:
        """Whether neighbouring rows err alike, by more than matters and than chance would explain."""
        if self.exact:
            return False
        errors = self.residuals / linalg.norm(self.residuals)
        return bool(errors[1:] @ errors[:-1] > max(0.3, 2.33 / math.sqrt(len(errors))))

    def at(self, x: np.ndarray) -> np.ndarray:
        return self.equation.at(x, self.parameters)

    def margin(self, x: np.ndarray) -> np.ndarray:
        """Half the height of the curve's 95% confidence band."""
        return self._reach * self._errors(_derivatives(self.equation, x, self.parameters, self.steps))

    @cached_property
    def estimates(self) -> list[Estimate]:
        """The parameters, and then what is derived from them."""
        equation = self.equation

        def everything(parameters: np.ndarray) -> np.ndarray:
            named = dict(zip(equation.symbols, parameters, strict=True))
            with np.errstate(all="ignore"):
                return np.r_[parameters, [derive(**named) for _, derive in equation.form.derived]]

        slopes = [_slope(everything, self.parameters, step) for step in np.diag(self.steps)]
        names = [*zip(equation.symbols, equation.meanings, strict=True), *(("", n) for n, _ in equation.form.derived)]
        values, errors = everything(self.parameters).tolist(), self._errors(np.array(slopes).T).tolist()
        return [
            Estimate(*name, value, error, value - self._reach * error, value + self._reach * error)
            for name, value, error in zip(names, values, errors, strict=True)
        ]

    @cached_property
    def digits(self) -> int:
        """How many figures the parameters need to give this curve back. Large terms that cancel need many."""
        x = self.x[np.linspace(0, len(self.x) - 1, 50).astype(np.intp)]
        curve = self.at(x)
        for digits in range(4, 17):
            rounded = np.array([float(f"{value:.{digits}g}") for value in self.parameters])
            if np.abs(self.equation.at(x, rounded) - curve).max() <= 1e-3 * np.ptp(curve):
                return digits
        return 17

    @property
    def text(self) -> str:
        return self.equation.text([figures(value, self.digits) for value in self.parameters])

    @cached_property
    def _reach(self) -> float:
        return float(stats.t.ppf((1 + LEVEL) / 2, self.freedom))

    def _errors(self, derivatives: np.ndarray) -> np.ndarray:
        return np.hypot.reduce(derivatives @ self.spread, axis=1, initial=0)


def figures(value: float, digits: int) -> str:
    """As a calculator takes it: without commas."""
    return wording.exact(float(f"{value:.{digits}g}"))


def fit_curve(x: np.ndarray, y: np.ndarray, form: CurveForm, constant: bool, relative: bool, work: Work) -> CurveFit:
    """With `relative`, each row's error counts as a share of its y."""
    _check(x, y, Equation(form, constant), relative)
    order = np.argsort(x, kind="stable")
    x, y = x[order], y[order]
    # Without a constant, counting x from elsewhere would make a polynomial another curve.
    far = min(abs(x[0]), abs(x[-1])) > form.farthest * np.ptp(x) and (constant or bool(form.bends))
    equation = Equation(form, constant, float(x[0]) if far else 0.0)
    size = float(np.abs(y).max())
    weights = 1 / np.abs(y) if relative else np.full(len(y), 1 / size)

    def solved(rows: np.ndarray | slice, bends: Sequence[float]) -> tuple[np.ndarray, np.ndarray]:
        return _linear(equation.columns(x[rows], bends), y[rows], weights[rows])

    axes, turns, at_rest = search_axes(form.bends, x, y, constant), np.empty(0), True
    if axes:
        turns, at_rest = best_turns(axes, lambda rows, bends: solved(rows, bends)[1], len(x), work)
    bends = values_at(axes, turns)
    factors, residuals = solved(slice(None), bends)
    if not np.isfinite(factors).all():
        raise InputError(f"{form.label} cannot be worked out for numbers of this size; change their units.")
    parameters = np.r_[factors, bends]
    steps = np.r_[np.where(factors, factors, size) * TURN_FOR_SLOPES, values_at(axes, turns + TURN_FOR_SLOPES)]
    steps[len(factors) :] -= bends
    work.check()
    derivatives = _derivatives(equation, x, parameters, steps) * weights[:, None]
    spread = _unit_spread(derivatives, WORST_CONDITION["differenced" if axes else "exact"])
    error = float(linalg.norm(residuals))
    spread *= error / math.sqrt(len(x) - len(parameters)) if at_rest else np.nan
    r2 = 1 - (error / linalg.norm(_linear(np.ones((len(y), 1)), y, weights)[1])) ** 2
    exact = error < NEGLIGIBLE * math.sqrt(len(x))
    return CurveFit(equation, parameters, steps, spread, x, residuals * (1 if relative else size), r2, exact)


def _check(x: np.ndarray, y: np.ndarray, equation: Equation, relative: bool) -> None:
    form, count = equation.form, len(equation.symbols)
    if not form.allows(x).all():
        others = wording.count(int(np.count_nonzero(~form.allows(x))), "row is", "rows are")
        raise InputError(f"{form.label} needs x to be {form.needs}, and {others} not; choose another curve or range.")
    if len(x) <= count or len(np.unique(x)) < max(count, 2):
        raise InputError(
            f"{form.label} needs {count + 1} rows, with {max(count, 2)} different values of x; "
            "choose a simpler curve or more rows."
        )
    if np.ptp(y) <= max(NEGLIGIBLE * np.abs(y).max(), TINY):
        raise InputError("The values of y do not vary, so there is no curve to fit; choose another column or range.")
    if relative and np.abs(y).min() < TINY:
        raise InputError("An error cannot be a share of 0; turn off Relative errors, or remove the rows where y is 0.")


def _linear(columns: np.ndarray, y: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The best factors, and the weighted residuals. Columns that overflow explain nothing."""
    with np.errstate(all="ignore"):
        weighted, wanted = columns * weights[:, None], y * weights
        sizes = np.abs(weighted).max(axis=0)
        if not (np.isfinite(sizes).all() and sizes.min() > TINY):
            return np.full(len(sizes), np.nan), wanted
        weighted /= sizes
        factors = linalg.lstsq(weighted, wanted, lapack_driver="gelsy", check_finite=False)[0]
        return factors / sizes, wanted - weighted @ factors


def _slope(function: Callable[[np.ndarray], np.ndarray], parameters: np.ndarray, step: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        return (function(parameters + step) - function(parameters - step)) / (2 * step.sum())


def _derivatives(equation: Equation, x: np.ndarray, parameters: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Of the curve at each x, by each parameter. The constant is left out of the differences, which it would blur."""
    count, bare = equation.factor_count, parameters.copy()
    bare[len(equation.form.terms) : count] = 0
    bent = [_slope(lambda moved: equation.at(x, moved), bare, step) for step in np.diag(steps)[count:]]
    return np.column_stack([equation.columns(x, parameters[count:]), *bent])


def _unit_spread(derivatives: np.ndarray, worst_condition: float) -> np.ndarray:
    """A root of (JᵀJ)⁻¹, found without forming JᵀJ. NaN where some parameters can stand in for others."""
    sizes = np.abs(derivatives).max(axis=0)
    if np.isfinite(sizes).all() and sizes.min() > TINY:
        _, strengths, directions = linalg.svd(np.linalg.qr(derivatives / sizes, "r"))
        if strengths[-1] * worst_condition > strengths[0]:
            return directions.T / strengths / sizes[:, None]
    return np.full((len(sizes), len(sizes)), np.nan)
