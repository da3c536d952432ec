"""The edits in the menus, undo and redo, and saving and closing a table."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtWidgets import QWidget

import engine
from desktop.services import dialogs, operations
from desktop.services.context import Context
from desktop.services.dialogs import ask
from engine.core import wording
from engine.core.errors import InputError
from engine.storage.destinations import TABLE

# Each form of `engine.edits.forms` as the menus name it, in groups.
ROW_EDITS = {
    "filter": "Filter rows",
    "drop_gaps": "Remove rows with gaps",
    "duplicates": "Remove duplicates",
    "sample": "Take a sample",
}
COLUMN_EDITS = {
    "formula": "New column by formula",
    "rename": "Rename a column",
    "remove": "Remove columns",
    "kind": "Change a column's kind",
    "merge": "Merge or rename categories",
    "bin": "Put numbers into bins",
    "fill": "Fill gaps",
}
TABLE_EDITS = {"summarise": "Group and summarise", "append": "Append a table", "join": "Join a table"}
EDITS = ROW_EDITS | COLUMN_EDITS | TABLE_EDITS | {"label": "Label the selected rows"}


def ask_for_edit(context: Context, parent: QWidget, key: str) -> None:
    from desktop.pages.data.edit_dialog import EditDialog

    try:
        EditDialog(context, parent.window(), key, EDITS[key]).open()
    except InputError as refusal:
        context.messages.problem.emit(str(refusal))


def keep_selection(context: Context, keep: bool) -> None:
    from engine.api.edits import KeepSelection

    if (selection := context.document.selection) is not None:
        operations.apply_step(context, KeepSelection(selection.copy(), keep))


def move(context: Context, by: int) -> None:
    if (history := context.document.history) and context.document.can_move(by):
        if by < 0 and history.reading_to_undo:
            operations.undo_reading(context, history)
        else:
            operations.go_to_step(context, history.position + by)


def save_table(context: Context, parent: QWidget, extension: str) -> None:
    table = context.document.table
    if table is None:
        return

    def write(path: Path) -> None:
        operations.save(context, path, lambda work: engine.save_table(table, path, replace=True, work=work))

    dialogs.ask_to_save(context, parent, "Save table", f"{Path(table.name).stem} edited", TABLE, write, extension)


def close_table(context: Context, parent: QWidget) -> None:
    history = context.document.history
    if history is None:
        return
    if history.position:
        text = f"Closing {history.table.name} forgets its {wording.count(history.position, 'step')}."
        ask(parent, "Close table", text, {"Close the table": lambda: context.document.close_table(history)})
    else:
        context.document.close_table(history)
