"""Tune: the best settings of one method, by a grid or at random."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Note, Retrain
from engine.core.settings import Setting, choices, resolve
from engine.core.tasks import Task
from engine.core.work import Work
from engine.tables.table import Table
from engine.training.cost_estimate import check_affordable, estimate_cost
from engine.training.planning import plan
from engine.training.request import TrainRequest
from engine.training.run import Attempt, Run, Search
from engine.training.search.candidates import MOST_COMBINATIONS, checked_ranges, combinations, usual_ranges
from engine.training.search.inner_cv import how_tested, inner_cv_within, single_test
from engine.training.thresholds import check_threshold, with_threshold
from engine.training.train import run_pipeline
from engine.validation.class_balance import headlines
from engine.validation.metrics import SCORES
from engine.validation.pipeline import Pipeline
from engine.validation.splitters import Validation

INNER_FOLDS = 3
HEADLINE = "headline"
# A search in every fold is done only if it is estimated to take no longer than this.
NESTED_SECONDS = 60
FEWEST_ROWS_OFFERED = 500
LOWER_IS_BETTER = ("log_loss", "mae", "rmse")
GOALS: dict[Task, tuple[str, ...]] = {
    Task.CLASSIFICATION: ("accuracy", "balanced_accuracy", "roc_auc", "f1", "log_loss"),
    Task.REGRESSION: ("r2", "mae"),
    Task.SURVIVAL: ("concordance",),
    Task.CLUSTERING: ("silhouette",),
}
SEARCH = Setting(
    "search",
    "Search",
    "A grid tries every combination. At random, numbers are drawn from between the lowest and highest listed.",
    kind="choice",
    default="grid",
    choices=choices(grid="Grid", random="Random"),
)
ATTEMPTS = Setting(
    "attempts",
    "Combinations",
    "How many to draw.",
    kind="whole",
    default=20,
    low=2,
    high=MOST_COMBINATIONS,
    when=("search", ("random",)),
)


def tuning_options(task: Task) -> tuple[Setting, ...]:
    goals = ((HEADLINE, "The headline score"), *((name, SCORES[name].label) for name in GOALS[task]))
    help = "The score by which the best combination is picked."
    return SEARCH, ATTEMPTS, Setting("goal", "Judge by", help, kind="choice", default=goals[0][0], choices=goals)


def tune(table: Table, *arguments: Any, work: Work | None = None, **named: Any) -> Run:
    """Try combinations of settings, and train with the best. The arguments are those of `train` and `run_tuning`."""
    options = {name: named.pop(name) for name in ("vary", "search", "attempts", "goal") if name in named}
    return run_tuning(TrainRequest(table, *arguments, **named), work or Work(), **options)


def run_tuning(
    request: TrainRequest,
    work: Work,
    vary: Mapping[str, Any] | None = None,
    search: str = "grid",
    attempts: int = 20,
    goal: str | None = None,
) -> Run:
    """`vary` gives the values to try for each setting; by default, two settings take those that they declare.

    `search` is "grid", or "random" for `attempts` draws. The best by the score `goal` wins.
    """
    started = time.monotonic()
    base, validation = plan(request, work)
    dataset, declared = base.dataset, base.algorithm.settings_for(base.dataset.task)
    check_threshold(dataset, request.threshold)
    asked = {"search": search, "attempts": attempts} | ({"goal": goal} if goal else {})
    options = resolve(tuning_options(dataset.task), asked, "Tuning")
    ranges = usual_ranges(declared, base.settings) if vary is None else vary
    ranges = checked_ranges(declared, ranges, base.algorithm.label)
    draws = options["attempts"] if options["search"] == "random" else None
    goal = headlines(dataset)[0] if options["goal"] == HEADLINE else options["goal"]
    pipelines = [
        replace(base, settings=each) for each in combinations(declared, base.settings, ranges, draws, base.seed)
    ]
    tests = _tests(pipelines, validation, request.patience)

    if not dataset.task.supervised:
        searches = [
            _try_all(pipelines, lambda each, part: run_pipeline(each, None, part).scores, goal, work.part(0, 0.9))
        ]
    else:
        searches = _search_in_splits(pipelines, tests, goal, work.part(0, 0.9))
    winners = [replace(base, settings=max(tried, key=lambda each: each.weight).settings) for tried in searches]
    run = run_pipeline(winners[-1], tests, work.part(0.9, 1, "Training the winner"), winners[:-1])

    best = [each for each in declared if each.name in ranges and each.applies(run.pipeline.settings)]
    chosen = [f"{each.label.lower()} {each.show(run.pipeline.settings[each.name])}" for each in best]
    tested = how_tested(run.validation, len(searches) - 1)
    note = Note.of("tuned" if best else "tuned_in_vain", tried=len(searches[-1]), chosen=chosen, tested=tested)
    record = Search("tune", {**options, "vary": ranges}, goal, searches[-1], tuple(ranges))
    run = replace(run, search=record, notes=(note, *run.notes), seconds=time.monotonic() - started)
    return with_threshold(run, request.threshold)


def _tests(pipelines: list[Pipeline], validation: Validation | None, patience: float | None) -> Validation | None:
    check_affordable(max(pipelines, key=lambda each: estimate_cost(each, None).memory), None, None)
    dataset = pipelines[0].dataset
    fits = 1 if not dataset.task.supervised else INNER_FOLDS - 1
    seconds = fits * sum(estimate_cost(each, None).seconds for each in pipelines)
    if patience is not None and seconds > patience:
        rows = int(float(f"{len(dataset.rows) * patience / seconds / 2:.1g}"))
        raise InputError(
            f"Trying {len(pipelines):,} combinations may take about {wording.duration(seconds)}; wait for it, or try "
            "fewer values or a sample of the rows.",
            (
                *([Retrain(f"Use a sample of {rows:,} rows", {"sample": rows})] if rows >= FEWEST_ROWS_OFFERED else []),
                Retrain("Tune anyway", {"patience": None}),
            ),
        )
    if validation is None or seconds * (1 + validation.fits(len(dataset.rows))) <= NESTED_SECONDS:
        return validation
    return single_test(validation)


def _search_in_splits(
    pipelines: list[Pipeline], tests: Validation | None, goal: str, work: Work
) -> list[tuple[Attempt, ...]]:
    """The last search chooses for the final model. If there are others, each chooses for one test."""
    dataset, seed = pipelines[0].dataset, pipelines[0].seed
    examples, splits = dataset.examples(), tests.splits(dataset, seed) if tests else []
    kept_back = [*splits, None] if len(splits) != 1 else [splits[0]]
    searches = []
    for place, split in enumerate(kept_back):
        judge = inner_cv_within(dataset, examples, split, INNER_FOLDS, seed).scores
        searches.append(
            _try_all(pipelines, judge, goal, work.part(place / len(kept_back), (place + 1) / len(kept_back)))
        )
    return searches


def _try_all(
    pipelines: list[Pipeline], judge: Callable[[Pipeline, Work], Mapping[str, float]], goal: str, work: Work
) -> tuple[Attempt, ...]:
    """The best has a weight of 1. A combination that the method refuses has no score."""
    attempts, refusals = [], []
    for place, pipeline in enumerate(pipelines):
        text, started = f"Combination {place + 1:,} of {len(pipelines):,}", time.monotonic()
        part = work.relay(work.report).part(place / len(pipelines), (place + 1) / len(pipelines), text)
        try:
            score = judge(pipeline, part).get(goal, np.nan)
        except InputError as refusal:
            score = np.nan
            refusals.append(refusal)
        attempts.append(Attempt(pipeline.algorithm.key, pipeline.settings, score, time.monotonic() - started))
    scores = np.array([each.score for each in attempts])
    if np.isnan(scores).all():
        unscored = f"{SCORES[goal].label} cannot be worked out on so few rows; judge by another score, or add rows."
        raise InputError(str(refusals[0]) if refusals else unscored)
    best = int(np.nanargmin(scores) if goal in LOWER_IS_BETTER else np.nanargmax(scores))
    attempts[best] = replace(attempts[best], weight=1.0)
    return tuple(attempts)
