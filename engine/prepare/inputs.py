"""A model's input columns, and how any table becomes their raw matrix.

The raw matrix has one float64 column per input: numbers and dates as they are, and for a
category the label's place in `Input.levels`, or `UNSEEN`. A gap is NaN.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

import numpy as np

from engine import wording
from engine.errors import InputError
from engine.notes import Note
from engine.tables.column import Column, Kind, Style
from engine.tables.kinds import as_in_training, convert
from engine.tables.table import Table, loose_name

UNSEEN = -1
ROWS_NAMED = 5


class UnmatchedColumns(InputError):
    """A refusal that choosing a column for each of `names` would mend. They are `absent`, or else ambiguous."""

    def __init__(self, text: str, names: Sequence[str], absent: bool) -> None:
        super().__init__(text)
        self.names, self.absent = tuple(names), absent


@dataclass(frozen=True)
class Input:
    name: str
    kind: Kind
    levels: tuple[str, ...]
    style: Style

    @classmethod
    def of(cls, column: Column) -> "Input":
        return cls(column.name, column.kind if column.continuous else "category", column.levels, column.style)

    @property
    def continuous(self) -> bool:
        return self.kind != "category"

    def show(self, value: float) -> str:
        """A raw value in the user's terms."""
        if np.isnan(value):
            return "a gap"
        if self.kind == "category":
            return self.levels[int(value)]
        return wording.date(round(value)) if self.kind == "date" else wording.number(value)


def raw_matrix(columns: Sequence[Column], rows: int) -> np.ndarray:
    """The raw matrix of the very columns that the inputs were made from."""
    raw = np.empty((rows, len(columns)), order="F")
    for place, column in enumerate(columns):
        raw[:, place] = column.data
        if not column.continuous and column.gap_count:
            raw[column.gaps, place] = np.nan
    return raw


