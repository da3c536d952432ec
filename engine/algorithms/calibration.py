"""Learning how sure a classifier should be, from its outputs for rows that it had not seen."""

import math
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from engine.algorithms.algorithm import Algorithm, Fit, TrainingData
from engine.algorithms.out_of_sample import with_out_of_fold
from engine.core.sampling import sample_rows
from engine.core.settings import Values
from engine.core.work import Work
from engine.predictors.adjustments import Adjusted, Calibration

MOST_CELLS = 40_000
NO_SMOOTHING = 1e-100
# Priors on the logs of the parameters, as a centre and a spread. They decide the matter when rows are few.
SMOOTHING, BEND = (math.log(0.01), 2.0), (math.log(0.02), 2.5)
SLOPE_SPREAD, CLASS_SPREAD = 0.5, 0.3
REACH = 4
# A model of the odds keeps its own unless the log loss falls by this share, and its sum by this much more.
CLEAR_SHARE, CLEAR_SUM = 0.02, 2.0


def fit_calibrated(algorithm: Algorithm, data: TrainingData, settings: Values, work: Work) -> Fit:
    fit = algorithm.fit(data, settings, work.part(0, 0.8))
    fit = with_out_of_fold(algorithm, fit, data, settings, work.part(0.8, 1))
    places, outputs = fit.out_of_fold or (np.empty(0, np.int64), np.empty((0, data.classes)))
    some = sample_rows(len(places), max(MOST_CELLS // data.classes, 200), data.seed)
    votes = algorithm.approach != "generative" and getattr(fit.predictor, "link", "identity") == "identity"
    calibration = fit_calibration(outputs[some], data.answers[places[some]], len(data.answers), votes, work)
    calibrated = (places, calibration.apply(outputs)) if len(places) else None
    return replace(fit, predictor=Adjusted(fit.predictor, calibration), out_of_fold=calibrated)


def fit_calibration(outputs: np.ndarray, answers: np.ndarray, rows: int, votes: bool, work: Work) -> Calibration:
    """The least log loss, with a pull toward no change. Outputs that are shares of `votes` can be exactly 0.

    However right it was on all its `rows`, the next may go wrong: the floor is Laplace's rule of succession.
    """
    count, classes = outputs.shape
    unchanged = Calibration(np.ones(classes), NO_SMOOTHING, 0.0, 1 / (rows + 2))
    if not count:
        return unchanged
    chances, right, floor = np.ascontiguousarray(outputs.T), (answers, np.arange(count)), unchanged.floor
    highest = chances.max(axis=0)
    centres = np.array([SMOOTHING[0] if votes else math.log(NO_SMOOTHING), BEND[0], *np.zeros(1 + classes)])
    spreads = np.array([SMOOTHING[1] * votes, BEND[1], SLOPE_SPREAD, *np.full(classes, CLASS_SPREAD)])

    def at(standard: np.ndarray) -> Calibration:
        smoothing, bend, slope, *own = np.exp(centres + spreads * standard)
        return Calibration(slope * np.array(own), float(smoothing), float(bend), floor)

    def loss(standard: np.ndarray) -> tuple[float, np.ndarray]:
        work.check()
        tried = at(standard)
        smoothed, top, slopes = chances + tried.smoothing, highest + tried.smoothing, tried.slopes[:, None]
        gaps = np.log(top / smoothed)
        bent, steepness = np.log1p(tried.bend * gaps) / tried.bend, 1 / (1 + tried.bend * gaps)
        shares = np.exp(-slopes * bent)
        shares /= shares.sum(axis=0)
        given = shares[right] * (1 - floor) + floor / classes
        shares[right] -= 1
        by_bent = shares * -slopes * (1 - floor / classes / given)
        by_class = (by_bent * bent).sum(axis=1)
        by_smoothing = (by_bent * steepness * (tried.smoothing / top - tried.smoothing / smoothed)).sum()
        by_bend = (by_bent * steepness * gaps).sum() - by_class.sum()
        gradient = spreads * np.array([by_smoothing, by_bend, by_class.sum(), *by_class]) + standard
        return float(standard @ standard / 2 - np.log(given).sum()), gradient

    bounds = [(-REACH, REACH)] * len(centres)
    best = at(minimize(loss, np.zeros(len(centres)), jac=True, bounds=bounds, options={"ftol": 1e-5}).x)
    before, after = (-np.log(each.apply(outputs).T[right]).sum() for each in (unchanged, best))
    return best if votes or before - after > CLEAR_SHARE * before + CLEAR_SUM else unchanged
