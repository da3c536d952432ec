"""Putting made-up rows to a model: which rows, how many there is time for, and which of its outputs is meant."""

import math
from dataclasses import dataclass

import numpy as np

from engine.core import wording
from engine.core.errors import InputError
from engine.core.tasks import Task
from engine.predictors.model import Model
from engine.preprocessing.matching import label_places
from engine.preprocessing.summaries import Summaries

SECONDS = 1.0
CELLS_AT_ONCE = 2_000_000


def summaries_of(model: Model) -> Summaries:
    if model.summaries is None:
        raise InputError("This model was saved with no summary of its inputs; train and save it again to see this.")
    return model.summaries


def affordable_rows(model: Model, seconds: float | None) -> float:
    """How many predictions fit in the time."""
    return math.inf if seconds is None else seconds / model.seconds_per_row


def power_of_two(wanted: float, fewest: int, most: int) -> int:
    return 2 ** int(math.log2(min(max(wanted, fewest), most)))


def differs(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Two gaps are alike."""
    return (one != other) & ~(np.isnan(one) & np.isnan(other))


def class_place(model: Model, label: str) -> int:
    place = int(label_places(model.classes, [str(label)])[0])
    if place < 0:
        remedy = f"choose one of {wording.names(model.classes)}" if model.classes else "it predicts a number"
        raise InputError(f"The model has no class {wording.quoted(label)}; {remedy}.")
    return place


@dataclass(frozen=True)
class Measure:
    """An output as people read it: `factor` times the model's own number."""

    noun: str
    axis: str
    factor: float = 1.0
    year: bool = False

    def show(self, output: float) -> str:
        return wording.number(output, year=self.year) if self.factor == 1 else wording.chance(round(output, 9))

    def show_size(self, size: float) -> str:
        """Of a change that is in the axis's units already."""
        return wording.number(size, 3) if self.factor == 1 else f"{size:.{2 if size < 0.095 else 1}f}"

    def show_change(self, change: float) -> str:
        return self.show_size(abs(change) * self.factor) + ("" if self.factor == 1 else " points")


def measure_of(model: Model, label: str = "") -> Measure:
    if model.classes:
        if label and model.target and len(model.classes) == 2:  # "1" and "yes" say nothing by themselves
            noun = f"the chance that {wording.quoted(model.target)} is {wording.quoted(label)}"
            return Measure(noun, f"Chance that {model.target} is {label} (%)", 100)
        of = f" of {wording.quoted(label)}" if label else ""
        return Measure(f"the chance{of}", f"Chance of {label} (%)" if label else "Chance (%)", 100)
    if model.task == Task.SURVIVAL:
        return Measure("the risk score", f"Risk score for {model.event} (higher is sooner)")
    year = wording.names_years(model.target)
    return Measure(f"the predicted {wording.quoted(model.target)}", f"Predicted {model.target}", year=year)
