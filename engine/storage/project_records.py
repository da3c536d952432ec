"""The records in a project's contents.json. They hold what was shared only once.

Columns, steps, tables and datasets are listed once, and named elsewhere by their places in those lists.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.core.splitting import RowStructure
from engine.core.tasks import Task
from engine.predictors.model import Model
from engine.storage.project import Pages, Pin
from engine.tables.column import Column
from engine.tables.source import Source
from engine.tables.table import Step
from engine.training.run import Search, SelectionBias
from engine.validation.costs import Costs
from engine.validation.out_of_fold import OutOfFold
from engine.validation.splitters import (
    Automatic,
    HoldOut,
    KFold,
    LeaveOneOut,
    TestTable,
    TimeOrdered,
    TrainValidateTest,
    Validation,
)

VALIDATION_KINDS: dict[str, type[Validation]] = {
    "automatic": Automatic,
    "folds": KFold,
    "hold_out": HoldOut,
    "train_validate_test": TrainValidateTest,
    "leave_one_out": LeaveOneOut,
    "time_ordered": TimeOrdered,
    "test_table": TestTable,
}
# The arguments of `train` that are stored as plain values.
ARGUMENTS: dict[str, Any] = {
    "target": str | None,
    "event": str | None,
    "task": Task | None,
    "inputs": tuple[str, ...] | None,
    "positive": str | None,
    "algorithm": str,
    "settings": Mapping[str, Any],
    "sample": Any,
    "seed": Any,
    "threshold": float | None,
}


@dataclass(frozen=True)
class StoredValidation:
    kind: str
    options: Mapping[str, Any]
    table: int | None


@dataclass(frozen=True)
class StoredArguments:
    values: Mapping[str, Any]
    validation: StoredValidation | None


@dataclass(frozen=True)
class StoredFix:
    label: str
    changes: StoredArguments
    step: int | None
    source: Source | None
    review: bool


@dataclass(frozen=True)
class StoredNote:
    text: str
    columns: tuple[str, ...]
    warning: bool
    fixes: tuple[StoredFix, ...]
    code: str | None = None


@dataclass(frozen=True, eq=False)
class StoredTrace:
    step: int
    columns: tuple[int, ...]
    writes: tuple[str, ...]
    rows: np.ndarray


@dataclass(frozen=True)
class StoredTable:
    name: str
    columns: tuple[int, ...]
    notes: tuple[StoredNote, ...]
    source: Source | None
    steps: tuple[int, ...]
    traces: tuple[StoredTrace, ...] = ()


@dataclass(frozen=True)
class StoredTrack:
    versions: tuple[int | None, ...]
    steps: tuple[int, ...]
    notes: tuple[StoredNote, ...]
    position: int


@dataclass(frozen=True, eq=False)
class StoredDataset:
    """The inputs are the table's columns of those names, at `rows`. `answers` is a column of just those rows."""

    table: int
    task: Task
    answers: int
    inputs: tuple[str, ...]
    rows: np.ndarray
    positive: str
    notes: tuple[StoredNote, ...]
    event: str
    events: np.ndarray | None
    sample: int | None
    structure: RowStructure | None = None
    counts: str = ""
    texts: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class StoredRun:
    """The model says by which method, settings and seed it was made, and how its predictions are decided."""

    number: int
    dataset: int
    model: Model
    validation: StoredValidation | None
    held_out: OutOfFold | None
    baseline: OutOfFold | None
    validated: OutOfFold | None
    trained: OutOfFold | None
    baseline_scores: Mapping[str, float]
    baseline_summary: str
    validation_scores: Mapping[str, float]
    spreads: Mapping[str, float]
    notes: tuple[StoredNote, ...]
    seconds: float
    search: Search | None
    selection: SelectionBias | None = None
    costs: Costs | None = None


@dataclass(frozen=True, eq=False)
class StoredProject:
    """A table's notes name only tables that come before it."""

    columns: tuple[Column, ...]
    steps: tuple[Step, ...]
    tables: tuple[StoredTable, ...]
    datasets: tuple[StoredDataset, ...]
    tracks: tuple[StoredTrack, ...]
    runs: tuple[StoredRun, ...]
    models: Mapping[str, Model]
    pins: tuple[Pin, ...]
    table_to_predict: int | None
    form: StoredArguments
    pages: Pages
