"""A trained model: its inputs, its preprocessor and its predictor. It takes raw tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from engine.core import wording
from engine.core.compiled import serial_blas
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.settings import Setting
from engine.core.tasks import Task
from engine.core.work import Work
from engine.edits.derivation import Derivation, derive
from engine.predictors.adjustments import Adjustment, Calibration, TargetScale, joined
from engine.predictors.decision import BaseRates, Cut, decide, moved
from engine.predictors.intervals import Intervals
from engine.predictors.predictor import Predictor, predict_in_blocks
from engine.predictors.survival import SurvivalTrees
from engine.preprocessing.inputs import Input
from engine.preprocessing.matching import match_inputs
from engine.preprocessing.out_of_range import range_notes
from engine.preprocessing.preprocessor import Preprocessor
from engine.preprocessing.summaries import Summaries
from engine.tables.column import Column, Style
from engine.tables.table import Table
from engine.version import __version__

TIMES = Setting(
    "times",
    "At times",
    "The times at which to give the chance of no event, as in 365 730. Use the unit of the training table.",
    "numbers",
    (),
    high=1e12,
)


@dataclass(frozen=True, eq=False)
class Prediction:
    """One value for each row: a label as the training file spelt it, a number, a risk or a cluster's name.

    `probabilities` has a column for each of `classes`, and is None but in classification.
    `codes` holds each value's place in `classes`.
    """

    values: np.ndarray
    probabilities: np.ndarray | None
    classes: tuple[str, ...]
    notes: tuple[Note, ...]
    codes: np.ndarray | None = None

    def as_column(self, name: str) -> Column:
        if self.codes is None:
            return Column(name, "number", self.values.copy())
        return Column(name, "category", self.codes.copy(), pa.array(self.classes))


@dataclass(frozen=True, eq=False)
class Model:
    """`details` is what the fit learned beyond the predictor, for pictures. `summary` says how good the model proved.

    `positive` is the class that precision, recall and odds are about; it is empty where no class is singled out.
    In survival, `target` is the time, and `positive` is the value of the column `event` that means the event.
    `follow_up` is the longest time in training; older models do not know theirs.
    In clustering there is no target, and `classes` names the clusters.
    Of two classes, the positive one is given from a probability of `threshold`, if there is one.
    More classes that were weighed equally are decided by their `base_rates`.
    `derivations` make those inputs and answers that were edited or added before training.
    `predictor` is the method's own, and any `adjustment` turns what that gives into the model's outputs.
    """

    algorithm: str
    task: Task
    target: str
    classes: tuple[str, ...]
    positive: str
    settings: Mapping[str, Any]
    inputs: tuple[Input, ...]
    preprocessor: Preprocessor
    predictor: Predictor
    details: Mapping[str, np.ndarray]
    training_rows: int
    seed: int
    scores: Mapping[str, float] = field(default_factory=dict)
    summary: str = ""
    version: str = __version__
    event: str = ""
    threshold: float | None = None
    summaries: Summaries | None = None
    intervals: Intervals | None = None
    target_style: Style | None = None
    derivations: tuple[Derivation, ...] = ()
    base_rates: BaseRates | None = None
    follow_up: float | None = None
    adjustment: Adjustment | None = None

    def __repr__(self) -> str:
        return f"<Model {self.algorithm} of {self.title} from {wording.count(len(self.inputs), 'input')}>"

    @property
    def title(self) -> str:
        """What it gives."""
        return self.task.describe(self.target, self.event)

    @property
    def adjusted(self) -> Predictor:
        return joined(self.predictor, self.adjustment)

    @property
    def scale(self) -> TargetScale | None:
        return self.adjustment if isinstance(self.adjustment, TargetScale) else None

    @property
    def calibration(self) -> Calibration | None:
        return self.adjustment if isinstance(self.adjustment, Calibration) else None

    @property
    def fitted_target(self) -> str:
        """What the predictor itself gives, such as 'the log of price'."""
        return self.scale.describe(self.target) if self.scale else self.target

    @property
    def seconds_per_row(self) -> float:
        """What a prediction costs. It is reckoned, not timed, so that a model always gets the same pictures."""
        preprocessor = self.preprocessor
        cells = len(self.inputs) + preprocessor.expanded_width + len(self.classes)
        products = 0 if preprocessor.components is None else preprocessor.components.loadings.size
        return self.predictor.seconds_per_row + 5e-9 * cells + 6e-11 * products

    @property
    def threshold_in_words(self) -> str:
        """Empty where the likeliest class is given."""
        if self.base_rates:
            return "The prediction is the class whose probability is highest for its usual share of the rows."
        if (cut := moved(self.cut)) is None:
            return ""
        return f"The prediction is {wording.quoted(self.positive)} wherever its probability is at least {cut[1]:.12g}."

    @property
    def cut(self) -> Cut | None:
        """What `decide` needs to turn this model's outputs into classes."""
        return self.base_rates if self.threshold is None else (self.classes.index(self.positive), self.threshold)

    def read_inputs(self, table: Table) -> tuple[np.ndarray, list[Note]]:
        """The raw matrix of any table, with notes on how it was read."""
        table, notes = self.derived(table)
        raw, matching_notes = match_inputs(self.inputs, table)
        return raw, notes + matching_notes

    def outputs(self, raw: np.ndarray, work: Work) -> np.ndarray:
        """Class probabilities, or one column of numbers, for a raw matrix."""
        return predict_outputs(self.preprocessor, self.adjusted, raw, work)

    def adjust(self, own: np.ndarray) -> np.ndarray:
        """The outputs that go with what the predictor, or a part of it, gives."""
        return own if self.adjustment is None else self.adjustment.apply(own)

    def derived(self, table: Table) -> tuple[Table, list[Note]]:
        """The table with every input, and the true answers if it can give them, whether it is raw or edited."""
        inputs = [each.name for each in self.inputs]
        try:
            return derive(self.derivations, [*inputs, self.target, self.event], table, Work())
        except InputError:
            return derive(self.derivations, inputs, table, Work())

    def predict(self, table: Table, *, work: Work | None = None) -> Prediction:
        """Columns are matched by name. No row is lost or moved."""
        if not isinstance(table, Table):
            raise InputError("Predictions need a Table; make one with read_table or Table.from_frame.")
        raw, notes = self.read_inputs(table)
        notes += gap_notes(np.isnan(raw).sum(axis=0), self.inputs, self.preprocessor)
        notes += range_notes(raw, self.inputs, self.summaries)
        return self.decided(self.outputs(raw, work or Work()), notes)

    def decided(self, outputs: np.ndarray, notes: Sequence[Note]) -> Prediction:
        if not self.classes:
            return Prediction(outputs[:, 0], None, (), tuple(notes))
        codes, chances = (
            decide(outputs, self.cut).astype(np.int32),
            outputs if self.task == Task.CLASSIFICATION else None,
        )
        return Prediction(np.array(self.classes, object)[codes], chances, self.classes, tuple(notes), codes)

    @property
    def _survival_trees(self) -> SurvivalTrees:
        if not isinstance(self.predictor, SurvivalTrees):
            raise InputError("This model has no survival curves; train one on a time and an event.")
        return self.predictor

    @property
    def landmarks(self) -> list[float]:
        """A few round times that span the events seen in training."""
        times = np.quantile(self._survival_trees.times, [0.25, 0.5, 0.9])
        return sorted({float(f"{time:.2g}") for time in times})

    @property
    def horizon(self) -> float:
        """The latest time that it has a chance for. A landmark may have been rounded up past the last time seen."""
        return max(self.follow_up or float(self._survival_trees.times.max()), self.landmarks[-1])

    def survival(self, table: Table, times: Sequence[float] | float, *, work: Work | None = None) -> np.ndarray:
        """Each row's chance of being free of the event, with a column for each of `times`. NaN past the `horizon`."""
        trees = self._survival_trees
        if not isinstance(table, Table):
            raise InputError("Predictions need a Table; make one with read_table or Table.from_frame.")
        asked = np.atleast_1d(times)
        if asked.ndim != 1 or asked.dtype.kind not in "iuf" or not (asked >= 0).all():
            raise InputError("The times must be numbers of 0 or more; give them as a list, such as [365, 730].")
        moments, places = np.unique(asked.astype(float), return_inverse=True)
        curves = trees.survival(self.preprocessor.apply(self.read_inputs(table)[0]), moments, work or Work())
        return np.where(moments > self.horizon, np.nan, curves)[:, places]


