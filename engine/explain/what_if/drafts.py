"""A lighter fit that looks much like the real one, and is ready within a frame of a drag."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine.algorithms.algorithm import Fit
from engine.algorithms.boosting import gradient
from engine.algorithms.networks.learner import learning_rate
from engine.core.sampling import sample_rows
from engine.core.settings import Values
from engine.core.work import Work
from engine.validation.pipeline import FittedPipeline, Pipeline

# Each only adds fits, and changes no region.
SKIPPED = {"calibrate": False, "probabilities": False, "restarts": 1, "averaging": False}
MOST_MEMBERS, MOST_COPIES, MOST_ADABOOST_TREES = 16, 5, 10
MOST_BOOSTED_TREES, FEWEST_ROUNDS, LONGEST_STEP = 60, 6, 0.6
MOST_EPOCHS, MOST_ROWS_PASSED, HIGHEST_RATE_FACTOR = 25, 4_000, 6
MOST_KERNEL_ROWS = 300


def lessons_of(fit: Fit) -> Values:
    """What a full fit found by testing, so that a draft need not."""
    return {**fit.tuned, **({"trees": int(fit.details["chosen"][0])} if "chosen" in fit.details else {})}


def fit_draft(pipeline: Pipeline, lessons: Values, work: Work) -> FittedPipeline:
    settings = {name: lessons.get(name) if value is None else value for name, value in pipeline.settings.items()}
    settings |= {name: value for name, value in SKIPPED.items() if name in settings}
    pipeline, examples = replace(pipeline, settings=settings), pipeline.dataset.examples()
    changes, most_rows = _LIGHTER.get(pipeline.algorithm.key, _as_it_is)(pipeline, lessons)
    some = _some_rows(pipeline, most_rows)
    fitted = replace(pipeline, settings=settings | changes).fit(examples.take(some), work)
    if "support_rows" not in (details := fitted.fit.details):
        return fitted
    return replace(fitted, fit=replace(fitted.fit, details={**details, "support_rows": some[details["support_rows"]]}))


def _some_rows(pipeline: Pipeline, most: int | None) -> np.ndarray:
    """With a row of every class."""
    dataset = pipeline.dataset
    some = sample_rows(len(dataset.rows), most or len(dataset.rows), pipeline.seed)
    return np.union1d(some, np.unique(dataset.answer_column.data, return_index=True)[1]) if dataset.classes else some


# Changes to the settings, and the most rows to learn from.
Lighter = tuple[Values, int | None]


def _as_it_is(pipeline: Pipeline, lessons: Values) -> Lighter:
    return {}, None


def _forest(pipeline: Pipeline, lessons: Values) -> Lighter:
    return {"trees": min(pipeline.settings["trees"], MOST_MEMBERS)}, None


def _bagging(pipeline: Pipeline, lessons: Values) -> Lighter:
    settings = pipeline.settings
    return {"copies": min(settings["copies"], MOST_MEMBERS if settings["base"] == "cart" else MOST_COPIES)}, None


def _adaboost(pipeline: Pipeline, lessons: Values) -> Lighter:
    return {"trees": min(pipeline.settings["trees"], MOST_ADABOOST_TREES)}, None


def _boosting(pipeline: Pipeline, lessons: Values) -> Lighter:
    """Fewer and longer steps, which add up to as much."""
    classes = len(pipeline.dataset.classes)
    settings = gradient.settled(pipeline.settings, len(pipeline.dataset.rows))
    wanted = min(settings["trees"], lessons.get("trees", math.inf) if settings["early_stopping"] else math.inf)
    rounds = min(wanted, max(MOST_BOOSTED_TREES // (classes if classes > 2 else 2), FEWEST_ROUNDS))
    rate = min(settings["learning_rate"] * wanted / rounds, max(settings["learning_rate"], LONGEST_STEP))
    return {"trees": rounds, "learning_rate": rate, "early_stopping": False}, None


def _network(pipeline: Pipeline, lessons: Values) -> Lighter:
    """Fewer and longer steps."""
    settings = pipeline.settings
    wanted = min(settings["epochs"], lessons.get("epochs", math.inf) if settings["early_stopping"] else math.inf)
    epochs = max(min(wanted, MOST_EPOCHS, MOST_ROWS_PASSED // len(pipeline.dataset.rows)), 1)
    rate = learning_rate(settings) * min(wanted / epochs, HIGHEST_RATE_FACTOR)
    return {"epochs": epochs, "learning_rate": rate, "early_stopping": False}, None


def _kernel(pipeline: Pipeline, lessons: Values) -> Lighter:
    """Fewer rows, each of which counts for more."""
    settings, share = pipeline.settings, min(MOST_KERNEL_ROWS / len(pipeline.dataset.rows), 1)
    changes = {"c": settings["c"] / share} if "c" in settings else {}
    changes |= {"penalty": settings["penalty"] * share} if settings.get("penalty") else {}
    return changes, MOST_KERNEL_ROWS


_LIGHTER: dict[str, Callable[[Pipeline, Values], Lighter]] = {
    "random_forest": _forest,
    "survival_forest": _forest,
    "forest_clustering": _forest,
    "bagging": _bagging,
    "adaboost": _adaboost,
    "gradient_boosting": _boosting,
    "mlp": _network,
    "svm": _kernel,
    "kernel_ridge": _kernel,
}
