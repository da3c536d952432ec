"""A run's scores and verdict, from its held-out predictions."""

from dataclasses import replace

from engine.algorithms.baseline import BASELINE
from engine.evaluate.run import Run
from engine.evaluate.scores import HEADLINES
from engine.evaluate.verdict import baseline_verdict, verdict


def scored(run: Run) -> Run:
    """Afresh, with every prediction decided as its model now decides."""
    model, positive = run.model, run.model.positive
    held_out, trained, validated = (
        each and replace(each, cut=model.cut) for each in (run.held_out, run.trained, run.validated)
    )
    assert held_out is not None and run.baseline is not None
    return with_verdict(
        replace(
            run,
            model=replace(model, scores=held_out.scores(positive, run.recipe.algorithm is BASELINE)),
            held_out=held_out,
            trained=trained,
            validated=validated,
            spreads=held_out.spreads(HEADLINES[run.task]),
            baseline_scores=run.baseline.scores(positive, constant=True),
            baseline_summary=baseline_verdict(run.baseline),
            validation_scores=validated.scores(positive) if validated else {},
        )
    )


def with_verdict(run: Run) -> Run:
    return replace(run, model=replace(run.model, summary=verdict(run)))
