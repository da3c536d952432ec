"""Training and testing one run."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from engine.algorithms.baseline import BASELINE, best_constant
from engine.compiled import serial_blas
from engine.errors import InputError
from engine.evaluate.clustering import run_clustering
from engine.evaluate.forecast import check_affordable
from engine.evaluate.held_out import HeldOut, Tested, gather
from engine.evaluate.other_table import examples_from
from engine.evaluate.planning import plan
from engine.evaluate.question import Examples
from engine.evaluate.recipe import Fitted, Recipe
from engine.evaluate.review import reviewed
from engine.evaluate.run import Run
from engine.evaluate.scores import HEADLINES
from engine.evaluate.side_by_side import map_fits
from engine.evaluate.splits import KFold, Split, TestTable, Validation
from engine.evaluate.thresholds import check_threshold, with_threshold
from engine.evaluate.verdict import verdict
from engine.models.intervals import fit_intervals
from engine.settings import Values
from engine.tables.table import Table
from engine.tasks import Task
from engine.work import Work

FIVE_FOLDS = KFold(5)


def train(
    table: Table,
    target: str | None = None,
    algorithm: str | None = None,
    settings: Values | None = None,
    inputs: Sequence[str] | None = None,
    task: Task | None = None,
    validation: Validation | None = FIVE_FOLDS,
    seed: int = 0,
    *,
    event: str | None = None,
    positive: str | None = None,
    sample: int | None = None,
    threshold: float | None = None,
    patience: float | None = None,
    work: Work | None = None,
) -> Run:
    """Test a method on rows that it does not train on, and train its model on every row.

    `inputs=None` takes every usable column, `task=None` judges it from the target and the method, and
    `validation=None` only trains. `positive` is the class that recall and its kin are about or, with `event`, the
    value that means the event. `sample` uses only that many rows. Work that is forecast to need more than `patience`
    seconds, or more memory than there is, is refused with offers of quicker ways. Of two classes, the positive one
    is given from a probability of `threshold`.
    """
    check_validation(validation)
    recipe = plan(table, target, algorithm, settings, inputs, task, seed, event=event, positive=positive, sample=sample)
    check_threshold(recipe.question, threshold)
    check_affordable(recipe, validation, patience)
    return with_threshold(run_recipe(recipe, validation, work or Work()), threshold)


def check_validation(validation: Validation | None) -> None:
    if not isinstance(validation, Validation | None):
        raise InputError("The validation must be KFold, HoldOut or one of their kind, or None to train only.")


@serial_blas()  # for scoring and the checks too, or BLAS leaves its threads spinning after a Stop
def run_recipe(recipe: Recipe, validation: Validation | None, work: Work, of_splits: Sequence[Recipe] = ()) -> Run:
    """After a search, `of_splits` holds what each split chose without its test rows, and is tested on them."""
    if recipe.question.task == "clustering":
        return run_clustering(recipe, validation is not None, work)
    started, question = time.perf_counter(), recipe.question
    examples, classes, notes = question.examples(), question.classes, list(question.notes)
    splits = validation.splits(question, recipe.seed) if validation else []
    if isinstance(validation, TestTable):
        unseen, classes, test_notes = examples_from(validation.table, question)
        final = recipe.fit(examples, work.part(0, 0.9, "Learning"))
        parts = [final.test(unseen, work.part(0.9, 1, "Testing"))]
        teachers: Iterable[np.ndarray] = [examples.answers]
        validated: list[Tested] = []
        notes += test_notes
    else:
        final, parts, validated = _fit_and_test(recipe, examples, splits, of_splits, work)
        teachers = (examples.answers[split.training(len(examples))] for split in splits)
    notes += recipe.notes(final, examples)
    run = Run.untested(recipe.model(final, len(examples)), recipe, tuple(notes))
    if validation is None:
        return replace(run, seconds=time.perf_counter() - started)
    run = _scored(
        replace(run, validation=validation),
        gather(parts, classes).grouped(question.rows, validation.groups(question)),
        gather(_baseline_guesses(parts, teachers, len(question.classes)), classes),
        gather(validated, classes) if validated else None,
    )
    return reviewed(replace(run, seconds=time.perf_counter() - started), examples, work.quiet())


def _baseline_guesses(parts: list[Tested], teachers: Iterable[np.ndarray], classes: int) -> list[Tested]:
    """For each split's test rows, the best constant for the answers that it trained on."""
    return [
        (rows, actual, np.tile(best_constant(answers, classes), (len(rows), 1)))
        for (rows, actual, _), answers in zip(parts, teachers, strict=True)
    ]


def _scored(run: Run, held_out: HeldOut, baseline: HeldOut, validated: HeldOut | None) -> Run:
    model, constant = run.model, run.recipe.algorithm is BASELINE
    if run.task == "regression":
        model = replace(model, intervals=fit_intervals(held_out.actual, held_out.predicted))
    summary = verdict(held_out, baseline, is_baseline=constant)
    return replace(
        run,
        model=replace(model, scores=held_out.scores(model.positive, constant), summary=summary),
        held_out=held_out,
        spreads=held_out.spreads(HEADLINES[run.task]),
        baseline=baseline,
        baseline_scores=baseline.scores(model.positive, constant=True),
        baseline_summary=verdict(baseline, baseline, is_baseline=True),
        validated=validated,
        validation_scores=validated.scores(model.positive) if validated else {},
    )


def _fit_and_test(
    recipe: Recipe, examples: Examples, splits: list[Split], of_splits: Sequence[Recipe], work: Work
) -> tuple[Fitted, list[Tested], list[Tested]]:
    """The fit on all rows, and what each split's own fit makes of its test rows and of its validation rows."""
    total = len(splits) + 1
    shares = work.shares(
        total, lambda done: f"Test {min(max(done, 1), len(splits)):,} of {len(splits):,}" if splits else ""
    )
    finals: list[Fitted] = []

    def fit(place: int) -> list[Tested]:
        if place == 0:
            finals.append(recipe.fit(examples, shares[0]))
            return []
        split, share = splits[place - 1], shares[place]
        own = of_splits[place - 1] if of_splits else recipe
        fitted = own.fit(examples.take(split.training(len(examples))), share.part(0, 0.8))
        kept_back = [examples.take(rows) for rows in (split.test, split.validate) if rows is not None]
        tested = [fitted.test(each, share.part(0.8, 1)) for each in kept_back]
        share.report(1)
        return tested

    _, *results = map_fits(fit, range(total), examples.raw.size, work.quiet())
    return finals[0], [each[0] for each in results], [each[1] for each in results if len(each) > 1]
