"""Steps that rename, remove or retype columns."""

from dataclasses import dataclass, replace
from typing import Self

from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.wording import quoted
from engine.core.work import Work
from engine.edits.forms import Form
from engine.edits.step import ColumnStep, check_new_name
from engine.tables.column import KINDS, Column, Kind
from engine.tables.table import Step, Table


@dataclass(frozen=True)
class RenameColumn(ColumnStep):
    column: str
    name: str

    @classmethod
    def from_form(cls, form: Form) -> Self:
        name = form.one_column().name
        return cls(name, form.text("name", "New name", name))

    @property
    def title(self) -> str:
        return f"Rename {quoted(self.column)} to {quoted(self.name)}"

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.column,)

    @property
    def writes(self) -> str:
        return self.name

    @property
    def removes(self) -> tuple[str, ...]:
        return (self.column,)

    def make(self, columns: list[Column], rows: int, work: Work) -> Column:
        return replace(columns[0], name=self.name)

    def apply(self, table: Table, work: Work) -> tuple[Table, Note]:
        old = table[self.column]
        check_new_name(self.name, table, self.column)
        if self.name == self.column:
            raise InputError(f"Type the new name for {quoted(self.column)}.")
        columns = tuple(self.make([old], len(old), work) if each is old else each for each in table.columns)
        notes = [
            replace(note, columns=tuple(self.name if name == self.column else name for name in note.columns))
            for note in table.notes
        ]
        note = Note.of("column_renamed", [self.name], old=self.column)
        return replace(table, columns=columns, notes=tuple(notes)), note


def renamed(old: Table, new: Table) -> dict[str, str]:
    """The name that each column has in another version of the table, where that differs."""
    names, shared = {name: name for name in old.names}, 0
    while shared < min(len(old.steps), len(new.steps)) and old.steps[shared] is new.steps[shared]:
        shared += 1
    undone = [(each.name, each.column) for each in reversed(old.steps[shared:]) if isinstance(each, RenameColumn)]
    done = [(each.column, each.name) for each in new.steps[shared:] if isinstance(each, RenameColumn)]
    for before, after in (*undone, *done):
        names = {first: after if last == before else last for first, last in names.items()}
    return {first: last for first, last in names.items() if first != last and last in new}


@dataclass(frozen=True)
class RemoveColumns(Step):
    columns: tuple[str, ...]

    @classmethod
    def from_form(cls, form: Form) -> Self:
        return cls(form.ticks("columns", "Columns to remove", form.table.names, [form.column]))

    @property
    def title(self) -> str:
        return f"Remove {wording.names(self.columns, 3)}"

    @property
    def removes(self) -> tuple[str, ...]:
        return self.columns

    def apply(self, table: Table, work: Work) -> tuple[Table, Note]:
        gone = {table[name].name for name in self.columns}
        if not gone:
            raise InputError("Tick the columns to remove.")
        if len(gone) == len(table.columns):
            raise InputError("That would remove every column; leave at least one.")
        columns = tuple(each for each in table.columns if each.name not in gone)
        notes = tuple(note for note in table.notes if not (note.columns and gone.issuperset(note.columns)))
        note = Note.of("columns_removed", names=self.columns, left=len(columns))
        return replace(table, columns=columns, notes=notes), note


@dataclass(frozen=True)
class ChangeKind(Step):
    """No pipeline needs it: models and column steps read a new file's columns as the kind that they first met."""

    column: str
    kind: Kind

    @classmethod
    def from_form(cls, form: Form) -> Self:
        column = form.one_column()
        kinds = ((kind, kind.capitalize()) for kind in KINDS if kind != column.kind)
        return cls(column.name, form.choice("kind", "Read it as", kinds, help=f"Its kind is now {column.kind}."))

    @property
    def title(self) -> str:
        return f"Read {quoted(self.column)} as {self.kind}"

    def apply(self, table: Table, work: Work) -> tuple[Table, Note]:
        old = table[self.column]
        changed = table if old.kind == self.kind else table.with_kind(self.column, self.kind)
        lost = changed[self.column].gaps & ~old.gaps
        if not lost.any():
            return changed, Note.of("kind_changed", [self.column], kind=self.kind)
        cells, example = int(lost.sum()), old.text_at(int(lost.argmax()))
        note = Note.of(
            "kind_changed_with_gaps", [self.column], warning=True, kind=self.kind, cells=cells, example=example
        )
        return changed, note
