"""What was assumed or changed in each column, gathered into few notes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from engine.core.notes import Note, QuickFix, sentence
from engine.tables.source import ReadAgain, Source

MOST_SEPARATE_NOTES = 2
MOST_FIXES = 2
MOST_EXAMPLES = 3


@dataclass(frozen=True, eq=False)
class Other:
    """Another way to read a column, as `changes` to its `ColumnOptions`."""

    label: str
    changes: Mapping[str, Any]


AS_LABELS = Other("Read as categories", {"kind": "category"})


@dataclass(frozen=True)
class Topic:
    """What a note on some cells says, by its `code` and any `params` of its own. Unless `advised`, it has no advice."""

    code: str
    warning: bool = False
    others: tuple[Other, ...] = ()
    most_separate: int = MOST_SEPARATE_NOTES
    params: tuple[tuple[str, object], ...] = ()
    advised: bool = True


@dataclass(frozen=True)
class Remark:
    topic: Topic
    column: str
    cells: int
    example: str
    others: tuple[Other, ...] = ()


def notes_of(remarks: Iterable[Remark], source: Source | None = None) -> list[Note]:
    """A note for each remark, or one for a whole topic where it concerns many columns. Warnings come first.

    Given the `source`, the notes have its other readings as quick fixes.
    """
    by_topic: dict[Topic, list[Remark]] = {}
    for remark in remarks:
        by_topic.setdefault(remark.topic, []).append(remark)
    notes = []
    for topic, group in by_topic.items():
        parts = [group] if len(group) > topic.most_separate else [[remark] for remark in group]
        notes += [replace(_note(part), fixes=_fixes(part, source) if source else ()) for part in parts]
    return sorted(notes, key=lambda note: not note.warning)


def _fixes(group: list[Remark], source: Source) -> tuple[QuickFix, ...]:
    by_label: dict[str, dict[str, Mapping[str, Any]]] = {}
    for remark in group:
        for other in (*remark.others, *remark.topic.others):
            changes = dict(other.changes)
            if "gap_marks" in changes:
                changes["gap_marks"] += source.options.column(remark.column).gap_marks
            by_label.setdefault(other.label, {})[remark.column] = changes
    return tuple(
        ReadAgain(label, replace(source, options=source.options.with_columns(changes)))
        for label, changes in list(by_label.items())[:MOST_FIXES]
    )


def _note(group: list[Remark]) -> Note:
    topic, columns = group[0].topic, tuple(remark.column for remark in group)
    cells = sum(remark.cells for remark in group)
    examples = list(dict.fromkeys(remark.example for remark in group))[:MOST_EXAMPLES]
    example = sentence("one_example" if cells == 1 else "some_examples", examples=examples) if any(examples) else ""
    params: dict[str, Any] = dict(topic.params, cells=cells, examples=examples, example=example)
    return Note.of(topic.code, columns, warning=topic.warning, advised=topic.advised, **params)
