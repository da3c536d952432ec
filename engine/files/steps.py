"""Every kind of step, so that a stored one can be found by its name."""

from typing import Any

from engine.algorithms.trees import fill_gaps
from engine.edits import columns, combining, grouping, picked, recoding, rows
from engine.edits.formulas import formula
from engine.edits.formulas.parsing import with_powers_bracketed
from engine.edits.step import Step
from engine.errors import InputError
from engine.models import prediction_step
from engine.soundness import Unsound, require

__all__ = [
    "Step",
    "columns",
    "combining",
    "fill_gaps",
    "formula",
    "grouping",
    "picked",
    "prediction_step",
    "recoding",
    "rows",
    "upgraded",
]


def upgraded(stored: dict[str, Any]) -> dict[str, Any]:
    """A step of an earlier format, as the step that gives the same results now."""
    if stored.get("step") != "add_formula":
        return stored
    fields: Any = stored.get("fields")
    require(isinstance(fields, dict) and isinstance(fields.get("formula"), str))
    try:
        text = with_powers_bracketed(fields["formula"])
    except InputError:
        raise Unsound from None
    return {"step": formula.AddFormula.stored_as, "fields": fields | {"formula": text, "binary": True}}
