"""What the values of a table decide about a question: the inputs that no new row could use, and its test."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from engine import wording
from engine.evaluate.automatic import choose_test, one_of_each, subjects_of
from engine.evaluate.checks.copies import copy_notes
from engine.evaluate.diagnostics.restating import RESTATES, restatements
from engine.evaluate.question import Inputs, Question, at_rows, ticked
from engine.evaluate.splits import Automatic, KFold, TestTable, Validation, as_names
from engine.evaluate.suggested_inputs import suggested_inputs
from engine.notes import Note
from engine.offers import Offer
from engine.splitting import RowStructure
from engine.work import Work

SUBJECT = "names the subjects, and says nothing about new ones"


def usual_question(question: Question) -> Question:
    """The same with every usable input, whichever were chosen."""
    outcomes = [name for name in (question.target, question.event, question.counts) if name]
    names = suggested_inputs(question.table, question.task, outcomes, False, {})[0]
    own = {each.name: each for each in question.columns}
    if list(own) == names or not names:
        return question
    columns = (own[name] if name in own else at_rows(question.table[name], question.rows) for name in names)
    return replace(question, columns=tuple(columns))


def designed(
    question: Question, inputs: Inputs, validation: Validation | None, work: Work
) -> tuple[Question, Validation | None]:
    """Without the inputs that no new row could use, and with the structure that every inner test must respect."""
    usual = usual_question(question)
    if inputs is None or isinstance(inputs, Mapping):
        question = _without_unusable(question, unusable_inputs(usual, validation, work), ticked(inputs))
    guide = validation
    if guide is None or isinstance(guide, Automatic | TestTable):
        guide, notes = choose_test(usual, question, work)
        if isinstance(validation, TestTable) and isinstance(guide, KFold) and guide.copies_together:
            # Where the test file has copies of training rows, new rows do too, and knowing them is worth something.
            guide = replace(guide, copies_together=not copy_notes(question, validation, 0, work))
        if isinstance(validation, Automatic):
            validation, question = guide, replace(question, notes=(*notes, *question.notes))
    own = guide.structure(question)
    groups, times = (each if each is None else _for_table(each, question) for each in (own.groups, own.times))
    return replace(question, structure=RowStructure(groups, times)), validation


def _for_table(values: np.ndarray, question: Question) -> np.ndarray:
    spread = np.zeros(len(question.table), values.dtype)
    spread[question.rows] = values
    return spread


def unusable_inputs(usual: Question, validation: Validation | None, work: Work) -> dict[str, str]:
    """Inputs that only their values show to be of no use for new rows, each with its reason."""
    subjects, target = subjects_of(usual, work), wording.quoted(usual.target)
    found = usual.remembered("restating", lambda: restatements(usual, one_of_each(usual, work, subjects), work))
    reasons = {name: RESTATES[how].format(target=target) for name, how in found.items()}
    if subjects is None or not subjects.is_label:
        return reasons
    # A test of the user's own may be on subjects that the model knows, and then their label is a fair input.
    on_new = (
        isinstance(validation, Automatic | None) or as_names(getattr(validation, "group", None)) == subjects.columns
    )
    return reasons | {subjects.columns[0]: SUBJECT} if on_new else reasons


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
