"""What Find best tries, and in what order."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from engine.algorithms.catalogue import ALGORITHMS
from engine.core.settings import Values, resolve
from engine.validation.dataset import Dataset
from engine.validation.pipeline import Pipeline

MOST_NUMBERS_FOR_PRODUCTS = 20
FEWEST_PIXELS = 48  # an 8 by 8 image, less its blank border pixels
BY_DISTANCE = ("svm", "knn")
LEADERS_REFINED = 3
DRAWS_FOR_NOVELTY = 30

# The first is always tried to the end, so it is one that does well and takes a steady time on any table.
FIRST_ROUND: tuple[tuple[str, Values], ...] = (
    ("random_forest", {}),
    ("lda", {}),
    ("ridge", {}),
    ("svm", {}),
    ("knn", {}),
    ("logistic", {}),
    ("gradient_boosting", {}),
    ("svm", {"c": 20}),
    ("qda", {}),
    ("mlp", {}),
)
SECOND_ROUND: tuple[tuple[str, Values], ...] = (
    ("svm", {"c": 10, "normalise": False}),
    ("lasso", {}),
    ("kernel_ridge", {}),
    ("logistic", {"degree": 2, "products": True}),
    ("ridge", {"degree": 2, "products": True}),
    ("random_forest", {"min_leaf": 5}),
    ("gradient_boosting", {"leaves": 4}),
    ("adaboost", {}),
    ("naive_bayes", {}),
    ("logistic", {"regularisation": "l1"}),
    ("mlp", {"layers": (256, 256), "dropout": 0}),
)


def pipeline_for(dataset: Dataset, key: str, settings: Values, fixed: Values, seed: int) -> Pipeline:
    """Those of the `fixed` settings that the method has overrule `settings`."""
    algorithm = ALGORITHMS[key]
    declared = algorithm.settings_for(dataset.task)
    given = {**settings, **{each.name: fixed[each.name] for each in declared if each.name in fixed}}
    return Pipeline(dataset, algorithm, resolve(declared, given, algorithm.label), seed)


def pipelines_in(
    entries: Sequence[tuple[str, Values]], dataset: Dataset, fixed: Values, seed: int
) -> Iterator[Pipeline]:
    numbers = sum(each.continuous for each in dataset.inputs)
    like_pixels = _like_pixels(dataset)
    for key, settings in entries:
        if like_pixels and key in BY_DISTANCE:  # both ways are still tried, the likelier first
            settings = {**settings, "normalise": not settings.get("normalise", True)}
        too_wide = settings.get("products") and not 0 < numbers <= MOST_NUMBERS_FOR_PRODUCTS
        if dataset.task in ALGORITHMS[key].tasks and not too_wide:
            pipeline = pipeline_for(dataset, key, settings, fixed, seed)
            # A winner that cannot balance the classes would ignore the wish.
            if pipeline.cut or not (dataset.classes and fixed.get("class_weights") == "balanced"):
                yield pipeline


def _like_pixels(dataset: Dataset) -> bool:
    """Many numbers on one scale. Normalising those would blow up the ones that hardly vary."""
    if len(dataset.columns) < FEWEST_PIXELS or not all(each.kind == "number" for each in dataset.columns):
        return False
    spans = np.nan_to_num([np.fmax.reduce(each.data) - np.fmin.reduce(each.data) for each in dataset.columns])
    return bool(np.median(spans) >= 0.9 * spans.max())


def identity(pipeline: Pipeline) -> tuple[Any, ...]:
    return pipeline.algorithm.key, *pipeline.settings.values()


def variation(
    leaders: Sequence[Pipeline], fixed: Values, seen: set[tuple[Any, ...]], random: np.random.Generator
) -> Pipeline | None:
    """One of the first `leaders` with a setting or two changed, or None if nothing new turns up."""
    for _ in range(DRAWS_FOR_NOVELTY):
        pipeline = leaders[int(random.integers(min(len(leaders), LEADERS_REFINED)))]
        free = [
            each
            for each in pipeline.algorithm.settings_for(pipeline.dataset.task)
            if each.tries and each.applies(pipeline.settings) and each.name not in fixed
        ]
        picked = [free[place] for place in random.permutation(len(free))[: random.integers(1, 3)]]
        changes = {each.name: each.check(each.tries[random.integers(len(each.tries))]) for each in picked}
        varied = replace(pipeline, settings={**pipeline.settings, **changes})
        if identity(varied) not in seen:
            return varied
    return None
