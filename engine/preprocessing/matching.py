"""How any table becomes a model's raw matrix: its columns are found by name, and read as they were in training."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches

import numpy as np
import pyarrow as pa

from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Note, sentence
from engine.preprocessing.conventions import UnmatchedColumns, UnmatchedValues, read_like
from engine.preprocessing.inputs import Input
from engine.preprocessing.labels import FIRST_MIX, UNSEEN, choice_masks, label_places, nearest_on_scale
from engine.tables.ambiguities import topic_of
from engine.tables.cells.names import question_and_part
from engine.tables.cells.units import conversion, split_name, unit_in_name
from engine.tables.cells.words import NONE_CHOSEN, truth
from engine.tables.column import DAY, Column
from engine.tables.meanings.scales import MOST_LABELS
from engine.tables.table import Table, loose_name

ROWS_NAMED = 5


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
    pairs = list(zip(inputs, find_columns([each.name for each in inputs], table), strict=True))
    noted = {name for note in table.notes for name in note.columns}
    again = {column.name for wanted, column in pairs if column.name in noted and _read_otherwise(wanted, column)}
    same_kind = {column.name for wanted, column in pairs if column.kind == wanted.kind}

    def holds(note: Note) -> bool:
        names = set(note.columns)
        return not (names and names <= again) or (names <= same_kind and topic_of(note) is not None)

    return list(filter(holds, table.notes))


def _read_otherwise(wanted: Input, column: Column) -> bool:
    own = column.style
    if own.blank or own.gap_codes or own.scale or own.hourly:  # what a column means is for the model to say
        return True
    if wanted.kind == "text":
        return column.kind != "text"
    if not wanted.continuous or column.kind != wanted.kind:
        return wanted.continuous or column.continuous
    restyled = (own.decimal_mark, own.day_first) != (wanted.style.decimal_mark, wanted.style.day_first)
    settled = own.own_mark if column.kind == "number" else own.own_order
    return (restyled and not settled) or not np.array_equal(read_like(wanted, column)[0].data, column.data, True)


def find_columns(names: Sequence[str], table: Table) -> list[Column]:
    """By exact name, or else by one that differs only in letter case, spaces, its unit or a grid's question."""
    wanted = set(names)
    alike = defaultdict(list)
    for name in table.names:
        if name not in wanted:
            alike[loose_name(name)].append(name)
    found = {name: [name] if name in table else alike[loose_name(name)] for name in names}
    spare = [name for group in alike.values() for name in group]
    found = {name: each or [other for other in spare if _same_but_unit(name, other)] for name, each in found.items()}
    found = {name: each or [other for other in spare if _same_part(name, table[other])] for name, each in found.items()}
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


def _same_but_unit(name: str, other: str) -> bool:
    """As “Weight (kg)” and weight_lb are."""
    if not (unit := unit_in_name(name)):
        return False
    stems = {loose_name(split_name(each)[0]) for each in (name, other)}
    return len(stems) == 1 and conversion(unit_in_name(other), unit) is not None


def _same_part(name: str, column: Column) -> bool:
    """A grid's heading may have been shortened in one table, and kept whole in the other."""
    if column.description == name:
        return question_and_part(name)[1] == column.name
    return question_and_part(column.name)[1] == name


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
            own = table[source].style
            added.append(replace(table[source], name=name, style=replace(own, unit=own.unit or unit_in_name(source))))
            notes.append(Note.of("stand_in_column", [name], source=source))
    return table.with_columns(added) if added else table, notes


def row_numbers(rows: np.ndarray) -> str:
    """'row 4', or 'rows 4, 7 and 9', numbered as the window does."""
    numbers = [str(row + 1) for row in rows[:ROWS_NAMED]]
    more = [f"{len(rows) - len(numbers):,} more"] if len(rows) > len(numbers) else []
    return f"{'row' if len(rows) == 1 else 'rows'} {wording.listed([*numbers, *more])}"


