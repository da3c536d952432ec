"""Every kind of step, so that a stored one can be found by its name."""

from engine.algorithms.trees import fill_gaps
from engine.edits import columns, combining, grouping, picked, recoding, rows
from engine.edits.formulas import formula
from engine.edits.step import Step
from engine.models import prediction_step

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
]
