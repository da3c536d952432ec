"""Rows that repeat another in every input and in the answer, more often than coincidence would have it."""

import numpy as np

from engine.evaluate.diagnostics.neighbours import values_at
from engine.evaluate.fingerprints import fingerprints
from engine.evaluate.question import Question
from engine.work import Work

LEAST_SHARE = 0.02
FEWEST_COPIES = 4
ROWS_JUDGED, ROWS_COUNTED = 300, 5_000
# A row is no coincidence if fewer than this many like it are to be expected in the table.
BY_COINCIDENCE = 0.02
# Where rows with the same inputs often differ in their answers, it is the inputs that are few.
MOST_DISAGREEING = 0.1


def repeated_rows(question: Question, work: Work) -> int:
    """How many rows repeat an earlier one, or 0 if too few do so beyond coincidence to matter."""

    def count() -> int:
        for column in (question.answer_column, question.identifying[0]):  # quick, and settles most tables
            if not enough(len(column) - len(np.unique(column.data)), len(column)):
                return 0
        groups = question.copies(work)
        repeats, repeated = len(groups) - 1 - int(groups.max()), np.flatnonzero(np.bincount(groups)[groups] > 1)
        if question.counts or not enough(repeats, len(groups)) or groups.max() < FEWEST_COPIES:
            return 0
        return repeats * enough(
            round(repeats * share_beyond_coincidence(question, repeated, groups, work)), len(groups)
        )

    return question.remembered("copies", count)


def enough(copies: int, rows: int) -> bool:
    return copies >= max(FEWEST_COPIES, LEAST_SHARE * rows)


def share_beyond_coincidence(question: Question, rows: np.ndarray, groups: np.ndarray, work: Work) -> float:
    """Of these rows, the share whose values are too unusual to come together twice by luck."""
    firsts = np.unique(groups, return_index=True)[1]
    by_inputs = fingerprints([column.data[firsts] for column in question.identifying], work)
    if len(firsts) - len(np.unique(by_inputs)) > MOST_DISAGREEING * len(np.unique(groups[rows])):
        return 0.0
    random = np.random.default_rng(0)
    judged = random.choice(rows, min(len(rows), ROWS_JUDGED), replace=False)
    counted = random.choice(firsts, min(len(firsts), ROWS_COUNTED), replace=False)
    itself = np.isin(groups[judged], groups[counted])
    expected = np.full(len(judged), np.log(len(firsts)))
    for column in (*question.identifying, question.answer_column):
        work.check()
        known, values = np.sort(values_at(column, counted)), values_at(column, judged)
        others = np.searchsorted(known, values, "right") - np.searchsorted(known, values) - itself
        expected += np.log((others + 0.5) / len(counted))
    return float(np.mean(expected < np.log(BY_COINCIDENCE)))
