"""Each row's main reasons, as columns beside its prediction: Shapley values, sampled for many rows at once."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from engine.core.notes import Note
from engine.core.settings import Setting
from engine.core.work import Work, blocks
from engine.explain.inspection.asking import CELLS_AT_ONCE, affordable_rows, measure_of, power_of_two
from engine.explain.inspection.background import Predict, average_is_known, background_of, population_of
from engine.predictors.model import Model, Prediction
from engine.preprocessing.inputs import Input
from engine.preprocessing.matching import UNSEEN
from engine.tables.column import Column
from engine.tables.table import Table
from engine.training.refits import NEW, as_model, fits_without
from engine.training.run import Run

REASONS = Setting(
    "reasons",
    "Reasons",
    "Adds the inputs that moved each row's prediction most, and by how much.",
    "choice",
    0,
    choices=((0, "None"), (1, "The main one"), *((count, f"The main {count}") for count in range(2, 6))),
)
SECONDS = 10
FEWEST_BACKGROUND, MOST_BACKGROUND = 8, 64
ROWS_AVERAGED = 2_000
NEGLIGIBLE = 1e-9


def main_reasons(
    model: Model,
    table: Table,
    raw: np.ndarray,
    prediction: Prediction,
    count: int,
    run: Run | None,
    places: np.ndarray,
    work: Work,
) -> tuple[list[Column], Note]:
    """A `reason_` and an `effect_` column for each rank. A row is explained by the fit that predicted it.

    As for one case, effects are on the positive class or else the predicted one, and lead from the training average.
    """
    among = run.dataset.table if run else None if average_is_known(model) else table
    width, count = len(model.inputs), min(count, len(model.inputs))
    affordable = affordable_rows(model, SECONDS) / (2 * width * max(len(raw), 1))
    starts = power_of_two(affordable, FEWEST_BACKGROUND, MOST_BACKGROUND)
    label = model.positive if model.classes else ""
    outputs = np.full(len(raw), model.classes.index(label) if label else 0)
    outputs = outputs if label or prediction.codes is None else prediction.codes
    fits = [(places == NEW, model)]
    fits += [(rows, as_model(run, fit)) for rows, fit in fits_without(run, places, work.part(0, 0.2))] if run else []
    inputs, effects, done = np.zeros((len(raw), count), np.int64), np.full((len(raw), count), np.nan), 0
    for own, fit in fits:
        for output in np.unique(outputs[own]).tolist():
            predict, rows = partial(_output, fit, output, work.quiet()), np.flatnonzero(own & (outputs == output))
            population = population_of(fit, among, predict, output, ROWS_AVERAGED)
            background, weights = background_of(fit, population, starts)
            for block in blocks(len(rows), max(CELLS_AT_ONCE // width**2 // 8, 1)):
                work.report(0.2 + 0.8 * done / len(raw), "Finding the reasons")
                some = rows[block]
                found = effects_of_rows(predict, raw[some], background, weights)
                inputs[some] = np.argsort(-np.abs(found), axis=1, kind="stable")[:, :count]
                found = np.take_along_axis(found, inputs[some], axis=1)
                least = NEGLIGIBLE * np.maximum(np.abs(found[:, :1]), abs(population.average))
                effects[some], done = np.where(np.abs(found) > least, found, np.nan), done + len(some)
    columns = []
    for rank in range(count):
        chosen = np.where(np.isnan(effects[:, rank]), -1, inputs[:, rank])
        columns.append(_in_words(f"reason_{rank + 1}", model.inputs, raw, chosen, work))
        columns.append(Column(f"effect_{rank + 1}", "number", effects[:, rank].copy()))
    noun = measure_of(model, label).noun + (" of the row's own prediction" if model.classes and not label else "")
    return columns, Note.of("reasons_added", measure=noun)


def _output(model: Model, place: int, work: Work, rows: np.ndarray) -> np.ndarray:
    return model.outputs(np.asfortranarray(rows), work)[:, place]


def effects_of_rows(predict: Predict, rows: np.ndarray, background: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Rows by inputs. Each background row is walked to every row an input at a time, in a random order and its reverse.

    The orders are the same for all rows, so that equal rows get equal reasons.
    """
    (count, width), random = rows.shape, np.random.default_rng(0)
    effects, ends = np.zeros(rows.shape), predict(rows)
    for start, origin, weight in zip(background, predict(background), weights, strict=True):
        turns = random.permutation(width)
        for turn in (turns, width - 1 - turns):
            held = turn <= np.arange(width - 1)[:, None]
            between = predict(np.where(held[:, None], rows, start).reshape(-1, width)) if width > 1 else np.empty(0)
            path = np.vstack([np.full(count, origin), between.reshape(-1, count), ends])
            effects += weight / 2 * np.diff(path, axis=0)[turn].T
    return effects


def _in_words(name: str, inputs: Sequence[Input], raw: np.ndarray, chosen: np.ndarray, work: Work) -> Column:
    codes, texts = np.full(len(raw), -1), list[str]()
    for place, each in enumerate(inputs):
        work.check()
        rows = np.flatnonzero(chosen == place)
        own, values = pd.factorize(raw[rows, place], use_na_sentinel=False)
        codes[rows] = own + len(texts)
        shown = ("an unseen label" if value == UNSEEN and not each.continuous else each.show(value) for value in values)
        texts += [f"{each.name} = {value}" for value in shown]
    return Column.from_labels(name, "category", pa.array(texts, pa.string()).take(pa.array(codes, mask=codes < 0)))
