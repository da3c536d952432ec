"""How long something lasted is an outcome too: it is not known until the thing has ended."""

import numpy as np

from engine.core import wording
from engine.core.notes import MAY_LEAK, Note, QuickFix
from engine.core.tasks import Task
from engine.diagnostics.leaks import GIVES_AWAY, leave_out, other_inputs
from engine.preprocessing.screening import name_words
from engine.tables.column import Column
from engine.validation import durations
from engine.validation.dataset import Dataset
from engine.validation.events import event_labels
from engine.validation.suggested_inputs import FOLLOW_UP, survival_fixes

# The length of a call or a stay tells how it went. That of a loan, which is agreed first, tells far less.
LASTING_WORDS = {"duration", "los", "stay"}
TELLING_SHIFT = 0.25


def follow_up_notes(dataset: Dataset) -> list[Note]:
    if dataset.task == Task.REGRESSION:
        return _unfinished_times(dataset)
    if len(dataset.classes) != 2:
        return []
    target, notes = wording.quoted(dataset.target), []
    for column in dataset.columns:
        fixes: tuple[QuickFix, ...] = ()
        if durations.could_be_follow_up(column, dataset.answer_column):
            reason = f"it {FOLLOW_UP}, which is not known until {target} is"
            fixes = _as_survival(dataset, column.name, dataset.target)
            if durations.is_time_so_far(column):
                text = f"{wording.quoted(column.name)} also allows asking how long it takes until {target}."
                notes.append(Note(text, (column.name,), fixes=fixes))
                continue
        elif _tells_how_it_went(dataset, column):
            reason = f"it says more about {target} than any other input, and a duration is known only at the end"
        else:
            continue
        text = f"{wording.quoted(column.name)} {GIVES_AWAY}: {reason}."
        fixes = (*leave_out(dataset, [column.name]), *fixes)
        notes.append(Note(text, (column.name,), warning=True, fixes=fixes, code=MAY_LEAK))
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
            text = (
                f"{wording.quoted(time.name)} looks like a time to an event: where {wording.quoted(column.name)} says "
                "that it had not happened yet, the true time is longer, so predictions will fall short."
            )
            fixes = _as_survival(dataset, time.name, column.name)
            return [Note(text, (time.name, column.name), warning=True, fixes=fixes)]
    return []


def _as_survival(dataset: Dataset, time: str, event: str) -> tuple[QuickFix, ...]:
    return survival_fixes(dataset.table, time, event, other_inputs(dataset, [time, event]))
