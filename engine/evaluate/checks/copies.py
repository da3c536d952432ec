"""Rows that are tested although the model has trained on an exact copy of them."""

from dataclasses import replace

import numpy as np

from engine import wording
from engine.evaluate.diagnostics.copies import LEAST_SHARE, enough, repeated_rows, share_beyond_coincidence
from engine.evaluate.fingerprints import fingerprints
from engine.evaluate.other_table import examples_from
from engine.evaluate.question import Question
from engine.evaluate.splits import AUTOMATIC, KFold, LeaveOneOut, TestTable, TimeOrdered, Validation
from engine.notes import Note
from engine.offers import Offer
from engine.work import Work

MOST_SPLITS = 5


def copy_notes(question: Question, validation: Validation, seed: int, work: Work) -> list[Note]:
    if isinstance(validation, TestTable):
        return _in_both_files(question, validation, work)
    if (isinstance(validation, KFold) and validation.copies_together) or not repeated_rows(question, work):
        return []
    groups = question.copies(work)
    sizes = np.bincount(groups)
    crossing = float(np.mean(sizes[groups] > 1))
    if not isinstance(validation, LeaveOneOut):
        splits = validation.splits(question, seed)[:MOST_SPLITS]
        seen = [np.isin(groups[split.test], groups[split.training(len(groups))]) for split in splits]
        crossing = float(np.concatenate(seen).mean())
    if crossing < LEAST_SHARE:
        return []
    text = (
        f"{wording.count(len(groups) - len(sizes), 'row')} repeat an earlier row in every input and in "
        f"{wording.quoted(question.target)}: {wording.percent(crossing)} of the tested rows have a copy among the "
        "training rows, which flatters the scores."
    )
    folds = replace(validation if isinstance(validation, KFold) else KFold(), copies_together=True)
    offers = () if isinstance(validation, TimeOrdered) else (Offer("Keep copies in one fold", {"validation": folds}),)
    return [Note(text, (question.target,), warning=True, offers=offers)]


def _in_both_files(question: Question, validation: TestTable, work: Work) -> list[Note]:
    own, unseen = question.examples(), examples_from(validation.table, question)[0]
    ours, theirs = (fingerprints([*each.raw.T, *each.answers.reshape(len(each), -1).T], work) for each in (own, unseen))
    shared = int(np.isin(theirs, ours).sum())
    if not enough(shared, len(unseen)):
        return []
    real = share_beyond_coincidence(question, np.flatnonzero(np.isin(ours, theirs)), question.copies(work), work)
    if not enough(round(shared * real), len(unseen)):
        return []
    text = (
        f"{shared:,} of the {len(unseen):,} rows of {validation.table.name} are in the training table too: the model "
        f"has seen their {wording.quoted(question.target)}, which flatters the scores."
    )
    offer = Offer("Test within the table", {"validation": AUTOMATIC})
    return [Note(text, (question.target,), warning=True, offers=(offer,))]
