"""What was assumed or changed in each column, gathered into few notes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from engine.core import wording
from engine.core.notes import Note, QuickFix
from engine.tables.source import ReadAgain, Source

MOST_SEPARATE_NOTES = 2
MOST_OFFERS = 2
MOST_EXAMPLES = 3


@dataclass(frozen=True, eq=False)
class Other:
    """Another way to read a column, as `changes` to its `ColumnOptions`."""

    label: str
    changes: Mapping[str, Any]


AS_LABELS = Other("Read as categories", {"kind": "category"})


@dataclass(frozen=True)
class Topic:
    """The start of a sentence that goes on to name the columns and the cells, and its optional end."""

    finding: str
    advice: str = ""
    warning: bool = False
    others: tuple[Other, ...] = ()
    most_separate: int = MOST_SEPARATE_NOTES


@dataclass(frozen=True)
class Remark:
    topic: Topic
    column: str
    cells: int
    example: str
    others: tuple[Other, ...] = ()


def notes_of(remarks: Iterable[Remark], source: Source | None = None) -> list[Note]:
    """A note for each remark, or one for a whole topic where it concerns many columns. Warnings come first.

    Given the `source`, the notes offer its other readings.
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
        for label, changes in list(by_label.items())[:MOST_OFFERS]
    )


def _note(group: list[Remark]) -> Note:
    topic, columns = group[0].topic, tuple(remark.column for remark in group)
    cells = sum(remark.cells for remark in group)
    examples = list(dict.fromkeys(remark.example for remark in group))[:MOST_EXAMPLES]
    example = f"{': ' if cells == 1 else ', such as '}{wording.names(examples)}" if any(examples) else ""
    advice = f"; {topic.advice}" if topic.advice else ""
    text = f"In {wording.names(columns)}, {topic.finding} ({wording.count(cells, 'cell')}{example}){advice}."
    return Note(text, columns, topic.warning)
