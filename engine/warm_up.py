"""Steps that between them reach every specialisation of every kernel, each on a small invented table."""

from collections.abc import Callable, Iterator
from functools import partial

from engine.algorithms.catalogue import ALGORITHMS, DEFAULT_ALGORITHM
from engine.core.work import Work
from engine.explain.views import run_views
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


def _draw_own_pictures(key: str) -> None:
    run = train(small_table(), "answer", key, validation=None)
    for view in run_views(run).values():
        if view.key in ALGORITHMS[key].pictures:
            view.attempt(run, {}, Work())


# The default method comes first, as the likeliest to be waited for. A method named twice keeps its earlier place.
STEPS: dict[str, Callable[[], object]] = {
    DEFAULT_ALGORITHM: partial(use_method, DEFAULT_ALGORITHM),
    "many points": raster.warm_up,
    **{key: partial(use_method, key) for key in SLOWEST},
    "map of rows": lambda: embed(small_table()),
    "unusual rows": lambda: unusual_rows(small_table()),
    "stochastic solver": lambda: train(small_table(), "answer", "logistic", {"solver": "stochastic"}, validation=None),
    **{f"pictures of {key}": partial(_draw_own_pictures, key) for key in ("random_forest", "c45")},
    **{key: partial(use_method, key) for key in ALGORITHMS},
}


def warm_up() -> Iterator[str]:
    """Takes the steps in this process, and yields the name of each once it is done."""
    for name, step in STEPS.items():
        step()
        yield name
