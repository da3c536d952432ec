"""A method's settings as sliders. A setting's limits say what is allowed; a slider spans what is worth seeing."""

from dataclasses import replace
from typing import Any

import numpy as np

from engine.core.settings import Setting
from engine.training.run import Run
from engine.validation.dataset import Dataset

STOPS = 8
# Beyond these, more only costs time.
USEFUL_UP_TO = {"max_depth": 20, "trees": 300, "copies": 100, "epochs": 300, "clusters": 12, "bins": 30}
COUNTS_OF_ROWS = {"neighbours", "min_leaf", "leaves", "centres", "batch_size"}
COUNTS_OF_COLUMNS = {"columns_per_split", "components"}
MOST_ROWS_COUNTED = 200
# A strength that works by factors is turned this far each way.
FACTOR = 1_000
ARCHITECTURES = ((1,), (2,), (4,), (16,), (64,), (32, 32), (128, 64))
# Each makes a method more or less flexible, so the first of them that it has is the one to begin with.
TELLING: tuple[str, ...] = (
    "neighbours",
    "gamma",
    "c",
    "max_depth",
    "leaves",
    "penalty",
    "layers",
    "shrinkage",
    "clusters",
)
TELLING += ("radius", "degree")
# The end of each at which the model is simpler: smoother, smaller or less trained. Choices run in their listed order.
SIMPLER_WHEN_LOW = {
    *("degree", "products", "date_parts", "components", "kernel", "kernel_degree", "c", "gamma", "centres"),
    *("max_depth", "leaves", "confidence", "bins", "trees", "copies", "layers", "epochs", "iterations"),
}
SIMPLER_WHEN_HIGH = {
    *("penalty", "neighbours", "min_leaf", "pruning", "shrinkage", "smoothing", "variance_floor", "epsilon"),
    *("weight_decay", "dropout"),
}


def sliders_for(run: Run, dataset: Dataset) -> tuple[Setting, ...]:
    """The most telling first. Each has the run's own value as its default, and within its span."""
    declared, values = run.pipeline.algorithm.settings_for(run.task), run.pipeline.settings
    sliders = [_as_slider(setting, run, dataset) for setting in declared if _has_effect(setting, dataset)]
    return tuple(
        sorted(
            (slider for slider in sliders if slider is not None),
            key=lambda slider: (not slider.applies(values), (*TELLING, slider.name).index(slider.name)),
        )
    )


def stops(slider: Setting) -> list[Any]:
    """A few values from end to end, with the run's own among them unless that is automatic."""
    if slider.kind in ("choice", "flag"):
        return [value for value, _ in slider.choices] or [False, True]
    spaced = (np.geomspace if slider.log else np.linspace)(slider.low, slider.high, STOPS)
    if slider.kind == "whole" and slider.high - slider.low < STOPS + 2:
        spaced = np.arange(slider.low, slider.high + 1)
    rounded = (round(each) if slider.kind == "whole" else float(f"{each:.2g}") for each in spaced)
    values = {slider.check(min(max(each, slider.low), slider.high)) for each in rounded}
    return sorted(values | {slider.default} - {None})


def _has_effect(setting: Setting, dataset: Dataset) -> bool:
    if setting.name in ("calibrate", "target_scale"):  # these train several times, and make no model simpler
        return False
    if setting.name == "date_parts":
        return any(each.kind == "date" for each in dataset.inputs)
    return setting.name not in ("degree", "products", "normalise") or any(each.continuous for each in dataset.inputs)


def _as_slider(setting: Setting, run: Run, dataset: Dataset) -> Setting | None:
    value = run.pipeline.settings[setting.name]
    if setting.kind == "layers":
        if run.pipeline.algorithm.reads_images:
            return None
        texts = dict.fromkeys(setting.show(each) for each in sorted((*ARCHITECTURES, value), key=sum))
        return replace(setting, kind="choice", default=setting.show(value), choices=tuple((t, t) for t in texts))
    if setting.kind not in ("whole", "number"):
        return replace(setting, default=value)
    low, high = _span(setting, run, dataset)
    if value is not None:
        low, high = min(low, value), max(high, value)
    slider = replace(setting, default=value, low=low, high=high, log=setting.log and low > 0, slider=True)
    return slider if low < high else None


def _span(setting: Setting, run: Run, dataset: Dataset) -> tuple[float, float]:
    name, low, high = setting.name, setting.low, setting.high
    if name in COUNTS_OF_ROWS:
        return low, min(high, len(dataset.rows) // 3, MOST_ROWS_COUNTED)
    if name in COUNTS_OF_COLUMNS:
        return low, min(high, len(dataset.inputs))
    if setting.kind == "whole" or not setting.log:
        return low, min(high, USEFUL_UP_TO.get(name, high))
    path = run.model.details.get("penalties", np.empty(0)) if name == "penalty" else np.empty(0)
    if len(path := path[path > 0]) > 1:
        ends = path.min(), path.max()
    else:
        middle = setting.default or min(1 / len(dataset.inputs) if name == "gamma" else 1, high / 10)
        ends = middle / FACTOR, middle * FACTOR
    return max(low, float(f"{ends[0]:.1g}")), min(high, float(f"{ends[1]:.1g}"))
