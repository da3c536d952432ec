"""The inputs that a dataset gets when the user has not chosen them, and why the other columns are left out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from engine.algorithms.catalogue import default_algorithm
from engine.core.notes import Note, QuickFix, Retrain, sentence
from engine.core.tasks import Task
from engine.preprocessing.screening import REASONS, is_plainly_id, unsuitable, usable_inputs
from engine.tables.table import Table
from engine.validation.durations import is_surely_follow_up
from engine.validation.events import event_labels


def reasons_against(table: Table, task: Task, outcomes: Sequence[str], images: bool = False) -> dict[str, str]:
    """For each column that is not suggested, a few words to show beside its name."""
    keys = {each.name: unsuitable(each, images, task.supervised) for each in table.columns if each.name not in outcomes}
    reasons = {name: sentence(f"column.{REASONS[key]}") for name, key in keys.items() if key}
    usable = [name for name, key in keys.items() if not key]
    return reasons | dict.fromkeys(_follow_up_times(table, task, outcomes, usable), sentence("column.follow_up"))


def suggested_inputs(
    table: Table, task: Task, outcomes: Sequence[str], images: bool, ticks: Mapping[str, bool]
) -> tuple[list[str], list[Note]]:
    """`ticks` are the user's departures from them."""
    usable, notes = usable_inputs(table, (*outcomes, *ticks), images, task.supervised)
    times = _follow_up_times(table, task, outcomes, usable)
    wanted = {*usable, *(name for name in ticks if ticks[name])} - {*times, *outcomes}
    inputs = [name for name in table.names if name in wanted]
    notes = [_with_way_back(table, note, inputs) for note in notes]
    return inputs, [*(_left_out(table, name, outcomes[0], inputs) for name in times), *notes]


def _with_way_back(table: Table, note: Note, inputs: list[str]) -> Note:
    """For an ID that neither its name nor a plain 1, 2, 3 shows to be one."""
    columns = [table[name] for name in note.columns]
    doubtful = {each.name for each in columns if unsuitable(each) == "an ID" and not is_plainly_id(each)}
    anyway = Retrain("Use it anyway", {"inputs": [name for name in table.names if name in {*inputs, *doubtful}]})
    return replace(note, fixes=(anyway,)) if doubtful else note


def survival_fixes(table: Table, time: str, event: str, inputs: list[str]) -> tuple[QuickFix, ...]:
    """None, if no input would be left."""
    dataset = {"task": Task.SURVIVAL, "target": time, "event": event, "positive": event_labels(table[event])[0]}
    method = {"inputs": inputs, "algorithm": default_algorithm(Task.SURVIVAL).key, "threshold": None}
    return (Retrain("Model the time to the event", dataset | method),) if inputs else ()


def _follow_up_times(table: Table, task: Task, outcomes: Sequence[str], names: list[str]) -> list[str]:
    if task != Task.CLASSIFICATION:
        return []
    return [name for name in names if is_surely_follow_up(table[name], table[outcomes[0]])]


def _left_out(table: Table, time: str, target: str, inputs: list[str]) -> Note:
    kept = {time, *inputs}
    anyway = Retrain("Use it anyway", {"inputs": [name for name in table.names if name in kept]})
    fixes = *survival_fixes(table, time, target, inputs), anyway
    return Note.of("follow_up_left_out", [time], fixes=fixes, reason=sentence("column.follow_up"), target=target)
