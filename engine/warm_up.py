"""Compiles the kernels into their cache, by using each method once on a small invented table."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from engine.algorithms.catalogue import ALGORITHMS, DEFAULT_ALGORITHM
from engine.evaluate.splits import HoldOut
from engine.evaluate.training import train
from engine.explain.forests.importance import forest_importance
from engine.explain.forests.row_map import row_map
from engine.explore import raster
from engine.tables.column import Column
from engine.tables.table import Table
from engine.tasks import Task

ROWS = 60
QUESTIONS: dict[Task, dict[str, Any]] = {
    "classification": {"target": "answer"},
    "regression": {"target": "answer"},
    "survival": {"target": "time", "event": "answer"},
    "clustering": {},
}


@cache
def _table() -> Table:
    numbers = np.random.default_rng(0).normal(size=(4, ROWS))
    numbers[0] += np.sign(numbers[0])
    outcomes = {"answer": (numbers[0] > 0).astype(float), "time": np.exp(numbers[1])}
    values = dict(zip("abcd", numbers, strict=True)) | outcomes
    return Table(tuple(Column(name, "number", column) for name, column in values.items()))


@cache
def make_ready(key: str, task: Task) -> None:
    run = train(_table(), algorithm=key, inputs=list("abcd"), task=task, validation=HoldOut(), **QUESTIONS[task])
    if task == "survival":
        run.model.survival(_table(), [1])


def warm_up() -> Iterator[str]:
    """Yields each algorithm's key once it is ready, the default first."""
    raster.warm_up()
    for key in sorted(ALGORITHMS, key=lambda key: key != DEFAULT_ALGORITHM):
        for task in ALGORITHMS[key].tasks:
            make_ready(key, task)
        if key == "logistic":  # this solver has a kernel of its own
            train(_table(), "answer", key, {"solver": "stochastic"}, validation=None)
        yield key
        if key == "random_forest":  # its pictures are wanted long before the last method is
            forest = train(_table(), "answer", key, validation=None)
            forest_importance(forest)
            row_map(forest)
