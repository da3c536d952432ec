"""Permutation importance: how much worse a model does on unseen rows when one input is shuffled among them."""

import math
from dataclasses import dataclass

import numpy as np

from engine.core.tasks import Task
from engine.core.work import Work
from engine.explain.inspection.asking import affordable_rows, differs
from engine.predictors.decision import Cut, decide
from engine.preprocessing.inputs import take_rows
from engine.training.cost_estimate import estimate_cost
from engine.training.refits import ENOUGH_ROWS, MOST_FITS, trial_splits, trials
from engine.training.run import Run
from engine.validation.pipeline import FittedPipeline
from engine.validation.survival_metrics import discordance

REPEATS = 5
SHORTLIST = 30
FEWEST_ROWS, FEWEST_TO_SCREEN = 200, 8


@dataclass(frozen=True, eq=False)
class Shuffled:
    """The drop in the score, and its standard error, for the inputs at `places`, measured on so many `rows`."""

    places: np.ndarray
    drops: np.ndarray
    errors: np.ndarray
    rows: int


def permutation_importance(run: Run, work: Work | None = None) -> tuple[np.ndarray, np.ndarray]:
    """For each input, the drop in the held-out headline score when it is shuffled, and the standard error of that."""
    found = shuffle_inputs(run, None, work or Work())
    return found.drops, found.errors


def shuffle_inputs(run: Run, seconds: float | None, work: Work, ranking: bool = False) -> Shuffled:
    """With `seconds` for fitting and as many for predicting, a slow model gets fewer fits, repeats and rows.

    If it has many inputs too, only those that move its predictions most are measured. One fit is always needed.
    With `ranking`, two classes are scored by the ROC area.
    """
    random, places = np.random.default_rng(run.model.seed), np.arange(len(run.model.inputs))
    unit = (run.dataset.answer_column.data.var() or 1.0) if run.task == Task.REGRESSION else 1.0
    fits = (
        MOST_FITS
        if seconds is None
        else int(np.clip(seconds / estimate_cost(run.pipeline, None).seconds, 1, MOST_FITS))
    )
    fits = len(trial_splits(run, fits)) or 1
    affordable, rises = affordable_rows(run.model, seconds) / fits, list[np.ndarray]()
    for fitted, unseen, part in trials(run, work, fits):
        unseen = unseen.take(random.permutation(len(unseen))[: 2 * ENOUGH_ROWS])
        # A value that is swapped for its equal needs no new prediction.
        changes = differs(unseen.raw, np.roll(unseen.raw, 1, axis=0)).mean(axis=0) + 1 / len(unseen)
        if not rises and len(places) > SHORTLIST and len(unseen) * changes.sum() > affordable:
            affordable /= 2
            some = max(int(affordable * fits / changes.sum()), FEWEST_TO_SCREEN)
            places, part = _most_felt(fitted, unseen.raw[:some], random, part.part(0, 0.5)), part.part(0.5, 1)
        rows = min(affordable / changes[places].sum(), len(unseen) * (REPEATS if len(places) <= SHORTLIST else 1))
        unseen = unseen.take(np.arange(min(max(int(rows), math.ceil(FEWEST_ROWS / fits)), len(unseen))))
        repeats, outputs = max(int(rows / len(unseen)), 1), fitted.outputs(unseen.raw, part.quiet())
        before = _row_losses(outputs, unseen.answers, run.model.cut, ranking)
        rise = np.empty((len(unseen), len(places)))
        for order, place in enumerate(places.tolist()):
            part.report(order / len(places))
            after = _with_shuffled(fitted, unseen.raw, outputs, place, repeats, random, part.quiet())
            rise[:, order] = (_row_losses(after, unseen.answers, run.model.cut, ranking) - before) / unit
        rises.append(rise)
    by_row = np.concatenate(rises)
    return Shuffled(places, by_row.mean(axis=0), by_row.std(axis=0) / np.sqrt(len(by_row)), len(by_row))


def _most_felt(fitted: FittedPipeline, raw: np.ndarray, random: np.random.Generator, work: Work) -> np.ndarray:
    """A change in the outputs shows in far fewer rows than a change in the score. It uses no answers, so the
    choice does not flatter the scores that are measured afterwards."""
    outputs, felt = fitted.outputs(raw, work.quiet()), np.empty(raw.shape[1])
    for place in range(len(felt)):
        work.report(place / len(felt))
        felt[place] = np.abs(_with_shuffled(fitted, raw, outputs, place, 1, random, work.quiet()) - outputs).sum()
    return np.sort(np.argsort(-felt, kind="stable")[:SHORTLIST])


def _with_shuffled(
    fitted: FittedPipeline,
    raw: np.ndarray,
    outputs: np.ndarray,
    place: int,
    repeats: int,
    random: np.random.Generator,
    work: Work,
) -> np.ndarray:
    """The outputs of each repeat, one beneath another."""
    values = np.concatenate([random.permutation(raw[:, place]) for _ in range(repeats)])
    changed, after = np.flatnonzero(differs(values, np.tile(raw[:, place], repeats))), np.tile(outputs, (repeats, 1))
    if len(changed):
        rows = take_rows(raw, changed % len(raw))
        rows[:, place] = values[changed]
        after[changed] = fitted.outputs(rows, work)
    return after


def _row_losses(outputs: np.ndarray, answers: np.ndarray, cut: Cut | None, ranking: bool) -> np.ndarray:
    """Each row's loss, averaged over the repeats that are stacked in `outputs`."""
    if ranking:  # the ROC area is the concordance, if one class has an event at once and the other outlasts it
        answers, outputs = np.column_stack([2.0 - answers, answers]), outputs[:, 1]
    if answers.ndim == 2:
        return np.mean([discordance(answers, risks) for risks in outputs.reshape(-1, len(answers))], axis=0)
    if outputs.shape[1] > 1:
        return (decide(outputs, cut).reshape(-1, len(answers)) != answers).mean(axis=0)
    return ((outputs.reshape(-1, len(answers)) - answers) ** 2).mean(axis=0)
