"""The checks that need no model. Their findings are kept with the table, so that ten methods pay for them once."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from engine import wording
from engine.compiled import serial_blas
from engine.edits.mending import notes_with_edits
from engine.evaluate.amounts import balance_notes
from engine.evaluate.checks.copies import copy_notes
from engine.evaluate.checks.follow_up import follow_up_notes
from engine.evaluate.checks.leaks import leak_notes
from engine.evaluate.checks.remedies import other_inputs
from engine.evaluate.checks.subjects import repeated_subject, subject_sentence
from engine.evaluate.checks.time_order import time_notes
from engine.evaluate.checks.twins import identifier_notes, twin_notes
from engine.evaluate.planning import plan
from engine.evaluate.question import Question
from engine.evaluate.recipe import Recipe
from engine.evaluate.splits import KFold, TestTable, TimeOrdered, Validation
from engine.notes import Note
from engine.offers import Offer
from engine.tables.copies import is_about_copies
from engine.tables.table import Table
from engine.work import Work

Found = TypeVar("Found")

MOST_REMEMBERED = 100
_remembered: WeakKeyDictionary[Table, dict[Hashable, Any]] = WeakKeyDictionary()


def check(
    table: Table,
    target: str | None = None,
    *,
    validation: Validation | None = None,
    work: Work | None = None,
    **asked: Any,
) -> list[Note]:
    """What is worth knowing before training. The arguments are those of `train` that set the question and method."""
    recipe = plan(table, target, **asked)
    question = recipe.question
    gravest, used = doubts_about_answers(question), {column.name for column in question.columns}
    misread = [
        note
        for note in notes_with_edits(table)
        if note.warning and note not in gravest and (used.intersection(note.columns) or is_about_copies(note))
    ]
    return [*gravest, *data_notes(recipe, validation or KFold(), work or Work()), *question.notes, *misread]


def doubts_about_answers(question: Question) -> list[Note]:
    """The table's warnings about the target, such as its many spellings. No method can make up for those."""
    answers = {question.target, question.event}
    return [note for note in notes_with_edits(question.table) if note.warning and answers.intersection(note.columns)]


def data_notes(recipe: Recipe, validation: Validation, work: Work) -> list[Note]:
    """The gravest first."""
    question, seed = recipe.question, recipe.seed
    names = tuple(column.name for column in question.columns)
    sample = (question.sample, seed) if question.sample else None
    asked = question.task, question.target, question.event, question.positive, names, sample

    def once(topic: Hashable, find: Callable[[], Found]) -> Found:
        known = _remembered.setdefault(question.table, {})
        if (found := known.get((asked, topic))) is None:
            if len(known) >= MOST_REMEMBERED:
                known.clear()
            with serial_blas():
                found = known[asked, topic] = (find(),)
        return found[0]

    twins = [] if recipe.algorithm.reads_images else once("twins", lambda: twin_notes(question, work))
    if question.task == "clustering":
        return twins
    follow_up = once("follow-up", lambda: follow_up_notes(question))
    explained = {name for note in follow_up for name in note.columns}
    leaks = [note for note in once("leaks", lambda: leak_notes(question, work)) if set(note.columns) - explained]
    notes = [*follow_up, *leaks, *identifier_notes(question)]
    if isinstance(validation, TestTable):  # not remembered, as that would keep the other table alive
        notes += copy_notes(question, validation, seed, work)
    else:
        notes += once((validation, seed), lambda: copy_notes(question, validation, seed, work))
    # Whoever has grouped or ordered the test has said what it is for, and the two cannot be had at once.
    if not isinstance(validation, TestTable | TimeOrdered) and getattr(validation, "group", None) is None:
        if subject := once("subject", lambda: repeated_subject(question, work)):
            notes.append(_subject_note(question, validation, *subject))
        notes += once("time", lambda: time_notes(question, explained, work))
    return [*notes, *balance_notes(question.answer_column, recipe.settings), *twins]


def _subject_note(question: Question, validation: Validation, name: str, subjects: int) -> Note:
    folds = replace(validation if isinstance(validation, KFold) else KFold(), group=name)
    changes: dict[str, Any] = {"validation": folds}
    if 0 < len(inputs := other_inputs(question, [name])) < len(question.columns):
        changes["inputs"] = inputs
    offer = Offer(f"Keep each {wording.quoted(name)} in one fold", changes)
    return Note(subject_sentence(question, name, subjects), (name,), warning=True, offers=(offer,))