def take_rows(raw: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """These rows, still stored column by column."""
    return np.take(raw.T, rows, axis=1).T


def match_inputs(inputs: Sequence[Input], table: Table) -> tuple[np.ndarray, list[Note]]:
    """The raw matrix of another table, whose columns are found by name and read as they were in training."""
    raw = np.empty((len(table), len(inputs)), order="F")
    notes: list[Note] = []
    for place, column in enumerate(find_columns([each.name for each in inputs], table)):
        raw[:, place], column_notes = match_column(inputs[place], column)
        notes += column_notes
    return raw, notes


def reading_notes(inputs: Sequence[Input], table: Table) -> list[Note]:
    """The table's own notes, less those on columns that were read again the model's way, which no longer hold."""
    columns = find_columns([each.name for each in inputs], table)
    again = {column.name for wanted, column in zip(inputs, columns, strict=True) if _read_otherwise(wanted, column)}
    return [note for note in table.notes if not (note.columns and again.issuperset(note.columns))]


def _read_otherwise(wanted: Input, column: Column) -> bool:
    restyled = column.cells is not None and column.style != wanted.style
    return wanted.continuous and (column.kind != wanted.kind or restyled)


def find_columns(names: Sequence[str], table: Table) -> list[Column]:
    """By exact name, or else by one that differs only in letter case or spaces."""
    wanted = set(names)
    alike = defaultdict(list)
    for name in table.names:
        if name not in wanted:
            alike[loose_name(name)].append(name)
    found = {name: [name] if name in table else alike[loose_name(name)] for name in names}
    if missing := [name for name in names if not found[name]]:
        noun, pronoun = ("column", "it") if len(missing) == 1 else ("columns", "them")
        raise UnmatchedColumns(
            f"{table.name} lacks the {noun} {wording.names(missing)}, which the model needs; "
            f"add {pronoun} to the file, say what to use instead, or train a model without {pronoun}.",
            missing,
            absent=True,
        )
    for name, candidates in found.items():
        if len(candidates) > 1:
            raise UnmatchedColumns(
                f"In {table.name}, {wording.names(candidates)} could each be the model's {wording.quoted(name)}; "
                "give the right one exactly that name.",
                [name],
                absent=False,
            )
    return [table[found[name][0]] for name in names]


def known_name(name: str, names: Collection[str]) -> str:
    """The one of a model's column names that the user means."""
    alike = [name] if name in names else [each for each in names if loose_name(each) == loose_name(str(name))]
    if len(alike) != 1:
        raise InputError(f"The model has no column {wording.quoted(name)}; choose among {wording.names(names)}.")
    return alike[0]


def likest_first(name: str, names: Sequence[str]) -> list[str]:
    """The few that resemble the name, and then the rest in their own order."""
    loose = {loose_name(each): each for each in names}
    close = get_close_matches(loose_name(name), loose, cutoff=0.5)
    return list(dict.fromkeys([*(loose[each] for each in close), *names]))


def with_stand_ins(table: Table, columns: Mapping[str, str | None], names: Collection[str]) -> tuple[Table, list[Note]]:
    """The table with, for some of a model's `names`, a copy of the column chosen for it, or gaps for None."""
    added, notes = [], []
    for given, source in columns.items():
        name = known_name(given, names)
        if source is None:
            added.append(Column(name, "number", np.full(len(table), np.nan)))
        else:
            added.append(replace(table[source], name=name))
            notes.append(Note(f"{wording.quoted(source)} was used as the model's {wording.quoted(name)}.", (name,)))
    return table.with_columns(added) if added else table, notes


def row_numbers(rows: np.ndarray) -> str:
    """'row 4', or 'rows 4, 7 and 9', numbered as the window does."""
    numbers = [str(row + 1) for row in rows[:ROWS_NAMED]]
    more = [f"{len(rows) - len(numbers):,} more"] if len(rows) > len(numbers) else []
    return f"{'row' if len(rows) == 1 else 'rows'} {wording.listed([*numbers, *more])}"


def match_column(wanted: Input, column: Column) -> tuple[np.ndarray, list[Note]]:
    column, notes = as_in_training(column, wanted.style, wanted.levels)
    if column.gap_count == len(column):
        # In a single case this is an ordinary gap, which has a note of its own.
        text = f"{wording.quoted(column.name)} is empty in all {wording.count(len(column), 'row')}."
        return np.full(len(column), np.nan), [Note(text, (column.name,), warning=True)] if len(column) > 1 else []
    if wanted.continuous:
        if _read_otherwise(wanted, column):
            column, more = convert(column, "date" if wanted.kind == "date" else "number", wanted.style)
            notes += more
        return column.data, notes
    if column.continuous:
        column, more = convert(column, "category")
        notes += more
    places = label_places(wanted.levels, column.levels)
    raw = np.append(places, np.nan)[column.data]
    if unseen := [label for label, place in zip(column.levels, places, strict=True) if place == UNSEEN]:
        where = f", in {row_numbers(np.flatnonzero(raw == UNSEEN))}" if len(column) > 1 else ""
        text = (
            f"{wording.quoted(column.name)} holds {wording.names(unseen)}, which training never saw{where}; "
            "a prediction is less sure there."
        )
        notes.append(Note(text, (column.name,), warning=True))
    return raw, notes


def label_places(known: Sequence[str], labels: Sequence[str]) -> np.ndarray:
    """Each label's place among the known ones, or `UNSEEN`.

    Failing an exact match, letter case is ignored, and then how a number is written
    (a spreadsheet turns 07 into 7), as long as only one known label fits.
    """
    places = np.full(len(labels), UNSEEN)
    keys: tuple[Callable[[str], object], ...] = (str, loose_name, _as_number, _unguarded)
    for key in keys:
        lookup: dict[object, int] = {}
        for place, label in enumerate(known):
            lookup[key(label)] = UNSEEN if key(label) in lookup else place
        for index in np.flatnonzero(places == UNSEEN).tolist():
            places[index] = lookup.get(key(labels[index]), UNSEEN)
        if UNSEEN not in places:
            break
    return places


def _unguarded(label: str) -> str:
    """Without the apostrophe that a saved CSV puts before a label such as -ve."""
    return label[1:] if label.startswith(("'=", "'+", "'-", "'@")) else label


def _as_number(label: str) -> object:
    whole, _, fraction = label.partition(".")
    if whole.lstrip("-").isdecimal() and (fraction.isdecimal() or not fraction):
        return whole.lstrip("0"), fraction.rstrip("0")
    return label
