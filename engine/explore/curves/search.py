"""Finding a curve's bends without asking anyone for starting values: a coarse grid, then least squares."""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize

from engine.core.work import Work
from engine.explore.curves.forms import Bend

MOST_SEARCHED = 1_500
BEST_REFINED = 2
SCOUTING_STEPS, MOST_STEPS = 15, 200
PLACES_TRIED = 15
TOLERANCES = {"ftol": 1e-12, "xtol": 1e-10, "gtol": 1e-15}
# As natural logs of multiples of the range of x.
NARROWEST, WIDEST = -14, 5
WIDTHS_TRIED = (-6, -4.5, -3.3, -2.3, -1.5, -0.8, 0)

# For some rows and the bends' values: what is left of y once the terms have their best factors.
Leftover = Callable[[np.ndarray | slice, Sequence[float]], np.ndarray]


@dataclass(frozen=True)
class SearchAxis:
    """Sets one bend. A turn of 1 is a large change, whatever the units of x."""

    value: Callable[[float], float]
    starts: Iterable[float]
    low: float
    high: float


def search_axes(bends: Sequence[Bend], x: np.ndarray, y: np.ndarray, constant: bool) -> list[SearchAxis]:
    """`x` rises. With a constant, a step's own sign says whether it falls, so its width or steepness need not."""
    low, span = float(x.min()), float(np.ptp(x))
    first, last = (abs(half.mean()) for half in np.array_split(y, 2))
    sign = 1 if constant or first < last else -1

    def axis(kind: str) -> SearchAxis:
        if kind == "rate":
            return SearchAxis(lambda turn: math.sinh(turn) / span, np.arange(-5.75, 6, 0.5), -9, 9)
        if kind == "exponent":
            return SearchAxis(math.sinh, np.arange(-3.1, 3.2, 0.2), -5, 5)
        if kind == "place":
            places = np.r_[np.quantile(x, np.linspace(0, 1, PLACES_TRIED)), x[y.argmin()], x[y.argmax()]]
            return SearchAxis(lambda turn: low + turn * span, (places - low) / span, -5, 6)
        if kind == "level":
            least, most = np.log(x[x > 0].min()), np.log(x.max())
            return SearchAxis(math.exp, np.linspace(least - 1, most + 1, PLACES_TRIED), least - 10, most + 10)
        if kind == "steepness":
            return SearchAxis(lambda turn: sign * math.exp(turn), (-1, 0, 1, 2, 3), -5, 7)
        unit = span * sign if kind == "signed width" else span
        return SearchAxis(lambda turn: unit * math.exp(turn), WIDTHS_TRIED, NARROWEST, WIDEST)

    return [axis(bend.kind) for bend in bends]


def values_at(axes: Sequence[SearchAxis], turns: Sequence[float] | np.ndarray) -> list[float]:
    return [axis.value(turn) for axis, turn in zip(axes, turns, strict=True)]


def best_turns(axes: Sequence[SearchAxis], leftover: Leftover, rows: int, work: Work) -> tuple[np.ndarray, bool]:
    """The point of least squares, and whether the search converged there. The rows must be in order of x."""
    limits = np.array([(axis.low, axis.high) for axis in axes]).T

    def left(turns: Sequence[float], among: np.ndarray | slice) -> np.ndarray:
        work.check()
        return leftover(among, values_at(axes, turns))

    def refined(start: Sequence[float], among: np.ndarray | slice, most: int) -> optimize.OptimizeResult:
        with np.errstate(all="ignore"):  # where the curve has gone flat, the solver divides by zero
            return optimize.least_squares(left, start, "3-point", limits, args=(among,), max_nfev=most, **TOLERANCES)

    some = np.linspace(0, rows - 1, min(rows, MOST_SEARCHED)).astype(np.intp)
    starts = sorted(itertools.product(*(axis.starts for axis in axes)), key=lambda at: (left(at, some) ** 2).sum())
    # The very best starts are often all beside one false answer, so each width gets a turn.
    varied = {start[-1]: start for start in reversed(starts)}.values() if len(axes) > 1 else ()
    best = min(
        (refined(start, some, SCOUTING_STEPS) for start in sorted({*starts[:BEST_REFINED], *varied})),
        key=lambda found: found.cost,
    )
    best = refined(best.x, slice(None), MOST_STEPS)
    return best.x, bool(best.success and np.abs(limits - best.x).min() > 1e-3)
