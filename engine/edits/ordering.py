"""The step that puts a category's labels in order."""

from dataclasses import dataclass, replace
from typing import Self

from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.wording import quoted
from engine.core.work import Work
from engine.edits.forms import MOST_LABELS_LISTED, Entry, Form
from engine.tables.meanings.interpreting import in_order
from engine.tables.table import Step, Table

_USES = ((True, "A scale: later labels mean more"), (False, "Only an order for showing them"))


@dataclass(frozen=True)
class OrderLabels(Step):
    """Labels that are not among `levels` come last. Models count the steps only of a `ranked` order."""

    column: str
    levels: tuple[str, ...]
    ranked: bool = True

    @classmethod
    def from_form(cls, form: Form) -> Self:
        column = form.one_column(
            lambda each: each.kind == "category" and 1 < each.level_count <= MOST_LABELS_LISTED,
            f"No category holds from 2 to {MOST_LABELS_LISTED:,} labels; change a column's kind first.",
        )
        counts = tuple(zip(column.levels, column.label_counts().tolist(), strict=True))
        help = "Drag them, or choose one and move it. The first is the lowest."
        levels = form.ask(Entry("levels", "Labels", help, "order", column.levels, counts))
        help = "Tables, pictures and saved files follow either. Models can also count the steps of a scale."
        return cls(column.name, levels, form.choice("ranked", "This is", _USES, not column.style.unranked, help))

    @property
    def title(self) -> str:
        return f"Put the labels of {quoted(self.column)} in order"

    def apply(self, table: Table, work: Work) -> tuple[Table, Note]:
        column = table[self.column]
        if column.kind != "category":
            raise InputError(f"{quoted(self.column)} is not a category; change its kind first.")
        style = replace(column.style, scale=self.levels, unranked=not self.ranked)
        ordered = in_order(replace(column, style=style), self.levels)
        return table.with_columns([ordered]), Note.of("labels_ordered", [self.column], levels=ordered.levels)
