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
from engine.core.tasks import TASK_LABELS, TASK_PURPOSES, Task
from engine.core.work import Work
from engine.diagnostics.design import designed, unusable_inputs, usual_question
from engine.preprocessing.targets import judge_task
from engine.tables.table import Table
from engine.validation import counts
from engine.validation.class_balance import rare_class_notes, size_notes
from engine.validation.dataset import FEWEST_ROWS, Inputs, Question, pose, pose_clustering, pose_survival
from engine.validation.pipeline import Recipe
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
) -> tuple[Recipe, Validation | None]:
    """The arguments are those of `train`. The test is the one asked for, or the one that `Automatic` stands for."""
    if not isinstance(validation, Validation | None):
        raise InputError("The validation must be Automatic, KFold or one of their kind, or None to train only.")
    if not isinstance(table, Table):
        raise InputError("Training needs a Table; make one with read_table or Table.from_frame.")
    if task is not None and task not in TASK_LABELS:
        raise InputError(f"There is no task {wording.quoted(task)}; choose {wording.listed(TASK_LABELS, last='or')}.")
    if event is not None and task not in (None, "survival"):
        raise InputError("An event column serves only the time to an event; leave it out, or make the task survival.")
    task = "survival" if event is not None else task
    if algorithm is None:
        entry = default_algorithm(task or "classification")
    else:
        entry = BLEND if algorithm == BLEND.key else find_algorithm(algorithm)
    if task is not None and task not in entry.tasks:
        raise InputError(
            f"{entry.label} only {entry.purposes}; choose a method that {TASK_PURPOSES[task]}, such as "
            f"{default_algorithm(task).label}."
        )
    question = _pose(table, target, entry, inputs, task, event, positive)
    if entry is BLEND:
        values = checked_members(settings, question.task)
    else:
        values = resolve(entry.settings_for(question.task), settings, entry.label)
    seed = SEED.check(seed)
    if question.task != "clustering":
        question, validation = designed(question, inputs, validation, work or Work())
    elif isinstance(validation, Automatic):
        validation = KFold(automatic=True)
    amounts = size_notes(len(question.rows), len(question.columns))
    amounts += rare_class_notes(question.answer_column) if question.classes else []
    question = replace(question, notes=(*question.notes, *amounts))
    return Recipe(question.sampled(SAMPLE.check(sample), seed), entry, values, seed), validation


def left_out(
    table: Table, target: str | None, *, validation: Validation | None, work: Work, **asked: Any
) -> dict[str, str]:
    """For the form: the usable columns that are not suggested, and why. The arguments are those of `train`."""
    question = plan(table, target, validation=validation, work=work, **asked)[0].question
    if question.task == "clustering":
        return {}
    used = {each.name for each in question.columns}
    unusable = unusable_inputs(usual_question(question), validation, work)
    unusable = {name: why for name, why in unusable.items() if name not in used}
    return unusable | ({question.counts: counts.REASON} if question.counts else {})


def _pose(
    table: Table,
    target: str | None,
    algorithm: Algorithm,
    inputs: Inputs,
    task: Task | None,
    event: str | None,
    positive: str | None,
) -> Question:
    if "clustering" in algorithm.tasks:
        question = pose_clustering(table, inputs, () if target is None else (table[target].name,))
        unused = f"{algorithm.label} needs no target, so {wording.quoted(target)} was left out."
        return question if target is None else replace(question, notes=(Note(unused, (target,)), *question.notes))
    if target is None:
        raise InputError(f"{algorithm.label} needs a target; name the column to predict.")
    if "survival" in algorithm.tasks:
        if event is None:
            raise InputError(f"{algorithm.label} needs an event too; name the column that says whether it happened.")
        return pose_survival(table, target, event, inputs, positive)
    chosen, notes = (task, []) if task else _judge(table, target, algorithm)
    question = pose(table, target, chosen, inputs, positive, algorithm.reads_images)
    return replace(question, notes=(*notes, *question.notes))


def _judge(table: Table, target: str, algorithm: Algorithm) -> tuple[Task, list[Note]]:
    column = table[target]
    chosen = judge_task(column)
    if chosen not in algorithm.tasks and column.kind == "number":
        filled = column.data[~column.gaps]
        if "regression" in algorithm.tasks or (filled == np.round(filled)).all():
            chosen = algorithm.tasks[0]
    if chosen not in algorithm.tasks:
        holds = "labels" if chosen == "classification" else "numbers"
        raise InputError(
            f"{algorithm.label} only {algorithm.purposes}, and {wording.quoted(target)} is taken as "
            f"{holds}; choose a method that {TASK_PURPOSES[chosen]}."
        )
    if chosen == "classification" and column.continuous:
        distinct = len(np.unique(column.data[~column.gaps]))
        if distinct > 2:
            text = f"The {distinct} whole numbers in {wording.quoted(target)} were taken as classes, not as amounts."
            return chosen, [Note(text, (target,))]
    return chosen, []
