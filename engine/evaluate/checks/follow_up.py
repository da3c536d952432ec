"""A time of follow-up is an outcome too: it ends when the event happens, so it must not be used to predict it."""

import numpy as np

from engine import wording
from engine.algorithms.catalogue import default_algorithm
from engine.evaluate.checks.leaks import GIVES_AWAY
from engine.evaluate.checks.remedies import leave_out, other_inputs
from engine.evaluate.events import EVENT_WORDS, TIME_WORDS, event_labels
from engine.evaluate.question import Question
from engine.evaluate.scores import roc_area
from engine.notes import Note
from engine.offers import Offer
from engine.prepare.screening import name_words
from engine.tables.column import Column

ROWS_SAMPLED = 5_000
FEWEST_TIMES = 10
FOLLOW_UP_WORDS = {
    "futime",
    "followup",
    "follow",
    "followed",
    "fu",
    "survival",
    "surv",
    "os",
    "pfs",
    "rfs",
    "dfs",
    "tte",
}
# Such a time was over before the row's story began.
EARLIER_WORDS = {"age", "since", "from", "before", "prior", "previous", "ago", "per", "old"}
ENDING_WORDS = (EVENT_WORDS - {"status", "outcome"}) | {
    *("deceased", "mortality", "alive", "survived", "censored", "cens", "relapsed", "recurrence", "recurred"),
    *("failure", "churned", "attrition", "dropout", "readmitted", "progression", "cancelled"),
}
STANDARD_ERRORS = 3
LEAST_SHIFT = 0.15


def follow_up_notes(question: Question) -> list[Note]:
    if question.task == "regression":
        return _unfinished_times(question)
    if len(question.classes) != 2:
        return []
    target, notes = question.answer_column, []
    event = _event_label(question, target)
    for column in question.columns:
        if is_follow_up(question, column):
            text = (
                f"{wording.quoted(column.name)} {GIVES_AWAY}: it looks like the time for which each row "
                f"was followed, which is not known until {wording.quoted(target.name)} is."
            )
            offers = (*leave_out(question, [column.name]), *_as_survival(question, column, target, event))
            notes.append(Note(text, (column.name,), warning=True, offers=offers))
    return notes


def is_follow_up(question: Question, column: Column) -> bool:
    """`column` holds the question's rows, and need not be one of its inputs."""
    if len(question.classes) != 2 or not _is_duration(column):
        return False
    target, words = question.answer_column, set(name_words(column.name))
    plain, ending = bool(words & FOLLOW_UP_WORDS) or _is_just_time(words), _is_ending(target)
    may_end = ending or bool(words & FOLLOW_UP_WORDS) or (plain and bool(set(name_words(target.name)) & EVENT_WORDS))
    happened = target.data == question.classes.index(_event_label(question, target))
    return (plain and ending) or (may_end and _cut_short(column, happened))


def _unfinished_times(question: Question) -> list[Note]:
    time = question.answer_column
    words = set(name_words(time.name))
    if not _is_duration(time) or not (words & FOLLOW_UP_WORDS or _is_just_time(words)):
        return []
    for column in question.columns:
        if _is_ending(column) and len(event_labels(question.table[column.name])) == 2:
            text = (
                f"{wording.quoted(time.name)} looks like a time to an event: where {wording.quoted(column.name)} says "
                "that it had not happened yet, the true time is longer, so predictions will fall short."
            )
            offers = _as_survival(question, time, column, _event_label(question, column))
            return [Note(text, (time.name, column.name), warning=True, offers=offers)]
    return []


def _is_just_time(words: set[str]) -> bool:
    """'time', 'time_days' and 'days_to_death', but not 'reaction_time'."""
    return words <= TIME_WORDS | ENDING_WORDS | {"to", "until", "in", "of", "last"} and "tenure" not in words


def _is_duration(column: Column) -> bool:
    words = set(name_words(column.name))
    named = words & FOLLOW_UP_WORDS or (words & TIME_WORDS and not words & EARLIER_WORDS)
    if column.kind != "number" or not named or (column.data < 0).any():
        return False
    return len(np.unique(column.data[:ROWS_SAMPLED])) >= FEWEST_TIMES


def _is_ending(column: Column) -> bool:
    return any(ENDING_WORDS.intersection(name_words(text)) for text in (column.name, *column.levels[:2]))


def _event_label(question: Question, column: Column) -> str:
    labels = [each for each in event_labels(question.table[column.name]) if column.continuous or each in column.levels]
    return labels[0] if labels else question.positive


def _cut_short(times: Column, happened: np.ndarray) -> bool:
    """Whether the rows with the event clearly have the shorter times."""
    rows = np.flatnonzero(~times.gaps)
    rows = rows[:: 1 + len(rows) // ROWS_SAMPLED]
    events = int(happened[rows].sum())
    if events in (0, len(rows)):
        return False
    error = np.sqrt((len(rows) + 1) / (12 * events * (len(rows) - events)))
    return bool(0.5 - roc_area(happened[rows], times.data[rows]) > max(STANDARD_ERRORS * error, LEAST_SHIFT))


def _as_survival(question: Question, time: Column, event: Column, label: str) -> tuple[Offer, ...]:
    inputs = other_inputs(question, [time.name, event.name])
    changes = {"task": "survival", "target": time.name, "event": event.name, "positive": label, "inputs": inputs}
    method = {"algorithm": default_algorithm("survival").key, "threshold": None}
    return (Offer("Model the time to the event", {**changes, **method}),) if inputs else ()
