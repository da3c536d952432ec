"""Find best: the best model that a time budget allows."""

import math
import time
from dataclasses import replace
from typing import Any

import numpy as np

from engine.algorithms.catalogue import ALGORITHMS
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.sampling import sample_rows
from engine.core.settings import Setting, Values
from engine.core.tasks import CLASSES_AND_NUMBERS, Task
from engine.core.work import Work
from engine.tables.table import Table
from engine.training.cost_estimate import estimate_cost
from engine.training.jit_warm_up import warm_up_kernels
from engine.training.planning import plan
from engine.training.request import TrainRequest
from engine.training.run import Run, Search
from engine.training.search import portfolio
from engine.training.search.automl import AutoMLSearch, Winner
from engine.training.search.compare import check_shared_settings
from engine.training.search.inner_cv import InnerCV, how_tested, inner_cv_within, single_test
from engine.training.thresholds import check_threshold, with_threshold
from engine.training.train import run_pipeline
from engine.validation.dataset import Dataset, Inputs
from engine.validation.splitters import AUTOMATIC, KFold, LeaveOneOut, Validation

SECONDS = Setting(
    "seconds",
    "Seconds",
    "The most time to take. It ends sooner if there is nothing more worth trying.",
    kind="number",
    default=30.0,
    low=1,
    high=86_400,
)
FOLDS = 5
# What a second of the budget pays for: rows and cells in the final model, and in the search.
FINAL_ROWS, FINAL_CELLS = 4_000, 120_000
SEARCHED_ROWS = 500
VALIDATED_ROWS = 150
FEWEST_ROWS = 1_000
# Rows and cells, counted once for each test, up to which every test gets a search of its own.
NESTED_ROWS, NESTED_CELLS = 170, 6_000
SHARE_FOR_TESTS = 0.55
SHARE_FOR_REVIEW = 0.04
# Getting ready takes longer only when kernels are compiled, which happens once and is not charged to the budget.
COMPILING_SECONDS = 5


def find_best(
    table: Table,
    target: str,
    seconds: float = 30,
    inputs: Inputs = None,
    task: Task | None = None,
    validation: Validation | None = AUTOMATIC,
    seed: int = 0,
    *,
    settings: Values | None = None,
    work: Work | None = None,
    **named: Any,
) -> Run:
    """Search methods and their settings for about `seconds`, and blend the leaders if that helps.

    `settings` are kept fixed in every method that has them. The other arguments are those of `train`.
    """
    request = TrainRequest(table, target, None, settings, inputs, task, validation, seed, **named)
    return run_automl(request, work or Work(), seconds)


def run_automl(request: TrainRequest, work: Work, seconds: float) -> Run:
    started, seconds, fixed = time.monotonic(), SECONDS.check(seconds), dict(request.settings or {})
    if request.task in (Task.SURVIVAL, Task.CLUSTERING) or request.event is not None:
        raise InputError("Find best chooses among methods for classes or numbers; use Tune or Compare all here.")
    usual, validation = plan(replace(request, algorithm=None, settings=None), work)
    dataset, seed = _affordable(usual.dataset, seconds, usual.seed), usual.seed
    check_threshold(dataset, request.threshold)
    check_shared_settings(fixed, [each for each in ALGORITHMS.values() if set(each.tasks) & set(CLASSES_AND_NUMBERS)])
    for pipeline in portfolio.pipelines_in(portfolio.FIRST_ROUND + portfolio.SECOND_ROUND, dataset, {}, seed):
        work.check()
        warm_up_kernels(pipeline.algorithm.key, dataset.task)
    if time.monotonic() - started > COMPILING_SECONDS:
        started = time.monotonic()
    tests = _tests(dataset, validation, seconds, seed)
    splits, examples = tests.splits(dataset, seed) if tests else [], dataset.examples()
    timed = work.relay(lambda _, text: work.report((time.monotonic() - started) / seconds, text))

    nested = len(splits) > 1
    winners: list[Winner] = []
    for place, split in enumerate([*splits, None] if nested else splits or [None]):
        last = not nested or split is None
        fits = ([len(examples)] if last else []) + ([] if split is None else [len(split.training(len(examples)))])
        share = 1 - SHARE_FOR_REVIEW if last else SHARE_FOR_TESTS * (place + 1) / len(splits)
        inner_cv = inner_cv_within(dataset, examples, split, FOLDS, seed)
        slice_seconds = seconds if last else seconds * SHARE_FOR_TESTS / len(splits)
        automl = AutoMLSearch(dataset, _trimmed(inner_cv, dataset, slice_seconds, seed), fixed, seed, fits)
        winners.append(automl.run(started + share * seconds - sum(each.finishing for each in winners), timed))

    winner, tested = winners[-1], [each.pipeline for each in winners[:-1]]
    run = run_pipeline(winner.pipeline, tests, timed.part(0, 1, "Training the winner"), tested)
    options = {"seconds": seconds, "settings": fixed, "sample": request.sample}
    search = Search("find_best", options, automl.goal, winner.attempts)
    note = _account(search, dataset.task, how_tested(tests, len(splits)))
    run = replace(run, search=search, notes=(note, *run.notes), seconds=time.monotonic() - started)
    return with_threshold(run, request.threshold)


