"""Rows that are tested although the model has trained on an exact copy of them."""

from dataclasses import replace

import numpy as np

from engine import wording
from engine.evaluate.checks.neighbours import values_at
from engine.evaluate.fingerprints import fingerprints
from engine.evaluate.other_table import examples_from
from engine.evaluate.question import Question
from engine.evaluate.splits import KFold, LeaveOneOut, TestTable, TimeOrdered, Validation
from engine.notes import Note
from engine.offers import Offer
from engine.work import Work

LEAST_SHARE = 0.04
FEWEST_COPIES = 4
ROWS_JUDGED, ROWS_COUNTED = 300, 5_000
# A row is no coincidence if fewer than this many like it are to be expected in the table.
BY_COINCIDENCE = 0.02
# Where rows with the same inputs often differ in their answers, it is the inputs that are few.
MOST_DISAGREEING = 0.1
MOST_SPLITS = 5


def copy_notes(question: Question, validation: Validation, seed: int, work: Work) -> list[Note]:
    if isinstance(validation, TestTable):
        return _in_both_files(question, validation, work)
    if isinstance(validation, KFold) and validation.copies_together:
        return []
    groups = question.copies(work)
    sizes = np.bincount(groups)
    repeated = np.flatnonzero(sizes[groups] > 1)
    if not _enough(len(repeated), len(groups)):
        return []
    crossing = len(repeated) / len(groups)
    if not isinstance(validation, LeaveOneOut):
        splits = validation.splits(question, seed)[:MOST_SPLITS]
        seen = [np.isin(groups[split.test], groups[split.training(len(groups))]) for split in splits]
        crossing = float(np.concatenate(seen).mean())
    if crossing * _share_beyond_coincidence(question, repeated, groups, work) < LEAST_SHARE:
        return []
    text = (
        f"{wording.count(len(groups) - len(sizes), 'row')} repeat an earlier row in every input and in "
        f"{wording.quoted(question.target)}: {wording.percent(crossing)} of the tested rows have a copy among the "
        "training rows, which flatters the scores."
    )
    folds = replace(validation if isinstance(validation, KFold) else KFold(), copies_together=True)
    offers = () if isinstance(validation, TimeOrdered) else (Offer("Keep copies in one fold", {"validation": folds}),)
    return [Note(text, (question.target,), warning=True, offers=offers)]


def _enough(copies: int, rows: int) -> bool:
    return copies >= max(FEWEST_COPIES, LEAST_SHARE * rows)


def _in_both_files(question: Question, validation: TestTable, work: Work) -> list[Note]:
    own, unseen = question.examples(), examples_from(validation.table, question)[0]
    ours, theirs = (fingerprints([*each.raw.T, *each.answers.reshape(len(each), -1).T], work) for each in (own, unseen))
    shared = int(np.isin(theirs, ours).sum())
    if not _enough(shared, len(unseen)):
        return []
    real = _share_beyond_coincidence(question, np.flatnonzero(np.isin(ours, theirs)), question.copies(work), work)
    if not _enough(round(shared * real), len(unseen)):
        return []
    text = (
        f"{shared:,} of the {len(unseen):,} rows of {validation.table.name} are in the training table too: the model "
        f"has seen their {wording.quoted(question.target)}, which flatters the scores."
    )
    offer = Offer("Test by cross-validation", {"validation": KFold()})
    return [Note(text, (question.target,), warning=True, offers=(offer,))]


def _share_beyond_coincidence(question: Question, rows: np.ndarray, groups: np.ndarray, work: Work) -> float:
    """Of these rows, the share whose values are too unusual to come together twice by luck."""
    firsts = np.unique(groups, return_index=True)[1]
    by_inputs = fingerprints([column.data[firsts] for column in question.columns], work)
    if len(firsts) - len(np.unique(by_inputs)) > MOST_DISAGREEING * len(np.unique(groups[rows])):
        return 0.0
    random = np.random.default_rng(0)
    judged = random.choice(rows, min(len(rows), ROWS_JUDGED), replace=False)
    counted = random.choice(firsts, min(len(firsts), ROWS_COUNTED), replace=False)
    itself = np.isin(groups[judged], groups[counted])
    expected = np.full(len(judged), np.log(len(firsts)))
    for column in (*question.columns, question.answer_column):
        work.check()
        known, values = np.sort(values_at(column, counted)), values_at(column, judged)
        others = np.searchsorted(known, values, "right") - np.searchsorted(known, values) - itself
        expected += np.log((others + 0.5) / len(counted))
    return float(np.mean(expected < np.log(BY_COINCIDENCE)))
