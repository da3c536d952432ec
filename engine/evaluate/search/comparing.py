"""Compare all: every suitable method on the same folds."""

import logging
from collections.abc import Callable, Iterable, Sequence

from engine import wording
from engine.algorithms.algorithm import Algorithm
from engine.algorithms.baseline import BASELINE
from engine.algorithms.catalogue import ALGORITHMS, find_algorithm
from engine.errors import InputError, Stopped
from engine.evaluate.forecast import check_affordable, forecast
from engine.evaluate.planning import plan
from engine.evaluate.question import Inputs
from engine.evaluate.ranking import ranked_groups
from engine.evaluate.recipe import Recipe
from engine.evaluate.run import Run
from engine.evaluate.search.portfolio import recipe_for
from engine.evaluate.search.selection import as_winner
from engine.evaluate.splits import AUTOMATIC, Validation
from engine.evaluate.training import run_recipe
from engine.notes import Note
from engine.offers import Offer
from engine.settings import Values
from engine.tables.table import Table
from engine.tasks import Task
from engine.work import Work

log = logging.getLogger("fitscope")


class Comparison(list[Run]):
    """Runs, best first; that one has a `selection`, and its summary allows for being picked.

    `notes` name the methods that are missing, and why.
    """

    notes: tuple[Note, ...] = ()


def compare(
    table: Table,
    target: str | None = None,
    algorithms: Sequence[str] | None = None,
    inputs: Inputs = None,
    task: Task | None = None,
    validation: Validation | None = AUTOMATIC,
    seed: int = 0,
    *,
    settings: Values | None = None,
    event: str | None = None,
    positive: str | None = None,
    sample: int | None = None,
    patience: float | None = 300,
    before: Callable[[str, Work], None] | None = None,
    on_run: Callable[[Run], None] | None = None,
    work: Work | None = None,
) -> Comparison:
    """Train `algorithms`, or all that suit the target, quickest first. One that fails does not end the rest.

    `settings` go to every method that has them. A method that is forecast to need more than `patience` seconds is
    left out. `before` is given each method's key before it starts, and `on_run` each run as it is made.
    """
    work, fixed = work or Work(), settings or {}
    task = "clustering" if task is None and target is None else task
    asked = table, target, None, None, inputs, task, validation, seed
    usual, validation = plan(*asked, event=event, positive=positive, sample=sample, work=work)
    question = usual.question
    if validation is None and question.task != "clustering":
        raise InputError("Methods can be compared only on rows that they did not learn from; choose a way to test.")
    entries = _entries(algorithms, question.task)
    check_shared_settings(fixed, entries)
    recipes = [recipe_for(question, entry.key, {}, fixed, usual.seed) for entry in entries]
    recipes.sort(key=lambda recipe: forecast(recipe, validation).seconds)

    runs, notes = [], []
    for place, recipe in enumerate(recipes):
        text = f"{recipe.algorithm.label}, {place + 1} of {len(recipes)}"
        part = work.relay(work.report).part(place / len(recipes), (place + 1) / len(recipes), text)
        if before:
            before(recipe.algorithm.key, part)
        outcome = _attempt(recipe, validation, patience, part)
        if isinstance(outcome, Note):
            notes.append(outcome)
            continue
        runs.append(outcome)
        if on_run:
            on_run(outcome)
    if not runs:
        raise InputError(f"No method could be trained. {notes[0]}")
    runs = ranked_groups(runs)[0]
    comparison = Comparison([as_winner(runs), *runs[1:]])
    comparison.notes = tuple(notes)
    return comparison


def check_shared_settings(settings: Values, entries: Iterable[Algorithm]) -> None:
    known = {setting.name for entry in entries for setting in entry.settings}
    if unknown := [name for name in settings if name not in known]:
        raise InputError(f"None of the methods has a setting named {wording.quoted(unknown[0])}; check its spelling.")


def _entries(algorithms: Sequence[str] | None, task: Task) -> list[Algorithm]:
    if algorithms is None:
        return [each for each in ALGORITHMS.values() if task in each.tasks and not each.specialist and each != BASELINE]
    entries = [find_algorithm(key) for key in ([algorithms] if isinstance(algorithms, str) else algorithms)]
    if not entries:
        raise InputError("No methods are named; name some, or none at all to compare every one that suits.")
    if unsuited := [each for each in entries if task not in each.tasks]:
        raise InputError(f"{unsuited[0].label} only {unsuited[0].purposes}; leave it out of this comparison.")
    return list({entry.key: entry for entry in entries}.values())


def _attempt(recipe: Recipe, validation: Validation | None, patience: float | None, work: Work) -> Run | Note:
    label, seconds = recipe.algorithm.label, forecast(recipe, validation).seconds
    if patience is not None and seconds > patience:
        offer = Offer(f"Train {label}", {"algorithm": recipe.algorithm.key, "patience": None})
        return Note(f"{label} was left out, as it may take about {wording.duration(seconds)}.", offers=(offer,))
    try:
        check_affordable(recipe, validation, None)
        return run_recipe(recipe, validation, work)
    except Stopped:
        raise
    except InputError as refusal:
        return Note(f"{label} was left out. {refusal}")
    except MemoryError:
        return Note(f"{label} was left out, as it ran out of memory.")
    except Exception:
        log.exception("%s failed in a comparison", label)
        return Note(f"{label} was left out after an error inside Fitscope, which was logged.", warning=True)
