"""Fitting a skewed target as its square root or its log, where that predicts clearly better in its own units."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from engine.algorithms.algorithm import ROWS_JUDGED, TARGET_SCALE, Algorithm, Fit, Outputs, TrainingData
from engine.algorithms.out_of_sample import AMPLE_ROWS, at_hand, refitted, trial_rows, with_out_of_fold
from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Retrain
from engine.core.sampling import sample_rows
from engine.core.settings import Values
from engine.core.work import Work
from engine.predictors.adjustments import Adjusted, TargetScale
from engine.predictors.linear import Linear

FEWEST_ROWS, FEWEST_VALUES, LEAST_SKEWNESS = 30, 5, 1.0
MOST_ROWS_FOR_SKEWNESS = 50_000
# The ceiling is this many times the largest target, unless the largest itself tests better.
HEADROOM = 1.5
# The share of the squared error that a scale must save, and by how many standard errors either error must fall.
LEAST_GAIN, SURE_OF_SQUARED, SURE_OF_ABSOLUTE = 0.01, 1.0, 2.0
AS_IT_IS = {TARGET_SCALE.name: "plain"}


class Gain(NamedTuple):
    """The shares of the squared and the absolute error that were saved, and whether chance is an unlikely cause."""

    squared: float
    absolute: float
    sure: bool

    @property
    def clear(self) -> bool:
        return self.sure and self.squared > LEAST_GAIN

    @property
    def left(self) -> float:
        """Of the error. A few rows decide the squared error of a skewed target, so the absolute one steadies it."""
        return (1 - self.squared) * (1 - self.absolute) ** 2


def _aims_at_median(settings: Values) -> bool:
    return "absolute" in (settings.get("loss"), settings.get("criterion"))


def tries_scales(answers: np.ndarray, settings: Values) -> bool:
    """A fit for the median, or through zero, was asked for in the target's own units."""
    if settings.get(TARGET_SCALE.name) != "auto" or _aims_at_median(settings) or not settings.get("intercept", True):
        return False
    if len(answers) < FEWEST_ROWS or answers.min() < 0:
        return False
    some = answers[sample_rows(len(answers), MOST_ROWS_FOR_SKEWNESS, 0)]
    if len(np.unique(some)) < FEWEST_VALUES:
        return False
    around = some / some.max() - np.mean(some / some.max())
    return bool(np.mean(around**3) > LEAST_SKEWNESS * np.mean(around**2) ** 1.5)


def on_scale(data: TrainingData, scale: TargetScale | None) -> TrainingData:
    return data if scale is None else replace(data, answers=scale.forward(data.answers))


