"""The checks that need no model."""

from dataclasses import replace
from typing import Any

from engine.core.notes import Note, Retrain
from engine.core.work import Work
from engine.diagnostics.copies import copy_notes
from engine.diagnostics.design import choose_test, one_of_each, subjects_of, usual_dataset
from engine.diagnostics.follow_up import follow_up_notes
from engine.diagnostics.leaks import leak_notes
from engine.diagnostics.redundancy import identifier_notes, redundancy_notes
from engine.edits.quick_fixes import notes_with_edits
from engine.tables.copies import is_about_copies
from engine.tables.table import Table
from engine.training.planning import plan
from engine.training.request import TrainRequest
from engine.validation.class_balance import balance_notes
from engine.validation.dataset import Dataset
from engine.validation.pipeline import Pipeline
from engine.validation.splitters import AUTOMATIC, KFold, TestTable, TimeOrdered, Validation


def check(table: Table, target: str | None = None, *, work: Work | None = None, **named: Any) -> list[Note]:
    """What is worth knowing before training. The arguments are those of `train`."""
    return check_request(TrainRequest(table, target, **named), work or Work())


def check_request(request: TrainRequest, work: Work) -> list[Note]:
    pipeline, test = plan(replace(request, validation=request.validation or AUTOMATIC), work)
    dataset = pipeline.dataset
    gravest, used = target_warnings(dataset), {column.name for column in dataset.columns}
    misread = [
        note
        for note in notes_with_edits(request.table)
        if note.warning and note not in gravest and (used.intersection(note.columns) or is_about_copies(note))
    ]
    return [*gravest, *data_notes(pipeline, test or KFold(), work), *dataset.notes, *misread]


def target_warnings(dataset: Dataset) -> list[Note]:
    """The table's warnings about the target, such as its many spellings. No method can make up for those."""
    answers = {dataset.target, dataset.event}
    return [note for note in notes_with_edits(dataset.table) if note.warning and answers.intersection(note.columns)]


def data_notes(pipeline: Pipeline, validation: Validation, work: Work) -> list[Note]:
    """The gravest first."""
    dataset = pipeline.dataset
    redundant = (
        []
        if pipeline.algorithm.reads_images
        else dataset.remembered("redundant", lambda: redundancy_notes(dataset, work))
    )
    if not dataset.task.supervised:
        return redundant
    usual = usual_dataset(dataset)
    follow_up = dataset.remembered("follow-up", lambda: follow_up_notes(dataset))
    explained = {name for note in follow_up if note.warning for name in note.columns}
    leaks = dataset.remembered(
        ("leaks", dataset.structure.times is None),
        lambda: leak_notes(dataset, one_of_each(dataset, work, subjects_of(usual, work)), work),
    )
    notes = [*follow_up, *(note for note in leaks if set(note.columns) - explained), *identifier_notes(dataset)]
    if not validation.automatic:
        notes += copy_notes(dataset, validation, pipeline.seed, work) + _unfair_test(usual, dataset, validation, work)
    return [*notes, *balance_notes(dataset.answer_column, pipeline.settings), *redundant]


def _unfair_test(usual: Dataset, dataset: Dataset, validation: Validation, work: Work) -> list[Note]:
    """A test chosen by hand is obeyed. Whoever has grouped or ordered it has also said what it is for."""
    if isinstance(validation, TestTable | TimeOrdered) or getattr(validation, "group", None) is not None:
        return []
    better, notes = choose_test(usual, dataset, work)
    if not notes or (isinstance(better, KFold) and better.group is None):
        return []
    fix = Retrain("Test on those", {"validation": AUTOMATIC})
    return [Note.of("unfair_test", notes[0].columns, warning=True, fixes=[fix], unseen=better.unseen(dataset))]
