"""The rows that a search may see, split so that it can try recipes on them."""

import math
import time
from dataclasses import dataclass, replace

import numpy as np

from engine.core.splitting import RowStructure, Split
from engine.core.work import Work
from engine.validation.cross_validation import Fold, out_of_fold
from engine.validation.dataset import Examples, Question
from engine.validation.out_of_fold import HeldOut
from engine.validation.pipeline import Recipe
from engine.validation.splitters import KFold, TimeOrdered, Validation


@dataclass(frozen=True, eq=False)
class Tried:
    recipe: Recipe
    validated: HeldOut
    seconds: float


@dataclass(frozen=True, eq=False)
class Bench:
    folds: tuple[Fold, ...]

    @property
    def training_rows(self) -> int:
        return math.ceil(np.mean([len(fold.train) for fold in self.folds]))

    def attempt(self, recipe: Recipe, work: Work) -> Tried:
        started = time.monotonic()
        validated = out_of_fold(recipe, self.folds, work.relay(work.report))
        return Tried(recipe, validated, time.monotonic() - started)

    def scores(self, recipe: Recipe, work: Work) -> dict[str, float]:
        return self.attempt(recipe, work).validated.scores(recipe.question.positive)


def bench_within(question: Question, examples: Examples, split: Split | None, folds: int, seed: int) -> Bench:
    """Keeps clear of the rows that `split` tests, and respects the question's groups and order in time."""
    places = np.arange(len(examples)) if split is None else split.training(len(examples))
    if split is not None and split.validate is not None:
        return Bench((Fold(examples, places, split.validate),))
    asked = len(places), folds, seed, None if question.strata is None else question.strata[places]
    splits = question.structure.take(question.rows[places]).splits(*asked) or RowStructure().splits(*asked)
    return Bench(tuple(Fold(examples, places[each.training(len(places))], places[each.test]) for each in splits))


def single_test(validation: Validation | None) -> Validation | None:
    """The same way of testing with only one part kept back, for when a search in every fold would take too long."""
    if validation is None or not validation.several:
        return validation
    return replace(validation if isinstance(validation, KFold | TimeOrdered) else KFold(), last_only=True)


def how_tested(validation: Validation | None, searches: int) -> str:
    """Why the score can be believed."""
    if validation is None:
        return ""
    if searches > 1:
        return (
            f" For the score, the search was repeated in each of the {searches} tests without that test's rows, so "
            "it never saw them."
        )
    return " The score comes from rows that the search never saw."
