"""What a step would change, as a few columns to look at before it is taken."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.notes import Note
from engine.core.work import Work
from engine.edits.rows import RowStep
from engine.edits.step import ColumnStep, perform
from engine.tables.cells.spellings import mask
from engine.tables.column import Column
from engine.tables.table import Step, Table


@dataclass(frozen=True, eq=False)
class StepPreview:
    """`rows` are those of `columns` to show, or None for all. `changed` names the columns to tint."""

    note: Note
    caption: str
    columns: tuple[Column, ...]
    changed: tuple[str, ...] = ()
    rows: np.ndarray | None = None


def preview(step: Step, table: Table, work: Work) -> StepPreview:
    if isinstance(step, RowStep):  # no column need be copied to show these
        kept = step.checked(table, work)
        return StepPreview(step.note(table, kept), "The rows that go", table.columns, rows=np.flatnonzero(~kept))
    after, note = perform(step, table, work)
    step, changed = after.steps[-1], [after[name] for name in note.columns if name in after]
    if step.moves_rows or not changed:
        new = tuple(name for name in after.names if name not in table)
        others = (each for each in after.columns if each not in changed)
        return StepPreview(note, "The table afterwards", (*changed, *others), new)
    column = changed[0]
    if column.name not in table:
        sources = [table[each.name] for each in step.operands] if isinstance(step, ColumnStep) else table.columns
        return StepPreview(note, "The new column, and what it comes from", (column, *sources), (column.name,))
    old = table[column.name]
    pair = (replace(old, name=f"{old.name} (before)"), replace(column, name=f"{old.name} (after)"))
    others = (each for each in table.columns if each is not old)
    rows = np.flatnonzero(_differ(old, column)) if old.kind == column.kind else None
    return StepPreview(note, "The rows that change", (*pair, *others), (pair[1].name,), rows)


def _differ(old: Column, new: Column) -> np.ndarray:
    if old.continuous:
        return (old.data != new.data) & ~(old.gaps & new.gaps)
    return mask(pc.not_equal(*(each.texts().cast(pa.string()) for each in (old, new)))) | (old.gaps != new.gaps)
