"""Tests whose p-values hold far out in the tail, where correcting for thousands of them puts the threshold.

A `level` is the chance of a false alarm that one test, or one pair of columns, is allowed.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from engine.explore.findings.variables import FEWEST_ROWS, Variable, both_filled, mid_ranks

Basis = Literal["ordered", "cyclic", "nominal"]

# The least share of the variation that is worth a look; a correlation of 0.17.
LEAST_EFFECT = 0.03
DEGREES = (1, 2, 4, 8, 16, 32, 64)
# The parts of a pair's level that go to its plainest test, and to each of the others.
PLAIN_SHARE, OTHER_SHARE = 0.25, 0.02
# The F test is too bold for a response more lopsided than this.
MOST_SKEW = 1.0
MOST_TABLE_LEVELS = 200


@dataclass(frozen=True, eq=False)
class BinnedFit:
    """A centred response against bins. `curve` has the fitted value of each, and `effect` is the adjusted R²."""

    effect: float
    curve: np.ndarray
    counts: np.ndarray
    sums: np.ndarray
    total: float


def contrasts(counts: np.ndarray, basis: Basis, most: int) -> tuple[np.ndarray, list[int]]:
    """Rows that turn the bins' sums into independent scores, smoothest first, and how many each test takes."""
    used = np.flatnonzero(counts)
    most = max(min(most, len(used) - 1), 0)
    waves = np.arange(most + 1)
    if basis == "cyclic":
        shapes = np.cos(np.outer(2 * np.pi * used / len(counts), (waves + 1) // 2) - np.pi / 2 * (waves % 2) + 0.1)
    else:
        places = mid_ranks(counts[used])
        shapes = np.cos(np.pi * np.outer(places, waves))
        shapes[:, 1:2] = places[:, None]
    roots = np.sqrt(counts[used])[:, None]
    rows = np.zeros((most, len(counts)))
    rows[:, used] = (np.linalg.qr(shapes * roots)[0][:, 1:] / roots).T
    steps = DEGREES[1:] if basis == "cyclic" else DEGREES
    return rows, [*(each for each in steps if each < most), most]


def most_degrees(rows: int) -> int:
    return min(DEGREES[-1], rows // 3)


def fit_bins(
    codes: np.ndarray, size: int, response: np.ndarray, basis: Basis, level: float, worth: float = 1.0
) -> BinnedFit | None:
    """The best of ever more supple curves, if any is significant and worthwhile. A row counts as `worth` rows."""
    filled = (codes >= 0) & ~np.isnan(response)
    codes, centred = codes[filled].astype(np.intp), response[filled].astype(float)
    if (rows := len(codes) * worth) < FEWEST_ROWS:
        return None
    centred -= centred.mean()
    total = float(centred @ centred)
    if total < 1e-9 or abs((centred * centred) @ centred) * len(codes) ** 0.5 > MOST_SKEW * total**1.5:
        return None
    counts, sums = np.bincount(codes, minlength=size), np.bincount(codes, centred, size)
    if np.count_nonzero(counts) < 2:
        return None
    means = sums / np.maximum(counts, 1)
    if basis == "nominal":
        degrees, explained = np.array([np.count_nonzero(counts) - 1]), np.array([means @ sums])
    else:
        weights, steps = contrasts(counts, basis, most_degrees(int(rows)))
        scores, degrees = weights @ sums, np.array(steps)
        explained = np.cumsum(scores**2)[degrees - 1]
    left, free = np.clip(1 - explained / total, 1e-12, 1), np.maximum(rows - 1 - degrees, 1e-9)
    effects = 1 - left * (rows - 1) / free
    shares = np.where(degrees == degrees[0], PLAIN_SHARE, OTHER_SHARE)
    passed = (special.betainc(free / 2, degrees / 2, left) <= level * shares) & (effects >= LEAST_EFFECT)
    if not passed.any():
        return None
    best = np.argmin(np.where(passed, rows * np.log(left) + degrees * np.log(rows), np.inf))
    curve = means if basis == "nominal" else scores[: degrees[best]] @ weights[: degrees[best]]
    return BinnedFit(float(effects[best]), curve, counts, sums, total)


def correlation(one: np.ndarray, other: np.ndarray) -> float:
    """Over the rows that have both; 0 if either is constant there."""
    filled = ~(np.isnan(one) | np.isnan(other))
    if np.count_nonzero(filled) < 3:
        return 0.0
    one, other = one[filled].astype(float), other[filled].astype(float)
    one, other = one - one.mean(), other - other.mean()
    scale = np.sqrt((one @ one) * (other @ other))
    return float(np.clip(one @ other / scale, -1, 1)) if scale > 1e-12 else 0.0


def correlation_p(r: float, free: int) -> float:
    """Two-sided, with `free` degrees of freedom."""
    return float(special.betainc(free / 2, 0.5, 1 - r * r)) if free > 0 else 1.0


def cross_counts(across: np.ndarray, down: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    filled = (across >= 0) & (down >= 0)
    cells = across[filled].astype(np.intp) * shape[1] + down[filled]
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)


def table_effect(x: Variable, y: Variable, level: float) -> float:
    """The strength of any association between levels or coarse bins, on the scale of R²; 0 if chance could give it."""
    rows = int(np.count_nonzero(both_filled(x, y)))
    (across, width), (down, height) = (_coarse(each, int(np.clip((rows / 8) ** 0.5, 2, 10))) for each in (x, y))
    counts = cross_counts(across, down, (width, height))
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2 or (rows := int(counts.sum())) < FEWEST_ROWS:
        return 0.0
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / rows
    degrees = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    pearson = ((counts - expected) ** 2 / expected).sum()
    # Pearson's statistic is too bold where two rare levels meet, and G where all cells are small.
    modest = min(pearson, 2 * special.xlogy(counts, counts / expected).sum())
    if special.chdtrc(degrees, max(modest, 0)) > level * (OTHER_SHARE if x.graded or y.graded else PLAIN_SHARE):
        return 0.0
    cramer, linfoot = (pearson - degrees) / rows / (min(counts.shape) - 1), -np.expm1((degrees - modest) / rows)
    effect = float(max(cramer, linfoot))
    return effect if effect >= LEAST_EFFECT else 0.0


def _coarse(variable: Variable, bins: int) -> tuple[np.ndarray, int]:
    counts = variable.counts()
    if variable.graded and variable.size > bins:
        # The least and greatest values never share a bin, however many rows are tied at one of them.
        merged = np.minimum((mid_ranks(counts) * bins).astype(int), bins - 1) + 1
        if counts[0] > counts.sum() / 2:
            merged[0] = 0
        elif counts[-1] > counts.sum() / 2:
            merged[-1] = bins + 1
        return np.append(merged, -1)[variable.codes], bins + 2
    kept = np.argsort(-counts, kind="stable")[:MOST_TABLE_LEVELS]
    renumbered = np.full(variable.size + 1, -1)
    renumbered[kept] = np.arange(len(kept))
    return renumbered[variable.codes], len(kept)
