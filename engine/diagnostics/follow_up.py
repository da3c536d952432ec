"""How long something lasted is an outcome too: it is not known until the thing has ended."""

import numpy as np

from engine.core.notes import Note, QuickFix, sentence
from engine.core.tasks import Task
from engine.diagnostics.leaks import leave_out, other_inputs
from engine.preprocessing.screening import name_words
from engine.tables.column import Column
from engine.validation import durations
from engine.validation.dataset import Dataset
from engine.validation.events import event_labels
from engine.validation.suggested_inputs import survival_fixes

# The length of a call or a stay tells how it went. That of a loan, which is agreed first, tells far less.
LASTING_WORDS = {"duration", "los", "stay"}
TELLING_SHIFT = 0.25


def follow_up_notes(dataset: Dataset) -> list[Note]:
    if dataset.task == Task.REGRESSION:
        return _unfinished_times(dataset)
    if len(dataset.classes) != 2:
        return []
    target, reason, notes = dataset.target, sentence("column.follow_up"), []
    for column in dataset.columns:
        names = [column.name]
        if durations.could_be_follow_up(column, dataset.answer_column):
            fixes = _as_survival(dataset, column.name, target)
            if durations.is_time_so_far(column):
                notes.append(Note.of("allows_survival", names, fixes=fixes, target=target))
                continue
            fixes = (*leave_out(dataset, names), *fixes)
            notes.append(Note.of("follow_up_may_leak", names, warning=True, fixes=fixes, target=target, reason=reason))
        elif _tells_how_it_went(dataset, column):
            fixes = leave_out(dataset, names)
            notes.append(Note.of("duration_may_leak", names, warning=True, fixes=fixes, target=target))
    return notes


def _tells_how_it_went(dataset: Dataset, column: Column) -> bool:
    words = set(name_words(column.name))
    if column.kind != "number" or not words & LASTING_WORDS or words & durations.EARLIER_WORDS:
        return False
    rows = durations.spread_rows(len(column))
    if abs(durations.shift(column.take(rows), dataset.answer_column.data[rows] == 1)) < TELLING_SHIFT:
        return False
    return bool(dataset.associations[column.name] >= np.nanmax(list(dataset.associations.values())))


def _unfinished_times(dataset: Dataset) -> list[Note]:
    time = dataset.answer_column
    if not (durations.is_duration(time) and durations.named_as_follow_up(time)):
        return []
    for column in dataset.columns:
        if durations.is_ending(column) and len(event_labels(dataset.table[column.name])) == 2:
            names, fixes = [time.name, column.name], _as_survival(dataset, time.name, column.name)
            return [Note.of("censored_target", names, warning=True, fixes=fixes, time=time.name, event=column.name)]
    return []


def _as_survival(dataset: Dataset, time: str, event: str) -> tuple[QuickFix, ...]:
    return survival_fixes(dataset.table, time, event, other_inputs(dataset, [time, event]))