def fit_rescaled(algorithm: Algorithm, data: TrainingData, settings: Values, work: Work) -> Fit:
    if (kind := settings[TARGET_SCALE.name]) != "auto":
        if (lowest := data.answers.min()) < 0:
            raise InputError(
                f"The target goes down to {wording.number(lowest)}, and a number below zero has no log or square "
                "root; fit it as it is.",
                (Retrain("Fit it as it is", {"settings": AS_IT_IS}),),
            )
        scale = _uncorrected(kind, data.answers)
        fit = algorithm.fit(on_scale(data, scale), settings, work)
        return _in_own_units(algorithm, fit, data, scale, settings, None, work)
    if not tries_scales(data.answers, settings):
        return algorithm.fit(data, settings, work)
    scales = [_uncorrected("root", data.answers), _uncorrected("log", data.answers)]
    if len(data.answers) <= AMPLE_ROWS:
        best, found, judged = _choose(algorithm, data, scales, settings, work.part(0, 0.8))
        rest = work.part(0.8, 1)
    else:
        rows, part = trial_rows(data, AMPLE_ROWS // 2), work.part(0, 0.3)
        best, _, judged = _choose(algorithm, data.take(rows), scales, settings, part.relay(part.report))
        found, judged, rest = None, judged and (rows[judged[0]], judged[1]), work.part(0.3, 1)
    fit = found or algorithm.fit(on_scale(data, best), settings, rest)
    if best is None:
        return replace(fit, tuned={**fit.tuned, **AS_IT_IS})
    return _in_own_units(algorithm, fit, data, best, settings, judged, work)


def _uncorrected(kind: Literal["log", "root"], answers: np.ndarray) -> TargetScale:
    """Zeros are given a log by adding a round number that is small among the other values, whatever their unit."""
    shift = 0.0
    if kind == "log" and answers.min() == 0:
        shift = float(f"{np.quantile(answers[answers > 0], 0.25):.1g}") if answers.any() else 1.0
    return TargetScale(kind, shift, float(kind == "log"), HEADROOM * float(answers.max()))


def _corrected(scale: TargetScale, actual: np.ndarray, outputs: np.ndarray) -> TargetScale:
    """So that the predictions for these rows have the true mean. Only the limits make that take several rounds."""
    for _ in range(4):
        given, wanted = scale.apply(outputs).mean() + scale.shift, actual.mean() + scale.shift
        if scale.kind == "root":
            scale = replace(scale, correction=float(scale.correction + wanted - given))
        elif given > 0:
            scale = replace(scale, correction=float(scale.correction * wanted / given))
    return scale


def _fitted(scale: TargetScale, answers: np.ndarray, judged: Outputs) -> TargetScale:
    actual, outputs = answers[judged[0]], judged[1]
    roomy, tight = (_corrected(each, actual, outputs) for each in (scale, replace(scale, ceiling=float(answers.max()))))
    with_room, without = (
        np.sum(((each.apply(outputs)[:, 0] - actual) / (scale.ceiling or 1.0)) ** 2) for each in (roomy, tight)
    )
    return tight if without < (1 - LEAST_GAIN) * with_room else roomy


def _gain(answers: np.ndarray, before: Outputs, after: Outputs) -> Gain:
    places, *own = np.intersect1d(before[0], after[0], return_indices=True)
    misses = np.abs([each[1][at, 0] - answers[places] for each, at in zip((before, after), own, strict=True)])
    if not misses[0].any():
        return Gain(0.0, 0.0, False)
    misses /= misses.max()
    shares, sure = [], False
    for errors, needed in ((misses**2, SURE_OF_SQUARED), (misses, SURE_OF_ABSOLUTE)):
        saved = errors[0] - errors[1]
        shares.append(float(saved.sum() / (errors[0].sum() or 1.0)))
        sure |= bool(saved.mean() * np.sqrt(len(saved)) > needed * saved.std())
    return Gain(shares[0], shares[1], sure)


def _choose(
    algorithm: Algorithm, data: TrainingData, scales: list[TargetScale], settings: Values, work: Work
) -> tuple[TargetScale | None, Fit | None, Outputs | None]:
    """The best scale, its fit if testing it took one, and its outputs for unseen rows."""
    plain = algorithm.fit(data, settings, work.part(0, 0.2))
    free = at_hand(algorithm, plain, data, work)
    before = free or refitted(algorithm, data, {**settings, **plain.tuned}, work.part(0.2, 0.4))
    best: tuple[TargetScale | None, Fit | None, Outputs | None] = None, replace(plain, out_of_fold=before), None
    least = 1.0
    if before is None:
        return best
    for scale, start in zip(scales, (0.4, 0.7), strict=True):
        scaled, part, fit = on_scale(data, scale), work.relay(work.report).part(start, start + 0.3), None
        if free or plain.tuned:
            fit = algorithm.fit(scaled, settings, part.part(0, 0.5))
            judged = with_out_of_fold(algorithm, fit, scaled, settings, part.part(0.5, 1)).out_of_fold
        else:
            judged = refitted(algorithm, scaled, settings, part)
        if judged is None:
            break
        gain = _gain(data.answers, before, (judged[0], _fitted(scale, data.answers, judged).apply(judged[1])))
        if gain.clear and gain.left < least:
            best, least = (scale, fit and replace(fit, out_of_fold=judged), judged), gain.left
        # The root is halfway to the log, which is not worth a slow fit unless that much helped.
        if not (gain.sure or gain.squared > 2 * LEAST_GAIN or isinstance(plain.predictor, Linear)):
            break
    return best


def _in_own_units(
    algorithm: Algorithm,
    fit: Fit,
    data: TrainingData,
    scale: TargetScale,
    settings: Values,
    judged: Outputs | None,
    work: Work,
) -> Fit:
    """`judged` are outputs for unseen rows from trials, for a method that has none of its own."""
    judged = at_hand(algorithm, fit, on_scale(data, scale), work) or judged
    if not _aims_at_median(settings):
        # A weighted sum hardly learns its rows by heart, and all of them give a steadier mean than a sample.
        if isinstance(fit.predictor, Linear):
            scale = _fitted(
                scale, data.answers, (np.arange(len(data.answers)), fit.predictor.predict(data.matrix, work))
            )
        else:
            scale = _fitted(scale, data.answers, judged or _seen(fit, data, work))
    unseen = judged and (judged[0], scale.apply(judged[1]))
    tuned = {**fit.tuned, TARGET_SCALE.name: scale.kind}
    return replace(fit, predictor=Adjusted(fit.predictor, scale), out_of_fold=unseen, tuned=tuned)


def _seen(fit: Fit, data: TrainingData, work: Work) -> Outputs:
    some = sample_rows(len(data.answers), ROWS_JUDGED, data.seed)
    return some, fit.predictor.predict(data.take(some).matrix, work.quiet())
