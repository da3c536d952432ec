"""What the values of a table decide about a question: the inputs that no new row could use, and its test."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from engine.core import wording
from engine.core.notes import TEST_CHOSEN, Note, Offer
from engine.core.splitting import RowStructure
from engine.core.work import Work
from engine.diagnostics.copies import copy_notes, repeated_rows
from engine.diagnostics.drift import find_drift
from engine.diagnostics.restating import RESTATES, restatements
from engine.diagnostics.subjects import Subjects, find_subjects
from engine.validation.dataset import Inputs, Question, at_rows, ticked
from engine.validation.splitters import (
    Automatic,
    KFold,
    TestTable,
    TimeOrdered,
    Validation,
    as_argument,
    as_names,
    group_numbers,
)
from engine.validation.suggested_inputs import suggested_inputs


def subjects_of(usual: Question, work: Work) -> Subjects | None:
    """`usual` has every usable input, so that runs with other inputs are still tested on the same rows."""
    if usual.counts:
        return None
    found = usual.remembered("subjects", lambda: find_subjects(usual, work))
    # With nothing else to learn from, the groups are what the user is asking about.
    return None if found and found.is_label and [each.name for each in usual.columns] == [*found.columns] else found


def choose_test(usual: Question, question: Question, work: Work) -> tuple[Validation, list[Note]]:
    """For `question`, with a note on it unless it is the ordinary one."""
    if usual.counts:
        return KFold(automatic=True), []
    subjects = subjects_of(usual, work)
    names = subjects.columns if subjects else ()
    groups = group_numbers(usual, names) if names else None
    clock = usual.remembered("drift", lambda: find_drift(usual, groups, names, work))
    copies = 0 if clock else repeated_rows(question, work)
    test: Validation = KFold(group=as_argument(names), copies_together=bool(copies), automatic=True)
    reasons = []
    if subjects and groups is not None:
        each = f"{groups.max() + 1:,} subjects in {len(groups):,} rows"
        how = f"{wording.names(names)} names" if subjects.is_label else f"the same {wording.names(names, 3)} mark"
        reasons.append(f"{how} {each}")
    if copies and not subjects:
        reasons.append(f"{wording.count(copies, 'row')} repeat an earlier one")
    if clock:
        timed = TimeOrdered(as_argument(clock.columns), group=as_argument(names), automatic=True)
        if timed.can_split(question):
            test = timed
            time = wording.names(clock.columns) if clock.columns else "the order of the file"
            reasons.append(f"{wording.quoted(question.target)} drifts with {time}")
    if not reasons:
        return test, []
    why = " and ".join(reasons)
    done = f"the test is on {test.unseen(question)}" if subjects or clock else "each is tested together with its copies"
    if isinstance(test, TimeOrdered):
        done += "; the earliest rows only teach"
    text = f"{why[0].upper()}{why[1:]}, so {done}."
    columns = (*names, *(clock.columns if clock else ()))
    return test, [Note(text, columns, offers=_ways_back(usual, question, test, subjects), code=TEST_CHOSEN)]


def _ways_back(usual: Question, question: Question, test: Validation, subjects: Subjects | None) -> tuple[Offer, ...]:
    wanted = {each.name for each in question.columns}
    if subjects and subjects.is_label:
        wanted |= {each.name for each in usual.columns} & {*subjects.columns}
    inputs = {"inputs": [name for name in question.table.names if name in wanted]} if subjects else {}
    shuffle = Offer("Shuffle the rows instead", {"validation": KFold(), **inputs})
    if not (subjects and isinstance(test, TimeOrdered)):
        return (shuffle,)
    return Offer("Same subjects, later", {"validation": replace(test, group=None, automatic=False), **inputs}), shuffle


def one_of_each(question: Question, work: Work, subjects: Subjects | None) -> np.ndarray:
    """The places of rows that are separate witnesses: one for each subject, or for each set of copies."""
    if subjects is None and not repeated_rows(question, work):
        return np.arange(len(question.rows))
    groups = group_numbers(question, subjects.columns) if subjects else question.copies(work)
    order = np.random.default_rng(0).permutation(len(groups))
    return np.sort(order[np.unique(groups[order], return_index=True)[1]])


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
