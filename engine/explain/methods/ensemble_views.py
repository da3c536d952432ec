"""Pictures of how an ensemble of trees improves as it grows."""

from dataclasses import replace

import numpy as np

from engine.algorithms.boosting.gradient import loss_chart, rounds_label
from engine.core import wording
from engine.core.charts import Axis, Chart, Line
from engine.core.errors import InputError
from engine.core.sampling import sample_rows
from engine.core.settings import Values
from engine.core.views import View
from engine.core.work import Work
from engine.predictors.adjustments import parted
from engine.predictors.decision import Cut, decide
from engine.predictors.trees import Trees
from engine.training.refits import trials
from engine.training.run import Run
from engine.validation.dataset import Samples
from engine.validation.pipeline import FittedPipeline

MOST_ROWS = 5_000
COUNTS_TRIED = 80


def _trees_of(run: Run) -> Trees:
    if not isinstance(run.model.predictor, Trees):
        raise InputError("This model is not made of trees, so there are none to count.")
    return run.model.predictor


def _summed_errors(
    fitted: FittedPipeline, examples: Samples, counts: np.ndarray, cut: Cut | None, work: Work
) -> np.ndarray:
    """For each count of rounds, how many rows are wrong, or their summed miss. A shorter fit uses all it has."""
    (predictor, adjustment), matrix = parted(fitted.fit.predictor), fitted.preprocessor.apply(examples.raw)
    own = predictor.stages(matrix, counts, work) if isinstance(predictor, Trees) else [predictor.predict(matrix, work)]
    stages = map(adjustment.apply, own) if adjustment else own
    classes = np.flatnonzero(fitted.present)
    cut = cut if fitted.present.all() else None  # a fit that met one class has no choice to make
    errors = [
        np.sum(classes[decide(each, cut)] != examples.answers if len(classes) else abs(each[:, 0] - examples.answers))
        for each in stages
    ]
    return np.broadcast_to(errors, len(counts))


def error_by_trees(run: Run, work: Work) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Counts of rounds, and with each the mean error on training rows and on unseen ones."""
    rounds, cut = _trees_of(run).rounds, run.model.cut
    spread = np.append(np.geomspace(1, rounds, COUNTS_TRIED // 2), np.linspace(1, rounds, COUNTS_TRIED // 2))
    counts = np.unique(spread.round().astype(np.int64))

    def sample(examples: Samples) -> Samples:
        return examples.take(sample_rows(len(examples), MOST_ROWS, run.model.seed))

    errors, rows = np.zeros(len(counts)), 0
    for fitted, unseen, part in trials(run, work.part(0, 0.9)):
        unseen = sample(unseen)
        errors, rows = errors + _summed_errors(fitted, unseen, counts, cut, part), rows + len(unseen)
    seen = sample(run.dataset.examples())
    return counts, _summed_errors(run.fitted, seen, counts, cut, work.part(0.9, 1)) / len(seen), errors / rows


def _error_by_trees(run: Run, chosen: Values, work: Work) -> Chart:
    counts, seen, unseen = error_by_trees(run, work)
    predictor, scale = _trees_of(run), 100 if run.model.classes else 1
    x, dots = counts.astype(float), len(counts) < 15
    lines = (
        Line(x, seen * scale, "Training rows", "neutral", dots=dots),
        Line(x, unseen * scale, "Unseen rows", dots=dots),
    )
    first, last = (f"{each:.1%}" if run.model.classes else wording.number(each, 3) for each in unseen[[0, -1]])
    change = f"{first} with one tree and {last} with {counts[-1]:,}" if len(counts) > 1 else f"{first} with one tree"
    caption = (
        f"The error on unseen rows is {change}. Where that line is flat, more trees add only time; where it rises, "
        "they learn noise. The error on training rows always flatters."
    )
    label = "Rows judged wrongly (%)" if run.model.classes else f"Mean absolute error in {run.model.target}"
    across = Axis(rounds_label(len(predictor.roots) // predictor.rounds), "whole")
    return Chart("Error by number of trees", across, Axis(label), lines, caption)


def _boosting_loss(run: Run, chosen: Values, work: Work) -> Chart:
    rounds = int(run.model.details.get("chosen", [_trees_of(run).rounds])[0])
    chart = loss_chart(run.model.details["losses"], run.model.settings, len(run.model.classes), rounds)
    return (
        replace(chart, y=replace(chart.y, label=f"{chart.y.label} in {run.model.fitted_target}"))
        if run.model.scale
        else chart
    )


ERROR_BY_TREES = View("error_by_trees", "Error by trees", "How the error changes as trees are added.", _error_by_trees)
BOOSTING_LOSS = View("boosting_loss", "Loss", "How the loss fell in training, and where it stopped.", _boosting_loss)
