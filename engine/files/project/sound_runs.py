"""That a stored run's parts belong together. Its pictures put its table through its model, and may train again."""

import numpy as np

from engine.evaluate.held_out import HeldOut
from engine.evaluate.planning import SEED
from engine.evaluate.question import Question
from engine.evaluate.run import Run
from engine.evaluate.scores import SCORES
from engine.evaluate.splits import Automatic
from engine.soundness import require, require_array, require_within


def verify_question(question: Question) -> None:
    answers, rows = question.answer_column, len(question.rows)
    require(question.columns and len(answers) == rows and not answers.gap_count and np.isfinite(answers.data).all())
    require(answers.continuous == (question.task != "classification"))
    require(question.task == "clustering" or question.target in question.table)
    require((question.events is not None) == (question.task == "survival") == bool(question.event))
    if (groups := question.structure.groups) is not None:
        _require_indices(groups, len(question.table), rows)
    if question.structure.times is not None:
        require_array(question.structure.times, np.float64, len(question.table))
    if question.events is not None:
        require_array(question.events, np.float64, rows)
        require(question.event in question.table and np.isin(question.events, (0, 1)).all())


def verify_run(run: Run) -> None:
    model, question = run.model, run.question
    require((model.task, model.target, model.positive) == (question.task, question.target, question.positive))
    require(model.task == "clustering" or model.classes == question.classes)
    require(model.inputs == question.inputs and model.training_rows == len(question.rows))
    require(not isinstance(run.validation, Automatic))
    require(run.costs is None or (run.held_out is not None and len(model.classes) == 2))
    SEED.check(model.seed)
    for scores in (model.scores, run.baseline_scores, run.validation_scores, run.spreads):
        require(scores.keys() <= SCORES.keys())
    require((run.held_out is None) == (run.validation is None) == (run.baseline is None))
    for tested in (run.held_out, run.baseline):
        _verify_held_out(tested, run, len(run.tested_table))
    for own in (run.validated, run.trained):
        _verify_held_out(own, run, len(question.table))
    if run.held_out is not None and run.baseline is not None:
        require(np.array_equal(run.held_out.rows, run.baseline.rows) and run.held_out.classes == run.baseline.classes)


def _verify_held_out(held_out: HeldOut | None, run: Run, table_rows: int) -> None:
    if held_out is None:
        return
    classes, rows, own = held_out.classes, len(held_out), run.model.classes
    # A test file may hold labels that training lacked, which are pooled in one more class.
    require(rows and run.task != "clustering" and own in (classes, classes[:-1]) and bool(own) == bool(classes))
    require(held_out.cut in (None, run.model.cut))
    require_array(held_out.outputs, np.float64, rows, max(len(classes), 1))
    _require_indices(held_out.rows, rows, table_rows)
    _require_indices(held_out.folds, rows, rows)
    if held_out.groups is not None:
        _require_indices(held_out.groups, len(held_out.groups), len(run.question.rows))
        require(len(held_out.groups) == rows)
    if classes:
        _require_indices(held_out.actual, rows, len(classes))
    else:
        require_array(held_out.actual, np.float64, rows, *([2] if run.task == "survival" else []))


def _require_indices(indices: np.ndarray, length: int, end: int) -> None:
    require(indices.dtype in (np.int32, np.int64) and indices.shape == (length,))
    require_within(indices, 0, end)
