"""The rows that a survival analysis follows: their times, events, groups and subjects."""

from dataclasses import dataclass, replace

import numpy as np

from engine.analyses.choices import MOST_LEVELS, complete_rows
from engine.analyses.stretches import refuse_stretches
from engine.analyses.survival.event_words import EventWords, ends_the_risk
from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.settings import Setting, Values
from engine.core.tasks import Task
from engine.core.views import pick
from engine.core.work import Work
from engine.diagnostics.subjects import find_subjects
from engine.explore.columns import groups_of
from engine.tables.column import Column
from engine.tables.summary import summary_of
from engine.tables.table import Table
from engine.validation.dataset import Dataset, at_rows
from engine.validation.events import NOT_YET, check_times, event_labels, read_events
from engine.validation.row_keys import group_numbers

MOST_NUMBERS_AS_GROUPS = 12
# The value of the option `subject` that says that no two rows share one.
INDEPENDENT = "(each row is another)"


@dataclass(frozen=True, eq=False)
class FollowedRows:
    """`groups` are places among `names`. `subjects` numbers them from 0, and is None unless some have several rows."""

    rows: np.ndarray
    times: np.ndarray
    events: np.ndarray
    groups: np.ndarray
    names: tuple[str, ...]
    subjects: np.ndarray | None = None

    def take(self, which: np.ndarray) -> "FollowedRows":
        rows, times, events, groups = (each[which] for each in (self.rows, self.times, self.events, self.groups))
        subjects = None if self.subjects is None else np.unique(self.subjects[which], return_inverse=True)[1]
        return FollowedRows(rows, times, events, groups, self.names, subjects)


def followed_rows(table: Table, chosen: Values, work: Work) -> tuple[FollowedRows, EventWords, list[Note]]:
    columns = [table[chosen[role]] for role in ("time", "event", "group") if chosen[role] is not None]
    if len({each.name for each in columns}) < len(columns):
        raise InputError("One column cannot be two of the time, the event and the groups; choose a column for each.")
    time, event, *group = columns
    rows, notes = complete_rows(columns)
    check_times(time)
    refuse_stretches(table, time)
    events, label = _events(event, chosen["positive"], rows)
    codes, names = _groups(group[0], rows, notes) if group else (np.zeros(len(rows), np.intp), ("All rows",))
    dataset = Dataset(table, Task.SURVIVAL, at_rows(time, rows), (), rows, label, (), event.name, events)
    followed = _with_subjects(FollowedRows(rows, time.data[rows], events, codes, names), dataset, chosen, notes, work)
    if not followed.times.any():
        raise InputError(f"{wording.quoted(time.name)} is 0 in every row; choose how long each row was followed.")
    seen = int(followed.events.sum())
    notes.insert(0, Note.of("event_taken", [event.name], label=label, events=seen, others=len(followed.rows) - seen))
    if len(others := [each for each in event_labels(event) if each != label]) > 1:
        notes.append(Note.of("other_endings_censored", [event.name], warning=True, others=others))
    elif others and seen < len(followed.rows) and ends_the_risk(others[0]):
        share = wording.chance(seen / len(followed.rows))
        notes.append(Note.of("rival_ending_censored", [event.name], warning=True, other=others[0], share=share))
    if zeros := int(np.count_nonzero(followed.times == 0)):
        notes.append(Note.of("zero_times_kept", [time.name], rows=zeros))
    return followed, EventWords(time.name, event.name, label), notes


def likely_event(column: Column) -> str | None:
    """The value that training would take for the event, if that is clear."""
    try:
        return read_events(column, None)[1]
    except InputError:
        return None


def positive_option(column: Column) -> Setting:
    """Its default is no label, or the 1 of one column would stay on as the event of another that is coded 1 and 2."""
    likely, help = likely_event(column), "The value that means the event. Any other means that it had not happened yet."
    usual = "Choose…" if likely is None else f"{likely} (automatic)"
    return pick("positive", "Happened if", help, event_labels(column), none=usual)


def _events(column: Column, label: str | None, rows: np.ndarray) -> tuple[np.ndarray, str]:
    name, labels, label = wording.quoted(column.name), event_labels(column), label or likely_event(column)
    if label is None and len(labels) == 1 and labels[0].casefold() in NOT_YET:
        raise InputError(
            f"{name} is {wording.quoted(labels[0])} in every row, so there are no events; choose another column, or "
            "choose that value as Happened if."
        )
    if label is None:
        raise InputError(
            f"It is not clear which value of {name} means that the event happened; choose "
            f"{wording.listed(map(wording.quoted, labels), last='or')} as Happened if (positive)."
        )
    events = read_events(column, label)[0][rows]
    if not events.any():
        raise InputError(
            f"No row that is used has {wording.quoted(label)} in {name}, so there are no events; check that this is "
            "the value that means the event."
        )
    return events, label


def _groups(column: Column, rows: np.ndarray, notes: list[Note]) -> tuple[np.ndarray, tuple[str, ...]]:
    """They are numbered as in any chart of the whole column, so that each keeps its colour."""
    codes, names = groups_of(column, most=MOST_NUMBERS_AS_GROUPS if column.continuous else MOST_LEVELS)
    if len(used := np.unique(codes[rows])) < 2:
        raise InputError(
            f"Every row that is used has {wording.quoted(names[used[0]])} in {wording.quoted(column.name)}, so there "
            "is only one group; choose another column, or no groups."
        )
    if column.continuous and len(names) < summary_of(column).distinct:
        notes.append(Note.of("groups_cut_at_quartiles", [column.name], groups=len(used)))
    return codes[rows].astype(np.intp), names


def _with_subjects(
    followed: FollowedRows, dataset: Dataset, chosen: Values, notes: list[Note], work: Work
) -> FollowedRows:
    name = chosen["subject"]
    if name is None:
        found = find_subjects(dataset, work)
        name = found.columns[0] if found and found.is_label and found.columns[0] != chosen["group"] else INDEPENDENT
    if name == INDEPENDENT:
        return followed
    if name in (chosen["time"], chosen["event"], chosen["group"]):
        raise InputError(f"{wording.quoted(name)} is already in use, so it cannot name the subjects; choose another.")
    _, firsts, subjects = np.unique(group_numbers(dataset, (name,)), return_index=True, return_inverse=True)
    if len(firsts) == len(subjects):
        return followed
    if all((each == each[firsts][subjects]).all() for each in (followed.times, followed.events, followed.groups)):
        notes.append(Note.of("survival_subjects_once", [name], rows=len(subjects), subjects=len(firsts)))
        return followed.take(np.sort(firsts))
    notes.append(Note.of("survival_subjects_repeat", [name], warning=True, rows=len(subjects), subjects=len(firsts)))
    return replace(followed, subjects=subjects)
