"""A lighter fit that looks much like the real one, and is ready within a frame of a drag. No score comes from it."""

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

# Each adds fits, and moves the regions little.
SKIPPED = {"calibrate": False, "probabilities": False, "restarts": 1, "averaging": False}
# The most that a draft of each method takes of these settings, and of the rows.
CEILINGS = {
    "logistic": {"iterations": 15},
    "random_forest": {"trees": 16},
    "survival_forest": {"trees": 16},
    "forest_clustering": {"trees": 10},
    "adaboost": {"trees": 6},
}
MOST_ROWS = {"svm": 350, "kernel_ridge": 350, "adaboost": 400, "hierarchical": 400, "forest_clustering": 250}
MOST_BAGGED_TREES, MOST_COPIES = 12, 4
MOST_BOOSTED_TREES, FEWEST_ROUNDS, LONGEST_STEP = 60, 6, 0.6
MOST_EPOCHS, MOST_ROWS_PASSED, HIGHEST_RATE_FACTOR = 25, 4_000, 6


def tuned_by(fit: Fit) -> Values:
    """What a full fit chose by testing, so that a draft need not."""
    return {**fit.tuned, **({"trees": int(fit.details["chosen"][0])} if "chosen" in fit.details else {})}


def fit_draft(pipeline: Pipeline, tuned: Values, work: Work) -> FittedPipeline:
    key, rows = pipeline.algorithm.key, _some_rows(pipeline)
    settings = dict(pipeline.settings)
    settings |= {name: tuned.get(name) for name, value in settings.items() if value is None}
    settings |= {name: value for name, value in SKIPPED.items() if name in settings}
    settings |= {name: min(settings[name], most) for name, most in CEILINGS.get(key, {}).items()}
    if key in _LIGHTER:
        settings |= _LIGHTER[key](replace(pipeline, settings=settings), tuned)
    fitted = replace(pipeline, settings=settings).fit(pipeline.dataset.examples().take(rows), work)
    if "support_rows" not in (details := fitted.fit.details):
        return fitted
    return replace(fitted, fit=replace(fitted.fit, details={**details, "support_rows": rows[details["support_rows"]]}))


def _some_rows(pipeline: Pipeline) -> np.ndarray:
    """With a row of every class."""
    dataset = pipeline.dataset
    some = sample_rows(len(dataset.rows), MOST_ROWS.get(pipeline.algorithm.key, len(dataset.rows)), pipeline.seed)
    return np.union1d(some, np.unique(dataset.answer_column.data, return_index=True)[1]) if dataset.classes else some


def _bagging(pipeline: Pipeline, tuned: Values) -> Values:
    settings = pipeline.settings
    return {"copies": min(settings["copies"], MOST_BAGGED_TREES if settings["base"] == "cart" else MOST_COPIES)}


def _boosting(pipeline: Pipeline, tuned: Values) -> Values:
    """Fewer and longer steps, which add up to as much."""
    settings = gradient.settled(pipeline.settings, len(pipeline.dataset.rows))
    wanted = min(settings["trees"], tuned.get("trees", math.inf) if settings["early_stopping"] else math.inf)
    rounds = max(min(wanted, max(MOST_BOOSTED_TREES // max(len(pipeline.dataset.classes), 2), FEWEST_ROUNDS)), 1)
    rate = min(settings["learning_rate"] * max(wanted / rounds, 1), max(settings["learning_rate"], LONGEST_STEP))
    return {"trees": rounds, "learning_rate": rate, "early_stopping": False}


def _network(pipeline: Pipeline, tuned: Values) -> Values:
    """Fewer and longer steps."""
    settings = pipeline.settings
    wanted = min(settings["epochs"], tuned.get("epochs", math.inf) if settings["early_stopping"] else math.inf)
    epochs = max(min(wanted, MOST_EPOCHS, MOST_ROWS_PASSED // len(pipeline.dataset.rows)), 1)
    rate = learning_rate(settings) * min(wanted / epochs, HIGHEST_RATE_FACTOR)
    return {"epochs": epochs, "learning_rate": rate, "early_stopping": False}


def _kernel(pipeline: Pipeline, tuned: Values) -> Values:
    """Each of the fewer rows counts for more."""
    settings, share = pipeline.settings, min(MOST_ROWS[pipeline.algorithm.key] / len(pipeline.dataset.rows), 1)
    changes = {"c": settings["c"] / share} if "c" in settings else {}
    return changes | ({"penalty": settings["penalty"] * share} if settings.get("penalty") else {})


_LIGHTER: dict[str, Callable[[Pipeline, Values], Values]] = {
    "bagging": _bagging,
    "gradient_boosting": _boosting,
    "mlp": _network,
    "svm": _kernel,
    "kernel_ridge": _kernel,
}
