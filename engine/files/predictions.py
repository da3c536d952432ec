"""A table with a model's answers beside its own columns."""

import os
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from engine.files.saving import write_csv
from engine.models.model import Model, Prediction
from engine.notes import Note
from engine.prepare.inputs import reading_notes
from engine.tables.column import Column
from engine.tables.table import Table, loose_name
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
    taken = set(map(loose_name, table.names))

    def fresh(name: str) -> str:
        candidates = (name if copy == 1 else f"{name}_{copy}" for copy in range(1, len(taken) + 2))
        name = next(each for each in candidates if loose_name(each) not in taken)
        taken.add(loose_name(name))
        return name

    notes = (*prediction.notes, *reading_notes(model.inputs, table))
    if prediction.probabilities is None:
        return Predicted(table, (Column(fresh("prediction"), "number", prediction.values.copy()),), prediction, notes)
    codes = prediction.probabilities.argmax(axis=1).astype(np.int32)
    added = [Column(fresh("prediction"), "category", codes, pa.array(prediction.classes))]
    for place, label in enumerate(prediction.classes):
        added.append(Column(fresh(f"probability_{label}"), "number", prediction.probabilities[:, place].copy()))
    return Predicted(table, tuple(added), prediction, notes)
