"""Steps that between them reach every specialisation of every kernel, each on a small invented table."""

from collections.abc import Callable, Iterator
from functools import partial

from engine.algorithms.catalogue import ALGORITHMS, DEFAULT_ALGORITHM
from engine.explain.forests.importance import forest_importance
from engine.explain.forests.row_map import row_map
from engine.explore import raster
from engine.explore.structure.embedding import embed
from engine.explore.structure.unusual import unusual_rows
from engine.training.jit_warm_up import small_table, warm_up_kernels
from engine.training.train import train

# Each of these is slow to compile and shares little with the others, so they start first, side by side.
SLOWEST = ("mlp", "gradient_boosting", "c45", "svm", "survival_forest", "lasso")


def use_method(key: str) -> None:
    for task in ALGORITHMS[key].tasks:
        warm_up_kernels(key, task)


def _draw_forest() -> None:
    forest = train(small_table(), "answer", "random_forest", validation=None)
    forest_importance(forest)
    row_map(forest)


STEPS: dict[str, Callable[[], object]] = {
    DEFAULT_ALGORITHM: partial(use_method, DEFAULT_ALGORITHM),
    "many points": raster.warm_up,
    **{key: partial(use_method, key) for key in SLOWEST},
    "map of rows": lambda: embed(small_table()),
    "unusual rows": lambda: unusual_rows(small_table()),
    "stochastic solver": lambda: train(small_table(), "answer", "logistic", {"solver": "stochastic"}, validation=None),
    "pictures of a forest": _draw_forest,
    **{key: partial(use_method, key) for key in ALGORITHMS},
}


def warm_up() -> Iterator[str]:
    """Takes the steps in this process, and yields the name of each once it is done."""
    for name, step in STEPS.items():
        step()
        yield name
