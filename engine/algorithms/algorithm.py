"""What a catalogue entry declares, what its fit is given, and what that returns."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from engine.core import wording
from engine.core.notes import Note
from engine.core.settings import Setting, Values, choices
from engine.core.splitting import RowStructure, Split
from engine.core.tasks import CLASSES, NUMBERS, Task
from engine.core.work import Work
from engine.predictors.predictor import Predictor
from engine.preprocessing.inputs import Input, take_rows
from engine.preprocessing.preprocessor import NATIVE_PREPARATION, NUMERIC_PREPARATION, Coding

Approach = Literal["generative", "probabilities", "direct", "groups"]
APPROACHES: dict[Approach, str] = {
    "generative": "It is generative: it models what each class looks like.",
    "probabilities": "It models the probability of each class.",
    "direct": "It fits the answer directly.",
    "groups": "It needs no target.",
}

CLASS_WEIGHTS = Setting(
    "class_weights",
    "Class weights",
    "Balanced makes a rare class count as much as a common one in the answer. The probabilities stay true.",
    kind="choice",
    default="none",
    choices=choices(none="None", balanced="Balanced"),
    tasks=CLASSES,
    advanced=True,
)
CALIBRATE = Setting(
    "calibrate",
    "Calibrate probabilities",
    "Learns how sure each answer should be, by a test among the training rows. The likeliest class stays the same.",
    kind="flag",
    default=True,
    tasks=CLASSES,
    advanced=True,
)
TARGET_SCALE = Setting(
    "target_scale",
    "Scale of the target",
    "A target with a few very large values may be easier to learn as its log or root. Predictions keep your units.",
    kind="choice",
    default="auto",
    choices=choices(auto="Whichever tests best", plain="As it is", log="Log", root="Square root"),
    tasks=NUMBERS,
    advanced=True,
)

# Places among some training rows, and outputs for them in the shape that `predict` gives.
Outputs = tuple[np.ndarray, np.ndarray]
# This many are enough to calibrate by, or to choose a scale.
ROWS_JUDGED = 3_000


@dataclass(frozen=True, eq=False)
class TrainingData:
    """Prepared training rows. The matrix belongs to the caller: a fit must not change it.

    `answers` is float64 in regression, where `classes` is 0; otherwise it is int32, and every class has a row.
    In survival, `answers` has two columns: the time, and 1 if the event ended it. Clustering has no use for it.
    `slot_counts` is above 0 for a column that holds a category's slots. `weights` average 1.
    `pixels` are the columns that the image coding scaled together. `inputs` are those of the raw matrix.
    A fit that tests among its own rows does so by `inner_splits`, or row by row if their `structure` is independent.
    """

    matrix: np.ndarray
    answers: np.ndarray
    classes: int
    weights: np.ndarray
    slot_counts: np.ndarray
    names: tuple[str, ...]
    seed: int
    pixels: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    inputs: tuple[Input, ...] = ()
    structure: RowStructure = field(default_factory=RowStructure)

    def inner_splits(self, count: int) -> list[Split]:
        """At most `count`, those with most to learn from first. Every class has a training row in each."""
        rows, strata = len(self.answers), self.answers if self.classes else None
        splits = self.structure.splits(rows, count, self.seed, strata)
        splits = splits if self.structure.times is None else splits[::-1][:count]
        whole = map(self._with_every_class, splits or RowStructure().splits(rows, count, self.seed, strata))
        return [each for each in whole if len(each.test)]

    def take(self, rows: np.ndarray) -> "TrainingData":
        matrix, structure = take_rows(self.matrix, rows), self.structure.take(rows)
        return replace(self, matrix=matrix, answers=self.answers[rows], weights=self.weights[rows], structure=structure)

    def members(self, rows: np.ndarray, share: float) -> list[np.ndarray]:
        """Of each class, a random `share` of its members among these rows, and at least one."""
        order = np.random.default_rng(self.seed).permutation(rows)
        classes = (order[self.answers[order] == code] for code in range(self.classes))
        return [each[: math.ceil(share * len(each))] for each in classes]

    def _with_every_class(self, split: Split) -> Split:
        train = split.training(len(self.answers))
        if not self.classes or (sizes := np.bincount(self.answers[train], minlength=self.classes)).all():
            return split
        lent = np.unique(self.answers, return_index=True)[1][sizes == 0]
        return Split(np.setdiff1d(split.test, lent), np.union1d(train, lent))

    @property
    def class_weights(self) -> np.ndarray:
        return self.class_totals() / np.bincount(self.answers)

    def class_totals(self) -> np.ndarray:
        return np.bincount(self.answers, self.weights, self.classes)


@dataclass(frozen=True, eq=False)
class Fit:
    """`labels` are the training rows' clusters, where the fit has them already.

    `tuned` holds settings that repeat what it may have chosen by testing among the training rows.
    `out_of_fold` holds places among the training rows, and outputs for them from models that had not seen them.
    """

    predictor: Predictor
    details: Mapping[str, np.ndarray] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    labels: np.ndarray | None = None
    tuned: Values = field(default_factory=dict)
    out_of_fold: tuple[np.ndarray, np.ndarray] | None = None


@dataclass(frozen=True)
class Size:
    """Of a prepared matrix. `classes` is 0 where there are none, and `numbers` counts the inputs that are numbers."""

    rows: int
    width: int
    classes: int
    numbers: int


@dataclass(frozen=True)
class Cost:
    """Of one fit, to within a few times: `seconds` on two ordinary cores, and `memory` in bytes beyond the matrix.

    A fit that keeps to `one_core` is no slower for having others beside it. A model that `keeps_rows` may be
    as large as its matrix.
    """

    seconds: float
    memory: float = 0.0
    one_core: bool = False
    keeps_rows: bool = False


def linear_cost(size: Size, settings: Values) -> Cost:
    """For a method that makes a few passes over the rows, or factorises their covariance."""
    cells = size.rows * size.width
    return Cost(cells * (2e-8 + size.width * 1e-10) + size.width**3 * 1e-10, 16 * cells + 32 * size.width**2)


@dataclass(frozen=True)
class Algorithm:
    """`summary` says what it does and `works_well` when to choose it. `pictures` are keys of the run views.

    `particulars` are the conventions that decide its numbers, for the manual.
    `pictures_if_linear` are listed only for a run whose settings made it a plain weighted sum.
    A `specialist` suits few tables, so Compare all and bagging leave it out.
    Balanced class weights only move the decision, unless the method would overlook a rare class without them. Then
    it `weighs_classes` in its fit, and must give probabilities at the real base rate all the same.
    `left_out` makes a fit's `out_of_fold` on demand, where its predictor can do so without training again.
    A regression method that `rescales` may be given the log or the root of its target.
    """

    key: str
    label: str
    family: str
    tasks: tuple[Task, ...]
    approach: Approach
    summary: str
    works_well: str
    fit: Callable[[TrainingData, Values, Work], Fit]
    coding: Coding | Callable[[Values], Coding]
    own_settings: tuple[Setting, ...] = ()
    pictures: tuple[str, ...] = ()
    pictures_if_linear: tuple[str, ...] = ()
    particulars: str = ""
    cost: Callable[[Size, Values], Cost] = linear_cost
    specialist: bool = False
    weighs_classes: bool = False
    left_out: Callable[[Predictor, TrainingData, Work], Outputs | None] | None = None
    rescales: bool = True

    @property
    def settings(self) -> tuple[Setting, ...]:
        """Its own, the target's scale, then those of its preprocessor that it does not declare differently itself."""
        if self.coding == "raw":
            return self.own_settings
        own = {setting.name for setting in self.own_settings}
        preprocessor = NATIVE_PREPARATION if self.coding in ("native", "image") else NUMERIC_PREPARATION
        scale = (TARGET_SCALE,) if self.rescales and Task.REGRESSION in self.tasks else ()
        return (*self.own_settings, *scale, *(setting for setting in preprocessor if setting.name not in own))

    @property
    def purposes(self) -> str:
        """As in 'predicts classes and numbers'."""
        return wording.listed(task.purpose for task in self.tasks).replace(" and predicts", " and")

    @property
    def reads_images(self) -> bool:
        """Then a column's place matters: constant numbers stay among the inputs, which keep the table's order."""
        return self.coding == "image"

    def settings_for(self, task: Task) -> tuple[Setting, ...]:
        return tuple(setting for setting in self.settings if not setting.tasks or task in setting.tasks)

    def describe(self, task: Task, values: Values) -> str:
        """Its name, with the settings that are not its defaults."""
        changed = [
            _in_a_title(setting, values[setting.name])
            for setting in self.settings_for(task)
            if values.get(setting.name, setting.default) != setting.default and setting.applies(values)
        ]
        return ", ".join([self.label, *changed])

    def coding_for(self, settings: Values) -> Coding:
        return self.coding(settings) if callable(self.coding) else self.coding


def _in_a_title(setting: Setting, value: object) -> str:
    if setting.name == CALIBRATE.name:
        return "calibrated" if value else "not calibrated"
    if setting.name == TARGET_SCALE.name:
        return "target as it is" if value == "plain" else f"{setting.show(value).lower()} of the target"
    return f"{setting.label[0].lower()}{setting.label[1:]} {setting.show(value)}"
