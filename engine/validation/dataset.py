"""A table set out for learning: its target, its inputs and the rows that can be used."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.sampling import fingerprints
from engine.core.splitting import RowStructure
from engine.core.tasks import Task
from engine.core.work import Result, Work
from engine.preprocessing import targets
from engine.preprocessing.inputs import Input, Raw, RawColumns, as_labels, take_rows
from engine.preprocessing.matching import label_places
from engine.preprocessing.text.recognising import wordiness
from engine.preprocessing.text.tokens import MOST_CHARACTERS, is_cut_short
from engine.preprocessing.ties import codes_of
from engine.tables.association import association
from engine.tables.cache import remembered_for
from engine.tables.column import Column
from engine.tables.kinds import convert
from engine.tables.table import Table
from engine.validation import counts
from engine.validation.events import check_times, read_events
from engine.validation.relearning import filled_in, relearned
from engine.validation.suggested_inputs import suggested_inputs

FEWEST_ROWS = 3
ROWS_FOR_RANKING = 2_000
LARGEST_TARGET = 1e100
# Past this many cells, memory is dearer than time: no raw matrix is made for a fit, and fits take turns.
MOST_CELLS = 5_000_000

# The inputs by name; or the suggested ones, with any that are ticked or unticked.
Inputs = Sequence[str] | Mapping[str, bool] | None


@dataclass(frozen=True, eq=False)
class Samples:
    """A raw matrix and its answers (as in `TrainingData`). `rows` says which row of its table each came from.

    Those of a whole `dataset` can have its edits learned again.
    """

    source: Raw
    answers: np.ndarray
    rows: np.ndarray
    dataset: "Dataset | None" = None

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def raw(self) -> np.ndarray:
        return np.asarray(self.source)

    @property
    def cells(self) -> int:
        return len(self) * self.source.shape[1]

    def gap_counts(self) -> np.ndarray:
        return np.array([np.count_nonzero(np.isnan(self.source[:, place])) for place in range(self.source.shape[1])])

    def take(self, which: np.ndarray, relearned: Mapping[int, np.ndarray] | None = None) -> "Samples":
        rows, changes = self.rows[which], (relearned or {}).items()
        if isinstance(self.source, RawColumns):
            changed = self.source.changed({place: values[self.rows] for place, values in changes})
            return Samples(changed.take(which), self.answers[which], rows)
        raw = take_rows(self.source, which)
        for place, values in changes:
            raw[:, place] = values[rows]
        return Samples(raw, self.answers[which], rows)


@dataclass(frozen=True, eq=False)
class Dataset:
    """`columns`, `answer_column` and `events` hold only the usable `rows` of the table.

    In clustering, the answer column is nameless and all zeros. `sample` is the most rows that were asked for.
    `structure` covers every row of the table. Each is among `rows` as often as the column `counts` says, if one does.
    """

    table: Table
    task: Task
    answer_column: Column
    columns: tuple[Column, ...]
    rows: np.ndarray
    positive: str
    notes: tuple[Note, ...]
    event: str = ""
    events: np.ndarray | None = None
    sample: int | None = None
    structure: RowStructure = field(default_factory=RowStructure)
    counts: str = ""

    @property
    def target(self) -> str:
        return self.answer_column.name

    @property
    def title(self) -> str:
        return self.task.describe(self.target, self.event)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.answer_column.levels

    @property
    def strata(self) -> np.ndarray | None:
        """What every part of the rows should have a fair share of: the classes, or the events."""
        return self.answer_column.data if self.classes else self.events

    @cached_property
    def inputs(self) -> tuple[Input, ...]:
        return tuple(map(Input.of, self.columns))

    def answers(self) -> np.ndarray:
        """As `TrainingData` has them: class codes, numbers, or each time beside its event."""
        own = self.answer_column.data
        return own.copy() if self.events is None else np.column_stack([own, self.events])

    def examples(self, work: Work | None = None) -> Samples:
        """Built anew each time, so that fifty runs on one table do not keep fifty copies of it."""
        changes = self.relearned(self.rows, work or Work(), final=True).items()
        raw = RawColumns.of(self.columns, len(self.rows)).changed({at: values[self.rows] for at, values in changes})
        long = len(self.rows) * len(self.columns) > MOST_CELLS
        return Samples(raw if long else np.asarray(raw), self.answers(), self.rows, self)

    def relearned(self, teachers: np.ndarray, work: Work, final: bool = False) -> dict[int, np.ndarray]:
        """The inputs that edits would have made otherwise, had they learned from only these rows of the table."""
        if not self.table.traces or not self.task.supervised:
            return {}
        return relearned(self.table, self.inputs, teachers, (self.target, self.event), final, work)

    @property
    def identifying(self) -> tuple[Column, ...]:
        """The inputs that a copy shares with its original. One that was entered again has a later date."""
        return tuple(each for each in self.columns if each.kind != "date") or self.columns

    def fingerprints(self, work: Work) -> np.ndarray:
        """Equal for rows with the same inputs and the same answer."""
        values = [column.data for column in (*self.identifying, self.answer_column)]
        return fingerprints(values if self.events is None else [*values, self.events], work)

    def copies(self, work: Work | None = None) -> np.ndarray:
        """A group for each row, shared by its copies."""
        return codes_of(self.fingerprints(work or Work()))

    def sampled(self, most: int | None, seed: int) -> "Dataset":
        """The same with at most this many rows drawn at random. Every class keeps a row."""
        if most is None or most >= len(self.rows):
            return self
        order = np.random.default_rng(seed).permutation(len(self.rows))
        if self.classes:
            firsts = np.unique(self.answer_column.data[order], return_index=True)[1]
            order = np.concatenate([order[firsts], np.delete(order, firsts)])
        kept = np.sort(order[: max(most, len(self.classes))])
        note = Note.of("rows_sampled", kept=len(kept), rows=len(self.rows))
        return replace(self.take(kept), notes=(note, *self.notes), sample=most)

    def remembered(self, topic: Hashable, find: Callable[[], Result]) -> Result:
        """For any dataset of this table with the same target, inputs and rows."""
        names, rows = tuple(column.name for column in self.columns), (len(self.rows), int(self.rows.sum()))
        asked = self.task, self.target, self.event, self.event and self.positive
        return remembered_for(self.table, (topic, asked, names, rows), find)

    def without(self, names: Collection[str]) -> "Dataset":
        return replace(self, columns=tuple(each for each in self.columns if each.name not in names)) if names else self

    def take(self, kept: np.ndarray) -> "Dataset":
        """The same with the rows at these places among its own."""
        return replace(
            self,
            answer_column=self.answer_column.take(kept),
            columns=tuple(replace(column, cells=None).take(kept) for column in self.columns),
            rows=self.rows[kept],
            events=None if self.events is None else self.events[kept],
        )

    @cached_property
    def associations(self) -> dict[str, float]:
        """How much each input says about the target on its own, judged on a sample."""
        some = np.random.default_rng(0).permutation(len(self.rows))[:ROWS_FOR_RANKING]
        return {each.name: association(each, self.answer_column, some) for each in self.columns}


def make_dataset(
    table: Table, target: str, task: Task, inputs: Inputs, positive: str | None, images: bool = False
) -> Dataset:
    answers = table[target]
    targets.check_target(answers, task)
    rows, notes = _rows_with_answers(table, answers.gaps, (target,))
    weights, names = counts.count_column(table, target), ticked(inputs)
    if weights is not None and weights.name not in names and weights.data[rows].sum() >= FEWEST_ROWS:
        others = _choose_inputs(table, task, (target, weights.name), inputs, images)[0]
        rows, note = counts.counted_rows(weights, rows, others)
        notes.append(note)
    else:
        weights = None
    answers = at_rows(answers, rows, cells=True)
    _check_varies(answers)
    if task == Task.CLASSIFICATION:
        answers = convert(answers, "category")[0] if answers.continuous else answers
        targets.check_classes(answers)
    counted = () if weights is None else (weights.name,)
    columns, input_notes = _input_columns(table, task, (target, *counted), inputs, rows, images)
    positive = _choose_positive(answers, positive)
    return Dataset(table, task, answers, columns, rows, positive, (*notes, *input_notes), counts="".join(counted))


def ticked(inputs: Inputs) -> list[str]:
    """Those that the user has asked for by name."""
    if isinstance(inputs, Mapping):
        return [name for name, wanted in inputs.items() if wanted]
    return list(dict.fromkeys([inputs] if isinstance(inputs, str) else inputs or ()))


def at_rows(column: Column, rows: np.ndarray, cells: bool = False) -> Column:
    """The file's own spelling, its `cells`, is not needed for learning and is slow to copy."""
    if len(rows) == len(column) and (rows[1:] > rows[:-1]).all():
        return column
    return (column if cells else replace(column, cells=None)).take(rows)


