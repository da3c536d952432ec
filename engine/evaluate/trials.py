"""Fits of a run's recipe beside rows that they have not seen, for pictures that need more than the kept outputs."""

from collections.abc import Iterator

from engine.evaluate.other_table import examples_from
from engine.evaluate.question import Examples
from engine.evaluate.recipe import Fitted
from engine.evaluate.run import Run
from engine.evaluate.splits import Split, TestTable
from engine.work import Work

ENOUGH_ROWS = 1_500
MOST_FITS = 5


def trial_splits(run: Run, most_fits: int = MOST_FITS) -> list[Split]:
    """As many of the run's splits as give enough unseen rows. A run that was tested on another table needs none."""
    splits = run.refit_validation.splits(run.question, run.model.seed)[::-1][:most_fits]
    return splits[: 1 + ENOUGH_ROWS // len(splits[0].test)] if splits else []


def trials(run: Run, work: Work, most_fits: int = MOST_FITS) -> Iterator[tuple[Fitted, Examples, Work]]:
    """Goes on until there are enough unseen rows. Each comes with the stretch of the work that is left for it."""
    if isinstance(run.validation, TestTable):
        yield run.fitted, examples_from(run.validation.table, run.question)[0], work
        return
    examples, splits = run.question.examples(), trial_splits(run, most_fits)
    for place, split in enumerate(splits):
        part = work.part(place / len(splits), (place + 1) / len(splits))
        fitted = run.recipe.fit(examples.take(split.training(len(examples))), part.part(0, 0.5))
        yield fitted, examples.take(split.test), part.part(0.5, 1)
