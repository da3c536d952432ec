"""The test that suits a table, judged from how its rows depend on one another."""

from dataclasses import replace

import numpy as np

from engine import wording
from engine.evaluate.diagnostics.copies import repeated_rows
from engine.evaluate.diagnostics.drift import find_drift
from engine.evaluate.diagnostics.subjects import Subjects, find_subjects
from engine.evaluate.question import Question
from engine.evaluate.splits import KFold, TimeOrdered, Validation, as_argument, group_numbers
from engine.notes import TEST_CHOSEN, Note
from engine.offers import Offer
from engine.work import Work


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
