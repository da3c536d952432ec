"""What Find best tries, and in what order."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from engine.algorithms.catalogue import ALGORITHMS
from engine.core.settings import Values, resolve
from engine.validation.dataset import Question
from engine.validation.pipeline import Recipe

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


def recipe_for(question: Question, key: str, settings: Values, fixed: Values, seed: int) -> Recipe:
    """Those of the `fixed` settings that the method has overrule `settings`."""
    algorithm = ALGORITHMS[key]
    declared = algorithm.settings_for(question.task)
    given = {**settings, **{each.name: fixed[each.name] for each in declared if each.name in fixed}}
    return Recipe(question, algorithm, resolve(declared, given, algorithm.label), seed)


def recipes_in(entries: Sequence[tuple[str, Values]], question: Question, fixed: Values, seed: int) -> Iterator[Recipe]:
    numbers = sum(each.continuous for each in question.inputs)
    like_pixels = _like_pixels(question)
    for key, settings in entries:
        if like_pixels and key in BY_DISTANCE:  # both ways are still tried, the likelier first
            settings = {**settings, "normalise": not settings.get("normalise", True)}
        too_wide = settings.get("products") and not 0 < numbers <= MOST_NUMBERS_FOR_PRODUCTS
        if question.task in ALGORITHMS[key].tasks and not too_wide:
            recipe = recipe_for(question, key, settings, fixed, seed)
            # A winner that cannot balance the classes would ignore the wish.
            if recipe.cut or not (question.classes and fixed.get("class_weights") == "balanced"):
                yield recipe


def _like_pixels(question: Question) -> bool:
    """Many numbers on one scale. Normalising those would blow up the ones that hardly vary."""
    if len(question.columns) < FEWEST_PIXELS or not all(each.kind == "number" for each in question.columns):
        return False
    spans = np.nan_to_num([np.fmax.reduce(each.data) - np.fmin.reduce(each.data) for each in question.columns])
    return bool(np.median(spans) >= 0.9 * spans.max())


def identity(recipe: Recipe) -> tuple[Any, ...]:
    return recipe.algorithm.key, *recipe.settings.values()


def variation(
    leaders: Sequence[Recipe], fixed: Values, seen: set[tuple[Any, ...]], random: np.random.Generator
) -> Recipe | None:
    """One of the first `leaders` with a setting or two changed, or None if nothing new turns up."""
    for _ in range(DRAWS_FOR_NOVELTY):
        recipe = leaders[int(random.integers(min(len(leaders), LEADERS_REFINED)))]
        free = [
            each
            for each in recipe.algorithm.settings_for(recipe.question.task)
            if each.tries and each.applies(recipe.settings) and each.name not in fixed
        ]
        picked = [free[place] for place in random.permutation(len(free))[: random.integers(1, 3)]]
        changes = {each.name: each.check(each.tries[random.integers(len(each.tries))]) for each in picked}
        varied = replace(recipe, settings={**recipe.settings, **changes})
        if identity(varied) not in seen:
            return varied
    return None
