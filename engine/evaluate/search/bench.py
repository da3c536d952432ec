"""The rows that a search may see, split so that it can try recipes on them."""

import math
import time
from dataclasses import dataclass, replace

import numpy as np

from engine.evaluate.held_out import HeldOut, Tested, gather
from engine.evaluate.question import Examples, Question
from engine.evaluate.recipe import Recipe
from engine.evaluate.side_by_side import map_fits
from engine.evaluate.splits import KFold, Split, TimeOrdered, Validation
from engine.work import Work


@dataclass(frozen=True, eq=False)
class Tried:
    recipe: Recipe
    validated: HeldOut
    seconds: float


@dataclass(frozen=True, eq=False)
class Bench:
    """Each pair holds places in `examples`: those to learn from, and those to be judged on."""

    examples: Examples
    pairs: tuple[tuple[np.ndarray, np.ndarray], ...]

    @property
    def training_rows(self) -> int:
        return math.ceil(np.mean([len(train) for train, _ in self.pairs]))

    def attempt(self, recipe: Recipe, work: Work) -> Tried:
        def judge(pair: tuple[np.ndarray, np.ndarray]) -> Tested:
            fitted = recipe.fit(self.examples.take(pair[0]), work.quiet())
            return fitted.test(self.examples.take(pair[1]), work.quiet())

        started = time.monotonic()
        parts = map_fits(judge, self.pairs, self.examples.raw.size, work)
        return Tried(recipe, gather(parts, recipe.question.classes), time.monotonic() - started)

    def scores(self, recipe: Recipe, work: Work) -> dict[str, float]:
        return self.attempt(recipe, work).validated.scores(recipe.question.positive)


def bench_within(
    question: Question, examples: Examples, split: Split | None, validation: Validation | None, folds: int, seed: int
) -> Bench:
    """Keeps clear of the rows that `split` tests. Its folds respect the groups or the time order of `validation`."""
    places = np.arange(len(examples)) if split is None else split.training(len(examples))
    if split is not None and split.validate is not None:
        return Bench(examples, ((places, split.validate),))
    inner: Validation = KFold(folds)
    if isinstance(validation, KFold):
        inner = replace(validation, folds=folds, last_only=False)
    elif isinstance(validation, TimeOrdered):
        inner = replace(validation, blocks=folds, last_only=False)
    splits = inner.splits(question.take(places), seed)
    return Bench(examples, tuple((places[each.training(len(places))], places[each.test]) for each in splits))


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
