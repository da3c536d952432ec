"""Taking a table's steps again on another, such as next month's file."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from engine.core.errors import InputError
from engine.core.notes import Note, sentence
from engine.core.work import Work
from engine.edits.columns import ChangeKind
from engine.edits.history import History
from engine.edits.picked import Picked
from engine.edits.step import ColumnStep, DoesNotApply, perform
from engine.tables.table import Step, Table


def repeat_steps(steps: Sequence[Step], source: Table, work: Work | None = None) -> tuple[History, list[Note]]:
    """With a warning for each step that was left out, as the rows that it was meant for are not there.

    Steps keep what they learned the first time, such as a median or the cuts of bins. One that fails is a refusal.
    """
    history, warnings = History(source), []
    for failure in _failures(steps, history, work or Work()):
        if not failure["skippable"]:
            raise InputError(sentence("step_not_repeatable", **failure))
        warnings.append(Note.of("step_left_out", warning=True, **failure))
    return history, warnings


def reloaded(steps: Sequence[Step], source: Table, work: Work) -> tuple[History, list[Note]]:
    """As `repeat_steps`, but any step that fails is left out, with a warning that names it."""
    history = History(source)
    return history, [Note.of("step_failed", warning=True, **each) for each in _failures(steps, history, work)]


def read_otherwise(old: History) -> Callable[[Table, Work], tuple[History, list[Note]]]:
    """A job like `reloaded`, for another reading of the same file. Picked rows are known by their cells as written."""
    steps, source = old.steps[: old.position], old.source
    makers = {place: old.remaker(place) for place, step in enumerate(steps) if isinstance(step, Picked)}

    def repeat(table: Table, work: Work) -> tuple[History, list[Note]]:
        history, same_file = History(table), _written_alike(source, table)

        def carried(place: int, step: Step) -> Step:
            if not (same_file and isinstance(step, Picked)):
                return step
            moved = any(each.moves_rows for each in steps[:place])
            same = not moved or _written_alike(makers[place](work.quiet()), history.table)
            return replace(step, checksum=None) if same else step

        failures = _failures(steps, history, work, carried)
        return history, [Note.of("step_left_out", warning=True, **each) for each in failures]

    return repeat


def _written_alike(one: Table, other: Table) -> bool:
    """Whether they agree in the file's own cells, as far down as both go, whatever the encoding and decimal mark."""
    rows = min(len(one), len(other))

    def plain(cells: pa.ChunkedArray) -> pa.ChunkedArray:
        return pc.replace_substring_regex(cells, r"[.,]|[^ -~]", "")

    both = [(each, other[each.name]) for each in one.columns if each.name in other]
    spelt = [(a, b) for a, b in both if a.cells is not None and b.cells is not None]
    pairs = ((a.spelling()[:rows], b.spelling()[:rows]) for a, b in spelt)
    return bool(spelt) and all(a.equals(b) or plain(a).equals(plain(b)) for a, b in pairs)


def _failures(
    steps: Sequence[Step], history: History, work: Work, adapted: Callable[[int, Step], Step] = lambda _, step: step
) -> Iterator[dict[str, Any]]:
    """Takes the steps in turn, and gives a note's parameters for each one that is refused."""
    for place, step in enumerate(steps):
        try:
            _take(adapted(place, step), history, work.part(place / len(steps), (place + 1) / len(steps), step.title))
        except InputError as refusal:
            skippable = isinstance(refusal, DoesNotApply)
            yield {"step": place + 1, "title": step.title, "refusal": str(refusal), "skippable": skippable}


def _take(step: Step, history: History, work: Work) -> None:
    """With any change of kind that it needs, or else not at all."""
    table, done = history.table, []
    for each in (*_kinds_needed(step, table), step):
        done.append(perform(each, table, work))
        table = done[-1][0]
    for table, note in done:
        history.add(table, note)


def _kinds_needed(step: Step, table: Table) -> list[Step]:
    """A column of codes may look like labels in one file and like numbers in the next."""
    operands = step.operands if isinstance(step, ColumnStep) else ()
    return [
        ChangeKind(each.name, each.kind)
        for each in operands
        if each.name in table and table[each.name].kind != each.kind
    ]
