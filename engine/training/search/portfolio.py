"""What Find best tries, and in what order. The list is fixed: tuning on a small table mostly fits its noise."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.algorithms.blend import BLEND
from engine.algorithms.catalogue import ALGORITHMS
from engine.algorithms.reshaping import Shape
from engine.algorithms.target_scale import tries_scales
from engine.core.settings import Values, resolve
from engine.validation.dataset import Dataset
from engine.validation.pipeline import Pipeline

MOST_NUMBERS_FOR_PRODUCTS = 20
FEWEST_PIXELS = 48  # an 8 by 8 image, less its blank border pixels
ROOT, AUTO = {"target_scale": "root"}, {"target_scale": "auto"}

# Methods that cannot do the task are passed over. The first is always tried to the end, so it is a quick one.
PORTFOLIO: tuple[tuple[str, Values, Shape], ...] = (
    ("lda", {}, ""),
    ("ridge", AUTO, ""),
    ("gradient_boosting", {}, ""),
    ("mlp", ROOT, "bends"),
    ("svm", {"c": 3}, "even"),
    ("random_forest", {"min_leaf": 2}, ""),
    ("gradient_boosting", ROOT | {"leaves": 63, "min_leaf": 3, "column_share": 0.7}, ""),
    ("mlp", {"layers": (256, 256), "dropout": 0.05}, "even"),
    ("logistic", {}, "bends"),
    ("ridge", AUTO, "bends"),
    ("kernel_ridge", ROOT, "even"),
    ("logistic", {}, ""),
    ("svm", {"c": 20}, ""),
    ("gradient_boosting", ROOT | {"leaves": 4, "column_share": 0.25}, ""),
    ("mlp", {"layers": (128, 128, 128), "dropout": 0.15, "learning_rate": 0.002}, "bends"),
    ("qda", {}, ""),
    ("knn", {}, "even"),
    ("lasso", AUTO, ""),
    ("logistic", {"regularisation": "l1"}, ""),
    ("kernel_ridge", {}, "bends"),
    ("mlp", {}, ""),
    ("logistic", {"degree": 2, "products": True}, ""),
    ("ridge", AUTO | {"degree": 2, "products": True}, ""),
    ("svm", {}, "bends"),
    ("random_forest", ROOT | {"min_leaf": 5, "trees": 200}, ""),
    ("gradient_boosting", {"learning_rate": 0.03, "trees": 3_000, "column_share": 0.3, "penalty": 3}, ""),
    ("mlp", ROOT | {"layers": (512, 256), "dropout": 0.25, "patience": 40}, "bends"),
)
# The first entry of whichever of these is quicker is tried to the end too, as a straight line can miss everything.
TREE_ENSEMBLES = ("gradient_boosting", "random_forest")


def pipeline_for(dataset: Dataset, key: str, settings: Values, fixed: Values, seed: int) -> Pipeline:
    """Those of the `fixed` settings that the method has overrule `settings`."""
    algorithm = ALGORITHMS[key]
    declared = algorithm.settings_for(dataset.task)
    given = {**settings, **{each.name: fixed[each.name] for each in declared if each.name in fixed}}
    return Pipeline(dataset, algorithm, resolve(declared, given, algorithm.label), seed)


@dataclass(frozen=True, eq=False)
class Candidate:
    plain: Pipeline
    shape: Shape

    def member(self, weight: float) -> Values:
        plain = self.plain
        return {"algorithm": plain.algorithm.key, "settings": plain.settings, "weight": weight, "shape": self.shape}

    @property
    def pipeline(self) -> Pipeline:
        return (
            replace(self.plain, algorithm=BLEND, settings={"members": [self.member(1.0)]}) if self.shape else self.plain
        )


def candidates(dataset: Dataset, fixed: Values, seed: int) -> Iterator[Candidate]:
    numbers, like_pixels = sum(each.continuous for each in dataset.inputs), _like_pixels(dataset)
    skewed = not dataset.classes and tries_scales(dataset.answer_column.data, AUTO)
    for key, settings, shape in PORTFOLIO:
        if dataset.task not in ALGORITHMS[key].tasks:
            continue
        if settings.get("products") and not 0 < numbers <= MOST_NUMBERS_FOR_PRODUCTS:
            continue
        # Members on different scales err differently, and choosing one for each would treble the time.
        settings = {"target_scale": "plain", **settings} if skewed else {**settings, "target_scale": "plain"}
        if like_pixels and shape:
            settings, shape = {**settings, "normalise": key not in ("svm", "knn", "kernel_ridge")}, ""
        declared = {each.name for each in ALGORITHMS[key].settings_for(dataset.task)}
        pipeline = pipeline_for(dataset, key, {name: settings[name] for name in declared & {*settings}}, fixed, seed)
        # A winner that cannot balance the classes would ignore the wish.
        if pipeline.cut or not (dataset.classes and fixed.get("class_weights") == "balanced"):
            standardised = pipeline.settings.get("normalise") and not pipeline.settings.get("components")
            yield Candidate(pipeline, shape if standardised else "")


def _like_pixels(dataset: Dataset) -> bool:
    """Many numbers on one scale. Normalising those would blow up the ones that hardly vary."""
    if len(dataset.columns) < FEWEST_PIXELS or not all(each.kind == "number" for each in dataset.columns):
        return False
    spans = np.nan_to_num([np.fmax.reduce(each.data) - np.fmin.reduce(each.data) for each in dataset.columns])
    return bool(np.median(spans) >= 0.9 * spans.max())
