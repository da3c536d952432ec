"""Training and testing one run."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from engine.algorithms.baseline import best_constant
from engine.core.compiled import serial_blas
from engine.core.tasks import Task
from engine.core.work import Work
from engine.predictors.intervals import fit_intervals
from engine.tables.table import Table
from engine.training.clustering import run_clustering
from engine.training.cost_estimate import check_affordable
from engine.training.planning import plan
from engine.training.request import TrainRequest
from engine.training.review import reviewed
from engine.training.run import Run
from engine.training.thresholds import check_threshold, with_threshold
from engine.training.verdict import scored
from engine.validation.cross_validation import Fold, cross_validate
from engine.validation.other_table import samples_from
from engine.validation.out_of_fold import Tested, gather
from engine.validation.pipeline import FittedPipeline, Pipeline
from engine.validation.splitters import TestTable, Validation


def train(table: Table, *arguments: Any, work: Work | None = None, **named: Any) -> Run:
    """Test a method on rows that it does not train on, and train its model on every row.

    The arguments are the fields of `TrainRequest`.
    """
    return run_training(TrainRequest(table, *arguments, **named), work)


def run_training(request: TrainRequest, work: Work | None = None) -> Run:
    work = work or Work()
    work.report(0, "Checking the table")
    pipeline, validation = plan(request, work)
    check_threshold(pipeline.dataset, request.threshold)
    check_affordable(pipeline, validation, request.patience)
    return with_threshold(run_pipeline(pipeline, validation, work), request.threshold)


@serial_blas()  # for scoring and the checks too, or BLAS leaves its threads spinning after a Stop
def run_pipeline(
    pipeline: Pipeline,
    validation: Validation | None,
    work: Work,
    of_splits: Sequence[Pipeline] = (),
    tested: Sequence[Tested] = (),
) -> Run:
    """After a search, `of_splits` holds what each split chose without its test rows, and is tested on them.

    A search that has `tested` the splits itself gives its predictions instead. Without a test they serve the intervals.
    """
    if not pipeline.dataset.task.supervised:
        return run_clustering(pipeline, validation is not None, work)
    started, dataset = time.perf_counter(), pipeline.dataset
    examples, classes, notes = dataset.examples(work.quiet()), dataset.classes, list(dataset.notes)
    work.check()
    splits = validation.splits(dataset, pipeline.seed) if validation else []
    work.check()
    outside = None
    if isinstance(validation, TestTable):
        outside, classes, test_notes = samples_from(validation.table, dataset)
        notes += test_notes
    whole = Fold(examples, np.arange(len(examples)), np.empty(0, np.int64), outside)
    folds = [Fold.of(examples, split) for split in splits]
    to_validate = {
        fold: split.validate for fold, split in zip(folds, splits, strict=True) if split.validate is not None
    }
    finals: list[FittedPipeline] = []

    def judge(fitted: FittedPipeline, fold: Fold, part: Work) -> list[Tested]:
        """The predictions for its test rows, the baseline's, and those for its validation rows if it has any."""
        if fold is whole:
            finals.append(fitted)
        if not len(unseen := fold.unseen()):
            return []
        validated = [fitted.test(fold.unseen(to_validate[fold]), part)] if fold in to_validate else []
        return [fitted.test(unseen, part), guessed(fold, unseen.rows, unseen.answers), *validated]

    def guessed(fold: Fold, rows: np.ndarray, answers: np.ndarray) -> Tested:
        return rows, answers, np.tile(best_constant(examples.answers[fold.train], len(dataset.classes)), (len(rows), 1))

    def text(done: int) -> str:
        return f"Test {min(max(done, 1), len(folds)):,} of {len(folds):,}" if folds else ""

    final = replace(pipeline, keeps_errors=validation is None and dataset.task == Task.REGRESSION)
    if tested:
        results = cross_validate(final, [whole], judge, work)
        results += [[own, guessed(fold, *own[:2])] for fold, own in zip(folds, tested, strict=False)]
    else:
        results = cross_validate([final, *(of_splits or [pipeline] * len(folds))], [whole, *folds], judge, work, text)
    model = pipeline.model(finals[0], len(examples))
    if model.event:
        model = replace(model, follow_up=float(examples.answers[:, 0].max()))
    if not tested and (unseen := finals[0].fit.out_of_fold):
        tested = [(examples.rows[unseen[0]], examples.answers[unseen[0]], unseen[1])]
    if final.keeps_errors and tested:
        errors = gather(list(tested), ())
        groups = dataset.structure.take(errors.rows).groups
        model = replace(model, intervals=fit_intervals(errors.actual, errors.predicted, groups))
    run = Run.untested(model, pipeline, (*notes, *pipeline.notes(finals[0], examples)))
    if validation is not None:
        work.check()
        held_out, baseline, *validated = (
            gather(list(each), classes) for each in zip(*filter(None, results), strict=True)
        )
        held_out = held_out.grouped(dataset.rows, validation.structure(dataset).groups)
        numbers = run.task == Task.REGRESSION
        intervals = fit_intervals(held_out.actual, held_out.predicted, held_out.groups) if numbers else None
        run = replace(run, model=replace(run.model, intervals=intervals), validation=validation)
        work.check()
        run = scored(replace(run, held_out=held_out, baseline=baseline, validated=next(iter(validated), None)))
        run = reviewed(run, examples, work.quiet())
    return replace(run, seconds=time.perf_counter() - started)
