"""From what was asked for to a checked recipe."""

from dataclasses import replace
from typing import Any

import numpy as np

from engine.algorithms.algorithm import Algorithm
from engine.algorithms.blend import BLEND, checked_members
from engine.algorithms.catalogue import default_algorithm, find_algorithm
from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.settings import Setting, Values, resolve
from engine.core.tasks import Task
from engine.core.work import Work
from engine.diagnostics.design import designed, unusable_inputs, usual_dataset
from engine.preprocessing.targets import judge_task
from engine.tables.table import Table
from engine.validation import counts
from engine.validation.class_balance import rare_class_notes, size_notes
from engine.validation.dataset import (
    FEWEST_ROWS,
    Dataset,
    Inputs,
    make_clustering_dataset,
    make_dataset,
    make_survival_dataset,
)
from engine.validation.pipeline import Pipeline
from engine.validation.splitters import AUTOMATIC, Automatic, KFold, Validation

SEED = Setting(
    "seed",
    "Seed",
    "The same seed gives the same shuffles, and so the same result.",
    kind="whole",
    default=0,
    low=0,
    high=2**32 - 1,
)
SAMPLE = Setting(
    "sample",
    "Rows to use",
    "A random sample of a long table gives a quick first answer.",
    kind="whole",
    default=None,
    low=FEWEST_ROWS,
    high=1_000_000_000,
    auto="all",
)


def plan(
    table: Table,
    target: str | None,
    algorithm: str | None = None,
    settings: Values | None = None,
    inputs: Inputs = None,
    task: Task | None = None,
    validation: Validation | None = AUTOMATIC,
    seed: int = 0,
    *,
    event: str | None = None,
    positive: str | None = None,
    sample: int | None = None,
    work: Work | None = None,
) -> tuple[Pipeline, Validation | None]:
    """The arguments are those of `train`. The test is the one asked for, or the one that `Automatic` stands for."""
    if not isinstance(validation, Validation | None):
        raise InputError("The validation must be Automatic, KFold or one of their kind, or None to train only.")
    if not isinstance(table, Table):
        raise InputError("Training needs a Table; make one with read_table or Table.from_frame.")
    if task is not None and task not in list(Task):
        raise InputError(f"There is no task {wording.quoted(task)}; choose {wording.listed(Task, last='or')}.")
    if event is not None and task not in (None, Task.SURVIVAL):
        raise InputError("An event column serves only the time to an event; leave it out, or make the task survival.")
    task = Task.SURVIVAL if event is not None else None if task is None else Task(task)
    if algorithm is None:
        entry = default_algorithm(task or Task.CLASSIFICATION)
    else:
        entry = BLEND if algorithm == BLEND.key else find_algorithm(algorithm)
    if task is not None and task not in entry.tasks:
        raise InputError(
            f"{entry.label} only {entry.purposes}; choose a method that {task.purpose}, such as "
            f"{default_algorithm(task).label}."
        )
    dataset = _make_dataset(table, target, entry, inputs, task, event, positive)
    if entry is BLEND:
        values = checked_members(settings, dataset.task)
    else:
        values = resolve(entry.settings_for(dataset.task), settings, entry.label)
    seed = SEED.check(seed)
    if dataset.task.supervised:
        dataset, validation = designed(dataset, inputs, validation, work or Work())
    elif isinstance(validation, Automatic):
        validation = KFold(automatic=True)
    amounts = size_notes(len(dataset.rows), len(dataset.columns))
    amounts += rare_class_notes(dataset.answer_column) if dataset.classes else []
    dataset = replace(dataset, notes=(*dataset.notes, *amounts))
    return Pipeline(dataset.sampled(SAMPLE.check(sample), seed), entry, values, seed), validation


def left_out(
    table: Table, target: str | None, *, validation: Validation | None, work: Work, **asked: Any
) -> dict[str, str]:
    """For the form: the usable columns that are not suggested, and why. The arguments are those of `train`."""
    dataset = plan(table, target, validation=validation, work=work, **asked)[0].dataset
    if not dataset.task.supervised:
        return {}
    used = {each.name for each in dataset.columns}
    unusable = unusable_inputs(usual_dataset(dataset), validation, work)
    unusable = {name: why for name, why in unusable.items() if name not in used}
    return unusable | ({dataset.counts: counts.REASON} if dataset.counts else {})


def _make_dataset(
    table: Table,
    target: str | None,
    algorithm: Algorithm,
    inputs: Inputs,
    task: Task | None,
    event: str | None,
    positive: str | None,
) -> Dataset:
    if Task.CLUSTERING in algorithm.tasks:
        dataset = make_clustering_dataset(table, inputs, () if target is None else (table[target].name,))
        unused = f"{algorithm.label} needs no target, so {wording.quoted(target)} was left out."
        return dataset if target is None else replace(dataset, notes=(Note(unused, (target,)), *dataset.notes))
    if target is None:
        raise InputError(f"{algorithm.label} needs a target; name the column to predict.")
    if Task.SURVIVAL in algorithm.tasks:
        if event is None:
            raise InputError(f"{algorithm.label} needs an event too; name the column that says whether it happened.")
        return make_survival_dataset(table, target, event, inputs, positive)
    chosen, notes = (task, []) if task else _judge(table, target, algorithm)
    dataset = make_dataset(table, target, chosen, inputs, positive, algorithm.reads_images)
    return replace(dataset, notes=(*notes, *dataset.notes))


def _judge(table: Table, target: str, algorithm: Algorithm) -> tuple[Task, list[Note]]:
    column = table[target]
    chosen = judge_task(column)
    if chosen not in algorithm.tasks and column.kind == "number":
        filled = column.data[~column.gaps]
        if Task.REGRESSION in algorithm.tasks or (filled == np.round(filled)).all():
            chosen = algorithm.tasks[0]
    if chosen not in algorithm.tasks:
        holds = "labels" if chosen == Task.CLASSIFICATION else "numbers"
        raise InputError(
            f"{algorithm.label} only {algorithm.purposes}, and {wording.quoted(target)} is taken as "
            f"{holds}; choose a method that {chosen.purpose}."
        )
    if chosen == Task.CLASSIFICATION and column.continuous:
        distinct = len(np.unique(column.data[~column.gaps]))
        if distinct > 2:
            text = f"The {distinct} whole numbers in {wording.quoted(target)} were taken as classes, not as amounts."
            return chosen, [Note(text, (target,))]
    return chosen, []
