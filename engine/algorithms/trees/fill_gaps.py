"""Filling gaps by iterated forests: each column is predicted from the others, round after round, until they settle."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.algorithms.algorithm import TrainingData
from engine.algorithms.trees.forest import grow_forest
from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.work import Work
from engine.edits.step import DoesNotApply, perform
from engine.predictors.model import predict_outputs
from engine.preprocessing.inputs import Input, raw_matrix, take_rows
from engine.preprocessing.preprocessor import fit_preprocessor
from engine.preprocessing.screening import unsuitable, usable_inputs
from engine.preprocessing.targets import MOST_CLASSES, few_and_recurring
from engine.tables.column import DAY, Column
from engine.tables.table import Step, Table

TREES = 50
MOST_ROUNDS = 5
MOST_TEACHING_ROWS = 10_000
MOST_DECIMALS = 6


def why_unfillable(column: Column) -> str:
    """Why guessing this column's gaps would mislead, to follow its name; empty if it would not."""
    reason = unsuitable(column)
    if reason in ("empty", "an ID"):
        return "is empty" if reason == "empty" else "looks like an ID"
    if reason == "text" or column.level_count > MOST_CLASSES:
        return "has too many different labels"
    known = column.data[~column.gaps]
    if known.min() == known.max():
        return "has only one value"  # as a tick box has, whose gaps mean no
    return "is mostly gaps" if column.gap_count > len(known) else ""


@dataclass(frozen=True)
class GuessGaps(Step):
    """Fills `columns` from each other and from every other usable column but those `without`."""

    columns: tuple[str, ...]
    without: tuple[str, ...] = ()
    seed: int = 0

    @property
    def title(self) -> str:
        return f"Fill the gaps in {wording.names(self.columns, 3)}"

    @property
    def learns(self) -> bool:
        return True

    def sources(self, table: Table) -> list[Column]:
        helpers = usable_inputs(table, (*self.columns, *self.without))[0]
        return [table[name] for name in (*dict.fromkeys(self.columns), *helpers)]

    def apply(self, table: Table, work: Work) -> tuple[Table, Note]:
        without = [table[name].name for name in self.without]
        # Those with the fewest gaps go first, as their guesses help the rest.
        gappy = sorted((table[name] for name in dict.fromkeys(self.columns)), key=lambda column: column.gap_count)
        gappy = [column for column in gappy if column.gap_count and column.name not in without]
        if not gappy:
            raise DoesNotApply("There are no gaps that can be filled; the Gaps picture on the Explore page shows why.")
        for column in gappy:
            if reason := why_unfillable(column):
                name = wording.quoted(column.name)
                raise InputError(f"{name} {reason}, so its gaps cannot be guessed; leave it as it is.")
        names = [column.name for column in gappy]
        others = [table[name] for name in usable_inputs(table, (*names, *without))[0]]
        if len(gappy) + len(others) < 2:
            raise InputError(f"No other column can help to fill {wording.names(names)}; leave its gaps as they are.")
        guesses = _iterate(gappy, others, self.seed, work)
        gaps = {column.name: column.gap_count for column in gappy}
        code = "gaps_imputed_without" if without else "gaps_imputed"
        note = Note.of(code, names, gaps=gaps, total=sum(gaps.values()), without=without)
        changed = {column.name: _filled(column, values) for column, values in zip(gappy, guesses, strict=True)}
        # The notes on how these columns were read still hold.
        return replace(table, columns=tuple(changed.get(each.name, each) for each in table.columns)), note


def fillable(table: Table, without: Sequence[str] = ()) -> tuple[str, ...]:
    gappy = (column for column in table.columns if column.gap_count and column.name not in without)
    return tuple(column.name for column in gappy if not why_unfillable(column))


def fill_gaps(table: Table, without: Sequence[str] = (), seed: int = 0, *, work: Work | None = None) -> Table:
    """The table with every gap filled that can be, and a note. The columns `without` neither help nor change."""
    if not isinstance(table, Table):
        raise InputError("Filling gaps needs a Table; make one with read_table or Table.from_frame.")
    without = (without,) if isinstance(without, str) else tuple(without)
    if not any(column.gap_count for column in table.columns):
        return table
    filled, note = perform(GuessGaps(fillable(table, without), without, seed), table, work)
    return replace(filled, notes=(*filled.notes, note))


