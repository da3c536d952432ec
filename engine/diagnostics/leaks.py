"""Inputs that may give the answer away, where only the user can know whether they are at hand in time."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.special import gammaln

from engine.algorithms.trees.fill_gaps import GuessGaps
from engine.core import wording
from engine.core.notes import Note, QuickFix, Retrain, sentence
from engine.core.sampling import sample_rows
from engine.core.sentences.modelling import MAY_LEAK
from engine.core.tasks import Task
from engine.core.work import Work
from engine.diagnostics.drift import telling_time
from engine.diagnostics.evidence import (
    FEWEST_ROWS,
    ROWS_SAMPLED,
    SETTLES,
    SIGNIFICANCE,
    comparable,
    likeness,
    likeness_within,
    log_orders,
    sample_for,
    values_at,
)
from engine.diagnostics.lags import lagged_answers
from engine.diagnostics.restating import restatements
from engine.edits.derivation import sources_of
from engine.tables.column import Column
from engine.validation.dataset import Dataset


def other_inputs(dataset: Dataset, names: Sequence[str]) -> list[str]:
    unwanted = set(names)
    return [column.name for column in dataset.columns if column.name not in unwanted]


def leave_out(dataset: Dataset, names: Sequence[str]) -> tuple[QuickFix, ...]:
    """None, if no input would be left."""
    rest = other_inputs(dataset, names)
    what = wording.quoted(names[0]) if len(names) == 1 else f"these {len(names):,}"
    return (Retrain(f"Leave out {what}", {"inputs": rest}),) if rest else ()


# The likeness at which an input is suspect if no other input comes near.
STANDS_OUT = {"labels": 0.8, "numbers": 0.95}
ORDINARY, STRONG = 0.5, 0.9
MOST_BANDS = 12
# The share of a class that has to be marked by a filled cell, or by an unusual value, that no other class has.
MARKED_BY_GAPS, MARKED_BY_VALUE = 0.4, 0.7
EXACT_FIT = 1e-4
MOST_FITTED, MOST_TERMS = 100, 4


def leak_warning(notes: Iterable[Note]) -> str:
    """In a few words, for a list of runs in which one that may have seen the answer would stand first."""
    names = [name for note in notes if note.code in MAY_LEAK for name in note.columns]
    return sentence("may_leak.in_short", columns=dict.fromkeys(names)) if names else ""


def leak_notes(dataset: Dataset, witnesses: np.ndarray, work: Work) -> list[Note]:
    """`witnesses` are the places of the rows to judge by."""
    if dataset.task == Task.REGRESSION and [each.continuous for each in dataset.columns] == [True]:
        return []  # a curve through measurements, where a close fit is the aim
    outcomes = [dataset.answer_column]
    if dataset.events is not None:
        outcomes.append(Column(dataset.event, "number", dataset.events.copy()))
    times, restating = dataset.structure.times, restatements(dataset, witnesses, work)
    notes = [
        _note(dataset, "restates", [name], restates=sentence(f"restates.{how}", target=dataset.target))
        for name, how in restating.items()
    ]
    notes += _kinship_notes(dataset.without(restating))
    if not dataset.table.traces and any(isinstance(step, GuessGaps) for step in dataset.table.steps):
        guessed = {name for step in dataset.table.steps if isinstance(step, GuessGaps) for name in step.columns}
        if names := [each.name for each in dataset.columns if each.name in guessed]:  # in a project of format 1
            notes.append(_note(dataset, "guessed", names))
    lags = lagged_answers(dataset)
    if times is None and (untimed := [name for name, clock in lags.items() if clock is None]):
        notes.append(_note(dataset, "lags", untimed, target=dataset.target))
    clocks: set[str] = set()
    if times is not None:  # whatever tells the time seems to settle a target that drifts
        some = sample_rows(len(dataset.rows), ROWS_SAMPLED, 0)
        clocks = telling_time(dataset.columns, some, times[dataset.rows])
    for outcome in outcomes:
        named = {name for note in notes for name in note.columns}
        inputs = [column for column in dataset.columns if column.name not in {*named, *clocks, *lags}]
        classes = outcome is not dataset.answer_column or bool(dataset.classes)
        for how, names in _leaks(inputs, outcome, classes, sample_for(outcome, classes, witnesses), work).items():
            notes.append(_note(dataset, how, names, target=outcome.name))
    return notes


def _kinship_notes(dataset: Dataset) -> list[Note]:
    table = dataset.table
    own = sources_of(table, dataset.target) if table.steps else set()
    kin = [each.name for each in dataset.columns if own and own & sources_of(table, each.name)]
    return [_note(dataset, "parts" if own >= set(kin) else "kin", kin, target=dataset.target)] if kin else []


def _note(dataset: Dataset, how: str, names: list[str], **params: str) -> Note:
    fixes = leave_out(dataset, names)
    if how == "formula":  # any one of them may be the one that was worked out afterwards
        fixes = tuple(fix for name in names for fix in leave_out(dataset, [name]))
    reason = sentence(f"may_leak.{how}", columns=names, **params)
    return Note.of("may_leak", names, warning=True, fixes=fixes, how=how, reason=reason)


def _leaks(inputs: list[Column], outcome: Column, classes: bool, rows: np.ndarray, work: Work) -> dict[str, list[str]]:
    if len(rows) < FEWEST_ROWS or not inputs:
        return {}
    answers = outcome.data[rows].astype(np.int64) if classes else comparable(outcome, rows)
    needed = np.log(len(inputs) / SIGNIFICANCE)
    if log_orders(answers) < needed:
        return {}
    by_answer = np.argsort(answers, kind="stable")
    found: dict[str, list[str]] = {}
    unexplained, strong = [], 0
    for column in inputs:
        work.check()
        values = values_at(column, rows)
        # Groups that differ widely in a number are what a good label looks like. Mere bands were found before.
        grouping = not classes and len(np.unique(values)) <= len(values) / 5
        told = 0.0 if grouping else _told(values, column.continuous, answers, classes)
        strong += told >= STRONG
        if how := _how(values, told, answers, by_answer, classes, needed):
            found.setdefault(how, []).append(column.name)
        else:
            labels = classes and (not column.continuous or len(np.unique(values)) <= MOST_BANDS)
            unexplained.append((told, STANDS_OUT["labels" if labels else "numbers"], column.name))
    if not classes and strong > 1:  # measurements of one size or one process, which go together
        found.pop("settles", None)
    unexplained.sort(reverse=True)
    if len(unexplained) > 1 and unexplained[0][0] >= unexplained[0][1] and unexplained[1][0] < ORDINARY:
        found.setdefault("settles", []).append(unexplained[0][2])
    if not found and not classes and (terms := _formula(inputs, outcome, rows)):
        found["formula"] = terms
    return found


def _told(values: np.ndarray, continuous: bool, answers: np.ndarray, classes: bool) -> float:
    order = np.argsort(values, kind="stable")
    ordered = values[order]
    tied = ordered[1:] == ordered[:-1]
    # Where most labels occur once, the few that recur say too little about the rest.
    within = likeness(answers[order], classes, tied) if tied.mean() >= 0.7 else 0.0
    return max(within, likeness(answers[order], classes)) if continuous else within


def _how(
    values: np.ndarray, told: float, answers: np.ndarray, by_answer: np.ndarray, classes: bool, needed: float
) -> str:
    """The ending of a “may_leak” code, or nothing."""
    gaps = values == -np.inf
    if gaps.any() and not gaps.all():
        if likeness_within(gaps, answers, classes) >= STANDS_OUT["labels"] or _banded(gaps[by_answer], needed):
            return "gaps"
        if classes and any(_marks(side, answers, MARKED_BY_GAPS, needed) for side in (gaps, ~gaps)):
            return "gaps"
    if told >= SETTLES:
        return "settles"
    if classes and _banded(values[by_answer], needed):
        return "bands"
    usual = np.sort(values)[len(values) // 2]
    marking = (values != each for each in {usual, values.min(), values.max()})
    return "marks" if classes and any(_marks(each, answers, MARKED_BY_VALUE, needed, 0.7) for each in marking) else ""


def _banded(ordered: np.ndarray, needed: float) -> bool:
    """Whether, in the order of the answers, each value has one unbroken stretch."""
    starts = np.append(True, ordered[1:] != ordered[:-1])
    stretches = int(starts.sum())
    if not 2 <= stretches <= MOST_BANDS or len(np.unique(ordered[starts])) < stretches:
        return False
    return bool(log_orders(ordered) - gammaln(stretches + 1) >= needed)


def _marks(marked: np.ndarray, answers: np.ndarray, share: float, needed: float, most: float = 1) -> bool:
    """Whether the marked rows are all of one class, and at least this share of it."""
    if not 0 < marked.mean() <= most:
        return False
    counts = np.bincount(answers[marked])
    hits, members = counts.max(), np.count_nonzero(answers == counts.argmax())
    unlikely = hits * np.log(len(answers) / members) >= needed
    return bool(unlikely and hits >= 0.995 * counts.sum() and hits >= share * members)


def _formula(inputs: list[Column], outcome: Column, rows: np.ndarray) -> list[str]:
    """The few inputs, if any, of which the target is a weighted sum, or a product or ratio."""
    numbers = [each for each in inputs if each.continuous and each.gap_count <= len(each) / 20][:MOST_FITTED]
    matrix = np.column_stack([each.data[rows] for each in (outcome, *numbers)])
    matrix = matrix[~np.isnan(matrix).any(axis=1)]
    if len(matrix) < FEWEST_ROWS + len(numbers):
        return []
    everywhere, positive = np.arange(matrix.shape[1]), np.flatnonzero((matrix > 0).all(axis=0))
    for places, values in ((everywhere, matrix), (positive, np.log(matrix[:, positive]))):
        if len(places) < 3 or places[0] != 0:
            continue
        values = values / np.maximum(np.abs(values).max(axis=0), np.finfo(float).tiny)
        values -= values.mean(axis=0)
        values /= np.maximum(values.std(axis=0), np.finfo(float).eps)
        weights = np.linalg.lstsq(values[:, 1:], values[:, 0], rcond=1e-8)[0]
        terms = np.flatnonzero(np.abs(weights) > EXACT_FIT**0.5)
        misses = values[:, 0] - values[:, 1:] @ weights
        if 2 <= len(terms) <= MOST_TERMS and misses.var() < EXACT_FIT:
            return [numbers[places[term + 1] - 1].name for term in terms]
    return []
