"""A second look at a tested run: against the baseline, and against its score on the rows that it trained on."""

from dataclasses import replace

from engine.algorithms.baseline import BASELINE
from engine.algorithms.catalogue import default_algorithm
from engine.core import wording
from engine.core.notes import Note, QuickFix, Retrain
from engine.core.sampling import sample_rows
from engine.core.work import Work
from engine.predictors.neighbours import Neighbours
from engine.training.checks import data_notes
from engine.training.run import Run
from engine.training.verdict import ranks_well, standing
from engine.validation.class_balance import headlines
from engine.validation.dataset import Samples
from engine.validation.metrics import SCORES
from engine.validation.out_of_fold import gather

LEAST_GAP = 0.1
# Of its gain over the baseline on training rows, the share that a sound model keeps on unseen ones.
KEPT, KEPT_BY_AVERAGES = 0.7, 0.25
# These average many models that each know their own rows by heart, so a wide gap is their nature.
AVERAGES = {"random_forest", "survival_forest", "bagging", "blend"}
# Settings that restrain a model as they rise, and by what factor to raise them.
RESTRAINTS = {"min_leaf": 5, "neighbours": 3, "penalty": 10}
GOOD_RANKING = 0.7


def baseline_notes(run: Run) -> list[Note]:
    held_out = run.held_out
    if held_out is None or run.pipeline.algorithm is BASELINE or (against := standing(run)) > 0:
        return []
    target = [run.model.target]
    if ranks_well(run):
        if held_out.cut:
            return []  # accuracy was given up on purpose, to find more of one class
        times = 100 * run.scores["roc_auc"]
        return [Note.of("only_ranks_well", target, warning=True, positive=run.model.positive, times=times)]
    usual = default_algorithm(run.task)
    fixes = () if usual is run.pipeline.algorithm else (Retrain(f"Try {usual.label}", {"algorithm": usual.key}),)
    return [Note.of("worse_than_baseline" if against else "no_better", target, warning=True, fixes=fixes)]


def overfitting_notes(run: Run) -> list[Note]:
    name = headlines(run.dataset)[0]
    seen, unseen, floor = (scores.get(name) for scores in (run.training_scores, run.scores, run.baseline_scores))
    if seen is None or unseen is None or floor is None or run.pipeline.algorithm is BASELINE:
        return []
    if any(each.kind == "text" for each in run.model.inputs):
        return []  # the words fit their own rows closely, though the method learned from out-of-fold scores
    by_nature = _knows_own_rows(run)
    if by_nature and ranks_well(run) and run.scores["roc_auc"] >= GOOD_RANKING:
        return []  # with a rare class, accuracy hides how much carries over
    kept = KEPT_BY_AVERAGES if by_nature else KEPT
    within_interval = seen <= run.intervals.get(name, (unseen, unseen))[1]
    if (
        seen - unseen < LEAST_GAP
        or seen - floor < LEAST_GAP
        or unseen - floor >= kept * (seen - floor)
        or within_interval
    ):
        return []
    score = SCORES[name]
    params = {"score": score.label, "seen": score.show(seen), "unseen": score.show(unseen)}
    return [Note.of("overfits", [run.model.target], warning=True, fixes=_restraint(run), **params)]


def _knows_own_rows(run: Run) -> bool:
    """Where nearer rows count for more, a training row outvotes all its neighbours."""
    predictor = run.model.predictor
    return run.algorithm in AVERAGES or (
        isinstance(predictor, Neighbours) and predictor.by_distance and predictor.count > 1
    )


def _restraint(run: Run) -> tuple[QuickFix, ...]:
    values = run.pipeline.settings
    for setting in run.pipeline.algorithm.settings_for(run.task):
        if setting.name in RESTRAINTS and setting.applies(values) and values[setting.name]:
            raised = values[setting.name] * RESTRAINTS[setting.name]
            if raised <= setting.high and (setting.kind != "whole" or raised <= run.model.training_rows / 4):
                label = f"Simplify: {setting.label.lower()} {wording.number(raised)}"
                return (Retrain(label, run.changes_for({setting.name: raised})),)
    return ()


TRAINING_ROWS_SCORED = 2_000


def reviewed(run: Run, examples: Samples, work: Work) -> Run:
    """`examples` are those that the run's model trained on."""
    validation = run.validation
    assert validation is not None
    some = examples.take(sample_rows(len(examples), TRAINING_ROWS_SCORED, 0))
    outputs = run.model.outputs(some.raw, work)
    model = replace(run.model, details={**run.model.details, "mean_outputs": outputs.mean(axis=0)})  # for Reasons
    run = replace(run, model=model, trained=gather([(some.rows, some.answers, outputs)], model.classes, model.cut))
    found = [*data_notes(run.pipeline, validation, work), *baseline_notes(run), *overfitting_notes(run)]
    warnings, remarks = ([note for note in found if note.warning == side] for side in (True, False))
    return replace(run, notes=(*warnings, *run.notes, *remarks))
