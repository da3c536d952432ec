"""A table set out for learning: its target, its inputs and the rows that can be used."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine import wording
from engine.errors import InputError
from engine.evaluate import targets
from engine.evaluate.screening import usable_inputs
from engine.explore.association import association
from engine.notes import Note
from engine.prepare.inputs import Input, label_places, raw_matrix, take_rows
from engine.tables.column import Column
from engine.tables.kinds import convert
from engine.tables.table import Table
from engine.tasks import Task

FEWEST_ROWS = 3
FEWEST_ROWS_TO_JUDGE = 30
RARE_CLASS = 5
ROWS_FOR_RANKING = 2_000
LARGEST_TARGET = 1e100


@dataclass(frozen=True, eq=False)
class Examples:
    """A raw matrix and its answers (class codes or numbers). `rows` says which row of its table each came from."""

    raw: np.ndarray
    answers: np.ndarray
    rows: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, which: np.ndarray) -> "Examples":
        return Examples(take_rows(self.raw, which), self.answers[which], self.rows[which])


@dataclass(frozen=True, eq=False)
class Question:
    """`columns` and `answer_column` hold only the usable `rows` of the table."""

    table: Table
    task: Task
    answer_column: Column
    columns: tuple[Column, ...]
    rows: np.ndarray
    positive: str
    notes: tuple[Note, ...]

    @property
    def target(self) -> str:
        return self.answer_column.name

    @property
    def title(self) -> str:
        return self.target

    @property
    def classes(self) -> tuple[str, ...]:
        return self.answer_column.levels

    @cached_property
    def inputs(self) -> tuple[Input, ...]:
        return tuple(map(Input.of, self.columns))

    def examples(self) -> Examples:
        """Built anew each time, so that fifty runs on one table do not keep fifty copies of it."""
        return Examples(raw_matrix(self.columns, len(self.rows)), self.answer_column.data.copy(), self.rows)

    @cached_property
    def associations(self) -> dict[str, float]:
        """How much each input says about the target on its own, judged on a sample."""
        some = np.random.default_rng(0).permutation(len(self.rows))[:ROWS_FOR_RANKING]
        return {each.name: association(each, self.answer_column, some) for each in self.columns}


def pose(
    table: Table, target: str, task: Task, inputs: Sequence[str] | None, positive: str | None, images: bool = False
) -> Question:
    answers = table[target]
    targets.check_target(answers, task)
    rows, notes = np.flatnonzero(~answers.gaps), []
    if len(rows) < FEWEST_ROWS:
        raise InputError(
            f"{wording.quoted(target)} has a value in only {wording.count(len(rows), 'row')}, and training needs at "
            f"least {FEWEST_ROWS}; fill it in, or choose another target."
        )
    if answers.gap_count:
        verb = "has" if answers.gap_count == 1 else "have"
        text = f"{wording.count(answers.gap_count, 'row')} {verb} no value for {wording.quoted(target)} and"
        notes.append(Note(f"{text} {'was' if answers.gap_count == 1 else 'were'} left out.", (target,)))
    complete = len(rows) == len(table)
    answers = answers if complete else answers.take(rows)
    if answers.data.min() == answers.data.max():
        raise InputError(
            f"{wording.quoted(target)} has only one value, {wording.quoted(answers.text_at(0))}, so there is nothing "
            "to learn; choose another target, or add rows with other values."
        )
    if task == "classification":
        answers = convert(answers, "category")[0] if answers.continuous else answers
        targets.check_classes(answers)
        notes += _rare_class_notes(answers)
    elif np.abs(answers.data).max() > LARGEST_TARGET:
        raise InputError(f"{wording.quoted(target)} holds numbers too large to compute with; correct or rescale them.")

    names, input_notes = _choose_inputs(table, target, inputs, images)
    # The file's own spelling is not needed for learning, and is slow to copy.
    columns = tuple(table[name] if complete else replace(table[name], cells=None).take(rows) for name in names)
    notes += input_notes + _size_notes(len(rows), len(columns))
    return Question(table, task, answers, columns, rows, _choose_positive(answers, positive), tuple(notes))


def _choose_inputs(
    table: Table, target: str, inputs: Sequence[str] | None, images: bool
) -> tuple[list[str], list[Note]]:
    usable, notes = usable_inputs(table, (target,), images) if inputs is None else ([], [])
    if inputs is None and not usable:
        reasons = "".join(f" {note}" for note in notes)
        raise InputError(
            f"No column is left to predict {wording.quoted(target)} from; name the inputs to use.{reasons}"
        )
    if inputs is None:
        return usable, notes
    names = list(dict.fromkeys([inputs] if isinstance(inputs, str) else inputs))
    if not names:
        raise InputError("No inputs are chosen; choose at least one column to predict from.")
    if target in names:
        raise InputError(f"{wording.quoted(target)} is the target, so it cannot also be an input; leave it out.")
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


def _rare_class_notes(answers: Column) -> list[Note]:
    counts = np.bincount(answers.data)
    rare = [
        f"{wording.quoted(answers.levels[code])} ({wording.count(int(counts[code]), 'row')})"
        for code in np.flatnonzero(counts < RARE_CLASS)
    ]
    if not rare:
        return []
    text = (
        f"In {wording.quoted(answers.name)}, {wording.listed(rare)} {'is' if len(rare) == 1 else 'are'} kept but too "
        "rare to learn or to test reliably."
    )
    return [Note(text, (answers.name,), warning=True)]


def _size_notes(rows: int, inputs: int) -> list[Note]:
    if inputs >= rows:
        text = f"With {inputs:,} input columns and only {rows:,} rows, a model can fit mere noise; trust only its test."
        return [Note(text, warning=True)]
    if rows < FEWEST_ROWS_TO_JUDGE:
        return [
            Note(
                f"With only {rows} rows, the scores are rough: other rows could give quite different ones.",
                warning=True,
            )
        ]
    return []
