"""What can be done about a table's notes where the table can be edited."""

from dataclasses import replace

from engine.core.notes import Note, Offer
from engine.core.wording import quoted
from engine.edits.columns import RenameColumn
from engine.tables.ambiguities import topic_of
from engine.tables.cells.alike import ALIKE
from engine.tables.cells.garbled import as_meant, garbled_names
from engine.tables.copies import is_about_copies
from engine.tables.table import Table


def notes_with_edits(table: Table) -> list[Note]:
    return [replace(note, offers=_offers(note, table)) for note in table.notes]


def _offers(note: Note, table: Table) -> tuple[Offer, ...]:
    names = [name for name in note.columns if name in table]
    if note in garbled_names(note.columns):
        steps = [RenameColumn(name, as_meant(name)) for name in names[:1]]
        return tuple(Offer(f"Rename to {quoted(step.name)}", step=step) for step in steps)
    if is_about_copies(note):
        return (Offer("Remove duplicates…", form=("duplicates", "")),)
    if topic_of(note) is ALIKE:
        return tuple(Offer("Merge labels…", form=("merge", name)) for name in names[:1])
    return (Offer("Show these cells", cells_of=note), *note.offers) if topic_of(note) else note.offers
