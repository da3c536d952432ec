"""From a project to the records that are stored."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, replace
from typing import Any, Generic, TypeVar

from engine.core.notes import Note, QuickFix, Retrain
from engine.edits.history import Track
from engine.storage.project import Project
from engine.storage.project_records import (
    ARGUMENTS,
    VALIDATION_KINDS,
    StoredArguments,
    StoredDataset,
    StoredFix,
    StoredNote,
    StoredProject,
    StoredRun,
    StoredTable,
    StoredTrace,
    StoredTrack,
    StoredValidation,
)
from engine.tables.column import Column
from engine.tables.source import ReadAgain
from engine.tables.table import ApplyStep, Step, Table
from engine.training.run import Run
from engine.validation.dataset import Dataset
from engine.validation.splitters import Validation

Thing = TypeVar("Thing")
Stored = TypeVar("Stored")


class _Shelf(Generic[Thing, Stored]):
    """Lists each object once, so that what was shared before saving is shared again after opening."""

    def __init__(self, store: Callable[[Thing], Stored]) -> None:
        self.stored: list[Stored] = []
        self._store = store
        self._places: dict[int, int] = {}

    def place(self, thing: Thing) -> int:
        if id(thing) not in self._places:
            self.stored.append(self._store(thing))
            self._places[id(thing)] = len(self.stored) - 1
        return self._places[id(thing)]

    def places(self, things: Iterable[Thing]) -> tuple[int, ...]:
        return tuple(map(self.place, things))

    def place_if_listed(self, thing: Thing | None) -> int | None:
        return self._places.get(id(thing))


def pack(project: Project) -> StoredProject:
    return _Packer().project(project)


def _lasts(fix: QuickFix) -> bool:
    """The other kinds belong to pictures and pages, which make them anew."""
    if isinstance(fix, Retrain):
        return fix.changes.keys() <= {*ARGUMENTS, "validation"}
    return isinstance(fix, ApplyStep | ReadAgain)


class _Packer:
    def __init__(self) -> None:
        self.columns: _Shelf[Column, Column] = _Shelf(lambda column: column)
        self.steps: _Shelf[Step, Step] = _Shelf(lambda step: step)
        self.tables: _Shelf[Table, StoredTable] = _Shelf(self.table)
        self.datasets: _Shelf[Dataset, StoredDataset] = _Shelf(self.dataset)

    def project(self, project: Project) -> StoredProject:
        self.tables.places(table for track in project.tracks for table in (track.source, track.table))
        runs = tuple(self.run(number, run) for number, run in project.runs.items())
        to_predict = None if project.table_to_predict is None else self.tables.place(project.table_to_predict)
        form = self.arguments(project.form)
        # Last, as a version in between is kept only if something else holds it.
        tracks = tuple(map(self.track, project.tracks))
        return StoredProject(
            tuple(self.columns.stored),
            tuple(self.steps.stored),
            tuple(self.tables.stored),
            tuple(self.datasets.stored),
            tracks,
            runs,
            project.models,
            project.pins,
            to_predict,
            form,
            project.pages,
        )

    def table(self, table: Table) -> StoredTable:
        columns, steps = self.columns.places(table.columns), self.steps.places(table.steps)
        traces = tuple(
            StoredTrace(self.steps.place(each.step), self.columns.places(each.columns), each.writes, each.rows)
            for each in table.traces
        )
        return StoredTable(table.name, columns, self.notes(table.notes), table.source, steps, traces)

    def track(self, track: Track) -> StoredTrack:
        versions = tuple(map(self.tables.place_if_listed, track.versions))
        return StoredTrack(versions, self.steps.places(track.steps), self.notes(track.notes), track.position)

    def dataset(self, dataset: Dataset) -> StoredDataset:
        return StoredDataset(
            self.tables.place(dataset.table),
            dataset.task,
            self.columns.place(dataset.answer_column),
            tuple(column.name for column in dataset.columns),
            dataset.rows,
            dataset.positive,
            self.notes(dataset.notes),
            dataset.event,
            dataset.events,
            dataset.sample,
            dataset.structure,
            dataset.counts,
            tuple(column.name for column in dataset.columns if column.kind == "text"),
        )

    def run(self, number: int, run: Run) -> StoredRun:
        tests = run.held_out, run.validated, run.trained
        held_out, validated, trained = (each and replace(each, cut=None) for each in tests)
        return StoredRun(
            number,
            self.datasets.place(run.dataset),
            run.model,
            self.validation(run.validation),
            held_out,
            run.baseline,
            validated,
            trained,
            run.baseline_scores,
            run.baseline_summary,
            run.validation_scores,
            run.spreads,
            self.notes(run.notes),
            run.seconds,
            run.search,
            run.selection,
            run.costs,
        )

    def notes(self, notes: Iterable[Note]) -> tuple[StoredNote, ...]:
        return tuple(
            StoredNote(
                note.text, note.columns, note.warning, tuple(map(self.fix, filter(_lasts, note.fixes))), note.code
            )
            for note in notes
        )

    def fix(self, fix: QuickFix) -> StoredFix:
        changes = self.arguments(fix.changes if isinstance(fix, Retrain) else {})
        step = self.steps.place(fix.step) if isinstance(fix, ApplyStep) else None
        source, review = (fix.source, fix.review) if isinstance(fix, ReadAgain) else (None, False)
        return StoredFix(fix.label, changes, step, source, review)

    def arguments(self, arguments: Mapping[str, Any]) -> StoredArguments:
        values = {name: value for name, value in arguments.items() if name in ARGUMENTS}
        return StoredArguments(values, self.validation(arguments.get("validation")))

    def validation(self, validation: Validation | None) -> StoredValidation | None:
        if validation is None:
            return None
        kind = next(name for name, each in VALIDATION_KINDS.items() if type(validation) is each)
        options = {field.name: getattr(validation, field.name) for field in fields(validation)}
        table = options.pop("table", None)
        return StoredValidation(kind, options, None if table is None else self.tables.place(table))
