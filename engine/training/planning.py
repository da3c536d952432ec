"""From what was asked for to a checked pipeline."""

from dataclasses import replace

import numpy as np

from engine.algorithms.algorithm import Algorithm
from engine.algorithms.blend import BLEND, checked_members
from engine.algorithms.catalogue import default_algorithm, find_algorithm
from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Note, sentence
from engine.core.settings import Setting, resolve
from engine.core.tasks import Task
from engine.core.work import Work
from engine.diagnostics.design import designed, unusable_inputs, usual_dataset
from engine.preprocessing.targets import judge_task
from engine.tables.table import Table
from engine.training.request import TrainRequest
from engine.validation.class_balance import one_test_is_enough, rare_class_notes, size_notes
from engine.validation.dataset import (
    FEWEST_ROWS,
    Dataset,
    make_clustering_dataset,
    make_dataset,
    make_survival_dataset,
)
from engine.validation.pipeline import Pipeline
from engine.validation.splitters import Automatic, KFold, Validation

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


def plan(request: TrainRequest, work: Work | None = None) -> tuple[Pipeline, Validation | None]:
    """The test is the one asked for, or the one that `Automatic` stands for."""
    validation = request.validation
    if not isinstance(validation, Validation | None):
        raise InputError("The validation must be Automatic, KFold or one of their kind, or None to train only.")
    if not isinstance(request.table, Table):
        raise InputError("Training needs a Table; make one with read_table or Table.from_frame.")
    request = replace(request, task=_task(request))
    algorithm = _algorithm(request)
    dataset = _dataset(request, algorithm)
    if algorithm is BLEND:
        settings = checked_members(request.settings, dataset.task)
    else:
        settings = resolve(algorithm.settings_for(dataset.task), request.settings, algorithm.label)
    seed = SEED.check(request.seed)
    if dataset.task.supervised:
        dataset, validation = designed(dataset, request.inputs, validation, work or Work())
    elif isinstance(validation, Automatic):
        validation = KFold(automatic=True)
    amounts = size_notes(len(dataset.rows), len(dataset.columns))
    amounts += rare_class_notes(dataset.answer_column) if dataset.classes else []
    dataset = replace(dataset, notes=(*dataset.notes, *amounts))
    dataset = dataset.sampled(SAMPLE.check(request.sample), seed)
    if validation and isinstance(request.validation, Automatic) and one_test_is_enough(dataset, len(dataset.rows)):
        validation = replace(validation, last_only=True)
    return Pipeline(dataset, algorithm, settings, seed), validation


def left_out(request: TrainRequest, work: Work) -> dict[str, str]:
    """For the form: the usable columns that are not suggested, and why."""
    dataset = plan(request, work)[0].dataset
    if not dataset.task.supervised:
        return {}
    used = {each.name for each in dataset.columns}
    codes = unusable_inputs(usual_dataset(dataset), request.validation, work)
    codes |= {dataset.counts: "column.counts"} if dataset.counts else {}
    return {name: sentence(code, target=dataset.target) for name, code in codes.items() if name not in used}


def _task(request: TrainRequest) -> Task | None:
    task = request.task
    if task is not None and task not in list(Task):
        raise InputError(f"There is no task {wording.quoted(task)}; choose {wording.listed(Task, last='or')}.")
    if request.event is None:
        return None if task is None else Task(task)
    if task not in (None, Task.SURVIVAL):
        raise InputError("An event column serves only the time to an event; leave it out, or make the task survival.")
    return Task.SURVIVAL


def _algorithm(request: TrainRequest) -> Algorithm:
    key, task = request.algorithm, request.task
    if key is None:
        return default_algorithm(task or Task.CLASSIFICATION)
    algorithm = BLEND if key == BLEND.key else find_algorithm(key)
    if task is not None and task not in algorithm.tasks:
        raise InputError(
            f"{algorithm.label} only {algorithm.purposes}; choose a method that {task.purpose}, such as "
            f"{default_algorithm(task).label}."
        )
    return algorithm


def _dataset(request: TrainRequest, algorithm: Algorithm) -> Dataset:
    table, target, inputs = request.table, request.target, request.inputs
    if Task.CLUSTERING in algorithm.tasks:
        dataset = make_clustering_dataset(table, inputs, () if target is None else (table[target].name,))
        unused = [] if target is None else [Note.of("target_unused", [target], method=algorithm.label)]
        return replace(dataset, notes=(*unused, *dataset.notes))
    if target is None:
        raise InputError(f"{algorithm.label} needs a target; name the column to predict.")
    if Task.SURVIVAL in algorithm.tasks:
        if request.event is None:
            raise InputError(f"{algorithm.label} needs an event too; name the column that says whether it happened.")
        return make_survival_dataset(table, target, request.event, inputs, request.positive)
    task, notes = (request.task, []) if request.task else _judge(table, target, algorithm)
    dataset = make_dataset(table, target, task, inputs, request.positive, algorithm.reads_images)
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
            return chosen, [Note.of("numbers_as_classes", [target], distinct=distinct)]
    return chosen, []
