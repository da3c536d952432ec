"""The ways in which a model can leave Fitscope. The libraries that write them load on first use."""

import os

from engine import wording
from engine.edits.derivation import unexported_notes
from engine.errors import InputError
from engine.files.saving import write_whole
from engine.models.model import Model
from engine.notes import Note
from engine.work import Work

UNEXPORTABLE = {
    "survival_forest": "A survival forest gives a whole curve over time for each row, which {} does not carry; "
    "save the model, and apply it on the Predict page or with fitscope predict.",
    "hierarchical": "Hierarchical clustering groups only the rows that it was given, so it has no rule of its own "
    "to put in {}; use k-means, which has one.",
    "forest_clustering": "Forest clustering groups only the rows that it was given, so it has no rule of its own "
    "to put in {}; use k-means, which has one.",
}
HOLDS_ROWS = Note(
    "This method predicts by comparing with its training rows, so the file contains rows of your table. "
    "Share it only with people who may see them.",
    warning=True,
)


def export_onnx(model: Model, path: str | os.PathLike[str], *, work: Work | None = None) -> tuple[Note, ...]:
    """Returns what whoever calls the file needs to know."""
    from engine.files.onnx.model import onnx_model

    notes = onnx_notes(model)
    proto = onnx_model(model, work or Work())
    write_whole(path, lambda file: file.write(proto.SerializeToString()))
    return notes


def onnx_notes(model: Model) -> tuple[Note, ...]:
    """Refuses a model that has no ONNX form."""
    from engine.files.onnx.model import input_names

    _check(model, "an ONNX file")
    renamed = [
        Note(f"The input for {wording.quoted(name)} is {wording.quoted(given)}, as an output has that name.", (name,))
        for name, given in input_names([each.name for each in model.inputs]).items()
        if name != given
    ]
    edited = unexported_notes(model.derivations, (each.name for each in model.inputs))
    return (*[HOLDS_ROWS] * model.shape.holds_training_rows, *edited, *renamed)


def _check(model: Model, destination: str) -> None:
    if not isinstance(model, Model):
        raise InputError("Only a model can be exported; for a run, export its .model.")
    if model.algorithm in UNEXPORTABLE:
        raise InputError(UNEXPORTABLE[model.algorithm].format(destination))
