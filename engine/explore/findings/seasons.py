"""What repeats each year, week or day."""

import calendar
from dataclasses import dataclass

import numpy as np
from scipy import special

from engine.core.cache import cached
from engine.core.wording import MONTHS, WEEKDAYS
from engine.explore.findings.significance import contrasts, fit_bins
from engine.explore.findings.variables import FEWEST_ROWS, Variable
from engine.tables.column import DAY, code_counts

HOURS = tuple(f"{hour:02}:00" for hour in range(24))
FEWEST_TURNS = 1.8
MOST_TREND_DEGREES = 8
# Of the whole variation: less is only what a smooth trend could not follow.
LEAST_SHARE = 0.004
REPEATING_LEVEL = 0.01


@dataclass(frozen=True, eq=False)
class Cycle:
    """Each row's place in the cycle, and which turn of it the row is in. `period` is the timeline's name for it."""

    period: str
    unit: str
    preposition: str
    names: tuple[str, ...]
    phases: np.ndarray
    turns: np.ndarray


@dataclass(frozen=True, eq=False)
class Season:
    """`share` is of the whole variation, `effect` of what the trend leaves. `profile` is NaN where no row is."""

    cycle: Cycle
    effect: float
    share: float
    profile: np.ndarray


@cached()
def cycles_of(variable: Variable) -> list[Cycle]:
    """Those that the dates go round about twice or more."""
    if not variable.dated:
        return []
    filled = variable.codes >= 0
    seconds = np.floor(np.where(filled, variable.values, 0)).astype(np.int64)
    months = seconds.astype("datetime64[s]").astype("datetime64[M]").astype(np.int64)
    cycles = []
    for period, unit, preposition, names, steps in (
        ("month_of_year", "year", "in", MONTHS, months),
        ("weekday", "week", "on", WEEKDAYS, seconds // DAY + calendar.THURSDAY),
        ("hour_of_day", "day", "around", HOURS, seconds // 3_600),
    ):
        turns, phases = np.divmod(steps, len(names))
        phases = np.where(filled, phases, -1)
        enough = np.ptp(steps[filled]) + 1 >= FEWEST_TURNS * len(names)
        if enough and np.count_nonzero(code_counts(phases, len(names))) > 2:
            cycles.append(Cycle(period, unit, preposition, names, phases, turns))
    return cycles


def seasons_of(date: Variable, y: Variable, level: float) -> tuple[list[Season], np.ndarray]:
    """The seasons, strongest first, and the ranks of `y` with them taken out."""
    filled = (date.codes >= 0) & (y.codes >= 0)
    ranks, seasons = np.where(filled, y.order, np.nan).astype(float), []
    if np.count_nonzero(filled) < FEWEST_ROWS:
        return [], ranks
    whole = np.nanvar(ranks)
    for cycle in cycles_of(date):
        # Too stiff a trend to follow the season itself.
        degrees = int(np.clip(np.ptp(cycle.turns[filled]), 1, MOST_TREND_DEGREES))
        smooth, step = _trends(date, ranks, filled, degrees)
        rest = ranks - smooth
        fit = fit_bins(cycle.phases, len(cycle.names), rest, "cyclic", level / 3)
        # Around a straight line, one step leaves two saw teeth, which would pass for a season.
        if fit and step[filled] @ step[filled] > fit.effect * fit.total:
            rest = rest - step
            fit = fit_bins(cycle.phases, len(cycle.names), rest, "cyclic", level / 3)
        if fit is None or (share := fit.effect * np.nanvar(rest) / whole) < LEAST_SHARE:
            continue
        if _repeats(cycle, rest, filled):
            profile = np.where(fit.counts > 0, fit.curve, np.nan)
            seasons.append(Season(cycle, fit.effect, float(share), profile))
            ranks = ranks - fit.curve[cycle.phases]
    return sorted(seasons, key=lambda season: -season.share), ranks


def _trends(date: Variable, ranks: np.ndarray, filled: np.ndarray, degrees: int) -> tuple[np.ndarray, np.ndarray]:
    """For each row a smooth trend, and what the best single step adds to it."""
    codes = date.codes[filled]
    counts = np.bincount(codes, minlength=date.size)
    sums = np.bincount(codes, ranks[filled] - ranks[filled].mean(), date.size)
    weights = contrasts(counts, "ordered", degrees)[0]
    smooth = weights @ sums @ weights
    steps = np.tri(date.size) - (np.cumsum(counts) / len(codes))[:, None]
    steps -= (steps * counts) @ weights.T @ weights
    sizes, products = np.maximum(steps**2 @ counts, 1e-6), steps @ sums
    best = np.argmax(products**2 / sizes)
    return smooth[date.codes], (steps[best] * products[best] / sizes[best])[date.codes]


def _repeats(cycle: Cycle, rest: np.ndarray, filled: np.ndarray) -> bool:
    """Each month of each year counts once here, so that one odd spell of many rows is no season."""
    size = len(cycle.names)
    cells, places = np.unique(cycle.turns[filled] * size + cycle.phases[filled], return_inverse=True)
    means = np.bincount(places, rest[filled]) / np.bincount(places)
    means -= means.mean()
    counts = np.bincount(cells % size, minlength=size)
    weights, steps = contrasts(counts, "cyclic", size)
    degrees = np.array(steps)
    explained = np.cumsum((weights @ np.bincount(cells % size, means, size)) ** 2)[degrees - 1]
    left, free = np.clip(1 - explained / max(means @ means, 1e-12), 0, 1), len(cells) - 1 - degrees
    chances = special.betainc(np.maximum(free, 1) / 2, degrees / 2, left)
    return bool(((chances <= REPEATING_LEVEL / len(steps)) & (free > 0)).any())
