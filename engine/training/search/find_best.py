"""Find best: the best model that a time budget allows."""

import math
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from engine.algorithms.catalogue import ALGORITHMS
from engine.algorithms.reshaping import SHAPES
from engine.core.errors import InputError, Stopped
from engine.core.notes import Note, sentence
from engine.core.settings import Setting, Values
from engine.core.tasks import CLASSES_AND_NUMBERS, Task
from engine.core.work import Work
from engine.tables.table import Table
from engine.training.jit_warm_up import warm_up_kernels
from engine.training.planning import plan
from engine.training.request import TrainRequest
from engine.training.run import Run, Search
from engine.training.search import portfolio
from engine.training.search.automl import AutoMLSearch
from engine.training.search.compare import check_shared_settings
from engine.training.search.inner_cv import InnerCV, how_tested, inner_cv_within, single_test
from engine.training.thresholds import check_threshold, with_threshold
from engine.training.train import run_pipeline
from engine.validation.class_balance import headlines
from engine.validation.cross_validation import Fold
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
# What a second of the budget pays for: rows and cells in the final model, and summed over the search's folds.
FINAL_ROWS, FINAL_CELLS, FEWEST_FINAL_ROWS = 4_000, 120_000, 500
FOLD_ROWS, FOLD_CELLS = 600, 25_000
# A smaller table is dealt into folds again, so that the choice does not hang on one deal.
ENOUGH_TESTED, MOST_DEALS = 2_000, 3
SHARE_FOR_REVIEW = 0.06
# Getting ready takes longer only when kernels are compiled, which happens once and is not charged to the budget.
COMPILING_SECONDS = 5


class SearchStopped(Stopped):
    """After some models were tried. Given new work, `best_so_far` makes a run of them."""

    def __init__(self, best_so_far: Callable[[Work], Run]) -> None:
        super().__init__()
        self.best_so_far = best_so_far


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
    candidates = list(portfolio.candidates(dataset, fixed, seed))
    for each in candidates:
        work.check()
        warm_up_kernels(each.plain.algorithm.key, dataset.task)
    if time.monotonic() - started > COMPILING_SECONDS:
        started = time.monotonic()
    tests, examples = _tests(dataset, validation, seconds, seed), dataset.examples()
    splits = tests.splits(dataset, seed) if tests else []
    timed = work.relay(lambda _, text: work.report((time.monotonic() - started) / seconds, text))

    # Folds can serve the search and the score at once. Rows that the user keeps back must not sway the choice at all.
    shared = validation is not None and (validation.several or validation.last_only)
    fits = [len(examples), *([] if shared else [len(each.training(len(examples))) for each in splits])]
    if shared:
        folds = [Fold.of(examples, each) for each in splits]
    else:
        folds = [*inner_cv_within(dataset, examples, next(iter(splits), None), FOLDS, seed).folds]
        folds = folds if _rounds(dataset, seconds) >= len(folds) else folds[-1:]
    judged = len(folds) if shared or tests is None else 0
    automl = AutoMLSearch(InnerCV(tuple(folds)), fits, started + (1 - SHARE_FOR_REVIEW) * seconds)
    balanced = dataset.classes and fixed.get("class_weights") == "balanced"
    goal = "balanced_accuracy" if balanced else headlines(dataset)[0]

    def finish(part: Work, stopped: bool) -> Run:
        winner, attempts, tested = automl.conclude(goal, judged, dataset.structure, stopped)
        run = run_pipeline(winner, tests, part, tested=tested)
        options = {"seconds": seconds, "settings": fixed, "sample": request.sample}
        search = Search("find_best", options, goal, tuple(attempts), cross_fitted=shared)
        how = sentence("search.cross_fitted") if shared else how_tested(tests, 1)
        notes = _account(search, dataset.task, how, stopped), *run.notes
        run = replace(run, search=search, notes=notes, seconds=time.monotonic() - started)
        return with_threshold(run, request.threshold)

    try:
        automl.run(candidates, timed)
        if judged > 1 and dataset.structure.times is None:
            for deal in range(1, min(math.ceil(ENOUGH_TESTED / len(examples)), MOST_DEALS)):
                automl.repeat(inner_cv_within(dataset, examples, None, judged, seed + deal), timed)
        return finish(timed.part(0, 1, "Training the winner"), stopped=False)
    except Stopped:
        if automl.has_model:
            raise SearchStopped(partial(finish, stopped=True)) from None
        raise


def _rounds(dataset: Dataset, seconds: float) -> float:
    """On how many folds there is time to try most of the candidates."""
    rows, width = len(dataset.rows), len(dataset.columns) * max(len(dataset.classes) - 2, 1)
    return seconds * min(FOLD_ROWS / rows, FOLD_CELLS / (rows * width), 1)


def _affordable(dataset: Dataset, seconds: float, seed: int) -> Dataset:
    most = int(seconds * max(min(FINAL_ROWS, FINAL_CELLS / len(dataset.columns)), FEWEST_FINAL_ROWS))
    if len(dataset.rows) <= most:
        return dataset
    sampled = dataset.sampled(most, seed)
    note = Note.of("sampled_for_time", note=sampled.notes[0])
    return replace(sampled, notes=(note, *sampled.notes[1:]))


def _tests(dataset: Dataset, validation: Validation | None, seconds: float, seed: int) -> Validation | None:
    if validation is None or not validation.several:
        return validation
    fewer = replace(validation, folds=min(validation.folds, FOLDS)) if isinstance(validation, KFold) else validation
    for tests in (KFold(),) if isinstance(validation, LeaveOneOut) else (validation, fewer):
        if len(tests.splits(dataset, seed)) <= _rounds(dataset, seconds):
            return tests
    return single_test(fewer)


def _account(search: Search, task: Task, tested: str, stopped: bool) -> Note:
    chosen = sorted((each for each in search.attempts if each.weight), key=lambda each: -each.weight)
    tried, methods = len(search.attempts), len({each.algorithm for each in search.attempts})
    if len(chosen) == 1:
        name = ALGORITHMS[chosen[0].algorithm].describe(task, chosen[0].settings) + SHAPES[chosen[0].shape]
        code = "best_so_far" if stopped else "best_found" if tried > 1 else "only_model_found"
        return Note.of(code, tried=tried, methods=methods, chosen=name, tested=tested)
    shares: Counter[str] = Counter()
    for each in chosen:
        shares.update({ALGORITHMS[each.algorithm].label: each.weight})
    parts = [f"{share:.0%} {label}" for label, share in shares.most_common()]
    return Note.of(
        "blend_so_far" if stopped else "blend_found", tried=tried, methods=methods, chosen=parts, tested=tested
    )
