"""Rows that repeat another beyond coincidence, and tests in which a model has trained on their copies."""

from dataclasses import replace

import numpy as np

from engine.core.notes import Note, Retrain
from engine.core.sampling import fingerprints
from engine.core.work import Work
from engine.diagnostics.evidence import values_at
from engine.preprocessing.ties import codes_of
from engine.validation.dataset import Dataset
from engine.validation.other_table import samples_from
from engine.validation.splitters import AUTOMATIC, KFold, LeaveOneOut, TestTable, TimeOrdered, Validation

LEAST_SHARE = 0.02
FEWEST_COPIES = 4
ROWS_JUDGED, ROWS_COUNTED = 300, 5_000
# A row is no coincidence if fewer than this many like it are to be expected in the table.
BY_COINCIDENCE = 0.02
# Where rows with the same inputs often differ in their answers, it is the inputs that are few.
MOST_DISAGREEING = 0.1


def repeated_rows(dataset: Dataset, work: Work) -> int:
    """How many rows repeat an earlier one, or 0 if too few do so beyond coincidence to matter."""

    def count() -> int:
        for column in (dataset.answer_column, dataset.identifying[0]):  # quick, and settles most tables
            if not _repeat_enough(column.data):
                return 0
        if dataset.counts or not _repeat_enough(prints := dataset.fingerprints(work)):
            return 0
        groups = codes_of(prints)
        repeats, repeated = len(groups) - 1 - int(groups.max()), np.flatnonzero(np.bincount(groups)[groups] > 1)
        if groups.max() < FEWEST_COPIES:
            return 0
        return repeats * enough(round(repeats * share_beyond_coincidence(dataset, repeated, groups, work)), len(groups))

    return dataset.remembered("copies", count)


def _repeat_enough(values: np.ndarray) -> bool:
    ordered = np.sort(values)
    return enough(int(np.count_nonzero((ordered[1:] == ordered[:-1]) | np.isnan(ordered[:-1]))), len(values))


def enough(copies: int, rows: int) -> bool:
    return copies >= max(FEWEST_COPIES, LEAST_SHARE * rows)


def first_of_each(groups: np.ndarray) -> np.ndarray:
    """The place at which each group first occurs, found without sorting."""
    firsts = np.full(groups.max() + 1, len(groups))
    np.minimum.at(firsts, groups, np.arange(len(groups)))
    return firsts[firsts < len(groups)]


def share_beyond_coincidence(dataset: Dataset, rows: np.ndarray, groups: np.ndarray, work: Work) -> float:
    """Of these rows, the share whose values are too unusual to come together twice by chance."""
    firsts = first_of_each(groups)
    by_inputs = fingerprints([column.data[firsts] for column in dataset.identifying], work)
    disagreeing = np.count_nonzero(np.diff(np.sort(by_inputs)) == 0)
    if disagreeing > MOST_DISAGREEING * np.count_nonzero(np.bincount(groups[rows])):
        return 0.0
    random = np.random.default_rng(0)
    judged = random.choice(rows, min(len(rows), ROWS_JUDGED), replace=False)
    counted = random.choice(firsts, min(len(firsts), ROWS_COUNTED), replace=False)
    itself = np.isin(groups[judged], groups[counted])
    expected = np.full(len(judged), np.log(len(firsts)))
    for column in (*dataset.identifying, dataset.answer_column):
        work.check()
        known, values = np.sort(values_at(column, counted)), values_at(column, judged)
        others = np.searchsorted(known, values, "right") - np.searchsorted(known, values) - itself
        expected += np.log((others + 0.5) / len(counted))
    return float(np.mean(expected < np.log(BY_COINCIDENCE)))


MOST_SPLITS = 5


def copy_notes(dataset: Dataset, validation: Validation, seed: int, work: Work) -> list[Note]:
    if isinstance(validation, TestTable):
        return _in_both_files(dataset, validation, work)
    if (isinstance(validation, KFold) and validation.copies_together) or not repeated_rows(dataset, work):
        return []
    groups = dataset.copies(work)
    sizes = np.bincount(groups)
    crossing = float(np.mean(sizes[groups] > 1))
    if not isinstance(validation, LeaveOneOut):
        splits = validation.splits(dataset, seed)[:MOST_SPLITS]
        seen = [np.isin(groups[split.test], groups[split.training(len(groups))]) for split in splits]
        crossing = float(np.concatenate(seen).mean())
    if crossing < LEAST_SHARE:
        return []
    folds = replace(validation if isinstance(validation, KFold) else KFold(), copies_together=True)
    fixes = () if isinstance(validation, TimeOrdered) else (Retrain("Keep copies in one fold", {"validation": folds}),)
    repeats = len(groups) - len(sizes)
    return [Note.of("copies_across_folds", [dataset.target], warning=True, fixes=fixes, rows=repeats, share=crossing)]


def _in_both_files(dataset: Dataset, validation: TestTable, work: Work) -> list[Note]:
    own, unseen = dataset.examples(), samples_from(validation.table, dataset)[0]
    ours, theirs = (fingerprints([*each.raw.T, *each.answers.reshape(len(each), -1).T], work) for each in (own, unseen))
    shared = int(np.isin(theirs, ours).sum())
    if not enough(shared, len(unseen)):
        return []
    real = share_beyond_coincidence(dataset, np.flatnonzero(np.isin(ours, theirs)), dataset.copies(work), work)
    if not enough(round(shared * real), len(unseen)):
        return []
    fix = Retrain("Test within the table", {"validation": AUTOMATIC})
    params = {"shared": shared, "rows": len(unseen), "file": validation.table.name}
    return [Note.of("copies_in_test_file", [dataset.target], warning=True, fixes=[fix], **params)]
