"""Training and testing one run."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from engine import wording
from engine.algorithms.algorithm import Algorithm
from engine.algorithms.baseline import BASELINE, best_constant
from engine.algorithms.catalogue import DEFAULT_ALGORITHM, find_algorithm
from engine.errors import InputError
from engine.evaluate import verdict
from engine.evaluate.held_out import HeldOut, examples_from, gather
from engine.evaluate.question import Examples, pose
from engine.evaluate.recipe import Fitted, Recipe
from engine.evaluate.run import Run
from engine.evaluate.scores import HEADLINES
from engine.evaluate.splits import KFold, Split, TestTable, Validation
from engine.evaluate.targets import judge_task
from engine.models.model import Model, gap_notes
from engine.notes import Note
from engine.prepare.categories import RARE_NAME
from engine.settings import Setting, Values, resolve
from engine.tables.table import Table
from engine.tasks import TASK_LABELS, TASK_PURPOSES, Task
from engine.work import Work

FIVE_FOLDS = KFold(5)
SEED = Setting(
    "seed",
    "Seed",
    "The same seed gives the same shuffles, and so the same result.",
    kind="whole",
    default=0,
    low=0,
    high=2**32 - 1,
)
# Folds run side by side only while their copies of the table are small.
MOST_CELLS_IN_PARALLEL = 5_000_000
FEWEST_ROWS_FOR_SPREAD = 5

Tested = tuple[np.ndarray, np.ndarray, np.ndarray]


def train(
    table: Table,
    target: str | None = None,
    algorithm: str = DEFAULT_ALGORITHM,
    settings: Values | None = None,
    inputs: Sequence[str] | None = None,
    task: Task | None = None,
    validation: Validation | None = FIVE_FOLDS,
    seed: int = 0,
    *,
    positive: str | None = None,
    work: Work | None = None,
) -> Run:
    """Test a method on rows that it does not train on, and train its model on every row.

    `inputs=None` takes every usable column, `task=None` judges it from the target and the
    method, and `validation=None` only trains. `positive` is the class that recall and its kin are about.
    """
    if not isinstance(table, Table):
        raise InputError("Training needs a Table; make one with read_table or Table.from_frame.")
    if not isinstance(validation, Validation | None):
        raise InputError("The validation must be KFold, HoldOut or one of their kind, or None to train only.")
    entry = find_algorithm(algorithm)
    if target is None:
        raise InputError(f"{entry.label} needs a target; name the column to predict.")
    chosen, task_notes = _choose_task(table, target, entry, task)
    values = resolve(entry.settings_for(chosen), settings, entry.label)
    question = pose(table, target, chosen, inputs, positive, entry.reads_images)
    question = replace(question, notes=(*task_notes, *question.notes))
    return run_recipe(Recipe(question, entry, values, SEED.check(seed)), validation, work or Work())


def _choose_task(table: Table, target: str, algorithm: Algorithm, task: Task | None) -> tuple[Task, list[Note]]:
    column = table[target]
    if task is not None and task not in TASK_LABELS:
        raise InputError(f"There is no task {wording.quoted(task)}; choose {wording.listed(TASK_LABELS, last='or')}.")
    chosen = task or judge_task(column)
    if chosen not in algorithm.tasks and task is None and column.kind == "number":
        filled = column.data[~column.gaps]
        if "regression" in algorithm.tasks or (filled == np.round(filled)).all():
            chosen = algorithm.tasks[0]
    if chosen not in algorithm.tasks:
        holds = "labels" if chosen == "classification" else "numbers"
        raise InputError(
            f"{algorithm.label} only {TASK_PURPOSES[algorithm.tasks[0]]}, and {wording.quoted(target)} is taken as "
            f"{holds}; choose a method that {TASK_PURPOSES[chosen]}."
        )
    if task is None and chosen == "classification" and column.continuous:
        distinct = len(np.unique(column.data[~column.gaps]))
        if distinct > 2:
            text = f"The {distinct} whole numbers in {wording.quoted(target)} were taken as classes, not as amounts."
            return chosen, [Note(text, (target,))]
    return chosen, []


def run_recipe(recipe: Recipe, validation: Validation | None, work: Work) -> Run:
    started, question = time.perf_counter(), recipe.question
    examples, classes, notes = question.examples(), question.classes, list(question.notes)
    splits = validation.splits(question, recipe.seed) if validation else []
    if isinstance(validation, TestTable):
        unseen, classes, test_notes = examples_from(validation.table, question)
        final = recipe.fit(examples, work.part(0, 0.9, "Learning"))
        parts = [(unseen.rows, unseen.answers, final.outputs(unseen.raw, work.part(0.9, 1, "Testing")))]
        teachers: Iterable[np.ndarray] = [examples.answers]
        validated: list[Tested] = []
        notes += test_notes
    else:
        final, parts, validated = _fit_and_test(recipe, examples, splits, work)
        teachers = (examples.answers[split.training(len(examples))] for split in splits)
    notes += [*gap_notes(examples.raw, question.inputs, final.preparation), *_pooling_notes(recipe, final)]
    notes += final.fit.notes

    model = Model(
        recipe.algorithm.key,
        question.task,
        question.target,
        question.classes,
        question.positive,
        recipe.settings,
        question.inputs,
        final.preparation,
        final.fit.shape,
        final.fit.details,
        len(examples),
        recipe.seed,
        summary=verdict.UNTESTED,
    )
    if validation is None:
        return Run(model, recipe, None, None, {}, "", {}, {}, tuple(notes), time.perf_counter() - started)

    held_out = gather(parts, classes)
    constants = (best_constant(answers, len(question.classes)) for answers in teachers)
    guesses = [
        (rows, actual, np.tile(guess, (len(rows), 1)))
        for (rows, actual, _), guess in zip(parts, constants, strict=True)
    ]
    baseline = gather(guesses, classes)
    summary = verdict.verdict(held_out, baseline, is_baseline=recipe.algorithm is BASELINE)
    return Run(
        model=replace(
            model, scores=held_out.scores(question.positive, constant=recipe.algorithm is BASELINE), summary=summary
        ),
        recipe=recipe,
        validation=validation,
        held_out=held_out,
        baseline_scores=baseline.scores(question.positive, constant=True),
        baseline_summary=verdict.verdict(baseline, baseline, is_baseline=True),
        validation_scores=gather(validated, classes).scores(question.positive) if validated else {},
        spreads=_spreads(held_out, HEADLINES[question.task]),
        notes=tuple(notes),
        seconds=time.perf_counter() - started,
    )


def _fit_and_test(
    recipe: Recipe, examples: Examples, splits: list[Split], work: Work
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
        fitted = recipe.fit(examples.take(split.training(len(examples))), share.part(0, 0.8))
        kept_back = [examples.take(rows) for rows in (split.test, split.validate) if rows is not None]
        tested = [(each.rows, each.answers, fitted.outputs(each.raw, share.part(0.8, 1))) for each in kept_back]
        share.report(1)
        return tested

    side_by_side = examples.raw.size <= MOST_CELLS_IN_PARALLEL
    _, *results = work.quiet().map(fit, range(total)) if side_by_side else map(fit, range(total))
    return finals[0], [each[0] for each in results], [each[1] for each in results if len(each) > 1]


def _spreads(held_out: HeldOut, names: tuple[str, ...]) -> dict[str, float]:
    sizes = np.bincount(held_out.folds)
    if len(sizes) < 2 or sizes.min() < FEWEST_ROWS_FOR_SPREAD:
        return {}
    by_fold = [held_out.take(held_out.folds == fold).scores() for fold in range(len(sizes))]
    everywhere = [name for name in names if all(name in scores for scores in by_fold)]
    return {name: float(np.std([scores[name] for scores in by_fold], ddof=1)) for name in everywhere}


def _pooling_notes(recipe: Recipe, fitted: Fitted) -> list[Note]:
    notes = []
    for category in fitted.preparation.categories:
        if category.names[-1] == RARE_NAME and not category.part:
            name = recipe.question.inputs[category.source].name
            pooled = int(np.count_nonzero(category.slots[:-2] == len(category.names) - 1))
            text = f"In {wording.quoted(name)}, {wording.count(pooled, 'rare label')} were pooled into one."
            notes.append(Note(text, (name,)))
    return notes
