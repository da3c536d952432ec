"""Exponential smoothing, with the trend, season and scale that the past supports."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from engine.core.errors import InputError
from engine.core.work import Work

FEWEST_FOR_TREND, FEWEST_FOR_DAMPING, SPARE_PERIODS = 6, 10, 4
HARMONICS = 4
# How seldom noise alone may pass for a season.
SEASON_LEVEL = 0.01
# As a share of the series' variance: a fit that is closer than this is exact.
EXACT = 1e-10
LARGEST_LOG = 300


@dataclass(frozen=True)
class SmoothingForm:
    """`season` is a whole number of periods. `year` is the length of a smooth wave, for days and weeks. 0 is none."""

    trend: str = ""
    season: int = 0
    year: float = 0
    log: bool = False

    @property
    def pattern_size(self) -> int:
        return max(self.season - 1, 0) + 2 * HARMONICS * bool(self.year)

    @property
    def size(self) -> int:
        """How many numbers are estimated."""
        return 2 + 2 * bool(self.trend) + (self.trend == "damped") + bool(self.season) + self.pattern_size


@dataclass(frozen=True, eq=False)
class Outlook:
    """`centre` and the half-width `reach` of its 95% interval are logarithms if the form says so."""

    form: SmoothingForm
    centre: np.ndarray
    reach: np.ndarray
    floor: float

    def at(self, reaches: float) -> np.ndarray:
        """So many half-widths above the forecast."""
        values = self.centre + reaches * self.reach
        return np.exp(np.minimum(values, LARGEST_LOG)) if self.form.log else np.maximum(values, self.floor)


@dataclass(frozen=True, eq=False)
class _Smoothed:
    """Fitted to `rest`: what remains after the fixed `pattern`, which runs on into the future, in units of `spread`."""

    form: SmoothingForm
    rest: np.ndarray
    pattern: np.ndarray
    spread: float
    parameters: dict[str, float]
    squares: float
    score: float


def outlook(values: np.ndarray, horizon: int, seasons: tuple[int, ...], year: float, work: Work) -> Outlook:
    """`values` may have gaps, but not at their ends."""
    known = values[~np.isnan(values)]
    count, floor = len(known), 0 if known.min() >= 0 else -np.inf
    if not np.ptp(known):
        return Outlook(SmoothingForm(), np.full(horizon, known[0]), np.zeros(horizon), floor)
    fits: dict[SmoothingForm, _Smoothed | None] = {}

    def best(forms: Iterable[SmoothingForm]) -> _Smoothed:
        for form in forms:
            work.check()
            if form not in fits and (form.size + SPARE_PERIODS <= count or not form.pattern_size):
                fits[form] = _fit(values, form, horizon)
        if not (found := [each for each in fits.values() if each]):
            raise InputError("Exponential smoothing did not settle on this series; try another period.")
        return min(found, key=lambda each: each.score)

    trends = [""] + ["linear"] * (count >= FEWEST_FOR_TREND) + ["damped"] * (count >= FEWEST_FOR_DAMPING)
    scales = (False, True) if known.min() > 0 and count >= FEWEST_FOR_DAMPING else (False,)
    lengths = [0, *(each for each in seasons if count >= 1.5 * each)]
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        # One part at a time, as trying every combination takes three times as long.
        start = SmoothingForm("linear" if "linear" in trends else "")
        form = best([SmoothingForm(), *(replace(start, season=each) for each in lengths)]).form
        if year > 4 * HARMONICS and count >= 1.9 * year:
            form = best([replace(form, year=year, season=form.season if form.season < year / 2 else 0)]).form
        form = best(replace(form, log=each) for each in scales).form
        fit = best(replace(form, trend=each) for each in trends)
        return Outlook(fit.form, *_ahead(fit, horizon, count), floor)


def interpolated(values: np.ndarray) -> np.ndarray:
    known = np.flatnonzero(~np.isnan(values))
    return np.interp(np.arange(len(values)), known, values[known])


def _pattern(values: np.ndarray, form: SmoothingForm, horizon: int) -> np.ndarray:
    """The average season and yearly wave. Fitted to the changes between periods, so that no drift passes for them."""
    places, known = np.arange(len(values) + horizon), np.flatnonzero(~np.isnan(values))
    if not form.pattern_size:
        return np.zeros(len(places))
    parts = [np.eye(form.season)[places % form.season, 1:]] if form.season else []
    if form.year:
        angles = np.outer(places, 2 * np.pi * np.arange(1, HARMONICS + 1) / form.year)
        parts += [np.sin(angles), np.cos(angles)]
    design = np.column_stack([places, *parts])
    weights = np.linalg.lstsq(np.diff(design[known], axis=0), np.diff(values[known]), rcond=None)[0]
    return design[:, 1:] @ weights[1:]


def _model(rest: Any, form: SmoothingForm, **more: Any) -> Any:
    from statsmodels.tsa.exponential_smoothing.ets import ETSModel

    return ETSModel(
        rest,
        trend="add" if form.trend else None,
        damped_trend=form.trend == "damped",
        seasonal="add" if form.season else None,
        seasonal_periods=form.season or None,
        **more,
    )


def _fit(values: np.ndarray, form: SmoothingForm, horizon: int) -> _Smoothed | None:
    scaled, known = np.log(values) if form.log else values, ~np.isnan(values)
    pattern, spread, count = _pattern(scaled, form, horizon), float(np.nanstd(scaled)), int(known.sum())
    pattern += np.nanmean(scaled - pattern[: len(values)])
    rest = interpolated(scaled - pattern[: len(values)]) / spread
    # The season starts from its average, so that only a few numbers are left to search for.
    fixed = {f"initial_seasonal.{place}": (0.0, 0.0) for place in range(form.season)}
    slope = (rest[-1] - rest[0]) / len(rest)
    start = {"smoothing_level": 0.3, "smoothing_trend": 0.01, "smoothing_seasonal": 0.05, "damping_trend": 0.95}
    start |= {"initial_level": rest[:3].mean() - 2 * slope, "initial_trend": slope}
    if form.season and len(rest) < 2 * form.season:  # too short for statsmodels to estimate where it starts
        model = _started(rest, form, start)
    else:
        model = _model(rest, form, bounds=fixed)
    first = [start.get(name, 0.0) for name in model.param_names]
    found = model.fit(first, disp=False, return_params=True, factr=1e9)
    errors = rest - np.asarray(model.smooth(found, return_raw=True)[0])
    if not np.isfinite(squares := float(errors[known] @ errors[known])):
        return None
    squares = max(squares, EXACT * count)
    # Minus twice the log-likelihood of the values themselves, so that both scales can be compared.
    deviance = count * np.log(squares * spread**2 / count) + 2 * form.log * np.nansum(scaled)
    parameters = start | dict(zip(model.param_names, found, strict=True))
    return _Smoothed(form, rest, pattern, spread, parameters, squares, deviance + _penalty(form, count))


def _penalty(form: SmoothingForm, count: int) -> float:
    """Akaike's, corrected for short series. A pattern must instead pass an F test, as it has so many numbers."""
    states, size = 2 + bool(form.trend), form.pattern_size
    penalty = 2 * (form.size - size) + 2 * states * (states + 1) / max(count - states - 1, 1)
    if not size:
        return penalty
    spare = count - size - states
    return penalty + count * float(np.log1p(size * stats.f.isf(SEASON_LEVEL, size, spare) / spare))


def _started(rest: Any, form: SmoothingForm, parameters: dict[str, float]) -> Any:
    return _model(
        rest,
        form,
        initialization_method="known",
        initial_level=parameters["initial_level"],
        initial_trend=parameters["initial_trend"] if form.trend else None,
        initial_seasonal=np.zeros(form.season) if form.season else None,
    )


def _ahead(fit: _Smoothed, horizon: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    model, end = _started(pd.Series(fit.rest), fit.form, fit.parameters), len(fit.rest)
    result = model.smooth(np.array([fit.parameters[name] for name in model.param_names]))
    prediction = result.get_prediction(end, end + horizon - 1)
    growth = np.asarray(prediction.forecast_variance) / result.mse if result.mse else np.ones(horizon)
    # The formula takes the fitted numbers as known. They are not, and an error in them tells more the further ahead.
    spare = max(count - fit.form.size, 2)
    variance = fit.squares / spare * growth * (1 + (np.arange(1, horizon + 1) + fit.form.pattern_size) / count)
    centre = np.asarray(prediction.predicted_mean) * fit.spread + fit.pattern[end:]
    return centre, stats.t.isf(0.025, spare) * np.sqrt(variance) * fit.spread
