"""The rows that stand for the average one, against which a prediction is explained."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.core import wording
from engine.core.errors import InputError
from engine.core.sampling import sample_rows
from engine.explain.inspection.asking import summaries_of
from engine.predictors.model import Model
from engine.tables.table import Table

FEWEST_REAL_ROWS, MOST_REAL_ROWS = 20, 20_000
MOST_CELLS = 2_000_000
MADE_UP_ROWS = 512
# Among a model's details: the mean of each output over its training rows, which gives none of them away.
AVERAGES = "mean_outputs"
# How loosely the inputs' means are matched. Exactly would take wild weights where a label is rare.
SLACK = 0.002

Predict = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Population:
    """Raw rows, their `predictions`, and the `average` that is to be explained from.

    `whose` names the real rows that the average is of. It is empty if the rows are made up and no average is known.
    """

    rows: np.ndarray
    predictions: np.ndarray
    average: float
    whose: str


def real_rows(model: Model, table: Table | None, most: int) -> tuple[np.ndarray, str] | None:
    """A raw matrix of up to `most` of the table's rows, and what to call them. None if they are too few to average."""
    if table is None or len(table) < min(FEWEST_REAL_ROWS, model.training_rows):
        return None
    try:
        rows = model.read_inputs(table.take(sample_rows(len(table), most, 0)))[0]
    except InputError:  # no reason to leave the case unexplained
        return None
    some = "" if len(rows) == len(table) else f"{len(rows):,} of "
    return rows, f"{some}the {wording.count(len(table), 'row')} of {table.name}"


def average_is_known(model: Model) -> bool:
    return AVERAGES in model.details


def population_of(model: Model, table: Table | None, predict: Predict, output: int, most: float) -> Population:
    """Up to `most` of the table's rows. Failing those, made-up ones and the average from training."""
    count = int(max(min(most, MOST_REAL_ROWS, MOST_CELLS / len(model.inputs)), FEWEST_REAL_ROWS))
    if real := real_rows(model, table, count):
        predictions = predict(real[0])
        return Population(real[0], predictions, float(predictions.mean()), real[1])
    rows = summaries_of(model).background(model.inputs, min(count, MADE_UP_ROWS))
    predictions, known = predict(rows), model.details.get(AVERAGES, np.zeros(0)).ravel()
    if output < len(known) and predictions.min() <= known[output] <= predictions.max():
        return Population(rows, predictions, float(known[output]), "the rows that the model learned from")
    return Population(rows, predictions, float(predictions.mean()), "")


def background_of(model: Model, population: Population, count: int) -> tuple[np.ndarray, np.ndarray]:
    """So many of the rows, spread evenly over their predictions, and weights by which they stand for them all.

    The weights are calibrated as a survey's are: they give the average exactly, and each input's mean nearly.
    """
    predictions, average = population.predictions, population.average
    order, count = np.argsort(predictions, kind="stable"), min(count, len(predictions))
    some = order[((np.arange(count) + 0.5) / count * len(order)).astype(int)]
    if not predictions[some[0]] < average < predictions[some[-1]]:
        some[[0, -1]] = order[[0, -1]]
    rows, weights = population.rows[some], np.full(count, 1 / count)
    if not np.ptp(predictions[some]):
        return rows, weights
    columns = population.rows[:, [each.continuous for each in model.inputs]]
    columns = np.nan_to_num(columns / np.fmax(np.fmax.reduce(np.abs(columns)), 1e-300))  # so squares cannot overflow
    columns = (columns - columns.mean(axis=0)) / np.fmax(columns.std(axis=0), 1e-12)
    own, gaps = columns[some] - columns[some].mean(axis=0), -columns[some].mean(axis=0)
    slack = count * max(SLACK, (columns.shape[1] / count) ** 6)
    moves = (predictions[some] - predictions[some].mean()) / np.ptp(predictions[some])
    wanted = (average - predictions[some].mean()) / np.ptp(predictions[some])
    # Ridge least squares for the inputs, under the constraint of the average.
    loose, bound = np.linalg.solve(own @ own.T + slack * np.eye(count), np.column_stack([own @ gaps, moves])).T
    return rows, weights + loose + bound * (wanted - moves @ loose) / (moves @ bound)
