"""How the prediction moves with one input, while the others stay as they are (partial dependence)."""

from dataclasses import dataclass

import numpy as np

from engine.core import wording
from engine.core.errors import InputError
from engine.core.sampling import sample_rows
from engine.core.work import Work, blocks
from engine.explain.inspection.asking import CELLS_AT_ONCE, SECONDS, affordable_rows, power_of_two, summaries_of
from engine.explain.inspection.words import telling_texts
from engine.predictors.model import Model
from engine.tables.table import Table

STEPS = 40
MOST_LABELS = 20
MOST_ROWS, FEWEST_ROWS = 512, 8


@dataclass(frozen=True, eq=False)
class Dependence:
    """`outputs[place, row, output]` is the prediction for a row when the input is at that one of `places`.

    Places are numbers, Unix seconds or, for a category, indices into its labels; `texts` puts them in words.
    There is an output for each class, or a single one.
    """

    input: str
    places: np.ndarray
    texts: tuple[str, ...]
    outputs: np.ndarray

    @property
    def mean(self) -> np.ndarray:
        return self.outputs.mean(axis=1)


def dependence(
    model: Model, input: str, table: Table | None = None, *, seconds: float | None = SECONDS, work: Work | None = None
) -> Dependence:
    """Over a sample of the table's rows or, with no table, over rows made up from what the model remembers."""
    work, place = work or Work(), input_place(model, input)
    places, summaries = places_of(model, place), summaries_of(model)
    affordable = affordable_rows(model, seconds)
    count = power_of_two(affordable / len(places), FEWEST_ROWS, MOST_ROWS)
    if table is None:
        return sweep(model, place, places, summaries.background(model.inputs, count), work)
    if not isinstance(table, Table) or len(table) == 0:
        raise InputError("Dependence needs a Table with rows in it; make one with read_table, or give none.")
    some = sample_rows(len(table), count, 0)
    return sweep(model, place, places, model.read_inputs(table.take(some))[0], work)


def input_place(model: Model, name: str) -> int:
    names = [each.name for each in model.inputs]
    if name not in names:
        raise InputError(f"The model has no input {wording.quoted(name)}; choose one of {wording.names(names)}.")
    return names.index(name)


def places_of(model: Model, place: int) -> np.ndarray:
    """The commonest labels, the strongest words, an input's few values, or steps through most of its range."""
    summaries, each = summaries_of(model), model.inputs[place]
    if summaries.gap_shares[place] == 1:
        raise InputError(f"{wording.quoted(each.name)} was empty in training; choose another input.")
    if each.kind == "text":
        return telling_texts(model, place)
    if not each.continuous:
        commonest = np.argsort(-summaries.shares_of(model.inputs)[place], kind="stable")
        return np.sort(commonest[:MOST_LABELS]).astype(float)
    seen = np.unique(summaries.quantiles[place])
    if len(seen) <= STEPS // 4:
        return np.unique([*seen, summaries.lows[place], summaries.highs[place]])
    steps = np.linspace(seen[0], seen[-1], STEPS)
    return np.unique(steps.round()) if (seen == seen.round()).all() else steps


def sweep(model: Model, place: int, places: np.ndarray, raw: np.ndarray, work: Work) -> Dependence:
    outputs = []
    for block in blocks(len(places), min(CELLS_AT_ONCE // raw.size, 4_096 // len(raw))):
        work.report(block.start / len(places))
        rows = np.asfortranarray(np.tile(raw, (len(places[block]), 1)))
        rows[:, place] = np.repeat(places[block], len(raw))
        outputs.append(model.outputs(rows, work.quiet()))
    each = model.inputs[place]
    return Dependence(
        each.name, places, tuple(map(each.show, places)), np.concatenate(outputs).reshape(len(places), len(raw), -1)
    )
