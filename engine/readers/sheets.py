"""Choosing among the sheets of a workbook, the tables of a database or the files of an archive."""

from collections.abc import Sequence

from engine.core import wording
from engine.core.notes import Note
from engine.readers.limits import Unreadable
from engine.tables.source import ReadAgain, ReadOptions, Source

MOST_FIXES = 2


def chosen_sheet(names: Sequence[str], source: Source, noun: str) -> str:
    """The one that the user chose, or else the first."""
    chosen = source.options.sheet
    if not names:
        raise Unreadable(f"holds no {noun} that can be read; save or export the table again")
    if chosen is not None and chosen not in names:
        fault = f"has no {noun} named {wording.quoted(chosen)}; choose among {wording.names(names)}"
        raise Unreadable(fault, sheets=tuple(names))
    return names[0] if chosen is None else chosen


def other_sheets(read: str, names: Sequence[str], source: Source, noun: str) -> tuple[Note, ...]:
    """A note that offers them, unless the user has chosen."""
    others = [name for name in names if name != read]
    if source.options.sheet is not None or not others:
        return ()
    fixes = [
        ReadAgain(f"Read {wording.quoted(name)}", Source(source.path, ReadOptions(sheet=name)))
        for name in others[: MOST_FIXES if len(others) <= MOST_FIXES else 1]
    ]
    if len(fixes) < len(others):
        fixes.append(ReadAgain(f"Other {noun}s…", source.changed(), review=True))
    return (Note.of("other_sheets", fixes=fixes, noun=noun, sheet=read, others=others),)
