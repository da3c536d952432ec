"""One setting turned from end to end, with the others as the run had them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.core.charts import Axis, Line
from engine.core.errors import InputError
from engine.core.settings import Setting
from engine.explain.what_if.refits import folds_of, rows_for_sweep, with_settings
from engine.explain.what_if.sliders import SIMPLER_WHEN_HIGH, SIMPLER_WHEN_LOW, dials_for, stops
from engine.training.run import Run
from engine.validation.cross_validation import Fold
from engine.validation.pipeline import Recipe


@dataclass(frozen=True, eq=False)
class Sweep:
    """There is a recipe for each of `values`. `remark` says if the folds were cut down to save time."""

    dial: Setting
    values: list[Any]
    recipes: list[Recipe]
    remark: str

    @property
    def x(self) -> np.ndarray:
        return np.array(self.values if self.dial.slider else range(len(self.values)), float)

    @property
    def axis(self) -> Axis:
        dial = self.dial
        if dial.slider:
            return Axis(dial.label, "whole" if dial.kind == "whole" and not dial.log else "number", log=dial.log)
        return Axis(dial.label, "category", tuple(map(dial.show, self.values)))

    def simplest(self, places: list[int]) -> int | None:
        """None if the setting has no simpler end."""
        if self.dial.name in SIMPLER_WHEN_LOW:
            return min(places)
        return max(places) if self.dial.name in SIMPLER_WHEN_HIGH else None

    def at(self, place: int) -> str:
        return f"{self.dial.label.lower()} {self.dial.show(self.values[place])}"

    def marker(self, low: float, high: float) -> tuple[Line, ...]:
        """At the run's own value, unless that is automatic."""
        if self.dial.default not in self.values:
            return ()
        x = np.full(2, self.x[self.values.index(self.dial.default)])
        return (Line(x, np.array([low, high]), "This run", "ink", dashed=True),)


def _usable(run: Run) -> list[Setting]:
    return [dial for dial in dials_for(run, run.question) if dial.applies(run.recipe.settings)]


def setting_option(run: Run) -> Setting:
    if not (labels := tuple((dial.name, dial.label) for dial in _usable(run))):
        raise InputError(f"{run.recipe.algorithm.label} has no setting to vary; choose another method.")
    return Setting("setting", "Setting", "The one to vary.", kind="choice", default=labels[0][0], choices=labels)


def plan_sweep(run: Run, name: str) -> tuple[Sweep, list[Fold]]:
    dial = next(each for each in _usable(run) if each.name == name)
    values, folds = stops(dial), folds_of(run)
    recipes = [with_settings(run.recipe, **{name: value}) for value in values]
    rows = rows_for_sweep(recipes, folds)
    sampled = rows < max(len(fold.train) for fold in folds)
    remark = f" To save time, only {rows:,} training rows were used." if sampled else ""
    return Sweep(dial, values, recipes, remark), [fold.stretch(0, rows) for fold in folds]