def _iterate(gappy: list[Column], others: list[Column], seed: int, work: Work) -> list[np.ndarray]:
    """The guesses for each gappy column, from the last round in which they still moved clearly less than before."""
    columns, holes = [*gappy, *others], [np.flatnonzero(column.gaps) for column in gappy]
    raw, inputs = raw_matrix(columns, len(gappy[0])), tuple(map(Input.of, columns))
    for place, column in enumerate(gappy):
        known = column.data[~column.gaps]
        raw[holes[place], place] = np.median(known) if column.continuous else np.bincount(known).argmax()
    rounds, last_change = MOST_ROUNDS if len(gappy) > 1 else 1, np.inf
    for done in range(rounds):
        before, change = [raw[rows, place] for place, rows in enumerate(holes)], 0.0
        for place, (column, rows) in enumerate(zip(gappy, holes, strict=True)):
            start, end = ((done + each / len(gappy)) / rounds for each in (place, place + 1))
            part = work.part(start, end, f"Filling {wording.quoted(column.name)}")
            raw[rows, place] = guesses = _guess(column, place, raw, inputs, seed, part)
            if column.continuous:
                low, high = np.nanmin(column.data), np.nanmax(column.data)
                change += np.mean(np.abs(guesses - before[place])) / (high - low)
            else:
                change += np.mean(guesses != before[place])
        if change >= 0.9 * last_change:
            return before
        last_change = change
    return [raw[rows, place] for place, rows in enumerate(holes)]


def _guess(column: Column, place: int, raw: np.ndarray, inputs: tuple[Input, ...], seed: int, work: Work) -> np.ndarray:
    """What a forest makes of the column's gaps, having learned from its known rows and the rest of `raw`."""
    known = np.random.default_rng(seed).permutation(np.flatnonzero(~column.gaps))[:MOST_TEACHING_ROWS]
    teaching, asked = (np.delete(take_rows(raw, rows), place, axis=1) for rows in (known, np.flatnonzero(column.gaps)))
    preprocessor, matrix = fit_preprocessor(teaching, inputs[:place] + inputs[place + 1 :], "native", {}, work)
    values, answers = np.unique(column.data[known], return_inverse=True)
    # A few numbers are most likely codes or grades, between which there is nothing.
    coded = len(values) <= 2 or few_and_recurring(len(values), len(known))
    classes = len(values) if not column.continuous or coded else 0
    unit = np.abs(values).max()  # so that no square overflows
    answers = answers.astype(np.int32) if classes else column.data[known] / unit
    data = TrainingData(matrix, answers, classes, np.ones(len(known)), preprocessor.slot_counts, (), seed)
    forest, _ = grow_forest(data, TREES, work.part(0, 0.8))
    outputs = predict_outputs(preprocessor, forest, asked, work.part(0.8, 1))
    return values[outputs.argmax(axis=1)] if classes else np.clip(outputs[:, 0] * unit, values[0], values[-1])


def _filled(column: Column, guesses: np.ndarray) -> Column:
    data = column.data.copy()
    data[column.gaps] = _rounded_like(guesses, column) if column.continuous else guesses
    filled = replace(column, data=data, cells=None)
    if column.continuous or column.cells is None:
        return filled
    written = column.spelling()
    spelt = pc.if_else(pa.array(column.gaps), filled.texts().cast(written.type), written)
    return replace(filled, cells=spelt)


def _rounded_like(guesses: np.ndarray, column: Column) -> np.ndarray:
    """No finer than the column's own values: whole days, whole numbers, or so many decimals."""
    known = column.data[~column.gaps]
    if column.kind == "date":
        step = next((step for step in (DAY, 60) if not (known % step).any()), 1)
        return np.round(guesses / step) * step
    for decimals in range(MOST_DECIMALS + 1 if np.abs(known).max() < 2**53 else 0):
        if (np.round(known, decimals) == known).all():
            return np.round(guesses, decimals) + 0.0
    return guesses
