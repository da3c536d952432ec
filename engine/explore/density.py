"""Histogram bins and kernel density estimates."""

import numpy as np
from scipy import fft

from engine.core.errors import InputError
from engine.core.work import blocks

BIN_RULES = ("root", "freedman_diaconis", "sturges")
BANDWIDTH_RULES = ("normal", "robust")
WINDOWS = ("gaussian", "rectangular")
MOST_BINS_BY_ROOT = 60
MOST_BINS = 500
CURVE_POINTS = 512
MOST_EXACT_TERMS = 300_000
VALUES_AT_A_TIME = 2**20
MOST_GRID_POINTS = 2**20
STEPS_PER_BANDWIDTH = 16
FEWEST_STEPS_PER_BANDWIDTH = 2
# In bandwidths. No window reaches halfway across it.
WIDEST_GAP = 16


def rule_bins(values: np.ndarray, rule: str) -> int:
    """How many bins a rule gives: 'root' (capped so that it stays readable), 'sturges' or 'freedman_diaconis'."""
    if rule == "sturges":
        return int(np.ceil(np.log2(len(values)))) + 1
    if rule == "freedman_diaconis":
        lower, upper = np.quantile(values, [0.25, 0.75])
        if upper > lower:
            return int(np.clip(np.ceil(np.ptp(values) * np.cbrt(len(values)) / (2 * (upper - lower))), 1, MOST_BINS))
    return min(int(np.ceil(np.sqrt(len(values)))), MOST_BINS_BY_ROOT)


def bin_edges(values: np.ndarray, bins: int) -> np.ndarray:
    """Equal bins. For whole numbers, at most that many, each holding as many whole numbers as the next."""
    low, high = values.min(), values.max()
    if low == high or (max(-low, high) < 2**50 and (values == np.round(values)).all()):
        width = max(np.ceil((high - low + 1) / bins), abs(low) * 2.0**-40 * (low == high))
        return low - min(0.5, width / 2) + width * np.arange(np.ceil((high - low + 1) / width) + 1)
    return np.unique(np.linspace(low, high, bins + 1))


def centres_and_width(edges: np.ndarray) -> tuple[np.ndarray, float]:
    return edges[:-1] / 2 + edges[1:] / 2, float(edges[-1] - edges[0]) / (len(edges) - 1)


def bin_counts(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Bins hold their left edge; the last also its right."""
    return np.histogram(values, edges)[0]


def bins_of(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The bin in which `bin_counts` counts each value."""
    return np.searchsorted(edges[1:-1], values, "right")


def usual_bandwidth(values: np.ndarray, window: str = "gaussian", rule: str = "normal") -> float:
    """(4 s⁵ / 3N)^(1/5), written so that s⁵ cannot overflow, or Silverman's 'robust' 0.9 min(s, IQR / 1.34) / N^(1/5).

    A rectangle is as wide as gives the same smoothing.
    """
    size = np.abs(values).max() or 1.0
    spread = float((values / size).std(ddof=1) * size) if len(values) > 1 else 0.0
    if rule == "robust":
        lower, upper = np.quantile(values, [0.25, 0.75])
        spread = 0.9 * min(spread, float(upper - lower) / 1.34 or spread)
    else:
        spread *= (4 / 3) ** 0.2
    return spread / len(values) ** 0.2 * (12**0.5 if window == "rectangular" else 1)


def kde(values: np.ndarray, bandwidth: float | None = None, window: str = "gaussian") -> tuple[np.ndarray, np.ndarray]:
    """Points across the values' range, and the estimated density at each. Empty if the values do not vary."""
    bandwidth = usual_bandwidth(values, window) if bandwidth is None else bandwidth
    if not bandwidth > 0:
        return np.empty(0), np.empty(0)
    if np.ptp(values) / MOST_GRID_POINTS * STEPS_PER_BANDWIDTH <= bandwidth:
        return _on_a_grid(values, bandwidth, window)
    # A far outlier would stretch the grid past use, so wide gaps are closed up and then opened again.
    ordered, widest = np.sort(values), WIDEST_GAP * bandwidth
    gaps = np.diff(ordered)
    closed = np.append(0, np.cumsum(np.minimum(gaps, widest)))
    if closed[-1] / MOST_GRID_POINTS * FEWEST_STEPS_PER_BANDWIDTH > bandwidth:
        raise InputError("The bandwidth is too narrow for values so far apart; choose a wider one.")
    points, heights = _on_a_grid(closed, bandwidth, window)
    firsts = np.append(0, np.flatnonzero(gaps > widest) + 1)
    nearest = firsts[np.searchsorted(closed[firsts], points + widest / 2) - 1]
    return points - closed[nearest] + ordered[nearest], heights


def _on_a_grid(values: np.ndarray, bandwidth: float, window: str) -> tuple[np.ndarray, np.ndarray]:
    reach = 4 * bandwidth if window == "gaussian" else 0.6 * bandwidth
    low, high = values.min() - reach, values.max() + reach
    size = int(np.clip((high - low) / bandwidth * STEPS_PER_BANDWIDTH, CURVE_POINTS, MOST_GRID_POINTS))
    points, step = np.linspace(low, high, size, retstep=True)
    if window == "rectangular":
        ordered = np.sort(values)
        half = bandwidth / 2
        sums = np.searchsorted(ordered, points + half, "right") - np.searchsorted(ordered, points - half)
    elif len(values) * size <= MOST_EXACT_TERMS:
        sums = _bell((points[:, None] - values) / bandwidth).sum(axis=1)
    else:
        sums = _binned_bells((values - low) / step, size, step / bandwidth)
    # Beside a far outlier the grid is long and nearly all flat zero, which needs no points.
    sums = np.where(sums > 1e-10 * sums.max(), sums, 0)
    alive = np.convolve(sums > 0, np.ones(3), "same") > 0 if size > 8 * CURVE_POINTS else slice(None)
    return points[alive], sums[alive] / (len(values) * bandwidth)


def _bell(distances: np.ndarray) -> np.ndarray:
    return np.exp(-0.5 * distances**2) / np.sqrt(2 * np.pi)


def _binned_bells(places: np.ndarray, size: int, step: float) -> np.ndarray:
    """Each value is shared between its two nearest grid points, and the grid is smoothed by FFT."""
    grid = np.zeros(size)
    for block in blocks(len(places), VALUES_AT_A_TIME):
        below = places[block].astype(np.int64)
        above_share = np.bincount(below, places[block] - below, size)
        grid += np.bincount(below, minlength=size) - above_share
        grid[1:] += above_share[:-1]
    half = min(int(6 / step) + 1, size)
    length = fft.next_fast_len(size + 2 * half, real=True)
    spectrum = fft.rfft(grid, length) * fft.rfft(_bell(np.arange(-half, half + 1) * step), length)
    return np.maximum(fft.irfft(spectrum, length)[half : half + size], 0)
