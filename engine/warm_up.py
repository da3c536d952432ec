"""Compiles the kernels into their cache, by using each method once on a small invented table."""

from collections.abc import Iterator

import numpy as np

from engine.algorithms.catalogue import ALGORITHMS, DEFAULT_ALGORITHM
from engine.evaluate.splits import HoldOut
from engine.evaluate.training import train
from engine.tables.column import Column
from engine.tables.table import Table

ROWS = 60


def warm_up() -> Iterator[str]:
    """Yields each algorithm's key once it is ready, the default first."""
    numbers = np.random.default_rng(0).normal(size=(4, ROWS))
    columns = [Column(name, "number", values) for name, values in zip("abcd", numbers, strict=True)]
    table = Table((*columns, Column("answer", "number", (numbers[0] > 0).astype(float))))
    for key in sorted(ALGORITHMS, key=lambda key: key != DEFAULT_ALGORITHM):
        for task in ALGORITHMS[key].tasks:
            train(table, "answer", key, task=task, validation=HoldOut())
        if key == "logistic":  # this solver has a kernel of its own
            train(table, "answer", key, {"solver": "stochastic"}, validation=None)
        yield key