def _affordable(dataset: Dataset, seconds: float, seed: int) -> Dataset:
    most = int(seconds * max(min(FINAL_ROWS, FINAL_CELLS / len(dataset.columns)), SEARCHED_ROWS))
    if len(dataset.rows) <= most:
        return dataset
    sampled = dataset.sampled(most, seed)
    note = Note.of("sampled_for_time", note=sampled.notes[0])
    return replace(sampled, notes=(note, *sampled.notes[1:]))


def _tests(dataset: Dataset, validation: Validation | None, seconds: float, seed: int) -> Validation | None:
    if validation is None or not validation.several:
        return validation
    rows, cells = len(dataset.rows), len(dataset.rows) * len(dataset.columns)
    most = seconds * min(NESTED_ROWS / rows, NESTED_CELLS / cells, 1)
    fewer = replace(validation, folds=min(validation.folds, FOLDS)) if isinstance(validation, KFold) else validation
    for tests in (KFold(),) if isinstance(validation, LeaveOneOut) else (validation, fewer):
        if len(tests.splits(dataset, seed)) <= most:
            return tests
    return single_test(fewer)


def _trimmed(inner_cv: InnerCV, dataset: Dataset, seconds: float, seed: int) -> InnerCV:
    """With no more folds and rows than leave time to try each kind of method."""
    most = max(int(SEARCHED_ROWS * seconds), FEWEST_ROWS)

    def some(rows: np.ndarray) -> np.ndarray:
        return rows[sample_rows(len(rows), most, seed)]

    folds = [replace(fold, train=some(fold.train), test=some(fold.test)) for fold in reversed(inner_cv.folds)]
    first_round = portfolio.pipelines_in(portfolio.FIRST_ROUND, dataset, {}, seed)
    each_fold = sum(estimate_cost(pipeline, None, len(folds[0].train)).seconds for pipeline in first_round)
    enough = math.ceil(max(VALIDATED_ROWS * seconds, FEWEST_ROWS) / len(folds[0].test))
    count = max(min(enough, int(seconds / each_fold)), 2)
    return InnerCV(tuple(folds[:count]))


def _account(search: Search, task: Task, tested: str) -> Note:
    chosen = sorted((each for each in search.attempts if each.weight), key=lambda each: -each.weight)
    tried, methods = len(search.attempts), len({each.algorithm for each in search.attempts})
    if len(chosen) == 1:
        name = ALGORITHMS[chosen[0].algorithm].describe(task, chosen[0].settings)
        code = "best_found" if tried > 1 else "only_model_found"
        return Note.of(code, tried=tried, methods=methods, chosen=name, tested=tested)
    parts = [f"{each.weight:.0%} {ALGORITHMS[each.algorithm].label}" for each in chosen]
    return Note.of("blend_found", tried=tried, methods=methods, chosen=parts, tested=tested)
