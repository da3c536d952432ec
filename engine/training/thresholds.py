"""Moving the probability from which a model of two classes gives the positive one."""

from dataclasses import replace

from engine.core import wording
from engine.core.errors import InputError
from engine.core.sentences.modelling import NO_BETTER
from engine.core.settings import Setting
from engine.core.work import Work
from engine.predictors.decision import EVEN
from engine.training.review import baseline_notes
from engine.training.run import Run
from engine.training.verdict import scored, with_verdict
from engine.validation.costs import Costs
from engine.validation.dataset import Dataset

THRESHOLD = Setting(
    "threshold",
    "Threshold",
    "The positive class is given from this probability up. Lower finds more of it, with more false alarms.",
    kind="number",
    default=EVEN,
    low=0,
    high=1,
)


def check_threshold(dataset: Dataset, threshold: float | None) -> float | None:
    if threshold is not None and len(dataset.classes) != 2:
        raise InputError("A threshold serves only a target with two classes; leave it out, or choose such a target.")
    return None if threshold is None else THRESHOLD.check(threshold)


def with_threshold(run: Run, threshold: float | None) -> Run:
    """The same model and probabilities, deciding at this threshold, and scored afresh. None is as it was trained."""
    threshold = check_threshold(run.dataset, threshold)
    if threshold is None and isinstance(cut := run.pipeline.cut, tuple):
        threshold = cut[1]
    if threshold == run.model.threshold:
        return run
    run = replace(run, model=replace(run.model, threshold=threshold), costs=None, selection=None)
    if run.held_out is None:
        return run
    run = scored(run)
    kept = (note for note in run.notes if note.code not in {*NO_BETTER, "uneven_classes"})
    return replace(run, notes=(*kept, *baseline_notes(run)))


def adopt_threshold(
    threshold: float, run: Run, miss: float = 1, false_alarm: float = 1, work: Work | None = None
) -> Run:
    """For one that was chosen by looking at this run's test, and at what each kind of error costs."""
    run = with_threshold(run, threshold)
    assert run.held_out is not None
    costs = Costs(run.model.classes.index(run.model.positive), miss, false_alarm)
    picked = threshold == costs.cheapest(run.held_out)
    if miss == false_alarm and not picked:
        return run
    total = max(costs.of(run.held_out), costs.of_picking(run.held_out) if picked else 0)
    notes = tuple(note for note in run.notes if note.code not in NO_BETTER)
    return with_verdict(replace(run, costs=replace(costs, total=total), notes=notes))


def show_threshold(threshold: float) -> str:
    return wording.number(threshold, 6)
