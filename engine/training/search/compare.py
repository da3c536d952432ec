"""Compare all: every suitable method on the same folds."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from engine.algorithms.algorithm import Algorithm
from engine.algorithms.baseline import BASELINE
from engine.algorithms.catalogue import ALGORITHMS, find_algorithm
from engine.core import wording
from engine.core.errors import InputError, Stopped
from engine.core.notes import Note, Retrain
from engine.core.settings import Values
from engine.core.tasks import Task
from engine.core.work import Work
from engine.tables.table import Table
from engine.training.cost_estimate import check_affordable, estimate_cost
from engine.training.leaderboard import already_trained, ranked_groups
from engine.training.planning import plan
from engine.training.request import TrainRequest
from engine.training.run import Run, SelectionBias
from engine.training.search.portfolio import pipeline_for
from engine.training.train import run_pipeline
from engine.training.verdict import with_verdict
from engine.validation.class_balance import headlines
from engine.validation.dataset import Inputs
from engine.validation.pipeline import Pipeline
from engine.validation.splitters import AUTOMATIC, Validation

DRAWS, MOST_BLOCKS = 500, 1_000


def as_winner(runs: Sequence[Run]) -> Run:
    """The first of runs that were tested on the same rows, with the score to expect of whichever comes first."""
    winner, name = runs[0], headlines(runs[0].dataset)[0]
    tests = [run.held_out for run in runs if run.held_out is not None and name in run.scores]
    if len(tests) < 2 or tests[0] is not winner.held_out:
        return winner
    first, random = tests[0], np.random.default_rng(0)
    groups = np.arange(len(first)) if first.groups is None else first.groups
    blocks = random.permutation(groups.max() + 1)[groups] % MOST_BLOCKS
    with np.errstate(over="ignore", invalid="ignore"):
        losses = np.array([np.bincount(blocks, each.losses(name)) for each in tests])
    losses, count = losses[np.isfinite(losses).all(axis=1)], losses.shape[1]
    if len(losses) < 2 or not losses[0].any():
        return winner
    drawn = random.multinomial(count, np.full(count, 1 / count), DRAWS)
    picked, left_out = (drawn @ losses.T).argmin(axis=1), (drawn == 0) @ losses.T
    # Every headline score is 1 less a multiple of the summed losses.
    growth = left_out[np.arange(DRAWS), picked].sum() / max(left_out[:, 0].sum(), np.finfo(float).tiny)
    score = 1 - (1 - winner.scores[name]) * max(float(growth), 1)
    return with_verdict(replace(winner, selection=SelectionBias(len(tests), score)))


log = logging.getLogger("fitscope")


class Comparison(list[Run]):
    """Runs, best first; that one has a `selection`, and its summary allows for being picked.

    `notes` name the methods that are missing, and why.
    """

    notes: tuple[Note, ...] = ()


def compare(
    table: Table,
    target: str | None = None,
    algorithms: Sequence[str] | None = None,
    inputs: Inputs = None,
    task: Task | None = None,
    validation: Validation | None = AUTOMATIC,
    seed: int = 0,
    *,
    settings: Values | None = None,
    patience: float | None = 300,
    on_run: Callable[[Run], None] | None = None,
    work: Work | None = None,
    **named: Any,
) -> Comparison:
    """Train `algorithms`, or all that suit the target, quickest first. One that fails does not end the rest.

    `settings` go to every method that has them. A method that should need more than `patience` seconds is left out.
    `on_run` is given each run as it is made. The other arguments are those of `train`.
    """
    request = TrainRequest(table, target, None, settings, inputs, task, validation, seed, patience=patience, **named)
    if request.threshold is not None:
        raise InputError("Methods are compared without a threshold; give one to the winner with with_threshold.")
    return run_comparison(request, work or Work(), algorithms, on_run=on_run)


def run_comparison(
    request: TrainRequest,
    work: Work,
    algorithms: Sequence[str] | None = None,
    before: Callable[[str, Work], None] | None = None,
    on_run: Callable[[Run], None] | None = None,
    known: Sequence[Run] = (),
) -> Comparison:
    """`before` is given each method's key before it starts. A `known` run takes the place of one just like it."""
    fixed = request.settings or {}
    task = Task.CLUSTERING if request.task is None and request.target is None else request.task
    usual, validation = plan(replace(request, algorithm=None, settings=None, task=task), work)
    dataset = usual.dataset
    if validation is None and dataset.task.supervised:
        raise InputError("Methods can be compared only on rows that they did not learn from; choose a way to test.")
    entries = _entries(algorithms, dataset.task)
    check_shared_settings(fixed, entries)
    pipelines = [pipeline_for(dataset, entry.key, {}, fixed, usual.seed) for entry in entries]
    pipelines.sort(key=lambda pipeline: estimate_cost(pipeline, validation).seconds)

    runs, notes = [], []
    for place, pipeline in enumerate(pipelines):
        text = f"{pipeline.algorithm.label}, {place + 1} of {len(pipelines)}"
        part = work.relay(work.report).part(place / len(pipelines), (place + 1) / len(pipelines), text)
        if before:
            before(pipeline.algorithm.key, part)
        outcome = already_trained(pipeline, validation, known) or _attempt(pipeline, validation, request.patience, part)
        if isinstance(outcome, Note):
            notes.append(outcome)
            continue
        runs.append(outcome)
        if on_run:
            on_run(outcome)
    if not runs:
        raise InputError(f"No method could be trained. {notes[0]}")
    runs = ranked_groups(runs)[0]
    comparison = Comparison([as_winner(runs), *runs[1:]])
    comparison.notes = tuple(notes)
    return comparison


def check_shared_settings(settings: Values, entries: Iterable[Algorithm]) -> None:
    known = {setting.name for entry in entries for setting in entry.settings}
    if unknown := [name for name in settings if name not in known]:
        raise InputError(f"None of the methods has a setting named {wording.quoted(unknown[0])}; check its spelling.")


def _entries(algorithms: Sequence[str] | None, task: Task) -> list[Algorithm]:
    if algorithms is None:
        return [each for each in ALGORITHMS.values() if task in each.tasks and not each.specialist and each != BASELINE]
    entries = [find_algorithm(key) for key in ([algorithms] if isinstance(algorithms, str) else algorithms)]
    if not entries:
        raise InputError("No methods are named; name some, or none at all to compare every one that suits.")
    if unsuited := [each for each in entries if task not in each.tasks]:
        raise InputError(f"{unsuited[0].label} only {unsuited[0].purposes}; leave it out of this comparison.")
    return list({entry.key: entry for entry in entries}.values())


def _attempt(pipeline: Pipeline, validation: Validation | None, patience: float | None, work: Work) -> Run | Note:
    label, seconds = pipeline.algorithm.label, estimate_cost(pipeline, validation).seconds
    if patience is not None and seconds > patience:
        fix = Retrain(f"Train {label}", {"algorithm": pipeline.algorithm.key, "patience": None})
        return Note.of("method_too_slow", fixes=[fix], method=label, duration=wording.duration(seconds))
    try:
        check_affordable(pipeline, validation, None)
        return run_pipeline(pipeline, validation, work)
    except Stopped:
        raise
    except InputError as refusal:
        return Note.of("method_refused", method=label, refusal=str(refusal))
    except MemoryError:
        return Note.of("method_out_of_memory", method=label)
    except Exception:
        log.exception("%s failed in a comparison", label)
        return Note.of("method_failed", warning=True, method=label)
