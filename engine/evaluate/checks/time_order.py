"""A target that moves with time. Shuffled folds then let a model fill in between moments that it has seen."""

import numpy as np

from engine import wording
from engine.evaluate.checks.neighbours import comparable, likeness, likeness_within, ranks
from engine.evaluate.durations import could_be_follow_up
from engine.evaluate.question import Question
from engine.evaluate.splits import TimeOrdered
from engine.notes import Note
from engine.offers import Offer
from engine.prepare.screening import name_words
from engine.tables.column import Column
from engine.work import Work

CLOCK_WORDS = {"time", "timestamp", "date", "datetime", "day", "week", "month", "year", "hour", "period", "t", "at"}
BIRTH_WORDS = {"birth", "born", "dob", "birthday", "birthdate"}
FEWEST_ROWS, FEWEST_MOMENTS = 40, 20
ROWS_SAMPLED = 5_000
MOST_CLOCKS, MOST_SORTERS = 5, 100
STRETCHES = 10
ALIKE, STANDARD_ERRORS = 0.2, 4
# With no column to say that the order is time, it takes a far smoother target.
SMOOTH, SORTED = 0.9, 0.9


def time_notes(question: Question, durations: set[str], work: Work) -> list[Note]:
    """`durations` are known not to be moments."""
    if len(question.rows) < FEWEST_ROWS:
        return []
    taken = {question.target, question.event, *durations}
    clocks = [each for each in question.table.columns if each.name not in taken and _is_clock(each)]
    # Recent rows have shorter follow-up whatever happens to them, so times to an event always move with the date.
    for clock in clocks[:MOST_CLOCKS] if question.task != "survival" else ():
        work.check()
        times = clock.data[question.rows]
        if len(question.classes) == 2 and could_be_follow_up(
            Column(clock.name, clock.kind, times), question.answer_column
        ):
            continue
        known = np.flatnonzero(~np.isnan(times))
        if len(known) >= FEWEST_ROWS and _moves_with(question, known, times[known]):
            by = clock.name if len(known) == len(times) else None
            in_order = by is not None or bool((np.diff(times[known]) >= 0).all())
            return [_note(question, f"moves with {wording.quoted(clock.name)}", (clock.name,), by, in_order)]
    if not clocks and question.task == "regression" and _drifts_down_the_file(question):
        return [_note(question, "changes little from row to row, as if they were in time order", (), None, True)]
    return []


def _note(question: Question, how: str, names: tuple[str, ...], by: str | None, can_order: bool) -> Note:
    text = (
        f"{wording.quoted(question.target)} {how}: shuffled tests let a model learn from later rows, so it may do "
        "worse as a forecast."
    )
    offers = (Offer("Test in time order", {"validation": TimeOrdered(by)}),) if can_order else ()
    return Note(text, (question.target, *names), warning=True, offers=offers)


def _is_clock(column: Column) -> bool:
    """Dates, or numbers that are named as moments and run one way through the file."""
    words = set(name_words(column.name))
    if not column.continuous or words & BIRTH_WORDS or column.gap_count > len(column) / 5:
        return False
    if column.kind == "date":
        return True
    if not words & CLOCK_WORDS:
        return False
    steps = np.diff(column.data[~column.gaps])
    one_way = (steps >= 0).all() or (steps <= 0).all()
    return bool(one_way and np.count_nonzero(steps) >= FEWEST_MOMENTS)


def _moves_with(question: Question, rows: np.ndarray, times: np.ndarray) -> bool:
    """From one row to the next in time, or from one stretch of time to another."""
    random, classes = np.random.default_rng(0), bool(question.classes)
    shuffled = random.permutation(len(rows))
    order = shuffled[np.argsort(times[shuffled], kind="stable")]
    if times[order[0]] == times[order[-1]]:
        return False
    latest = rows[order[-ROWS_SAMPLED:]]
    some = shuffled[:ROWS_SAMPLED]
    stretches = (ranks(times[some]) * STRETCHES / len(some)).astype(np.int64)
    alike = max(
        likeness(comparable(question.answer_column, latest), classes, np.ones(len(latest) - 1, bool)),
        likeness_within(stretches, comparable(question.answer_column, rows[some]), classes),
    )
    return bool(alike > max(ALIKE, STANDARD_ERRORS / np.sqrt(len(some))))


def _drifts_down_the_file(question: Question) -> bool:
    """A file that was merely sorted, by the target or by another column, is smooth too."""
    rows = np.arange(min(len(question.rows), ROWS_SAMPLED))
    if likeness(comparable(question.answer_column, rows), False) < SMOOTH:
        return False
    for column in (question.answer_column, *question.columns[:MOST_SORTERS]):
        steps = np.diff(column.data[rows])
        if max(np.mean(steps >= 0), np.mean(steps <= 0)) >= SORTED:
            return False
    return True
