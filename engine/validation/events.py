"""Reading a pair of columns as a time, and whether an event ended it."""

import re

import numpy as np

from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.preprocessing.matching import label_places
from engine.tables.column import Column
from engine.tables.kinds import convert
from engine.tables.summary import summary_of
from engine.tables.table import Table

HAPPENED = {"1", "yes", "y", "true", "t", "dead", "died", "death", "deceased", "event", "failed", "failure", "relapse"}
NOT_YET = {"0", "no", "n", "false", "f", "alive", "living", "survived", "censored", "none", "active", "no event"}
TIME_WORDS = {"time", "days", "months", "weeks", "years", "duration", "futime", "survival", "followup", "tenure"}
EVENT_WORDS = {"event", "status", "died", "death", "dead", "outcome", "relapse", "failed", "churn", "fustat"}
# In a column with such a name, yes means that there was no event.
OPPOSITE_WORDS = {"censored", "censor", "cnsr", "alive", "survived"}


def _words(name: str) -> set[str]:
    """'isAlive' has both 'isalive' and 'alive'."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return set(re.findall(r"[^\W\d_]+", f"{name} {parted}".casefold()))


def _as_labels(column: Column) -> Column:
    return convert(column, "category")[0] if column.continuous else column


def could_be_event(column: Column) -> bool:
    return column.kind != "date" and 1 <= summary_of(column).distinct <= 5


def event_labels(column: Column) -> list[str]:
    """The column's labels, with the one that most likely means the event first."""
    if not could_be_event(column):
        return []
    labels = list(_as_labels(column).levels)
    likely = _meaning_event(column.name, labels)
    return sorted(labels, key=lambda label: label != likely)


def _meaning_event(name: str, labels: list[str]) -> str | None:
    if len(labels) > 2:
        return None
    if labels == ["1", "2"]:
        return "2"
    yes = [label for label in labels if label.casefold() in HAPPENED]
    no = [label for label in labels if label.casefold() in NOT_YET]
    if no and not yes:
        yes = [label for label in labels if label not in no]
    no = no or [label for label in labels if label not in yes]
    plain_answer = all(label.casefold() in ("0", "1", "yes", "no", "y", "n", "true", "false") for label in labels)
    found = no if plain_answer and _words(name) & OPPOSITE_WORDS else yes
    return found[0] if len(found) == 1 else None


def likely_time_and_event(table: Table) -> tuple[str | None, str | None]:
    """First guesses for the form, by the columns' names."""
    times = [each.name for each in table.columns if each.kind == "number" and _words(each.name) & TIME_WORDS]
    events = [each.name for each in table.columns if could_be_event(each)]
    named = [name for name in events if _words(name) & (EVENT_WORDS | OPPOSITE_WORDS)]
    return next(reversed(times), None), next(reversed(named or events), None)


def check_times(column: Column) -> None:
    name = wording.quoted(column.name)
    if column.kind != "number":
        raise InputError(f"{name} does not hold numbers; choose the column that says how long each row was followed.")
    if negative := int(np.count_nonzero(column.data < 0)):
        raise InputError(f"{name} is below 0 in {wording.count(negative, 'row')}, which no time can be; correct it.")


def read_events(column: Column, label: str | None) -> tuple[np.ndarray, str, Note]:
    """1 where the event happened, 0 where it had not yet and NaN for a gap; the label that means it; a note."""
    name = wording.quoted(column.name)
    if not could_be_event(column):
        raise InputError(
            f"{name} cannot say whether the event happened; choose a column of two values, such as 1 and 0."
        )
    column = _as_labels(column)
    meant = _meaning_event(column.name, list(column.levels)) if label is None else str(label)
    place = -1 if meant is None else int(label_places(column.levels, [meant])[0])
    if place < 0:
        raise InputError(
            f"It is not clear which value of {name} means that the event happened; name one of "
            f"{wording.names(column.levels)} as the positive class."
        )
    events = np.where(column.gaps, np.nan, column.data == place)
    label, others = column.levels[place], int(np.count_nonzero(events == 0))
    return events, label, Note.of("event_taken", [column.name], label=label, events=np.nansum(events), others=others)
