"""A table with a model's answers beside its own columns."""

import os
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from engine import wording
from engine.files.saving import write_csv
from engine.models.model import Model, Prediction
from engine.notes import Note
from engine.prepare.inputs import reading_notes
from engine.tables.column import Column
from engine.tables.table import Table, unused_name
from engine.work import Work


@dataclass(frozen=True, eq=False)
class Predicted:
    """`added` are the prediction and the probabilities, under names that `source` does not use.

    `notes` covers both the reading of the source and the prediction.
    """

    source: Table
    added: tuple[Column, ...]
    prediction: Prediction
    notes: tuple[Note, ...]

    def save(self, path: str | os.PathLike[str], work: Work | None = None) -> None:
        """The source's cells go out as they came in, so that codes, dates and long IDs are not rewritten."""
        write_csv(path, [(column.name, column.spelling()) for column in (*self.source.columns, *self.added)], work)


def predict_table(model: Model, table: Table, work: Work | None = None) -> Predicted:
    prediction = model.predict(table, work=work)
    added: list[Column] = []

    def add(name: str, values: np.ndarray, labels: pa.Array | None = None) -> None:
        fresh = unused_name(name, [*table.names, *(each.name for each in added)])
        added.append(Column(fresh, "number" if labels is None else "category", values.copy(), labels))

    if prediction.codes is None:
        add("prediction", prediction.values)
    else:
        add("prediction", prediction.codes, pa.array(prediction.classes))
    if prediction.probabilities is not None:
        for label, chances in zip(prediction.classes, prediction.probabilities.T, strict=True):
            add(f"probability_{label}", chances)
    if model.task == "survival":
        for moment, chances in zip(model.landmarks, model.survival(table, model.landmarks, work=work).T, strict=True):
            add(f"event_free_at_{wording.exact(moment)}", chances)
    notes = reading_notes(model.inputs, model.derived(table, work)[0])
    return Predicted(table, tuple(added), prediction, (*prediction.notes, *notes))
