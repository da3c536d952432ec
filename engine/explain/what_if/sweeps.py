"""One setting turned from end to end, with the others as the run had them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.core.charts import Axis, Line
from engine.core.errors import InputError
from engine.core.settings import Setting
from engine.explain.what_if.refits import folds_of, rows_for_sweep, with_settings
from engine.explain.what_if.sliders import SIMPLER_WHEN_HIGH, SIMPLER_WHEN_LOW, sliders_for, stops
from engine.training.run import Run
from engine.validation.cross_validation import Fold
from engine.validation.pipeline import Pipeline


@dataclass(frozen=True, eq=False)
class Sweep:
    """There is a pipeline for each of `values`. `remark` says if the folds were cut down to save time."""

    slider: Setting
    values: list[Any]
    pipelines: list[Pipeline]
    remark: str

    @property
    def x(self) -> np.ndarray:
        return np.array(self.values if self.slider.slider else range(len(self.values)), float)

    @property
    def axis(self) -> Axis:
        slider = self.slider
        if slider.slider:
            return Axis(
                slider.label, "whole" if slider.kind == "whole" and not slider.log else "number", log=slider.log
            )
        return Axis(slider.label, "category", tuple(map(slider.show, self.values)))

    def simplest(self, places: list[int]) -> int | None:
        """None if the setting has no simpler end."""
        if self.slider.name in SIMPLER_WHEN_LOW:
            return min(places)
        return max(places) if self.slider.name in SIMPLER_WHEN_HIGH else None

    def at(self, place: int) -> str:
        return f"{self.slider.label.lower()} {self.slider.show(self.values[place])}"

    def marker(self, low: float, high: float) -> tuple[Line, ...]:
        """At the run's own value, unless that is automatic."""
        if self.slider.default not in self.values:
            return ()
        x = np.full(2, self.x[self.values.index(self.slider.default)])
        return (Line(x, np.array([low, high]), "This run", "ink", dashed=True),)


def _usable(run: Run) -> list[Setting]:
    return [slider for slider in sliders_for(run, run.dataset) if slider.applies(run.pipeline.settings)]


def setting_option(run: Run) -> Setting:
    if not (labels := tuple((slider.name, slider.label) for slider in _usable(run))):
        raise InputError(f"{run.pipeline.algorithm.label} has no setting to vary; choose another method.")
    return Setting("setting", "Setting", "The one to vary.", kind="choice", default=labels[0][0], choices=labels)


def plan_sweep(run: Run, name: str) -> tuple[Sweep, list[Fold]]:
    slider = next(each for each in _usable(run) if each.name == name)
    values, folds = stops(slider), folds_of(run)
    pipelines = [with_settings(run.pipeline, **{name: value}) for value in values]
    rows = rows_for_sweep(pipelines, folds)
    sampled = rows < max(len(fold.train) for fold in folds)
    remark = f" To save time, only {rows:,} training rows were used." if sampled else ""
    return Sweep(slider, values, pipelines, remark), [fold.stretch(0, rows) for fold in folds]
