"""How long a run will take and how much memory, said before it starts."""

import math
from dataclasses import replace

import psutil

from engine.algorithms.algorithm import Cost, Size
from engine.algorithms.catalogue import ALGORITHMS
from engine.algorithms.out_of_sample import AMPLE_ROWS, SHARE_OF_MANY
from engine.algorithms.target_scale import tries_scales
from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Retrain
from engine.core.settings import resolve
from engine.core.tasks import Task
from engine.preprocessing.powers import MOST_TERMS
from engine.preprocessing.preprocessor import MOST_ONE_HOT_SLOTS
from engine.preprocessing.target_statistics import FEWEST_LABELS, MOST_CLASSES
from engine.validation.class_balance import one_test_is_enough
from engine.validation.cross_validation import fits_at_once
from engine.validation.dataset import MOST_CELLS
from engine.validation.pipeline import Pipeline
from engine.validation.splitters import HoldOut, Validation

QUICK_METHODS = ("gradient_boosting", "logistic", "ridge", "kmeans")
SECONDS_PER_FIT = 0.002
FITS_TO_CHOOSE_A_SCALE = 2
COMFORTABLE_SECONDS = 30
SECONDS_PER_PREPARED_CELL = 1e-8
# The rows' answers, weights and places in the folds.
BYTES_PER_ROW = 56


def _statistics(pipeline: Pipeline) -> int:
    """How many columns the target statistics add."""
    classes, inputs = len(pipeline.dataset.classes), pipeline.dataset.inputs
    many = (
        sum(len(each.levels) >= FEWEST_LABELS for each in inputs) if pipeline.settings.get("target_statistics") else 0
    )
    return many * (min(classes, MOST_CLASSES) if classes > 2 else 1)


def _expanded_width(pipeline: Pipeline) -> int:
    settings, inputs = pipeline.settings, pipeline.dataset.inputs
    if pipeline.algorithm.coding_for(settings) == "native":
        return len(inputs) + _statistics(pipeline)
    numbers, degree = sum(each.kind != "category" for each in inputs), settings.get("degree", 1)
    powers = math.comb(numbers + degree, degree) - 1 if settings.get("products") else numbers * degree
    return max(numbers, min(powers, MOST_TERMS)) + sum(min(len(each.levels), MOST_ONE_HOT_SLOTS) for each in inputs)


def estimate_cost(pipeline: Pipeline, validation: Validation | None, rows: int | None = None) -> Cost:
    """Of the whole run, on all the dataset's rows or on this many. It is right to within a few times."""
    dataset, expanded = pipeline.dataset, _expanded_width(pipeline)
    rows = rows or len(dataset.rows)
    width = min(expanded, pipeline.settings.get("components") or expanded)
    fits = 1.0 if validation is None or not dataset.task.supervised else 1 + validation.fits(rows)
    numbers = sum(each.kind == "number" for each in dataset.inputs)
    one = pipeline.algorithm.cost(Size(rows, width, len(dataset.classes), numbers), pipeline.settings)
    raw = 0 if dataset.task.supervised and rows * len(dataset.inputs) > MOST_CELLS else 2 * len(dataset.inputs)
    memory = rows * (8 * (raw + expanded) + BYTES_PER_ROW) + max(one.memory, 16 * rows * _statistics(pipeline))
    at_once = min(fits_at_once(rows * len(dataset.inputs)), fits)
    each = (
        one.seconds / (at_once if one.one_core else 1) + SECONDS_PER_FIT + rows * expanded * SECONDS_PER_PREPARED_CELL
    )
    if dataset.task == Task.REGRESSION and tries_scales(dataset.answer_column.data, pipeline.settings):
        each *= 1 + FITS_TO_CHOOSE_A_SCALE * max(min(AMPLE_ROWS / rows, 1), SHARE_OF_MANY)
    return Cost(fits * each, at_once * memory)


def _lighter_ways(
    pipeline: Pipeline, validation: Validation | None, free: float, patience: float | None
) -> list[Retrain]:
    dataset, rows, fixes = pipeline.dataset, len(pipeline.dataset.rows), []

    def comfortable(cost: Cost) -> bool:
        return cost.memory <= free / 2 and (patience is None or cost.seconds <= COMFORTABLE_SECONDS)

    def on_sample(size: int) -> Cost:
        if validation and validation.automatic and not one_test_is_enough(dataset, size):
            return estimate_cost(pipeline, replace(validation, last_only=False), size)
        return estimate_cost(pipeline, validation, size)

    sizes = (digit * 10**power for power in range(8, 2, -1) for digit in (5, 2, 1))
    if size := next((n for n in sizes if n < rows and comfortable(on_sample(n))), None):
        fixes.append(Retrain(f"Use a sample of {size:,} rows", {"sample": size}))
    # A hold-out is drawn row by row, so it cannot stand in for a test that keeps groups or times apart.
    if validation and validation.several and not validation.keeps_apart:
        cost = estimate_cost(pipeline, HoldOut())
        if cost.memory <= free and (patience is None or cost.seconds <= patience):
            fixes.append(Retrain("Test by hold-out", {"validation": HoldOut()}))
    for other in (ALGORITHMS[key] for key in QUICK_METHODS if key != pipeline.algorithm.key):
        if dataset.task in other.tasks:
            defaults = resolve(other.settings_for(dataset.task), None, other.label)
            if comfortable(estimate_cost(replace(pipeline, algorithm=other, settings=defaults), validation)):
                return [*fixes, Retrain(f"Use {other.label}", {"algorithm": other.key})]
    return fixes


def check_affordable(pipeline: Pipeline, validation: Validation | None, patience: float | None) -> None:
    cost, free = estimate_cost(pipeline, validation), psutil.virtual_memory().available
    rows, label = len(pipeline.dataset.rows), pipeline.algorithm.label
    if cost.memory <= free and (patience is None or cost.seconds <= patience):
        return
    fixes = _lighter_ways(pipeline, validation, free, patience)
    remedy = "use a sample of the rows, fewer inputs or a lighter method"
    if cost.memory > free:
        raise InputError(
            f"{label} on {rows:,} rows would need about {cost.memory / 1e9:,.1f} GB of memory, and "
            f"{free / 1e9:,.1f} GB are free; {remedy}.",
            tuple(fixes),
        )
    raise InputError(
        f"{label} on {rows:,} rows may take about {wording.duration(cost.seconds)}; wait for it, or {remedy}.",
        (*fixes, Retrain("Train anyway", {"patience": None})),
    )
