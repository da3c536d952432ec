"""Training again on a run's own folds, with other settings or fewer rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.core.errors import InputError
from engine.core.sampling import sample_rows
from engine.core.work import Work
from engine.training.cost_estimate import estimate_cost
from engine.training.run import Run
from engine.validation.cross_validation import Fold, cross_validate, map_fits
from engine.validation.dataset import Dataset
from engine.validation.other_table import samples_from
from engine.validation.out_of_fold import OutOfFold, Tested, gather
from engine.validation.pipeline import FittedPipeline, Pipeline
from engine.validation.splitters import TestTable

ENOUGH_UNSEEN, MOST_UNSEEN, MOST_SEEN = 1_500, 5_000, 500
MOST_FOLDS = 10
# In time order, the early folds have too few training rows to stand beside the last.
COMPARABLE_SIZE = 0.8
FEWEST_SAMPLED = 400
SWEEP_SECONDS = 20


@dataclass(frozen=True, eq=False)
class Outcome:
    """Of one pipeline on several folds, for some of its training rows and for the unseen ones."""

    seen: OutOfFold
    unseen: OutOfFold


def folds_of(run: Run, dataset: Dataset | None = None) -> list[Fold]:
    """As many as give enough unseen rows. Where rows were set aside to compare settings, the test rows stay unused.

    Training rows are shuffled so that any stretch has a fair share of each class, or else whole groups.
    """
    dataset, validation, seed = dataset or run.dataset, run.refit_validation, run.pipeline.seed
    examples, groups, random = dataset.examples(), validation.structure(dataset).groups, np.random.default_rng(seed)

    def fold(places: np.ndarray, unseen: np.ndarray) -> Fold:
        some = unseen[sample_rows(len(unseen), MOST_UNSEEN, seed)]
        return Fold(examples, _shuffled(places, dataset, groups, random), some)

    if isinstance(validation, TestTable):
        outside, every = samples_from(validation.table, dataset)[0], np.arange(len(examples))
        return [replace(fold(every, every[:0]), outside=outside.take(sample_rows(len(outside), MOST_UNSEEN, seed)))]
    splits = validation.splits(dataset, run.pipeline.seed)[::-1][:MOST_FOLDS]
    pairs = [(each.training(len(examples)), each.test if each.validate is None else each.validate) for each in splits]
    largest = max(len(places) for places, _ in pairs)
    pairs = [pair for pair in pairs if len(pair[0]) >= COMPARABLE_SIZE * largest]
    enough = 1 + int(np.searchsorted(np.cumsum([len(unseen) for _, unseen in pairs]), ENOUGH_UNSEEN))
    return [fold(*pair) for pair in pairs[:enough]]


def _shuffled(
    places: np.ndarray, dataset: Dataset, groups: np.ndarray | None, random: np.random.Generator
) -> np.ndarray:
    places = random.permutation(places)
    if groups is not None:
        return places[np.argsort(random.permutation(groups.max() + 1)[groups[places]], kind="stable")]
    if (strata := dataset.strata) is None:
        return places
    places = places[np.argsort(strata[places], kind="stable")]
    sizes = np.unique(strata[places], return_counts=True)[1]
    return places[np.argsort(np.concatenate([(np.arange(size) + 0.5) / size for size in sizes]), kind="stable")]


def with_settings(pipeline: Pipeline, **changes: Any) -> Pipeline:
    declared = {each.name: each for each in pipeline.algorithm.settings_for(pipeline.dataset.task)}
    return replace(pipeline, settings={**pipeline.settings, **{n: declared[n].check(v) for n, v in changes.items()}})


def rows_for_sweep(pipelines: Sequence[Pipeline], folds: Sequence[Fold]) -> int:
    """How many training rows a fold may have. The cost is reckoned, not timed, so the picture is always the same."""
    rows = max(len(fold.train) for fold in folds)
    while rows >= 2 * FEWEST_SAMPLED and (
        len(folds) * sum(estimate_cost(pipeline, None, rows).seconds for pipeline in pipelines) > SWEEP_SECONDS
    ):
        rows //= 2
    return rows


def refit(run: Run, pipeline: Pipeline, folds: Sequence[Fold], work: Work) -> Outcome:
    def judge(fitted: FittedPipeline, fold: Fold, part: Work) -> tuple[Tested, Tested]:
        return fitted.test(fold.unseen(fold.train[:MOST_SEEN]), part), fitted.test(fold.unseen(), part)

    classes, dataset = (run.held_out or run.model).classes, pipeline.dataset
    cut = run.model.cut if run.own_threshold else pipeline.cut
    tested = zip(*cross_validate(pipeline, folds, judge, work), strict=True)
    seen, unseen = (gather(list(each), classes, cut) for each in tested)
    return Outcome(seen, unseen.grouped(dataset.rows, run.refit_validation.structure(dataset).groups))


def refit_each(run: Run, trials: Sequence[tuple[Pipeline, Sequence[Fold]]], work: Work) -> list[Outcome | str]:
    """A trial that the method refuses gives its reason. If it refuses them all, so does this."""
    shares = work.shares(len(trials), lambda done: f"{done} of {len(trials)}")

    def attempt(place: int) -> Outcome | str:
        try:
            return refit(run, *trials[place], shares[place])
        except InputError as refusal:
            return str(refusal)
        finally:
            shares[place].report(1)

    cells = max(fold.examples.raw.size for _, folds in trials for fold in folds)
    outcomes = map_fits(attempt, range(len(trials)), cells, work.quiet())
    if all(isinstance(outcome, str) for outcome in outcomes):
        raise InputError(str(outcomes[-1]))
    return outcomes