def make_survival_dataset(table: Table, time: str, event: str, inputs: Inputs, positive: str | None) -> Dataset:
    if time == event:
        raise InputError(f"{wording.quoted(time)} cannot be both the time and the event; choose a column for each.")
    check_times(table[time])
    events, label, reading = read_events(table[event], positive)
    rows, notes = _rows_with_answers(table, table[time].gaps | np.isnan(events), (time, event))
    times = table[time].take(rows)
    _check_varies(times)
    if (seen := int(events[rows].sum())) < FEWEST_ROWS:
        raise InputError(
            f"The event happened in only {wording.count(seen, 'row')}, and training needs at least {FEWEST_ROWS}; "
            f"check that {wording.quoted(label)} is the value of {wording.quoted(event)} that means it."
        )
    columns, input_notes = _input_columns(table, Task.SURVIVAL, (time, event), inputs, rows)
    return Dataset(
        table, Task.SURVIVAL, times, columns, rows, label, (reading, *notes, *input_notes), event, events[rows]
    )


def make_clustering_dataset(table: Table, inputs: Inputs, set_aside: tuple[str, ...]) -> Dataset:
    if len(table) < FEWEST_ROWS:
        raise InputError(f"Finding groups needs at least {FEWEST_ROWS} rows; open a longer table.")
    rows = np.arange(len(table))
    columns, notes = _input_columns(table, Task.CLUSTERING, set_aside, inputs, rows)
    return Dataset(table, Task.CLUSTERING, Column("", "number", np.zeros(len(table))), columns, rows, "", tuple(notes))


