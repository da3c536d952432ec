"""Moving the probability from which a model of two classes gives the positive one."""

from dataclasses import replace

import numpy as np

from engine import wording
from engine.algorithms.baseline import BASELINE
from engine.errors import InputError
from engine.evaluate.amounts import balance_notes
from engine.evaluate.checks.after import baseline_notes
from engine.evaluate.held_out import HeldOut
from engine.evaluate.question import Question
from engine.evaluate.run import Run
from engine.evaluate.scores import threshold_counts
from engine.evaluate.verdict import verdict, verdict_by_cost
from engine.models.decision import EVEN
from engine.notes import Note
from engine.settings import Setting

THRESHOLD = Setting(
    "threshold",
    "Threshold",
    "The positive class is given from this probability up. Lower finds more of it, with more false alarms.",
    kind="number",
    default=EVEN,
    low=0,
    high=1,
)
PICKED_ON_TEST_ROWS = Note("The threshold was picked on the tested rows, so its scores may be a little too good.")


def check_threshold(question: Question, threshold: float | None) -> float | None:
    if threshold is not None and len(question.classes) != 2:
        raise InputError("A threshold serves only a target with two classes; leave it out, or choose such a target.")
    return None if threshold is None else THRESHOLD.check(threshold)


def with_threshold(run: Run, threshold: float | None) -> Run:
    """The same model and probabilities, deciding at this threshold, and scored afresh. None is the likelier class."""
    threshold = check_threshold(run.question, threshold)
    if threshold == run.model.threshold:
        return run
    model = replace(run.model, threshold=threshold)
    if run.held_out is None or run.baseline is None:
        return replace(run, model=model)
    held_out, trained, validated = (
        each and replace(each, cut=model.cut) for each in (run.held_out, run.trained, run.validated)
    )
    assert held_out is not None
    constant = run.recipe.algorithm is BASELINE
    summary = verdict(held_out, run.baseline, is_baseline=constant and threshold is None)
    moved = replace(
        run,
        model=replace(model, scores=held_out.scores(model.positive, constant), summary=summary),
        held_out=held_out,
        trained=trained,
        validated=validated,
        validation_scores=validated.scores(model.positive) if validated else {},
        spreads=held_out.spreads(tuple(run.spreads)),
    )
    outdated = [*baseline_notes(run), PICKED_ON_TEST_ROWS]
    answers, settings = run.question.answer_column, run.recipe.settings
    revised = {note.text: note for note in balance_notes(answers, settings, threshold)}
    kept = (revised.get(note.text, note) for note in run.notes if note not in outdated)
    return replace(moved, notes=(*kept, *baseline_notes(moved)))


def adopt_threshold(threshold: float, run: Run, miss: float = 1, false_alarm: float = 1) -> Run:
    """For one that was chosen by looking at this run's test, and at what each kind of error costs."""
    moved = with_threshold(run, threshold)
    if miss != false_alarm and moved.held_out:
        moved = replace(moved, model=replace(moved.model, summary=verdict_by_cost(moved.held_out, miss, false_alarm)))
    return replace(moved, notes=(PICKED_ON_TEST_ROWS, *moved.notes))


def error_curve(held_out: HeldOut, positive: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Falling edges from 1 to 0, and the misses and false alarms of any threshold between each and the next."""
    chances = held_out.outputs[:, positive]
    found, false_alarms = threshold_counts(held_out.actual == positive, chances)
    return np.concatenate([[1], np.unique(chances)[::-1], [0]]), found[-1] - found, false_alarms


def cheapest_threshold(edges: np.ndarray, costs: np.ndarray) -> float:
    """A round number that has the least of these costs; of several, the nearest to a half."""
    middles = (edges[:-1] + edges[1:]) / 2
    reachable = (edges[1:] < middles) & (middles < edges[:-1])
    reachable[-1] = True  # 0 takes in every row
    tied = np.flatnonzero(reachable & np.isclose(costs, costs[reachable].min(), rtol=1e-12, atol=0))
    best = tied[np.abs(middles[tied] - EVEN).argmin()]
    high, low, middle = edges[best], edges[best + 1], float(middles[best])
    rounded = (EVEN, *(round(middle, digits) for digits in range(1, 17)))
    return next((each for each in rounded if low < each < high), middle)


def show_threshold(threshold: float) -> str:
    return wording.number(threshold, 6)
