"""Inputs that PREVIOUS made from the target. They are fair only if the test is on later rows than the training."""

from engine.diagnostics.drift import Clock
from engine.edits.derivation import lags_of
from engine.validation.dataset import Dataset
from engine.validation.row_keys import orders_rows


def lagged_answers(dataset: Dataset) -> dict[str, Clock | None]:
    """Each such input, with its clock if the table still has that."""
    table = dataset.table
    lags = lags_of(table, dataset.target, (each.name for each in dataset.columns)) if dataset.target else {}
    return {name: Clock((when,)) if when in table and orders_rows(table[when]) else None for name, when in lags.items()}
