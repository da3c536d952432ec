"""The result of training: a model, and the evidence of how good it is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from engine.algorithms.algorithm import Fit
from engine.algorithms.reshaping import Shape
from engine.core.notes import Note, QuickFix
from engine.core.settings import Values
from engine.core.tasks import Task
from engine.predictors.model import Model
from engine.tables.table import Table
from engine.training.request import TrainRequest
from engine.validation.costs import Costs
from engine.validation.dataset import Dataset
from engine.validation.out_of_fold import OutOfFold
from engine.validation.pipeline import FittedPipeline, Pipeline
from engine.validation.significance import Interval, intervals
from engine.validation.splitters import AUTOMATIC, KFold, LeaveOneOut, TestTable, Validation


@dataclass(frozen=True, eq=False)
class Attempt:
    """`score` is from the search's own validation rows. `weight` is its part in the final model."""

    algorithm: str
    settings: Values
    score: float
    seconds: float
    weight: float = 0.0
    shape: Shape = ""


@dataclass(frozen=True)
class SelectionBias:
    """Of a run that was the best of `rivals`, itself included: its first headline score, less the bias of that."""

    rivals: int
    score: float
    among: str = "methods"

    def matters(self, own: float) -> bool:
        return own - self.score >= 0.005


@dataclass(frozen=True, eq=False)
class Search:
    """`kind` names the function that searched, and `options` are its arguments that differ from those of `train`.

    `goal` names the score of the attempts. `varied` are the settings that were tuned.
    A `cross_fitted` search ran once, on the folds of the test, and chose each row's blend without that row.
    """

    kind: Literal["tune", "find_best"]
    options: Values
    goal: str
    attempts: tuple[Attempt, ...]
    varied: tuple[str, ...] = ()
    cross_fitted: bool = False


SEARCH_TITLES = {"tune": "Tuned", "find_best": "Find best"}


@dataclass(frozen=True, eq=False)
class Run:
    """`model` was trained on every usable row; the scores come from rows that were held out from its likes.

    `spreads` is the standard deviation of a headline score between folds. An untested run has no scores.
    `baseline`, `validated` and `trained` are the baseline's guesses, and predictions for validation and training rows.
    `search` is what Tune or Find best tried, and `selection` marks the winner of Compare all.
    `costs` are those by which its threshold was chosen.
    """

    model: Model
    pipeline: Pipeline
    validation: Validation | None
    held_out: OutOfFold | None
    baseline_scores: Mapping[str, float]
    baseline_summary: str
    validation_scores: Mapping[str, float]
    spreads: Mapping[str, float]
    notes: tuple[Note, ...]
    seconds: float
    baseline: OutOfFold | None = None
    validated: OutOfFold | None = None
    trained: OutOfFold | None = None
    search: Search | None = None
    selection: SelectionBias | None = None
    costs: Costs | None = None

    @classmethod
    def untested(cls, model: Model, pipeline: Pipeline, notes: tuple[Note, ...] = ()) -> "Run":
        return cls(model, pipeline, None, None, {}, "", {}, {}, notes, 0.0)

    def __repr__(self) -> str:
        return f"<Run {self.algorithm}: {self.summary}>"

    @property
    def dataset(self) -> Dataset:
        return self.pipeline.dataset

    @property
    def tested_table(self) -> Table:
        """The one whose rows `held_out` names."""
        return self.validation.table if isinstance(self.validation, TestTable) else self.dataset.table

    @property
    def refit_validation(self) -> Validation:
        """For pictures that train again: its own test, unless it has none or that needs a fit for every row."""
        return KFold() if self.validation is None or isinstance(self.validation, LeaveOneOut) else self.validation

    @property
    def fitted(self) -> FittedPipeline:
        """The final model in the form that a fold's has."""
        model = self.model
        return FittedPipeline(model.preprocessor, Fit(model.adjusted, model.details), np.ones(len(model.classes), bool))

    @property
    def task(self) -> Task:
        return self.model.task

    @property
    def algorithm(self) -> str:
        return self.model.algorithm

    @property
    def scores(self) -> dict[str, float]:
        return dict(self.model.scores)

    @cached_property
    def training_scores(self) -> dict[str, float]:
        """On the rows that the model learned from, or a sample of them."""
        return self.trained.scores(self.dataset.positive) if self.trained else {}

    @cached_property
    def intervals(self) -> dict[str, Interval]:
        """95% intervals on the headline scores."""
        return intervals(self.held_out) if self.held_out else {}

    @property
    def summary(self) -> str:
        return self.model.summary

    @property
    def request(self) -> TrainRequest:
        """The one that trains this model again."""
        dataset, model, test = self.dataset, self.model, self.validation
        return TrainRequest(
            dataset.table,
            dataset.target or None,
            model.algorithm,
            dict(self.pipeline.settings),
            [each.name for each in model.inputs],
            self.task,
            AUTOMATIC if not self.task.supervised or (test and test.automatic) else test,
            model.seed,
            event=dataset.event or None,
            positive=dataset.positive or None,
            sample=dataset.sample,
            threshold=model.threshold if self.own_threshold else None,
        )

    @property
    def own_threshold(self) -> bool:
        """Whether it has one that its settings do not imply."""
        return self.model.threshold is not None and self.model.cut != self.pipeline.cut

    def changes_for(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """For a `Retrain` with these settings. It names the method, or a search would be repeated instead."""
        return {"algorithm": self.algorithm, "settings": {**self.pipeline.settings, **settings}}

    @property
    def tested_by(self) -> str:
        if not self.task.supervised:
            return "Judged by how far the clusters stand apart"
        return f"Tested by {self.validation.describe()}" if self.validation else "Not tested"

    @property
    def title(self) -> str:
        """The method's name, with the settings that are not its defaults."""
        title = self.pipeline.algorithm.describe(self.task, self.pipeline.settings)
        if self.own_threshold:
            title += f", threshold {self.model.threshold:g}"
        return f"{SEARCH_TITLES[self.search.kind]}: {title}" if self.search else title


@dataclass(frozen=True, eq=False)
class DeriveRun(QuickFix):
    """`derive` makes a new run of the present one, and takes `work=`."""

    derive: Callable[..., Run]
