"""Compiles the kernels into their cache, by using each method once on a small invented table."""

from collections.abc import Iterator

from engine.algorithms.catalogue import ALGORITHMS, DEFAULT_ALGORITHM
from engine.explain.forests.importance import forest_importance
from engine.explain.forests.row_map import row_map
from engine.explore import raster
from engine.explore.structure.embedding import embed
from engine.explore.structure.unusual import unusual_rows
from engine.readers import tokenising
from engine.training.jit_warm_up import small_table, warm_up_kernels
from engine.training.train import train


def warm_up() -> Iterator[str]:
    """Yields each algorithm's key once it is ready, the default first."""
    raster.warm_up()
    tokenising.warm_up()
    for key in sorted(ALGORITHMS, key=lambda key: key != DEFAULT_ALGORITHM):
        for task in ALGORITHMS[key].tasks:
            warm_up_kernels(key, task)
        if key == "logistic":  # this solver has a kernel of its own
            train(small_table(), "answer", key, {"solver": "stochastic"}, validation=None)
        yield key
        if key == "random_forest":  # its pictures are wanted long before the last method is
            forest = train(small_table(), "answer", key, validation=None)
            forest_importance(forest)
            row_map(forest)
            embed(small_table())
            unusual_rows(small_table())
