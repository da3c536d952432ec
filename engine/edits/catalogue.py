"""Every kind of step, so that a stored one can be found by its name."""

from engine.edits import columns, combining, fill_gaps, grouping, picked, predictions, recoding, rows
from engine.edits.formulas import formula
from engine.edits.step import Step

__all__ = [
    "Step",
    "columns",
    "combining",
    "fill_gaps",
    "formula",
    "grouping",
    "picked",
    "predictions",
    "recoding",
    "rows",
]
