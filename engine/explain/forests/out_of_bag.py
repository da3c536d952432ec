"""The out-of-bag score: each row judged by only those members that never drew it."""

from dataclasses import dataclass

import numpy as np

from engine.algorithms.algorithm import TrainingData
from engine.algorithms.bagging import copy_bag
from engine.algorithms.trees.forest import bag
from engine.core import wording
from engine.core.charts import Axis, Chart, Line
from engine.core.compiled import serial_blas
from engine.core.errors import InputError
from engine.core.settings import Values
from engine.core.views import View
from engine.core.work import Work, blocks
from engine.explain.forests.bags import bags_are_fair, require_bags
from engine.predictors.ensembles import MEMBERS_AT_ONCE, WeightedMean
from engine.predictors.predictor import Predictor
from engine.predictors.trees import Trees
from engine.training.run import Run
from engine.validation.metrics import SCORES
from engine.validation.out_of_fold import OutOfFold

MOST_CHECKPOINTS = 100


@dataclass(frozen=True, eq=False)
class OutOfBag:
    """`held_out` lacks the rows that every member drew.

    `errors` is the misclassification rate or RMSE of the first so many members, for each of `sizes`.
    """

    scores: dict[str, float]
    held_out: OutOfFold
    sizes: np.ndarray
    errors: np.ndarray


def out_of_bag(run: Run, work: Work | None = None) -> OutOfBag:
    """For a run of `random_forest` or `bagging`. Its `scores` have the same names as the run's."""
    require_bags(run)
    if not bags_are_fair(run):
        raise InputError(
            "The bags mix rows that this run's test keeps apart, so out-of-bag scores would flatter the model; "
            "go by the run's own scores."
        )
    work, predictor, classes = work or Work(), run.model.predictor, run.model.classes
    data = run.pipeline.training_problem(work)
    members = len(predictor.weights) if isinstance(predictor, Trees | WeightedMean) else 0
    matrix, checkpoints = np.ascontiguousarray(data.matrix), np.geomspace(1, members or 1, MOST_CHECKPOINTS).round()
    totals, votes = np.zeros((len(matrix), max(len(classes), 1))), np.zeros(len(matrix))
    losses, curve = np.zeros(len(matrix)), []

    def so_far(rows: np.ndarray) -> OutOfFold:
        means, folds = run.model.adjust(totals[rows] / votes[rows, None]), np.zeros(len(rows), int)
        return OutOfFold(run.dataset.rows[rows], data.answers[rows], means, folds, classes, run.model.cut)

    for batch in blocks(members, MEMBERS_AT_ONCE):
        work.report(batch.start / members)
        indices = range(batch.start, batch.stop)
        with serial_blas():
            answered = work.quiet().map(lambda index: _ask(predictor, index, data, matrix, work.quiet()), indices)
        for index, (rows, outputs) in zip(indices, answered, strict=True):
            work.check()
            totals[rows] += outputs
            votes[rows] += 1
            losses[rows] = so_far(rows).losses()
            if index + 1 in checkpoints and votes.any():
                curve.append((index + 1, losses.sum() / np.count_nonzero(votes)))
    rows = np.flatnonzero(votes)
    if len(rows) == 0:
        raise InputError("No row was left out of a bag; train with more rows, or with more trees or copies.")
    held_out, (sizes, errors) = so_far(rows), np.array(curve).T
    return OutOfBag(held_out.scores(run.model.positive), held_out, sizes, errors if classes else np.sqrt(errors))


def _ask(
    predictor: Predictor, index: int, data: TrainingData, matrix: np.ndarray, work: Work
) -> tuple[np.ndarray, np.ndarray]:
    """The rows that one member never drew, and its outputs for them."""
    if isinstance(predictor, Trees):
        rows = np.flatnonzero(bag(data, index) == 0)
        return rows, predictor.values[predictor.children[predictor.leaves(matrix[rows], index)]]
    assert isinstance(predictor, WeightedMean)
    rows = np.flatnonzero(copy_bag(data, index) == 0)
    return rows, predictor.members[index].predict(matrix[rows], work) if len(rows) else np.zeros((0, data.classes or 1))


def _picture(run: Run, chosen: Values, work: Work) -> Chart:
    found, classes = out_of_bag(run, work), bool(run.model.classes)
    one, many = ("tree", "trees") if isinstance(run.model.predictor, Trees) else ("copy", "copies")
    error, unit = ("misclassification_rate", 100) if classes else ("rmse", 1)
    layers = [Line(found.sizes, found.errors * unit, "Out of bag", dots=len(found.sizes) < 20)]
    if error in run.scores:
        level = np.full(2, run.scores[error] * unit)
        layers.append(Line(found.sizes[[0, -1]], level, "The run's own test", "neutral", dashed=True))
    headline = "accuracy" if classes else "r2" if "r2" in found.scores else "rmse"
    name = "accuracy" if classes else SCORES[headline].label
    caption = (
        f"The out-of-bag {name} is {SCORES[headline].show(found.scores[headline])}. Each {one} misses about a third "
        f"of the rows, and each row is judged by only the {many} that missed it. Once the line is level, more {many} "
        "will not help."
    )
    if unjudged := run.model.training_rows - len(found.held_out):
        caption += f" {wording.count(unjudged, 'row')} that every {one} drew could not be judged."
    top = max(line.y.max() for line in layers) or 1.0
    return Chart(
        f"Out-of-bag error for {run.model.target}",
        Axis(f"Number of {many}", "whole"),
        Axis("Rows given a wrong class (%)" if classes else f"RMSE of {run.model.target}", span=(0, 1.05 * top)),
        tuple(layers),
        caption,
    )


OUT_OF_BAG = View("out_of_bag", "Out of bag", "The error on rows left out, as the model grows.", _picture)
