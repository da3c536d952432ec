"""Using a method once on a small invented table, so that its kernels are compiled before it is timed."""

from functools import cache
from typing import Any

import numpy as np

from engine.core.tasks import Task
from engine.tables.column import Column
from engine.tables.table import Table
from engine.training.train import train
from engine.validation.splitters import HoldOut

ROWS = 60
TARGETS: dict[Task, dict[str, Any]] = {
    Task.CLASSIFICATION: {"target": "answer"},
    Task.REGRESSION: {"target": "answer"},
    Task.SURVIVAL: {"target": "time", "event": "answer"},
    Task.CLUSTERING: {},
}


@cache
def small_table() -> Table:
    numbers = np.random.default_rng(0).normal(size=(4, ROWS))
    numbers[0] += np.sign(numbers[0])
    outcomes = {"answer": (numbers[0] > 0).astype(float), "time": np.exp(numbers[1])}
    values = dict(zip("abcd", numbers, strict=True)) | outcomes
    return Table(tuple(Column(name, "number", column) for name, column in values.items()))


@cache
def warm_up_kernels(key: str, task: Task) -> None:
    run = train(small_table(), algorithm=key, inputs=list("abcd"), task=task, validation=HoldOut(), **TARGETS[task])
    if task == Task.SURVIVAL:
        run.model.survival(small_table(), [1])
