"""Edits that learned from the table, learned again from a fold's training rows alone."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from engine.algorithms.catalogue import ALGORITHMS
from engine.algorithms.fitting import fit_or_guess, prepare
from engine.algorithms.trees.fill_gaps import GuessGaps, fillable
from engine.core.errors import InputError
from engine.core.splitting import RowStructure
from engine.core.work import Work
from engine.edits.combining import stacked
from engine.edits.picked import EditCell
from engine.edits.recoding import BinNumbers, FillGaps
from engine.edits.step import ColumnStep
from engine.edits.values import overwritten
from engine.predictors.model import predict_outputs
from engine.predictors.prediction_step import AddPredictions
from engine.preprocessing.inputs import Input, as_labels, raw_matrix
from engine.preprocessing.labels import label_places
from engine.tables.cache import remembered_for
from engine.tables.column import Column
from engine.tables.kinds import convert
from engine.tables.table import Table, Trace


def filled_in(table: Table, name: str) -> np.ndarray:
    """Marks the rows whose value is no observation, but was guessed or made from a guess."""
    made = _replayed(table, {name}, np.empty(0, np.int64), (), False, Work())
    return made[name][0].gaps & made[name][1] if name in made else np.zeros(len(table), bool)


def relearned(
    table: Table, inputs: Sequence[Input], teachers: np.ndarray, outcomes: Collection[str], final: bool, work: Work
) -> dict[int, np.ndarray]:
    """By their places, the raw values that inputs have in every row of the table if only `teachers` teach the edits.

    A `final` model keeps what the steps learned, as it repeats them on new files, except for guesses from the outcomes.
    """
    made, found = _replayed(table, {each.name for each in inputs}, teachers, outcomes, final, work), {}
    for place, each in enumerate(inputs):
        if each.name in made:
            column, covered = made[each.name]
            found[place] = np.where(covered, _as_raw(column, each), _as_raw(table[each.name], each))
    return found


def _as_raw(column: Column, wanted: Input) -> np.ndarray:
    if column.continuous != wanted.continuous:  # its kind was changed afterwards
        column = convert(column, wanted.kind)[0]
    if wanted.kind == "text":
        return wanted.keys_of(column)
    return (
        column.data if wanted.continuous else np.append(label_places(wanted.levels, column.levels), np.nan)[column.data]
    )


def _replayed(
    table: Table, wanted: set[str], teachers: np.ndarray, outcomes: Collection[str], final: bool, work: Work
) -> dict[str, tuple[Column, np.ndarray]]:
    """The columns that depend on something learned, each with a mask of the rows that were there at the time."""
    needed, traces = set(wanted), []
    for trace in reversed(table.traces):
        if needed.intersection(trace.writes):
            traces.append(trace)
            needed |= {each.name for each in trace.columns}
    made: dict[str, tuple[Column, np.ndarray]] = {}
    for trace in reversed(traces):
        earlier = [made[each.name][1] for each in trace.columns if each.name in made]
        if not (earlier or trace.step.learns):
            made = {name: each for name, each in made.items() if name not in trace.writes}
            continue
        covered = np.logical_and.reduce([trace.rows >= 0, *earlier])
        columns = [made[each.name][0] if each.name in made else each.take(trace.rows) for each in trace.columns]
        own = np.unique(teachers[covered[teachers]])
        match trace.step:
            case GuessGaps() as step:
                guess = partial(_guess, step, columns, own, outcomes, work)
                new = remembered_for(table, (id(step), own.tobytes(), *outcomes), guess)
            case AddPredictions() as step:
                new = [] if final or not len(own) else [_cluster(step, columns, trace.writes[0], own, work)]
            case EditCell() as step:
                new = [overwritten(columns[0], trace.rows == step.row, step.text)]
            case ColumnStep() as step if step.looks_back:
                new = [_among_all_rows(step, trace, columns, covered, work)]
            case ColumnStep() as step:
                new = [step.make(columns, len(table), work) if final else _remade(step, columns, own, work)]
        made |= {each.name: (each, covered) for each in new}
    return made


def _among_all_rows(step: ColumnStep, trace: Trace, columns: list[Column], covered: np.ndarray, work: Work) -> Column:
    """The earlier rows that a step looked back at may have been removed since. Those keep the values that they had."""
    rows = np.arange(len(trace.columns[0]))
    rows[trace.rows[covered]] = len(rows) + np.flatnonzero(covered)
    whole = [stacked(old, new).take(rows) for old, new in zip(trace.columns, columns, strict=True)]
    return step.make(whole, len(rows), work).take(trace.rows)


def _remade(step: ColumnStep, columns: list[Column], teachers: np.ndarray, work: Work) -> Column:
    rows, seen = len(columns[0]), Table((columns[0].take(teachers),))
    if isinstance(step, FillGaps) and step.learns:
        with suppress(InputError):  # with nothing to learn from, the gaps stay
            return replace(step, value="").settled(seen).make(columns, rows, work)
        return columns[0]
    if isinstance(step, BinNumbers) and step.learns:
        with suppress(InputError):
            # The bins keep their names, which later steps and the model know them by.
            cuts = replace(step, cuts=()).settled(seen).cuts[: len(step.cuts)]
            return step.cut_at(columns[0], cuts)
    return step.make(columns, rows, work)


def _guess(
    step: GuessGaps, columns: list[Column], teachers: np.ndarray, outcomes: Collection[str], work: Work
) -> list[Column]:
    """Other rows keep their gaps, as those of a new file do."""
    gappy = {each.name: each for each in columns if each.name in step.columns}
    seen = Table(tuple(each.take(teachers) for each in columns if each.name not in outcomes))
    with suppress(InputError):
        names = tuple(name for name in (fillable(seen) if len(teachers) else ()) if name in gappy)
        filled = GuessGaps(names, (), step.seed).apply(seen, work.quiet())[0]
        for name in names:
            old, new = gappy[name], filled[name]
            data = old.data.copy()
            data[teachers] = new.data if old.continuous else label_places(old.levels, new.levels)[new.data]
            gappy[name] = replace(old, data=data, cells=None)
    return list(gappy.values())


def _cluster(step: AddPredictions, columns: list[Column], name: str, teachers: np.ndarray, work: Work) -> Column:
    model, algorithm = step.model, ALGORITHMS[step.model.algorithm]
    columns = list(map(as_labels, columns))
    raw, inputs = raw_matrix(columns, len(columns[0])), tuple(map(Input.of, columns))
    given = raw[teachers], np.zeros(len(teachers)), 0, inputs, RowStructure()
    preprocessor, data = prepare(*given, algorithm, model.settings, model.seed, work.quiet())
    predictor = fit_or_guess(algorithm, data, model.settings, work.quiet()).predictor
    return model.decided(
        predict_outputs(preprocessor, predictor, raw, work.quiet())[:, : len(model.classes)], ()
    ).as_column(name)
