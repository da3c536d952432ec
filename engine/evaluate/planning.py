"""From what was asked for to a checked recipe."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from engine import wording
from engine.algorithms.algorithm import Algorithm
from engine.algorithms.blend import BLEND, checked_members
from engine.algorithms.catalogue import default_algorithm, find_algorithm
from engine.errors import InputError
from engine.evaluate import counts
from engine.evaluate.amounts import rare_class_notes, size_notes
from engine.evaluate.automatic import SUBJECT, choose_test, one_of_each, subjects_of
from engine.evaluate.diagnostics.restating import RESTATES, restatements
from engine.evaluate.question import (
    FEWEST_ROWS,
    Inputs,
    Question,
    at_rows,
    pose,
    pose_clustering,
    pose_survival,
    ticked,
)
from engine.evaluate.recipe import Recipe
from engine.evaluate.remembering import remembered
from engine.evaluate.splits import AUTOMATIC, Automatic, KFold, TestTable, Validation
from engine.evaluate.suggested_inputs import reasons_against, suggested_inputs
from engine.notes import Note
from engine.offers import Offer
from engine.prepare.targets import judge_task
from engine.settings import Setting, Values, resolve
from engine.splitting import RowStructure
from engine.tables.table import Table
from engine.tasks import TASK_LABELS, TASK_PURPOSES, Task
from engine.work import Work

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
        question, validation = _designed(question, inputs, validation, work or Work())
    elif isinstance(validation, Automatic):
        validation = KFold(automatic=True)
    amounts = size_notes(len(question.rows), len(question.columns))
    amounts += rare_class_notes(question.answer_column) if question.classes else []
    question = replace(question, notes=(*question.notes, *amounts))
    return Recipe(question.sampled(SAMPLE.check(sample), seed), entry, values, seed), validation


def usual_question(question: Question) -> Question:
    """The same with every usable input, whichever were chosen."""
    outcomes = [name for name in (question.target, question.event, question.counts) if name]
    names = suggested_inputs(question.table, question.task, outcomes, False, {})[0]
    own = {each.name: each for each in question.columns}
    if list(own) == names or not names:
        return question
    columns = (own[name] if name in own else at_rows(question.table[name], question.rows) for name in names)
    return replace(question, columns=tuple(columns))


def _designed(
    question: Question, inputs: Inputs, validation: Validation | None, work: Work
) -> tuple[Question, Validation | None]:
    """Without the inputs that no new row could use, and with the structure that every inner test must respect."""
    usual, chosen = usual_question(question), isinstance(validation, Automatic | None)
    if inputs is None or isinstance(inputs, Mapping):
        question = _without_unusable(question, _unusable(usual, chosen, work), ticked(inputs))
    guide = validation
    if guide is None or isinstance(guide, Automatic | TestTable):
        guide, notes = choose_test(usual, question, work)
        if isinstance(validation, Automatic):
            validation, question = guide, replace(question, notes=(*notes, *question.notes))
    own, spread = guide.structure(question), []
    for values in (own.groups, own.times):
        spread.append(None if values is None else np.zeros(len(question.table), values.dtype))
        if spread[-1] is not None:
            spread[-1][question.rows] = values
    return replace(question, structure=RowStructure(*spread)), validation


def _unusable(usual: Question, on_new_subjects: bool, work: Work) -> dict[str, str]:
    """Inputs that only their values show to be of no use for new rows, each with its reason."""
    subjects, target = subjects_of(usual, work), wording.quoted(usual.target)
    found = remembered(usual, "restating", lambda: restatements(usual, one_of_each(usual, work, subjects), work))
    reasons = {name: RESTATES[how].format(target=target) for name, how in found.items()}
    return reasons | {subjects.columns[0]: SUBJECT} if subjects and subjects.is_label and on_new_subjects else reasons


def _without_unusable(question: Question, reasons: dict[str, str], wanted: list[str]) -> Question:
    names = [each.name for each in question.columns]
    unwanted = [name for name in names if name in reasons and name not in wanted]
    if len(unwanted) == len(names):  # then the link is what the user is asking about, and the run is marked
        return question
    notes = []
    for name in unwanted:
        anyway = Offer("Use it anyway", {"inputs": [each for each in names if each == name or each not in unwanted]})
        text = f"{wording.quoted(name)} is left out, as it {reasons[name]}."
        # The note on the test has the way back for a subject.
        notes.append(Note(text, (name,), offers=() if reasons[name] == SUBJECT else (anyway,)))
    return replace(question.without(unwanted), notes=(*notes, *question.notes))


def left_out(table: Table, target: str | None, *, work: Work, **asked: Any) -> dict[str, str]:
    """For the form: each column that is not suggested, with a few words on why. The arguments are those of `train`."""
    asked |= {"inputs": None, "sample": None, "settings": None}
    recipe, _ = plan(table, target, work=work, **asked)
    question = recipe.question
    outcomes = [name for name in (question.target, question.event) if name]
    reasons = reasons_against(table, question.task, outcomes, recipe.algorithm.reads_images)
    if question.task == "clustering":
        return reasons
    used = {each.name for each in question.columns}
    unusable = {name: why for name, why in _unusable(usual_question(question), True, work).items() if name not in used}
    return reasons | unusable | ({question.counts: counts.REASON} if question.counts else {})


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