def match_column(wanted: Input, column: Column) -> tuple[np.ndarray, list[Note]]:
    """Refuses a column of which no row means anything to the model."""
    if wanted.kind == "text":
        return _match_texts(wanted, column)
    read, notes = read_like(wanted, column)
    if read.gap_count == len(read):
        if column.gap_count < len(column) and not read.style.gap_marks and len(column) > 1:
            raise UnmatchedValues(wanted, column)
        # In a single case this is an ordinary gap, which has a note of its own.
        empty = Note.of("input_all_gaps", [column.name], warning=True, rows=len(column))
        return np.full(len(read), np.nan), [empty] if len(read) > 1 else notes
    if wanted.style.hourly and wanted.kind == "date" and not np.nansum(read.data % DAY):
        notes.append(Note.of("input_without_time", [column.name], warning=True))
    if wanted.continuous:
        return read.data, notes
    places, unseen, taken = _choice_places(wanted, read) if wanted.choices else _places(wanted, read)
    raw = np.append(places, np.nan)[read.data]
    lost = np.count_nonzero(raw == UNSEEN) / (len(read) - read.gap_count)
    # One case may well be from a new ward. Measurements are no labels, even if a few happen to match one.
    numbers = column.continuous or (wanted.style.scale and all(map(_is_number, read.levels)))
    measured = numbers and 2 * sum(map(_is_number, wanted.levels)) < len(wanted.levels)
    if (lost == 1 and len(read) - read.gap_count > 1) or (measured and lost > 0.5):
        raise UnmatchedValues(wanted, column)
    if taken:
        pairs = [sentence("label_as_label", label=label, known=known) for label, known in taken.items()]
        notes.append(Note.of("labels_read_as", [column.name], pairs=pairs))
    if unseen:
        rows = np.flatnonzero(raw == UNSEEN)
        code = "unseen_labels_in_rows" if len(read) > 1 and not wanted.choices else "unseen_labels"
        notes.append(Note.of(code, [column.name], warning=True, labels=unseen, rows=row_numbers(rows)))
    return raw, notes


def _match_texts(wanted: Input, column: Column) -> tuple[np.ndarray, list[Note]]:
    """A few short texts may have been read as numbers, ticks or choices."""
    if column.gap_count == len(column):
        empty = Note.of("input_all_gaps", [column.name], warning=True, rows=len(column))
        return np.full(len(column), np.nan), [empty] if len(column) > 1 else []
    notes = [Note.of("input_without_words", [column.name], warning=True)] if column.continuous else []
    if column.continuous or column.style.blank or column.style.separator:
        column = Column.from_labels(column.name, "text", column.spelling().cast(pa.string()))
    return wanted.keys_of(column), notes


def _is_number(label: str) -> bool:
    return label.replace(".", "").replace(",", "").lstrip("-").isdecimal()


def _places(wanted: Input, column: Column) -> tuple[np.ndarray, list[str], dict[str, str]]:
    """Those of the labels, the labels that have none, and those that were taken for another word."""
    places = label_places(wanted.levels, column.levels)
    scale = [label for label in wanted.style.scale if label in wanted.levels]
    taken = {}
    for index, label in enumerate(column.levels if len(wanted.levels) <= MOST_LABELS >= column.level_count else ()):
        if places[index] == UNSEEN and (nearest := nearest_on_scale(scale, label)):
            places[index], taken[label] = wanted.levels.index(nearest), nearest
        elif places[index] != UNSEEN and truth(label) is not None:
            known = wanted.levels[places[index]]
            taken |= {} if loose_name(known) == loose_name(label) or _is_number(known + label) else {label: known}
    return places, [label for label, place in zip(column.levels, places, strict=True) if place == UNSEEN], taken


def _choice_places(wanted: Input, column: Column) -> tuple[np.ndarray, list[str], dict[str, str]]:
    masks, unknown = choice_masks(wanted.choices, wanted.style.separator, column.levels)
    exact = {label: place for place, label in enumerate(wanted.levels)}
    alike = {mask: place for place, mask in enumerate(wanted.masks.tolist())}
    places = [
        exact.get(label, alike.get(mask, FIRST_MIX - mask) if mask or label == NONE_CHOSEN else UNSEEN)
        for label, mask in zip(column.levels, masks.tolist(), strict=True)
    ]
    rare = choice_masks(wanted.choices, wanted.style.separator, wanted.levels)[1] if unknown else []
    return np.array(places), [piece for piece in unknown if piece not in rare], {}
