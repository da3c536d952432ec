"""The edits in the menus, undo and redo, and saving and closing a table."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtWidgets import QWidget

import engine
from desktop.services import dialogs, operations
from desktop.services.context import Context
from desktop.services.dialogs import ask
from engine.api.registries import edit_labels
from engine.core import wording
from engine.core.errors import InputError
from engine.storage.destinations import TABLE

ROW_EDITS, COLUMN_EDITS, TABLE_EDITS = edit_labels("Rows"), edit_labels("Columns"), edit_labels("Tables")
EDITS = edit_labels()


def ask_for_edit(context: Context, parent: QWidget, key: str) -> None:
    from desktop.pages.data.edit_dialog import EditDialog

    files = list(context.document.paths.values())
    if key == "append" and len(files) == 1 and files[0]:  # with no other table open, the rows are in a file
        context.messages.more_files_sought.emit()
        return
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
    made = {
        ("step", "steps"): history.position,
        ("analysis", "analyses"): len(context.document.questions),
        ("chart on the board", "charts on the board"): len(context.document.board_of(history).charts),
    }
    if lost := [wording.count(count, *nouns) for nouns, count in made.items() if count]:
        text = f"Closing {history.table.name} forgets its {wording.listed(lost)}."
        ask(parent, "Close table", text, {"Close the table": lambda: context.document.close_table(history)})
    else:
        context.document.close_table(history)
