"""What was assumed or changed in each column, gathered into few notes."""

from collections.abc import Iterable
from dataclasses import dataclass

from engine import wording
from engine.notes import Note

MOST_SEPARATE_NOTES = 2


@dataclass(frozen=True)
class Topic:
    """The start of a sentence that goes on to name the columns and the cells, and its optional end."""

    finding: str
    advice: str = ""
    warning: bool = False


@dataclass(frozen=True)
class Remark:
    topic: Topic
    column: str
    cells: int
    example: str


def notes_of(remarks: Iterable[Remark]) -> list[Note]:
    """A note for each remark, or one for a whole topic where it concerns many columns. Warnings come first."""
    by_topic: dict[Topic, list[Remark]] = {}
    for remark in remarks:
        by_topic.setdefault(remark.topic, []).append(remark)
    notes = []
    for group in by_topic.values():
        notes += [_note(group)] if len(group) > MOST_SEPARATE_NOTES else [_note([remark]) for remark in group]
    return sorted(notes, key=lambda note: not note.warning)


def _note(group: list[Remark]) -> Note:
    topic, columns = group[0].topic, tuple(remark.column for remark in group)
    cells = sum(remark.cells for remark in group)
    example = f"{': ' if cells == 1 else ', such as '}{wording.quoted(group[0].example)}"
    advice = f"; {topic.advice}" if topic.advice else ""
    text = f"In {wording.names(columns)}, {topic.finding} ({wording.count(cells, 'cell')}{example}){advice}."
    return Note(text, columns, topic.warning)
