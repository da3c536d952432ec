"""A second look at a tested run: its score on its own training rows, and the guard rails."""

from dataclasses import replace

from engine.evaluate.checks.after import baseline_notes, overfitting_notes
from engine.evaluate.checks.before import data_notes
from engine.evaluate.held_out import gather
from engine.evaluate.question import Examples
from engine.evaluate.run import Run
from engine.sampling import sample_rows
from engine.work import Work

TRAINING_ROWS_SCORED = 2_000


def reviewed(run: Run, examples: Examples, work: Work) -> Run:
    """`examples` are those that the run's model trained on."""
    validation = run.validation
    assert validation is not None
    some = examples.take(sample_rows(len(examples), TRAINING_ROWS_SCORED, 0))
    outputs = run.model.outputs(some.raw, work)
    model = replace(run.model, details={**run.model.details, "mean_outputs": outputs.mean(axis=0)})  # for Reasons
    run = replace(run, model=model, trained=gather([(some.rows, some.answers, outputs)], model.classes, model.cut))
    found = [*data_notes(run.recipe, validation, work), *baseline_notes(run), *overfitting_notes(run)]
    warnings, remarks = ([note for note in found if note.warning == side] for side in (True, False))
    return replace(run, notes=(*warnings, *run.notes, *remarks))
