"""Every kind of step, so that a stored one can be found by its name."""

from typing import Any

from engine.algorithms.trees import fill_gaps
from engine.core.errors import InputError
from engine.core.integrity import Unsound, require
from engine.edits import columns, combining, grouping, picked, recoding, rows
from engine.edits.formulas import formula
from engine.edits.formulas.parsing import with_powers_bracketed
from engine.edits.step import Step
from engine.predictors import prediction_step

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
    fields = stored.get("fields")
    # Every field is always written, so only a formula of format 1 lacks this one.
    if stored.get("step") != formula.AddFormula.stored_as or not isinstance(fields, dict) or "binary" in fields:
        return stored
    require(isinstance(fields.get("formula"), str))
    try:
        text = with_powers_bracketed(fields["formula"])
    except InputError:
        raise Unsound from None
    return stored | {"fields": fields | {"formula": text, "binary": True}}
