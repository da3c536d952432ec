"""The Shapley values of one prediction: each input's fair share of its distance from the average prediction."""

import math
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from engine.core import wording
from engine.core.errors import InputError
from engine.core.work import Work, blocks
from engine.explain.inspection.asking import CELLS_AT_ONCE, SECONDS, affordable_rows, class_place, differs, power_of_two
from engine.explain.inspection.background import Predict, background_of, population_of
from engine.predictors.model import Model
from engine.preprocessing.matching import UNSEEN
from engine.tables.table import Table

FEWEST_BACKGROUND, USUAL_BACKGROUND, MOST_BACKGROUND = 2, 64, 512
FEWEST_AVERAGED = 256
MOST_EXACT = 10
MOST_ROUNDS = 16
ENOUGH_PREDICTIONS = 2**17


@dataclass(frozen=True, eq=False)
class ShapleyValues:
    """`base` plus the `effects` of the `inputs` is `prediction`: a number, a risk, or the chance of the class `label`.

    `base` is the mean prediction for the real rows that `average_of` names or, where that is empty, for made-up ones.
    `background` rows stood for them. `values` are the row's own, in words.
    `errors` are the standard errors of sampled effects, and None where they are exact.
    """

    inputs: tuple[str, ...]
    values: tuple[str, ...]
    effects: np.ndarray
    errors: np.ndarray | None
    base: float
    prediction: float
    label: str
    background: int
    average_of: str


def prediction_reasons(
    model: Model,
    table: Table,
    row: int = 0,
    label: str | None = None,
    *,
    among: Table | None = None,
    seconds: float | None = SECONDS,
    work: Work | None = None,
) -> ShapleyValues:
    """Shapley values for a row, counted from 0. `label` is by default the positive class, or else the one predicted.

    They lead from the mean prediction for the rows of `among`, which is by default the row's own table. If that
    has only a few, they lead from the mean for the training rows.
    A slow model is asked less, to keep to about `seconds`. None sets no limit.
    """
    work, own = work or Work(), one_row(table, row)
    raw = model.read_inputs(own)[0]
    outputs = model.outputs(raw, work.quiet())[0]
    label = label if label is not None else model.positive if model.classes and model.positive else None
    place = int(outputs.argmax()) if label is None else class_place(model, label)

    def predict(rows: np.ndarray) -> np.ndarray:
        return model.outputs(np.asfortranarray(rows), work.quiet())[:, place]

    width, affordable = len(model.inputs), affordable_rows(model, seconds)
    population = population_of(model, among or table, predict, place, max(affordable / 2, FEWEST_AVERAGED))
    if width <= MOST_EXACT and 2**width * USUAL_BACKGROUND <= max(affordable, 8 * USUAL_BACKGROUND):
        count = power_of_two(min(affordable, ENOUGH_PREDICTIONS) / 2**width, USUAL_BACKGROUND, MOST_BACKGROUND)
        background, weights = background_of(model, population, count)
        effects, errors = exact_effects(predict, raw[0], background, work, weights), None
    else:
        steps = 2 * (1 + differs(raw[0], population.rows).sum(axis=1).mean())
        count = power_of_two(affordable / steps, FEWEST_BACKGROUND, USUAL_BACKGROUND)
        # Counted by the inputs and not the steps, so that it is the same for every row of one model.
        rounds = power_of_two(min(affordable, ENOUGH_PREDICTIONS) / (2 * width * count), 1, MOST_ROUNDS)
        background, weights = background_of(model, population, count)
        effects, errors = sampled_effects(predict, raw[0], background, rounds, work, weights)
    values = tuple(
        "an unseen label" if value == UNSEEN and not each.continuous else each.show(value)
        for each, value in zip(model.inputs, raw[0], strict=True)
    )
    names, base = tuple(each.name for each in model.inputs), population.average
    label = model.classes[place] if model.classes else ""
    return ShapleyValues(
        names, values, effects, errors, base, float(outputs[place]), label, len(background), population.whose
    )


def one_row(table: Table, row: int) -> Table:
    if not isinstance(table, Table):
        raise InputError("This needs a Table; make one with read_table, Table.from_frame or one_case.")
    if not (isinstance(row, Integral) and 0 <= row < len(table)):
        raise InputError(f"{table.name} has no such row; choose one of its {wording.count(len(table), 'row')}.")
    return table.take(np.array([row]))


def exact_effects(
    predict: Predict, row: np.ndarray, background: np.ndarray, work: Work, weights: np.ndarray | None = None
) -> np.ndarray:
    """From the mean prediction with each set of inputs held at the row's values, and the rest at the background's."""
    width = len(row)
    sets = np.arange(2**width)
    held = (sets[:, None] >> np.arange(width) & 1).astype(bool)
    worth = np.empty(len(sets))
    for block in blocks(len(sets), 8_192 // len(background)):
        work.report(block.start / len(sets))
        rows = np.where(held[block, None], row, background).reshape(-1, width)
        worth[block] = np.average(predict(rows).reshape(-1, len(background)), 1, weights)
    shares = np.array([1 / (width * math.comb(width - 1, size)) for size in range(width)])
    effects = np.empty(width)
    for place in range(width):
        without = sets[~held[:, place]]
        effects[place] = shares[held[without].sum(axis=1)] @ (worth[without + 2**place] - worth[without])
    return effects


def sampled_effects(
    predict: Predict,
    row: np.ndarray,
    background: np.ndarray,
    rounds: int,
    work: Work,
    weights: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Effects and their standard errors, from walks that turn a background row into this one, an input at a time.

    A walk's steps add up to the whole difference, so the effects do too. Each random order is also walked backwards,
    which is exact for whatever depends on no more than two inputs at once.
    """
    count, width, random = len(background), len(row), np.random.default_rng(0)
    starts = np.tile(np.repeat(np.arange(count), 2), rounds)
    orders = random.permuted(np.tile(np.arange(width), (len(starts) // 2, 1)), axis=1)
    orders = np.stack([orders, orders[:, ::-1]], axis=1).reshape(-1, width)
    turns = np.argsort(orders, axis=1)
    # An input that already has the row's value needs no step.
    walks, moments = np.nonzero(np.take_along_axis(differs(row, background)[starts], orders, axis=1))
    after = np.empty(len(walks))
    for block in blocks(len(walks), min(CELLS_AT_ONCE // width, 8_192)):
        work.report(block.start / len(walks))
        after[block] = predict(
            np.where(turns[walks[block]] <= moments[block, None], row, background[starts[walks[block]]])
        )
    first = np.diff(walks, prepend=-1) > 0
    before = np.where(first, predict(background)[starts[walks]], np.roll(after, 1))
    steps = np.zeros((len(starts), width))
    steps[walks, orders[walks, moments]] = after - before
    pairs = steps.reshape(rounds, count, 2, width).mean(axis=2)
    size = np.abs(pairs).max() or 1.0  # so that squares cannot overflow
    # With one round, the orders' share of the spread cannot be told from the background's, and the errors are ample.
    spread = (pairs / size).var(axis=0, ddof=1).mean(axis=0) if rounds > 1 else (pairs[0] / size).var(axis=0, ddof=1)
    return np.average(pairs.mean(axis=0), 0, weights), size * np.sqrt(spread / (rounds * count))
