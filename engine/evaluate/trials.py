"""Fits of a run's recipe beside rows that they have not seen, for pictures that need more than the kept outputs."""

from collections.abc import Iterator

from engine.evaluate.cross_validation import Fold, cross_validate
from engine.evaluate.other_table import examples_from
from engine.evaluate.question import Examples
from engine.evaluate.recipe import Fitted
from engine.evaluate.run import Run
from engine.evaluate.splits import TestTable
from engine.splitting import Split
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
    examples = run.question.examples()
    folds = [Fold.of(examples, split) for split in trial_splits(run, most_fits)]
    fits = cross_validate(run.recipe, folds, lambda fitted, *_: fitted, work.part(0, 0.5))
    for place, (fitted, fold) in enumerate(zip(fits, folds, strict=True), len(folds)):
        yield fitted, fold.unseen(), work.part(place / len(folds) / 2, (place + 1) / len(folds) / 2)
