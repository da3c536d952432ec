"""The rows that a search may see, split so that it can try pipelines on them."""

import math
import time
from dataclasses import dataclass, replace

import numpy as np

from engine.core.notes import sentence
from engine.core.splitting import RowStructure, Split
from engine.core.work import Work
from engine.validation.cross_validation import Fold, out_of_fold
from engine.validation.dataset import Dataset, Samples
from engine.validation.out_of_fold import OutOfFold
from engine.validation.pipeline import Pipeline
from engine.validation.splitters import KFold, TimeOrdered, Validation


@dataclass(frozen=True, eq=False)
class Tried:
    pipeline: Pipeline
    validated: OutOfFold
    seconds: float


@dataclass(frozen=True, eq=False)
class InnerCV:
    folds: tuple[Fold, ...]

    @property
    def training_rows(self) -> int:
        return math.ceil(np.mean([len(fold.train) for fold in self.folds]))

    def attempt(self, pipeline: Pipeline, work: Work) -> Tried:
        started = time.monotonic()
        validated = out_of_fold(pipeline, self.folds, work.relay(work.report))
        return Tried(pipeline, validated, time.monotonic() - started)

    def scores(self, pipeline: Pipeline, work: Work) -> dict[str, float]:
        return self.attempt(pipeline, work).validated.scores(pipeline.dataset.positive)


def inner_cv_within(dataset: Dataset, examples: Samples, split: Split | None, folds: int, seed: int) -> InnerCV:
    """Keeps clear of the rows that `split` tests, and respects the dataset's groups and order in time."""
    places = np.arange(len(examples)) if split is None else split.training(len(examples))
    if split is not None and split.validate is not None:
        return InnerCV((Fold(examples, places, split.validate),))
    asked = len(places), folds, seed, None if dataset.strata is None else dataset.strata[places]
    splits = dataset.structure.take(dataset.rows[places]).splits(*asked) or RowStructure().splits(*asked)
    return InnerCV(tuple(Fold(examples, places[each.training(len(places))], places[each.test]) for each in splits))


def single_test(validation: Validation | None) -> Validation | None:
    """The same way of testing with only one part kept back, for when a search in every fold would take too long."""
    if validation is None or not validation.several:
        return validation
    return replace(validation if isinstance(validation, KFold | TimeOrdered) else KFold(), last_only=True)


def how_tested(validation: Validation | None, searches: int) -> str:
    """Why the score can be believed."""
    if validation is None:
        return ""
    return sentence("search.nested" if searches > 1 else "search.held_out", tests=searches)
