"""How long something lasted is an outcome too: it is not known until the thing has ended."""

import numpy as np

from engine.core import wording
from engine.core.notes import MAY_LEAK, Note, Offer
from engine.diagnostics.leaks import GIVES_AWAY, leave_out, other_inputs
from engine.preprocessing.screening import name_words
from engine.tables.column import Column
from engine.validation import durations
from engine.validation.dataset import Question
from engine.validation.events import event_labels
from engine.validation.suggested_inputs import FOLLOW_UP, survival_offers

# The length of a call or a stay tells how it went. That of a loan, which is agreed first, tells far less.
LASTING_WORDS = {"duration", "los", "stay"}
TELLING_SHIFT = 0.25


def follow_up_notes(question: Question) -> list[Note]:
    if question.task == "regression":
        return _unfinished_times(question)
    if len(question.classes) != 2:
        return []
    target, notes = wording.quoted(question.target), []
    for column in question.columns:
        offers: tuple[Offer, ...] = ()
        if durations.could_be_follow_up(column, question.answer_column):
            reason = f"it {FOLLOW_UP}, which is not known until {target} is"
            offers = _as_survival(question, column.name, question.target)
            if durations.is_time_so_far(column):
                text = f"{wording.quoted(column.name)} also allows asking how long it takes until {target}."
                notes.append(Note(text, (column.name,), offers=offers))
                continue
        elif _tells_how_it_went(question, column):
            reason = f"it says more about {target} than any other input, and a duration is known only at the end"
        else:
            continue
        text = f"{wording.quoted(column.name)} {GIVES_AWAY}: {reason}."
        offers = (*leave_out(question, [column.name]), *offers)
        notes.append(Note(text, (column.name,), warning=True, offers=offers, code=MAY_LEAK))
    return notes


def _tells_how_it_went(question: Question, column: Column) -> bool:
    words = set(name_words(column.name))
    if column.kind != "number" or not words & LASTING_WORDS or words & durations.EARLIER_WORDS:
        return False
    rows = durations.spread_rows(len(column))
    if abs(durations.shift(column.take(rows), question.answer_column.data[rows] == 1)) < TELLING_SHIFT:
        return False
    return bool(question.associations[column.name] >= np.nanmax(list(question.associations.values())))


def _unfinished_times(question: Question) -> list[Note]:
    time = question.answer_column
    if not (durations.is_duration(time) and durations.named_as_follow_up(time)):
        return []
    for column in question.columns:
        if durations.is_ending(column) and len(event_labels(question.table[column.name])) == 2:
            text = (
                f"{wording.quoted(time.name)} looks like a time to an event: where {wording.quoted(column.name)} says "
                "that it had not happened yet, the true time is longer, so predictions will fall short."
            )
            offers = _as_survival(question, time.name, column.name)
            return [Note(text, (time.name, column.name), warning=True, offers=offers)]
    return []


def _as_survival(question: Question, time: str, event: str) -> tuple[Offer, ...]:
    return survival_offers(question.table, time, event, other_inputs(question, [time, event]))
