"""Telling, from names and values, which columns say how long something lasted."""

import numpy as np

from engine.preprocessing.screening import name_words
from engine.tables.column import Column
from engine.validation.events import EVENT_WORDS, TIME_WORDS, event_labels, read_events
from engine.validation.metrics import roc_area, roc_area_error

ROWS_SAMPLED = 5_000
FEWEST_TIMES = 10
FOLLOW_UP_WORDS = {
    *("futime", "followup", "follow", "followed", "fu", "survival", "surv"),
    *("os", "pfs", "rfs", "dfs", "tte"),
}
# Such a time was over before the row's story began.
EARLIER_WORDS = {"age", "since", "from", "before", "prior", "previous", "ago", "per", "old"}
ENDING_WORDS = (EVENT_WORDS - {"status", "outcome"}) | {
    *("deceased", "mortality", "alive", "survived", "censored", "cens", "relapsed", "recurrence", "recurred"),
    *("failure", "churned", "attrition", "dropout", "readmitted", "progression", "cancelled"),
}
# A customer's tenure so far is known today, although it too ends with the event.
SO_FAR_WORDS = {
    "tenure",
    "seniority",
    "service",
    "customer",
    "member",
    "membership",
    "subscribed",
    "company",
    "active",
    "working",
    "experience",
}
JUST_TIME_WORDS = (TIME_WORDS - SO_FAR_WORDS) | ENDING_WORDS | {"to", "until", "in", "of", "last"}
JUST_FOLLOW_UP_WORDS = JUST_TIME_WORDS | FOLLOW_UP_WORDS | {"up", "period", "length", "overall"}
STANDARD_ERRORS = 3
LEAST_SHIFT = 0.15


def is_duration(column: Column) -> bool:
    words = set(name_words(column.name))
    named = words & FOLLOW_UP_WORDS or (words & TIME_WORDS and not words & EARLIER_WORDS)
    if column.kind != "number" or not named or (column.data < 0).any():
        return False
    return len(np.unique(column.data[:ROWS_SAMPLED])) >= FEWEST_TIMES


def is_time_so_far(column: Column) -> bool:
    return not SO_FAR_WORDS.isdisjoint(name_words(column.name))


def named_as_follow_up(column: Column) -> bool:
    """'time', 'days_to_death' and 'follow_up_months', but not 'reaction_time'."""
    words = set(name_words(column.name))
    return bool(words & FOLLOW_UP_WORDS) or words <= JUST_TIME_WORDS


def is_ending(column: Column) -> bool:
    return any(ENDING_WORDS.intersection(name_words(text)) for text in (column.name, *column.levels[:2]))


def could_be_follow_up(times: Column, target: Column) -> bool:
    """Whether `times` may say how long each row was watched for the event in `target`. They hold the same rows."""
    if not is_duration(times):
        return False
    if named_as_follow_up(times) and is_ending(target):
        return True
    may_end = is_ending(target) or not FOLLOW_UP_WORDS.isdisjoint(name_words(times.name))
    return (may_end or (named_as_follow_up(times) and _named_as_event(target))) and _cut_short(times, target)


def is_surely_follow_up(times: Column, target: Column) -> bool:
    """Both names and the values agree, so that it can be left out unasked. 'survival_score' is not that sure."""
    # Remembered, as the form asks it of every column at each change.
    if "just follow-up" not in times.memo:
        times.memo["just follow-up"] = set(name_words(times.name)) <= JUST_FOLLOW_UP_WORDS and is_duration(times)
    if not times.memo["just follow-up"]:
        return False
    return (is_ending(target) or _named_as_event(target)) and _cut_short(times, target)


def shift(times: Column, marked: np.ndarray) -> float:
    """How far the ROC area of the times for the marked rows is from a half, or 0 if chance could explain it."""
    known = ~times.gaps
    members, rows = int(marked[known].sum()), int(known.sum())
    if members in (0, rows):
        return 0.0
    found = roc_area(marked[known], times.data[known]) - 0.5
    return found if abs(found) > STANDARD_ERRORS * roc_area_error(members, rows) else 0.0


def spread_rows(count: int) -> np.ndarray:
    return np.arange(0, count, 1 + count // ROWS_SAMPLED)


def _named_as_event(column: Column) -> bool:
    return not EVENT_WORDS.isdisjoint(name_words(column.name))


def _cut_short(times: Column, target: Column) -> bool:
    """Whether the rows with the event clearly have the shorter times."""
    rows = spread_rows(len(target))
    rows = rows[~target.gaps[rows]]
    some = target.take(rows)
    labels = event_labels(some)
    return len(labels) == 2 and shift(times.take(rows), read_events(some, labels[0])[0] == 1) < -LEAST_SHIFT
