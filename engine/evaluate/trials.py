"""Fits of a run's recipe beside rows that they have not seen, for pictures that need more than the kept outputs."""

from collections.abc import Iterator

from engine.evaluate.held_out import examples_from
from engine.evaluate.question import Examples
from engine.evaluate.recipe import Fitted
from engine.evaluate.run import Run
from engine.evaluate.splits import KFold, LeaveOneOut, TestTable
from engine.work import Work

ENOUGH_ROWS = 1_500
MOST_FITS = 5


def trials(run: Run, work: Work) -> Iterator[tuple[Fitted, Examples, Work]]:
    """Goes on until there are enough unseen rows. Each comes with the stretch of the work that is left for it."""
    question, validation, model = run.question, run.validation, run.model
    if isinstance(validation, TestTable):
        yield run.fitted, examples_from(validation.table, question)[0], work
        return
    if validation is None or isinstance(validation, LeaveOneOut):
        validation = KFold(MOST_FITS)
    examples, splits = question.examples(), validation.splits(question, model.seed)[::-1][:MOST_FITS]
    splits = splits[: 1 + ENOUGH_ROWS // len(splits[0].test)]
    for place, split in enumerate(splits):
        part = work.part(place / len(splits), (place + 1) / len(splits))
        fitted = run.recipe.fit(examples.take(split.training(len(examples))), part.part(0, 0.5))
        yield fitted, examples.take(split.test), part.part(0.5, 1)