def predict_outputs(preprocessor: Preprocessor, predictor: Predictor, raw: np.ndarray, work: Work) -> np.ndarray:
    with serial_blas(), np.errstate(over="ignore", invalid="ignore"):
        result = predict_in_blocks(preprocessor, predictor, raw, work)
    if not np.isfinite(result).all():
        raise InputError(
            "Some rows hold numbers so far beyond the rest that no prediction can be computed; "
            "check the largest and smallest values of the inputs."
        )
    return result


def gap_notes(gaps: np.ndarray, inputs: tuple[Input, ...], preprocessor: Preprocessor) -> list[Note]:
    """What became of the gaps, of which each input has so many."""
    native = preprocessor.coding == "native"
    codes = {True: "gaps_kept_native" if native else "gaps_given_median", False: "gaps_given_own_label"}
    if preprocessor.coding == "raw":
        codes = dict.fromkeys(codes, "gaps_left_to_blend")
    slotless = {each.source for each in preprocessor.categories if native and each.slots[-2] < 0}
    slotless |= {each.source for each in preprocessor.rankings}
    as_numbers = [each.continuous or place in slotless for place, each in enumerate(inputs)]
    notes = []
    for wanted, code in codes.items():
        found = {
            each.name: int(n) for each, n, way in zip(inputs, gaps, as_numbers, strict=True) if n and way == wanted
        }
        if found:
            notes.append(Note.of(code, found, gaps=found))
    return notes
