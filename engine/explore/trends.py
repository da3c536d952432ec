"""Trend lines through points: straight by least squares, or smooth by LOESS."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from engine.core.charts import Colour, Line
from engine.core.settings import Setting, choices
from engine.explore.scales import restored, straightened

CURVE_POINTS = 80
FEWEST_ROWS = 3
# The share of the rows that has a say at each point of a smooth trend.
NEIGHBOURHOOD = 0.5
# Those tried for a close trend. The widest is taken whose squared error is within this factor of the least.
NEIGHBOURHOODS, TOLERATED = (NEIGHBOURHOOD, 0.25, 0.12, 0.06, 0.03), 2
FEWEST_NEIGHBOURS = 5
MOST_SMOOTHED, MOST_JUDGED = 2_000, 600

TREND = Setting(
    "trend",
    "Trend",
    "A smooth one follows bends. Among points, each has its 95% confidence band.",
    kind="choice",
    default="none",
    choices=choices(none="None", straight="Straight", smooth="Smooth"),
)


@dataclass(frozen=True, eq=False)
class Trend:
    """`margin` is that of its 95% band. A straight one has a `slope`."""

    x: np.ndarray
    y: np.ndarray
    margin: np.ndarray | None = None
    slope: float = np.nan


def fit_trend(x: np.ndarray, y: np.ndarray, kind: str, close: bool = False) -> Trend | None:
    """None where there are too few rows, or x does not vary. A `close` one follows bends that stand out from noise."""
    if len(x) < FEWEST_ROWS or (low := x.min()) == (high := x.max()):
        return None
    # On a unit square, dates keep their precision and no square overflows.
    size, grid = np.abs(y).max() or 1.0, np.linspace(0, 1, CURVE_POINTS)
    x, y = (x - low) / (high - low), y / size
    if kind == "smooth":
        # Between a few repeated values there is nothing to follow, and the curve would jump.
        if len(np.unique(x[:MOST_SMOOTHED])) < CURVE_POINTS and len(few := np.unique(x)) < CURVE_POINTS:
            grid = few
        share = _fitting_neighbourhood(x, y) if close else NEIGHBOURHOOD
        smooth, variances = _loess(x, y, grid, share)
        # A row's own pull on the curve is about its variance there, which the residuals lose.
        freedom = max(len(x) - 1.2 * np.interp(x, grid, variances).sum(), 1)
        noise = ((y - np.interp(x, grid, smooth)) ** 2).sum() / freedom
        margin = stats.t.ppf(0.975, freedom) * np.sqrt(noise * variances)
        return Trend(low + grid * (high - low), smooth * size, margin * size)
    along = low + grid * (high - low)
    centred = x - x.mean()
    spread = centred @ centred
    slope = centred @ (y - y.mean()) / spread
    noise = ((y - y.mean() - slope * centred) ** 2).sum() / (len(x) - 2)
    margin = stats.t.ppf(0.975, len(x) - 2) * np.sqrt(noise * (1 / len(x) + (grid - x.mean()) ** 2 / spread))
    return Trend(along, (y.mean() + slope * (grid - x.mean())) * size, margin * size, slope * size / (high - low))


def trend_line(
    x: np.ndarray, y: np.ndarray, kind: str, logs: tuple[bool, bool], name: str, colour: Colour, close: bool = False
) -> tuple[Line, float] | None:
    """Fitted as the axes space the values, so that a straight line looks straight; and its slope."""
    trend = fit_trend(straightened(x, logs[0]), straightened(y, logs[1]), kind, close)
    if trend is None:
        return None
    low, high = (None if trend.margin is None else restored(trend.y + sign * trend.margin, logs[1]) for sign in (-1, 1))
    # Ink stands out as it is, and a casing would hide the points that lie on the line.
    line = Line(
        restored(trend.x, logs[0]), restored(trend.y, logs[1]), name, colour, low=low, high=high, cased=colour != "ink"
    )
    return line, trend.slope


def _fitting_neighbourhood(x: np.ndarray, y: np.ndarray) -> float:
    """Judged by how well each half of the rows, taken alternately along x, foretells the other."""
    some = np.random.default_rng(0).choice(len(x), min(len(x), MOST_JUDGED), replace=False)
    order = some[np.argsort(x[some], kind="stable")]
    shares = [each for each in NEIGHBOURHOODS if each * len(order) >= 2 * FEWEST_NEIGHBOURS]
    if len(shares) < 2:
        return NEIGHBOURHOOD
    halves = (order[::2], order[1::2]), (order[1::2], order[::2])
    errors = [
        sum(((_loess(x[seen], y[seen], x[unseen], share)[0] - y[unseen]) ** 2).sum() for seen, unseen in halves)
        for share in shares
    ]
    return next(share for share, error in zip(shares, errors, strict=True) if error <= TOLERATED * min(errors))


def _loess(x: np.ndarray, y: np.ndarray, grid: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
    """At each point of the grid, a line through the nearest rows with tricube weights; and its variance per row's."""
    sizes = np.ones(len(x))
    if len(x) > MOST_SMOOTHED:  # runs of neighbouring rows stand in for them
        order = np.argsort(x)
        starts = np.arange(MOST_SMOOTHED) * len(x) // MOST_SMOOTHED
        sizes = np.diff(starts, append=len(x)) * 1.0
        x, y = (np.add.reduceat(values[order], starts) / sizes for values in (x, y))
    offsets = x - grid[:, None]
    distances = np.abs(offsets)
    neighbours = max(int(len(x) * share), FEWEST_ROWS)
    # A little beyond the last neighbour, so that rows which tie with it still count.
    radius = np.partition(distances, neighbours - 1)[:, neighbours - 1 : neighbours] * (1 + 1e-6) + 1e-12
    weights = sizes * (1 - np.minimum(distances / radius, 1) ** 3) ** 3
    weights /= weights.sum(axis=1, keepdims=True)
    middle = (weights * offsets).sum(axis=1)
    centred = offsets - middle[:, None]
    spread = (weights * centred**2).sum(axis=1)
    tilt = np.divide(middle, spread, out=np.zeros(len(grid)), where=spread > 1e-10 * radius[:, 0] ** 2)
    pulls = weights * (1 - centred * tilt[:, None])
    return pulls @ y, (pulls**2 / sizes).sum(axis=1)
