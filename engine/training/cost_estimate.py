"""How long a run will take and how much memory, said before it starts."""

import math
from dataclasses import replace

import psutil

from engine.algorithms.algorithm import Cost, Size
from engine.algorithms.catalogue import ALGORITHMS
from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Offer
from engine.core.settings import resolve
from engine.preprocessing.powers import MOST_TERMS
from engine.preprocessing.preprocessor import MOST_ONE_HOT_SLOTS
from engine.validation.cross_validation import fits_at_once
from engine.validation.pipeline import Recipe
from engine.validation.splitters import HoldOut, Validation

QUICK_METHODS = ("gradient_boosting", "logistic", "ridge", "kmeans")
SECONDS_PER_FIT = 0.002
COMFORTABLE_SECONDS = 30
SECONDS_PER_PREPARED_CELL = 1e-8


def _expanded_width(recipe: Recipe) -> int:
    settings, inputs = recipe.settings, recipe.question.inputs
    if recipe.algorithm.coding_for(settings) == "native":
        return len(inputs)
    numbers, degree = sum(each.continuous for each in inputs), settings.get("degree", 1)
    powers = math.comb(numbers + degree, degree) - 1 if settings.get("products") else numbers * degree
    return max(numbers, min(powers, MOST_TERMS)) + sum(min(len(each.levels), MOST_ONE_HOT_SLOTS) for each in inputs)


def forecast(recipe: Recipe, validation: Validation | None, rows: int | None = None) -> Cost:
    """Of the whole run, on all the question's rows or on this many. It is right to within a few times."""
    question, expanded = recipe.question, _expanded_width(recipe)
    rows = rows or len(question.rows)
    width = min(expanded, recipe.settings.get("components") or expanded)
    fits = 1.0 if validation is None or question.task == "clustering" else 1 + validation.fits(rows)
    numbers = sum(each.kind == "number" for each in question.inputs)
    one = recipe.algorithm.cost(Size(rows, width, len(question.classes), numbers), recipe.settings)
    matrices = 8 * rows * (2 * len(question.inputs) + expanded)
    at_once = min(fits_at_once(rows * len(question.inputs)), fits)
    each = (
        one.seconds / (at_once if one.one_core else 1) + SECONDS_PER_FIT + rows * expanded * SECONDS_PER_PREPARED_CELL
    )
    return Cost(fits * each, at_once * (one.memory + matrices))


def _lighter_ways(recipe: Recipe, validation: Validation | None, free: float, patience: float | None) -> list[Offer]:
    question, rows, offers = recipe.question, len(recipe.question.rows), []

    def comfortable(cost: Cost) -> bool:
        return cost.memory <= free / 2 and (patience is None or cost.seconds <= COMFORTABLE_SECONDS)

    sizes = (digit * 10**power for power in range(8, 2, -1) for digit in (5, 2, 1))
    if size := next((n for n in sizes if n < rows and comfortable(forecast(recipe, validation, n))), None):
        offers.append(Offer(f"Use a sample of {size:,} rows", {"sample": size}))
    # A hold-out is drawn row by row, so it cannot stand in for a test that keeps groups or times apart.
    if validation and validation.several and not validation.keeps_apart:
        cost = forecast(recipe, HoldOut())
        if cost.memory <= free and (patience is None or cost.seconds <= patience):
            offers.append(Offer("Test by hold-out", {"validation": HoldOut()}))
    for other in (ALGORITHMS[key] for key in QUICK_METHODS if key != recipe.algorithm.key):
        if question.task in other.tasks:
            defaults = resolve(other.settings_for(question.task), None, other.label)
            if comfortable(forecast(replace(recipe, algorithm=other, settings=defaults), validation)):
                return [*offers, Offer(f"Use {other.label}", {"algorithm": other.key})]
    return offers


def check_affordable(recipe: Recipe, validation: Validation | None, patience: float | None) -> None:
    cost, free = forecast(recipe, validation), psutil.virtual_memory().available
    rows, label = len(recipe.question.rows), recipe.algorithm.label
    if cost.memory <= free and (patience is None or cost.seconds <= patience):
        return
    offers = _lighter_ways(recipe, validation, free, patience)
    remedy = "use a sample of the rows, fewer inputs or a lighter method"
    if cost.memory > free:
        raise InputError(
            f"{label} on {rows:,} rows would need about {cost.memory / 1e9:,.1f} GB of memory, and "
            f"{free / 1e9:,.1f} GB are free; {remedy}.",
            tuple(offers),
        )
    raise InputError(
        f"{label} on {rows:,} rows may take about {wording.duration(cost.seconds)}; wait for it, or {remedy}.",
        (*offers, Offer("Train anyway", {"patience": None})),
    )
