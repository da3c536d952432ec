"""What can be done about a table's notes where the table can be edited."""

from dataclasses import dataclass, replace

from engine.core.notes import Note, QuickFix
from engine.tables.ambiguities import topic_of
from engine.tables.cells.alike import ALIKE
from engine.tables.copies import is_about_copies
from engine.tables.table import SelectRows, Table


def notes_with_edits(table: Table) -> list[Note]:
    return [replace(note, fixes=_fixes(note, table)) for note in table.notes]


def _fixes(note: Note, table: Table) -> tuple[QuickFix, ...]:
    names = [name for name in note.columns if name in table]
    if "shown" in note.params and not any(step.moves_rows for step in table.steps):
        return (SelectRows("Show these rows", table, note.params["shown"]), *note.fixes)
    if is_about_copies(note):
        return (OpenForm("Remove duplicates…", "duplicates", ""),)
    if note.code == ALIKE.code:
        return tuple(OpenForm("Merge labels…", "merge", name) for name in names[:1])
    return (ShowCells("Show these cells", note), *note.fixes) if topic_of(note) else note.fixes


@dataclass(frozen=True, eq=False)
class OpenForm(QuickFix):
    """`form` is the key of an edit."""

    form: str
    column: str = ""


@dataclass(frozen=True, eq=False)
class ShowCells(QuickFix):
    note: Note
