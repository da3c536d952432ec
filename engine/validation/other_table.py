"""A second table's rows as samples of the dataset that a model was trained on."""

from dataclasses import replace

import numpy as np

from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.work import Work
from engine.edits.derivation import derivations_of, derive
from engine.preprocessing.conventions import UnmatchedValues
from engine.preprocessing.inputs import Input, as_labels, take_rows
from engine.preprocessing.matching import UNSEEN, find_columns, match_column, match_inputs, reading_notes
from engine.tables.column import Column
from engine.tables.table import Table
from engine.validation.counts import could_count, counted_rows
from engine.validation.dataset import Dataset, Samples
from engine.validation.events import check_times, read_events

POOLED_CLASS = "(not in training)"


def read_answers(target: Input, column: Column) -> tuple[np.ndarray, list[Note]]:
    """Numbers or class codes, with NaN for a gap. Classes that training lacked share one code after the last."""
    try:
        answers, notes = match_column(replace(target, choices=(), style=replace(target.style, scale=())), column)
    except UnmatchedValues as refusal:
        raise InputError(f"{refusal.cause}; spell them alike in both files.") from None
    if target.continuous:
        return answers, notes
    unknown = np.flatnonzero(answers == UNSEEN)
    if len(unknown) == 0:
        return answers, []
    if not (answers >= 0).any():
        raise InputError(f"{UnmatchedValues(target, column).cause}; spell them alike in both files.")
    note = Note.of("unseen_classes", [target.name], warning=True, example=column.text_at(unknown[0]), rows=len(unknown))
    return np.where(answers == UNSEEN, len(target.levels), answers), [note]


def answered(answers: np.ndarray) -> np.ndarray:
    """Marks the rows with no gap in their answer, nor in their event if they have one."""
    return ~np.isnan(answers).any(axis=1) if answers.ndim == 2 else ~np.isnan(answers)


def samples_from(table: Table, dataset: Dataset) -> tuple[Samples, tuple[str, ...], list[Note]]:
    """Also gives the classes, which end in `POOLED_CLASS` if the table has some that training lacked."""
    name = wording.quoted(dataset.target)
    used = [dataset.target, dataset.event, *(each.name for each in dataset.inputs)]
    try:
        table, derived_notes = derive(derivations_of(dataset.table, used), used, table, Work())
        raw, notes = match_inputs(dataset.inputs, table)
    except UnmatchedValues as refusal:
        raise InputError(
            f"In {table.name}: {refusal.cause}; write them alike in both files, or leave it out."
        ) from None
    answers, answer_notes = _answers_in(table, dataset)
    rows = np.flatnonzero(answered(answers))
    if len(rows) == 0:
        raise InputError(f"{name} is empty in {table.name}, so there is nothing to test against; choose another file.")
    if len(rows) < len(table):
        notes.append(Note.of("rows_untested", [dataset.target], rows=len(table) - len(rows)))
    if dataset.counts and dataset.counts in table and could_count(table[dataset.counts]):
        rows = counted_rows(table[dataset.counts], rows, ())[0]
    answers, classes = answers[rows], dataset.classes
    if classes:
        answers = answers.astype(np.int32)
        classes += (POOLED_CLASS,) if answers.max() == len(classes) else ()
    notes = [
        Note.of("in_test_file", note.columns, warning=note.warning, file=table.name, note=note)
        for note in (*reading_notes(dataset.inputs, table), *derived_notes, *notes, *answer_notes)
    ]
    return Samples(take_rows(raw, rows), answers, rows), classes, notes


def _answers_in(table: Table, dataset: Dataset) -> tuple[np.ndarray, list[Note]]:
    def find(name: str) -> Column:
        try:
            return find_columns([name], table)[0]
        except InputError:
            raise InputError(
                f"{table.name} has no column {wording.quoted(name)} to test against; choose a file with the answers."
            ) from None

    column, event = find(dataset.target), find(dataset.event) if dataset.event else None
    try:
        answers, notes = read_answers(Input.of(as_labels(dataset.answer_column)), column)
        if event is None:
            return answers, notes
        check_times(Column(column.name, "number", answers))
        return np.column_stack([answers, read_events(event, dataset.positive)[0]]), notes
    except InputError as refusal:
        raise InputError(f"In {table.name}: {refusal}") from None
