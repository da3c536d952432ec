"""Putting made-up rows to a model: which rows, how many there is time for, and which of its outputs is meant."""

import math
import time
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from engine import wording
from engine.errors import InputError
from engine.models.model import Model
from engine.prepare.inputs import label_places
from engine.prepare.summaries import Summaries
from engine.work import Work

SECONDS = 2.0
CELLS_AT_ONCE = 2_000_000
LONG_ENOUGH_TO_TIME = 0.02
ROWS_TIMED = (16, 128, 1_024, 8_192)

_costs: WeakKeyDictionary[Model, float] = WeakKeyDictionary()


def summaries_of(model: Model) -> Summaries:
    if model.summaries is None:
        raise InputError("This model was saved with no summary of its inputs; train and save it again to see this.")
    return model.summaries


def affordable_rows(model: Model, row: np.ndarray, seconds: float | None, work: Work) -> float:
    """How many predictions fit in the time. A model is timed once, so that its pictures agree with each other."""
    if seconds is None:
        return math.inf
    if model not in _costs:
        like = model.summaries.background(model.inputs, ROWS_TIMED[0]) if model.summaries else row[None]
        model.outputs(like[:1], work.quiet())  # the first call may have kernels to load
        for count in ROWS_TIMED:
            started = time.perf_counter()
            model.outputs(np.asfortranarray(np.resize(like, (count, len(row)))), work.quiet())
            if (taken := time.perf_counter() - started) > LONG_ENOUGH_TO_TIME:
                break
        _costs[model] = taken / count
    return seconds / _costs[model]


def power_of_two(wanted: float, fewest: int, most: int) -> int:
    """Coarse steps, so that a little more or less speed seldom changes a result."""
    return 2 ** int(math.log2(min(max(wanted, fewest), most)))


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

    def show(self, output: float) -> str:
        return wording.number(output) if self.factor == 1 else wording.percent(round(output, 9))

    def show_change(self, change: float) -> str:
        size = wording.number(abs(change), 3) if self.factor == 1 else f"{abs(change) * self.factor:.1f}"
        return size if self.factor == 1 else f"{size} points"


def measure_of(model: Model, label: str = "") -> Measure:
    if model.classes:
        of = f" of {wording.quoted(label)}" if label else ""
        return Measure(f"the chance{of}", f"Chance of {label} (%)" if label else "Chance (%)", 100)
    if model.task == "survival":
        return Measure("the risk", f"Risk of {model.event} (higher is sooner)")
    return Measure(f"the predicted {wording.quoted(model.target)}", f"Predicted {model.target}")
