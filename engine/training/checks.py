"""The checks that need no model."""

from typing import Any

from engine.core.notes import Note, Offer
from engine.core.work import Work
from engine.diagnostics.copies import copy_notes
from engine.diagnostics.design import choose_test, one_of_each, subjects_of, usual_question
from engine.diagnostics.follow_up import follow_up_notes
from engine.diagnostics.leaks import leak_notes
from engine.diagnostics.redundancy import identifier_notes, twin_notes
from engine.edits.quick_fixes import notes_with_edits
from engine.tables.copies import is_about_copies
from engine.tables.table import Table
from engine.training.planning import plan
from engine.validation.class_balance import balance_notes
from engine.validation.dataset import Question
from engine.validation.pipeline import Recipe
from engine.validation.splitters import AUTOMATIC, KFold, TestTable, TimeOrdered, Validation


def check(
    table: Table,
    target: str | None = None,
    *,
    validation: Validation | None = AUTOMATIC,
    work: Work | None = None,
    **asked: Any,
) -> list[Note]:
    """What is worth knowing before training. The arguments are those of `train` that set the question and method."""
    work = work or Work()
    recipe, test = plan(table, target, validation=validation or AUTOMATIC, work=work, **asked)
    question = recipe.question
    gravest, used = doubts_about_answers(question), {column.name for column in question.columns}
    misread = [
        note
        for note in notes_with_edits(table)
        if note.warning and note not in gravest and (used.intersection(note.columns) or is_about_copies(note))
    ]
    return [*gravest, *data_notes(recipe, test or KFold(), work), *question.notes, *misread]


def doubts_about_answers(question: Question) -> list[Note]:
    """The table's warnings about the target, such as its many spellings. No method can make up for those."""
    answers = {question.target, question.event}
    return [note for note in notes_with_edits(question.table) if note.warning and answers.intersection(note.columns)]


def data_notes(recipe: Recipe, validation: Validation, work: Work) -> list[Note]:
    """The gravest first."""
    question = recipe.question
    twins = [] if recipe.algorithm.reads_images else question.remembered("twins", lambda: twin_notes(question, work))
    if question.task == "clustering":
        return twins
    usual = usual_question(question)
    follow_up = question.remembered("follow-up", lambda: follow_up_notes(question))
    explained = {name for note in follow_up if note.warning for name in note.columns}
    leaks = question.remembered(
        ("leaks", question.structure.times is None),
        lambda: leak_notes(question, one_of_each(question, work, subjects_of(usual, work)), work),
    )
    notes = [*follow_up, *(note for note in leaks if set(note.columns) - explained), *identifier_notes(question)]
    if not validation.automatic:
        notes += copy_notes(question, validation, recipe.seed, work) + _unfair_test(usual, question, validation, work)
    return [*notes, *balance_notes(question.answer_column, recipe.settings), *twins]


def _unfair_test(usual: Question, question: Question, validation: Validation, work: Work) -> list[Note]:
    """A test chosen by hand is obeyed. Whoever has grouped or ordered it has also said what it is for."""
    if isinstance(validation, TestTable | TimeOrdered) or getattr(validation, "group", None) is not None:
        return []
    better, notes = choose_test(usual, question, work)
    if not notes or (isinstance(better, KFold) and better.group is None):
        return []
    text = f"This test draws rows at random, so it does not show how the model does on {better.unseen(question)}."
    return [Note(text, notes[0].columns, warning=True, offers=(Offer("Test on those", {"validation": AUTOMATIC}),))]
