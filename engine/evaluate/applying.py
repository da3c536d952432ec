"""What predicting a file and predicting one case have in common."""

from collections.abc import Mapping

import numpy as np

from engine.edits.derivation import raw_names
from engine.errors import InputError
from engine.evaluate.known_answers import answer_names
from engine.models.model import Model
from engine.notes import Note
from engine.prepare.inputs import with_stand_ins
from engine.tables.table import Table


def with_chosen_columns(
    model: Model, table: Table, columns: Mapping[str, str | None] | None
) -> tuple[Table, list[Note]]:
    names = [*(each.name for each in model.inputs), *answer_names(model)]
    return with_stand_ins(table, columns or {}, dict.fromkeys([*names, *raw_names(model.derivations, names)]))


def as_the_model_names(
    model: Model, table: Table, columns: Mapping[str, str | None] | None
) -> tuple[Table, list[Note]]:
    table, notes = with_chosen_columns(model, table, columns)
    table, derived_notes = model.derived(table)
    return table, notes + derived_notes


def interval_of(
    model: Model, values: np.ndarray, percent: int
) -> tuple[tuple[np.ndarray, np.ndarray] | None, list[Note]]:
    """The intervals around predicted numbers, or a note on why there are none."""
    if model.task != "regression":
        return None, []
    if model.intervals is None:
        return None, [Note("This model kept no errors from a test, so it gives no intervals; train it with a test.")]
    try:
        return model.intervals.around(values, percent), []
    except InputError as refusal:
        return None, [Note(str(refusal))]
