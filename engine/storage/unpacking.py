"""From the stored records to a project. Every place and size is checked on the way."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from engine.algorithms.blend import BLEND, MAKERS, checked_members
from engine.algorithms.catalogue import ALGORITHMS
from engine.core.errors import InputError
from engine.core.integrity import IntegrityError, require, require_array, require_within
from engine.core.notes import Note, QuickFix, Retrain
from engine.core.settings import Values, resolve
from engine.core.splitting import RowStructure
from engine.core.tasks import Task
from engine.core.views import granted
from engine.core.work import Work
from engine.edits.history import Track
from engine.explore.builder.board import MOST_CHARTS
from engine.predictors.prediction_step import AddPredictions
from engine.storage.integrity import verify_dataset, verify_picture, verify_run
from engine.storage.model_file import verified
from engine.storage.project import Project, is_simple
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
from engine.storage.records import rebuild_plain
from engine.tables.cells.names import grid_names
from engine.tables.integrity import verify_column, verify_together
from engine.tables.source import ReadAgain
from engine.tables.table import ApplyStep, Table, Trace
from engine.training.planning import SAMPLE, SEED
from engine.training.run import Run, Search
from engine.validation.dataset import Dataset, as_input
from engine.validation.metrics import SCORES
from engine.validation.pipeline import Pipeline
from engine.validation.splitters import Validation

Thing = TypeVar("Thing")

CODES_IN_FORMAT_1 = {
    "may give the answer away": "may_leak",
    "are unbalanced": "uneven_classes",
    "not clearly better than": "no_better",
    "an earlier row in every column": "copied_rows",
    ", cells that are not numbers became gaps (": "not_numbers",
    ", cells that are not dates became gaps (": "not_dates",
    ", dates that do not fit the column's order of day and month became gaps (": "other_date_order",
    ", words that may mean 0 were read as gaps (": "maybe_zero",
    ", infinite values became gaps (": "infinite_cells",
    ", both the comma and the dot were read as decimal marks (": "mixed_decimal_marks",
    ", numbers far from all the rest were kept (": "outlying_cells",
    ", labels that seem to be spellings of one another were kept apart (": "alike_labels",
    ", rows that may be totals were kept (": "total_rows_kept",
}


def unpack(stored: StoredProject, work: Work) -> Project:
    try:
        return _Unpacker(stored, work).project()
    except InputError:  # a setting out of range, or a column that is not there
        raise IntegrityError from None


def _at(things: Sequence[Thing], place: int) -> Thing:
    require(0 <= place < len(things))
    return things[place]


def _all_at(things: Sequence[Thing], places: Iterable[int]) -> tuple[Thing, ...]:
    return tuple(_at(things, place) for place in places)


class _Unpacker:
    def __init__(self, stored: StoredProject, work: Work) -> None:
        self.stored, self.work = stored, work
        for column in stored.columns:
            work.check()
            verify_column(column)
        for step in stored.steps:
            if isinstance(step, AddPredictions):
                verified(step.model)
        self.tables: list[Table] = []
        for table in stored.tables:
            self.tables.append(self.table(table))
        self.datasets = list(map(self.dataset, stored.datasets))

    def project(self) -> Project:
        stored = self.stored
        for pin in stored.pins:
            verify_picture(pin.picture)
        project = Project(
            tuple(map(self.track, stored.tracks)),
            {run.number: self.run(run) for run in stored.runs},
            {name: verified(model) for name, model in stored.models.items()},
            stored.pins,
            None if stored.table_to_predict is None else _at(self.tables, stored.table_to_predict),
            _usable_form(self.arguments(stored.form)),
            stored.pages,
        )
        require(len(project.runs) == len(stored.runs))
        _verify_pages(project)
        return project

    def table(self, stored: StoredTable) -> Table:
        columns, steps = _all_at(self.stored.columns, stored.columns), _all_at(self.stored.steps, stored.steps)
        verify_together(columns)
        traces = tuple(self.trace(each, len(columns[0])) for each in stored.traces)
        source = stored.source
        # An earlier version kept a grid's headings whole. Its steps need them so when the file is read again.
        if source and "headings" not in source.options.keep and grid_names([each.name for each in columns]):
            source = source.changed(keep=(*source.options.keep, "headings"))
        return Table(columns, self.notes(stored.notes), stored.name, source, steps=steps, traces=traces)

    def trace(self, stored: StoredTrace, rows: int) -> Trace:
        columns = _all_at(self.stored.columns, stored.columns)
        verify_together(columns)
        require_array(stored.rows, np.int64, rows)
        require_within(stored.rows, -1, len(columns[0]))
        return Trace(_at(self.stored.steps, stored.step), columns, stored.writes, stored.rows)

    def track(self, stored: StoredTrack) -> Track:
        versions = tuple(None if place is None else _at(self.tables, place) for place in stored.versions)
        require(len(stored.steps) == len(stored.notes) == len(versions) - 1)
        require(versions[0] is not None and _at(versions, stored.position) is not None)
        return Track(versions, _all_at(self.stored.steps, stored.steps), self.notes(stored.notes), stored.position)

    def dataset(self, stored: StoredDataset) -> Dataset:
        self.work.check()
        table, rows = _at(self.tables, stored.table), stored.rows
        require_array(rows, np.int64, None)
        require_within(rows, 0, len(table))
        require(len(rows) and (np.diff(rows) >= (not stored.counts)).all())
        dataset = Dataset(
            table,
            stored.task,
            _at(self.stored.columns, stored.answers),
            tuple(as_input(table[name], rows, name in stored.texts) for name in stored.inputs),
            rows,
            stored.positive,
            self.notes(stored.notes),
            stored.event,
            stored.events,
            stored.sample,
            stored.structure or RowStructure(),
            stored.counts,
        )
        verify_dataset(dataset)
        return dataset

    def run(self, stored: StoredRun) -> Run:
        self.work.check()
        model = verified(stored.model)
        model = replace(model, settings=_settings(model.algorithm, model.settings, model.task))
        tests = stored.held_out, stored.validated, stored.trained
        held_out, validated, trained = (each and replace(each, cut=model.cut) for each in tests)
        run = Run(
            model,
            Pipeline(_at(self.datasets, stored.dataset), MAKERS[model.algorithm], model.settings, model.seed),
            self.validation(stored.validation),
            held_out,
            stored.baseline_scores,
            stored.baseline_summary,
            stored.validation_scores,
            stored.spreads,
            self.notes(stored.notes),
            stored.seconds,
            stored.baseline,
            validated,
            trained,
            stored.search and _search(stored.search, model.task),
            stored.selection,
            stored.costs,
        )
        verify_run(run)
        return run

    def notes(self, stored: Iterable[StoredNote]) -> tuple[Note, ...]:
        return tuple(
            Note(each.text, each.columns, each.warning, tuple(map(self.fix, each.fixes)), _code(each))
            for each in stored
        )

    def fix(self, stored: StoredFix) -> QuickFix:
        if stored.source is not None:
            return ReadAgain(stored.label, stored.source, stored.review)
        if stored.step is not None:
            return ApplyStep(stored.label, _at(self.stored.steps, stored.step))
        return Retrain(stored.label, self.arguments(stored.changes))

    def arguments(self, stored: StoredArguments) -> dict[str, Any]:
        arguments = {name: rebuild_plain(ARGUMENTS[name], value) for name, value in stored.values.items()}
        require(arguments.get("algorithm", BLEND.key) in MAKERS)
        return arguments | ({"validation": self.validation(stored.validation)} if stored.validation else {})

    def validation(self, stored: StoredValidation | None) -> Validation | None:
        if stored is None:
            return None
        table: dict[str, Any] = {} if stored.table is None else {"table": _at(self.tables, stored.table)}
        require(all(isinstance(value, str | int | float | tuple | None) for value in stored.options.values()))
        return VALIDATION_KINDS[stored.kind](**stored.options, **table)


def _code(note: StoredNote) -> str:
    """Format 1 has only the sentences."""
    if note.code is not None:
        return note.code
    return next((code for words, code in CODES_IN_FORMAT_1.items() if words in note.text), "")


def _settings(method: str, stored: Values, task: Task) -> Values:
    """A setting that the method has gained since takes its default, and one that it has lost is passed over."""
    if method == BLEND.key:
        return checked_members(stored, task)
    declared = ALGORITHMS[method].settings_for(task)
    return resolve(declared, {each.name: stored[each.name] for each in declared if each.name in stored}, method)


def _search(search: Search, task: Task) -> Search:
    attempts = [replace(each, settings=_settings(each.algorithm, each.settings, task)) for each in search.attempts]
    require(search.goal in SCORES)
    varied = tuple(name for name in search.varied if all(name in each.settings for each in attempts))
    return replace(search, attempts=tuple(attempts), varied=varied)


def _usable_form(form: Mapping[str, Any]) -> dict[str, Any]:
    """What was left half typed, out of range, gives way to the default."""
    if form.get("algorithm") not in ALGORITHMS:
        return {}
    algorithm, task = ALGORITHMS[form["algorithm"]], form.get("task")
    require(task is None or task in algorithm.tasks)
    settings = granted(algorithm.settings_for(task) if task else algorithm.settings, form.get("settings", {}))
    return {**form, "settings": settings, **granted((SAMPLE, SEED), form)}


def _verify_pages(project: Project) -> None:
    pages = project.pages
    table = _at(project.tables, pages.table)
    require(all(name in table for name in pages.columns))
    if pages.selection is not None:
        require_array(pages.selection, np.bool_, len(table))
    require(pages.run is None or 0 <= pages.run < len(project.runs))
    require(pages.predict.model is None or 0 <= pages.predict.model < len(project.runs) + len(project.models))
    require(len(pages.boards) <= len(project.tracks))
    for board in pages.boards:
        require(
            len(board.charts) <= MOST_CHARTS and all(is_simple(tuple(each.options.values())) for each in board.charts)
        )
    for choices in pages.pictures.values():
        require(all(is_simple(tuple(options.values())) for options in choices.options.values()))
