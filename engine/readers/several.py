"""Several files with the same columns, as one grid."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from engine.core.errors import InputError
from engine.core.notes import Note, sentence
from engine.readers.grid import Declared, Grid
from engine.tables.column import Column, loose_name
from engine.tables.source import SAMPLED, ReadAgain, Source
from engine.tables.table import unused_name


@dataclass(frozen=True, eq=False)
class Part:
    """One file as it reads alone, with what it `declared` of each column and the notes on its layout."""

    source: Source
    separator: str
    columns: Sequence[Column]
    declared: Sequence[Declared]
    notes: Sequence[Note]


def joined(parts: Sequence[Part], source: Source) -> Grid:
    """The cells are read again together, so that one file can settle whether another's 01/02 is in January."""
    places = [_places(part, parts[0]) for part in parts]
    separators = {part.separator for part in parts}
    columns = [
        _stacked(
            [part.columns[each[at]] for part, each in zip(parts, places, strict=True)], declared, len(separators) > 1
        )
        for at, declared in enumerate(parts[0].declared)
    ]
    paths = [Path(part.source.path) for part in parts]
    labels = [path.name if len({each.name for each in paths}) == len(paths) else str(path) for path in paths]
    files = pa.chunked_array(
        [pa.repeat(label, len(part.columns[0])) for label, part in zip(labels, parts, strict=True)]
    )
    name = unused_name("file", (name for name, *_ in columns))
    notes = (Note.of("files_joined", [name], files=len(parts)), *_on_sample(parts, source), *_notes(parts, source))
    return Grid.of_columns(
        [*columns, (name, files, Declared("category"))],
        separator=separators.pop() if len(separators) == 1 else "",
        form=f"{len(parts):,} files",
        notes=notes,
    )


def _places(part: Part, first: Part) -> list[int]:
    """Where each of the first file's columns is, whatever the order and capitals."""
    own, wanted = ([column.name for column in each.columns] for each in (part, first))
    if sorted(own) != sorted(wanted):
        own, wanted = list(map(loose_name, own)), list(map(loose_name, wanted))
    if sorted(own) != sorted(wanted) or len(set(own)) < len(own):
        odd = [
            column.name
            for each, names, other in ((part, own, wanted), (first, wanted, own))
            for column, name in zip(each.columns, names, strict=True)
            if names.count(name) != 1 or name not in other
        ]
        raise InputError(sentence("files_differ", one=first.source.name, other=part.source.name, names=odd))
    return list(map({name: place for place, name in enumerate(own)}.__getitem__, wanted))


def _stacked(columns: Sequence[Column], declared: Declared, unlike: bool) -> tuple[str, pa.ChunkedArray, Declared]:
    """Where the files write numbers or dates in different ways, each is first read by its own."""
    marks = {each.style.decimal_mark for each in columns if each.kind == "number" and (unlike or each.style.own_mark)}
    orders = {each.style.day_first for each in columns if each.kind == "date" and each.style.own_order}
    cells = [each.spelling().cast(pa.string()) for each in columns]
    if len(marks) > 1 or len(orders) > 1:
        cells = [
            pc.coalesce(each.texts(), own) if each.continuous else own for each, own in zip(columns, cells, strict=True)
        ]
        declared = replace(declared, kind="number", unit=columns[0].style.unit) if len(marks) > 1 else declared
    elif unlike and declared.kind == "number":
        declared = replace(declared, kind=None)
    declared = replace(declared, description=columns[0].description)
    return columns[0].name, pa.chunked_array([chunk for each in cells for chunk in each.chunks], pa.string()), declared


def _on_sample(parts: Sequence[Part], source: Source) -> list[Note]:
    """One for all the files."""
    notes = [note for part in parts for note in part.notes if note.code == SAMPLED]
    if not notes:
        return []
    rows = sum(len(part.columns[0]) for part in parts)
    among = rows + sum(note.params["among"] - note.params["rows"] for note in notes)
    fixes = [replace(fix, source=source) for fix in notes[0].fixes if isinstance(fix, ReadAgain)]
    return [Note.of(SAMPLED, warning=True, fixes=fixes, rows=rows, among=among)]


def _notes(parts: Sequence[Part], source: Source) -> list[Note]:
    """One stands for those that say the same of several files, and its other readings are of all of them."""
    alike: dict[object, list[tuple[str, Note]]] = {}
    sample_rows = source.options.sample_rows
    for part in parts:
        for note in part.notes:
            if note.code != SAMPLED:
                alike.setdefault(_gist(note), []).append((part.source.name, note))
    firsts = [(each[0][1], _text_of(each)) for each in alike.values()]
    return [
        replace(
            note,
            text=text,
            fixes=tuple(
                replace(fix, source=replace(source, options=replace(fix.source.options, sample_rows=sample_rows)))
                for fix in note.fixes
                if isinstance(fix, ReadAgain)
            ),
            params={},
        )
        for note, text in firsts
    ]


def _gist(note: Note) -> object:
    """All but its example and where that stands. A warning needs those too, to be looked into."""
    if note.warning or not note.params:
        return note
    facts = {name: value for name, value in note.params.items() if name not in ("example", "first")}
    return note.code, note.columns, repr(facts)


def _text_of(notes: Sequence[tuple[str, Note]]) -> str:
    first = notes[0][1]
    text = sentence("in_files", files=[name for name, note in notes if note == first], text=first.text)
    others = [name for name, note in notes if note != first]
    return text + sentence("likewise_in_files", files=others) if others else text