def _rows_with_answers(table: Table, gaps: np.ndarray, outcomes: tuple[str, ...]) -> tuple[np.ndarray, list[Note]]:
    """An answer that a step filled in is none."""
    guessed = np.logical_or.reduce([filled_in(table, name) for name in outcomes])
    gaps = gaps | guessed
    rows, names = np.flatnonzero(~gaps), wording.listed(map(wording.quoted, outcomes), last="or")
    if len(rows) < FEWEST_ROWS:
        raise InputError(
            f"{names} has a value in only {wording.count(len(rows), 'row')}, and training needs at "
            f"least {FEWEST_ROWS}; fill it in, or choose another target."
        )
    if not (lost := len(gaps) - len(rows)):
        return rows, []
    code = "rows_with_guessed_answer" if guessed.any() else "rows_without_answer"
    return rows, [Note.of(code, outcomes, rows=lost, outcomes=names)]


def _check_varies(answers: Column) -> None:
    name = wording.quoted(answers.name)
    if answers.data.min() == answers.data.max():
        raise InputError(
            f"{name} has only one value, {wording.quoted(answers.text_at(0))}, so there is nothing "
            "to learn; choose another target, or add rows with other values."
        )
    if np.abs(answers.data).max() > LARGEST_TARGET:
        raise InputError(f"{name} holds numbers too large to compute with; correct or rescale them.")


def _input_columns(
    table: Table,
    task: Task,
    outcomes: tuple[str, ...],
    inputs: Inputs,
    rows: np.ndarray,
    images: bool = False,
) -> tuple[tuple[Column, ...], list[Note]]:
    names, notes = _choose_inputs(table, task, outcomes, inputs, images)
    texts = [name for name in names if task.supervised and wordiness(table[name])]
    notes += [Note.of("text_read_as_words", texts)] if texts else []
    if long := [name for name in texts if is_cut_short(table[name])]:
        notes.append(Note.of("texts_cut_short", long, most=MOST_CHARACTERS))
    return tuple(as_input(table[name], rows, name in texts) for name in names), notes


def as_input(column: Column, rows: np.ndarray, words: bool) -> Column:
    """In a dataset, text is what is read by its `words`. Any other labels are a category."""
    column = at_rows(column, rows)
    if words and column.kind == "category":
        return replace(column, kind="text")
    return column if words else as_labels(column)


def _choose_inputs(
    table: Table, task: Task, outcomes: tuple[str, ...], inputs: Inputs, images: bool
) -> tuple[list[str], list[Note]]:
    names = ticked(inputs)
    if inputs is None or isinstance(inputs, Mapping):
        ticks = {table[name].name: wanted for name, wanted in (inputs or {}).items()}
        usable, notes = suggested_inputs(table, task, outcomes, images, ticks)
        if not usable and not inputs:
            purpose = f"predict {wording.quoted(outcomes[0])}" if outcomes else "find groups"
            reasons = "".join(f" {note}" for note in notes)
            raise InputError(f"No column is left to {purpose} from; name the inputs to use.{reasons}")
        if usable:
            return usable, notes
    if not names:
        raise InputError("No inputs are chosen; choose at least one column to predict from.")
    for outcome, role in zip(outcomes, ("target", "event"), strict=False):
        if outcome in names:
            raise InputError(f"{wording.quoted(outcome)} is the {role}, so it cannot also be an input; leave it out.")
    if images:
        chosen = {table[name].name for name in names}
        names = [name for name in table.names if name in chosen]
    return names, []


def _choose_positive(answers: Column, positive: str | None) -> str:
    if positive is None:
        return targets.usual_positive(answers.levels, np.bincount(answers.data)) if answers.levels else ""
    place = label_places(answers.levels, [str(positive)])[0]
    if place < 0:
        choose = f"choose one of {wording.names(answers.levels)}" if answers.levels else "it is predicted as a number"
        raise InputError(f"{wording.quoted(answers.name)} has no class {wording.quoted(positive)}; {choose}.")
    return answers.levels[place]
